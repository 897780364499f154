// First, because deal.II's Assert macro breaks GoogleMock's headers.
#include <uqdeeponet/tests/support/data_files.h>
#include <uqdeeponet/tests/support/program.h>

#include "../../examples/bayesian-inversion/chain.h"
#include "../../examples/bayesian-inversion/forward_model.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <regex>

namespace UQDeepONet {
namespace {

using testing::HasSubstr;

class Examples : public WithProgram {
protected:
  /// A parameter file with these entries, and a surrogate that trains in seconds.
  static std::string small(const std::string &entries) {
    write_text("small.prm", entries + "\nsubsection Surrogate model\n" + small_settings + "end\n");
    return "small.prm";
  }

  double number_after(const std::string &words) const {
    std::smatch match;
    EXPECT_TRUE(std::regex_search(printed, match, std::regex(words + " ([0-9.e+-]+)"))) << printed;
    return match.empty() ? std::nan("") : std::stod(match[1]);
  }
};

Numbers numbers_in(const std::string &name) {
  std::ifstream file(public_data + "mcmc-laplace/" + name);
  return {std::istream_iterator<double>(file), {}};
}

TEST_F(Examples, Step1AnswersWithTheSurrogateAndLoadsItTheSecondTime) {
  for (const bool is_first : {true, false}) {
    ASSERT_TRUE(command("step-1", small("set Refinements = 4"))) << printed;
    EXPECT_EQ(printed.find("Training") != std::string::npos, is_first);
    EXPECT_GT(number_after("Reasons:"), 170);
    EXPECT_LT(number_after("surrogate answered, with a relative error of"), 0.01);
  }
  EXPECT_THAT(bytes_of("solution.vtu"), HasSubstr("deviation"));
}

TEST_F(Examples, TheMonteCarloStudyRunsOnThePlateAndOnATriangleMesh) {
  const std::string parameters = bytes_of(EXAMPLES "/nonlinear-diffusion/nonlinear-diffusion.prm");
  write_text("plate.prm", parameters + small_settings +
                              "set Additional shared libraries = " EXAMPLES
                              "/nonlinear-diffusion/libnonlinear_diffusion.so\n");
  write_text("two.msh",
             "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n"
             "4 0 1 0\n$EndNodes\n$Elements\n2\n1 2 2 1 1 1 2 3\n2 2 2 1 1 1 3 4\n$EndElements\n");
  for (const char *mesh : {"", "two.msh"}) {
    ASSERT_TRUE(command(
        "monte-carlo",
        std::format("plate.prm 300 Gate/Tolerance=0.1 Solver/nonlinear-diffusion/Refinements=1 "
                    "'Solver/nonlinear-diffusion/Mesh file={}'",
                    mesh)))
        << printed;
    EXPECT_GT(number_after("Reasons:"), 250);
    EXPECT_THAT(printed, HasSubstr("coarsest mesh"));
  }
  EXPECT_TRUE(program("run plate.prm --set Solver/nonlinear-diffusion/Refinements=0")) << printed;
}

TEST_F(Examples, TheForwardModelMatchesTheBenchmarksTestVectors) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const ForwardModel model;
  for (int k = 0; k < 5; ++k) {
    Numbers theta = numbers_in(std::format("input.{}.txt", k));
    const Numbers z = model.measure(theta);
    const Numbers expected = numbers_in(std::format("output.{}.z.txt", k));
    ASSERT_EQ(expected.size(), z.size());
    for (std::size_t m = 0; m < z.size(); ++m)
      EXPECT_NEAR(z[m], expected[m], 1e-8 * std::abs(expected[m]));
    const double likelihood = numbers_in(std::format("output.{}.loglikelihood.txt", k))[0];
    EXPECT_NEAR(log_likelihood(z, numbers_in("z_hat.txt")), likelihood, -1e-8 * likelihood);
    std::ranges::transform(theta, theta.begin(), [](double v) { return std::log(v); });
    EXPECT_NEAR(log_prior_of_theta(theta), numbers_in(std::format("output.{}.logprior.txt", k))[0],
                1e-8);
  }
}

TEST_F(Examples, DelayedAcceptanceKeepsThePosteriorWithABiasedApproximation) {
  const auto density = [](const Numbers &, const Numbers &z) {
    return -std::pow((z[0] - 1) / 0.1, 2) / 2;
  };
  const auto exact = [](const Numbers &x) { return x; };
  const auto biased = [](const Numbers &x) { return Numbers{x[0] * x[0] * x[0] + 0.2}; };
  const Chain::Estimate found = run_chain(density, exact, biased, {1}, 400000, 1).estimate(0);
  EXPECT_NEAR(found.mean, 1, 0.005);
  EXPECT_NEAR(found.deviation, 0.1, 0.005);
  ASSERT_TRUE(command("bayesian-inversion", small("set Pilot steps = 1000\nset Steps = 1000")))
      << printed;
  EXPECT_GT(number_after("which is"), 0.5);
}

TEST_F(Examples, ThePapersStudiesAgreeWithTheRunsOwnSummary) {
  const auto study = [&](const std::string &name, const std::string &file,
                         const std::string &more) {
    return command(
        name,
        std::format(
            "{}{}' 'Output directory=output' 'Surrogate/Ensemble size=16' Surrogate/Iterations=20 "
            "Surrogate/Width=8 Samples/Training=50 Samples/Calibration=20 Samples/Test=100 {}",
            "'" SOURCE_DIRECTORY "/examples/paper/", file, more));
  };
  const auto expect_mean_after = [&](const std::string &words) {
    EXPECT_NEAR(number_after(words + ": mean") / summary()["test"]["mean_error"].get<double>(), 100,
                1);
  };
  ASSERT_TRUE(study("paper_antiderivative", "antiderivative.prm", "")) << printed;
  EXPECT_THAT(printed, HasSubstr("| -2.00 | -1.56 | -1.11 | -0.67 | -0.22 | 0.22 | 0.67 |"));
  expect_mean_after("All members");
  ASSERT_TRUE(study("paper_fields", "burgers.prm", "'Solver/burgers/Output times=5'")) << printed;
  expect_mean_after("L2 norm");
  EXPECT_THAT(bytes_of("output/paper.png"), HasSubstr("PNG"));
}

TEST_F(Examples, TwoRanksShareEachSolve) {
  if (!HAS_TRILINOS)
    GTEST_SKIP() << "examples/distributed requires a deal.II with Trilinos.";
  ASSERT_TRUE(command("distributed", small("set Refinements = 2"), 2)) << printed;
  EXPECT_GT(number_after("Reasons:"), 40);
  EXPECT_LT(number_after("largest relative error is"), 0.01);
}

} // namespace
} // namespace UQDeepONet
