# What `cmake --install` gives. Nothing in it names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS lightfast_cli lightfast-photon)
install(TARGETS lightfast EXPORT lightfast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lightfast TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lightfast)
install(EXPORT lightfast NAMESPACE lightfast:: FILE lightfast-config.cmake DESTINATION ${package})
write_basic_package_version_file(lightfast-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lightfast-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lightfast.pc.in lightfast.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lightfast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
