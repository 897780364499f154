// Whole training steps with the GPU's kernels under emulation, against the CPU.

#include <uqdeeponet/surrogate/training/group_trainer.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/gpu_emulator.h>
#include <uqdeeponet/tests/support/random_task.h>

namespace UQDeepONet {
namespace {

struct FirstStep {
  /// Compares Adam's first moment, which is proportional to the gradient, with double precision.
  FirstStep(const Task &task, int n_multiprocessors) {
    constexpr int n_members = 2;
    const std::size_t n = task.n_parameters();
    EmulatedExecutor executor(n_members, task.allow_tf32);
    executor.limits.n_multiprocessors = n_multiprocessors;
    GroupTrainer<EmulatedExecutor> trainer(executor, list_members(task, n_members));
    Matrix<float> start(n_members, n);
    executor.download(trainer.weights, start.view());
    const Matrix<double> expected =
        loss_and_gradient(task, Matrix<double>(start.view()), Schedule::per_member);

    executor.n_launches = 0;
    trainer.take_step(0);
    n_launches = executor.n_launches;
    for (int m = 0; m < n_members; ++m) {
      Matrix<double> gradient(trainer.adam.first_moment.of_member(m));
      scale(Span<double>(gradient), 1 / (1. - 0.9F));
      EXPECT_TRUE(all_finite(gradient));
      gradient_error = std::max(gradient_error, relative_error(gradient, expected.row(m).first(n)));
      const Span<float> losses = trainer.objective.terms.losses.of_member(m).row(0);
      const double loss = std::ranges::fold_left(losses, 0., std::plus()) / task.n_batch_functions;
      EXPECT_NEAR(loss / expected(m, n), 1, task.allow_tf32 ? 2e-3 : 1e-5);
      for (int i = 0; i < to_int(n); ++i)
        move_error = std::max(move_error,
                              std::abs(trainer.weights(m, i) - start(m, i) +
                                       1e-3 * gradient(0, i) / (std::abs(gradient(0, i)) + 1e-8)));
    }
  }

  double gradient_error = 0;
  double move_error = 0;
  int n_launches = 0;
};

TEST(EmulatedStep, GradientMatchesDoublePrecision) {
  for (const Shape &shape : {Shape{false, true, Sampler::pairs, Loss::norm},
                             Shape{true, true, Sampler::pairs, Loss::squared, Activation::relu},
                             Shape{true, true, Sampler::functions_by_points},
                             Shape{true, false, Sampler::hierarchical}}) {
    const FirstStep step(random_task(shape), 132);
    EXPECT_LT(step.gradient_error, 1e-5);
    EXPECT_LT(step.move_error, 1e-6);
  }
}

TEST(EmulatedStep, SoapTrainsLikeTheCpu) {
  const Task task = make_soap_task({12, 9}, 4);
  Progress silent;
  EmulatedExecutor executor(1);
  const TrainedMembers emulated{
      GroupTrainer<EmulatedExecutor>(executor, list_members(task, 1)).run(silent)};
  const TrainedMembers expected = train({task}, 1, {Schedule::per_member}, silent)[0];
  EXPECT_NEAR(emulated.validation_loss(0) / expected.validation_loss(0), 1, 0.02);
  EXPECT_LT(expected.validation_loss(0), 0.9 * expected.losses()(0, 1));
}

TEST(EmulatedStep, PaperShapeMatchesDoublePrecisionInTf32) {
  // One multiprocessor makes the products take large tiles.
  for (const int n_multiprocessors : {1, 132}) {
    const FirstStep step(make_paper_task(101, 70), n_multiprocessors);
    EXPECT_EQ(step.n_launches, 8);
    // Rounding switches a few ReLU units, which matters more than the rounding itself.
    EXPECT_LT(step.gradient_error, 0.03);
    EXPECT_LT(step.move_error, 1e-6);
  }
}

} // namespace
} // namespace UQDeepONet
