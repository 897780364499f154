#include <uqdeeponet/plugin/pipeline/training_rounds.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>
#include <utility>

namespace UQDeepONet {

std::vector<std::size_t> round_sizes(const Settings &settings) {
  const std::size_t budget = settings.learning.solve_budget;
  UQDEEPONET_REQUIRE(budget > 0 || settings.learning.wanted_acceptance == 0,
                     "Learning/Wanted acceptance needs a Learning/Solve budget.");
  std::vector<std::size_t> sizes = {settings.n_training};
  if (budget == 0)
    return sizes;
  const std::size_t n_others = settings.n_calibration + settings.n_test;
  UQDEEPONET_REQUIRE(
      budget >= settings.n_training + n_others,
      "Learning/Solve budget is {}, but subsection Samples alone asks for {} solves.", budget,
      settings.n_training + n_others);
  // A last round that would add little is merged into the one before it.
  for (const std::size_t most = budget - n_others; sizes.back() < most;)
    sizes.push_back(2 * sizes.back() > most ? most : sizes.back() * 3 / 2);
  return sizes;
}

double share_per_look(const Settings &settings) {
  return settings.learning.wanted_acceptance > 0
             ? 1 / static_cast<double>(round_sizes(settings).size())
             : 1;
}

std::vector<std::size_t> choose_samples(const Problem &problem, const CompiledModel &model,
                                        std::size_t count, std::size_t &next_index) {
  constexpr std::size_t candidates_per_sample = 10;
  const bool at_random = problem.settings.learning.selection == Selection::random;
  std::vector<std::size_t> indices =
      index_range(next_index, at_random ? count : candidates_per_sample * count);
  const std::size_t first = std::exchange(next_index, next_index + indices.size());
  if (at_random)
    return indices;

  std::vector<double> input(problem.layout.n_inputs());
  std::vector<double> scores;
  for (const std::size_t index : indices) {
    problem.source->draw({problem.settings.seed, SampleSet::training, index}, input);
    const Assessment assessment = model.predict(input, Gate(), {});
    // Where the solver fails the members disagree for good.
    scores.push_back(assessment.near_failure ? 0 : assessment.score);
  }
  std::ranges::stable_sort(
      indices, [&](std::size_t a, std::size_t b) { return scores[a - first] > scores[b - first]; });
  indices.resize(count);
  return indices;
}

} // namespace UQDeepONet
