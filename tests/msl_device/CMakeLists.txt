find_package(glm REQUIRED)

add_library(gnomon-shader-runner STATIC program.cpp)
target_include_directories(gnomon-shader-runner PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gnomon-shader-runner PUBLIC gnomon-metal gnomon-metallib)
target_compile_options(gnomon-shader-runner PRIVATE -O0)
add_dependencies(gnomon-shader-runner gnomon-msl)

add_library(gnomon-shader-checks STATIC evaluate.cpp grammar.cpp tools.cpp)
target_link_libraries(gnomon-shader-checks PUBLIC gnomon-shader-runner GTest::gtest fmt::fmt)
target_compile_options(gnomon-shader-checks PRIVATE -O0)
set_source_files_properties(tools.cpp PROPERTIES COMPILE_DEFINITIONS
  "GNOMON_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\";GNOMON_TEST_SOURCES=\"${CMAKE_CURRENT_SOURCE_DIR}/shaders\"")

gnomon_add_test(msl-library-tests DEVICE LIBRARIES gnomon-shader-checks glm::glm
                SOURCES bfloat_test.cpp group_test.cpp integer_test.cpp math_test.cpp texture_test.cpp vector_test.cpp)
gnomon_add_test(msl-language-tests DEVICE LIBRARIES gnomon-shader-checks
                SOURCES differential_test.cpp interface_test.cpp language_test.cpp layout_test.cpp)
