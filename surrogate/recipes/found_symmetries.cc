#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>
#include <uqdeeponet/surrogate/recipes/found_symmetries.h>
#include <uqdeeponet/surrogate/recipes/moves.h>
#include <uqdeeponet/surrogate/recipes/training_set.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <format>
#include <set>
#include <utility>

namespace UQDeepONet {
namespace {

/// Says nothing, but stops when asked.
class Muted : public Progress {
public:
  explicit Muted(Progress &listener) : listener(listener) {}
  void allow_stop() override { listener.allow_stop(); }

private:
  Progress &listener;
};

/// Kernel ridge regression on a few samples: a quick judge of whether moved ones are alike.
class Judge {
public:
  Judge(const Samples &samples, std::size_t n)
      : inputs(samples.inputs.view().rows(0, n)), mean(samples.outputs.n_columns()) {
    Matrix<double> targets(samples.outputs.view().rows(0, n));
    for (std::size_t i = 0; i < targets.size(); ++i)
      mean[i % mean.size()] += targets.data()[i] / static_cast<double>(n);
    for (std::size_t i = 0; i < targets.size(); ++i)
      targets.data()[i] -= mean[i % mean.size()];
    for (std::size_t i = 1; i < n; ++i)
      squared_width +=
          std::pow(distance(inputs.row(i), inputs.row(i - 1)), 2) / static_cast<double>(n - 1);
    const Eigensystem system = symmetric_eigensystem(kernel(inputs));
    Matrix<double> rotated = product(system.vectors, targets);
    for (std::size_t k = 0; k < n; ++k)
      scale(rotated.row(k), 1 / (system.values[k] + 0.01));
    weights = product(system.vectors, rotated, Transpose::left);
  }

  double error(const Samples &samples) const {
    Matrix<double> answers = product(kernel(samples.inputs), weights);
    double sum = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      std::ranges::transform(mean, answers.row(i), answers.row(i).begin(), std::plus());
      sum += distance(answers.row(i), samples.outputs.row(i));
    }
    return sum;
  }

private:
  Matrix<double> kernel(MatrixView<const double> others) const {
    Matrix<double> values(others.n_rows, inputs.n_rows);
    for (std::size_t i = 0; i < others.n_rows; ++i)
      for (std::size_t j = 0; j < inputs.n_rows; ++j)
        values(i, j) =
            std::exp(-std::pow(distance(others.row(i), inputs.row(j)), 2) / squared_width);
    return values;
  }

  MatrixView<const double> inputs;
  std::vector<double> mean;
  double squared_width = std::numeric_limits<double>::min();
  Matrix<double> weights;
};

} // namespace

Model build_model_finding_symmetries(const Samples &samples, const Layout &layout,
                                     const SurrogateSettings &settings, const Resources &resources,
                                     Progress &progress) {
  constexpr std::size_t most_values = std::size_t{1} << 27U;
  const std::size_t most_moves =
      std::min<std::size_t>(32, most_values / (samples.inputs.size() + samples.outputs.size() + 1));
  const auto plainly = [&] { return build_model(samples, layout, settings, resources, progress); };
  if (!settings.use_symmetries.value_or(!settings.is_paper()) || !layout.symmetries.empty() ||
      !samples.aligned() || layout.inputs.size() > 1 || layout.components.size() > 1 ||
      samples.size() < 50 || most_moves < 2)
    return plainly();

  const std::size_t n_validation = n_held_out(samples.size(), settings);
  const std::size_t n_training = samples.size() - n_validation;
  const std::vector<Move> candidates = candidate_moves(layout);
  const std::size_t n_fitted = std::min<std::size_t>(samples.size() / 2, 400);
  const Judge judge(samples, n_fitted);
  const auto error_of = [&](const Move &move) {
    return judge.error(moved_rows(samples, {move}, n_fitted, std::min<std::size_t>(n_fitted, 200)));
  };
  std::vector<double> errors(candidates.size());
  std::ranges::transform(candidates, errors.begin(), error_of);

  const auto pilot_error = [&](const Samples &tried, SurrogateSettings brief) {
    brief.ensemble_size = 1;
    brief.iterations = std::min(settings.iterations.value_or(1500), 1500);
    Muted muted(progress);
    const CompiledModel model(build_model(tried, layout, brief, resources, muted));
    double sum = 0;
    for (std::size_t row = n_training; row < samples.size(); ++row) {
      const Comparison found(model, samples, row, false);
      sum += model.model().error(found.mean, found.truth);
    }
    return sum;
  };

  // The judge is too coarse to tell a symmetry from a near one, or whether a near one helps.
  std::optional<double> least_error;
  std::optional<std::pair<Samples, SurrogateSettings>> best;
  std::size_t n_tried = 1;
  for (const double allowed_ratio : {1.05, 1.25}) {
    std::vector<Move> generators;
    std::set<std::string> names;
    for (std::size_t c = 1; c < candidates.size(); ++c)
      if (errors[c] < allowed_ratio * errors[0]) {
        generators.push_back(candidates[c]);
        names.insert(candidates[c].name);
      }
    const std::vector<Move> group = group_of({candidates[0]}, generators, most_moves);
    if (std::exchange(n_tried, group.size()) == group.size())
      continue;
    progress.begin("Trying symmetries that the data seem to have: " + boost::join(names, ", "), 0);
    Samples more = moved_rows(samples, group, 0, n_training);
    for (std::size_t row = n_training; row < samples.size(); ++row)
      candidates[0].append(samples, row, more);
    SurrogateSettings for_more = settings;
    for_more.validation_share =
        static_cast<double>(n_validation) / static_cast<double>(more.size());
    if (!least_error)
      least_error = pilot_error(samples, settings);
    if (const double error = pilot_error(more, for_more); error < 0.98 * *least_error) {
      progress.begin(std::format("They help: each sample counts {} times", group.size()), 0);
      least_error = error;
      best.emplace(std::move(more), for_more);
    }
  }
  return best ? build_model(best->first, layout, best->second, resources, progress) : plainly();
}

} // namespace UQDeepONet
