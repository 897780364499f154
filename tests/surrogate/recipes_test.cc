#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/surrogate/recipes/found_symmetries.h>
#include <uqdeeponet/surrogate/recipes/plan.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/small_burgers.h>

namespace UQDeepONet {
namespace {

/// Two input functions, one of them a single number, and two components 1e12 apart.
struct TwoByTwo {
  Points line{{uniform_axis("x", 12)}};

  Layout layout() const { return {{{"u", line}, {"a", {}}}, line, {"large", "small"}}; }

  void draw(RandomKey key, Span<double> input) const {
    GaussianProcess({0.7}, line).draw(key[0], input.subspan(0, 12));
    input[12] = 1000 + 200 * key[1].uniform();
  }

  static void solve(Span<const double> input, Span<double> output) {
    for (std::size_t i = 0; i < 12; ++i) {
      output[i] = 1e6 * input[12] / 1000 * (3 + input[i]);
      output[12 + i] = 1e-6 * (2 + std::tanh(input[11 - i]));
    }
  }
};

using Recipes = OnEachExecutor;
ON_EACH_EXECUTOR(Recipes);

TEST_P(Recipes, DefaultBeatsItsLinearTermAndGainsFromSymmetries) {
  const SmallBurgers problem;
  const auto error_with = [&](int n_steps, bool symmetries) {
    SurrogateSettings settings = SmallBurgers::settings(n_steps);
    settings.use_symmetries = symmetries;
    return mean_error(train_quietly(problem.training, problem.layout, settings, {GetParam()}),
                      problem.test);
  };
  const double error = error_with(600, true);
  EXPECT_LT(error, 0.004);
  EXPECT_LT(error, error_with(1, true) / 5);
  EXPECT_LT(error, error_with(600, false) / 2);
}

TEST_P(Recipes, SoapBeatsAdam) {
  const SmallBurgers problem;
  SurrogateSettings settings = SmallBurgers::settings(600);
  settings.ensemble_size = 2;
  settings.width = 64;
  settings.depth = 4;
  settings.batch_size = 128;
  const double soap = mean_error(
      train_quietly(problem.training, problem.layout, settings, {GetParam()}), problem.test);
  settings.optimizer = Optimizer::adam;
  EXPECT_LT(soap, 0.8 * mean_error(
                            train_quietly(problem.training, problem.layout, settings, {GetParam()}),
                            problem.test));
}

TEST_P(Recipes, PaperLearnsTheAntiderivativeWithEverySampler) {
  const Antiderivative equation({20});
  const GaussianProcess field({0.2, -1, 1}, sensors_of(equation));
  SurrogateSettings settings = SmallBurgers::settings(2500);
  settings.recipe = Recipe::paper;
  settings.batch_points = 8;
  for (const Sampler sampler :
       {Sampler::pairs, Sampler::functions_by_points, Sampler::hierarchical}) {
    settings.sampler = sampler;
    const Model model = train_quietly(solve_samples(equation, field, 300, 1), equation.layout(),
                                      settings, {GetParam()});
    EXPECT_LT(mean_error(model, solve_samples(equation, field, 100, 2)), 0.15);
  }
}

TEST_P(Recipes, SeveralFunctionsAndComponentsOfAnyScale) {
  const TwoByTwo problem;
  SurrogateSettings settings = SmallBurgers::settings(1500);
  for (const Trunk trunk : {Trunk::pod, Trunk::learned}) {
    settings.trunk = trunk;
    const Model model = train_quietly(solve_samples(problem, problem, 300, 1), problem.layout(),
                                      settings, {GetParam()});
    EXPECT_LT(mean_error(model, solve_samples(problem, problem, 100, 2)), 0.02);
  }
}

TEST_P(Recipes, UnalignedSamplesTrainALearnedTrunk) {
  const Antiderivative equation({40});
  const GaussianProcess field({0.4}, sensors_of(equation));
  const Samples full = solve_samples(equation, field, 400, 1);
  Samples sparse{full.inputs, Matrix<double>(400, 8), Matrix<double>(400, 8)};
  for (std::size_t i = 0; i < 400; ++i)
    for (std::size_t j = 0; j < 8; ++j) {
      const int point = RandomKey(3, Stream::inputs)[i][j].below(40);
      sparse.points(i, j) = point / 39.;
      sparse.outputs(i, j) = full.outputs(i, point);
    }
  SurrogateSettings settings = SmallBurgers::settings(1000);
  settings.batch_points = 4;
  EXPECT_LT(mean_error(train_quietly(sparse, equation.layout(), settings, {GetParam()}),
                       solve_samples(equation, field, 100, 2)),
            0.04);
  settings.trunk = Trunk::pod;
  EXPECT_ERROR(train_quietly(sparse, equation.layout(), settings), "share their points");
}

TEST(Recipe, OneSeedGivesOneModelOnOneAndTwoThreads) {
  const SmallBurgers problem;
  for (const Recipe recipe : {Recipe::standard, Recipe::paper}) {
    SurrogateSettings settings = SmallBurgers::settings(100);
    settings.recipe = recipe;
    settings.width = 128; // wide enough for a BLAS to want threads
    settings.batch_size = 256;
    const auto on_threads = [&](unsigned n) {
      set_thread_limit(n);
      return train_quietly(problem.training, problem.layout, settings, {Schedule::per_member});
    };
    const Model two = on_threads(2);
    const Model one = on_threads(1);
    set_thread_limit(0);
    EXPECT_EQ(one.branch.weights, two.branch.weights);
    EXPECT_EQ(one.trunk.weights, two.trunk.weights);
    EXPECT_EQ(one.components[0].basis.modes, two.components[0].basis.modes);
  }
}

TEST(Recipe, ScaledLossHelpsSmallOutputs) {
  const Antiderivative equation({20});
  const Samples training =
      solve_samples(equation, GaussianProcess({0.2, -2, 2}, sensors_of(equation)), 400, 1);
  const Samples small =
      solve_samples(equation, GaussianProcess({0.2, -2, -2}, sensors_of(equation)), 100, 2);
  SurrogateSettings settings = SmallBurgers::settings(3000);
  settings.recipe = Recipe::paper;
  const double scaled = mean_error(train_quietly(training, equation.layout(), settings), small);
  settings.scaled_loss = false;
  EXPECT_LT(scaled, 0.7 * mean_error(train_quietly(training, equation.layout(), settings), small));
}

TEST(Recipe, ValidationStopsEarlyOnNoiseAndNotOnCleanData) {
  SmallBurgers problem;
  SurrogateSettings settings = SmallBurgers::settings();
  settings.iterations.reset();
  problem.layout.symmetries.clear();
  const auto steps_chosen = [&] {
    Progress silent;
    const TrainingSet set(problem.training, problem.layout, settings);
    return Planner(set, settings).choose({}, silent).task.n_steps;
  };
  const int clean = steps_chosen();
  const Matrix<double> noise = random_matrix<double>(200, problem.layout.n_outputs(), 9);
  for (std::size_t i = 0; i < noise.size(); ++i)
    problem.training.outputs.data()[i] += 0.05 * noise.data()[i];
  EXPECT_LT(2 * steps_chosen(), clean);
}

TEST(Recipe, FindsTheSymmetriesOfDataAndInventsNone) {
  const Points ring{{uniform_axis("x", 8)}};
  const Layout layout{{{"u", ring}}, ring};
  const auto solved = [](std::uint64_t seed, double tilt) {
    Samples samples{random_matrix<double>(80, 8, seed), Matrix<double>(80, 8)};
    for (std::size_t i = 0; i < samples.inputs.size(); ++i)
      samples.outputs.data()[i] =
          std::exp(0.5 * samples.inputs.data()[i]) + tilt * static_cast<double>(i % 8);
    return samples;
  };
  const SurrogateSettings settings = SmallBurgers::settings(600);
  Progress silent;
  const auto find_and_train = [&](double tilt) {
    return build_model_finding_symmetries(solved(1, tilt), layout, settings, {}, silent);
  };
  EXPECT_LT(mean_error(find_and_train(0), solved(2, 0)),
            0.5 * mean_error(train_quietly(solved(1, 0), layout, settings), solved(2, 0)));
  EXPECT_EQ(find_and_train(1).branch.weights,
            train_quietly(solved(1, 1), layout, settings).branch.weights);
}

TEST(Recipe, NamesWhatIsWrong) {
  SmallBurgers problem;
  SurrogateSettings settings = SmallBurgers::settings(50);
  settings.recipe = Recipe::paper;
  settings.learning_rate = 1e30;
  EXPECT_ERROR(train_quietly(problem.training, problem.layout, settings), "diverged");
  problem.training.outputs(7, 3) = std::nan("");
  EXPECT_ERROR(train_quietly(problem.training, problem.layout, settings), "Sample 7");
  problem.training.inputs.resize_rows(3);
  EXPECT_ERROR(train_quietly(problem.training, problem.layout, settings), "at least 4 samples");
}

TEST(TrunkFeatures, AreThoseOfEquationSeventeen) {
  const std::vector<double> y = {0.3};
  const Matrix<float> features = TrunkFeatures{{0}, {1}, 2}(as_row(Span<const double>(y)));
  const std::vector<double> expected = {0.3, std::sin(0.6 * pi), std::cos(0.6 * pi),
                                        std::sin(1.2 * pi), std::cos(1.2 * pi)};
  ASSERT_EQ(features.size(), expected.size());
  EXPECT_LT(relative_error(Matrix<double>(features.view()), expected), 1e-7);
}

} // namespace
} // namespace UQDeepONet
