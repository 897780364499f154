#include <uqdeeponet/surrogate/base/vectorized.h>

#include <cstdlib>

namespace UQDeepONet::internal {

int vector_lanes() {
#ifdef __x86_64__
  const char *limit = std::getenv("UQDEEPONET_MAX_VECTOR_BITS");
  const long bits = limit == nullptr ? 512 : std::strtol(limit, nullptr, 10);
  if (bits >= 512 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    return 16;
  if (bits >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return 8;
#endif
  return 4;
}

} // namespace UQDeepONet::internal
