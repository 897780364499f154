// The report's figures of single test inputs.

#include <uqdeeponet/plugin/report/gnuplot.h>
#include <uqdeeponet/plugin/report/report.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

/// The columns of a case's table. The horizontal axis is the last one, and the vertical the one
/// before.
enum Column { horizontal, vertical, truth, mean, error, deviation, band, n_columns };

/// One component of one test sample, on at most two axes and some thousand points.
struct Case {
  Case(const Findings &findings, std::size_t sample) {
    const Samples &samples = findings.test.samples;
    const Layout &layout = findings.model.model().layout;
    const Comparison found(findings.model, samples, sample, true);
    std::vector<double> widths(found.mean.size());
    findings.calibration.bands.half_widths(findings.summary.nominal_coverage, found.mean,
                                           found.deviation, widths);

    const std::size_t n = found.mean.size() / layout.components.size();
    std::size_t first = 0;
    double worst = 0;
    for (std::size_t start = 0; start < found.mean.size(); start += n)
      if (const double gap = distance({&found.mean[start], n}, found.truth.subspan(start, n)) /
                             norm(found.truth.subspan(start, n));
          gap > worst) {
        worst = gap;
        first = start;
      }
    component = layout.components[first / n];

    const Points &points = layout.output_points;
    const std::size_t dimension = points.dimension();
    const Matrix<double> x = samples.aligned()
                                 ? points.coordinates()
                                 : Matrix<double>(MatrixView<const double>{
                                       samples.points.row(sample).data(), n, dimension, dimension});
    is_grid = samples.aligned() && !points.scattered && dimension > 1 &&
              points.axes[dimension - 2].size() > 1 && points.axes.back().size() > 1;
    is_line = dimension == 1;
    names = {Gnuplot::label(points.axes.back().name),
             Gnuplot::label(points.axes[dimension - (is_line ? 1 : 2)].name)};
    for (const std::size_t i : is_grid ? middle_plane(points) : thin_slab(x))
      rows.append_row(std::array{x(i, dimension - 1), x(i, dimension - (is_line ? 1 : 2)),
                                 found.truth[first + i], found.mean[first + i],
                                 std::abs(found.mean[first + i] - found.truth[first + i]),
                                 found.deviation[first + i], widths[first + i]});
  }

  std::vector<std::size_t> middle_plane(const Points &grid) {
    const std::size_t width = grid.axes.back().size();
    const std::size_t height = grid.axes[grid.dimension() - 2].size();
    const std::size_t start = grid.size() / (width * height) / 2 * width * height;
    std::vector<std::size_t> picks;
    for (std::size_t i = 0; i < height; i += divide_up(height, 80))
      for (std::size_t j = 0; j < width; j += divide_up(width, 110))
        picks.push_back(start + i * width + j);
    line_length = divide_up(width, divide_up(width, 110));
    return picks;
  }

  /// In more than two dimensions, the fifth of the points that is central along the first axis.
  static std::vector<std::size_t> thin_slab(const Matrix<double> &x) {
    std::vector<std::size_t> order = index_range(0, x.n_rows());
    std::ranges::stable_sort(order, [&](auto a, auto b) { return x(a, 0) < x(b, 0); });
    const std::size_t margin = x.n_columns() > 2 ? 2 * order.size() / 5 : 0;
    std::vector<std::size_t> picks;
    for (std::size_t i = margin; i < order.size() - margin;
         i += divide_up(order.size() - 2 * margin, 12000))
      picks.push_back(order[i]);
    return picks;
  }

  /// The points whose vertical coordinate is nearest to that share of its range, from left to
  /// right.
  Matrix<double> slice(double share, double &level) const {
    std::vector<std::size_t> order = index_range(0, rows.n_rows());
    const auto sort_by = [&](const auto &key) {
      std::ranges::stable_sort(order, [&](auto a, auto b) { return key(a) < key(b); });
    };
    sort_by([&](std::size_t i) { return rows(i, vertical); });
    level =
        rows(order[static_cast<std::size_t>(share * static_cast<double>(order.size()))], vertical);
    sort_by([&](std::size_t i) { return std::abs(rows(i, vertical) - level); });
    order.resize(is_grid ? line_length : static_cast<std::size_t>(std::sqrt(order.size())));
    sort_by([&](std::size_t i) { return rows(i, horizontal); });
    Matrix<double> result(0, n_columns);
    for (const std::size_t i : order)
      result.append_row(rows.row(i));
    return result;
  }

  Matrix<double> rows{0, n_columns};
  std::string component;
  std::array<std::string, 2> names;
  bool is_grid = false;
  bool is_line = false;
  std::size_t line_length = 0;
};

std::string with_band(const std::string &table, bool joined, bool has_key) {
  return std::format("{}plot {}{} title 'band', '' using 1:3 with {} lt 1 title 'truth', '' using "
                     "1:4 with {} lt 2 title 'mean'\n",
                     has_key ? "set key\n" : "unset key\n", table,
                     joined ? " using 1:($4-$7):($4+$7) with filledcurves lt 4"
                            : " using 1:4:7 with yerrorbars lt 4 pt 0",
                     joined ? "lines" : "points pt 7 ps 0.5",
                     joined ? "lines dt 2" : "points pt 2 ps 0.7");
}

std::string maps_and_slices(const Case &shown, Gnuplot &plots) {
  const std::string table = plots.table(shown.rows, shown.line_length);
  std::string script = std::format(
      "set multiplot\n"
      "set xlabel {}\n"
      "set autoscale xfix\n"
      "set autoscale yfix\n"
      "set tics font ',8'\n"
      "set xtics rotate by -40\n"
      "unset key\n"
      "unset grid\n"
      "set view map\n"
      "set format cb '%g'\n"
      "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n"
      "set tmargin at screen 0.93\n"
      "set bmargin at screen 0.6\n",
      shown.names[0]);
  const std::array<const char *, 4> titles = {{"truth", "mean", "absolute error", "deviation"}};
  for (std::size_t k = 0; k < titles.size(); ++k) {
    double low = shown.rows(0, truth + k);
    double high = low;
    // Truth and mean share their colours.
    for (std::size_t i = 0; i < shown.rows.n_rows(); ++i)
      for (const std::size_t column : {truth + k, truth + (k < 2 ? 1 - k : k)}) {
        low = std::min(low, shown.rows(i, column));
        high = std::max(high, shown.rows(i, column));
      }
    const double left = 0.05 + 0.245 * static_cast<double>(k);
    script += std::format(
        "set lmargin at screen {:.17g}\n"
        "set rmargin at screen {:.17g}\n"
        "set title '{}' offset 0,-0.6\n"
        "set ylabel {}\n"
        "set cbrange [{:.17g}:{:.17g}]\n"
        "{}{} using 1:2:{}{}",
        left, left + 0.15, titles[k], k == 0 ? shown.names[1] : "''", low,
        high > low ? high : low + std::max(std::abs(low), 1.), shown.is_grid ? "splot " : "plot ",
        table, truth + k + 1,
        shown.is_grid ? " with pm3d\n"
                      : std::format(" with points pt 7 palette ps {:g}\n",
                                    std::clamp(28 / std::sqrt(shown.rows.n_rows()), 0.4, 1.5)));
  }
  script +=
      "set tmargin at screen 0.39\nset bmargin at screen 0.11\nset autoscale y\nunset ylabel\n"
      "set key at screen 0.5,0.47 center center horizontal maxcols 3\n";
  for (const double share : {0.25, 0.5, 0.75}) {
    double level = 0;
    const std::string slice = plots.table(shown.slice(share, level));
    const double left = 0.06 + (share - 0.25) * 1.3;
    script += std::format(
        "set lmargin at screen {:g}\nset rmargin at screen {:g}\nset title {}.' {} {:.3g}'\n{}",
        left, left + 0.26, shown.names[1], shown.is_grid ? "=" : "near", level,
        with_band(slice, shown.is_grid, share == 0.5));
  }
  return script;
}

} // namespace

std::vector<Caption> plot_cases(const Findings &findings, Gnuplot &plots) {
  const std::vector<Outcome> &outcomes = findings.outcomes;
  std::vector<std::size_t> order = index_range(0, outcomes.size());
  std::erase_if(order, [&](auto i) { return !std::isfinite(outcomes[i].error); });
  std::ranges::stable_sort(order,
                           [&](auto a, auto b) { return outcomes[a].error < outcomes[b].error; });
  std::vector<Caption> captions;
  for (const auto &[heading, sample] :
       {std::pair("A typical case", order[order.size() / 2]), {"The worst case", order.back()}}) {
    const Case shown(findings, sample);
    if (shown.is_line) {
      const std::string table = plots.table(shown.rows);
      plots.figure(1100, 330,
                   std::format("set multiplot layout 1,2\n"
                               "set xlabel {}\n"
                               "{}plot {} using 1:5 with linespoints pt 7 ps 0.3 lt 1 title "
                               "'absolute error', '' using 1:6 with lines lt 2 title 'deviation', "
                               "'' using 1:7 with lines lt 4 lw 2 title 'half the band'",
                               shown.names[0], with_band(table, shown.rows.n_rows() > 1, true),
                               table));
    } else
      plots.figure(1100, 560, maps_and_slices(shown, plots));
    const Reason reason = findings.summary.gate.decide(outcomes[sample].assessment);
    captions.push_back({heading,
                        std::format("Output '{}' with an error of {:.3g}% and a score of {:.3g}. "
                                    "The gate's verdict: {}.{}",
                                    shown.component, 100 * outcomes[sample].error,
                                    outcomes[sample].assessment.score,
                                    reason_names[static_cast<std::size_t>(reason)],
                                    findings.model.model().layout.output_points.dimension() > 2
                                        ? " This is the middle of its first axes."
                                        : ""),
                        true});
  }
  return captions;
}

} // namespace UQDeepONet
