cmake_minimum_required(VERSION 4.4)

find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
deal_ii_initialize_cached_variables()
project(distributed C CXX)
find_package(UQDeepONet REQUIRED)

add_executable(distributed distributed.cc)
deal_ii_setup_target(distributed)
target_link_libraries(distributed UQDeepONet::plugin)
