#include <uqdeeponet/plugin/pipeline/rank_correlation.h>
#include <uqdeeponet/plugin/pipeline/summary.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace UQDeepONet {

std::optional<double> Economy::break_even_calls() const {
  const double saving = seconds_per_solve - seconds_per_call();
  return saving > 0 ? std::optional(std::ceil(set_up_seconds / saving)) : std::nullopt;
}

void Summary::measure(const std::vector<Outcome> &test) {
  std::vector<double> errors;
  std::vector<double> scores;
  counters = {};
  for (const Outcome &outcome : test) {
    const Reason reason = gate.decide(outcome.assessment);
    ++counters.by_reason[static_cast<std::size_t>(reason)];
    counters.n_missed +=
        reason == Reason::accepted && !(outcome.error <= promise.tolerance) ? 1 : 0;
    if (std::isfinite(outcome.error)) {
      errors.push_back(outcome.error);
      scores.push_back(outcome.assessment.score);
    }
  }
  UQDEEPONET_REQUIRE(!errors.empty(),
                     "No test input has both a finite solve and a finite surrogate answer. {}",
                     a_failure);
  counters.n_audited = counters.n_accepted();
  const auto n_accepted = static_cast<double>(counters.n_accepted());
  missed = static_cast<double>(counters.n_missed) / std::max(n_accepted, 1.);
  economy.accepted = n_accepted / static_cast<double>(test.size());

  rank_correlation = rank_correlation_of(scores, errors);
  std::ranges::sort(errors);
  mean_error =
      std::accumulate(errors.begin(), errors.end(), 0.) / static_cast<double>(errors.size());
  median_error = errors[errors.size() / 2];
  p95_error = errors[errors.size() * 95 / 100];
  p99_error = errors[errors.size() * 99 / 100];
  max_error = errors.back();
}

std::string Summary::json() const {
  using Json = nlohmann::ordered_json;
  Json refused = Json::object();
  for (const Reason reason :
       {Reason::high_score, Reason::outside_input_basis, Reason::far_from_training,
        Reason::between_sensors, Reason::near_failure, Reason::not_finite, Reason::not_certified})
    refused[reason_names[static_cast<std::size_t>(reason)]] =
        static_cast<double>(counters.count(reason)) / static_cast<double>(counters.n_queries());
  const std::optional<double> break_even = economy.break_even_calls();
  return Json{{"test",
               {{"mean_error", mean_error},
                {"median_error", median_error},
                {"p95_error", p95_error},
                {"p99_error", p99_error},
                {"max_error", max_error},
                {"rank_correlation", rank_correlation},
                {"mean_error_about_zero", error_about_zero},
                {"mean_error_about_mean", error_about_mean},
                {"rms_error", root_mean_square_error},
                {"mean_transfer_error", mean_transfer_error},
                {"band_coverage", coverage}}},
              {"gate",
               {{"tolerance", promise.tolerance},
                {"risk", promise.risk},
                {"confidence", promise.confidence},
                {"threshold", gate.certified() ? Json(gate.threshold) : Json()},
                {"accepted", economy.accepted},
                {"missed", missed},
                {"refused", refused},
                {"advice", advice}}},
              {"counters", Json::parse(counters_text(counters))},
              {"speed_up",
               !has_solver ? Json()
                           : Json{{"per_accepted_answer", economy.speed_up_per_answer()},
                                  {"overall", economy.overall_speed_up()},
                                  {"pays", break_even.has_value()},
                                  {"break_even_calls", break_even ? Json(*break_even) : Json()}}},
              {"seconds",
               {{"samples", sample_seconds},
                {"training", training_seconds},
                {"total", total_seconds},
                {"per_solve", economy.seconds_per_solve},
                {"per_answer", economy.seconds_per_answer},
                {"per_refusal", economy.seconds_per_refusal},
                {"set_up_on_one_core", economy.set_up_seconds}}},
              {"samples",
               {{"training", n_training},
                {"calibration", n_calibration},
                {"test", counters.n_queries()},
                {"solved", n_solved},
                {"failed", n_failed}}},
              {"model_reused", model_reused},
              {"hardware", hardware}}
             .dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

} // namespace UQDeepONet
