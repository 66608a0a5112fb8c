set(folder ${CMAKE_CURRENT_BINARY_DIR})
gnomon_add_metallib(example-shaders SOURCES Colored.metal Lit.metal OUTPUT ${folder}/default.metallib)

foreach(example IN ITEMS vertex_layouts uniforms model_io shadows)
  add_executable(example-${example} ${example}.cpp)
  target_link_libraries(example-${example} PRIVATE gnomon-kit)
  set_target_properties(example-${example} PROPERTIES OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${folder})
  add_dependencies(example-${example} example-shaders)
endforeach()
