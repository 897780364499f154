// The report's figures of all test inputs.

#include <uqdeeponet/plugin/report/gnuplot.h>
#include <uqdeeponet/plugin/report/report.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>

#include <format>

namespace UQDeepONet {
namespace {

constexpr int width = 540;
constexpr int height = 330;

/// Keeps an exact answer on a logarithmic axis.
double visible(double value) {
  return std::max(value, 1e-12);
}

/// gnuplot refuses an axis whose data are all equal.
std::string log_range(const char *axis, const Matrix<double> &rows, std::size_t column,
                      double also = 0) {
  double low = also > 0 ? also : std::numeric_limits<double>::max();
  double high = also;
  for (std::size_t i = 0; i < rows.n_rows(); ++i)
    if (std::isfinite(rows(i, column))) {
      low = std::min(low, rows(i, column));
      high = std::max(high, rows(i, column));
    }
  return std::format("set logscale {}\nset format {} '%g'\nset {}range [{:g}:{:g}]\n", axis, axis,
                     axis, std::min(low, high) / 1.5, high * 1.5);
}

Caption losses(const Findings &findings, Gnuplot &plots) {
  Matrix<double> rows(findings.model.model().losses.view());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows.data()[i] = visible(rows.data()[i]);
  const std::string table = plots.table(rows);
  plots.figure(width, height,
               std::format("set logscale y\n"
                           "set format y '%g'\n"
                           "set xrange [0:*]\n"
                           "set xlabel 'step'\n"
                           "set ylabel 'loss'\n"
                           "plot {} using 1:2 with linespoints lt 1 pt 7 ps 0.5 title 'training', "
                           "'' using 1:3 with linespoints lt 2 pt 7 ps 0.5 title 'validation'",
                           table));
  return {"Loss", "The members' mean. A validation loss that levels off far above the training "
                  "loss asks for more samples."};
}

Caption error_and_score(const Findings &findings, Gnuplot &plots) {
  const Summary &summary = findings.summary;
  Matrix<double> rows(0, 3);
  for (const Outcome &outcome : findings.outcomes)
    rows.append_row(
        std::array{visible(outcome.assessment.score), visible(outcome.error),
                   summary.gate.decide(outcome.assessment) == Reason::accepted ? 1. : 0.});
  const double threshold = summary.gate.certified() ? visible(summary.gate.threshold) : 0;
  plots.figure(
      width, height,
      std::format(
          "{}{}{}set xlabel 'score'\n"
          "set ylabel 'relative error'\n"
          "set key bottom right opaque\n"
          "plot {} using 1:($3 > 0 ? $2 : NaN) lt 1 pt 7 ps 0.4 title 'accepted', '' using 1:($3 > "
          "0 ? NaN : $2) lt 2 pt 7 ps 0.4 title 'refused', {:g} lt 3 title 'tolerance'{}",
          log_range("x", rows, 0, threshold), log_range("y", rows, 1, summary.promise.tolerance),
          threshold > 0
              ? std::format("set arrow from {:g}, graph 0 to {:g}, graph 1 nohead lt 3 dt 2\n",
                            threshold, threshold)
              : "",
          plots.table(rows), summary.promise.tolerance,
          threshold > 0 ? ", NaN lt 3 dt 2 title 'threshold'" : ""));
  return {"Error against score", "One dot per test input. Accepted dots above the tolerance are "
                                 "misses; refused ones left of the threshold failed a guard."};
}

Caption acceptance(const Findings &findings, Gnuplot &plots) {
  const Summary &summary = findings.summary;
  const double low = visible(std::min(summary.median_error / 3, summary.promise.tolerance / 3));
  const double high = std::max(3 * summary.p99_error, 3 * summary.promise.tolerance);
  Matrix<double> rows(0, 3);
  constexpr int n_steps = 40;
  for (int step = 0; step <= n_steps; ++step) {
    Promise promise = summary.promise;
    promise.tolerance = low * std::pow(high / low, static_cast<double>(step) / n_steps);
    const Gate gate = findings.calibration.gate(promise);
    std::array row = {promise.tolerance, 0., 0.};
    const double share = 100 / static_cast<double>(findings.outcomes.size());
    for (const Outcome &outcome : findings.outcomes) {
      row[1] += gate.decide(outcome.assessment) == Reason::accepted ? share : 0;
      row[2] += outcome.error <= promise.tolerance ? share : 0;
    }
    rows.append_row(row);
  }
  const double own = summary.promise.tolerance;
  plots.figure(width, height,
               std::format("{}set arrow from {:g}, graph 0 to {:g}, graph 1 nohead lt 3\n"
                           "set yrange [0:102]\n"
                           "set xlabel 'tolerance'\n"
                           "set ylabel '% of test inputs'\n"
                           "set key bottom right opaque\n"
                           "plot {} using 1:2 with lines lt 1 title 'accepted', '' using 1:3 with "
                           "lines lt 3 dt 2 title 'within it'",
                           log_range("x", rows, 0), own, own, plots.table(rows)));
  return {"Acceptance against tolerance",
          "What a gate for another tolerance would accept. The upright line is this run's."};
}

Caption coverage(const Findings &findings, Gnuplot &plots) {
  const std::vector<double> nominal = {0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
  const std::vector<double> found =
      band_coverage(findings.model, findings.calibration.bands, findings.test.samples, nominal);
  Matrix<double> rows(0, 2);
  for (std::size_t i = 0; i < nominal.size(); ++i)
    rows.append_row(std::array{100 * nominal[i], 100 * found[i]});
  plots.figure(
      width, height,
      std::format("set xrange [48:100]\n"
                  "set yrange [*<45:101]\n"
                  "set xlabel 'nominal %'\n"
                  "set ylabel '% of values within the band'\n"
                  "set key bottom right\n"
                  "plot x lt 3 title 'ideal', {} with linespoints lt 1 pt 7 title 'test inputs'",
                  plots.table(rows)));
  return {"Coverage of the bands",
          "On average over the test inputs and over the points whose value varies."};
}

Caption error_and_scale(const Findings &findings, Gnuplot &plots) {
  const Matrix<double> &outputs = findings.test.samples.outputs;
  Matrix<double> rows(0, 3);
  for (std::size_t i = 0; i < outputs.n_rows(); ++i)
    rows.append_row(std::array{
        std::max(norm(outputs.row(i)) / std::sqrt(static_cast<double>(outputs.n_columns())),
                 1e-100),
        visible(findings.outcomes[i].error), visible(findings.outcomes[i].assessment.score)});
  double low = rows(0, 0);
  double high = low;
  for (std::size_t i = 0; i < rows.n_rows(); ++i) {
    low = std::min(low, rows(i, 0));
    high = std::max(high, rows(i, 0));
  }
  plots.figure(width, height,
               std::format("{}set logscale y\n"
                           "set format y '%g'\n"
                           "set xlabel 'root mean square of the output'\n"
                           "set key opaque\n"
                           "plot {} using 1:3 lt 4 pt 7 ps 0.4 title 'score', '' using 1:2 lt 1 pt "
                           "7 ps 0.4 title 'relative error'",
                           high > 5 * low || high == low ? log_range("x", rows, 0) : "",
                           plots.table(rows)));
  return {"Error by output scale",
          "Small outputs are as important to the tolerance as large ones."};
}

} // namespace

std::vector<Caption> plot_statistics(const Findings &findings, Gnuplot &plots) {
  return {losses(findings, plots), error_and_score(findings, plots), acceptance(findings, plots),
          coverage(findings, plots), error_and_scale(findings, plots)};
}

} // namespace UQDeepONet
