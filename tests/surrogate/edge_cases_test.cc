#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/solvers/inputs/gaussian_process.h>
#include <uqdeeponet/surrogate/gate/calibration.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/small_burgers.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// As many functions as points, in batches larger than the data.
class EdgeCases : public testing::Test {
protected:
  EdgeCases() { settings.batch_size = 100; }

  /// On fresh samples, after the change has been made to all.
  double error_after(const std::function<void(Samples &)> &change) const {
    const GaussianProcess field({0.5}, sensors_of(equation));
    Samples training = solve_samples(equation, field, 40, 1);
    Samples test = solve_samples(equation, field, 40, 2);
    change(training);
    change(test);
    return mean_error(train_quietly(training, equation.layout(), settings), test);
  }

  Antiderivative equation{{40}};
  SurrogateSettings settings = SmallBurgers::settings(50);
};

TEST_F(EdgeCases, AnyWidthAndAnyScale) {
  for (const int width : {1, 37, 300})
    for (const double factor : {1e-12, 1e12}) {
      settings.width = width;
      EXPECT_LT(error_after([&](Samples &samples) {
                  scale(Span<double>(samples.outputs), factor);
                  scale(Span<double>(samples.inputs), 1 / factor);
                }),
                1e-4)
          << width << " " << factor;
    }
}

TEST_F(EdgeCases, SmallVariationsOnALargeConstant) {
  settings.errors_about_mean = true;
  const auto shifted = [](auto number) {
    return [](Samples &samples) {
      for (Matrix<double> *matrix : {&samples.inputs, &samples.outputs})
        for (double &value : *matrix)
          value =
              static_cast<decltype(number)>(1e5 + (matrix == &samples.inputs ? 1 : 0.3) * value);
    };
  };
  EXPECT_LT(error_after(shifted(0.)), 1e-4);
  // Single precision itself rounds these outputs by some 3% of their variation.
  EXPECT_LT(error_after(shifted(0.F)), 0.06);
}

TEST_F(EdgeCases, ConstantSensorsAndDuplicates) {
  EXPECT_LT(error_after([](Samples &samples) {
              for (std::size_t i = 0; i < samples.size(); ++i)
                samples.inputs(i, 7) = samples.inputs(i, 20) = 0.3;
            }),
            1e-4);
  EXPECT_LT(error_after([](Samples &samples) {
              for (Matrix<double> *matrix : {&samples.inputs, &samples.outputs})
                assign(matrix->view().rows(20, 20), matrix->view().rows(0, 20));
            }),
            1e-3);
  EXPECT_LT(error_after([](Samples &samples) {
              for (Matrix<double> *matrix : {&samples.inputs, &samples.outputs})
                std::fill_n(matrix->data(), matrix->size(), 0.3);
            }),
            1e-9);
}

TEST_F(EdgeCases, SolutionsThatAreZeroAlwaysOrSometimes) {
  EXPECT_LT(error_after([](Samples &samples) { scale(Span<double>(samples.outputs), 0); }), 1e-3);

  const GaussianProcess field({0.5}, sensors_of(equation));
  Samples training = solve_samples(equation, field, 40, 1);
  for (const std::size_t row : {3, 11, 39})
    for (Matrix<double> *matrix : {&training.inputs, &training.outputs})
      scale(matrix->row(row), 0);
  const Model model = train_quietly(training, equation.layout(), settings);
  EXPECT_LT(mean_error(model, solve_samples(equation, field, 40, 2)), 1e-4);
  EXPECT_LT(norm(AllAnswers(CompiledModel(model), training.inputs).means.row(3)), 1e-4);
}

TEST(Properties, ALooserPromiseNeverAcceptsLessAndOrderNeverMatters) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const RandomKey key(seed, Stream::inputs);
    std::vector<Outcome> outcomes(200 + key[0].below(800));
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const double score = std::exp(key[1][i].normal());
      outcomes[i] = {{score, {{key[2][i].uniform()}}}, score * std::exp(0.5 * key[3][i].normal())};
    }
    const Promise promise{std::exp(3 * key[4].uniform())};
    const double threshold = calibrate(outcomes, promise).threshold;
    EXPECT_GE(calibrate(outcomes, {1.3 * promise.tolerance}).threshold, threshold) << seed;
    std::ranges::reverse(outcomes);
    EXPECT_EQ(calibrate(outcomes, promise).threshold, threshold) << seed;
  }
}

TEST(Properties, AnAffineMapOfAnyShapeAndScaleIsLearnt) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const RandomKey key(seed, Stream::inputs);
    const std::size_t n_inputs = 1 + key[0].below(20);
    const Layout layout{
        {{"u", {{uniform_axis("x", n_inputs)}}}},
        {{uniform_axis("t", 1 + key[1].below(9)), uniform_axis("x", 1 + key[2].below(9))}}};
    const Matrix<double> map = random_matrix<double>(n_inputs, layout.n_outputs(), seed + 100);
    const auto draw = [&](std::uint64_t draws) {
      Samples samples{random_matrix<double>(60, n_inputs, draws), {}};
      samples.outputs = product(samples.inputs, map);
      for (double &value : samples.outputs)
        value = (value + 30) * std::pow(10., 8 * key[3].normal());
      return samples;
    };
    EXPECT_LT(mean_error(train_quietly(draw(200), layout, SmallBurgers::settings(20)), draw(300)),
              1e-4)
        << seed;
  }
}

} // namespace
} // namespace UQDeepONet
