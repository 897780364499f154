#include <uqdeeponet/surrogate/kernels/kokkos_executor.h>
#include <uqdeeponet/surrogate/training/group_trainer.h>
#include <uqdeeponet/surrogate/training/lock_step.h>

namespace UQDeepONet::internal {

std::size_t get_max_group_size(MemberGroup members, std::size_t group_bytes) {
  std::size_t size = 1;
  on_kokkos_thread([&] {
    // Setting up one member shows what it takes, so that no formula can drift from the code.
    KokkosExecutor executor(1);
    const GroupTrainer<KokkosExecutor> trainer(executor, members.first(1));
    const bool has_own_data = members.front().task != members.back().task;
    size = (group_bytes > 0 ? group_bytes : free_device_bytes() / 5 * 4) /
           (executor.get_member_bytes() + (has_own_data ? executor.get_shared_bytes() : 0));
  });
  return std::clamp<std::size_t>(size, 1, KokkosExecutor::max_members);
}

Matrix<float> train_in_lock_step(MemberGroup group, Progress &progress,
                                 const CheckpointHandle &checkpoint) {
  Matrix<float> results;
  on_kokkos_thread([&] {
    KokkosExecutor executor(to_int(group.size()), group[0].task->allow_tf32);
    results = GroupTrainer<KokkosExecutor>(executor, group).run(progress, checkpoint);
  });
  return results;
}

} // namespace UQDeepONet::internal
