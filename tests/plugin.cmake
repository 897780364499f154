# The tests, studies and examples that need deal.II.

# As in plugin/CMakeLists.txt.
set(CMAKE_CXX_STANDARD 20)

find_package(nlohmann_json 3 REQUIRED)
find_program(MPIEXEC NAMES mpirun mpiexec REQUIRED)

# The stand-alone examples, against this build tree, whose targets exist already.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/in-tree/UQDeepONetConfig.cmake "")
set(UQDeepONet_DIR ${CMAKE_CURRENT_BINARY_DIR}/in-tree)
set(examples step-1 nonlinear-diffusion bayesian-inversion)
if(DEAL_II_WITH_TRILINOS)
  list(APPEND examples distributed)
endif()
foreach(example ${examples})
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${example} ${PROJECT_BINARY_DIR}/examples/${example})
endforeach()

function(set_up_with_plugin target)
  deal_ii_setup_target(${target})
  target_link_libraries(${target} UQDeepONet::plugin ${ARGN})
  target_compile_options(${target} PRIVATE -g0)
endfunction()

add_library(user_solver MODULE support/user_solver.cc)
set_up_with_plugin(user_solver)

foreach(study
    adversarial_inputs
    drifting_stream
    field_queries
    noisy_outputs
    paper_antiderivative
    paper_fields
    paper_sizes
    strange_inputs)
  add_executable(${study} studies/${study}.cc)
  set_up_with_plugin(${study})
endforeach()

# Against the debug library where there is one, whose assertions check our use of deal.II.
set(checked_flavour release)
if(TARGET uqdeeponet_plugin_debug)
  set(checked_flavour debug)
endif()
add_executable(field_tests fields/kinds_test.cc fields/numbers_test.cc fields/traps_test.cc)
add_executable(field_tests_on_ranks fields/on_ranks.cc)
foreach(target field_tests field_tests_on_ranks)
  deal_ii_setup_target(${target} DEBUG)
  target_link_libraries(${target} test_support UQDeepONet::plugin_${checked_flavour})
  target_compile_options(${target} PRIVATE -g0 -O0)
endforeach()

add_executable(plugin_tests
  fuzz/parsers.cc
  plugin/data_test.cc
  plugin/examples_test.cc
  plugin/faults_test.cc
  plugin/files_test.cc
  plugin/fixtures_test.cc
  plugin/formats_test.cc
  plugin/learning_test.cc
  plugin/mpi_test.cc
  plugin/operator_test.cc
  plugin/parameters_test.cc
  plugin/program_test.cc
  plugin/progress_test.cc
  plugin/registry_test.cc
  plugin/summary_test.cc)
set_up_with_plugin(plugin_tests test_support nlohmann_json::nlohmann_json PkgConfig::Formats)
target_compile_definitions(plugin_tests PRIVATE PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  EXAMPLES="${PROJECT_BINARY_DIR}/examples" USER_SOLVER="$<TARGET_FILE:user_solver>"
  MPIEXEC="${MPIEXEC}" HAS_TRILINOS=$<BOOL:${DEAL_II_WITH_TRILINOS}>)
if(TARGET uqdeeponet-debug)
  target_compile_definitions(plugin_tests PRIVATE
    OTHER_FLAVOUR="$<TARGET_FILE:uqdeeponet_plugin_$<IF:$<CONFIG:Debug>,release,debug>>")
endif()
foreach(target field_tests plugin_tests)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endforeach()

# Each C++ block of the manual is compiled, in a namespace of its own, after all their includes.
# A glob, so that a new page cannot go unchecked.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/examples/*/README.md)
add_custom_command(OUTPUT manual.cc DEPENDS ${pages} manual.awk VERBATIM
  COMMAND awk -v output=manual.cc -f ${CMAKE_CURRENT_SOURCE_DIR}/manual.awk ${pages})
add_library(manual_code MODULE manual.cc)
set_up_with_plugin(manual_code)
target_compile_options(manual_code PRIVATE -O0)
target_include_directories(manual_code PRIVATE ${PROJECT_SOURCE_DIR}/examples/step-1)
target_link_options(manual_code PRIVATE LINKER:--no-undefined)
set_target_properties(manual_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME Package.Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check install ${PROJECT_BINARY_DIR})
