# UQDeepONet::plugin and the program, for each of deal.II's libraries: a process must load only one.

if(NOT DEAL_II_WITH_MPI)
  message(FATAL_ERROR "The plugin needs a deal.II that was built with MPI.")
endif()
find_package(Boost 1.71 REQUIRED COMPONENTS program_options)
find_package(MPI REQUIRED COMPONENTS C)
find_package(nlohmann_json 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(Formats REQUIRED IMPORTED_TARGET GLOBAL netcdf hdf5 matio libzip)
set(libraries UQDeepONet::core MPI::MPI_C PkgConfig::Formats ZLIB::ZLIB nlohmann_json::nlohmann_json
  ${CMAKE_DL_LIBS})

include(sources.cmake)
add_library(uqdeeponet_plain OBJECT ${plain_sources})
target_link_libraries(uqdeeponet_plain PRIVATE ${libraries})
target_compile_options(uqdeeponet_plain PRIVATE $<$<NOT:$<CONFIG:Release>>:-O2>)
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# The Kokkos that deal.II 9.8 bundles does not compile as C++23.
set(CMAKE_CXX_STANDARD 20)
# deal_ii_setup_target() appends deal.II's own -std flag after CMake's. Options of linked targets
# come later still, so this one restores C++20, or the target's CXX_STANDARD if that is newer.
set(standard_option "")
if(DEAL_II_CXX_FLAGS MATCHES "-std=(c|gnu)\\+\\+1")
  set(requested $<TARGET_PROPERTY:CXX_STANDARD>)
  set(standard $<IF:$<OR:$<STREQUAL:${requested},23>,$<STREQUAL:${requested},26>>,${requested},20>)
  set(standard_option $<$<COMPILE_LANGUAGE:CXX>:-std=${CMAKE_MATCH_1}++${standard}>)
endif()

# deal_ii_setup_target() rules out the keyword form of target_link_libraries().
function(add_flavour flavour program)
  string(TOUPPER ${flavour} upper)
  set(library uqdeeponet_plugin_${flavour})
  add_library(${library} SHARED ${flavoured_sources} $<TARGET_OBJECTS:uqdeeponet_plain>)
  add_library(UQDeepONet::plugin_${flavour} ALIAS ${library})
  add_executable(${program} ${program_sources})
  foreach(target ${library} ${program})
    deal_ii_setup_target(${target} ${upper})
    target_compile_options(${target} PRIVATE -g1 ${standard_option})
  endforeach()
  target_link_libraries(${library} ${libraries})
  target_link_libraries(${program} ${library} Boost::program_options)
  target_compile_definitions(${program} PRIVATE UQDEEPONET_VERSION="${PROJECT_VERSION}")
  # Users get deal.II from their own deal_ii_setup_target().
  set_target_properties(${library} PROPERTIES EXPORT_NAME plugin_${flavour}
    INTERFACE_LINK_LIBRARIES UQDeepONet::core INTERFACE_COMPILE_OPTIONS "${standard_option}"
    INTERFACE_COMPILE_DEFINITIONS "")
  install(TARGETS ${library} EXPORT UQDeepONet)
  install(TARGETS ${program})
endfunction()

if(NOT DEAL_II_BUILD_TYPE MATCHES Debug)
  add_flavour(release uqdeeponet)
  set(chosen UQDeepONet::plugin_release)
elseif(NOT DEAL_II_BUILD_TYPE MATCHES Release)
  add_flavour(debug uqdeeponet)
  set(chosen UQDeepONet::plugin_debug)
else()
  add_flavour(release uqdeeponet)
  add_flavour(debug uqdeeponet-debug)
  set_target_properties(uqdeeponet_plugin_debug uqdeeponet-debug PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(chosen $<$<CONFIG:Debug>:UQDeepONet::plugin_debug> $<$<NOT:$<CONFIG:Debug>>:UQDeepONet::plugin_release>)
endif()

# The flavour that deal_ii_setup_target() takes for the build type.
add_library(uqdeeponet_plugin INTERFACE)
add_library(UQDeepONet::plugin ALIAS uqdeeponet_plugin)
target_link_libraries(uqdeeponet_plugin INTERFACE ${chosen})
set_target_properties(uqdeeponet_plugin PROPERTIES EXPORT_NAME plugin)
add_public_headers(uqdeeponet_plugin ${plugin_headers})
install(TARGETS uqdeeponet_plugin EXPORT UQDeepONet FILE_SET HEADERS)
