// Prepares a mesh for culling: compact clusters of triangles, levels of detail, and facts about its shape.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "gnomon/scene.h"
#include "render/shaders/types.h"

namespace gnomon::render {

struct ClusteredMesh {
  // Every level of detail, each padded to whole clusters by repeating its last triangle.
  std::vector<uint32_t> indices;
  std::vector<gpu::Lod> lods;  // From the finest. Triangles count from the start of `indices`.
};

ClusteredMesh buildClusters(const Mesh& mesh, bool simplify);

gpu::Box boxAround(std::span<const Float3> positions, std::span<const uint32_t> indices);

gpu::ClusterBounds clusterBoundsOf(const Mesh& mesh, std::span<const uint32_t> indices);

// Whether the triangles enclose a volume and face out of it. Vertices at one position count as one.
bool isClosed(const Mesh& mesh);

// Whether a closed mesh consists of separate shells, which each enclose a volume and face out of it.
bool isSolid(const Mesh& mesh);

// Means over the surface.
struct Curvature {
  float turningDistance = INFINITY;  // Over which it turns by a radian.
  float facetAngle = 0;              // Between a triangle and the normals at its corners.
};
Curvature curvatureOf(const Mesh& mesh);

}  // namespace gnomon::render
