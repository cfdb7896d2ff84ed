# Installs the libraries, the header and the command, with their CMake package, pkg-config file
# and manual page. The installed tree may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS umber umber_shared umber_command EXPORT Umber
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/umber.h TYPE INCLUDE)
install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/umber)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Umber)
write_basic_package_version_file(UmberConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Umber NAMESPACE Umber:: FILE UmberTargets.cmake DESTINATION ${package})
install(FILES cmake/UmberConfig.cmake cmake/UmberShaders.cmake
    ${PROJECT_BINARY_DIR}/UmberConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH headers_from_pkgconfig
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/umber.pc.in umber.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/umber.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT umber.1
        COMMAND ${CMAKE_COMMAND} -D UMBER=$<TARGET_FILE:umber_command> -D OUTPUT=umber.1
            -P ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
        DEPENDS umber_command cmake/manual.cmake VERBATIM)
    add_custom_target(umber_manual ALL DEPENDS umber.1)
    install(FILES ${PROJECT_BINARY_DIR}/umber.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
