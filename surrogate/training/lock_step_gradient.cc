#include <uqdeeponet/surrogate/kernels/kokkos_executor.h>
#include <uqdeeponet/surrogate/training/group_gradient.h>
#include <uqdeeponet/surrogate/training/lock_step.h>

namespace UQDeepONet::internal {

Matrix<double> compute_gradient_in_lock_step(MemberGroup group, MatrixView<const double> weights) {
  Matrix<double> result;
  on_kokkos_thread([&] {
    KokkosExecutor executor(to_int(group.size()));
    result = compute_loss_and_gradient(executor, group, weights);
  });
  return result;
}

} // namespace UQDeepONet::internal
