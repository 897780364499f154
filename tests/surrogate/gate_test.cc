#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/gate/drift_alarm.h>
#include <uqdeeponet/tests/support/checks.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// Scores are uniform on (0, 1), and an answer misses with probability floor + slope * score^3.
struct Population {
  double floor;
  double slope;

  std::vector<Outcome> draw(std::size_t n, std::uint64_t seed) const {
    std::vector<Outcome> outcomes;
    for (std::size_t i = 0; i < n; ++i) {
      const RandomKey key = RandomKey(seed, Stream::inputs)[i];
      const double score = key[0].uniform();
      outcomes.push_back({{score, {key[2].uniform(), key[3].uniform()}},
                          key[1].uniform() < floor + slope * std::pow(score, 3) ? 1. : 0.});
    }
    return outcomes;
  }

  double true_risk(double threshold) const { return floor + slope * std::pow(threshold, 3) / 4; }
};

TEST(Calibration, BreaksItsPromiseNoMoreOftenThanConfidenceAllows) {
  constexpr int n_seeds = 1500;
  for (const Promise promise : {Promise{0.5, 0.02, 0.95}, Promise{0.5, 0.1, 0.8}})
    // From just too bad everywhere, where a wrong test fails most, to good but for high scores.
    for (const Population population :
         {Population{1.01 * promise.risk, 0}, Population{0.9 * promise.risk, promise.risk},
          Population{0, 8 * promise.risk}}) {
      int n_broken = 0;
      for (int seed = 0; seed < n_seeds; ++seed) {
        const Gate gate = calibrate(population.draw(1000, seed), promise);
        n_broken += gate.certified() && population.true_risk(gate.threshold) > promise.risk ? 1 : 0;
      }
      EXPECT_LE(n_broken, (1 - promise.confidence) * n_seeds);
    }
}

TEST(Calibration, AcceptsMostOfAGoodModelEvenAfterAnEarlyMiss) {
  std::vector<Outcome> outcomes = Population{0, 0}.draw(1000, 1);
  outcomes[0] = {{1e-9}, 1};
  const Gate gate = calibrate(outcomes, {});
  EXPECT_EQ(std::ranges::count_if(
                outcomes,
                [&](const Outcome &o) { return gate.decide(o.assessment) == Reason::accepted; }),
            974);
}

TEST(Calibration, CertifiesThePartOfAModelThatIsGood) {
  std::vector<Outcome> outcomes = Population{0, 0}.draw(1000, 1);
  for (Outcome &outcome : outcomes)
    outcome.error = outcome.assessment.score > 0.4 ? 1 : 0;
  EXPECT_NEAR(calibrate(outcomes, {}).threshold, 0.4, 0.01);
}

TEST(Calibration, CertifiesNothingFromTooFewOrTooPoorAndSaysWhatHelps) {
  const std::vector<Outcome> few = Population{0, 0}.draw(188, 1);
  EXPECT_FALSE(calibrate(few, {}).certified());
  EXPECT_THAT(advise(few, {}), testing::HasSubstr("at least 191"));
  EXPECT_TRUE(calibrate(Population{0, 0}.draw(191, 1), {}).certified());
  EXPECT_FALSE(calibrate({}, {}).certified());
  const std::vector<Outcome> poor = Population{0.3, 0}.draw(1000, 1);
  EXPECT_FALSE(calibrate(poor, {}).certified());
  EXPECT_THAT(advise(poor, {}), testing::HasSubstr("Raise Tolerance"));
}

TEST(Calibration, TakesATieWholeOrNotAtAll) {
  std::vector<Outcome> outcomes(1000, {{0}, 0});
  EXPECT_TRUE(calibrate(outcomes, {}).certified());
  for (std::size_t i = 950; i < 1000; ++i)
    outcomes[i].error = std::nan("");
  EXPECT_FALSE(calibrate(outcomes, {}).certified());
}

TEST(Gate, GivesTheReason) {
  const Gate gate{0.1, {0.01, 2, 3, 0.5}};
  EXPECT_EQ(gate.decide({0.1, {0.01, 2, 3, 0.5}}), Reason::accepted);
  EXPECT_EQ(gate.decide({0.2}), Reason::high_score);
  EXPECT_EQ(gate.decide({0, {0.02}}), Reason::outside_input_basis);
  EXPECT_EQ(gate.decide({0, {std::nan("")}}), Reason::outside_input_basis);
  EXPECT_EQ(gate.decide({0, {0, 2.1}}), Reason::far_from_training);
  EXPECT_EQ(gate.decide({0, {0, 0, 0, 0.6}}), Reason::between_sensors);
  EXPECT_EQ(gate.decide({0, {}, true}), Reason::near_failure);
  EXPECT_EQ(gate.decide({std::nan("")}), Reason::not_finite);
  EXPECT_EQ(Gate().decide({0}), Reason::not_certified);
}

TEST(DriftAlarm, RingsWithinTenAuditsOfAChangeHoweverLate) {
  for (const double risk : {0.001, 0.02, 0.1})
    for (const int n_clean : {0, 100, 10000}) {
      DriftAlarm alarm({0.01, risk, 0.95});
      for (int i = 0; i < n_clean; ++i)
        alarm.add(false);
      EXPECT_FALSE(alarm.rang());
      for (int i = 0; i < 10; ++i)
        alarm.add(true);
      EXPECT_TRUE(alarm.rang()) << risk << " " << n_clean;
    }
}

TEST(DriftAlarm, IsFalseNoMoreOftenThanConfidenceAllowsAndHearsAModerateExcess) {
  const auto share_rung = [](const Promise &promise, double true_risk) {
    constexpr int n_runs = 2000;
    double n_rung = 0;
    for (int run = 0; run < n_runs; ++run) {
      DriftAlarm alarm(promise);
      for (int i = 0; i < 5000; ++i)
        alarm.add(RandomKey(run, Stream::audits)[i].uniform() < true_risk);
      n_rung += alarm.rang() ? 1 : 0;
    }
    return n_rung / n_runs;
  };
  for (const Promise promise : {Promise{}, Promise{0.01, 0.1, 0.8}}) {
    EXPECT_LE(share_rung(promise, promise.risk), 1 - promise.confidence);
    EXPECT_GT(share_rung(promise, 2.5 * promise.risk), 0.99);
  }
}

} // namespace
} // namespace UQDeepONet
