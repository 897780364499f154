#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/tests/support/burgers_operator.h>

#include <csignal>
#include <format>
#include <malloc.h>
#include <sys/resource.h>
#include <thread>

namespace UQDeepONet {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Faults : public WithBurgersOperator {
protected:
  static std::size_t n_leftovers(const std::string &directory) {
    return std::count_if(fs::recursive_directory_iterator(directory), {}, [](const auto &entry) {
      return entry.path().extension() == ".part" || entry.path().filename() == "checkpoints";
    });
  }

  /// Sends the signal to a run soon after it has printed these words.
  int signal_after(const std::string &words, const std::string &signal,
                   const std::string &arguments) {
    return shell(std::format(
        ": >log; \"$program\" run {} >log 2>&1 &\nuntil grep -q '{}' log || ! kill -0 $!; do sleep "
        "0.02; done; sleep 0.2; kill -{} $!; wait $!; status=$?; cat log; exit $status",
        arguments, words, signal));
  }
};

// With --gtest_shuffle --gtest_repeat=10 it tries 50 moments.
TEST_F(Faults, AKilledRunGoesOnToTheSameBits) {
  const Stopwatch watch;
  ASSERT_TRUE(program("run burgers.prm --set 'Output directory=undisturbed'")) << printed;
  const double seconds = watch.seconds();
  const RandomKey key(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0,
                      Stream::inputs);
  for (int fifth = 0; fifth < 5; ++fifth) {
    fs::remove_all("output");
    const double moment = seconds * (fifth + key[fifth].uniform()) / 5;
    shell(std::format("timeout --foreground -s KILL {:g} \"$program\" run burgers.prm", moment));
    ASSERT_TRUE(program("run burgers.prm")) << printed;
    EXPECT_TRUE(bytes_of("output/model.nc") == bytes_of("undisturbed/model.nc")) << moment;
    EXPECT_EQ(n_leftovers("output"), 0) << moment;
  }
}

TEST_F(Faults, CtrlCAndTerminationKeepSolvesAndTraining) {
  const std::string slow =
      "squares.prm --set Solver/squares/Milliseconds=4 --set Surrogate/Iterations=20000";
  EXPECT_EQ(signal_after("training samples", "INT", slow), 128 + SIGINT);
  EXPECT_THAT(printed, HasSubstr("Stopped."));
  EXPECT_EQ(n_leftovers("output"), 0);

  EXPECT_EQ(signal_after("^Training", "TERM", slow), 128 + SIGTERM);
  EXPECT_THAT(printed, testing::Not(HasSubstr("Solving 200 training")));
  EXPECT_FALSE(fs::is_empty("output/checkpoints"));
  EXPECT_FALSE(fs::exists("output/model.nc"));
}

TEST_F(Faults, ASlowSolveIsStoredAtOnce) {
  SampleStore store("output", {}, "training", {{{"u", {}}}, {{uniform_axis("x", 1)}}});
  const std::vector<double> value = {1};
  store.add({0, value, value, {600}});
  int count = 0;
  store.read([&](const SampleStore::Sample &) { ++count; });
  EXPECT_EQ(count, 1);
}

TEST_F(Faults, AFullDiskIsReportedAndLeavesEarlierFilesWhole) {
  in_mode(Mode::gated);
  const std::string model = bytes_of("output/model.nc");
  const auto run_with = [](const std::string &change) {
    Progress silent;
    obtain_model(read_problem("burgers.prm", {change}), silent);
  };

  const auto earlier_handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit unlimited = {};
  getrlimit(RLIMIT_FSIZE, &unlimited);
  for (const rlim_t n_bytes : {rlim_t{0}, rlim_t{3000}, rlim_t{100000}})
    for (const char *change : {"Samples/Training=400", "Surrogate/Iterations=10"}) {
      const rlimit little = {n_bytes, unlimited.rlim_max};
      setrlimit(RLIMIT_FSIZE, &little);
      EXPECT_THAT([&] { run_with(change); }, testing::ThrowsMessage<Error>(testing::ContainsRegex(
                                                 "Cannot write .*output/.*too large")));
      setrlimit(RLIMIT_FSIZE, &unlimited);
      EXPECT_TRUE(bytes_of("output/model.nc") == model);
      EXPECT_TRUE(fs::exists("output/summary.json"));
    }
  std::signal(SIGXFSZ, earlier_handler);

  run_with("Samples/Training=400");
  EXPECT_EQ(summary()["samples"]["solved"], 200);
  EXPECT_EQ(n_leftovers("output"), 0);
}

TEST_F(Faults, WhatCannotSucceedIsRefusedBeforeAnySolve) {
  for (const auto &[options, words] : std::vector<std::pair<std::string, std::string>>{
           {"--set 'Output directory=/proc'", "Cannot write in /proc"},
           {"--set Surrogate/Width=4096 --set Surrogate/Depth=32 --set 'Surrogate/Ensemble "
            "size=4096'",
            "The ensemble needs"},
           {"--set Samples/Training=1", "Samples/Training"},
           {"--set Samples/Training=2", "from 4"}}) {
    expect_failure("run burgers.prm " + options, words);
    EXPECT_THAT(printed, testing::Not(HasSubstr("Solving")));
  }
}

TEST_F(Faults, SevenSamplesTrainAndTheGateAcceptsNothing) {
  for (const int n_others : {1, 2, 7}) {
    ASSERT_TRUE(program(std::format("run burgers.prm --set Samples/Training=7 --set "
                                    "Samples/Calibration={} --set Samples/Test={}",
                                    n_others, n_others)))
        << printed;
    EXPECT_THAT(printed, HasSubstr("The gate accepts nothing"));
    EXPECT_THAT(printed, testing::ContainsRegex("Bands +are infinite"));
    EXPECT_THAT(printed, testing::Not(HasSubstr("no figures")));
  }
}

TEST_F(Faults, TwoRunsAtOnceLeaveOneWholeResult) {
  ASSERT_TRUE(program("run burgers.prm --set 'Output directory=alone'")) << printed;
  shell("\"$program\" run burgers.prm & \"$program\" run burgers.prm; wait");
  EXPECT_THAT(printed, HasSubstr("Results are in"));
  EXPECT_TRUE(bytes_of("output/model.nc") == bytes_of("alone/model.nc"));
}

TEST_F(Faults, QueriesFromShortLivedThreadsKeepMemoryFlat) {
  problem.settings.learning.keep_solves = false;
  const auto gated = in_mode(Mode::gated);
  const auto bytes_after = [&](std::size_t n_threads) {
    for (std::size_t t = 0; t < n_threads; ++t)
      std::jthread([&] {
        std::vector<double> output(problem.layout.n_outputs());
        for (std::size_t i = 0; i < 10; ++i)
          (*gated)(inputs.row((10 * t + i) % n), output);
      }).join();
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t before = bytes_after(100);
  EXPECT_LT(bytes_after(10000), before + 100000);
  EXPECT_GT(gated->counters().n_accepted(), 90000);
}

} // namespace
} // namespace UQDeepONet
