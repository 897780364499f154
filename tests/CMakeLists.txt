find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
pkg_check_modules(MatIO REQUIRED IMPORTED_TARGET matio)
include(GoogleTest)

add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE UQDeepONet::core GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support INTERFACE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support INTERFACE -O1 -g0)

add_executable(core_tests
  solvers/burgers_test.cc
  solvers/equations_test.cc
  solvers/fields_test.cc
  solvers/inputs_test.cc
  surrogate/base_test.cc
  surrogate/checkpoints_test.cc
  surrogate/edge_cases_test.cc
  surrogate/error_test.cc
  surrogate/evaluation_test.cc
  surrogate/gate_test.cc
  surrogate/kernels_test.cc
  surrogate/lock_step_test.cc
  surrogate/recipes_test.cc
  surrogate/reduction_test.cc
  surrogate/scattered_test.cc
  surrogate/tf32_test.cc
  surrogate/training_test.cc
  surrogate/trust_test.cc)
target_link_libraries(core_tests PRIVATE test_support OpenMP::OpenMP_CXX PkgConfig::MatIO PkgConfig::OpenBLAS)
gtest_discover_tests(core_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

# The GPU's kernels, compiled for the host.
add_executable(emulated_gpu_tests
  support/gpu_emulator.cc
  surrogate/gpu_kernels_test.cc
  surrogate/gpu_step_test.cc)
target_link_libraries(emulated_gpu_tests PRIVATE test_support Boost::context)
# The kernels access memory in vectors, as CUDA allows.
target_compile_options(emulated_gpu_tests PRIVATE -fno-strict-aliasing)
gtest_discover_tests(emulated_gpu_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# The code for narrower vectors, which this processor would not choose.
foreach(bits 128 256)
  add_test(NAME Vectors.Of${bits}Bits COMMAND core_tests
           --gtest_filter=Kernels.*:Compiled.*:Burgers.*:*Gradient*per_member*)
  set_tests_properties(Vectors.Of${bits}Bits PROPERTIES ENVIRONMENT UQDEEPONET_MAX_VECTOR_BITS=${bits})
endforeach()

# KokkosExecutor is ours.
add_test(NAME Library.HidesKokkos COMMAND ${CMAKE_NM} -D --defined-only $<TARGET_FILE:uqdeeponet_core>)
set_tests_properties(Library.HidesKokkos PROPERTIES
  PASS_REGULAR_EXPRESSION UQDeepONet FAIL_REGULAR_EXPRESSION "[0-9]Kokkos([^E]|E[^x])"
  LABELS no-gpu-needed)

if("CUDA" IN_LIST Kokkos_DEVICES)
  add_test(NAME Cuda.SaysSoWithoutAGpu COMMAND core_tests --gtest_filter=Parallel.RunsEach*)
  set(cuda_tests Cuda.SaysSoWithoutAGpu)
  if(UQDEEPONET_PLUGIN)
    add_test(NAME Cuda.ProgramSaysSoWithoutAGpu COMMAND uqdeeponet run
             ${PROJECT_SOURCE_DIR}/examples/burgers.prm)
    list(APPEND cuda_tests Cuda.ProgramSaysSoWithoutAGpu)
  endif()
  set_tests_properties(${cuda_tests} PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
    PASS_REGULAR_EXPRESSION "there is no usable GPU" LABELS no-gpu-needed)
endif()

add_executable(benchmarks
  benchmarks/queries.cc
  benchmarks/solvers.cc
  benchmarks/training.cc)
target_link_libraries(benchmarks PRIVATE UQDeepONet::core OpenMP::OpenMP_CXX benchmark::benchmark_main)

if(UQDEEPONET_PLUGIN)
  include(plugin.cmake)
endif()
