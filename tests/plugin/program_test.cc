#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/samples/sample_store.h>
#include <uqdeeponet/tests/support/problems.h>
#include <uqdeeponet/tests/support/program.h>

namespace UQDeepONet {
namespace {

using Program = WithProgram;
using testing::HasSubstr;

template <class T>
Matrix<T> variable(const std::string &file, const std::string &name) {
  return NetcdfFile(file).read<T>(name);
}

Matrix<double> fresh_burgers_inputs(std::size_t n) {
  Matrix<double> inputs(n, 33);
  for (std::size_t i = 0; i < n; ++i)
    PeriodicField({}, {{uniform_axis("x", 33)}})
        .draw(RandomKey(77, Stream::inputs)[i], inputs.row(i));
  return inputs;
}

TEST_F(Program, RunsThenAnswersFreshInputsWithinTolerance) {
  ASSERT_TRUE(program("run burgers.prm")) << printed;
  EXPECT_THAT(printed, HasSubstr("Time per answer"));
  EXPECT_THAT(printed, testing::Not(HasSubstr("\r")));
  EXPECT_LT(summary()["test"]["mean_error"], 0.005);
  EXPECT_GT(summary()["gate"]["accepted"], 0.8);

  Matrix<double> inputs = fresh_burgers_inputs(300);
  scale(inputs.row(0), 6);
  for (double &value : inputs.row(1))
    value += 0.05;
  write_npy("u.npy", inputs);
  ASSERT_TRUE(program("solve burgers.prm --input u.npy --output exact.nc")) << printed;
  ASSERT_TRUE(program("query output/parameters.prm --input u.npy --output r.nc")) << printed;
  const auto exact = variable<double>("exact.nc", "value");
  const auto value = variable<double>("r.nc", "value");
  const auto deviation = variable<double>("r.nc", "std");
  const auto used = variable<std::uint8_t>("r.nc", "used_surrogate");
  const auto reason = variable<std::uint8_t>("r.nc", "reason");
  int n_used = 0;
  int n_missed = 0;
  for (std::size_t i = 0; i < inputs.n_rows(); ++i) {
    const double error = relative_error(value.row(i), exact.row(i));
    EXPECT_EQ(used(i, 0) == 1, error > 0);
    EXPECT_EQ(used(i, 0) == 1, norm(deviation.row(i)) > 0);
    EXPECT_EQ(used(i, 0) == 1, reason(i, 0) == 0);
    n_used += used(i, 0);
    n_missed += error > 0.01 ? 1 : 0;
  }
  EXPECT_GT(n_used, 240);
  EXPECT_LE(n_missed, 6);
  EXPECT_EQ(used(0, 0), 0);
  EXPECT_EQ(reason(1, 0), static_cast<int>(Reason::outside_input_basis));

  // A tighter promise is calibrated anew, not served by the stored threshold.
  ASSERT_TRUE(program("query burgers.prm --input u.npy --output r.nc --set Gate/Tolerance=1e-7"));
  EXPECT_EQ(variable<double>("r.nc", "value"), exact);
  ASSERT_TRUE(program("inspect output/model.nc"));
  EXPECT_THAT(printed, HasSubstr("Solver/burgers/Viscosity = 0.05"));
}

TEST_F(Program, ReusesWhatFitsAndKeepsWhatDoesNot) {
  const auto work_of = [&](const std::string &options) {
    EXPECT_TRUE(program("run burgers.prm " + options)) << printed;
    return std::pair(summary()["samples"]["solved"].get<int>(),
                     summary()["model_reused"].get<bool>());
  };
  EXPECT_EQ(work_of("--set Threads=2"), std::pair(700, false));
  const std::string model = bytes_of("output/model.nc");
  EXPECT_EQ(work_of("--set Gate/Tolerance=1e-7"), std::pair(0, true));
  EXPECT_THAT(printed, HasSubstr("Raise Tolerance"));
  EXPECT_EQ(summary()["gate"]["accepted"], 0);
  EXPECT_EQ(work_of("--set Samples/Training=220"), std::pair(20, false));
  EXPECT_EQ(work_of("--set Solver/burgers/Viscosity=0.06"), std::pair(700, false));
  EXPECT_EQ(work_of("--set Threads=1"), std::pair(0, false));
  EXPECT_TRUE(bytes_of("output/model.nc") == model);
}

TEST_F(Program, RefusesBadQueriesByNameAndWritesNothing) {
  const std::string query = "query burgers.prm --input u.npy --output r.nc";
  write_npy("u.npy", fresh_burgers_inputs(2));
  expect_failure(query, "no model");
  ASSERT_TRUE(program("run burgers.prm --set Surrogate/Iterations=10"));
  expect_failure(query + " --set Solver/burgers/Viscosity=0.02", "Solver/burgers/Viscosity");
  expect_failure("query burgers.prm --input u.npy --output u.npy", "overwrite");
  write_npy("u.npy", Matrix<double>(32, 4));
  expect_failure(query, "shape (32, 4)");
  Matrix<double> holed(3, 33);
  holed(2, 5) = std::nan("");
  write_npy("u.npy", holed);
  expect_failure(query, "value 5 of input 2");
  std::filesystem::resize_file("output/model.nc", 5000);
  expect_failure(query, "damaged");
  EXPECT_FALSE(std::filesystem::exists("r.nc"));
}

TEST_F(Program, RefusesBadCommandLines) {
  expect_failure("", "No command");
  expect_failure("train burgers.prm", "no command 'train'");
  expect_failure("run absent.prm", "absent.prm");
  expect_failure("run burgers.prm --sett a=b", "--sett");
  expect_failure("solve burgers.prm", "needs --input");
  expect_failure("run burgers.prm --set Gate/Risk=2", "Gate/Risk");
  expect_failure("run burgers.prm --set 'Output directory=burgers.prm/x'", "Cannot create");
  expect_failure(
      "run burgers.prm --set Samples/Training=1e7 --set 'Solver/burgers/Output times=1e6'",
      "GB of memory");
  EXPECT_TRUE(program("--help"));
  EXPECT_THAT(printed, HasSubstr("uqdeeponet query"));
}

TEST_F(Program, SurvivesAUsersSolverThatSometimesFails) {
  const std::string faults =
      " --set 'Solver/squares/Throw above=1.6' --set 'Solver/squares/NaN below=-1.6'";
  ASSERT_TRUE(program("run squares.prm" + faults)) << printed;
  EXPECT_NEAR(summary()["samples"]["failed"].get<double>(), 0.11 * 700, 30);
  EXPECT_LT(summary()["test"]["mean_error"], 0.01);
  EXPECT_THAT(printed, HasSubstr("Failed solves"));
  expect_failure("run squares.prm --set 'Solver/squares/Throw above=-9'",
                 "Newton did not converge");

  Matrix<double> inputs(2, 8);
  inputs(0, 0) = 2;
  write_npy("u.npy", inputs);
  expect_failure("solve squares.prm --input u.npy --output r.nc" + faults, "1 of 2 inputs");
  EXPECT_TRUE(std::isnan(variable<double>("r.nc", "value")(0, 0)));
  EXPECT_EQ(variable<double>("r.nc", "value")(1, 8), 10);
}

TEST_F(Program, CollectModeStoresItsSolvesWithoutAModel) {
  write_npy("u.npy", fresh_burgers_inputs(5));
  for (int round = 0; round < 2; ++round)
    ASSERT_TRUE(program("query burgers.prm --input u.npy --output r.nc --set Gate/Mode=collect"))
        << printed;
  int count = 0;
  const Problem problem = read_problem("burgers.prm");
  SampleStore("output", problem.physics(), "gathered", problem.layout)
      .read([&](const SampleStore::Sample &sample) {
        count += relative_error(sample.output.subspan(0, 33), sample.input) < 1e-12 ? 1 : 0;
      });
  EXPECT_EQ(count, 10);
}

} // namespace
} // namespace UQDeepONet
