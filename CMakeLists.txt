cmake_minimum_required(VERSION 4.4)
project(UQDeepONet VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR
    "UQDeepONet requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. Delete ${PROJECT_BINARY_DIR}, set CC and CXX to GCC 16's gcc and "
    "g++, and configure again.")
endif()

option(UQDEEPONET_PLUGIN "Build the deal.II plugin and the program, beside the core library" ON)
option(UQDEEPONET_TESTS "Build the tests and the benchmarks" ON)
option(UQDEEPONET_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${UQDEEPONET_WARNINGS_AS_ERRORS})

# Headers lie beside their sources, and are included as <uqdeeponet/FOLDER/...>.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/uqdeeponet)
foreach(folder surrogate solvers plugin tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/include/uqdeeponet/${folder}
       SYMBOLIC)
endforeach()
# A copy, since a link would be installed as a link.
configure_file(uqdeeponet.h include/uqdeeponet/uqdeeponet.h COPYONLY)

# Adds headers, named from the project's root, to the file set that `target` installs.
function(add_public_headers target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/include/uqdeeponet/ OUTPUT_VARIABLE headers)
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_BINARY_DIR}/include FILES ${headers})
endfunction()

# Our libraries need this compiler's libstdc++, also in programs that deal.II's older compiler links.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
  OUTPUT_VARIABLE standard_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${standard_library} standard_library)
cmake_path(GET standard_library PARENT_PATH standard_library_directory)
# By its soname, which outlasts an update of the compiler.
set(standard_library ${standard_library_directory}/libstdc++.so.6)

include(GNUInstallDirs)
set(CMAKE_BUILD_RPATH ${standard_library_directory})
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../${CMAKE_INSTALL_LIBDIR} ${standard_library_directory})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(PkgConfig REQUIRED)
include(cmake/core.cmake)
if(UQDEEPONET_PLUGIN)
  find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
  add_subdirectory(plugin)
endif()
include(cmake/package.cmake)
if(UQDEEPONET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
