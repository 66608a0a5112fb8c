pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

set(overlay ${CMAKE_CURRENT_BINARY_DIR}/overlay.metallib)
gnomon_add_metallib(gnomon-view-shaders SOURCES viewer/overlay.metal OUTPUT ${overlay})
set_source_files_properties(viewer/overlay.cpp PROPERTIES COMPILE_DEFINITIONS GNOMON_OVERLAY_METALLIB="${overlay}"
                                                          OBJECT_DEPENDS ${overlay})

add_executable(gnomon-view viewer/input.cpp viewer/main.cpp viewer/navigation.cpp viewer/overlay.cpp
                           viewer/painter.cpp viewer/panel.cpp)
target_link_libraries(gnomon-view PRIVATE gnomon-cli gnomon-kit PkgConfig::imgui)
add_dependencies(gnomon-view gnomon-view-shaders)
add_dependencies(gnomon gnomon-view)
install(TARGETS gnomon-view)
