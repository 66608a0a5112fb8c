# shader-bench carries its shaders inside it: the MSL as text, and the GLSL as SPIR-V.
find_program(GLSLANG glslangValidator REQUIRED)
set(modules)
foreach(source blur.comp matmul.comp particles.comp raster.comp shade.comp shade.frag shade.vert)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${source}.spv)
  add_custom_command(OUTPUT ${module}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
    DEPENDS ${source} lighting.glsl VERBATIM)
  list(APPEND modules ${module})
endforeach()

add_executable(shader-bench main.cpp ${modules})
target_compile_options(shader-bench PRIVATE -O0)
target_include_directories(shader-bench PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shader-bench PRIVATE gnomon-shader-runner fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES OBJECT_DEPENDS "${modules};${CMAKE_CURRENT_SOURCE_DIR}/shaders.metal")
add_dependencies(benchmarks shader-bench)
