include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ocellus)

install(TARGETS ocellus ocellus-tune EXPORT ocellus-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ocellus TYPE INCLUDE)
install(EXPORT ocellus-targets NAMESPACE ocellus:: DESTINATION ${package_dir})

write_basic_package_version_file(ocellus-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES package/ocellus-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/ocellus-config-version.cmake
  DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that the prefix can be chosen late and moved later.
file(RELATIVE_PATH pc_to_includes
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_opencl -lOpenCL)
if(APPLE)
  set(pc_opencl "-framework OpenCL")
endif()
foreach(name ocellus ocellus-tune)
  configure_file(package/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES ${PROJECT_SOURCE_DIR}/docs/ocellus-autotune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
