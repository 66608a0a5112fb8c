if(NOT TARGET gnomon-msl)
  return()
endif()

set(lit ${CMAKE_CURRENT_BINARY_DIR}/default.metallib)
gnomon_add_metallib(metal-test-shaders SOURCES lit.metal OUTPUT ${lit})
gnomon_add_test(metal-tests DEVICE
  SOURCES harness.cpp compute_test.cpp host_test.cpp queue_test.cpp raster_test.cpp rules_test.cpp texture_test.cpp
          vertex_test.cpp
  LIBRARIES gnomon-metal gnomon-metallib gnomon-simd SPIRV-Tools-opt SPIRV-Tools)
set_source_files_properties(vertex_test.cpp PROPERTIES COMPILE_DEFINITIONS LIT_LIBRARY="${lit}" OBJECT_DEPENDS ${lit})
add_dependencies(metal-tests metal-test-shaders gnomon-msl)

# The same tests on the system's lavapipe, which is older and has fewer features than the one that setup installs.
add_test(NAME metal-tests-system-driver COMMAND metal-tests --gtest_brief=1)
set_tests_properties(metal-tests-system-driver PROPERTIES TIMEOUT 900 ENVIRONMENT
  "RC_PARAMS=seed=1;GNOMON_DEVICE=cpu;GNOMON_VULKAN_VALIDATION=1;XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR}")

# The validation layers keep memory of their own, so this one runs without them.
gnomon_add_test(metal-leak-tests SOURCES harness.cpp leak_test.cpp LIBRARIES gnomon-metal)
set_property(TEST metal-leak-tests APPEND PROPERTY ENVIRONMENT GNOMON_DEVICE=cpu)
add_dependencies(metal-leak-tests gnomon-msl)
