# Defines UQDeepONet::plugin, for targets that deal_ii_setup_target() has set up, and
# UQDeepONet::core, which needs no deal.II.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/UQDeepONetTargets.cmake)
