#pragma once

#include <cstddef>
#include <memory>
#include <sys/mman.h>

namespace UQDeepONet {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// A hint for memory that has not been touched yet, which spares it most page faults.
inline void prefer_huge_pages(void *memory, std::size_t n_bytes) {
  if (std::align(huge_page, huge_page, memory, n_bytes) != nullptr)
    madvise(memory, n_bytes, MADV_HUGEPAGE);
}

} // namespace UQDeepONet
