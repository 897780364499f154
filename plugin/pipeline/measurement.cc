#include <uqdeeponet/plugin/pipeline/measurement.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>

namespace UQDeepONet {
namespace {

constexpr double timing_seconds = 0.2;

/// The mean time of `call(input)` over the inputs, for as many rounds as fit the time.
template <class Call>
double time_calls(const Matrix<double> &inputs, const Call &call) {
  const Stopwatch watch;
  std::size_t count = 0;
  do
    call(inputs.row(count++ % inputs.n_rows()));
  while (watch.seconds() < timing_seconds);
  return watch.seconds() / static_cast<double>(count);
}

void measure_other_errors(const CompiledModel &compiled, const Samples &test, Summary &summary) {
  const Model &model = compiled.model();
  std::vector<std::array<double, 3>> errors(test.size());
  parallel_for("other errors", test.size(), [&](std::size_t i) {
    const Comparison found(compiled, test, i, false);
    errors[i] = {{model.error(found.mean, found.truth, false),
                  model.error(found.mean, found.truth, true),
                  std::pow(distance(found.mean, found.truth), 2)}};
  });
  const auto n = static_cast<double>(test.size());
  double squares = 0;
  for (const auto &[about_zero, about_mean, square] : errors) {
    summary.error_about_zero += about_zero / n;
    summary.error_about_mean += about_mean / n;
    squares += square;
  }
  summary.root_mean_square_error = std::sqrt(squares / static_cast<double>(test.outputs.size()));
  summary.errors_about_mean = model.errors_about_mean;
}

} // namespace

double time_queries(const CompiledModel &model, const Gate &gate, const Matrix<double> &inputs) {
  std::vector<double> output(model.model().layout.n_outputs());
  return time_calls(inputs, [&](Span<const double> input) { model.predict(input, gate, output); });
}

double time_solves(const Problem &problem, const SolvedSet &set) {
  Matrix<double> inputs(0, set.samples.inputs.n_columns());
  double total = 0;
  for (std::size_t i = 0; i < set.size(); ++i)
    if (!set.notes[i].failed) {
      inputs.append_row(set.samples.inputs.row(i));
      total += set.notes[i].seconds;
    }
  const double observed = total / static_cast<double>(inputs.n_rows());
  if (observed > timing_seconds / 20 || !problem.solver)
    return observed;
  std::vector<double> output(set.samples.outputs.n_columns());
  return time_calls(inputs, [&](Span<const double> input) {
    std::ignore = capture_error([&] { problem.solver->solve(input, output); });
  });
}

std::vector<Outcome> measure(const CompiledModel &model, const CalibrationRecord &calibration,
                             SolvedSet &test, const Settings &settings, const Costs &costs,
                             Summary &summary) {
  summary.promise = settings.gate.promise;
  summary.gate = calibration.gate(summary.promise);
  const std::vector<Outcome> outcomes = try_on(model, test);
  summary.measure(outcomes);
  std::vector<Outcome> solved;
  for (std::size_t i = 0; i < test.size(); ++i) {
    summary.mean_transfer_error += test.notes[i].transfer_error / static_cast<double>(test.size());
    if (!test.notes[i].failed)
      solved.push_back(outcomes[i]);
  }
  if (!summary.gate.certified())
    summary.advice = calibration.advice(summary.promise);
  test.drop_failures();
  summary.nominal_coverage = settings.gate.band_coverage;
  summary.coverage =
      calibration.bands.empty()
          ? std::numeric_limits<double>::quiet_NaN()
          : band_coverage(model, calibration.bands, test.samples, {summary.nominal_coverage})[0];
  summary.n_calibration = calibration.outcomes.size();
  measure_other_errors(model, test.samples, summary);

  Economy &economy = summary.economy;
  economy.seconds_per_solve = costs.seconds_per_solve;
  economy.seconds_per_answer = time_queries(model, Gate::open(), test.samples.inputs);
  economy.seconds_per_refusal = time_queries(model, Gate(), test.samples.inputs);
  economy.audit_rate = settings.gate.audit_rate;
  economy.set_up_seconds =
      costs.training_core_seconds +
      costs.seconds_per_solve *
          static_cast<double>(std::max(summary.n_training, settings.n_training) +
                              settings.n_calibration);
  summary.counters.seconds_saved =
      !summary.has_solver ? 0
                          : static_cast<double>(summary.counters.n_queries()) *
                                (economy.seconds_per_solve - economy.seconds_per_call());
  return solved;
}

} // namespace UQDeepONet
