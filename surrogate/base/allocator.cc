#include <uqdeeponet/surrogate/base/allocator.h>
#include <uqdeeponet/surrogate/base/huge_pages.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <cmath>
#include <new>
#include <unistd.h>

namespace UQDeepONet {

void *allocate_aligned(std::size_t n_bytes) {
  constexpr std::size_t cache_line = 64;
  void *memory = nullptr;
  if (posix_memalign(&memory, n_bytes >= huge_page ? huge_page : cache_line, n_bytes) != 0)
    throw std::bad_alloc();
  prefer_huge_pages(memory, n_bytes);
  return memory;
}

void require_memory(double n_bytes, const std::string &what, const std::string &advice) {
  const double present =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  UQDEEPONET_REQUIRE(n_bytes < present,
                     "{} needs {:g} GB of memory, and this machine has {:g} GB.{}", what,
                     std::ceil(n_bytes / 1e9), std::floor(present / 1e9), advice);
}

} // namespace UQDeepONet
