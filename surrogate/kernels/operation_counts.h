#pragma once

#include <cstddef>

namespace UQDeepONet {

/// What KokkosExecutors have done, the same on any back end. Launches and copies bound the speed
/// of a GPU on small problems, so tests on a host hold them to limits.
struct OperationCounts {
  long n_launches = 0;
  long n_qr_launches = 0;
  long n_copies = 0;
  std::size_t uploaded_bytes = 0;
};

/// The totals of this process. Only the Kokkos thread changes them.
OperationCounts &get_operation_counts();

} // namespace UQDeepONet
