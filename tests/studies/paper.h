#pragma once

// What the studies of the paper's benchmarks share. Errors and spreads are in per cent.

#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/pipeline/rank_correlation.h>
#include <uqdeeponet/plugin/report/gnuplot.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/tests/studies/study.h>

#include <algorithm>
#include <iomanip>
#include <numeric>

namespace UQDeepONet {

using Numbers = std::vector<double>;

inline double mean_of(const Numbers &values) {
  return std::accumulate(values.begin(), values.end(), 0.) / static_cast<double>(values.size());
}

inline double quantile_of(Numbers values, double share) {
  std::ranges::sort(values);
  return values[std::lround(share * static_cast<double>(values.size() - 1))];
}

/// An ensemble on each test input, by the paper's measures.
struct Marks {
  explicit Marks(std::size_t n_inputs) : errors(n_inputs), spreads(n_inputs) {}

  std::size_t worst() const { return std::ranges::max_element(errors) - errors.begin(); }

  /// 1 if the input with the largest error has the largest spread too.
  long spread_rank_of_worst() const {
    const double own = spreads[worst()];
    return std::ranges::count_if(spreads, [&](double one) { return one >= own; });
  }

  void print(const std::string &name) const {
    std::cout << std::setprecision(3) << name << ": mean " << mean_of(errors) << ", median "
              << quantile_of(errors, 0.5) << ", worst " << errors[worst()] << " at input "
              << worst() << ", whose spread " << spreads[worst()] << " has rank "
              << spread_rank_of_worst() << "; mean spread " << mean_of(spreads)
              << ", rank correlation " << rank_correlation_of(spreads, errors) << std::endl;
  }

  /// For gnuplot: spread, then error.
  Matrix<double> table() const {
    Matrix<double> rows(0, 2);
    for (std::size_t i = 0; i < errors.size(); ++i)
      rows.append_row(Numbers{spreads[i], errors[i]});
    return rows;
  }

  Numbers errors;
  Numbers spreads;
};

inline void print_row(const std::string &name, const Numbers &cells) {
  std::cout << "| " << name << std::fixed << std::setprecision(2);
  for (const double cell : cells)
    std::cout << " | " << cell;
  std::cout << " |" << std::defaultfloat << std::endl;
}

inline const char *const error_against_spread =
    "set logscale xy\nset format xy '%g'\nset xlabel 'spread, %'\nset ylabel 'error, %'\n"
    "set key top left\nplot x lt 3 notitle, ";

} // namespace UQDeepONet
