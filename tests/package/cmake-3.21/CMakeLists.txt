cmake_minimum_required(VERSION 3.21)

find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
deal_ii_initialize_cached_variables()
project(step-1 C CXX)
find_package(UQDeepONet REQUIRED)

add_executable(step-1 step-1.cc)
deal_ii_setup_target(step-1)
target_link_libraries(step-1 UQDeepONet::plugin)
