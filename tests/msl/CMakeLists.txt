find_package(nlohmann_json REQUIRED)
find_library(SPIRV_TOOLS SPIRV-Tools REQUIRED)

gnomon_add_metallib(msl-test-library SOURCES shaders/language.metal shaders/stages.metal shaders/textures.metal
                    OUTPUT tests.metallib DEFINITIONS SCALE=3 OPTIONS -Werror)

gnomon_add_test(msl-tests SOURCES command_test.cpp compile.cpp fuzz_test.cpp output_test.cpp rejection_test.cpp
                LIBRARIES gnomon-metallib gnomon-msl-rewriter nlohmann_json::nlohmann_json ${SPIRV_TOOLS})
add_dependencies(msl-tests msl-test-library)
target_compile_definitions(msl-tests PRIVATE COMPILER="$<TARGET_FILE:gnomon-msl>"
                           SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/shaders"
                           TEST_LIBRARY="${CMAKE_CURRENT_BINARY_DIR}/tests.metallib")
