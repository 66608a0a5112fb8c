find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Options and staging, which the viewer and the scoring tool share.
add_library(gnomon-cli STATIC command_line.cpp options.cpp output_names.cpp shot.cpp values.cpp)
target_link_libraries(gnomon-cli PUBLIC gnomon-render fmt::fmt PRIVATE CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS GNOMON_VERSION="${PROJECT_VERSION}")

# These run once, and take several times as long to compile when optimised.
set_source_files_properties(command_line.cpp options.cpp bench_command.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(gnomon main.cpp bench_command.cpp devices_command.cpp progress.cpp render_command.cpp)
target_link_libraries(gnomon PRIVATE gnomon-cli gnomon-metal nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(gnomon gnomon-msl)
install(TARGETS gnomon)

include(view.cmake)
