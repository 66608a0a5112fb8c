#include <algorithm>

#include "scene/load_context.h"
#include "scene/textures.h"

namespace gnomon {
namespace {

struct Format {
  std::string_view extension;
  std::string_view signature;
  Scene (*read)(const Bytes&, LoadContext&);
};

constexpr std::array<Format, 6> kFormats{{
    {".glb", "glTF", readGltf},
    {".gltf", "{", readGltf},
    {".obj", "", readObj},
    {".ply", "ply", readPly},
    {".stl", "solid", readStl},
    {".fbx", "Kaydara FBX", readFbx},
}};

const Format& formatOf(const std::filesystem::path& path, std::string_view contents) {
  if (contents.empty()) throw Error("the file is empty");
  if (contents.starts_with("version https://git-lfs")) throw Error("this is a Git LFS pointer: run `git lfs pull`");
  const auto* format = std::ranges::find(kFormats, lowerCase(path.extension().native()), &Format::extension);
  if (format != kFormats.end()) return *format;
  format = std::ranges::find_if(
      kFormats, [&](const Format& other) { return !other.signature.empty() && contents.starts_with(other.signature); });
  if (format == kFormats.end()) throw Error("not a glTF, GLB, OBJ, PLY, STL or FBX file");
  return *format;
}

}  // namespace

Scene loadScene(const std::filesystem::path& path, const LoadOptions& options) {
  LoadContext context(path, options);
  Bytes file;
  try {
    file = readFile(path);
  } catch (const std::bad_alloc&) {
    throw Error(printable(path.native()) + ": out of memory");
  }
  Scene loaded = naming(path.native(), [&] {
    Scene scene = formatOf(path, asText(file)).read(file, context);
    if (scene.instances.empty()) throw Error("the scene is empty: it has no triangles, lines or points");
    dropUnusedImages(scene);
    validate(scene);

    Budget drawn("indices, counting every instance", kMaxDrawnIndices);
    for (const Instance& instance : scene.instances) drawn.charge(scene.meshes[instance.mesh].indices.size());
    return scene;
  });
  context.reportWarnings();
  return loaded;
}

}  // namespace gnomon
