# What bench/run needs. `scripts/setup bench` installs the peer.
add_custom_target(benchmarks)

add_executable(gnomon-bench-scenes make_scenes.cpp)
target_link_libraries(gnomon-bench-scenes PRIVATE gnomon-truth fmt::fmt)
target_compile_options(gnomon-bench-scenes PRIVATE -O0)
add_dependencies(benchmarks gnomon-bench-scenes)

find_path(FILAMENT_INCLUDE_DIR filament/Engine.h PATH_SUFFIXES filament-1.9)
if(FILAMENT_INCLUDE_DIR)
  add_executable(filament-bench filament_bench.cpp)
  target_include_directories(filament-bench SYSTEM PRIVATE ${FILAMENT_INCLUDE_DIR})
  target_link_libraries(filament-bench PRIVATE filament filament_backend filament_gltfio filament_gltfio_core
                                               filament_utils stb fmt::fmt)
  set_target_properties(filament-bench PROPERTIES CXX_STANDARD 17)
  add_dependencies(benchmarks filament-bench)
endif()

foreach(part encoding shaders)
  add_subdirectory(${part})
endforeach()
