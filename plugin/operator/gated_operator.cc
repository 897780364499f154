#include <uqdeeponet/plugin/operator/gated_operator.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {

GatedOperator::GatedOperator(const Problem &problem, std::optional<StoredModel> stored, Start start,
                             std::shared_ptr<Progress> progress)
    : keeper(problem, std::move(stored), start, std::move(progress)),
      runner(problem.solver ? problem.solver->concurrency() : Concurrency::none),
      n_inputs(keeper.problem().layout.n_inputs()), n_outputs(keeper.problem().layout.n_outputs()) {
}

Answer GatedOperator::operator()(Span<const double> input, Span<double> output,
                                 Span<double> deviation, Span<double> band) const {
  const AnswerFields fields{as_row(output), as_row(deviation), as_row(band)};
  check_sizes(as_row(input), fields);
  const Gatekeeper::Decision decision = keeper.decide(input, {}, fields);
  if (!decision.answer.used_surrogate) {
    fall_back(decision, input, fields);
    keeper.learn_if_due();
  }
  return decision.answer;
}

std::vector<Answer> GatedOperator::operator()(MatrixView<const double> inputs,
                                              MatrixView<double> outputs,
                                              MatrixView<double> deviations,
                                              MatrixView<double> bands) const {
  const AnswerFields fields{outputs, deviations, bands};
  check_sizes(inputs, fields);
  std::vector<Answer> answers;
  const auto solve = [&](std::size_t i, Gatekeeper::Decision &decision) {
    decision.answer.failure =
        capture_error([&] { fall_back(decision, inputs.row(i), fields.row(i)); }).error_or("");
    if (!decision.answer.failure.empty())
      std::fill_n(outputs.row(i).data(), n_outputs, std::numeric_limits<double>::quiet_NaN());
  };
  for (Gatekeeper::Decision &decision :
       keeper.decide(inputs, std::vector<SolveNotes>(inputs.n_rows), fields, runner, solve))
    answers.push_back(std::move(decision.answer));
  keeper.learn_if_due();
  return answers;
}

std::shared_ptr<const CompiledModel> GatedOperator::model() const {
  const std::shared_ptr<const ServedModel> served = keeper.served();
  return served ? served->compiled : nullptr;
}

void GatedOperator::check_sizes(MatrixView<const double> inputs, const AnswerFields &fields) const {
  UQDEEPONET_REQUIRE(inputs.n_columns == n_inputs,
                     "An input has {} values, but the solver takes {}.", inputs.n_columns,
                     n_inputs);
  for (const MatrixView<double> *room : {&fields.means, &fields.deviations, &fields.bands})
    UQDEEPONET_REQUIRE((room->n_rows == inputs.n_rows && room->n_columns == n_outputs) ||
                           (room->empty() && room != &fields.means),
                       "There is room for {} outputs of {} values, but {} of {} are needed.",
                       room->n_rows, room->n_columns, inputs.n_rows, n_outputs);
  // An audit reads the input after the surrogate has written its answer.
  UQDEEPONET_REQUIRE(inputs.empty() || inputs.data != fields.means.data,
                     "The output cannot overwrite the input.");
}

void GatedOperator::fall_back(const Gatekeeper::Decision &decision, Span<const double> input,
                              const AnswerFields &fields) const {
  UQDEEPONET_REQUIRE(problem().solver != nullptr,
                     "The input is not finite, and there is no solver to ask.");
  for (const MatrixView<double> &spread : {fields.deviations, fields.bands})
    std::fill_n(spread.data, spread.n_rows * spread.n_columns, 0.);
  SolveNotes notes;
  try {
    notes.seconds = runner.run(*problem().solver, input, fields.means.row(0));
  } catch (...) {
    notes.failed = true;
    keeper.record(decision, input, {}, notes);
    throw;
  }
  keeper.record(decision, input, fields.means.row(0), notes);
}

} // namespace UQDeepONet
