#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/pipeline/answer_file.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/plugin/results/results_file.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>

namespace UQDeepONet {
namespace {

GateCounters answer_all(const GatedOperator &gated, const Layout &layout,
                        MatrixView<const double> inputs, const std::filesystem::path &output,
                        bool solver_only, Progress &progress) {
  ResultsFile results(output, layout, inputs.n_rows, !solver_only);
  progress.begin(
      std::format("Answering {}{}", inputs.n_rows, inputs.n_rows == 1 ? " input" : " inputs"),
      static_cast<double>(inputs.n_rows));
  // A GPU needs large batches; CPU threads are quicker on those that stay in cache.
  const std::size_t block =
      std::clamp<std::size_t>((std::size_t{1} << (has_gpu() ? 25U : 20U)) / layout.n_outputs(),
                              std::size_t{32} * n_threads(), std::size_t{1} << 18U);
  Matrix<double> values(0, layout.n_outputs());
  Matrix<double> deviations = values;
  Matrix<double> bands = values;
  std::size_t n_failed = 0;
  std::string first_failure;
  for (std::size_t first = 0; first < inputs.n_rows; first += block) {
    progress.allow_stop();
    const std::size_t count = std::min(block, inputs.n_rows - first);
    values.resize_rows(count);
    deviations.resize_rows(results.holds_deviations() ? count : 0);
    bands.resize_rows(deviations.n_rows());
    const std::vector<Answer> answers =
        gated(inputs.rows(first, count), values.view(), deviations.view(), bands.view());
    results.write(first, values, deviations, bands, answers);
    for (std::size_t i = 0; i < count; ++i)
      if (!answers[i].failure.empty() && n_failed++ == 0)
        first_failure =
            std::format("Input {} (counting from 0): {}", first + i, answers[i].failure);
    progress.advance(static_cast<double>(count));
  }
  results.commit();
  if (gated.problem().settings.gate.mode == Mode::collect)
    gated.save();
  UQDEEPONET_REQUIRE(
      n_failed == 0,
      "The solver failed on {} of {} inputs; {} has NaN for those and answers for the others. {}",
      n_failed, inputs.n_rows, output.string(), first_failure);
  GateCounters counters = gated.counters();
  if (!gated.problem().has_solver && counters.n_accepted() < inputs.n_rows)
    counters.notice +=
        std::format("{}There is no solver, so the surrogate gave the {} refused answers too. They "
                    "are not trusted.",
                    counters.notice.empty() ? "" : "\n", inputs.n_rows - counters.n_accepted());
  return counters;
}

} // namespace

GateCounters answer_file(const Problem &problem, const std::string &input,
                         const std::filesystem::path &output, bool solver_only,
                         Progress &progress) {
  std::vector<std::filesystem::path> kept = files_of(input);
  kept.push_back(problem.model_path());
  for (const std::string &list : {problem.data_files.inputs, problem.data_files.outputs,
                                  problem.data_files.points, problem.data_files.test_inputs,
                                  problem.data_files.test_outputs, problem.data_files.test_points})
    // A query does not need the training files to be there.
    std::ignore = capture_error([&] {
      for (const std::filesystem::path &path : files_of(list))
        kept.push_back(path);
    });
  std::error_code absent;
  for (const std::filesystem::path &path : kept)
    UQDEEPONET_REQUIRE(!std::filesystem::equivalent(output, path, absent),
                       "--output would overwrite {}.", path.string());

  Problem asked = problem;
  if (solver_only)
    asked.settings.gate.mode = Mode::solver;
  std::optional<StoredModel> stored;
  if (needs_model(asked.settings.gate.mode)) {
    stored = load_model(problem);
    UQDEEPONET_REQUIRE(stored.has_value(),
                       "There is no model at {}. Make it with 'uqdeeponet run' first.",
                       problem.model_path().string());
  }
  const GatedOperator gated(asked, std::move(stored), Start::file);
  progress.begin("Reading the inputs", 0);
  return answer_all(gated, gated.problem().layout, read_query_inputs(input, gated.problem()),
                    output, solver_only, progress);
}

} // namespace UQDeepONet
