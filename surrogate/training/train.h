#pragma once

#include <uqdeeponet/surrogate/base/progress.h>
#include <uqdeeponet/surrogate/training/checkpoints.h>
#include <uqdeeponet/surrogate/training/task.h>

#include <functional>

namespace UQDeepONet {

/// How members are scheduled. `automatic` is lock step on a GPU and per member otherwise.
enum class Schedule { automatic, per_member, lock_step };

/// The processes that train one ensemble together. Each calls the same functions in the same order.
struct Team {
  unsigned rank = 0;
  unsigned size = 1;
  /// Collective. Each number is zero on all ranks but one; afterwards all have that one's bits.
  std::function<void(Span<float>)> merge = [](Span<float>) {};
};

/// Where and how training runs. None of it changes the result beyond rounding.
struct Resources {
  Schedule schedule = Schedule::automatic;
  Team team = {};
  /// What one lock-step group may allocate; 0 means most of the device's free memory.
  std::size_t group_bytes = 0;
  const Checkpoints *checkpoints = nullptr;
};

/// One row per member: its parameters, then the training and the validation loss at each check,
/// then the validation loss of those parameters, then the step that reached it.
struct TrainedMembers {
  static constexpr int n_validation_checks = 20;
  static constexpr int n_extras = 2 * n_validation_checks + 2;

  /// The steps that precede a validation check, of which the first is 0.
  static int steps_before(int check, int n_steps) {
    return static_cast<int>(static_cast<long>(n_steps) * (check + 1) / n_validation_checks);
  }

  Matrix<float> rows;

  MatrixView<const float> weights() const {
    return rows.view().columns(0, rows.n_columns() - n_extras);
  }
  MatrixView<const float> losses() const {
    return rows.view().columns(rows.n_columns() - n_extras, n_extras - 2);
  }
  double validation_loss(std::size_t member) const { return rows(member, rows.n_columns() - 2); }
  int best_step(std::size_t member) const {
    return static_cast<int>(rows(member, rows.n_columns() - 1));
  }
};

/// Trains members 0, ..., n_members - 1 of each task. Collective over the team. A member that
/// diverged has a loss that is not finite.
std::vector<TrainedMembers> train(const std::vector<Task> &tasks, int n_members,
                                  const Resources &resources, Progress &progress,
                                  const std::string &stage = "Training");

/// In double precision, on the first training batch. Row m of `weights` is member m's, and row m of
/// the result holds its gradient and then its loss.
Matrix<double> loss_and_gradient(const Task &task, MatrixView<const double> weights,
                                 Schedule schedule);

} // namespace UQDeepONet
