#include <uqdeeponet/solvers/inputs/gaussian_field.h>
#include <uqdeeponet/tests/support/checks.h>

namespace UQDeepONet {
namespace {

TEST(GaussianFields, HaveTheirMeanAndCovarianceInEachDimension) {
  const auto matern = [](double r) {
    return (1 + std::sqrt(3.) * r) * std::exp(-std::sqrt(3.) * r);
  };
  for (const std::size_t dimension : {1, 2, 3})
    for (const bool is_smooth : {true, false}) {
      const GaussianField field{0.5, 2, 3, is_smooth ? std::nullopt : std::optional(1.5)};
      const Matrix<double> corners =
          Points{std::vector(dimension, uniform_axis("", 2, 1, 2))}.coordinates();
      const FieldSampler sampler(field, corners);
      const int n = dimension == 1 ? 2000 : is_smooth ? 600 : 100;
      // Pairs of points along each axis in turn, one correlation length apart.
      double mean = 0;
      double variance = 0;
      double covariance = 0;
      const double share = 1. / n / static_cast<double>(corners.n_rows());
      for (int i = 0; i < n; ++i) {
        const FieldSampler::Field draw = sampler.draw(RandomKey(1, Stream::inputs)[i]);
        for (std::size_t k = 0; k < corners.n_rows(); ++k) {
          std::vector<double> x(corners.row(k).begin(), corners.row(k).end());
          const double here = draw(x.data()) - 3;
          x[k % dimension] = 1.5;
          mean += share * here;
          variance += share * here * here;
          covariance += share * here * (draw(x.data()) - 3);
        }
      }
      const double noise = 4 * std::sqrt(share);
      EXPECT_NEAR(mean, 0, 2 * noise);
      EXPECT_NEAR(variance / 4, 1, 1.5 * noise);
      EXPECT_NEAR(covariance / variance, is_smooth ? std::exp(-0.5) : matern(1), 0.8 * noise);
    }
}

TEST(GaussianFields, TrainingDrawsAreWiderUnlessTheStretchIsZero) {
  const Matrix<double> ends = Points{{uniform_axis("", 2)}}.coordinates();
  const auto widening = [&](const GaussianField &field) {
    const FieldSampler sampler(field, ends);
    std::array<double, 2> squares = {};
    for (std::size_t i = 0; i < 2000; ++i)
      squares[i % 2] += std::pow(sampler.draw(RandomKey()[i / 2], i % 2 == 1)(ends.data()), 2);
    return std::sqrt(squares[1] / squares[0]);
  };
  GaussianField field;
  EXPECT_NEAR(widening(field), std::sqrt(1 + 1.2 / std::sqrt(2.) + 0.36 / std::sqrt(3.)), 0.03);
  field.training_stretch = 0;
  EXPECT_EQ(widening(field), 1);
}

TEST(GaussianFields, RefuseWhatTheyCannotDraw) {
  const Matrix<double> corners = Points{std::vector(3, uniform_axis("", 2))}.coordinates();
  EXPECT_ERROR(FieldSampler({1e-4}, corners), "too short");
  EXPECT_ERROR(FieldSampler({-1}, corners), "positive length");
}

} // namespace
} // namespace UQDeepONet
