#include <uqdeeponet/surrogate/kernels/cpu_executor.h>
#include <uqdeeponet/surrogate/training/group_gradient.h>
#include <uqdeeponet/surrogate/training/group_trainer.h>
#include <uqdeeponet/surrogate/training/lock_step.h>

namespace UQDeepONet {
namespace {

bool is_lock_step(Schedule schedule) {
  return schedule == Schedule::lock_step || (schedule == Schedule::automatic && has_gpu());
}

/// Splits the members into groups that can advance together and fit the device. Only tasks of one
/// member share a group, because their members then need a copy of the data each.
std::vector<MemberGroup> form_groups(MemberGroup members, bool mixes_tasks,
                                     std::size_t group_bytes) {
  std::vector<MemberGroup> groups;
  while (!members.empty()) {
    const Task &task = *members[0].task;
    const auto end = std::ranges::find_if_not(members, [&](const GroupMember &member) {
      return member.task == &task || (mixes_tasks && task.can_share_group(*member.task));
    });
    const MemberGroup compatible(members.begin(), end);
    const std::size_t n = compatible.size();
    const std::size_t size =
        divide_up(n, divide_up(n, internal::get_max_group_size(compatible, group_bytes)));
    for (std::size_t first = 0; first < n; first += size)
      groups.push_back(compatible.subspan(first, std::min(size, n - first)));
    members = members.subspan(n);
  }
  return groups;
}

} // namespace

std::vector<TrainedMembers> train(const std::vector<Task> &tasks, int n_members,
                                  const Resources &resources, Progress &progress,
                                  const std::string &stage) {
  // Job j is member j % n of task j / n, and each rank takes an even run of jobs.
  const auto n = static_cast<std::size_t>(n_members);
  const Team &team = resources.team;
  const std::size_t end = divide_up(tasks.size() * n * (team.rank + 1), team.size);
  std::vector<GroupMember> members;
  long n_steps = 0;
  for (std::size_t job = divide_up(tasks.size() * n * team.rank, team.size); job < end; ++job) {
    members.push_back({&tasks[job / n], to_int(job % n)});
    n_steps += tasks[job / n].n_steps;
  }

  std::vector<TrainedMembers> results;
  std::vector<std::uint64_t> digests;
  for (const Task &task : tasks) {
    results.push_back({Matrix<float>(n, task.n_parameters() + TrainedMembers::n_extras)});
    digests.push_back(resources.checkpoints != nullptr ? task.digest() : 0);
  }
  const bool in_lock_step = is_lock_step(resources.schedule);
  // Executors round differently, so each has its own checkpoints.
  const auto get_checkpoint = [&](MemberGroup group) {
    RandomKey key(in_lock_step ? 1 : 0, Stream::weights);
    for (const auto &[task, index] : group)
      key = key[digests[task - tasks.data()]][index];
    return CheckpointHandle{resources.checkpoints, key.bits()};
  };
  const auto store_results = [&](MemberGroup group, const Matrix<float> &rows) {
    for (std::size_t m = 0; m < group.size(); ++m)
      std::ranges::copy(rows.row(m),
                        results[group[m].task - tasks.data()].rows.row(group[m].index).begin());
  };

  progress.begin(stage, static_cast<double>(n_steps));
  if (in_lock_step)
    for (const MemberGroup group : form_groups(members, n == 1, resources.group_bytes))
      store_results(group, internal::train_in_lock_step(group, progress, get_checkpoint(group)));
  else
    parallel_for("train members", members.size(), [&](std::size_t i) {
      [[maybe_unused]] const FlushDenormals flush;
      const MemberGroup group(&members[i], 1);
      CpuExecutor executor;
      store_results(
          group, GroupTrainer<CpuExecutor>(executor, group).run(progress, get_checkpoint(group)));
    });

  for (TrainedMembers &result : results)
    team.merge(result.rows);
  return results;
}

Matrix<double> loss_and_gradient(const Task &task, MatrixView<const double> weights,
                                 Schedule schedule) {
  const std::vector<GroupMember> members = list_members(task, to_int(weights.n_rows));
  if (is_lock_step(schedule))
    return internal::compute_gradient_in_lock_step(members, weights);
  Matrix<double> result(weights.n_rows, weights.n_columns + 1);
  for (std::size_t m = 0; m < weights.n_rows; ++m) {
    CpuExecutor executor;
    assign(result.view().rows(m, 1),
           compute_loss_and_gradient(executor, {&members[m], 1}, weights.rows(m, 1)).view());
  }
  return result;
}

} // namespace UQDeepONet
