#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <cstdint>

namespace UQDeepONet {

/// A sparse matrix that takes one list of numbers to another.
class SparseMap {
public:
  struct Term {
    std::size_t row;
    std::size_t column;
    double weight;
  };

  SparseMap() = default;
  /// Terms may come in any order, and those at one place add up.
  SparseMap(std::size_t n_rows, std::size_t n_columns, std::vector<Term> terms);
  static SparseMap identity(std::size_t n);

  std::size_t n_rows() const { return starts.size() - 1; }
  std::size_t n_columns() const { return width; }

  void apply(Span<const double> from, Span<double> to) const;
  void apply_transposed(Span<const double> from, Span<double> to) const;

  /// The column of a row's largest weight; n_columns() if it has none.
  std::size_t dominant_column(std::size_t row) const;

  /// This map after `first`.
  SparseMap after(const SparseMap &first) const;

private:
  std::size_t width = 0;
  std::vector<std::size_t> starts = {0};
  std::vector<std::uint32_t> columns;
  std::vector<double> weights;
  /// Each row copies one number.
  bool selects = false;
};

} // namespace UQDeepONet
