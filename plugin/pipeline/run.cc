#include <uqdeeponet/plugin/files/checkpoint_files.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/learning/retraining.h>
#include <uqdeeponet/plugin/pipeline/measurement.h>
#include <uqdeeponet/plugin/pipeline/run.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>
#include <uqdeeponet/plugin/pipeline/training_rounds.h>
#include <uqdeeponet/plugin/report/report.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/recipes/plan.h>

#include <format>

namespace UQDeepONet {
namespace {

const std::string solved_entry = "Solved training samples";
const std::string calibration_entry = "Samples/Calibration";

/// The parameters that decide the weights.
std::vector<std::string> training_entries(const Settings &settings) {
  std::vector<std::string> entries = {"Solver",
                                      "Inputs",
                                      "Random seed",
                                      "Samples/Training",
                                      "Surrogate",
                                      "Gate/Error floor",
                                      "Gate/Errors relative to"};
  if (settings.learning.solve_budget > 0)
    entries.insert(entries.end(), {"Samples", "Learning/Solve budget", "Learning/Selection",
                                   "Learning/Wanted acceptance"});
  if (settings.learning.wanted_acceptance > 0)
    entries.insert(entries.end(), {"Gate/Tolerance", "Gate/Risk", "Gate/Confidence"});
  return entries;
}

Fingerprint result_fingerprint(const Problem &problem) {
  std::vector<std::string> entries = training_entries(problem.settings);
  entries.push_back(calibration_entry);
  return problem.parameters.only(entries);
}

void check_memory(const Problem &problem) {
  const Settings &settings = problem.settings;
  require_memory(least_training_bytes(settings.surrogate, problem.layout), "The ensemble",
                 " Lower Ensemble size, Width, Depth or Batch size.");
  if (problem.data)
    return;
  const double needed =
      static_cast<double>(
          std::max({round_sizes(settings).back(), settings.n_calibration, settings.n_test})) *
      static_cast<double>(problem.layout.n_inputs() + problem.layout.n_outputs()) * sizeof(double);
  require_memory(needed, "One set of samples", " Use fewer samples or output points.");
}

class Run {
public:
  Run(const Problem &problem, const Ranks &ranks, Progress &progress)
      : problem(problem), settings(problem.settings), ranks(ranks), progress(progress) {
    summary.hardware = std::format(
        "{}{}", ranks.size() > 1 ? std::format("{} ranks, each with ", ranks.size()) : "",
        describe_hardware());
  }

  std::optional<Summary> execute() {
    progress.begin("Running on " + summary.hardware, 0);
    if (ranks.is_root()) {
      remove_abandoned_files(problem.output_directory());
      // Throws, before any work, if the folder cannot be written.
      const PendingFile trial(problem.model_path());
    }
    obtain_model();
    calibrate();
    if (ranks.is_root()) {
      store_costs(problem.output_directory(), costs);
      write_model(problem.model_path(), {compiled->model(), stored.made_with, stored.calibration,
                                         stored.promise, stored.n_gathered});
      write_text(problem.output_directory() / "parameters.prm", problem.parameter_text);
      if (!summary.model_reused)
        forget_test_results(problem.output_directory());
      checkpoints.clear();
    }
    test();
    return ranks.is_root() ? std::optional(summary) : std::nullopt;
  }

  Summary test_stored() {
    adopt(read_model(problem.model_path()));
    test();
    return summary;
  }

private:
  SolvedSet gather(SampleSet which, const std::vector<std::size_t> &indices) {
    SolvedSet set = gather_samples(problem, which, indices, ranks, progress, tally);
    n_failed[static_cast<std::size_t>(which)] = set.n_failed();
    return set;
  }

  SolvedSet gather_training(const std::vector<std::size_t> &indices) {
    SolvedSet set = gather(SampleSet::training, indices);
    UQDEEPONET_REQUIRE(2 * set.n_failed() <= set.size(),
                       "{} of {} training solves failed, for example: {}", set.n_failed(),
                       set.size(), tally.a_failure);
    summary.n_training = set.size();
    return set;
  }

  void adopt(StoredModel earlier) {
    compiled.emplace(std::move(earlier.model));
    stored = std::move(earlier);
    costs = stored_costs(problem.output_directory());
  }

  /// What cannot be read is trained anew, as it would be if it were absent.
  bool adopt_earlier_model(const Fingerprint &wanted) {
    std::vector<std::string> entries = training_entries(settings);
    entries.push_back(solved_entry);
    std::ignore = capture_error([&] {
      StoredModel earlier = read_model(problem.model_path());
      if (!earlier.made_with.only(entries).difference_from(wanted.only(entries)))
        adopt(std::move(earlier));
    });
    return compiled.has_value();
  }

  void obtain_model() {
    std::vector<std::size_t> indices = index_range(0, settings.n_training);
    SolvedSet set = gather_training(indices);
    Fingerprint made_with = result_fingerprint(problem);
    made_with.values[solved_entry] = std::to_string(set.size() - set.n_failed());
    summary.model_reused = ranks.from_root(ranks.is_root() && adopt_earlier_model(made_with));
    stored.made_with = made_with;
    stored.promise = settings.gate.promise;
    if (ranks.is_root() && costs.seconds_per_solve == 0)
      costs.seconds_per_solve = time_solves(problem, set);
    if (summary.model_reused)
      return progress.begin("Using the stored model, which has the same settings", 0);

    train(std::move(set));
    const std::vector<std::size_t> sizes = round_sizes(settings);
    std::size_t next_index = indices.size();
    for (std::size_t round = 1; round < sizes.size() && !accepts_enough(); ++round) {
      std::vector<std::size_t> more =
          choose_samples(problem, *compiled, sizes[round] - indices.size(), next_index);
      ranks.broadcast(Span<std::size_t>(more));
      // In front, so that the validation split stays a random sample.
      indices.insert(indices.begin(), more.begin(), more.end());
      train(gather_training(indices));
    }
  }

  void train(SolvedSet set) {
    const Stopwatch watch;
    if (const std::size_t n = ranks.from_root(set.size()); !ranks.is_root() && !problem.data)
      set = SolvedSet(problem.layout, n);
    ranks.broadcast(Span<double>(set.samples.inputs));
    ranks.broadcast(Span<double>(set.samples.outputs));
    ranks.broadcast(Span<SolveNotes>(set.notes));
    Model model =
        fit_model(std::move(set), problem, {settings.schedule, ranks.team(), 0, &checkpoints},
                  progress, compiled ? &compiled->model() : nullptr);
    compiled.emplace(std::move(model));
    summary.training_seconds += watch.seconds();
    costs.training_core_seconds = summary.training_seconds * n_threads() * ranks.size();
  }

  void calibrate() {
    SolvedSet set = gather(SampleSet::calibration, index_range(0, settings.n_calibration));
    if (!ranks.is_root())
      return;
    progress.begin("Calibrating the gate", 0);
    stored.calibration = calibrate_on(*compiled, std::move(set), share_per_look(settings));
  }

  bool accepts_enough() {
    const double wanted = settings.learning.wanted_acceptance;
    if (wanted == 0)
      return false;
    calibrate();
    const double acceptance = stored.calibration.acceptance(stored.gate(settings.gate.promise));
    progress.begin(std::format("With {} training samples the gate accepts {:g}%",
                               summary.n_training, std::floor(100 * acceptance)),
                   0);
    return ranks.from_root(acceptance >= wanted);
  }

  void test() {
    SolvedSet set = gather(SampleSet::test, index_range(0, settings.n_test));
    if (!ranks.is_root())
      return;
    progress.begin("Testing", 0);
    summary.n_solved = tally.n_solved;
    summary.n_failed = n_failed[0] + n_failed[1] + n_failed[2];
    summary.a_failure = tally.a_failure;
    summary.sample_seconds = tally.seconds;
    summary.has_solver = problem.has_solver;
    const std::vector<Outcome> outcomes =
        measure(*compiled, stored.calibration, set, settings, costs, summary);
    progress.allow_stop();
    progress.begin("Writing the report", 0);
    write_report({problem, summary, *compiled, stored.calibration, set, outcomes}, progress);
    summary.total_seconds = watch_of_all.seconds();
    write_text(problem.output_directory() / "summary.json", summary.json());
  }

  const Problem &problem;
  const Settings &settings;
  Ranks ranks;
  Progress &progress;
  CheckpointFiles checkpoints{problem.output_directory()};
  Stopwatch watch_of_all;
  SamplingTally tally;
  std::array<std::size_t, set_names.size()> n_failed = {};
  std::optional<CompiledModel> compiled;
  /// All but the model itself.
  StoredModel stored;
  Costs costs;
  Summary summary;
};

} // namespace

std::optional<Summary> run(const Problem &problem, const Ranks &ranks, Progress &progress) {
  UQDEEPONET_REQUIRE(problem.source || problem.data,
                     "A run needs inputs: set Name in subsection Inputs, or name Data files.");
  check_memory(problem);
  return Run(problem, ranks, progress).execute();
}

Summary test_stored_model(const Problem &problem, Progress &progress) {
  return Run(problem, Ranks(), progress).test_stored();
}

bool is_result_of(const StoredModel &stored, const Problem &problem) {
  Fingerprint made_with = stored.made_with;
  made_with.values.erase(solved_entry);
  return !made_with.difference_from(result_fingerprint(problem));
}

} // namespace UQDeepONet
