#pragma once

#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <iostream>

namespace UQDeepONet {

/// The main() of a study, whose arguments are FILE.prm and any number of "Subsection/Entry=value".
inline int run_study(int argc, char **argv, const std::function<void(const Problem &)> &study) {
  try {
    UQDEEPONET_REQUIRE(argc > 1, "Usage: {} FILE.prm [Subsection/Entry=value ...]", argv[0]);
    study(read_problem(argv[1], {argv + 2, argv + argc}));
    return 0;
  } catch (const std::exception &exception) {
    std::cerr << get_error_message(exception) << "\n";
    return 1;
  }
}

/// Draws that no run has made.
inline Matrix<double> fresh_inputs(const Problem &problem, std::size_t count) {
  Matrix<double> inputs(count, problem.layout.n_inputs());
  for (std::size_t i = 0; i < count; ++i)
    problem.source->draw({problem.settings.seed, SampleSet::test, problem.settings.n_test + i},
                         inputs.row(i));
  return inputs;
}

/// Those of a run.
inline Samples samples_of(const Problem &problem, SampleSet set, std::size_t count) {
  Progress silent;
  SamplingTally tally;
  return gather_samples(with_data(problem, silent), set, index_range(0, count), {}, silent, tally)
      .samples;
}

/// Trains if need be.
inline StoredModel model_of(const Problem &problem) {
  Progress silent;
  return obtain_model(problem, silent).first.value();
}

} // namespace UQDeepONet
