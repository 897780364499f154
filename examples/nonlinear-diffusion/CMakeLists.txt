cmake_minimum_required(VERSION 4.4)

find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
deal_ii_initialize_cached_variables()
project(nonlinear-diffusion C CXX)
find_package(UQDeepONet REQUIRED)

add_library(nonlinear_diffusion SHARED nonlinear_diffusion.cc)
deal_ii_setup_target(nonlinear_diffusion)
target_link_libraries(nonlinear_diffusion UQDeepONet::plugin)

add_executable(monte-carlo monte-carlo.cc)
deal_ii_setup_target(monte-carlo)
target_link_libraries(monte-carlo nonlinear_diffusion)

# The parameter file names the library, relative to itself.
set_target_properties(nonlinear_diffusion PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
configure_file(nonlinear-diffusion.prm . COPYONLY)
