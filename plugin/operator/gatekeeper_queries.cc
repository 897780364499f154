// The Gatekeeper's decisions.

#include <uqdeeponet/plugin/operator/gatekeeper.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

/// Bands are made from the deviation, so they lend it their room if it is not wanted itself.
Predictions predictions_into(const AnswerFields &fields, Span<Assessment> assessments) {
  return {assessments, fields.means, fields.deviations.empty() ? fields.bands : fields.deviations};
}

} // namespace

Gatekeeper::Decision Gatekeeper::begin(const Pin *pin) const {
  Decision decision;
  decision.mode = pin != nullptr ? pin->mode : settings.mode;
  if (needs_model(decision.mode))
    decision.served = pin != nullptr && pin->served ? pin->served : served();
  UQDEEPONET_REQUIRE(decision.served || (decision.mode != Mode::surrogate && given.has_solver),
                     "There is no model yet that could answer. Train one first.");
  return decision;
}

/// Fields are built only for what passes this.
Gate Gatekeeper::field_gate(const Decision &decision, const ServedModel::MeshGate *gate) const {
  if (decision.mode == Mode::surrogate || !given.has_solver)
    return Gate::open();
  return gate != nullptr && decision.mode == Mode::gated ? gate->gate : Gate();
}

void Gatekeeper::judge(Decision &decision, Span<const double> input, const SolveNotes &notes,
                       Assessment assessment) {
  Answer &answer = decision.answer;
  const Mode mode = decision.mode;
  answer.score = assessment.score;
  assessment.guards[Guard::detail] = notes.detail;
  const ServedModel::MeshGate *gate =
      decision.served ? decision.served->gate_for(notes.mesh) : nullptr;
  const bool is_finite = Gate::open().decide(assessment) == Reason::accepted;
  answer.reason = !needs_model(mode)        ? Reason::mode
                  : !decision.served        ? Reason::no_model
                  : !is_finite              ? Reason::not_finite
                  : mode == Mode::surrogate ? Reason::mode
                  : gate == nullptr         ? Reason::new_mesh
                                            : gate->gate.decide(assessment);
  answer.used_surrogate = is_finite && (mode == Mode::surrogate || !given.has_solver);
  const bool gates = mode == Mode::gated && given.has_solver;
  // The input is part of the coin, so that short runs do not all toss the same ones.
  const RandomKey coin = RandomKey(given.settings.seed, Stream::audits)[gates ? hash_of(input) : 0];

  const std::lock_guard lock(mutex);
  latest_mesh = notes.mesh;
  if (gates && auditor.rang())
    answer.reason = Reason::alarm;
  decision.passed = answer.reason == Reason::accepted;
  if (gates && gate != nullptr && gate->gate.certified() && !auditor.rang()) {
    decision.unbiased = coin[n_tosses++].uniform() < auditor.chance(learner.is_waiting());
    if (auditor.count_query(decision.passed, gate->acceptance)) {
      learner.mark_turn();
      n_recent = n_recent_passed = 0;
    }
    if (decision.passed && decision.unbiased) {
      auditor.take_follow_up();
      answer.reason = Reason::audit;
    }
    answer.used_surrogate = answer.reason == Reason::accepted;
  } else if (decision.passed && given.has_solver)
    answer.reason = Reason::mode;
  n_recent += gates ? 1 : 0;
  n_recent_passed += gates && decision.passed ? 1 : 0;
  n_spared += answer.used_surrogate ? 1 : 0;
  ++counts.by_reason[static_cast<std::size_t>(answer.reason)];
}

bool Gatekeeper::reconsider(Decision &decision) {
  if (decision.answer.reason != Reason::accepted || !given.has_solver)
    return false;
  const std::lock_guard lock(mutex);
  if (!auditor.rang() && !auditor.take_follow_up())
    return false;
  decision.answer.used_surrogate = false;
  decision.answer.reason = auditor.rang() ? Reason::alarm : Reason::audit;
  decision.passed = !auditor.rang();
  --n_spared;
  --counts.by_reason[static_cast<std::size_t>(Reason::accepted)];
  ++counts.by_reason[static_cast<std::size_t>(decision.answer.reason)];
  return true;
}

void Gatekeeper::fill_bands(const Decision &decision, const MeshMark &mesh,
                            const AnswerFields &fields) const {
  if (fields.bands.empty() || !decision.answer.used_surrogate)
    return;
  const ServedModel::MeshGate *gate = decision.served->gate_for(mesh);
  (gate != nullptr ? gate : decision.served->gates[0].get())
      ->bands.half_widths(settings.band_coverage, fields.means.row(0),
                          predictions_into(fields, {}).deviations.row(0), fields.bands.row(0));
}

Gatekeeper::Decision Gatekeeper::decide(Span<const double> input, const SolveNotes &notes,
                                        const AnswerFields &fields, const Pin *pin) {
  const QuietFloats quiet;
  const Stopwatch watch;
  Decision decision = begin(pin);
  Assessment assessment;
  if (decision.served)
    assessment = decision.served->compiled->predict(
        input, field_gate(decision, decision.served->gate_for(notes.mesh)), fields.means.row(0),
        predictions_into(fields, {}).deviations.row(0));
  judge(decision, input, notes, assessment);
  fill_bands(decision, notes.mesh, fields);
  const std::lock_guard lock(mutex);
  own_seconds += watch.seconds();
  return decision;
}

std::vector<Gatekeeper::Decision>
Gatekeeper::decide(MatrixView<const double> inputs, Span<const SolveNotes> notes,
                   const AnswerFields &fields, const SolverRunner &runner,
                   const std::function<void(std::size_t, Decision &)> &solve, const Pin *pin) {
  if (inputs.n_rows == 0)
    return {};
  std::vector<Decision> decisions(inputs.n_rows, begin(pin));
  std::vector<std::size_t> to_solve;
  {
    const QuietFloats quiet;
    const Stopwatch watch;
    std::vector<Assessment> assessments(inputs.n_rows);
    // A batch is on one mesh.
    if (const Decision &first = decisions[0]; first.served)
      first.served->compiled->predict(inputs,
                                      field_gate(first, first.served->gate_for(notes[0].mesh)),
                                      predictions_into(fields, assessments));
    for (std::size_t i = 0; i < inputs.n_rows; ++i) {
      judge(decisions[i], inputs.row(i), notes[i], assessments[i]);
      fill_bands(decisions[i], notes[i].mesh, fields.row(i));
      if (!decisions[i].answer.used_surrogate)
        to_solve.push_back(i);
    }
    const std::lock_guard lock(mutex);
    own_seconds += watch.seconds();
  }

  // What the audits find still reaches the answers of this batch.
  while (!to_solve.empty()) {
    runner.for_each(to_solve.size(),
                    [&](std::size_t task) { solve(to_solve[task], decisions[to_solve[task]]); });
    to_solve.clear();
    for (std::size_t i = 0; i < inputs.n_rows; ++i)
      if (reconsider(decisions[i]))
        to_solve.push_back(i);
  }
  return decisions;
}

} // namespace UQDeepONet
