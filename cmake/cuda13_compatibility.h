#pragma once

// Forced into every file that nvcc compiles with Kokkos 3.4, which predates CUDA 13.

// Kokkos' half-precision header does not compile against CUDA 13's; nothing here uses it.
#define KOKKOS_CUDA_HALF_HPP_

#include <cuda_runtime.h>

#if CUDART_VERSION >= 13000
inline cudaError_t cudaMemPrefetchAsync(const void *data, size_t n_bytes, int device,
                                        cudaStream_t stream) {
  return cudaMemPrefetchAsync(data, n_bytes, {cudaMemLocationTypeDevice, device}, 0, stream);
}
#endif
