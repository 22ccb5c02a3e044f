include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/juc)

install(TARGETS juc juc_asio EXPORT jucTargets)
install(DIRECTORY include/juc TYPE INCLUDE)
install(EXPORT jucTargets NAMESPACE juc:: DESTINATION ${package_dir})

configure_package_config_file(cmake/jucConfig.cmake.in jucConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(jucConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/jucConfig.cmake ${PROJECT_BINARY_DIR}/jucConfigVersion.cmake
        DESTINATION ${package_dir})

# The paths in juc.pc are relative to the file, so that it is right wherever the tree is installed or unpacked.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(boost_libraries "-lboost_thread -lboost_chrono -ldl")
if(BUILD_SHARED_LIBS)
  set(pc_libraries "")
else()
  set(pc_libraries ${boost_libraries})
endif()
configure_file(cmake/juc.pc.in juc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/juc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The juc project")
  set(CPACK_DEBIAN_PACKAGE_NAME libjuc-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(boost_release ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libboost${boost_release}-dev, libboost-thread${boost_release}-dev, libboost-chrono${boost_release}-dev")
  include(CPack)
endif()
