find_package(Vulkan REQUIRED)

add_library(gnomon-metal SHARED
  vulkan/adapter.cpp vulkan/address_table.cpp vulkan/context.cpp vulkan/disk_cache.cpp vulkan/memory.cpp
  vulkan/recorder.cpp vulkan/capabilities.cpp vulkan/resource_table.cpp vulkan/spirv_edit.cpp vulkan/timeline.cpp
  argument_encoder.cpp argument_layout.cpp arguments.cpp blit_encoder.cpp buffer.cpp capture.cpp command_buffer.cpp
  compile.cpp compute_encoder.cpp compute_pipeline.cpp device.cpp event.cpp formats.cpp function.cpp heap.cpp
  library.cpp parallel_encoder.cpp presenter.cpp render_encoder.cpp render_pass.cpp render_pipeline.cpp rules.cpp
  states.cpp texture.cpp vertex_input.cpp)
set_target_properties(gnomon-metal PROPERTIES EXPORT_NAME MetalRuntime VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(gnomon-metal PUBLIC BlocksRuntime
                      PRIVATE gnomon-foundation gnomon-metallib Vulkan::Vulkan fmt::fmt Threads::Threads)
target_compile_options(gnomon-metal PUBLIC -fblocks
                       PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden -Wno-missing-field-initializers)
target_link_options(gnomon-metal PRIVATE LINKER:-Bsymbolic-functions)

file(RELATIVE_PATH bin_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(compile.cpp PROPERTIES COMPILE_DEFINITIONS GNOMON_COMPILER="${bin_from_lib}/gnomon-msl")
install(TARGETS gnomon-metal EXPORT GnomonTargets)
