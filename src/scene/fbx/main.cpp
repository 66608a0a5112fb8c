// Reads FBX from the file that is standard input. Writes GLB to standard output, or else the cause of failure.
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cstdio>
#include <stdexcept>

#include "scene/fbx/converter.h"

namespace {

void lowerLimit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

std::string convert() {
  const auto size = static_cast<size_t>(lseek(STDIN_FILENO, 0, SEEK_END));
  const void* file = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
  if (file == MAP_FAILED) throw std::runtime_error("standard input is not a file");
  // docs/files.md lists the same figures.
  lowerLimit(RLIMIT_CORE, 0);
  lowerLimit(RLIMIT_CPU, 5 + 2 * (size >> 20));
  lowerLimit(RLIMIT_DATA, (size_t{1} << 30) + 200 * size);

  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_CAMERAS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_LIGHTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  constexpr unsigned kSteps = aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_FlipUVs;
  const aiScene* scene = importer.ReadFileFromMemory(file, size, kSteps, "fbx");
  if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
  return gnomon::fbx::toGlb(*scene);
}

int reply(std::string_view bytes, int status) {
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() ? status : 1;
}

}  // namespace

int main() {
  try {
    return reply(convert(), 0);
  } catch (const std::exception& error) {
    return reply(error.what(), 1);
  }
}
