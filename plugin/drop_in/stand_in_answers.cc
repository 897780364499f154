// How a StandIn answers.

#include <uqdeeponet/plugin/drop_in/stand_in.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

using Part = Call::Part;
constexpr std::array parts = {Part::result, Part::deviation, Part::band};

/// Room for the parts that a call wants, for `n_rows` such calls.
AnswerFields room_for(const Call &call, std::size_t n_rows, std::size_t n_outputs,
                      std::array<std::vector<double>, parts.size()> &memory) {
  const auto room = [&](Part part) {
    std::vector<double> &values = memory[static_cast<std::size_t>(part)];
    const std::size_t width = call.wants(part) ? n_outputs : 0;
    values.resize(std::max(values.size(), n_rows * width));
    return MatrixView<double>{values.data(), n_rows, width, width};
  };
  return {room(Part::result), room(Part::deviation), room(Part::band)};
}

} // namespace

Answer StandIn::bypass(Call &call, Reason reason) {
  runner.run([&] { call.solve(); });
  clear_spreads(call);
  return {false, reason};
}

void StandIn::clear_spreads(Call &call) const {
  for (const Part part : {Part::deviation, Part::band})
    if (call.wants(part))
      call.write_zeros(part);
}

void StandIn::fall_back(Call &call, const Query &query, const Gatekeeper::Decision &decision) {
  SolveNotes notes = query.notes;
  try {
    notes.seconds = runner.run([&] { call.solve(); });
  } catch (...) {
    // No rank may wait for another here: that one may be stuck in the solver.
    notes.failed = true;
    if (keeper)
      keeper->record(decision, query.input, {}, notes);
    throw;
  }
  clear_spreads(call);

  const QuietFloats quiet;
  const Ranks &ranks = signature->ranks();
  const double floor = settings.surrogate.error_floor.value_or(0);
  std::vector<double> output(signature->layout().n_outputs());
  const Signature::Solution solution =
      signature->read_result(call, query.bounds, floor, output, notes);
  UQDEEPONET_REQUIRE(!solution.is_misdeclared, "{}", solution.fault);

  // On another mesh than the model's, its error at the model's points is not the caller's.
  std::vector<double> mean(output.size());
  const bool compares = ranks.from_root(
      keeper && decision.served && !notes.failed && notes.transfer_error > 1e-9 &&
      std::isfinite(decision.served->compiled->predict(query.input, Gate::open(), mean).score));
  if (compares) {
    ranks.broadcast(Span<double>(mean));
    const double received = solution.bound->received_error(mean, solution.entries, floor);
    if (keeper)
      notes.transfer_error = std::max(
          notes.transfer_error, received - decision.served->compiled->model().error(mean, output));
  }
  ranks.on_root([&] { keeper->record(decision, query.input, output, notes); });
}

void StandIn::deliver(Call &call, const Bound &result, const AnswerFields &fields) const {
  const std::array all = {fields.means, fields.deviations, fields.bands};
  for (const Part part : parts)
    if (const Span<double> values = all[static_cast<std::size_t>(part)].row(0); call.wants(part)) {
      signature->ranks().broadcast(values);
      Signature::write(call, part, result, values);
    }
}

Answer StandIn::answer(Call &call, Pin *pin) {
  if ((pin != nullptr ? pin->held.mode : settings.gate.mode) == Mode::solver)
    return bypass(call, Reason::mode);
  std::optional<QuietFloats> quiet(std::in_place);
  Bounds bounds;
  if (const Reason reason = obstacle(call, bounds); reason != Reason::accepted) {
    quiet.reset();
    return bypass(call, reason);
  }

  const Query query = read(call, std::move(bounds));
  thread_local std::array<std::vector<double>, parts.size()> memory;
  const AnswerFields fields = room_for(call, 1, signature->layout().n_outputs(), memory);
  const Ranks &ranks = signature->ranks();
  Gatekeeper::Decision decision;
  ranks.on_root([&] {
    const std::optional<Gatekeeper::Pin> held = hold(pin);
    decision = keeper->decide(query.input, query.notes, fields, held ? &*held : nullptr);
  });
  Answer &answer = decision.answer;
  const auto verdict = ranks.from_root(std::array{
      answer.used_surrogate ? 1. : 0., static_cast<double>(answer.reason), answer.score});
  answer = {verdict[0] == 1, static_cast<Reason>(verdict[1]), verdict[2]};
  if (answer.used_surrogate) {
    deliver(call, *query.bounds.back(), fields);
    return answer;
  }

  quiet.reset();
  fall_back(call, query, decision);
  ranks.on_root([&] { keeper->learn_if_due(); });
  return answer;
}

std::vector<Answer> StandIn::answer(const std::vector<Call *> &calls, Pin *pin) {
  std::vector<Answer> answers(calls.size());
  Bounds bounds;
  if (calls.empty() || (pin != nullptr ? pin->held.mode : settings.gate.mode) == Mode::solver ||
      obstacle(*calls[0], bounds) != Reason::accepted || signature->ranks().size() > 1) {
    runner.for_each(calls.size(), [&](std::size_t i) {
      if (const auto result = capture_error([&] { return answer(*calls[i], pin); }))
        answers[i] = *result;
      else
        answers[i].failure = result.error();
    });
    return answers;
  }

  std::vector<Query> queries;
  std::vector<SolveNotes> notes;
  Matrix<double> inputs(0, signature->layout().n_inputs());
  for (const Call *call : calls) {
    const QuietFloats quiet;
    queries.push_back(read(*call, bounds));
    notes.push_back(queries.back().notes);
    inputs.append_row(queries.back().input);
  }
  std::array<std::vector<double>, parts.size()> memory;
  const AnswerFields fields =
      room_for(*calls[0], calls.size(), signature->layout().n_outputs(), memory);
  const std::optional<Gatekeeper::Pin> held = hold(pin);
  const std::vector<Gatekeeper::Decision> decisions = keeper->decide(
      inputs, notes, fields, runner,
      [&](std::size_t i, Gatekeeper::Decision &decision) {
        decision.answer.failure =
            capture_error([&] { fall_back(*calls[i], queries[i], decision); }).error_or("");
      },
      held ? &*held : nullptr);

  const std::shared_ptr<const Bound> result = signature->bind().back();
  for (std::size_t i = 0; i < calls.size(); ++i) {
    answers[i] = decisions[i].answer;
    if (answers[i].used_surrogate)
      deliver(*calls[i], *result, fields.row(i));
  }
  keeper->learn_if_due();
  return answers;
}

} // namespace UQDeepONet
