#include <uqdeeponet/surrogate/evaluation/jacobian.h>
#include <uqdeeponet/surrogate/gate/calibration.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/noisy_outputs.h>
#include <uqdeeponet/tests/support/small_burgers.h>
#include <uqdeeponet/tests/support/strange_inputs.h>

namespace UQDeepONet {
namespace {

class Trust : public testing::Test, protected SmallBurgers {
protected:
  Samples fresh(std::size_t n, std::uint64_t seed, double amplitude = 1) const {
    Samples samples = solve_samples(equation, field, n, seed);
    scale(Span<double>(samples.inputs), amplitude);
    for (std::size_t i = 0; i < n && amplitude != 1; ++i)
      equation.solve(samples.inputs.row(i), samples.outputs.row(i));
    return samples;
  }
};

TEST_F(Trust, NoFamilyOfStrangeInputsGetsMissesThroughAtAnyStrength) {
  const CompiledModel model(train_quietly(training, layout, settings(1500)));
  const Samples calibration = fresh(1000, 3);
  const AllAnswers answers(model, calibration.inputs);
  std::vector<Outcome> outcomes;
  outcomes.reserve(calibration.size());
  for (std::size_t i = 0; i < calibration.size(); ++i)
    outcomes.push_back({answers.assessments[i],
                        model.model().error(answers.means.row(i), calibration.outputs.row(i))});
  const Promise promise{0.01};
  const Gate gate = calibrate(outcomes, promise);
  const Matrix<double> ordinary = fresh(300, 4).inputs;
  const StrangeInputs strange(layout);
  const auto step = [&](const Gate &tried, const std::string &name, double strength) {
    return try_family(model, tried, promise.tolerance, ordinary, strange, strange.families.at(name),
                      strength,
                      [&](Span<const double> u, Span<double> s) { equation.solve(u, s); });
  };

  EXPECT_GT(step(gate, "larger", 0).accepted, 0.9);
  Gate score_alone = Gate::open();
  score_alone.threshold = gate.threshold;
  EXPECT_GT(step(score_alone, "offset up", 0.03).accepted_and_missed, 0.2);
  for (const auto &family : strange.families)
    for (int exponent = -7; exponent <= 3; ++exponent)
      EXPECT_LE(step(gate, family.first, std::pow(10., exponent / 2.)).accepted_and_missed, 0.02)
          << family.first << " " << exponent;
}

TEST_F(Trust, BandsHoldTheirCoverageAndWidenWithNoise) {
  const Samples calibration = fresh(600, 3);
  const Samples unseen = fresh(600, 4);
  for (const double noise : {0., 0.01, 0.05}) {
    const NoiseResult result =
        learn_with_noise(layout, settings(800), training, calibration, unseen, noise);
    EXPECT_NEAR(result.coverage, 0.95, 0.02) << noise;
    EXPECT_NEAR(result.half_width, 2 * noise, 0.006 + 0.3 * noise);
    EXPECT_LT(result.error, std::max(0.5 * noise, 0.004));
  }
}

TEST_F(Trust, MembersAverageToTheMeanAndSpreadByTheDeviation) {
  const CompiledModel model(train_quietly(training, layout, settings(100)));
  const AllAnswers answers(model, test.inputs);
  const Matrix<double> members = model.predict_members(test.inputs.row(0));
  ASSERT_EQ(members.n_rows(), 4);
  std::vector<double> mean(members.n_columns());
  std::vector<double> deviation(mean.size());
  for (std::size_t j = 0; j < mean.size(); ++j) {
    for (std::size_t m = 0; m < 4; ++m) {
      mean[j] += members(m, j) / 4;
      deviation[j] += std::pow(members(m, j) - answers.means(0, j), 2) / 4;
    }
    deviation[j] = std::sqrt(deviation[j]);
  }
  EXPECT_LT(relative_error(mean, answers.means.row(0)), 1e-6);
  EXPECT_LT(relative_error(deviation, answers.deviations.row(0)), 0.1);
}

TEST_F(Trust, TheJacobianMatchesDifferencesAndItsTranspose) {
  for (const Trunk trunk : {Trunk::pod, Trunk::learned}) {
    SurrogateSettings chosen = settings(200);
    chosen.trunk = trunk;
    const CompiledModel model(train_quietly(training, layout, chosen));
    const Span<const double> direction = test.inputs.row(1);
    constexpr double step = 2e-3;
    Matrix<double> ends(2, direction.size());
    for (std::size_t i = 0; i < direction.size(); ++i)
      for (const int side : {0, 1})
        ends(side, i) = test.inputs(0, i) + (side - 0.5) * step * direction[i];
    const AllAnswers answers(model, ends);
    std::vector<double> difference(layout.n_outputs());
    for (std::size_t j = 0; j < difference.size(); ++j)
      difference[j] = (answers.means(1, j) - answers.means(0, j)) / step;

    const Jacobian jacobian(model.model(), test.inputs.row(0));
    std::vector<double> forward(difference.size());
    jacobian.apply(direction, forward);
    EXPECT_LT(relative_error(forward, difference), 2e-3);
    const Matrix<double> weights = random_matrix<double>(1, forward.size(), 1);
    std::vector<double> backward(direction.size());
    jacobian.apply_transposed(weights, backward);
    EXPECT_NEAR(dot(backward, direction), dot(forward, weights),
                1e-12 * norm(forward) * norm(weights));
  }
}

TEST_F(Trust, TrainingFromThePresentWeightsBeatsAFreshStartOnWiderInputs) {
  const Samples wider = fresh(300, 5, 1.3);
  const Samples unseen = fresh(100, 6, 1.3);
  for (const Trunk trunk : {Trunk::pod, Trunk::learned}) {
    SurrogateSettings chosen = settings(1500);
    chosen.trunk = trunk;
    const Model present = train_quietly(training, layout, chosen);
    chosen.iterations = 100;
    Progress silent;
    EXPECT_LT(mean_error(build_model(wider, layout, chosen, {}, silent, &present), unseen),
              0.7 * mean_error(train_quietly(wider, layout, chosen), unseen));
  }
}

} // namespace
} // namespace UQDeepONet
