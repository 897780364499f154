# `cmake --install`, find_package(UQDeepONet) and the Debian package.

include(CMakePackageConfigHelpers)

if(UQDEEPONET_PLUGIN)
  install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
          PATTERN build* EXCLUDE PATTERN output* EXCLUDE PATTERN surrogate EXCLUDE)
endif()
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/UQDeepONet)
install(EXPORT UQDeepONet NAMESPACE UQDeepONet:: FILE UQDeepONetTargets.cmake
        DESTINATION ${config_directory})
write_basic_package_version_file(UQDeepONetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/UQDeepONetConfig.cmake ${PROJECT_BINARY_DIR}/UQDeepONetConfigVersion.cmake
        DESTINATION ${config_directory})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The UQDeepONet project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Gated DeepONet surrogates for deal.II solvers")
set(CPACK_PACKAGE_DESCRIPTION
    "Trains a surrogate for a solver, and answers with it where it can keep a tolerance.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev")
if(UQDEEPONET_PLUGIN)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libdeal.ii-dev, openmpi-bin")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gnuplot-nox)
include(CPack)
