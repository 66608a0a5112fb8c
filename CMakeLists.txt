cmake_minimum_required(VERSION 4.4)
project(Gnomon VERSION 0.1.0 DESCRIPTION "Shadow renderer, Metal on Vulkan and MSL compiler" LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Gnomon needs Clang 22, for blocks and ext_vector_type: run `cmake --preset default --fresh`.")
endif()

set(GNOMON_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
option(BUILD_TESTING "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/BuildSettings.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

set(parts src/simd src/metallib src/msl src/foundation src/metal src/scene src/modelio src/window
          src/render src/cli)
if(BUILD_TESTING)
  enable_testing()
  include(cmake/Testing.cmake)
  list(APPEND parts examples tests/support tests/simd tests/msl tests/msl_device tests/metal tests/scene
       tests/kit tests/render tests/cli bench)
endif()
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
include(cmake/Install.cmake)
