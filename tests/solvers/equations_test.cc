#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/solvers/equations/reaction_diffusion.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {
namespace {

/// For s = sin(2t) sin(pi x) exp(x), with a strong reaction.
double manufactured_error(unsigned n) {
  constexpr double diffusion = 0.3;
  constexpr double reaction = 0.05;
  const ReactionDiffusion equation({diffusion, reaction, 1, 1, n, n, n});
  const std::vector<double> grid = uniform_axis("", n).coordinates;
  const auto shape = [](double x) { return std::sin(pi * x) * std::exp(x); };
  Matrix<double> solved(n, n);
  equation.solve(
      [&](double t, Span<double> source) {
        for (std::size_t j = 0; j < n; ++j) {
          const double x = grid[j];
          const double curvature =
              (1 - pi * pi) * shape(x) + 2 * pi * std::cos(pi * x) * std::exp(x);
          source[j] = 2 * std::cos(2 * t) * shape(x) - diffusion * std::sin(2 * t) * curvature -
                      reaction * std::pow(std::sin(2 * t) * shape(x), 2);
        }
      },
      solved);
  Matrix<double> exact(n, n);
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < n; ++j)
      exact(i, j) = std::sin(2 * grid[i]) * shape(grid[j]);
  return relative_error(solved, exact);
}

TEST(ReactionDiffusion, HasOrderTwoOnOddAndEvenGrids) {
  EXPECT_NEAR(std::log2(manufactured_error(41) / manufactured_error(81)), 2, 0.05);
  EXPECT_NEAR(std::log(manufactured_error(34) / manufactured_error(100)) / std::log(3), 2, 0.05);
}

TEST(ReactionDiffusion, RefinesForFastReactionsAndThrowsOnBlowUp) {
  const ReactionDiffusion equation({});
  Matrix<double> output(100, 100);
  // Away from the ends, s' = k s^2 + u.
  equation.solve(std::vector<double>(100, -1e6), output);
  EXPECT_NEAR(output(1, 50), -1e4 * std::tanh(100. / 99), 1);
  equation.solve(std::vector<double>(100, 100.), output);
  EXPECT_NEAR(output(99, 50), 100 * std::tan(1.), 0.1);
  EXPECT_ERROR(equation.solve(std::vector<double>(100, 1000.), output), "blows up");
}

TEST(ReactionDiffusion, InterpolatesOtherSensors) {
  const auto solve_with = [](unsigned n_sensors) {
    std::vector<double> input;
    for (const double x : uniform_axis("", n_sensors).coordinates)
      input.push_back(std::cos(5 * x));
    Matrix<double> output(100, 100);
    ReactionDiffusion({0.01, 0.01, 1, 1, n_sensors}).solve(input, output);
    return output;
  };
  EXPECT_LT(relative_error(solve_with(500), solve_with(100)), 1e-8);
}

TEST(Antiderivative, IsExactForCubics) {
  std::vector<double> input;
  std::vector<double> exact;
  for (const double x : uniform_axis("", 9, 0, 2).coordinates) {
    input.push_back(1 - 3 * x * x + 4 * x * x * x);
    exact.push_back(x - x * x * x + x * x * x * x);
  }
  std::vector<double> output(9);
  Antiderivative({9, 2}).solve(input, output);
  EXPECT_LT(relative_error(output, exact), 1e-14);
  EXPECT_ERROR(Antiderivative({}).solve(input, output), "takes 100 values");
}

} // namespace
} // namespace UQDeepONet
