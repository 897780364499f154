cmake_minimum_required(VERSION 4.4)

find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
deal_ii_initialize_cached_variables()
project(bayesian-inversion C CXX)
find_package(UQDeepONet REQUIRED)

add_executable(bayesian-inversion bayesian-inversion.cc)
deal_ii_setup_target(bayesian-inversion)
target_link_libraries(bayesian-inversion UQDeepONet::plugin)
