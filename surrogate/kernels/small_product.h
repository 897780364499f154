#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

/// Rows of `b`, `c` and `addend` in small_product are padded to a multiple of this.
inline constexpr std::size_t column_padding = 16;

/// c = a b + addend. Unlike a BLAS it never allocates, packs or starts threads, and a
/// row of c has the same bits whatever rows accompany it, so a query gets the same verdict alone
/// and in a batch. The addend may be absent, c itself, or one row repeated by a stride of zero.
void small_product(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> c,
                   MatrixView<const float> addend = {});

/// c = a^T b.
void small_transposed_product(MatrixView<const float> a, MatrixView<const float> b,
                              MatrixView<float> c);

/// A copy with zero columns appended up to the padding.
template <class T>
Matrix<float> padded(MatrixView<T> matrix) {
  Matrix<float> result(matrix.n_rows, round_up(matrix.n_columns, column_padding));
  assign(result.view(), matrix);
  return result;
}

} // namespace UQDeepONet
