# Compiles the Kokkos sources with CMake's CUDA language, so that no other source goes through nvcc.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES})
endif()
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)

set_source_files_properties(${kokkos_sources} PROPERTIES LANGUAGE CUDA)
set_target_properties(uqdeeponet_kokkos PROPERTIES CUDA_STANDARD 23 CUDA_STANDARD_REQUIRED ON
  CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# Like the CPU, the GPU flushes denormals; division and square root are within 2 units in the last place.
target_compile_options(uqdeeponet_kokkos PRIVATE --extended-lambda --expt-relaxed-constexpr
  --forward-unknown-opts --ftz=true --prec-div=false --prec-sqrt=false -fopenmp)
if(Kokkos_VERSION VERSION_LESS 3.5)
  target_compile_options(uqdeeponet_kokkos PRIVATE
    "SHELL:-include ${CMAKE_CURRENT_LIST_DIR}/cuda13_compatibility.h")
endif()
# CMake links nvcc's own runtime, statically.
target_link_libraries(uqdeeponet_kokkos PRIVATE CUDA::cublas)
# Kokkos' link options are for its compiler wrapper.
set_target_properties(Kokkos::kokkoscore PROPERTIES INTERFACE_LINK_OPTIONS "")
