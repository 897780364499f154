#include <uqdeeponet/surrogate/base/scattered.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {
namespace {

Matrix<double> uniform_points(std::size_t n, std::size_t dimension, std::uint64_t seed) {
  Matrix<double> points(n, dimension);
  for (std::size_t i = 0; i < points.size(); ++i)
    points.data()[i] = RandomKey(seed, Stream::inputs)[i].uniform();
  return points;
}

template <class Function>
double interpolation_error(const Matrix<double> &points, const Function &function) {
  const auto values_at = [&](const Matrix<double> &rows) {
    std::vector<double> values(rows.n_rows());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = function(rows.row(i));
    return values;
  };
  const Matrix<double> targets = uniform_points(200, points.n_columns(), 2);
  std::vector<double> found(targets.n_rows());
  ScatteredPoints(points).interpolation(targets, 1).apply(values_at(points), found);
  return relative_error(found, values_at(targets));
}

TEST(Scattered, InterpolatesSmoothFunctionsInEachDimension) {
  for (const std::size_t dimension : {1, 2, 3}) {
    const Matrix<double> points = uniform_points(std::size_t{25} << (2 * dimension), dimension, 1);
    EXPECT_LT(interpolation_error(points, [](auto x) { return 1 + dot(x, x); }), 1e-7);
    EXPECT_LT(interpolation_error(points, [](auto x) { return std::cos(dot(x, x)); }),
              dimension < 3 ? 1e-4 : 1e-3);
  }
}

TEST(Scattered, KeepsLinearFunctionsWhereTheGridCannotDetermineACubic) {
  for (const std::size_t n : {2, 3})
    EXPECT_LT(
        interpolation_error(Points{{uniform_axis("x", n), uniform_axis("y", n)}}.coordinates(),
                            [](auto x) { return 1 + x[0] - 2 * x[1]; }),
        1e-3);
}

TEST(Scattered, DistinctPointsIgnoreOrderAndRounding) {
  const Matrix<double> grid =
      Points{{uniform_axis("x", 9), uniform_axis("y", 7, -1, 1)}}.coordinates();
  Matrix<double> doubled = grid;
  for (std::size_t i = grid.n_rows(); i-- > 0;)
    doubled.append_row(std::array{grid(i, 0) + 1e-16, grid(i, 1) - 1e-16});
  EXPECT_EQ(distinct_points(doubled), distinct_points(grid));
  EXPECT_EQ(distinct_points(grid).n_rows(), 63);
}

TEST(SparseMaps, ComposeAndTransposeLikeDenseOnes) {
  const SparseMap first(2, 3, {{1, 2, 4}, {0, 0, 1}, {1, 2, 1}, {1, 0, -2}});
  const SparseMap both = SparseMap(1, 2, {{0, 0, 3}, {0, 1, 1}}).after(first);
  std::vector<double> row(3);
  both.apply_transposed(std::vector{1.}, row);
  EXPECT_THAT(row, testing::ElementsAre(1, 0, 5));
  std::vector<double> value(1);
  both.apply(std::vector{1., 10., 100.}, value);
  EXPECT_EQ(value[0], 501);
}

} // namespace
} // namespace UQDeepONet
