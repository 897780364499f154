// The GPU's grouped product and QR under emulation, against plain loops.

#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/gpu_emulator.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {
namespace {

constexpr int n_members = 2;
constexpr double epsilon = std::numeric_limits<float>::epsilon();

/// Random values. With `shift` = 1 the rows are not aligned to 16 bytes.
Batch<float> make_batch(EmulatedExecutor &executor, int n_rows, int n_columns, int shift) {
  static std::uint64_t seed = 0;
  const Batch<float> batch = executor.allocate<float>(n_rows, n_columns + shift);
  executor.upload<float>(random_matrix<float>(n_members * n_rows, n_columns + shift, ++seed),
                         batch);
  return batch.columns(shift, n_columns);
}

/// Uses the indices, the previous value and a loaded one.
struct TestStore {
  static constexpr bool reads_result = true;
  static float load(int member, int row, int column) {
    return 0.01F * static_cast<float>(100 * member + 3 * row - column);
  }
  float operator()(int, int, int, float value, float previous, float loaded) const {
    return 2 * value - previous + loaded;
  }
};
using TestGemm = Gemm<float, TestStore>;

Matrix<double> multiply_in_loops(const TestGemm &gemm, int m) {
  const auto &[a, b, c, transpose, beta] = gemm.arguments;
  Matrix<double> result(c.n_rows, c.n_columns);
  for (int i = 0; i < c.n_rows; ++i)
    for (int j = 0; j < c.n_columns; ++j) {
      double sum = beta * c(m, i, j);
      for (int k = 0; k < gemm.arguments.get_inner_size(); ++k)
        sum += double{transpose == Transpose::left ? a(m, k)[i] : a(m, i)[k]} *
               (transpose == Transpose::right ? b(m, j, k) : b(m, k, j));
      result(i, j) = gemm.uses_store ? 2 * sum - c(m, i, j) + TestStore::load(m, i, j) : sum;
    }
  return result;
}

/// More products than one launch takes, of random shapes, with every option.
std::vector<TestGemm> make_group(EmulatedExecutor &executor) {
  std::vector<TestGemm> group;
  for (int p = 0; p < 24; ++p) {
    const RandomKey key = RandomKey(7, Stream::inputs)[p];
    const int m = p == 0 ? 1 : 1 + key[0].below(70);
    const int n = 1 + key[1].below(70);
    const int k = 1 + key[2].below(170);
    const auto transpose = static_cast<Transpose>(p % 3);
    const bool left = transpose == Transpose::left;
    const bool right = transpose == Transpose::right;
    const int shift = p / 3 % 2;
    RowLoader<float> a = make_batch(executor, left ? k : m, left ? m : k, shift);
    if (p / 6 % 2 == 1) {
      const Batch<int> indices = executor.allocate<int>(1, a.table.n_rows);
      executor.for_each("indices", 1, indices.n_columns, [&](int member, int, int i) {
        indices(member, i) = key[3][member][i].below(indices.n_columns);
      });
      a = {a.table, indices};
    }
    group.push_back({{a, make_batch(executor, right ? n : k, right ? k : n, shift),
                      make_batch(executor, m, n, shift), transpose, p % 4 == 0 ? 0.5F : 0},
                     {},
                     p < 12});
  }
  return group;
}

double get_worst_product_error(int n_multiprocessors, bool allow_tf32) {
  EmulatedExecutor executor(n_members, allow_tf32);
  executor.limits.n_multiprocessors = n_multiprocessors;
  const std::vector<TestGemm> group = make_group(executor);
  std::vector<Matrix<double>> expected;
  for (const TestGemm &gemm : group)
    for (int m = 0; m < n_members; ++m)
      expected.push_back(multiply_in_loops(gemm, m));
  executor.n_launches = 0;
  executor.multiply("test", group);
  EXPECT_EQ(executor.n_launches, 2);

  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Matrix<double> result(group[i / n_members].arguments.c.of_member(to_int(i % n_members)));
    EXPECT_TRUE(all_finite(result));
    worst = std::max(worst, relative_error(result, expected[i]));
  }
  return worst;
}

TEST(EmulatedGemm, SmallTilesReachSinglePrecision) {
  EXPECT_LT(get_worst_product_error(1000, false), 4 * epsilon);
}

TEST(EmulatedGemm, LargeTilesReachSinglePrecision) {
  EXPECT_LT(get_worst_product_error(1, false), 4 * epsilon);
}

TEST(EmulatedGemm, Tf32KeepsTenBits) {
  const double error = get_worst_product_error(1, true);
  EXPECT_LT(error, 0x1p-10);
  EXPECT_GT(error, 0x1p-13);
}

TEST(EmulatedGemm, PropagatesNanToItsRowOnly) {
  for (const bool allow_tf32 : {false, true}) {
    EmulatedExecutor executor(n_members, allow_tf32);
    const Batch<float> a = make_batch(executor, 3, 5, 0);
    const Batch<float> c = make_batch(executor, 3, 4, 0);
    a(0, 1, 2) = std::bit_cast<float>(0x7fffffffU); // a GPU's canonical NaN
    executor.multiply("test", std::vector<Gemm<float>>{{{a, make_batch(executor, 5, 4, 0), c}}});
    for (int i = 0; i < 3; ++i)
      EXPECT_EQ(std::isnan(c(0, i, 3)), i == 1);
  }
}

TEST(EmulatedQr, GivesOrthonormalRowsThatMakeTheMatrixTriangular) {
  EmulatedExecutor executor(n_members);
  std::vector<QrArguments> group;
  for (const int n : {1, 2, 37, QrArguments::max_size})
    group.push_back({make_batch(executor, n, n, 0), make_batch(executor, n, n, 0)});
  // Member 1 has a row of zeros, and values whose squares underflow.
  for (const auto &[matrix, result] : group)
    for (int i = 0; i < matrix.n_rows; ++i)
      scale(matrix.of_member(1).row(i), i == 1 ? 0 : 1e-25);
  executor.orthonormalize(group);
  EXPECT_EQ(executor.n_launches, 1);

  for (const auto &[matrix, result] : group)
    for (int m = 0; m < n_members; ++m) {
      const Matrix<double> a(matrix.of_member(m));
      const Matrix<double> q(result.of_member(m));
      EXPECT_LT(relative_error(product(q, q, Transpose::right), identity_matrix(q.n_rows())),
                30 * epsilon);
      const Matrix<double> lower = product(a, q, Transpose::right);
      for (std::size_t i = 0; i < q.n_rows(); ++i)
        EXPECT_LE(norm(lower.row(i).subspan(i + 1)), 30 * epsilon * norm(a.row(i)));
    }
}

TEST(Emulator, RejectsABarrierThatOnlySomeWarpsReach) {
  EXPECT_ERROR(emulate_grid({1, 16}, 1, 64,
                            [](void *) {
                              if (gpu::get_thread_index() >= 32)
                                gpu::synchronize_block();
                            }),
               "Only some warps");
}

} // namespace
} // namespace UQDeepONet
