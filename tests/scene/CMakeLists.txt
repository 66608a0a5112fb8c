pkg_check_modules(references REQUIRED IMPORTED_TARGET OpenEXR)
find_package(meshoptimizer REQUIRED)
set(ASSIMP_TEST_MODELS /usr/share/assimp/models CACHE PATH "The models of the package assimp-testmodels")

gnomon_add_test(scene-tests
  SOURCES animation_test.cpp bad_input_test.cpp formats_test.cpp gltf_test.cpp image_test.cpp
          parallel_test.cpp staging_test.cpp
  LIBRARIES gnomon-scene meshoptimizer::meshoptimizer PkgConfig::references)
target_compile_definitions(scene-tests PRIVATE ASSIMP_TEST_MODELS="${ASSIMP_TEST_MODELS}")
