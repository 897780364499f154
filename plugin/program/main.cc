#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/pipeline/answer_file.h>
#include <uqdeeponet/plugin/pipeline/console_progress.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/plugin/pipeline/run.h>
#include <uqdeeponet/plugin/program/command_line.h>
#include <uqdeeponet/plugin/program/descriptions.h>
#include <uqdeeponet/plugin/program/interruption.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/mpi.h>

#include <concepts>
#include <csignal>
#include <cstdlib>
#include <format>
#include <iostream>
#include <unistd.h>

namespace UQDeepONet {
namespace {

/// The message of the exception, of any type, that `work` throws; empty if it throws none.
std::string capture_error_message(const std::invocable auto &work) {
  try {
    work();
    return {};
  } catch (const std::exception &exception) {
    return get_error_message(exception);
  } catch (const Interruption &) {
    return "Stopped. A run keeps its solves and its training, and the same command goes on.";
  } catch (...) {
    return "An exception of unknown type, probably from the solver.";
  }
}

int report(const std::string &failure) {
  if (failure.empty())
    return EXIT_SUCCESS;
  const int signal = Interruptible::signal();
  std::cerr << (signal == 0 ? "Error: " : "") + failure + "\n" << std::flush;
  return signal == 0 ? EXIT_FAILURE : 128 + signal;
}

std::string retrain_stored(const Problem &problem, Progress &progress) {
  Learner::Situation now;
  if (std::optional<StoredModel> stored = load_model(problem)) {
    now.served =
        std::make_shared<const ServedModel>(std::move(*stored), problem.settings.gate.promise);
    now.gate_is_open = now.served->gates[0]->gate.certified();
  }
  const std::shared_ptr<const ServedModel> served = Learner(problem, false, progress).retrain(now);
  const ServedModel::MeshGate &gate = *served->gates[0];
  return std::format("{}\nThe new gate accepts {:g}% of its calibration inputs. {}",
                     problem.source || problem.data
                         ? "\nOn the run's test inputs:" +
                               test_stored_model(problem, progress).table()
                         : "",
                     std::floor(100 * gate.acceptance), gate.advice);
}

/// Returns what is left to print.
std::string work_on(const Problem &problem, const CommandLine &line, const Ranks &ranks) {
  ranks.share_node(problem.settings.n_threads);
  // Open MPI hands its ranks a terminal even when its own output goes to a file.
  ConsoleProgress console(std::cout, isatty(STDOUT_FILENO) == 1 &&
                                         std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr);
  Progress silent;
  Interruptible progress(ranks.is_root() ? console : silent);
  std::optional<DirectoryLock> lock;
  if (ranks.is_root() && (line.command == "run" || line.command == "retrain"))
    lock.emplace(problem.output_directory());
  const std::string farewell = "\nResults are in " + problem.settings.output_directory + "\n";
  if (line.command == "run") {
    const std::optional<Summary> summary = run(with_data(problem, progress), ranks, progress);
    return summary ? summary->table() + farewell : "";
  }
  if (!ranks.is_root())
    return {};
  if (line.command == "retrain")
    return retrain_stored(with_data(problem, progress), progress) + farewell;
  const bool solver_only = line.command == "solve";
  const GateCounters counters =
      answer_file(problem, line.input, line.output, solver_only, progress);
  return std::format("{}Wrote {}\n", solver_only ? "" : counters.description(), line.output);
}

int on_all_ranks(const CommandLine &line) {
  const Ranks ranks(MPI_COMM_WORLD);
  Problem problem;
  // Every rank reads the file, so they agree on one message instead of each printing it.
  const std::string bad_file = ranks.first_message(
      capture_error_message([&] { problem = read_problem(line.file, line.overrides); }));
  if (!bad_file.empty())
    return ranks.is_root() ? report(bad_file) : EXIT_FAILURE;

  const int status = report(
      capture_error_message([&] { std::cout << work_on(problem, line, ranks) << std::flush; }));
  // The other ranks may be waiting for this one.
  if (status != EXIT_SUCCESS && ranks.size() > 1)
    MPI_Abort(MPI_COMM_WORLD, status);
  return status;
}

int dispatch(int argc, char **argv) {
  const CommandLine line(argc, argv);
  if (line.command == "help")
    std::cout << usage;
  else if (line.command == "version")
    std::cout << "uqdeeponet " UQDEEPONET_VERSION "\n";
  else if (line.command == "parameters")
    std::cout << parameter_reference();
  else if (line.command == "inspect")
    std::cout << describe(read_model(line.file));
  else {
    const dealii::Utilities::MPI::MPI_InitFinalize session(argc, argv, 1);
    // A limit on the size of files is then an error to report, like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    return on_all_ranks(line);
  }
  return EXIT_SUCCESS;
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  int status = EXIT_FAILURE;
  UQDeepONet::report(
      UQDeepONet::capture_error_message([&] { status = UQDeepONet::dispatch(argc, argv); }));
  return status;
}
