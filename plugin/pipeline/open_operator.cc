#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/pipeline/console_progress.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/plugin/pipeline/run.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>

namespace UQDeepONet {
namespace {

std::optional<std::string> other_meaning(const StoredModel &stored, const Problem &problem) {
  return Problem::meaning_of(stored.made_with).difference_from(problem.meaning());
}

std::optional<StoredModel> fitting_model(const Problem &problem, Progress &progress) {
  if (!std::filesystem::exists(problem.model_path()))
    return std::nullopt;
  StoredModel stored = read_model(problem.model_path());
  if (const std::optional<std::string> difference = other_meaning(stored, problem)) {
    progress.begin(std::format("The stored model is for another problem: {}", *difference), 0);
    return std::nullopt;
  }
  return !problem.source || is_result_of(stored, problem) ? std::optional(std::move(stored))
                                                          : std::nullopt;
}

} // namespace

std::optional<StoredModel> load_model(const Problem &problem) {
  if (!std::filesystem::exists(problem.model_path()))
    return std::nullopt;
  StoredModel stored = read_model(problem.model_path());
  if (const std::optional<std::string> difference = other_meaning(stored, problem))
    throw_error("{} was made for another problem: {}. Restore that parameter, or run again.",
                problem.model_path().string(), *difference);
  return stored;
}

std::pair<std::optional<StoredModel>, Start> obtain_model(const Problem &problem,
                                                          Progress &progress) {
  if (!needs_model(problem.settings.gate.mode))
    return {std::nullopt, Start::loaded};
  const QuietFloats quiet;
  if (problem.settings.n_threads > 0)
    set_thread_limit(problem.settings.n_threads);
  std::optional<StoredModel> stored = fitting_model(problem, progress);
  if (stored || (!problem.source && !problem.data_files.given()))
    return {std::move(stored), Start::loaded};

  const DirectoryLock lock(problem.output_directory(), DirectoryLock::Busy::wait);
  Progress silent;
  if (stored = fitting_model(problem, silent); stored)
    return {std::move(stored), Start::loaded};
  const Summary summary = *run(with_data(problem, progress), Ranks(), progress);
  progress.begin(summary.table(), 0);
  // Stored samples may be those of another solver.
  return {read_model(problem.model_path()),
          summary.n_solved + summary.n_failed >= problem.settings.n_training ? Start::trained
                                                                             : Start::loaded};
}

std::shared_ptr<Progress> progress_to(std::ostream *log) {
  if (log == nullptr)
    return std::make_shared<Progress>();
  return std::make_shared<ConsoleProgress>(*log, false);
}

std::unique_ptr<GatedOperator> open_operator(const Problem &problem, std::ostream *log) {
  const std::shared_ptr<Progress> progress = progress_to(log);
  auto [stored, start] = obtain_model(problem, *progress);
  return std::make_unique<GatedOperator>(problem, std::move(stored), start, progress);
}

std::unique_ptr<GatedOperator> open_operator(const std::string &name,
                                             const std::filesystem::path &parameter_file,
                                             std::ostream *log) {
  return open_operator(read_problem(parameter_file, {"Solver/Name=" + name}), log);
}

} // namespace UQDeepONet
