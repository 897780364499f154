# UQDeepONet::core: surrogate/ and solvers/ in one shared library, with Kokkos hidden inside it.

find_package(Boost 1.71 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
# oneDNN's own CMake package demands OpenCL's headers, which its CPU product does not need.
find_path(DNNL_INCLUDE_DIR dnnl.h REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)

# Only a Kokkos that the user names counts: Debian's has no threads.
set(named_only NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_PACKAGE_REGISTRY)
find_package(Kokkos CONFIG QUIET ${named_only})
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR "Set Kokkos_ROOT to your Kokkos and Kokkos Kernels, or let ./run build them.")
endif()
find_package(KokkosKernels CONFIG REQUIRED HINTS ${Kokkos_ROOT} $ENV{Kokkos_ROOT} ${named_only})
message(STATUS "Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}")
# Kokkos would send every source through its launcher of the GPU compiler.
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "")
set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "")

add_library(uqdeeponet_core_options INTERFACE)
target_include_directories(uqdeeponet_core_options INTERFACE ${PROJECT_BINARY_DIR}/include)
target_link_libraries(uqdeeponet_core_options INTERFACE Boost::headers)
# The numerical core is optimized in every build type. The -fno flags let loops with sqrt and
# selects vectorize; none of them reorders arithmetic or assumes finite values.
target_compile_options(uqdeeponet_core_options INTERFACE
  $<$<NOT:$<CONFIG:Release>>:-O3> -ffp-contract=fast -fno-math-errno -fno-trapping-math
  -fno-semantic-interposition -fvisibility-inlines-hidden)

include(${CMAKE_CURRENT_LIST_DIR}/core_sources.cmake)

add_library(uqdeeponet_kokkos OBJECT ${kokkos_sources})
target_link_libraries(uqdeeponet_kokkos PRIVATE uqdeeponet_core_options Kokkos::kokkoskernels)

add_library(uqdeeponet_core SHARED ${host_sources})
add_library(UQDeepONet::core ALIAS uqdeeponet_core)
set_target_properties(uqdeeponet_core PROPERTIES EXPORT_NAME core)
add_public_headers(uqdeeponet_core ${core_headers})
install(TARGETS uqdeeponet_core EXPORT UQDeepONet FILE_SET HEADERS)
target_compile_features(uqdeeponet_core PUBLIC cxx_std_20)
target_include_directories(uqdeeponet_core SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_link_libraries(uqdeeponet_core
  PUBLIC Threads::Threads
  INTERFACE $<INSTALL_INTERFACE:${standard_library}>
  PRIVATE uqdeeponet_core_options uqdeeponet_kokkos OpenMP::OpenMP_CXX PkgConfig::OpenBLAS
          PkgConfig::FFTW ${DNNL_LIBRARY})
# -Bsymbolic-functions keeps a program's own, less optimized, copies of our templates out of our calls.
target_link_options(uqdeeponet_core PRIVATE LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/core.map LINKER:--exclude-libs,ALL)

if("CUDA" IN_LIST Kokkos_DEVICES)
  include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)
endif()
