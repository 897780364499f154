#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

#include <cblas.h>

#include <atomic>
#include <future>

namespace UQDeepONet {
namespace {

TEST(Parallel, RunsEachTaskOnceFromAnyThreadAndNested) {
  std::vector<std::atomic<int>> visits(600);
  const auto visit_all = [&] {
    parallel_for("outer", 20, [&](std::size_t i) {
      parallel_for("inner", 30, [&](std::size_t j) { ++visits[30 * i + j]; });
    });
  };
  auto other = std::async(std::launch::async, visit_all);
  visit_all();
  other.get();
  for (const std::atomic<int> &count : visits)
    EXPECT_EQ(count, 2);
}

TEST(Parallel, RethrowsATasksExceptionAndGoesOn) {
  EXPECT_ERROR(
      parallel_for("throws", 50, [](std::size_t i) { UQDEEPONET_REQUIRE(i != 17, "task {}", i); }),
      "task 17");
  std::atomic<int> count = 0;
  parallel_for("counts", 50, [&](std::size_t) { ++count; });
  EXPECT_EQ(count, 50);
}

TEST(Random, NormalNumbersHaveTheirMomentsAndStreamsDiffer) {
  const Matrix<double> a = random_matrix<double>(1, 100000, 1);
  const Matrix<double> b = random_matrix<double>(1, 100000, 2);
  EXPECT_NEAR(dot(a, a) / 1e5, 1, 0.02);
  EXPECT_NEAR(dot(a, b) / 1e5, 0, 0.015);
  EXPECT_NE(RandomKey(1, Stream::weights).uniform(), RandomKey(1, Stream::priors).uniform());
}

TEST(LinearAlgebra, ProductsMatchTheDefinitionAcrossBlocks) {
  const Matrix<double> a = random_matrix<double>(300, 300, 1);
  const Matrix<double> b = random_matrix<double>(300, 300, 2);
  for (const Transpose transpose : {Transpose::none, Transpose::left, Transpose::right}) {
    const Matrix<double> c = product(a, b, transpose);
    for (std::size_t i = 0; i < 300; i += 23)
      for (std::size_t j = 0; j < 300; j += 13) {
        double sum = 0;
        for (std::size_t k = 0; k < 300; ++k)
          sum += (transpose == Transpose::left ? a(k, i) : a(i, k)) *
                 (transpose == Transpose::right ? b(j, k) : b(k, j));
        EXPECT_NEAR(c(i, j), sum, 1e-11);
      }
  }
}

TEST(LinearAlgebra, LeavesTheUsersBlasThreadsAlone) {
  openblas_set_num_threads(2);
  symmetric_eigensystem(
      product(random_matrix<double>(9, 9, 1), random_matrix<double>(9, 9, 1), Transpose::left));
  EXPECT_EQ(openblas_get_num_threads(), 2);
}

TEST(Interpolation, IsExactForCubicsOnUnevenAxes) {
  const Axis axis{"x", {0, 0.1, 0.35, 0.4, 0.8, 1}};
  const auto cubic = [](double x) { return 1 - 2 * x + 5 * x * x * x; };
  std::vector<double> values;
  values.reserve(axis.coordinates.size());
  for (const double x : axis.coordinates)
    values.push_back(cubic(x));
  for (const double x : {0., 0.03, 0.37, 0.9, 1.})
    EXPECT_NEAR(cubic_stencil(axis, x).apply(values), cubic(x), 1e-13);
  EXPECT_ERROR(cubic_stencil(axis, 1.01), "outside the grid");
}

TEST(Interpolation, WrapsAroundAPeriod) {
  const Axis axis = uniform_axis("x", 65);
  std::vector<double> values;
  values.reserve(axis.coordinates.size());
  for (const double x : axis.coordinates)
    values.push_back(std::sin(2 * pi * x + 1));
  for (const double x : {-0.004, 0.003, 0.999, 7.31})
    EXPECT_NEAR(periodic_cubic_stencil(axis, 64, x).apply(values), std::sin(2 * pi * x + 1), 3e-6);
}

TEST(Layout, RefusesContradictions) {
  const Points line{{uniform_axis("x", 11)}};
  const auto with = [&](const Symmetry &symmetry) {
    return Layout{{{"u", line}}, line, {"s"}, {symmetry}};
  };
  EXPECT_NO_THROW(with({0, 0, 10, 10, {1}, {-1}}).validate());
  EXPECT_ERROR(with({0, 0, 7, 7, {}, {}}).validate(), "period of 7");
  EXPECT_ERROR(with({0, 1, 0, 0, {1}, {1}}).validate(), "not a grid axis");
  EXPECT_ERROR(with({0, 0, 0, 0, {1}, {}}).validate(), "one sign per");
  EXPECT_ERROR((Layout{{{"u", line}}, {{{"y", {1, 0}}}}}.validate()), "must ascend");
}

} // namespace
} // namespace UQDeepONet
