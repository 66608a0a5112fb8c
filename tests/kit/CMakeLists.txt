gnomon_add_test(modelio-tests DEVICE SOURCES modelio_test.cpp LIBRARIES gnomon-kit gnomon-truth)

find_package(glfw3 REQUIRED)
find_package(X11 REQUIRED)

add_executable(window-probe window_probe.cpp)
target_link_libraries(window-probe PRIVATE gnomon-kit glfw)
set_target_properties(window-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(gnomon-desktop STATIC desktop.cpp)
target_include_directories(gnomon-desktop PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(gnomon-desktop PUBLIC GNOMON_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                 GNOMON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(gnomon-desktop PUBLIC gnomon-scene PRIVATE X11::X11 fmt::fmt)

gnomon_add_test(window-tests DEVICE SOURCES window_test.cpp LIBRARIES gnomon-desktop gnomon-metal)
add_dependencies(window-tests window-probe)

gnomon_add_test(example-tests DEVICE SOURCES examples_test.cpp LIBRARIES gnomon-desktop gnomon-simd)
add_dependencies(example-tests example-vertex_layouts example-uniforms example-model_io example-shadows)

gnomon_add_test(viewer-tests DEVICE SOURCES viewer_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/viewer/navigation.cpp
                LIBRARIES gnomon-desktop gnomon-truth gnomon-simd)
add_dependencies(viewer-tests gnomon)
