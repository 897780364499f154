#include <uqdeeponet/tests/fields/fixture.h>

namespace UQDeepONet {
namespace {

using Values = std::vector<double>;

class Numbers : public InFolder {
protected:
  /// Of a modulus in pascals and a ratio.
  Values solve(const Values &k) {
    ++n_solves;
    if (k[1] > fails_above)
      throw std::domain_error("locking");
    return {k[0] * (1 + k[1]), k[0] / (1 + k[1])};
  }

  Operator<Values(const Values &)>
  make(const Argument &input = numbers(2).drawn_from(Box{{1e9, 0.1}, {2e9, 0.4}})) {
    settings.surrogate.iterations = 400;
    settings.gate.promise.tolerance = 0.03;
    return {[this](const Values &k) { return solve(k); }, settings, input, numbers(2)};
  }

  static Values fresh(std::size_t index) {
    Values k(2);
    Box{{1e9, 0.1}, {2e9, 0.4}}.draw(RandomKey(77, Stream::inputs)[index], k);
    return k;
  }

  OperatorSettings settings = quick_settings();
  double fails_above = 1;
  std::size_t n_solves = 0;
};

TEST_F(Numbers, ABatchGivesTheSingleAnswersAndSurvivesAFailure) {
  const auto fast = make();
  std::vector<Values> inputs;
  inputs.reserve(100);
  for (std::size_t i = 0; i < 100; ++i)
    inputs.push_back(fresh(i));
  inputs[7][1] = 2;
  std::vector<Values> results;
  const std::vector<Answer> answers = fast.ask_all(results, inputs);
  EXPECT_EQ(answers[7].failure, "locking");
  EXPECT_THROW(fast(inputs[7]), std::domain_error);
  EXPECT_GT(fast.counters().n_accepted(), 80);
  for (std::size_t i = 8; i < inputs.size(); ++i) {
    EXPECT_EQ(results[i], fast(inputs[i]));
    EXPECT_NEAR(results[i][1], solve(inputs[i])[1], 0.05 * results[i][1]);
  }
}

TEST_F(Numbers, WhereTheSolverFailedInTrainingTheSurrogateDoesNotAnswer) {
  fails_above = 0.33;
  settings.n_training = 300;
  const auto fast = make();
  EXPECT_NO_THROW(fast({1.5e9, 0.2}));
  EXPECT_THROW(fast({1.5e9, 0.35}), std::domain_error);
  EXPECT_EQ(fast.counters().n_accepted(), 1);
  EXPECT_EQ(fast.counters().count(Reason::near_failure), 1);
}

TEST_F(Numbers, WithoutADistributionItLearnsFromTheCallsAndRemembersThem) {
  settings.n_calibration = 200;
  for (std::size_t program = 0, index = 0; program < 4; ++program) {
    const auto fast = make(numbers(2));
    n_solves = 0;
    for (std::size_t i = 0; i < 60; ++i)
      fast(fresh(index++));
    EXPECT_EQ(n_solves == 60, program < 2) << program << fast.counters().description();
  }
}

TEST_F(Numbers, APinKeepsOneModeAndOneModelThroughARetraining) {
  settings.gate.mode = Mode::shadow;
  const auto fast = make();
  const auto pinned = fast.pinned(Mode::surrogate);
  const Values far = {3e9, 0.6};
  const Values before = pinned(far);
  EXPECT_NE(before, solve(far));
  EXPECT_EQ(fast.pinned(Mode::solver)(fresh(0)), solve(fresh(0)));
  for (std::size_t i = 0; i < 100; ++i)
    fast(fresh(i));
  fast.retrain();
  EXPECT_EQ(pinned(far), before);
  EXPECT_NE(fast.pinned(Mode::surrogate)(far), before);
}

TEST_F(Numbers, MistakesInTheDescriptionsAreNamed) {
  EXPECT_ERROR(make(numbers(3))(fresh(0)), "must have 3 values");
  EXPECT_ERROR(make(numbers(2).drawn_from(GaussianField()))(fresh(0)), "given points");
  EXPECT_ERROR(make(numbers(2).drawn_from([](RandomKey key) { return key.uniform(); })),
               "must return the solver's type");
  const Operator too_long([](double x) { return Values(3, x); }, settings, scalar(), numbers(2));
  EXPECT_ERROR(too_long(1), "the 2 values that were declared");
  const Operator half_drawn([](double x, double y) { return x + y; }, settings, scalar(0, 1),
                            scalar().named("y"), scalar());
  EXPECT_ERROR(half_drawn(1, 2), "y has none");
}

} // namespace
} // namespace UQDeepONet
