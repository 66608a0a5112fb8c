// The Draco module.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "image/modules.h"

namespace gnomon {

struct DracoGeometry {
  struct Attribute {
    uint16_t componentType = 0;  // As glTF numbers them.
    size_t components = 0;
    std::vector<std::byte> values;  // Packed, one for each point.
  };

  size_t points = 0;
  std::vector<uint32_t> indices;  // Triangles. Empty for a point cloud.
  std::map<uint64_t, Attribute> attributes;
};

// Both throw std::exception for damaged data. The first gives the larger of the stated numbers of faces and points.
GNOMON_MODULE_ENTRY uint64_t gnomonMeasureDraco(std::string_view packed);
GNOMON_MODULE_ENTRY void gnomonDecodeDraco(std::string_view packed, DracoGeometry& geometry);

}  // namespace gnomon
