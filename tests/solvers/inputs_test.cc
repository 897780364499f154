#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {
namespace {

const Points line{{uniform_axis("x", 21)}};

template <class Field>
Matrix<double> covariance(const Field &field) {
  constexpr std::size_t n = 40000;
  Matrix<double> draws(n, line.size());
  for (std::size_t i = 0; i < n; ++i)
    field.draw(RandomKey(1, Stream::inputs)[i], draws.row(i));
  Matrix<double> result = product(draws, draws, Transpose::left);
  scale(Span<double>(result), 1. / n);
  return result;
}

TEST(GaussianProcess, HasItsCovariance) {
  const Matrix<double> found = covariance(GaussianProcess({0.2}, line));
  for (std::size_t j = 0; j < line.size(); ++j)
    EXPECT_NEAR(found(0, j), std::exp(-0.5 * std::pow(line.axes[0].coordinates[j] / 0.2, 2)),
                0.025);
}

TEST(GaussianProcess, MixesVariancesOfTenToTheAlpha) {
  EXPECT_NEAR(covariance(GaussianProcess({0.2, -1, 1, 3}, line))(7, 7), (0.1 + 1 + 10) / 3, 0.15);
}

TEST(PeriodicField, HasItsCovarianceForAnyExponent) {
  for (const double exponent : {4., 2., 1.3}) {
    const Matrix<double> found = covariance(PeriodicField({5, 25, exponent}, line));
    for (std::size_t j = 0; j < line.size(); ++j) {
      double expected = 0;
      for (int k = 1; k <= 9; ++k)
        expected += 2 * 25 * std::pow(4 * pi * pi * k * k + 25, -exponent) *
                    std::cos(2 * pi * k * line.axes[0].coordinates[j]);
      EXPECT_NEAR(found(0, j), expected, 0.025 * found(0, 0));
    }
    EXPECT_DOUBLE_EQ(found(0, 20), found(0, 0));
  }
  EXPECT_ERROR(PeriodicField({5, 25, 2, 10}, line), "resolve 9");
}

} // namespace
} // namespace UQDeepONet
