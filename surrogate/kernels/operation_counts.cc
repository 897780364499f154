#include <uqdeeponet/surrogate/kernels/operation_counts.h>

namespace UQDeepONet {

OperationCounts &get_operation_counts() {
  static OperationCounts counts;
  return counts;
}

} // namespace UQDeepONet
