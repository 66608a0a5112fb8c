// A scene's meshes and instances on the device, with the copies that the host needs for culling.
#pragma once

#include "render/clusters.h"
#include "render/materials.h"

namespace gnomon::render {

// A world position as the sum of two floats.
struct SplitPosition {
  simd_float3 high, low;
};
SplitPosition split(simd_double3 position);

struct MeshInfo {
  gpu::MeshRecord record{};
  Topology topology = Topology::Triangles;
  uint32_t material = 0;
  MaterialUse use;  // With the mesh's own flags added.
  uint32_t firstVertex = 0;
  uint32_t vertexCount = 0;
  uint32_t firstTriangle = 0;
  uint32_t clusterCount = 0;
  uint32_t indexCount = 0;  // As in the scene.
  uint32_t instanceCount = 0;
  simd_float3 origin{};  // Subtracted from its positions.
  float featureSize = 0;
  float facetAngle = 0;
  ClusteredMesh clusters;  // Kept only for a mesh that deforms.
};

class Geometry {
 public:
  Geometry(const Gpu& gpu, const Scene& scene, const Materials& materials);
  // Takes new transforms and deformed vertices. Returns false when nothing can have moved.
  bool update(const Scene& scene);
  void bind(Commands& commands) const;

  std::span<const MeshInfo> meshes() const { return meshes_; }
  std::span<const gpu::InstanceRecord> instances() const { return instances_; }
  MTL::Buffer* indexBuffer() const { return indices_.get(); }
  uint32_t features() const { return features_; }
  const Bounds& bounds() const { return bounds_; }
  const Bounds& subjectBounds() const { return subjectBounds_; }
  simd_double3 centreOf(uint32_t instance) const;
  // Whether any instance is blended, or made of lines or points.
  bool hasOverlay() const { return hasOverlay_; }
  // The compute path gives every instanced triangle an id, and there is a limit to those.
  bool hasTriangleIds() const { return static_cast<bool>(owners_); }
  size_t mostTriangleIds() const { return mostTriangleIds_; }

 private:
  void placeMeshes(const Gpu& gpu, const Scene& scene);
  void writeVertices(const Mesh& mesh, MeshInfo& info);
  void writeIndices(const MeshInfo& info);
  void assignTriangleIds(const Gpu& gpu, const Scene& scene);
  bool writeInstances(const Scene& scene);

  std::vector<MeshInfo> meshes_;
  std::vector<gpu::InstanceRecord> instances_;
  Bounds bounds_, subjectBounds_;
  uint32_t features_ = 0;
  bool hasOverlay_ = false;
  size_t mostTriangleIds_ = 0;
  Ref<MTL::Buffer> positions_, attributes_, extras_, indices_, clusterBounds_, meshRecords_, instanceRecords_, owners_;
};

}  // namespace gnomon::render
