#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/kernels/activation.h>
#include <uqdeeponet/surrogate/kernels/column_major_gemm.h>
#include <uqdeeponet/surrogate/kernels/small_product.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

#include <cblas.h>

namespace UQDeepONet {
namespace {

constexpr double epsilon = std::numeric_limits<float>::epsilon();

TEST(Kernels, SmallProductMatchesDoublePrecisionOnOddShapes) {
  for (const std::size_t m : {1, 3, 4, 9})
    for (const std::size_t k : {1, 37})
      for (const std::size_t n : {16, 48, 112, 272}) {
        const Matrix<float> a = random_matrix<float>(m, k, 1);
        const Matrix<float> b = random_matrix<float>(k, n, 2);
        Matrix<float> c = random_matrix<float>(m, n, 3);
        Matrix<double> exact(c.view());
        multiply(Matrix<double>(a.view()), Matrix<double>(b.view()), exact, Transpose::none, 1);
        small_product(a, b, c, c);
        EXPECT_LT(relative_error(Matrix<double>(c.view()), exact), 4 * epsilon);
      }
}

TEST(Kernels, SmallProductsTakeUnalignedAndTransposedFactors) {
  const Matrix<float> a = random_matrix<float>(7, 13, 1);
  const Matrix<float> wide = random_matrix<float>(7, 35, 2);
  const MatrixView<const float> b = wide.view().columns(1, 32);
  Matrix<float> storage(13, 33);
  const MatrixView<float> c = storage.view().columns(1, 32);
  small_transposed_product(a, b, c);
  EXPECT_LT(relative_error(Matrix<double>(c),
                           product(Matrix<double>(a.view()), Matrix<double>(b), Transpose::left)),
            4 * epsilon);
}

TEST(Kernels, SigmoidIsRightToSinglePrecision) {
  for (int i = -5000; i <= 5000; ++i) {
    const float x = 0.01F * static_cast<float>(i);
    EXPECT_NEAR(sigmoid(x) / sigmoid(static_cast<double>(x)), 1, 4 * epsilon) << x;
  }
  EXPECT_EQ(sigmoid(1e30F), 1);
  EXPECT_NEAR(sigmoid(-1e30F), 0, 1e-25);
}

TEST(Kernels, DenormalsAreFlushedOnlyInside) {
  const volatile float tiny = 1e-30F;
  const volatile float factor = 1e-10F;
#ifdef __x86_64__
  {
    const FlushDenormals flush;
    const volatile float inside = tiny * factor;
    EXPECT_EQ(static_cast<float>(inside), 0);
  }
#endif
  EXPECT_GT(tiny * factor, 0);
}

/// What cuBLAS does with these arguments.
void host_strided_batched_gemm(const ColumnMajorGemm<float> &g, int n_members) {
  for (int m = 0; m < n_members; ++m)
    cblas_sgemm(CblasColMajor, g.a.transposed ? CblasTrans : CblasNoTrans,
                g.b.transposed ? CblasTrans : CblasNoTrans, g.m, g.n, g.k, 1,
                g.a.data + m * g.a.member_stride, g.a.leading_dimension,
                g.b.data + m * g.b.member_stride, g.b.leading_dimension, g.beta,
                g.c + m * g.c_stride, g.ldc);
}

TEST(Kernels, CublasArgumentsGiveTheRowMajorProductOnAHostBlas) {
  constexpr int n_members = 3;
  const Matrix<float> a = random_matrix<float>(n_members, 400, 1);
  const Matrix<float> b = random_matrix<float>(n_members, 500, 2);
  for (const Transpose transpose : {Transpose::none, Transpose::left, Transpose::right})
    for (const int a_stride : {400, 0}) {
      const bool left = transpose == Transpose::left;
      const bool right = transpose == Transpose::right;
      Matrix<float> c = random_matrix<float>(n_members, 600, 3);
      Matrix<double> exact(c.view());
      // 5 x 7 times 7 x 11, with all strides different and wider than the rows.
      const GemmArguments<float> p{
          Batch<const float>{a.data(), left ? 7 : 5, left ? 5 : 7, 13, a_stride},
          {b.data(), right ? 11 : 7, right ? 7 : 11, 17, 500},
          {c.data(), 5, 11, 19, 600},
          transpose,
          0.5F};
      for (int m = 0; m < n_members; ++m)
        multiply(Matrix<double>(p.a.table.of_member(m)), Matrix<double>(p.b.of_member(m)),
                 {exact.row(m).data(), 5, 11, 19}, transpose, 0.5);
      host_strided_batched_gemm(ColumnMajorGemm<float>(p), n_members);
      EXPECT_LT(relative_error(Matrix<double>(c.view()), exact), 4 * epsilon);
    }
}

} // namespace
} // namespace UQDeepONet
