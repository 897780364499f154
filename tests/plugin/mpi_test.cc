#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/samples/sample_store.h>
#include <uqdeeponet/tests/support/program.h>

#include <format>
#include <thread>

namespace UQDeepONet {
namespace {

using Mpi = WithProgram;

std::map<std::size_t, std::vector<double>> stored_samples(const std::string &directory,
                                                          const std::string &set) {
  const Problem problem = read_problem("burgers.prm");
  std::map<std::size_t, std::vector<double>> samples;
  SampleStore(directory, problem.sampling(), set, problem.layout)
      .read([&](const SampleStore::Sample &sample) {
        for (const Span<const double> values : {sample.input, sample.output})
          samples[sample.index].insert(samples[sample.index].end(), values.begin(), values.end());
      });
  return samples;
}

TEST_F(Mpi, OneTwoAndThreeRanksMakeTheSameSamplesAndModelOfTwoMembers) {
  for (unsigned n_ranks = 1; n_ranks <= 3; ++n_ranks) {
    const std::string directory = std::format("on-{}", n_ranks);
    ASSERT_TRUE(program("run burgers.prm --set 'Output directory=" + directory + "'", n_ranks))
        << printed;
    EXPECT_EQ(printed.find("Test error"), printed.rfind("Test error"));
    EXPECT_TRUE(bytes_of(directory + "/model.nc") == bytes_of("on-1/model.nc"));
    for (const char *set : {"training", "calibration", "test"}) {
      EXPECT_GE(stored_samples(directory, set).size(), 200);
      EXPECT_TRUE(stored_samples(directory, set) == stored_samples("on-1", set));
    }
  }
  ASSERT_TRUE(program("run burgers.prm --set 'Output directory=on-1'", 2)) << printed;
  EXPECT_EQ(summary("on-1")["model_reused"], true);
}

TEST_F(Mpi, RanksShareTheCoresAndPrintPlainLines) {
  ASSERT_TRUE(program("run squares.prm --set Solver/squares/Milliseconds=3", 3)) << printed;
  EXPECT_THAT(printed, testing::Not(testing::HasSubstr("\r")));
  const std::string hardware = summary()["hardware"];
  const std::string start = "3 ranks, each with ";
  ASSERT_THAT(hardware, testing::StartsWith(start));
  EXPECT_LE(std::stoul(hardware.substr(start.size())),
            std::max(std::thread::hardware_concurrency() / 3, 1U));
}

TEST_F(Mpi, OperatorsWorkWithEachDistributedVector) {
  EXPECT_TRUE(command("field_tests_on_ranks", "", 2)) << printed;
}

TEST_F(Mpi, AnErrorOnAnyRankEndsAllWithItsMessage) {
  for (const char *rank : {"0", "1"})
    expect_failure(std::format("run squares.prm --set Solver/squares/Milliseconds=5 --set "
                               "'Solver/squares/Broken rank={}'",
                               rank),
                   "exception of unknown type", 2);
  expect_failure("run burgers.prm --set 'Output directory=burgers.prm/x'", "Cannot create", 2);
  expect_failure("run burgers.prm --set Gate/Risk=2", "Gate/Risk", 3);
  EXPECT_EQ(printed.find("Error:"), printed.rfind("Error:"));
}

} // namespace
} // namespace UQDeepONet
