#pragma once

// The entry points of train.h for KokkosExecutor, behind a header without Kokkos.

#include <uqdeeponet/surrogate/training/member_group.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet::internal {

/// How many of these members fit `group_bytes`, or most of the device's free memory if that is 0.
std::size_t get_max_group_size(MemberGroup members, std::size_t group_bytes);

/// Trains the members together, and returns one row of TrainedMembers for each.
Matrix<float> train_in_lock_step(MemberGroup group, Progress &progress,
                                 const CheckpointHandle &checkpoint);

Matrix<double> compute_gradient_in_lock_step(MemberGroup group, MatrixView<const double> weights);

} // namespace UQDeepONet::internal
