#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/learning/retraining.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/recipes/found_symmetries.h>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

/// Gathered solves beyond this many times `Samples/Training` displace the oldest.
constexpr std::size_t most_training_sets = 10;

std::vector<std::size_t> last_of(std::vector<std::size_t> positions, std::size_t count) {
  positions.erase(positions.begin(),
                  positions.end() - static_cast<long>(std::min(count, positions.size())));
  return positions;
}

void append_stored(const Problem &problem, SampleSet which, SolvedSet &set) {
  if (problem.data_files.given()) {
    Progress silent;
    const Problem loaded = with_data(problem, silent);
    const SolvedSet &given = (*loaded.data)[static_cast<std::size_t>(which)];
    UQDEEPONET_REQUIRE(given.samples.aligned(),
                       "Samples with their own points cannot be mixed with solves.");
    for (std::size_t i = 0; i < given.size(); ++i)
      set.append(given.samples.inputs.row(i), given.samples.outputs.row(i), given.notes[i]);
    return;
  }
  store_of(problem, which).read([&](const SampleStore::Sample &sample) {
    set.append(sample.input, sample.output, sample.notes);
  });
}

/// By a hash of the input: new solves then fall on both sides of the validation split, and a solve
/// stays on its side from one retraining to the next.
void shuffle(SolvedSet &set) {
  std::vector<std::size_t> order = index_range(0, set.size());
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return set.notes[a].input_hash < set.notes[b].input_hash;
  });
  set.keep(order);
}

/// A caller may well ask the inputs that a run has drawn.
void drop_trained(const SolvedSet &training, SolvedSet &calibration) {
  std::unordered_set<std::uint64_t> trained;
  for (const SolveNotes &notes : training.notes)
    trained.insert(notes.input_hash);
  std::vector<std::size_t> unseen;
  for (std::size_t i = 0; i < calibration.size(); ++i)
    if (!trained.contains(calibration.notes[i].input_hash))
      unseen.push_back(i);
  calibration.keep(unseen);
}

} // namespace

Model fit_model(SolvedSet set, const Problem &problem, const Resources &resources,
                Progress &progress, const Model *present) {
  const Matrix<double> failed = set.drop_failures();
  const Settings &settings = problem.settings;
  Model model = problem.data && present == nullptr
                    ? build_model_finding_symmetries(set.samples, problem.layout,
                                                     settings.surrogate, resources, progress)
                    : build_model(set.samples, problem.layout, settings.surrogate, resources,
                                  progress, present);
  model.failures = locate_failures(model, failed, set.samples.inputs);
  return model;
}

std::size_t wanted_for_calibration(const Settings &settings, double share) {
  // Twice the fewest leave room for a few misses.
  const std::size_t fewest = fewest_outcomes(settings.gate.promise.with_share(share));
  return std::clamp(settings.n_calibration, fewest, 2 * fewest);
}

StoredModel retrain(const Problem &problem, GatheredSolves &gathered, const Retraining &from,
                    Progress &progress) {
  const Settings &settings = problem.settings;
  const std::size_t end = gathered.refresh();
  const GatheredSolves::Survey fresh = gathered.survey(from.first_unseen, end);
  UQDEEPONET_REQUIRE(!fresh.all.empty(),
                     "No solves have been gathered in {}{}. Queries in the gated, shadow and "
                     "collect modes gather them.",
                     settings.output_directory,
                     from.present != nullptr ? " since the last training" : "");

  const std::size_t fewest = fewest_outcomes(settings.gate.promise.with_share(from.share));
  const std::size_t n_new = fresh.all.size();
  const std::size_t n_held_out = std::clamp(
      std::min(n_new / 2, std::max(wanted_for_calibration(settings, from.share), n_new / 3)),
      fewest, std::max(settings.n_calibration, fewest));
  const std::vector<std::size_t> held_out =
      last_of(fresh.unbiased, fresh.unbiased.size() < fewest ? 0 : n_held_out);
  SolvedSet calibration = gathered.read(held_out);
  if (held_out.empty() && !fresh.after_alarm)
    append_stored(problem, SampleSet::calibration, calibration);
  UQDEEPONET_REQUIRE(
      calibration.size() >= fewest,
      "A new gate needs {} solves that were chosen by chance and never trained on, and there are "
      "{}{}. Ask more queries first; in the shadow and collect modes each one counts.",
      fewest, fresh.unbiased.size(), fresh.after_alarm ? " since the alarm" : "");

  const std::vector<std::size_t> usable = gathered.survey(0, end).all;
  std::vector<std::size_t> positions;
  std::set_difference(usable.begin(), usable.end(), held_out.begin(), held_out.end(),
                      std::back_inserter(positions));
  SolvedSet training = gathered.read(last_of(positions, most_training_sets * settings.n_training));
  const std::size_t n_gathered = training.size();
  if (!fresh.after_alarm)
    append_stored(problem, SampleSet::training, training);
  shuffle(training);
  drop_trained(training, calibration);
  progress.begin(
      std::format("Retraining on {} solves, {} of them gathered from queries; {}{} calibrate",
                  training.size(), n_gathered, calibration.size(),
                  held_out.empty() ? " samples of the run" : " other gathered solves"),
      0);

  const CompiledModel model(
      fit_model(std::move(training), problem, {settings.schedule}, progress, from.present));
  progress.begin("Calibrating the gate", 0);
  return {model.model(), from.made_with, calibrate_on(model, std::move(calibration), from.share),
          settings.gate.promise, end};
}

} // namespace UQDeepONet
