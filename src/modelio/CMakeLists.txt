# Model I/O. src/window adds the rest.
add_library(gnomon-kit SHARED asset.cpp geometry.cpp material.cpp mesh.cpp mesh_buffer.cpp metal_mesh.cpp packing.cpp
                              shapes.cpp texture_loader.cpp vertex_descriptor.cpp vertex_format.cpp)
target_link_libraries(gnomon-kit PUBLIC gnomon-metal gnomon-simd PRIVATE gnomon-scene fmt::fmt)
set_target_properties(gnomon-kit PROPERTIES EXPORT_NAME Kit)
install(TARGETS gnomon-kit EXPORT GnomonTargets)
