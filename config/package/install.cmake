# `cmake --install` and CPack. The component `server` has what runs, and `dev` what builds against it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(headers "${CMAKE_INSTALL_INCLUDEDIR}/tickwell")
set(shared "${CMAKE_INSTALL_DATADIR}/tickwell")
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/tickwell")
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)

install(TARGETS tickwell_engine EXPORT tickwell-engine INCLUDES DESTINATION "${headers}")
install(EXPORT tickwell-engine NAMESPACE tickwell:: DESTINATION "${package}")
install(DIRECTORY server/engine/include/engine DESTINATION "${headers}")
write_basic_package_version_file(tickwell-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES config/package/tickwell-config.cmake "${PROJECT_BINARY_DIR}/tickwell-config-version.cmake"
  DESTINATION "${package}")

if(TICKWELL_CLIENT)
  install(TARGETS tickwell_client tickwell_messages tickwell_stubs EXPORT tickwell-client
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" "${headers}")
  install(EXPORT tickwell-client NAMESPACE tickwell:: DESTINATION "${package}")
  install(FILES client/cpp/tickwell/area_mirror.h client/cpp/tickwell/client.h
    DESTINATION "${headers}")
  install(DIRECTORY "${PROJECT_BINARY_DIR}/proto/tickwell/v1" DESTINATION "${headers}"
    FILES_MATCHING PATTERN "*.h")
endif()

if(NOT TICKWELL_SERVER)
  return()
endif()

install(TARGETS tickwell_library EXPORT tickwell-library
  LIBRARY COMPONENT server NAMELINK_COMPONENT dev INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT tickwell-library NAMESPACE tickwell:: DESTINATION "${package}")
install(FILES server/library/include/tickwell.h TYPE INCLUDE)
# It finds the prefix from its own place, so that an installation can be moved.
file(RELATIVE_PATH pkgconfig_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/")
configure_file(config/package/tickwell.pc.in tickwell.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tickwell.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
install(TARGETS tickwell tickwell-server)
install(DIRECTORY proto/tickwell DESTINATION "${shared}/proto")
install(FILES config/combat.yaml config/factory.yaml config/minimal.yaml config/survival.yaml
  DESTINATION "${shared}/worlds")
install(DIRECTORY config/recipes config/schemas DESTINATION "${shared}")
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES config/package/tickwell.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tickwell authors")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME tickwell)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, the command line, libtickwell, example worlds and the API.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/config/package/postinst")
set(CPACK_DEBIAN_DEV_DESCRIPTION "The header of libtickwell, and the C++ engine and client.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
  "tickwell (= ${PROJECT_VERSION}), libfmt-dev, libhwy-dev, libxxhash-dev, pkg-config")
set(CPACK_DEBIAN_DEV_PACKAGE_RECOMMENDS "libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)
