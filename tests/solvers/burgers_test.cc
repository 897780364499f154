#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

#include <matio.h>

#include <algorithm>
#include <complex>
#include <filesystem>

namespace UQDeepONet {
namespace {

/// The Cole-Hopf solution for 101 sensors on [0, 1], by log-sum-exp quadrature:
/// s(x, t) is the mean of (x - y) / t with weights exp(-(U(y) + (x - y)^2 / 2t) / 2 nu), U' = u.
class ColeHopf {
public:
  explicit ColeHopf(Span<const double> sensors) : potential(n) {
    for (int k = 0; k <= 50; ++k) {
      std::complex<double> mode = 0;
      for (int j = 0; j < 100; ++j)
        mode += sensors[j] * std::polar(0.01, -2 * pi * k * j / 100);
      if (k == 0)
        mean = mode.real();
      for (int i = 0; i < n && k > 0; ++i)
        potential[i] +=
            (k == 50 ? 1 : 2) * (mode * std::polar(1., 2 * pi * k * i / n)).imag() / (2 * pi * k);
    }
  }

  double operator()(double t, double x) const {
    const int centre = static_cast<int>((x - mean * t) * n);
    std::vector<double> exponents;
    for (int i = centre - 2 * n; i <= centre + 2 * n; ++i) {
      const double y = static_cast<double>(i) / n;
      exponents.push_back(-(potential[(i % n + n) % n] + mean * y + (x - y) * (x - y) / (2 * t)) /
                          0.02);
    }
    const double largest = *std::ranges::max_element(exponents);
    double sum = 0;
    double total = 0;
    for (int i = 0; i <= 4 * n; ++i) {
      const double weight = std::exp(exponents[i] - largest);
      sum += weight * (x - static_cast<double>(centre - 2 * n + i) / n) / t;
      total += weight;
    }
    return sum / total;
  }

private:
  static constexpr int n = 1000;
  double mean = 0;
  std::vector<double> potential;
};

/// Over every seventh time, the first and the last among them.
double error_against_cole_hopf(const PeriodicField::Parameters &field, double offset,
                               std::uint64_t seed) {
  const Burgers burgers({});
  std::vector<double> input(101);
  PeriodicField(field, sensors_of(burgers)).draw(RandomKey(seed, Stream::inputs), input);
  for (double &value : input)
    value += offset;
  Matrix<double> output(101, 101);
  burgers.solve(input, output);
  EXPECT_LT(relative_error(output.row(0), input), 1e-13);

  const ColeHopf exact(input);
  std::vector<double> solved;
  std::vector<double> truth;
  for (const int i : {1, 2, 9, 16, 23, 30, 37, 44, 51, 58, 65, 72, 79, 86, 93, 100})
    for (int j = 0; j <= 100; ++j) {
      solved.push_back(output(i, j));
      truth.push_back(exact(i / 100., j / 100.));
    }
  return relative_error(solved, truth);
}

TEST(Burgers, MatchesColeHopfAtTheExamplesSettings) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_LT(error_against_cole_hopf({625, 25, 4}, 0, seed), 1e-6);
    EXPECT_LT(error_against_cole_hopf({25, 25, 2}, 0, seed), 1e-6);
  }
}

TEST(Burgers, MatchesColeHopfOnUnusualInput) {
  EXPECT_LT(error_against_cole_hopf({625, 25, 4}, -1.7, 1), 1e-6);
  EXPECT_LT(error_against_cole_hopf({2500, 25, 4}, 0, 2), 1e-6);
  EXPECT_LT(error_against_cole_hopf({100, 25, 2}, 0.4, 3), 1e-6);
  EXPECT_LT(error_against_cole_hopf({0.1, 25, 0}, 0, 4), 1e-6); // white noise
}

TEST(Burgers, KeepsConstantsAndThrowsRatherThanBlowUp) {
  const Burgers burgers({});
  Matrix<double> output(101, 101);
  std::vector<double> input(101, 2.5);
  burgers.solve(input, output);
  EXPECT_NEAR(output(100, 37), 2.5, 1e-13);
  for (const double amplitude : {1e5, 1e200}) {
    for (std::size_t j = 0; j < input.size(); ++j)
      input[j] = amplitude * std::sin(2 * pi * static_cast<double>(j) / 100);
    EXPECT_ERROR(burgers.solve(input, output), "too large");
  }
  input[3] = std::nan("");
  EXPECT_ERROR(burgers.solve(input, output), "not finite");
}

TEST(Shock, MatchesRaissisSolution) {
  const std::string path = SOURCE_DIRECTORY "/../shared/data/solvers/burgers_shock.mat";
  if (!std::filesystem::exists(path))
    GTEST_SKIP() << "The public data file " << path << " is absent.";
  const std::unique_ptr<mat_t, int (*)(mat_t *)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                      Mat_Close);
  ASSERT_NE(file, nullptr);
  const std::unique_ptr<matvar_t, void (*)(matvar_t *)> usol(Mat_VarRead(file.get(), "usol"),
                                                             Mat_VarFree);
  ASSERT_NE(usol, nullptr);

  std::vector<double> input;
  for (const double x : uniform_axis("x", 256, -1, 1).coordinates)
    input.push_back(-std::sin(pi * x));
  Matrix<double> output(100, 256);
  Burgers({0.01 / pi, 2, 0.99, 256, 256, 100}).solve(input, output);
  // MATLAB's (x, t) in column order is our (t, x).
  EXPECT_LT(relative_error(output, {static_cast<const double *>(usol->data), output.size()}), 1e-4);
}

} // namespace
} // namespace UQDeepONet
