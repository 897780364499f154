#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <functional>

namespace UQDeepONet {

/// A matrix that is produced a block of rows at a time, so that it never has to fit in memory.
struct RowSource {
  std::size_t n_rows = 0;
  std::size_t n_columns = 0;
  std::function<void(std::size_t first_row, MatrixView<double> block)> read;
  std::size_t block_size = 512;

  /// Calls `use(first_row, block)` for each block in order.
  void for_each_block(const std::function<void(std::size_t, MatrixView<const double>)> &use) const;

  /// This matrix times the transpose of `basis`.
  Matrix<double> project(MatrixView<const double> basis) const;
  /// `weights` times this matrix.
  Matrix<double> combine(MatrixView<const double> weights) const;
};

/// A source whose rows `fill(row, values)` makes, in parallel.
RowSource make_rows(std::size_t n_rows, std::size_t n_columns,
                    const std::function<void(std::size_t, Span<double>)> &fill);

/// The leading right singular vectors as orthonormal rows: at least one, and none that is rounding
/// noise. Time and memory are linear in both sizes of the source.
Matrix<double> principal_components(const RowSource &source, std::size_t max_rank);

/// The fewest leading columns, at least one, such that the norm of what a row loses averages at
/// most `allowed_loss` over the rows.
std::size_t columns_to_keep(MatrixView<const double> coefficients, double allowed_loss);

/// The mean over the rows of their norms.
double mean_row_norm(MatrixView<const double> matrix);

} // namespace UQDeepONet
