# Compiles every installed header as C++20, with deal.II's compiler, which may be older than ours.
cmake_minimum_required(VERSION 4.4)

find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
deal_ii_initialize_cached_variables()
project(headers C CXX)
find_package(UQDeepONet REQUIRED)

get_target_property(core_headers UQDeepONet::core HEADER_SET)
get_target_property(plugin_headers UQDeepONet::plugin HEADER_SET)
if(NOT core_headers OR NOT plugin_headers)
  message(FATAL_ERROR "UQDeepONet::core and UQDeepONet::plugin must each export a header file set.")
endif()
set(source "static_assert(__cplusplus == 202002L);\n")
foreach(header IN LISTS core_headers plugin_headers)
  string(APPEND source "#include \"${header}\"\n")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/headers.cc "${source}")

add_library(headers OBJECT ${PROJECT_BINARY_DIR}/headers.cc)
deal_ii_setup_target(headers)
target_link_libraries(headers UQDeepONet::plugin)
target_compile_options(headers PRIVATE -pedantic-errors -g0)
