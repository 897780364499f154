#pragma once

// Kernels are plain C++ that a GPU compiler also accepts, so only the files that launch them on a
// device need Kokkos' headers.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define UQDEEPONET_HOST_DEVICE __host__ __device__
#define UQDEEPONET_DEVICE __device__ __forceinline__
#define UQDEEPONET_UNROLL _Pragma("unroll")
#define UQDEEPONET_NO_UNROLL _Pragma("unroll 1")
#else
#define UQDEEPONET_HOST_DEVICE
#define UQDEEPONET_DEVICE inline
#define UQDEEPONET_UNROLL
#define UQDEEPONET_NO_UNROLL
#endif

#define UQDEEPONET_LAMBDA [=] UQDEEPONET_HOST_DEVICE
