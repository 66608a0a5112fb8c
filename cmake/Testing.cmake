find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
# Its headers use std::aligned_storage, which C++23 deprecates.
target_compile_options(rapidcheck INTERFACE -Wno-deprecated-declarations)

# gnomon_add_test(NAME SOURCES ... [LIBRARIES ...] [DEVICE])
# One GoogleTest program. DEVICE tests run on the CPU device under the Vulkan validation layers.
function(gnomon_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "DEVICE" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE GTest::gtest_main rapidcheck fmt::fmt ${arg_LIBRARIES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Test bodies compile three times faster unoptimised, and their time goes to the code under test.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

  set(environment "RC_PARAMS=seed=1")
  if(arg_DEVICE)
    list(APPEND environment GNOMON_DEVICE=cpu GNOMON_VULKAN_VALIDATION=1)
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()
