#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/gate/calibration.h>

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

/// The highest scores border on inputs unlike any seen, so no threshold goes past this quantile.
constexpr double last_quantile = 0.98;

/// The first sequence of tests can die on one early miss; the second starts at this share.
constexpr double second_start = 0.75;

/// Each of the two sequences spends half of the allowed probability of failure.
double test_level(const Promise &promise) {
  return (1 - promise.confidence) / 2;
}

/// The fewest accepted samples that pass the test, if none of them misses.
std::size_t fewest_certifiable(const Promise &promise) {
  return static_cast<std::size_t>(
      std::ceil(std::log(test_level(promise)) / std::log1p(-promise.risk)));
}

/// Each guard refuses this share of the inputs that the guards before it pass, and at least one.
constexpr double guard_share = 0.003;

/// Smaller values are rounding: of inputs that were stored in single precision, for example.
constexpr double least_limit = 1e-6;

std::size_t n_refused_by_a_guard(std::size_t n) {
  return std::max<std::size_t>(std::lround(guard_share * static_cast<double>(n)), 1);
}

/// A gate of guards alone. Each limit is an order statistic of the inputs that pass the guards
/// before it, so those within all limits are still independent draws (Tukey's blocks).
Gate fit_guards(const std::vector<Outcome> &outcomes) {
  Gate gate = Gate::open();
  gate.avoids_failures = true;
  for (std::size_t guard = 0; guard < n_guards; ++guard) {
    std::vector<double> values;
    for (const Outcome &outcome : outcomes)
      if (gate.decide(outcome.assessment) == Reason::accepted)
        values.push_back(outcome.assessment.guards[guard]);
    std::ranges::sort(values);
    gate.limits[guard] = least_limit;
    if (values.empty())
      continue;
    // Where most inputs share the value at the limit, it is rounding that orders them.
    const double cut = values[values.size() - n_refused_by_a_guard(values.size())];
    const bool tied = cut <= (1 + least_limit) * values[values.size() * 9 / 10];
    gate.limits[guard] =
        std::max(tied ? (1 + least_limit) * cut : std::nextafter(cut, 0), least_limit);
  }
  return gate;
}

/// The outcomes that pass the guards, by ascending score.
std::vector<Outcome> candidates(std::vector<Outcome> outcomes, const Gate &guards) {
  std::erase_if(outcomes, [&](const Outcome &outcome) {
    return guards.decide(outcome.assessment) != Reason::accepted;
  });
  std::ranges::sort(outcomes, [](const Outcome &a, const Outcome &b) {
    return a.assessment.score < b.assessment.score;
  });
  return outcomes;
}

std::size_t share_of(std::size_t n, double share) {
  return static_cast<std::size_t>(share * static_cast<double>(n));
}

/// Loosens the threshold from `first_count` accepted samples on, and stops at the first failure.
double test_in_sequence(const std::vector<Outcome> &sorted, const Promise &promise,
                        std::size_t first_count) {
  double threshold = -1;
  std::size_t n_misses = 0;
  const std::size_t last_count = share_of(sorted.size(), last_quantile);
  if (first_count > last_count)
    return threshold;
  for (std::size_t count = 1; count <= sorted.size(); ++count) {
    const Outcome &outcome = sorted[count - 1];
    n_misses += outcome.error <= promise.tolerance ? 0 : 1;
    // A threshold accepts all of a tie or none of it.
    const bool tied =
        count < sorted.size() && sorted[count].assessment.score == outcome.assessment.score;
    if (count < first_count || tied)
      continue;
    const boost::math::binomial at_risk(static_cast<double>(count), promise.risk);
    if (cdf(at_risk, static_cast<double>(n_misses)) > test_level(promise))
      break;
    threshold = outcome.assessment.score;
    if (count >= last_count)
      break;
  }
  return threshold;
}

} // namespace

void Promise::validate() const {
  UQDEEPONET_REQUIRE(tolerance > 0, "Tolerance must be positive.");
  UQDEEPONET_REQUIRE(risk > 0 && risk < 1, "Risk must lie strictly between 0 and 1.");
  UQDEEPONET_REQUIRE(confidence > 0 && confidence < 1,
                     "Confidence must lie strictly between 0 and 1.");
}

Gate calibrate(const std::vector<Outcome> &outcomes, const Promise &promise) {
  promise.validate();
  Gate gate = fit_guards(outcomes);
  const std::vector<Outcome> sorted = candidates(outcomes, gate);
  const std::size_t fewest = fewest_certifiable(promise);
  gate.threshold = std::max(
      test_in_sequence(sorted, promise, fewest),
      test_in_sequence(sorted, promise, std::max(fewest, share_of(sorted.size(), second_start))));
  return gate;
}

std::size_t fewest_outcomes(const Promise &promise) {
  const auto n = static_cast<std::size_t>(
      std::ceil(static_cast<double>(fewest_certifiable(promise)) / last_quantile));
  return n + n_guards * n_refused_by_a_guard(n + n / 50);
}

std::string advise(const std::vector<Outcome> &outcomes, const Promise &promise) {
  const std::vector<Outcome> sorted = candidates(outcomes, fit_guards(outcomes));
  const std::size_t fewest = fewest_certifiable(promise);
  if (share_of(sorted.size(), last_quantile) < fewest)
    return std::format("Risk {:g} at Confidence {:g} needs at least {} calibration samples, and {} "
                       "pass the guards. Add calibration samples, or raise Risk.",
                       promise.risk, promise.confidence, fewest_outcomes(promise), sorted.size());
  double worst = 0;
  for (std::size_t i = 0; i < fewest; ++i)
    worst = std::max(worst, sorted[i].error);
  return std::format(
      "Even the {} answers that the ensemble is surest of have errors up to {:.2g}, against "
      "Tolerance {:.2g}. Raise Tolerance above that, or add training samples or iterations.",
      fewest, worst, promise.tolerance);
}

} // namespace UQDeepONet
