#pragma once

#include <string>

struct aiScene;

namespace gnomon::fbx {

// In metres with y up. Materials carry the GNOMON_loose_maps extension. Throws std::exception.
std::string toGlb(const aiScene& scene);

}  // namespace gnomon::fbx
