find_package(meshoptimizer REQUIRED)

set(shaders ${CMAKE_CURRENT_BINARY_DIR}/renderer.metallib)
gnomon_add_metallib(gnomon-render-shaders OUTPUT ${shaders} SOURCES
  shaders/cull.metal shaders/deferred.metal shaders/forward.metal shaders/raster.metal shaders/resolve.metal
  shaders/shadow_pages.metal shaders/tiles.metal)
set_source_files_properties(shader_library.cpp PROPERTIES
  OBJECT_DEPENDS ${shaders} COMPILE_DEFINITIONS "GNOMON_SHADER_LIBRARY=\"${shaders}\"")

add_library(gnomon-render SHARED
  clusters.cpp commands.cpp compute_raster.cpp deferred_shading.cpp draw_list.cpp geometry.cpp gpu.cpp
  hardware_raster.cpp illumination.cpp lens.cpp mask_atlas.cpp materials.cpp picture_renderer.cpp pipelines.cpp renderer.cpp
  sample_renderer.cpp shader_library.cpp targets.cpp textures.cpp
  shadows/layout.cpp shadows/local_maps.cpp shadows/map_picture.cpp shadows/page_pool.cpp shadows/sun_maps.cpp)
add_library(Gnomon::Render ALIAS gnomon-render)
add_dependencies(gnomon-render gnomon-render-shaders)
set_target_properties(gnomon-render PROPERTIES EXPORT_NAME Render)
target_compile_options(gnomon-render PRIVATE -fvisibility-inlines-hidden -fno-math-errno)
target_link_options(gnomon-render PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(gnomon-render PUBLIC gnomon-scene
                      PRIVATE gnomon-metal fmt::fmt meshoptimizer::meshoptimizer)
install(TARGETS gnomon-render EXPORT GnomonTargets)
