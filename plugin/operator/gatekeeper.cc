// The Gatekeeper's life and its learning. Its decisions are in gatekeeper_queries.cc.

#include <uqdeeponet/plugin/operator/gatekeeper.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

Problem with_layout(Problem problem, const std::optional<StoredModel> &stored) {
  if (problem.has_solver)
    return problem;
  const Mode mode = problem.settings.gate.mode;
  UQDEEPONET_REQUIRE(mode == Mode::gated || mode == Mode::surrogate,
                     "There is no solver that could answer: set Name in subsection Solver.");
  UQDEEPONET_REQUIRE(stored.has_value(), "Without a solver there has to be a model.");
  problem.layout = stored->model.layout;
  return problem;
}

} // namespace

Gatekeeper::Gatekeeper(Problem problem, std::optional<StoredModel> stored, Start start,
                       std::shared_ptr<Progress> listener)
    : given(with_layout(std::move(problem), stored)), settings(given.settings.gate),
      progress(std::move(listener)), learner(given, start != Start::file, *progress),
      keeps_solves(given.settings.learning.keep_solves || settings.mode == Mode::collect),
      auditor(settings, start == Start::loaded) {
  settings.promise.validate();
  if (!stored)
    return;
  const Layout &trained = stored->model.layout;
  UQDEEPONET_REQUIRE(
      trained.inputs == given.layout.inputs &&
          trained.output_points == given.layout.output_points &&
          trained.components == given.layout.components,
      "The model was made for other sensors, output points or components than the solver's.");
  current = std::make_shared<const ServedModel>(std::move(*stored), settings.promise);
  counts.notice = current->gates[0]->advice;
  solve_seconds = stored_costs(given.output_directory()).seconds_per_solve;
  n_solves = solve_seconds > 0 ? 1 : 0;
}

Gatekeeper::~Gatekeeper() {
  if (const auto saved = capture_error([&] { save(); }); !saved)
    progress->begin(saved.error(), 0);
}

void Gatekeeper::save() {
  if (keeps_solves)
    learner.solves().flush();
  if (const GateCounters now = counters(); now.n_queries() > 0 && settings.mode != Mode::solver)
    store_counters(given.output_directory(), now);
}

std::shared_ptr<const ServedModel> Gatekeeper::served() const {
  const std::lock_guard lock(mutex);
  return current;
}

GateCounters Gatekeeper::counters() const {
  const std::lock_guard lock(mutex);
  GateCounters result = counts;
  result.seconds_saved = n_spared * solve_seconds / std::max(n_solves, 1.) - own_seconds;
  return result;
}

void Gatekeeper::announce(const std::string &notice) {
  {
    const std::lock_guard lock(mutex);
    if (notice.empty() || notice == counts.notice)
      return;
    counts.notice = notice;
  }
  progress->begin(notice, 0);
}

void Gatekeeper::count_bypass(Reason reason, const std::string &notice) {
  announce(notice);
  const std::lock_guard lock(mutex);
  ++counts.by_reason[static_cast<std::size_t>(reason)];
}

void Gatekeeper::record(const Decision &decision, Span<const double> input,
                        Span<const double> output, SolveNotes notes) {
  const QuietFloats quiet;
  if (decision.mode == Mode::solver || decision.mode == Mode::surrogate || !all_finite(input))
    return;
  double error = std::numeric_limits<double>::infinity();
  if (!notes.failed && decision.passed) {
    const CompiledModel &model = *decision.served->compiled;
    std::vector<double> mean(output.size());
    model.predict(input, Gate::open(), mean);
    error = model.model().error(mean, output) + notes.transfer_error;
  }

  std::string alarm;
  {
    const std::lock_guard lock(mutex);
    n_solves += notes.failed ? 0 : 1;
    solve_seconds += notes.seconds;
    if (decision.passed) {
      const bool missed = !(error <= settings.promise.tolerance);
      ++counts.n_audited;
      counts.n_missed += missed ? 1 : 0;
      // A late audit of a replaced model says nothing of its successor.
      notes.rang_alarm = decision.mode == Mode::gated &&
                         decision.served->compiled == current->compiled &&
                         auditor.count_audit(missed);
    }
    if (notes.rang_alarm) {
      alarm = auditor.alarm_message();
      n_recent = n_recent_passed = 0;
    }
  }
  announce(alarm);

  if (!keeps_solves)
    return;
  notes.unbiased = decision.unbiased;
  notes.input_hash = hash_of(input);
  const std::vector<double> zeros(notes.failed ? given.layout.n_outputs() : 0);
  const auto store = [&] { learner.solves().add(input, notes.failed ? zeros : output, notes); };
  // Only where storing is the point is its failure worth the caller's simulation.
  if (decision.mode == Mode::collect)
    store();
  else if (const auto stored = capture_error(store); !stored) {
    keeps_solves = false;
    announce(stored.error() + " Solves are no longer kept, so nothing more is learnt.");
  }
}

Learner::Situation Gatekeeper::situation() const {
  const std::lock_guard lock(mutex);
  const ServedModel::MeshGate *gate = current ? current->gate_for(latest_mesh) : nullptr;
  return {current, latest_mesh, n_recent_passed / std::max(n_recent, 1.),
          gate != nullptr && gate->gate.certified() && !auditor.rang()};
}

void Gatekeeper::serve(std::shared_ptr<const ServedModel> next, double seconds) {
  if (!next)
    return;
  const std::string advice = next->gates[0]->advice;
  {
    const std::lock_guard lock(mutex);
    if (!current || next->compiled != current->compiled) {
      auditor = Auditor(settings, false);
      ++counts.n_retrainings;
    }
    current = std::move(next);
    n_recent = n_recent_passed = 0;
    own_seconds += seconds;
    counts.notice.clear();
  }
  announce(advice);
}

void Gatekeeper::learn_if_due() {
  const std::unique_lock lock(learning, std::try_to_lock);
  if (!lock || !keeps_solves || settings.mode != Mode::gated || !given.has_solver)
    return;
  const QuietFloats quiet;
  const Stopwatch watch;
  const auto advanced = capture_error([&] {
    std::shared_ptr<const ServedModel> next = learner.advance(situation());
    serve(std::move(next), watch.seconds());
  });
  announce(advanced.error_or(""));
}

void Gatekeeper::retrain() {
  const std::lock_guard lock(learning);
  const QuietFloats quiet;
  const Stopwatch watch;
  std::shared_ptr<const ServedModel> next = learner.retrain(situation());
  serve(std::move(next), watch.seconds());
}

} // namespace UQDeepONet
