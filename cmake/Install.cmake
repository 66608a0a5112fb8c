# What other projects see: headers, the CMake package, pkg-config files and the Debian package.
# Each part installs its own targets, into the export set GnomonTargets.
include(CMakePackageConfigHelpers)

# Headers with Apple's names get a folder of their own, so that they clash with no other package's.
set(metal_headers ${CMAKE_INSTALL_INCLUDEDIR}/gnomon-metal)
install(DIRECTORY include/gnomon TYPE INCLUDE)
install(DIRECTORY include/ DESTINATION ${metal_headers} PATTERN gnomon EXCLUDE)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/gnomon)
install(FILES README.md CHANGELOG.md DESTINATION ${documents})
install(FILES LICENSE DESTINATION ${documents} RENAME copyright)
install(DIRECTORY docs DESTINATION ${documents})

# Everything that a metal-cpp program needs.
add_library(gnomon-metal-cpp INTERFACE)
target_link_libraries(gnomon-metal-cpp INTERFACE gnomon-kit gnomon-metal gnomon-simd)
set_target_properties(gnomon-metal-cpp PROPERTIES EXPORT_NAME Metal)
set_target_properties(gnomon-simd PROPERTIES EXPORT_NAME Simd)
add_library(Gnomon::Metal ALIAS gnomon-metal-cpp)
install(TARGETS gnomon-metal-cpp EXPORT GnomonTargets)

set(source_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(gnomon-simd INTERFACE $<INSTALL_INTERFACE:${metal_headers}>)
target_include_directories(gnomon-metal INTERFACE ${source_headers} $<INSTALL_INTERFACE:${metal_headers}>)
target_include_directories(gnomon-scene INTERFACE ${source_headers} $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gnomon-metal INTERFACE cxx_std_17)
target_compile_features(gnomon-scene INTERFACE cxx_std_20)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Gnomon)
install(EXPORT GnomonTargets NAMESPACE Gnomon:: DESTINATION ${package_folder})
write_basic_package_version_file(GnomonConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/GnomonConfig.cmake cmake/GnomonMetallib.cmake ${PROJECT_BINARY_DIR}/GnomonConfigVersion.cmake
        DESTINATION ${package_folder})

# Paths in these start from the file's own folder, so the prefix can be chosen, or moved, after the build.
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name gnomon-metal gnomon-render)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME gnomon)
  set(CPACK_PACKAGE_CONTACT "The Gnomon project")
  set(CPACK_PACKAGE_DESCRIPTION "Draws 3D files with shadows that need no tuning, and runs metal-cpp programs on Linux.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What is opened at run time, or linked by users' programs, and so is hidden from dpkg-shlibdeps.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libblocksruntime-dev, libvulkan1, mesa-vulkan-drivers | vulkan-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, cmake, pkgconf")
  include(CPack)
endif()
