#pragma once

// The members that one executor trains, and their data in its memory.

#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/kernels/batch.h>
#include <uqdeeponet/surrogate/training/task.h>

namespace UQDeepONet {

struct GroupMember {
  const Task *task;
  /// The member's index in its task's ensemble.
  int index;
};

/// Any two of the members' tasks satisfy Task::can_share_group.
using MemberGroup = std::span<const GroupMember>;

/// Members 0, ..., n_members - 1 of a task.
inline std::vector<GroupMember> list_members(const Task &task, int n_members) {
  std::vector<GroupMember> members(n_members);
  for (int index = 0; index < n_members; ++index)
    members[index] = {&task, index};
  return members;
}

/// A batch of `n_rows` x `n_columns` values that `fill(member, values)` makes, in one copy.
template <class T, class Executor, class Fill>
Batch<T> upload_members(Executor &executor, MemberGroup group, std::size_t n_rows,
                        std::size_t n_columns, const Fill &fill) {
  Matrix<T> host(group.size() * n_rows, n_columns);
  parallel_for("member values", group.size(), [&](std::size_t m) {
    fill(group[m], Span<T>(host).subspan(m * n_rows * n_columns, n_rows * n_columns));
  });
  const Batch<T> batch = executor.template allocate<T>(to_int(n_rows), to_int(n_columns));
  executor.template upload<T>(host, batch);
  return batch;
}

/// One table of the training data: shared if it is the same for all members.
template <class T, class Executor>
Batch<const T> upload_table(Executor &executor, MemberGroup group,
                            Matrix<float> TrainingData::*table) {
  const auto get_table = [table](const GroupMember &member) -> const Matrix<float> & {
    return member.task->data.get()->*table;
  };
  const Matrix<float> &first = get_table(group[0]);
  if constexpr (std::same_as<T, float>)
    if (std::ranges::all_of(group, [&](const GroupMember &member) {
          return &get_table(member) == &first || get_table(member) == first;
        }))
      return executor.share(first.view());
  return upload_members<T>(executor, group, first.n_rows(), first.n_columns(),
                           [&](const GroupMember &member, Span<T> values) {
                             std::ranges::copy(get_table(member), values.begin());
                           });
}

/// The priors' parameters, with each prior scale folded into its last layer.
template <class T, class Executor>
Batch<T> upload_priors(Executor &executor, MemberGroup group) {
  return upload_members<T>(
      executor, group, 1, group[0].task->n_prior_parameters(),
      [](const GroupMember &member, Span<T> values) {
        std::vector<float> drawn(values.size());
        member.task->prior_weights(member.index, drawn);
        std::ranges::copy(drawn, values.begin());
        for (const TowerShape *tower : {&member.task->branch, &member.task->trunk}) {
          const NetworkShape &prior = tower->prior;
          for (int i = prior.weights_offset(prior.n_layers() - 1); i < prior.n_parameters(); ++i)
            values[i] *= tower->prior_scale;
          values = values.subspan(prior.n_parameters());
        }
      });
}

} // namespace UQDeepONet
