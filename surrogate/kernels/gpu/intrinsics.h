#pragma once

// All that the kernels of this directory use of CUDA, for compute capability 8.0 and later. Other
// compilers see only declarations, which the tests' emulator defines.
//
// In a matrix fragment, lane l holds row l / 4, and the columns that l % 4 selects; see "Warp Level
// Matrix Multiply-Accumulate Instructions" in the PTX manual.

#include <uqdeeponet/surrogate/base/host_device.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace UQDeepONet::gpu {

inline constexpr int warp_size = 32;

/// 32-bit values that take one memory access.
template <class T>
struct alignas(16) Vector4 : std::array<T, 4> {};

using Accumulator = std::array<float, 4>;
using Fragment = std::array<std::uint32_t, 4>;

/// The grid has `n_blocks` blocks for each member of the group.
struct LaunchShape {
  int n_blocks = 0;
  std::size_t shared_bytes = 0;
};

struct DeviceLimits {
  int n_multiprocessors = 0;
  std::size_t max_shared_bytes = 0;
};

#ifndef __CUDACC__

int get_thread_index();
int get_block_index();
int get_member_index();
void synchronize_block();
/// The value of lane `l ^ mask`.
float shuffle_xor(float value, int mask);

/// Starts to copy `n_valid_bytes` to shared memory, and fills the rest of the 4 or 16 with zeros.
void copy_4_async(void *shared, const void *global, int n_valid_bytes);
void copy_16_async(void *shared, const void *global, int n_valid_bytes);
/// Closes a group of this thread's copies.
void commit_copies();
void wait_for_copy_groups(int n_pending);
/// Waits until at most `n_pending` of this thread's groups are incomplete.
template <int n_pending>
void wait_for_copies() {
  wait_for_copy_groups(n_pending);
}

std::uint32_t round_to_tf32(float value);

/// c += a b, for a of 16 x 8 and b of 8 x 8.
void multiply_add_tf32(Accumulator &c, const Fragment &a, std::uint32_t b0, std::uint32_t b1);

#else

UQDEEPONET_DEVICE int get_thread_index() {
  return static_cast<int>(threadIdx.x);
}
UQDEEPONET_DEVICE int get_block_index() {
  return static_cast<int>(blockIdx.x);
}
UQDEEPONET_DEVICE int get_member_index() {
  return static_cast<int>(blockIdx.y);
}
UQDEEPONET_DEVICE void synchronize_block() {
  __syncthreads();
}
UQDEEPONET_DEVICE float shuffle_xor(float value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}

UQDEEPONET_DEVICE std::uint32_t get_shared_address(const void *shared) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
}
UQDEEPONET_DEVICE void copy_4_async(void *shared, const void *global, int n_valid_bytes) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(get_shared_address(shared)),
               "l"(global), "r"(n_valid_bytes));
}
UQDEEPONET_DEVICE void copy_16_async(void *shared, const void *global, int n_valid_bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(get_shared_address(shared)),
               "l"(global), "r"(n_valid_bytes));
}
UQDEEPONET_DEVICE void commit_copies() {
  asm volatile("cp.async.commit_group;");
}
template <int n_pending>
UQDEEPONET_DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(n_pending) : "memory");
}

UQDEEPONET_DEVICE std::uint32_t round_to_tf32(float value) {
  std::uint32_t bits = 0;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return bits;
}

UQDEEPONET_DEVICE void multiply_add_tf32(Accumulator &c, const Fragment &a, std::uint32_t b0,
                                         std::uint32_t b1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#endif

/// The sum over the four lanes that hold one row of a fragment.
UQDEEPONET_DEVICE float sum_over_quad(float value) {
  value += shuffle_xor(value, 1);
  return value + shuffle_xor(value, 2);
}

/// Runs `consume(chunk, stage)` for each chunk in order, while `start_copies(chunk, stage)` fills
/// the other stages of a ring buffer in shared memory. All threads of the block call it.
template <int n_stages, class StartCopies, class Consume>
UQDEEPONET_DEVICE void run_pipeline(int n_chunks, const StartCopies &start_copies,
                                    const Consume &consume) {
  UQDEEPONET_NO_UNROLL
  for (int chunk = 1 - n_stages; chunk < n_chunks; ++chunk) {
    if (chunk >= 0) {
      wait_for_copies<n_stages - 2>();
      synchronize_block();
    }
    if (const int next = chunk + n_stages - 1; next < n_chunks)
      start_copies(next, next % n_stages);
    commit_copies();
    if (chunk >= 0)
      consume(chunk, chunk % n_stages);
  }
}

} // namespace UQDeepONet::gpu
