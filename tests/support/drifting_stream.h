#pragma once

#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>

namespace UQDeepONet {

/// A run of queries with one model and one amplitude.
struct StreamPhase {
  double amplitude = 1;
  std::size_t n_retrainings = 0;
  double n_queries = 0;
  double n_accepted = 0;
  double n_missed = 0;
};

/// Asks an operator that starts with no model and no distribution. Half-way the amplitude doubles.
/// Every accepted answer is checked, unknown to the operator.
inline std::vector<StreamPhase> ask_drifting_stream(const Problem &problem, std::size_t n_queries) {
  Problem bare = problem;
  bare.source = nullptr;
  const std::unique_ptr<GatedOperator> solve = open_operator(bare);
  std::vector<double> input(problem.layout.n_inputs());
  std::vector<double> output(problem.layout.n_outputs());
  std::vector<double> truth(output.size());
  std::vector<StreamPhase> phases(1);
  for (std::size_t i = 0; i < n_queries; ++i) {
    const StreamPhase now{2 * i < n_queries ? 1. : 2., solve->counters().n_retrainings};
    if (now.amplitude != phases.back().amplitude ||
        now.n_retrainings != phases.back().n_retrainings)
      phases.push_back(now);
    problem.source->draw({problem.settings.seed, SampleSet::test, i}, input);
    scale(Span<double>(input), now.amplitude);
    StreamPhase &phase = phases.back();
    ++phase.n_queries;
    if (!(*solve)(input, output).used_surrogate)
      continue;
    problem.solver->solve(input, truth);
    ++phase.n_accepted;
    phase.n_missed +=
        distance(output, truth) > problem.settings.gate.promise.tolerance * norm(truth) ? 1 : 0;
  }
  return phases;
}

} // namespace UQDeepONet
