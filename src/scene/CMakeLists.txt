find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(RapidJSON REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libdeflate libturbojpeg libwebp spng)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(exr REQUIRED IMPORTED_TARGET OpenEXR)

add_library(gnomon-scene SHARED
  ../image/deflate.cpp ../image/files.cpp ../image/image.cpp ../image/jpeg.cpp ../image/modules.cpp
  ../image/parallel.cpp ../image/png.cpp ../image/stb.cpp
  animation.cpp geometry.cpp limits.cpp load.cpp load_context.cpp math.cpp normals.cpp solar.cpp staging.cpp
  textures.cpp validate.cpp
  demo/garden.cpp demo/patterns.cpp demo/shapes.cpp
  formats/fbx.cpp formats/mtl.cpp formats/obj.cpp formats/ply.cpp formats/ply_parser.cpp formats/stl.cpp
  formats/text.cpp
  gltf/document.cpp gltf/json.cpp gltf/materials.cpp gltf/nodes.cpp gltf/primitives.cpp gltf/reader.cpp)
# RapidJSON compares pointers into a stack that it has yet to allocate.
set_source_files_properties(gltf/json.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
add_library(Gnomon::Scene ALIAS gnomon-scene)
set_target_properties(gnomon-scene PROPERTIES EXPORT_NAME Scene)
target_compile_options(gnomon-scene PRIVATE -fvisibility-inlines-hidden -fno-math-errno)
target_link_options(gnomon-scene PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(gnomon-scene PRIVATE fmt::fmt meshoptimizer::meshoptimizer PkgConfig::codecs Threads::Threads)
install(TARGETS gnomon-scene EXPORT GnomonTargets)

# Formats that need a large library are modules beside gnomon-scene, opened when a file calls for one.
# Whatever links gnomon-scene gets them built.
function(gnomon_add_format_module name source library)
  add_library(gnomon-${name} MODULE ${source})
  set_target_properties(gnomon-${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(gnomon-${name} PRIVATE fmt::fmt ${library})
  add_dependencies(gnomon-scene gnomon-${name})
  install(TARGETS gnomon-${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
gnomon_add_format_module(draco modules/draco.cpp PkgConfig::draco)
gnomon_add_format_module(exr ../image/exr.cpp PkgConfig::exr)

# It caps its own memory, which a sanitizer's shadow memory would exceed.
add_executable(gnomon-fbx fbx/converter.cpp fbx/main.cpp)
set_target_properties(gnomon-fbx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_options(gnomon-fbx PRIVATE -fno-sanitize=all -O1)
target_link_options(gnomon-fbx PRIVATE -fno-sanitize=all)
target_link_libraries(gnomon-fbx PRIVATE meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::assimp)
add_dependencies(gnomon-scene gnomon-fbx)
install(TARGETS gnomon-fbx RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
