// The instances that a render pass draws, culled on the host and grouped into instanced draws.
#pragma once

#include "render/geometry.h"

namespace gnomon::render {

// A rectangle of a view, in pixels from its top left.
struct ViewRect {
  const gpu::View& view;
  simd_int2 origin, size;
};

struct Batch {
  uint32_t mesh;
  uint32_t lod;
  bool mirrored;
  uint32_t first, count;  // In the list of instances.
};

struct DrawList {
  std::vector<uint32_t> instances;
  std::vector<Batch> batches;
};

enum class DrawOrder : uint8_t { ByMesh, FarthestFirst };

DrawList listDraws(const Geometry& geometry, const ViewRect& rect, bool (*wanted)(const MeshInfo&),
                   DrawOrder order = DrawOrder::ByMesh);

}  // namespace gnomon::render
