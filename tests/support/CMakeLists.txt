find_package(embree 3 REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)

# Generated scenes, and ray-traced truth to score pictures of them against.
add_library(gnomon-truth STATIC glb_writer.cpp pictures.cpp scene_builder.cpp score.cpp tracer.cpp traps.cpp)
target_include_directories(gnomon-truth PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gnomon-truth PUBLIC gnomon-scene glm::glm nlohmann_json::nlohmann_json PRIVATE embree)

gnomon_add_test(truth-tests SOURCES truth_test.cpp LIBRARIES gnomon-truth)

add_executable(gnomon-score score_tool.cpp)
target_link_libraries(gnomon-score PRIVATE gnomon-cli gnomon-truth)

set_source_files_properties(glb_writer.cpp score_tool.cpp traps.cpp PROPERTIES COMPILE_OPTIONS -O0)
