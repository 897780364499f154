// KokkosExecutor, on a GPU where the build has one: results against the CPU's, and operation
// counts.

#include <uqdeeponet/surrogate/kernels/operation_counts.h>
#include <uqdeeponet/surrogate/reduction/device_products.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/random_task.h>

namespace UQDeepONet {
namespace {

std::vector<TrainedMembers> train_on(Schedule schedule, const std::vector<Task> &tasks,
                                     int n_members) {
  Progress silent;
  return train(tasks, n_members, {schedule}, silent);
}

OperationCounts count_operations(const std::vector<Task> &tasks, int n_members) {
  get_operation_counts() = {};
  train_on(Schedule::lock_step, tasks, n_members);
  return get_operation_counts();
}

/// What a training gains when it takes step `step` too.
OperationCounts count_step_operations(Task task, int step) {
  task.n_steps = step;
  const OperationCounts before = count_operations({task}, 2);
  ++task.n_steps;
  const OperationCounts after = count_operations({task}, 2);
  return {after.n_launches - before.n_launches, after.n_qr_launches - before.n_qr_launches,
          after.n_copies - before.n_copies};
}

/// The change of the weights in training.
Matrix<double> get_moves(const Task &task, const TrainedMembers &trained) {
  Matrix<double> moves(trained.weights());
  std::vector<float> start(moves.n_columns());
  for (std::size_t m = 0; m < moves.n_rows(); ++m) {
    task.initial_weights(to_int(m), start);
    std::ranges::transform(moves.row(m), start, moves.row(m).begin(), std::minus());
  }
  return moves;
}

double compare_moves(const Task &task, int n_members) {
  return relative_error(get_moves(task, train_on(Schedule::lock_step, {task}, n_members)[0]),
                        get_moves(task, train_on(Schedule::per_member, {task}, n_members)[0]));
}

TEST(LockStep, DefaultRecipeTakesAtMostTwentyLaunchesPerStep) {
  Task task =
      random_task({false, true, Sampler::pairs, Loss::norm, Activation::silu, 9, {7, 7, 7, 7}});
  task.optimizer = Optimizer::soap;
  const OperationCounts ordinary = count_step_operations(task, 22);
  EXPECT_EQ(ordinary.n_launches, 16);
  EXPECT_EQ(ordinary.n_qr_launches, 0);
  EXPECT_EQ(ordinary.n_copies, 0);
  const OperationCounts refresh = count_step_operations(task, 30);
  EXPECT_EQ(refresh.n_launches, 20);
  EXPECT_EQ(refresh.n_qr_launches, 1);
  EXPECT_EQ(refresh.n_copies, 0);
}

TEST(LockStep, LearnedTrunkTakesAtMostTwentyLaunchesBetweenRefreshes) {
  for (const bool aligned : {true, false}) {
    Task task = random_task({true,
                             aligned,
                             Sampler::functions_by_points,
                             Loss::norm,
                             Activation::silu,
                             9,
                             {7, 7, 7, 7}});
    task.optimizer = Optimizer::soap;
    EXPECT_EQ(count_step_operations(task, 22).n_launches, aligned ? 18 : 16);
    const OperationCounts refresh = count_step_operations(task, 30);
    EXPECT_EQ(refresh.n_launches, aligned ? 22 : 20);
    EXPECT_EQ(refresh.n_qr_launches, 1);
  }
}

TEST(LockStep, PaperRecipeTakesEightLaunchesPerStep) {
  const Task task = random_task({true, true, Sampler::pairs, Loss::squared, Activation::relu});
  EXPECT_EQ(count_step_operations(task, 20).n_launches, 8);
}

TEST(LockStep, LaunchesAndCopiesDoNotDependOnTheMemberCount) {
  const Task task = make_soap_task({7, 9}, 1);
  const OperationCounts few = count_operations({task}, 2);
  const OperationCounts many = count_operations({task}, 9);
  EXPECT_EQ(many.n_launches, few.n_launches);
  EXPECT_EQ(many.n_copies, few.n_copies);
}

TEST(LockStep, PilotsTrainInOneGroupAsTheyWouldAlone) {
  std::vector<Task> pilots(4, make_soap_task({7, 9}, 1));
  for (std::size_t i = 1; i < pilots.size(); ++i) {
    const auto data = std::make_shared<TrainingData>(*pilots[0].data);
    scale(Span<float>(data->branch_inputs), 1. / static_cast<double>(i + 1));
    data->targets(0, 0) += static_cast<float>(i);
    pilots[i].data = data;
    pilots[i].weight_decay = static_cast<double>(i);
    pilots[i].branch.prior_scale = 0.1F * static_cast<float>(i);
  }
  EXPECT_EQ(count_operations(pilots, 1).n_launches, count_operations({pilots[0]}, 1).n_launches);

  // This one cannot join the others.
  pilots.push_back(make_soap_task({7, 10}, 1));
  const std::vector<TrainedMembers> together = train_on(Schedule::lock_step, pilots, 1);
  for (std::size_t i = 0; i < pilots.size(); ++i)
    EXPECT_EQ(together[i].rows, train_on(Schedule::lock_step, {pilots[i]}, 1)[0].rows);
}

TEST(LockStep, AdamAgreesWithTheCpuOnSeveralTiles) {
  Task task = make_soap_task({70, 133}, 1);
  task.optimizer = Optimizer::adam;
  task.rate.peak = 1e-3;
  task.weight_decay = 1;
  // A GPU takes small tiles for one member, and large ones for many.
  for (const int n_members : {1, has_gpu() ? 160 : 2})
    EXPECT_LT(compare_moves(task, n_members), 1e-3);
}

TEST(LockStep, SoapReachesTheLossOfTheCpu) {
  // Layers with two rotated sides, with either one, and with none.
  const Task task = make_soap_task({20, 161, 161}, 10);
  const auto get_loss = [&](Schedule schedule) {
    return train_on(schedule, {task}, 1)[0].validation_loss(0);
  };
  EXPECT_NEAR(get_loss(Schedule::lock_step) / get_loss(Schedule::per_member), 1, 0.15);
}

TEST(LockStep, PaperShapeAgreesWithTheCpu) {
  Task task = make_paper_task(101, 150);
  task.n_steps = 5;
  // Adam normalizes each gradient, so that reduced precision shows in the smallest ones.
  EXPECT_LT(compare_moves(task, 2), has_gpu() ? 0.1 : 1e-3);
}

TEST(LockStep, ReductionPassesAgreeWithTheCpu) {
  const Matrix<double> rows = random_matrix<double>(45, 33, 1);
  RowSource source = make_rows(45, 33, [&](std::size_t i, Span<double> values) {
    std::ranges::copy(rows.row(i), values.begin());
  });
  source.block_size = 16;
  const Matrix<double> basis = random_matrix<double>(7, 33, 2);
  EXPECT_LT(relative_error(internal::project_on_device(source, basis),
                           product(rows, basis, Transpose::right)),
            1e-14);
  const Matrix<double> weights = random_matrix<double>(7, 45, 3);
  EXPECT_LT(relative_error(internal::combine_on_device(source, weights), product(weights, rows)),
            1e-14);
}

} // namespace
} // namespace UQDeepONet
