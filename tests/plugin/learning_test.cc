#include <uqdeeponet/tests/support/burgers_operator.h>
#include <uqdeeponet/tests/support/drifting_stream.h>

#include <future>
#include <thread>

namespace UQDeepONet {
namespace {

using testing::HasSubstr;

class Learning : public WithBurgersOperator {
protected:
  /// Of fresh inputs; audits count as accepted.
  double acceptance(const GatedOperator &gated, double amplitude, std::size_t count = 300) {
    double n_passed = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Reason reason = ask(gated, next_index++, amplitude).reason;
      n_passed += reason == Reason::accepted || reason == Reason::audit ? 1 : 0;
    }
    return n_passed / static_cast<double>(count);
  }

  std::size_t next_index = 1000;
};

TEST_F(Learning, AnOperatorWithNothingTakesOverAndFollowsADrift) {
  problem.settings.n_training = 400;
  problem.settings.n_calibration = 1000;
  const std::vector<StreamPhase> phases = ask_drifting_stream(problem, 9000);
  ASSERT_GE(phases.size(), 4);
  EXPECT_EQ(phases[0].n_accepted, 0);
  EXPECT_LT(phases[0].n_queries, 1000);
  EXPECT_LT(phases[2].n_accepted / phases[2].n_queries, 0.7);
  for (const StreamPhase &settled : {phases[1], phases.back()}) {
    EXPECT_GT(settled.n_accepted / settled.n_queries, 0.85);
    EXPECT_LE(settled.n_missed / settled.n_accepted, 0.02);
  }
}

TEST_F(Learning, RetrainingByHandSwapsTheModelUnderQueriesAndCalibratesOnUnseenSolves) {
  const auto gated = in_mode(Mode::gated);
  EXPECT_ERROR(gated->retrain(), "No solves have been gathered");
  EXPECT_LT(acceptance(*gated, 2, 1500), 0.7);

  std::atomic<bool> done = false;
  auto asker = std::async(std::launch::async, [&] {
    std::vector<double> output(problem.layout.n_outputs());
    std::vector<double> truth(output.size());
    solver->plain->solve(inputs.row(0), truth);
    double worst = 0;
    for (; !done; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
      (*gated)(inputs.row(0), output);
      worst = std::max(worst, relative_error(output, truth));
    }
    return worst;
  });
  gated->retrain();
  done = true;
  EXPECT_LT(asker.get(), 0.02);
  EXPECT_GT(acceptance(*gated, 2), 0.85);

  const StoredModel retrained = read_model("output/model.nc");
  EXPECT_NE(retrained.gate({0.02}).threshold, stored->gate({0.02}).threshold);
  EXPECT_GE(retrained.n_gathered, 2 * retrained.calibration.outcomes.size());
  // The retrained model is what the next program finds.
  EXPECT_GT(acceptance(*open_operator(problem), 2), 0.85);
}

TEST_F(Learning, AfterAnAlarmOnlyTheNewSolversAnswersCount) {
  problem.settings.learning.retrain_after = 600;
  const auto gated = in_mode(Mode::gated, Start::loaded);
  solver->drift = 1.5;
  EXPECT_LT(acceptance(*gated, 1, 100), 0.1);
  EXPECT_ERROR(gated->retrain(), "since the alarm");
  acceptance(*gated, 1, 600);
  EXPECT_EQ(gated->counters().n_retrainings, 1);
  const std::size_t n_missed = gated->counters().n_missed;
  EXPECT_GT(acceptance(*gated, 1, 2000), 0.85);
  EXPECT_LE(gated->counters().n_missed, n_missed + 1);
}

TEST_F(Learning, RepeatedInputsAreNoNewSamples) {
  problem.source = nullptr;
  const auto gated = open_operator(problem);
  std::vector<double> output(problem.layout.n_outputs());
  for (std::size_t i = 0; i < 2000; ++i)
    (*gated)(inputs.row(i % 20), output);
  EXPECT_EQ(gated->counters().count(Reason::no_model), 2000);
  EXPECT_ERROR(gated->retrain(), "there are 20");
}

TEST_F(Learning, TheProgramRetrainsOnWhatItsQueriesGathered) {
  const std::string file = " burgers.prm --set Gate/Tolerance=0.02";
  ASSERT_TRUE(program("run" + file)) << printed;
  expect_failure("retrain" + file, "No solves have been gathered");
  const auto accepted = [&](std::size_t count) {
    Matrix<double> doubled(count, 33);
    for (std::size_t i = 0; i < count; ++i)
      draw(next_index++, 2, doubled.row(i));
    write_npy("u.npy", doubled);
    EXPECT_TRUE(program("query" + file + " --input u.npy --output r.nc")) << printed;
    EXPECT_EQ(summary()["counters"]["queries"], count);
    return summary()["counters"]["accepted"].get<double>() / static_cast<double>(count);
  };
  EXPECT_LT(accepted(1500), 0.6);
  ASSERT_TRUE(program("retrain" + file)) << printed;
  EXPECT_THAT(printed, HasSubstr("other gathered solves calibrate"));
  EXPECT_LT(summary()["test"]["mean_error"], 0.01);
  EXPECT_GT(accepted(500), 0.85);
}

TEST_F(Learning, ARunAddsSamplesUntilItAcceptsEnoughOrItsBudgetIsSpent) {
  const std::string run = "run burgers.prm --set Samples/Training=12 --set Samples/Calibration=500 "
                          "--set 'Learning/Wanted acceptance=0.9' --set 'Learning/Solve budget=";
  ASSERT_TRUE(program(run + "1200'")) << printed;
  EXPECT_GT(summary()["gate"]["accepted"], 0.85);
  EXPECT_GT(summary()["samples"]["training"], 12);
  EXPECT_LT(summary()["samples"]["solved"], 1200);
  EXPECT_LE(read_model("output/model.nc").calibration.share, 1. / 9);

  ASSERT_TRUE(program(run + "730' --set Gate/Tolerance=1e-5 --set 'Output directory=short'"));
  EXPECT_EQ(summary("short")["samples"]["solved"], 730);
  expect_failure(run + "100'", "alone asks for 712");
}

} // namespace
} // namespace UQDeepONet
