# A user's project, which install_test.sh builds against an installed Gnomon.
cmake_minimum_required(VERSION 4.4)
project(Consumer CXX)
find_package(Gnomon 0.1 REQUIRED)

add_executable(picture picture.cpp)
target_link_libraries(picture PRIVATE Gnomon::Render)

gnomon_add_metallib(kernels SOURCES squares.metal OUTPUT default.metallib)
add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE Gnomon::Metal)
add_dependencies(squares kernels)
