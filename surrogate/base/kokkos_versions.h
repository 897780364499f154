#pragma once

// All that differs between the supported Kokkos versions and back ends.

#include <Kokkos_Core.hpp>

#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet::internal {

inline constexpr bool kokkos_has_gpu =
    !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Kokkos aborts without a GPU, so ask first.
inline int count_gpus() {
  int count = 0;
#if defined(KOKKOS_ENABLE_CUDA)
  const cudaError_t status = cudaGetDeviceCount(&count);
  UQDEEPONET_REQUIRE(status == cudaSuccess && count > 0,
                     "This is a CUDA build, but there is no usable GPU ({}). Use a build without "
                     "CUDA on this machine.",
                     cudaGetErrorString(status));
#elif defined(KOKKOS_ENABLE_HIP)
  const hipError_t status = hipGetDeviceCount(&count);
  UQDEEPONET_REQUIRE(status == hipSuccess && count > 0,
                     "This is a HIP build, but there is no usable GPU ({}). Use a build without "
                     "HIP on this machine.",
                     hipGetErrorString(status));
#endif
  return count;
}

/// What the default execution space may allocate.
inline std::size_t free_device_bytes() {
  std::size_t free = std::size_t{1} << 30U;
  [[maybe_unused]] std::size_t total = 0;
#if defined(KOKKOS_ENABLE_CUDA)
  UQDEEPONET_REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess,
                     "Cannot query the GPU's memory.");
#elif defined(KOKKOS_ENABLE_HIP)
  UQDEEPONET_REQUIRE(hipMemGetInfo(&free, &total) == hipSuccess, "Cannot query the GPU's memory.");
#endif
  return free;
}

/// Copies rows between the host and the default execution space, either way, in one operation.
/// Strides count values.
template <class T>
void copy_rows(T *to, std::size_t to_stride, const T *from, std::size_t from_stride,
               std::size_t n_rows, std::size_t n_columns) {
#if defined(KOKKOS_ENABLE_CUDA)
  const cudaError_t status = cudaMemcpy2D(to, to_stride * sizeof(T), from, from_stride * sizeof(T),
                                          n_columns * sizeof(T), n_rows, cudaMemcpyDefault);
  UQDEEPONET_REQUIRE(status == cudaSuccess, "A copy to or from the GPU failed: {}.",
                     cudaGetErrorString(status));
#elif defined(KOKKOS_ENABLE_HIP)
  const hipError_t status = hipMemcpy2D(to, to_stride * sizeof(T), from, from_stride * sizeof(T),
                                        n_columns * sizeof(T), n_rows, hipMemcpyDefault);
  UQDEEPONET_REQUIRE(status == hipSuccess, "A copy to or from the GPU failed: {}.",
                     hipGetErrorString(status));
#else
  for (std::size_t i = 0; i < n_rows; ++i)
    std::copy_n(from + i * from_stride, n_columns, to + i * to_stride);
#endif
}

/// With `n_threads` = 0, OpenMP chooses.
inline void start_kokkos(int n_threads, int gpu_index) {
  const int gpu = kokkos_has_gpu ? gpu_index % std::max(count_gpus(), 1) : 0;
#if KOKKOS_VERSION >= 30700
  auto settings = Kokkos::InitializationSettings().set_disable_warnings(true).set_device_id(gpu);
  if (n_threads > 0)
    settings.set_num_threads(n_threads);
#else
  const Kokkos::InitArguments settings(n_threads > 0 ? n_threads : -1, -1, gpu, true);
#endif
  Kokkos::initialize(settings);
}

} // namespace UQDeepONet::internal
