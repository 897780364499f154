#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>

namespace UQDeepONet {

/// Memory for std::free that starts on a cache line. Large blocks ask for huge pages, which spares
/// page faults and address translations.
void *allocate_aligned(std::size_t n_bytes);

/// Throws, with the estimate, if `what` needs more than the machine has.
void require_memory(double n_bytes, const std::string &what, const std::string &advice = "");

template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U> & /*other*/) {}

  T *allocate(std::size_t n) { return static_cast<T *>(allocate_aligned(n * sizeof(T))); }
  void deallocate(T *memory, std::size_t /*n*/) { std::free(memory); }

  bool operator==(const AlignedAllocator & /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator & /*other*/) const { return false; }
};

} // namespace UQDeepONet
