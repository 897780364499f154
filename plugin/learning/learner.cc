#include <uqdeeponet/plugin/learning/learner.h>
#include <uqdeeponet/plugin/learning/retraining.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>
#include <utility>

namespace UQDeepONet {
namespace {

/// No gate accepts much more, so above this a retraining has little to gain.
constexpr double good_acceptance = 0.9;

} // namespace

Learner::Learner(const Problem &problem, bool on_its_own, Progress &progress)
    : problem(problem), on_its_own(on_its_own), progress(progress), gathered(problem) {}

std::shared_ptr<const ServedModel> Learner::advance(const Situation &now) {
  const Settings &settings = problem.settings;
  const std::optional<std::size_t> &after = settings.learning.retrain_after;
  const bool lacks_gate = now.served && now.served->gate_for(now.mesh) == nullptr;
  const bool may_retrain = after ? *after > 0 : on_its_own && now.acceptance < good_acceptance;
  if (!may_retrain)
    waiting = false;
  if (!may_retrain && !lacks_gate)
    return nullptr;
  const std::size_t end = gathered.size();
  if (turned.exchange(false) && !after)
    first_typical = end;
  if (end < next_look)
    return nullptr;
  next_look = end + 8;

  if (lacks_gate)
    return calibrate_for_mesh(*now.served);

  // The shares of all attempts that it takes to open a gate add up to one.
  const double share = 1 / ((n_uncertified + 1.) * (n_uncertified + 2.));
  const std::size_t n_unbiased = wanted_for_calibration(settings, share);
  const GatheredSolves::Survey fresh =
      gathered.survey(std::max(first_typical, now.served ? now.served->n_gathered : 0), end);
  const bool needs_own_samples = !now.served || fresh.after_alarm;
  const std::size_t n_new =
      after ? std::max(*after, needs_own_samples ? 2 * n_unbiased : 0)
            : (settings.n_training << std::min(n_disappointments, 10U)) + n_unbiased;
  waiting = fresh.all.size() >= n_new && fresh.unbiased.size() < n_unbiased;
  if (fresh.all.size() < n_new || waiting)
    return nullptr;

  // Counted first, in case it throws.
  ++n_uncertified;
  ++n_disappointments;
  const std::size_t first = std::exchange(first_typical, end);
  std::shared_ptr<const ServedModel> served = retrain(now, share, first);
  const ServedModel::MeshGate &gate = *served->gates[0];
  n_uncertified = gate.gate.certified() ? 0 : n_uncertified;
  n_disappointments = gate.acceptance >= good_acceptance ? 0 : n_disappointments;
  return served;
}

std::shared_ptr<const ServedModel> Learner::calibrate_for_mesh(const ServedModel &served) {
  const std::size_t wanted = wanted_for_calibration(problem.settings, 1);
  if (gathered.survey(served.n_gathered, gathered.size()).unbiased.size() < wanted)
    return nullptr;
  std::vector<std::size_t> positions =
      gathered.survey(served.n_gathered, gathered.refresh()).unbiased;
  if (positions.size() > wanted)
    positions.erase(positions.begin(), positions.end() - static_cast<long>(wanted));
  progress.begin(std::format("Calibrating the gate for a new mesh, on {} solves", positions.size()),
                 0);
  const auto extended = std::make_shared<ServedModel>(served);
  extended->gates.insert(extended->gates.begin(),
                         std::make_shared<const ServedModel::MeshGate>(
                             calibrate_on(*served.compiled, gathered.read(positions), 1),
                             problem.settings.gate.promise));
  return extended;
}

std::shared_ptr<const ServedModel> Learner::retrain(const Situation &now, double share,
                                                    std::size_t first) {
  Retraining from{nullptr, problem.meaning(), first, share};
  if (now.served)
    from = {&now.served->compiled->model(), now.served->made_with,
            std::max(first, now.served->n_gathered), share};
  StoredModel stored = UQDeepONet::retrain(problem, gathered, from, progress);
  auto served = std::make_shared<const ServedModel>(stored, stored.promise);
  UQDEEPONET_REQUIRE(
      !now.gate_is_open || served->gates[0]->gate.certified(),
      "The present model stays, because nothing could be certified for the retrained one. {}",
      stored.calibration.advice(stored.promise));
  write_model(problem.model_path(), std::move(stored));
  forget_test_results(problem.output_directory());
  return served;
}

} // namespace UQDeepONet
