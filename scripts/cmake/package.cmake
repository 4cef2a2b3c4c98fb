# cmake --install, find_package(loam), and the Debian package.

include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/loam)

install(TARGETS loam_library EXPORT loam INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY sim/include/loam TYPE INCLUDE)
install(EXPORT loam FILE loam-config.cmake NAMESPACE loam:: DESTINATION ${config_folder})
write_basic_package_version_file(loam-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/loam-config-version.cmake DESTINATION ${config_folder})
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples scenarios TYPE DOC)
if(LOAM_CLI)
  install(TARGETS loam)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Loam project")
set(CPACK_PACKAGE_DESCRIPTION "The loam command, and the library with its headers and CMake package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
