#pragma once

#include <uqdeeponet/surrogate/kernels/gemm.h>

namespace UQDeepONet {

/// The arguments of a column-major, strided-batched GEMM such as cuBLAS's.
template <class T>
struct ColumnMajorGemm {
  struct Factor {
    Factor(Batch<const T> matrix, bool is_transposed)
        : data(matrix.data), transposed(is_transposed),
          leading_dimension(static_cast<int>(matrix.row_stride)),
          member_stride(matrix.member_stride) {}

    const T *data;
    bool transposed;
    int leading_dimension;
    long long member_stride;
  };

  /// A row-major matrix is its own transpose in column-major order, so c^T = op(b)^T op(a)^T.
  /// `gemm.a` must not have row indices.
  explicit ColumnMajorGemm(const GemmArguments<T> &gemm)
      : m(gemm.c.n_columns), n(gemm.c.n_rows), k(gemm.get_inner_size()),
        a(gemm.b, gemm.transpose == Transpose::right),
        b(gemm.a.table, gemm.transpose == Transpose::left), beta(gemm.beta), c(gemm.c.data),
        ldc(static_cast<int>(gemm.c.row_stride)), c_stride(gemm.c.member_stride) {}

  int m;
  int n;
  int k;
  Factor a;
  Factor b;
  T beta;
  T *c;
  int ldc;
  long long c_stride;
};

} // namespace UQDeepONet
