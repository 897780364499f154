#pragma once

// Launches of this directory's kernels, and cuBLAS, on one CUDA stream. For nvcc only.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/kernels/column_major_gemm.h>
#include <uqdeeponet/surrogate/kernels/gpu/intrinsics.h>

#include <cublas_v2.h>

namespace UQDeepONet::gpu {

template <class Kernel>
__global__ void __launch_bounds__(Kernel::block_size, Kernel::min_resident_blocks)
    run_kernel(const __grid_constant__ Kernel kernel) {
#if __CUDA_ARCH__ >= 900
  // Waits for the previous kernel's results, and lets the next kernel be scheduled meanwhile.
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  extern __shared__ float4 shared_memory[];
  kernel(shared_memory);
}

class CudaStream {
public:
  explicit CudaStream(cudaStream_t cuda_stream) : stream(cuda_stream) {
    limits = {get_attribute(cudaDevAttrMultiProcessorCount),
              static_cast<std::size_t>(get_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))};
  }
  ~CudaStream() {
    if (cublas != nullptr)
      cublasDestroy(cublas);
  }
  CudaStream(const CudaStream &) = delete;
  CudaStream &operator=(const CudaStream &) = delete;

  const DeviceLimits &get_limits() const { return limits; }

  template <class Kernel>
  void launch(const char *label, const Kernel &kernel, int n_members) {
    static const bool can_overlap = prepare_kernel<Kernel>(label);
    const LaunchShape shape = kernel.get_launch_shape();
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t configuration = {dim3(shape.n_blocks, n_members),
                                              dim3(Kernel::block_size),
                                              shape.shared_bytes,
                                              stream,
                                              &overlap,
                                              can_overlap ? 1U : 0U};
    check_status(cudaLaunchKernelEx(&configuration, run_kernel<Kernel>, kernel), label);
  }

  void multiply(const ColumnMajorGemm<float> &gemm, int n_members) {
    call_cublas(cublasSgemmStridedBatched, gemm, n_members);
  }
  void multiply(const ColumnMajorGemm<double> &gemm, int n_members) {
    call_cublas(cublasDgemmStridedBatched, gemm, n_members);
  }

private:
  static void check_status(cudaError_t status, const char *operation) {
    UQDEEPONET_REQUIRE(status == cudaSuccess, "CUDA failed in '{}': {}.", operation,
                       cudaGetErrorString(status));
  }
  static void check_status(cublasStatus_t status) {
    UQDEEPONET_REQUIRE(status == CUBLAS_STATUS_SUCCESS, "cuBLAS failed: {}.",
                       cublasGetStatusString(status));
  }

  static int get_attribute(cudaDeviceAttr attribute) {
    int device = 0;
    int value = 0;
    check_status(cudaGetDevice(&device), "cudaGetDevice");
    check_status(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
    return value;
  }

  /// Allows the kernel all shared memory. Returns whether its code waits for its predecessor.
  template <class Kernel>
  bool prepare_kernel(const char *label) const {
    check_status(cudaFuncSetAttribute(run_kernel<Kernel>,
                                      cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      to_int(limits.max_shared_bytes)),
                 label);
    cudaFuncAttributes attributes = {};
    check_status(cudaFuncGetAttributes(&attributes, run_kernel<Kernel>), label);
    return attributes.ptxVersion >= 90;
  }

  template <class Function, class T>
  void call_cublas(Function function, const ColumnMajorGemm<T> &g, int n_members) {
    if (cublas == nullptr) {
      check_status(cublasCreate(&cublas));
      check_status(cublasSetStream(cublas, stream));
    }
    const T one = 1;
    check_status(function(cublas, g.a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                          g.b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, g.m, g.n, g.k, &one, g.a.data,
                          g.a.leading_dimension, g.a.member_stride, g.b.data, g.b.leading_dimension,
                          g.b.member_stride, &g.beta, g.c, g.ldc, g.c_stride, n_members));
  }

  cudaStream_t stream;
  DeviceLimits limits;
  cublasHandle_t cublas = nullptr;
};

} // namespace UQDeepONet::gpu
