// The paper recipe lets NVIDIA GPUs multiply in TF32. This imitates that on the host.

#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/surrogate/kernels/cpu_executor.h>
#include <uqdeeponet/surrogate/recipes/plan.h>
#include <uqdeeponet/surrogate/training/group_trainer.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/problems.h>

#include <bit>

namespace UQDeepONet {
namespace {

struct Tf32Executor : CpuExecutor {
  /// Truncates to 10 bits of mantissa, which is no better than any rounding.
  static Matrix<float> truncated(Batch<const float> batch) {
    Matrix<float> matrix(batch.of_member(0));
    for (float &value : matrix)
      value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xffffe000U);
    return matrix;
  }

  template <class Store>
  void multiply(const char *label, const std::vector<Gemm<float, Store>> &group) {
    for (Gemm<float, Store> gemm : group) {
      const Matrix<float> a = truncated(gemm.arguments.a.table);
      const Matrix<float> b = truncated(gemm.arguments.b);
      gemm.arguments.a = shared_batch(a.view());
      gemm.arguments.b = shared_batch(b.view());
      CpuExecutor::multiply(label, std::vector{gemm});
    }
  }
};

/// In double precision, as the model will be used without TF32; on a large batch.
template <class Executor>
double loss_after_training(const Task &task) {
  constexpr std::size_t n_members = 6;
  TrainedMembers members{Matrix<float>(n_members, task.n_parameters() + TrainedMembers::n_extras)};
  parallel_for("members", n_members, [&](std::size_t m) {
    Executor executor;
    Progress silent;
    const GroupMember member{&task, to_int(m)};
    assign(members.rows.view().rows(m, 1),
           GroupTrainer<Executor>(executor, {&member, 1}).run(silent).view());
  });
  Task large = task;
  large.n_batch_functions = 8192;
  const Matrix<double> result =
      loss_and_gradient(large, Matrix<double>(members.weights()), Schedule::per_member);
  double sum = 0;
  for (std::size_t m = 0; m < n_members; ++m)
    sum += result(m, task.n_parameters());
  return sum / n_members;
}

TEST(Tf32, CostsThePaperRecipeNoAccuracy) {
  const Antiderivative equation({30});
  const Samples samples =
      solve_samples(equation, GaussianProcess({}, sensors_of(equation)), 300, 1);
  const Layout layout = equation.layout();
  SurrogateSettings settings;
  settings.recipe = Recipe::paper;
  settings.width = 32;
  settings.batch_size = 64;
  settings.iterations = 6000;
  settings.decay_steps = 200;
  const TrainingSet set(samples, layout, settings);
  Progress silent;
  const Task task = Planner(set, settings).choose({}, silent).task;
  ASSERT_TRUE(task.allow_tf32);

  const double full = loss_after_training<CpuExecutor>(task);
  EXPECT_LT(full, 0.003);
  EXPECT_LT(loss_after_training<Tf32Executor>(task), 1.1 * full);
}

} // namespace
} // namespace UQDeepONet
