#pragma once

// The training loop, written once for all executors.

#include <uqdeeponet/surrogate/base/progress.h>
#include <uqdeeponet/surrogate/training/objective.h>
#include <uqdeeponet/surrogate/training/soap.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet {

/// Moves the mean of `losses`, which hold sums over `n_batches`, to `result`, and clears them.
struct MeanLossKernel {
  template <class Lanes>
  UQDEEPONET_HOST_DEVICE void operator()(int m, int /*row*/, const Lanes &lanes) const {
    float *const values = &losses(m, 0);
    const auto sum = lanes.template sum<float>(losses.n_columns, [=](int i) { return values[i]; });
    lanes.for_each(losses.n_columns, [=](int i) { values[i] = 0; });
    lanes.run_once([&] {
      result(m, 0) = sum / (static_cast<float>(n_batches) * static_cast<float>(losses.n_columns));
    });
  }

  Batch<float> losses;
  Batch<float> result;
  int n_batches;
};

/// Trains the executor's members. All is public because nvcc allows device lambdas in public
/// functions alone.
template <class Executor>
struct GroupTrainer {
  GroupTrainer(Executor &group_executor, MemberGroup group)
      : executor(group_executor), task(*group[0].task),
        weights(upload_members<float>(executor, group, 1, task.n_parameters(),
                                      [](const GroupMember &member, Span<float> values) {
                                        member.task->initial_weights(member.index, values);
                                      })),
        best(executor.template allocate<float>(1, task.n_parameters() + TrainedMembers::n_extras)),
        has_improved(executor.template allocate<int>(1, 1)), objective(executor, group, weights),
        adam(executor, group, weights) {
    if (task.optimizer == Optimizer::soap)
      soap.emplace(executor, task);
  }

  /// Returns one row of TrainedMembers per member. A checkpoint holds those rows once they are
  /// finished, and before that the state.
  Matrix<float> run(Progress &progress, const CheckpointHandle &checkpoint = {}) {
    Matrix<float> results(executor.n_members(), best.n_columns);
    const Checkpoints *const store = checkpoint.store;
    if (const std::vector<float> saved =
            store != nullptr ? store->load(checkpoint.key) : std::vector<float>();
        saved.size() == results.size()) {
      std::ranges::copy(saved, results.begin());
      progress.advance(static_cast<double>(task.n_steps) * executor.n_members());
      return results;
    } else if (!saved.empty())
      restore_state(saved);
    progress.advance(static_cast<double>(next_step) * executor.n_members());

    Stopwatch since_save;
    train(progress, [&](bool is_stopping) {
      if (store != nullptr &&
          (is_stopping || since_save.seconds() >= store->seconds_between_saves())) {
        store->save(checkpoint.key, get_state());
        since_save = {};
      }
    });
    executor.download(best, results.view());
    if (store != nullptr)
      store->save(checkpoint.key, results);
    return results;
  }

  /// Calls `offer_save` periodically, and with true before it lets `progress` stop it.
  void train(Progress &progress, const std::function<void(bool)> &offer_save) {
    constexpr int report_period = 50;
    for (; next_check < TrainedMembers::n_validation_checks; ++next_check) {
      const int end = TrainedMembers::steps_before(next_check, task.n_steps);
      while (next_step < end) {
        const int count = std::min(report_period, end - next_step);
        for (int i = 0; i < count; ++i)
          take_step(next_step++);
        progress.advance(static_cast<double>(count) * executor.n_members());
        try {
          progress.allow_stop();
        } catch (...) {
          offer_save(true);
          throw;
        }
        offer_save(false);
      }
      record_loss(2 * next_check, end - TrainedMembers::steps_before(next_check - 1, task.n_steps));
      keep_if_best(end, next_check);
    }
  }

  /// Calls `visit(batch, offset, shape)` for all that one step hands to the next, and returns the
  /// size of a state: the validation index, the step, and then those batches.
  template <class Visit>
  std::size_t for_each_state_part(const Visit &visit) {
    std::vector<Batch<float>> parts = {weights, best, objective.terms.losses, adam.first_moment,
                                       adam.second_moment};
    if (soap)
      soap->append_state(parts);
    std::size_t size = 2;
    for (const Batch<float> &part : parts) {
      const std::size_t height = static_cast<std::size_t>(executor.n_members()) * part.n_rows;
      const auto width = static_cast<std::size_t>(part.n_columns);
      visit(part, size, MatrixView<float>{nullptr, height, width, width});
      size += height * width;
    }
    return size;
  }

  std::vector<float> get_state() {
    // Single precision holds every step that the settings allow.
    std::vector<float> state = {static_cast<float>(next_check), static_cast<float>(next_step)};
    state.resize(for_each_state_part([](auto...) {}));
    for_each_state_part([&](Batch<float> part, std::size_t offset, MatrixView<float> to) {
      to.data = &state[offset];
      executor.download(part, to);
    });
    return state;
  }

  void restore_state(const std::vector<float> &state) {
    if (state.size() != for_each_state_part([](auto...) {}))
      return;
    next_check = static_cast<int>(state[0]);
    next_step = static_cast<int>(state[1]);
    for_each_state_part([&](Batch<float> part, std::size_t offset, MatrixView<const float> from) {
      from.data = &state[offset];
      executor.upload(from, part);
    });
  }

  void take_step(int step) {
    adam.begin_step(step);
    objective.evaluate_loss(objective.get_training_sampler(step));
    objective.propagate_gradient([&](const std::vector<GradientProduct<float>> &products) {
      if (soap)
        soap->update(step, adam, products);
      else
        adam.update(executor, products);
    });
  }

  /// Moves the mean loss of the last `n_batches` to the extra at `index`.
  void record_loss(int index, int n_batches) {
    executor.for_each_row("mean loss", 1,
                          MeanLossKernel{objective.terms.losses,
                                         best.columns(weights.n_columns + index, 1),
                                         std::max(n_batches, 1)});
  }

  void keep_if_best(int step, int check) {
    // With a learned trunk a batch sees only some points of each function.
    const int n_rounds = task.trunk.empty() || !task.keeps_best ? 1 : 8;
    const int n_batches =
        n_rounds * to_int(divide_up(task.data->n_validation(), task.n_batch_functions));
    for (int index = 0; index < n_batches; ++index)
      objective.evaluate_loss(objective.get_validation_sampler(index));
    record_loss(2 * check + 1, n_batches);

    const Batch<const float> current = weights;
    const Batch<float> kept = best;
    const Batch<int> is_better = has_improved;
    const int n = weights.n_columns;
    const int least = n + 2 * TrainedMembers::n_validation_checks;
    const bool keeps_any = check == 0 || !task.keeps_best;
    executor.for_each(
        "compare losses", 1, 1, UQDEEPONET_LAMBDA(int m, int, int) {
          const float loss = kept(m, n + 2 * check + 1);
          is_better(m, 0) = keeps_any || loss < kept(m, least) ? 1 : 0;
          if (is_better(m, 0) == 1) {
            kept(m, least) = loss;
            kept(m, least + 1) = static_cast<float>(step);
          }
        });
    executor.for_each(
        "keep weights", 1, n, UQDEEPONET_LAMBDA(int m, int, int i) {
          kept(m, i) = is_better(m, 0) == 1 ? current(m, i) : kept(m, i);
        });
  }

  Executor &executor;
  const Task &task;
  Batch<float> weights;
  Batch<float> best;
  Batch<int> has_improved;
  Objective<float, Executor> objective;
  Adam adam;
  std::optional<Soap<Executor>> soap;
  int next_check = 0;
  int next_step = 0;
};

} // namespace UQDeepONet
