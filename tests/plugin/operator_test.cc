#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/tests/support/burgers_operator.h>

#include <future>

namespace UQDeepONet {
namespace {

using Operator = WithBurgersOperator;

TEST_F(Operator, GatedModeSolvesExactlyWhatIsRefused) {
  problem.settings.gate.audit_rate = 0;
  for (const Concurrency concurrency :
       {Concurrency::none, Concurrency::thread_safe, Concurrency::kernel}) {
    solver->declared = concurrency;
    const auto gated = in_mode(Mode::gated);
    const std::size_t n_used = ask_all(*gated);
    EXPECT_GT(n_used, 0.9 * n);
    EXPECT_LT(n_used, n);
    EXPECT_EQ(solver->n_solves, n - n_used);
    EXPECT_EQ(gated->counters().n_accepted(), n_used);
    EXPECT_EQ(gated->counters().n_queries(), n);
  }
}

TEST_F(Operator, OtherModesAnswerAsTheySay) {
  EXPECT_EQ(ask_all(*in_mode(Mode::surrogate)), n);
  EXPECT_EQ(solver->n_solves, 0);
  EXPECT_EQ(ask_all(*in_mode(Mode::solver)), 0);
  EXPECT_EQ(GatheredSolves(problem).size(), 0);
  EXPECT_EQ(ask_all(*in_mode(Mode::collect)), 0);
  EXPECT_EQ(GatheredSolves(problem).size(), n);
  const auto shadow = in_mode(Mode::shadow);
  EXPECT_EQ(ask_all(*shadow), 0);
  EXPECT_GT(shadow->counters().n_audited, 0.9 * n);
  EXPECT_EQ(shadow->counters().n_missed, 0);
}

TEST_F(Operator, AuditsComeAtTheirRateAndMoreOftenAfterALoadOrInASurge) {
  problem.settings.gate.audit_rate = 0.05;
  const auto steady = in_mode(Mode::gated);
  for (int round = 0; round < 20; ++round)
    ask_all(*steady);
  EXPECT_NEAR(steady->counters().count(Reason::audit), 0.05 * 20 * n, 50);
  EXPECT_EQ(steady->counters().n_missed, 0);

  problem.settings.gate.audit_rate = 1e-9;
  std::size_t n_after_loads = 0;
  for (problem.settings.seed = 0; problem.settings.seed < 10; ++problem.settings.seed) {
    const auto loaded = in_mode(Mode::gated, Start::loaded);
    EXPECT_FALSE(ask(*loaded, 0).used_surrogate);
    ask_all(*loaded);
    n_after_loads += loaded->counters().count(Reason::audit);
  }
  EXPECT_NEAR(n_after_loads, 10 * (2 * std::log(n) + 0.15), 35);

  const auto surging = in_mode(Mode::gated);
  for (std::size_t i = 0; i < n; ++i)
    ask(*surging, i, i % 2 == 0 ? 1 : 5);
  EXPECT_NEAR(surging->counters().count(Reason::audit), n / 6., 25);

  problem.settings.gate.audit_rate = 0;
  const auto unaudited = in_mode(Mode::gated, Start::loaded);
  for (std::size_t i = 0; i < n; ++i)
    ask(*unaudited, i, i % 2 == 0 ? 1 : 5);
  EXPECT_EQ(unaudited->counters().n_audited, 0);
}

TEST_F(Operator, AChangedSolverClosesTheGateWithinTenAuditsAndSaysWhy) {
  problem.settings.gate.audit_rate = 0.2;
  const auto gated = in_mode(Mode::gated);
  for (int round = 0; round < 10; ++round)
    ask_all(*gated);
  const std::size_t n_clean = gated->counters().n_audited;
  solver->drift = 1.5;
  for (std::size_t i = 0; i < n; ++i)
    ask(*gated, i);
  const GateCounters counters = gated->counters();
  EXPECT_LE(counters.n_audited - n_clean, 10);
  EXPECT_EQ(counters.n_missed, counters.n_audited - n_clean);
  EXPECT_GT(counters.count(Reason::alarm), 0.85 * n);
  EXPECT_THAT(counters.notice, testing::HasSubstr("the solver has changed"));
  gated->save();
  EXPECT_THAT(bytes_of("output/summary.json"), testing::HasSubstr(counters.notice));
}

TEST_F(Operator, NoWrongAnswerLeavesABatchThatRangTheAlarmOrAModelJustLoaded) {
  problem.settings.gate.audit_rate = 0.03;
  const auto gated = in_mode(Mode::gated);
  const auto loaded = in_mode(Mode::gated, Start::loaded);
  solver->drift = 1.5;
  Matrix<double> outputs(n, problem.layout.n_outputs());
  for (const Answer &answer : (*gated)(inputs.view(), outputs.view()))
    EXPECT_FALSE(answer.used_surrogate);
  for (std::size_t i = 0; i < n; ++i)
    EXPECT_FALSE(ask(*loaded, i).used_surrogate);
}

TEST_F(Operator, ASolversExceptionPassesOrMarksItsRow) {
  inputs(2, 0) = std::nan("");
  Matrix<double> outputs(n, problem.layout.n_outputs());
  for (const Mode mode : {Mode::gated, Mode::surrogate}) {
    const auto made = in_mode(mode);
    const GatedOperator &gated = *made;
    EXPECT_THROW(gated(inputs.row(2), outputs.row(2)), std::domain_error);
    const std::vector<Answer> answers = gated(inputs.view(), outputs.view());
    EXPECT_EQ(answers[2].reason, Reason::not_finite);
    EXPECT_EQ(answers[2].failure, "the user's own exception");
    EXPECT_TRUE(std::isnan(outputs(2, 5)));
    EXPECT_TRUE(all_finite(outputs.row(3)));
    EXPECT_ERROR(gated(inputs.row(0), outputs.row(0).subspan(0, 3)), "room for");
    EXPECT_ERROR(gated(outputs.row(0).subspan(0, 33), outputs.row(0)), "overwrite");
  }
}

TEST_F(Operator, ASolverThatIsNotThreadSafeNeverOverlaps) {
  const auto gated = in_mode(Mode::shadow);
  auto other = std::async(std::launch::async, [&] { ask_all(*gated); });
  ask_all(*gated);
  other.get();
  EXPECT_FALSE(solver->overlapped);
  EXPECT_EQ(solver->n_solves, 2 * n);
}

TEST_F(Operator, ConcurrentQueriesAreEachCountedAndTheirSolvesKept) {
  problem.settings.gate.audit_rate = 0.1;
  solver->declared = Concurrency::thread_safe;
  const auto gated = in_mode(Mode::gated, Start::loaded);
  std::array<std::future<std::size_t>, 4> askers;
  for (std::size_t t = 0; t < askers.size(); ++t)
    askers[t] = std::async(std::launch::async, [&, t] {
      std::size_t n_solved = 0;
      for (std::size_t i = t * n; i < (t + 1) * n; ++i) {
        n_solved += ask(*gated, i, i % 10 == 0 ? 5 : 1).used_surrogate ? 0 : 1;
        if (i % 50 == 0)
          gated->save();
      }
      return n_solved;
    });
  std::size_t n_solved = 0;
  for (auto &asker : askers)
    n_solved += asker.get();
  gated->save();
  EXPECT_EQ(solver->n_solves, n_solved);
  EXPECT_EQ(gated->counters().n_accepted(), askers.size() * n - n_solved);
  EXPECT_EQ(GatheredSolves(problem).size(), n_solved);
  EXPECT_LT(n_solved, 2 * n);
}

TEST_F(Operator, RefusesAModelOfAnotherGrid) {
  in_mode(Mode::gated);
  problem.layout = Burgers({}).layout();
  EXPECT_ERROR(in_mode(Mode::gated), "other sensors");
}

TEST_F(Operator, GoesOnAnsweringWhenSolvesCannotBeStored) {
  in_mode(Mode::gated);
  problem.settings.output_directory = "output/model.nc/below";
  const auto gated = in_mode(Mode::shadow);
  while (gated->counters().notice.empty())
    ask_all(*gated);
  EXPECT_THAT(gated->counters().notice, testing::HasSubstr("no longer kept"));
  EXPECT_EQ(ask_all(*gated), 0);
}

} // namespace
} // namespace UQDeepONet
