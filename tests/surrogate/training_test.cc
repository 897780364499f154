#include <uqdeeponet/surrogate/training/batch_sampler.h>
#include <uqdeeponet/surrogate/training/tower_pass.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/random_task.h>

namespace UQDeepONet {
namespace {

std::vector<Shape> all_shapes() {
  std::vector<Shape> shapes;
  for (const Loss loss : {Loss::squared, Loss::norm}) {
    shapes.push_back({false, true, Sampler::pairs, loss});
    for (const bool aligned : {true, false})
      for (const Sampler sampler :
           {Sampler::pairs, Sampler::functions_by_points, Sampler::hierarchical})
        shapes.push_back(
            {true, aligned, sampler, loss, aligned ? Activation::relu : Activation::silu});
  }
  shapes.push_back({true, true, Sampler::pairs, Loss::squared, Activation::silu, 9, {}});
  // Too many points to tabulate the priors.
  shapes.push_back(
      {true, false, Sampler::pairs, Loss::squared, Activation::silu, max_tabulated_priors / 10});
  return shapes;
}

Matrix<double> random_weights(const Task &task, std::size_t n_members) {
  Matrix<double> weights = random_matrix<double>(n_members, task.n_parameters(), 5);
  scale(Span<double>(weights), 0.3);
  return weights;
}

Matrix<float> train_members(const Task &task, int n_members, const Resources &resources) {
  Progress silent;
  return train({task}, n_members, resources, silent)[0].rows;
}

using Training = OnEachExecutor;
ON_EACH_EXECUTOR(Training);

TEST_P(Training, GradientMatchesFiniteDifferences) {
  for (const Shape &shape : all_shapes()) {
    const Task task = random_task(shape);
    const auto n = static_cast<std::size_t>(task.n_parameters());
    const Matrix<double> weights = random_weights(task, 2);
    const Matrix<double> exact = loss_and_gradient(task, weights, GetParam());
    for (std::size_t i = 0; i < n; i += 3) {
      constexpr double step = 1e-6;
      const auto loss_at = [&](double change) {
        Matrix<double> moved = weights;
        moved(1, i) += change;
        return loss_and_gradient(task, moved, GetParam())(1, n);
      };
      ASSERT_NEAR(exact(1, i), (loss_at(step) - loss_at(-step)) / (2 * step),
                  1e-8 * (1 + exact(1, n)))
          << "parameter " << i;
    }
  }
}

TEST_P(Training, LossIsTheScaledSquareOfEquationEleven) {
  Task task = random_task({true, true, Sampler::pairs, Loss::squared, Activation::relu, 1});
  TrainingData data = *task.data;
  data.n_training = 1; // one function and one point: every batch is known
  task.data = std::make_shared<TrainingData>(data);
  const Matrix<float> weights(random_weights(task, 1).view());
  Matrix<float> priors(1, task.n_prior_parameters());
  task.prior_weights(0, priors);

  const auto perceptron = [](const NetworkShape &shape, const float *&next,
                             Span<const float> input) {
    std::vector<double> x(input.begin(), input.end());
    for (int l = 0; l < shape.n_layers(); ++l) {
      std::vector<double> y(shape.sizes[l + 1]);
      x.push_back(1);
      for (const double value : x)
        for (double &sum : y)
          sum += (l > 0 ? std::max(value, 0.) : value) * *next++;
      x = y;
    }
    return x;
  };
  const float *w = weights.data();
  const float *p = priors.data();
  const auto b = perceptron(task.branch.network, w, data.branch_inputs.row(0));
  const auto b_prior = perceptron(task.branch.prior, p, data.branch_inputs.row(0));
  const auto t = perceptron(task.trunk.network, w, data.trunk_inputs.row(0));
  const auto t_prior = perceptron(task.trunk.prior, p, data.trunk_inputs.row(0));
  double expected = 0;
  for (std::size_t c = 0; c < 2; ++c) {
    double value = 0;
    for (std::size_t k = 3 * c; k < 3 * c + 3; ++k)
      value += (b[k] + 0.7 * b_prior[k]) * (t[k] + 0.7 * t_prior[k]);
    expected += std::pow(data.error_weights(0, c) * (value - data.targets(0, c)), 2) / 2;
  }
  EXPECT_NEAR(
      loss_and_gradient(task, Matrix<double>(weights.view()), GetParam())(0, task.n_parameters()),
      expected, 1e-6 * expected);
}

TEST_P(Training, AdamsFirstStepIsTheRateAgainstTheGradientsSign) {
  Task task = random_task({});
  task.n_steps = 1;
  Matrix<float> start(1, task.n_parameters());
  task.initial_weights(0, start);
  const Matrix<double> gradient = loss_and_gradient(task, Matrix<double>(start.view()), GetParam());
  const Matrix<float> moved = train_members(task, 1, {GetParam()});
  for (std::size_t i = 0; i < start.size(); ++i)
    EXPECT_NEAR(moved(0, i) - start(0, i),
                -1e-3 * gradient(0, i) / (std::abs(gradient(0, i)) + 1e-8), 1e-6);
}

TEST_P(Training, MembersDependOnNeitherThreadsNorGroupsNorRanks) {
  Task task = random_task({true, true, Sampler::functions_by_points, Loss::norm});
  const Matrix<float> reference = train_members(task, 5, {GetParam()});
  const auto difference = [&](const Matrix<float> &rows) {
    return relative_error(Matrix<double>(rows.view()), Matrix<double>(reference.view()));
  };
  set_thread_limit(1);
  EXPECT_EQ(train_members(task, 5, {GetParam(), {}, 40000}), reference);
  set_thread_limit(0);

  Matrix<float> merged(5, reference.n_columns());
  for (unsigned rank = 0; rank < 7; ++rank) {
    const Matrix<float> part = train_members(task, 5, {GetParam(), {rank, 7}});
    for (std::size_t i = 0; i < merged.size(); ++i)
      merged.data()[i] += part.data()[i];
  }
  EXPECT_EQ(merged, reference);
  task.seed = 1;
  EXPECT_GT(difference(train_members(task, 5, {GetParam()})), 0.01);
}

TEST_P(Training, KeepsTheWeightsOfTheBestValidation) {
  Task task = random_task({false});
  task.optimizer = Optimizer::soap;
  task.rate.peak = 0.01;
  task.n_steps = 400;
  const TrainedMembers last{train_members(task, 1, {GetParam()})};
  task.keeps_best = true;
  const TrainedMembers best{train_members(task, 1, {GetParam()})};
  // Random targets can only be memorized.
  ASSERT_LT(best.best_step(0), 400);
  EXPECT_LT(best.validation_loss(0), last.validation_loss(0));
  task.keeps_best = false;
  task.n_steps = best.best_step(0);
  const TrainedMembers stopped{train_members(task, 1, {GetParam()})};
  EXPECT_EQ(Matrix<float>(stopped.weights()), Matrix<float>(best.weights()));
}

TEST(Executors, AgreeOnGradientsAndOnShortTrainings) {
  for (const Shape &shape : all_shapes()) {
    Task task = random_task(shape);
    const Matrix<double> weights = random_weights(task, 3);
    EXPECT_LT(relative_error(loss_and_gradient(task, weights, Schedule::lock_step),
                             loss_and_gradient(task, weights, Schedule::per_member)),
              1e-12);
    const TrainedMembers a{train_members(task, 3, {Schedule::lock_step})};
    const TrainedMembers b{train_members(task, 3, {Schedule::per_member})};
    EXPECT_LT(relative_error(Matrix<double>(a.weights()), Matrix<double>(b.weights())), 1e-4);
  }
}

TEST(Samplers, OnlyTheHierarchicalOneSharesPointsAmongMembers) {
  for (const Sampler sampler : {Sampler::functions_by_points, Sampler::hierarchical}) {
    const Task task = random_task({true, true, sampler, Loss::squared, Activation::relu, 1000});
    const auto batch_of = [&](int member, int step) {
      const BatchSampler batch = BatchSampler::make_training(task, {&member, 1, 1}, step);
      std::pair<std::vector<int>, std::vector<int>> functions_and_points;
      for (int row = 0; row < task.n_batch_points; ++row) {
        functions_and_points.first.push_back(batch.get_function(0, row));
        functions_and_points.second.push_back(batch.get_trunk_row(0, row));
      }
      return functions_and_points;
    };
    EXPECT_FALSE(batch_of(0, 0).first == batch_of(1, 0).first);
    EXPECT_FALSE(batch_of(0, 0).second == batch_of(0, 1).second);
    EXPECT_EQ(batch_of(0, 0).second == batch_of(1, 0).second, sampler == Sampler::hierarchical);
  }
}

TEST(LearningRate, DecaysContinuouslyOrAlongACosine) {
  EXPECT_NEAR(LearningRate().at(1500, 30000), 1e-3 * std::pow(0.9, 1.5), 1e-15);
  const LearningRate cosine{1, 0.9, 1000, true};
  EXPECT_LT(cosine.at(0, 4000), 0.01);
  EXPECT_NEAR(cosine.at(2000, 4000), 0.5, 1e-12);
  EXPECT_LT(cosine.at(3999, 4000), 1e-6);
}

} // namespace
} // namespace UQDeepONet
