#include "render/geometry.h"

#include <algorithm>

#include "gnomon/error.h"
#include "image/parallel.h"
#include "render/shaders/shared_maths.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// Simplifying costs about as much as drawing a mesh twenty times, so it pays only for much-repeated ones.
constexpr uint32_t kFewestSimplifiedInstances = 4;
constexpr size_t kFewestSimplifiedTriangles = 1'000'000;
// Fading the light out over more than this would darken a coarse mesh as a whole.
constexpr float kWidestFacetAngle = 0.15F;
constexpr size_t kClusterIndices = 3 * gpu::kClusterSize;

uint32_t packFraction(float value, float least, int bits, int shift) {
  const float scale = static_cast<float>((1 << (least < 0 ? bits - 1 : bits)) - 1);
  const float scaled = std::clamp(value, least, 1.0F) * scale;
  return (static_cast<uint32_t>(static_cast<int>(scaled + std::copysign(0.5F, scaled))) & ((1U << bits) - 1)) << shift;
}

gpu::VertexAttributes attributesOf(const Mesh& mesh, size_t i) {
  gpu::VertexAttributes result{};
  if (!mesh.normals.empty() && mesh.normals[i] != Float3{}) {
    const simd_float2 square = gpu::toOctahedral(toSimd(mesh.normals[i]));
    result.normal = packFraction(square.x, -1, 16, 0) | packFraction(square.y, -1, 16, 16);
  }
  for (int axis = 0; axis < 4 && !mesh.tangents.empty(); ++axis) {
    result.tangent |= packFraction(mesh.tangents[i][axis], -1, 8, 8 * axis);
  }
  if (!mesh.uvs[0].empty()) std::tie(result.u, result.v) = std::tuple_cat(mesh.uvs[0][i]);
  return result;
}

gpu::VertexExtras extrasOf(const Mesh& mesh, size_t i) {
  gpu::VertexExtras result{};
  if (!mesh.uvs[1].empty()) std::tie(result.u, result.v) = std::tuple_cat(mesh.uvs[1][i]);
  const Float4 color = mesh.colors.empty() ? Float4{1, 1, 1, 1} : mesh.colors[i];
  result.redGreen = packFraction(color[0], 0, 16, 0) | packFraction(color[1], 0, 16, 16);
  result.blueAlpha = packFraction(color[2], 0, 16, 0) | packFraction(color[3], 0, 16, 16);
  return result;
}

uint32_t featuresOf(const Scene& scene, const Mesh& mesh) {
  uint32_t features = 0;
  if (!mesh.tangents.empty() && scene.materials[mesh.material].normalTexture.image >= 0)
    features |= gpu::kFeatureTangents;
  if (!mesh.uvs[1].empty() || !mesh.colors.empty()) features |= gpu::kFeatureExtras;
  return features;
}

// Zero, unless the mesh lies far from its own origin. The grid is coarse so that the subtraction is exact, and so
// that neighbouring meshes get the same origin and stay watertight.
simd_float3 nearbyOrigin(const gpu::Box& box) {
  const float size = simd::reduce_max(box.halfSize);
  if (!(size > 0)) return box.centre;
  const float grid = std::exp2(std::ceil(std::log2(size)) + 6);
  return std::isfinite(grid) ? simd::rint(box.centre / grid) * grid : simd_float3{};
}

// No direction is stretched by more than this, and it is exact for rotations with scales.
double largestScale(const simd_double4x4& m) {
  double most = 0;
  for (int i = 0; i < 3; ++i) {
    double sum = 0;
    for (int j = 0; j < 3; ++j) sum += std::abs(simd::dot(m.columns[i].xyz, m.columns[j].xyz));
    most = std::max(most, sum);
  }
  return std::sqrt(most);
}

void includeBox(Bounds& bounds, const simd_double4x4& m, const gpu::Box& box) {
  const simd_double3 centre = transformPoint(m, simd_double(box.centre));
  simd_double3 half{};
  for (int axis = 0; axis < 3; ++axis) half += simd::abs(m.columns[axis].xyz) * double{box.halfSize[axis]};
  include(bounds, centre - half);
  include(bounds, centre + half);
}

}  // namespace

SplitPosition split(simd_double3 position) {
  const simd_float3 high = simd_float(position);
  return {high, simd_float(position - simd_double(high))};
}

Geometry::Geometry(const Gpu& gpu, const Scene& scene, const Materials& materials)
    : meshes_(scene.meshes.size()), instances_(scene.instances.size()) {
  for (const Instance& instance : scene.instances) ++meshes_[instance.mesh].instanceCount;
  forEachIndex(meshes_.size(), 1, [&](size_t i) {
    const Mesh& mesh = scene.meshes[i];
    MeshInfo& info = meshes_[i];
    info.topology = mesh.topology;
    info.material = mesh.material;
    info.use = materials.use(mesh.material);
    if (mesh.normals.empty()) info.use.flags |= gpu::kFlatShaded;
    if ((info.use.flags & gpu::kMasked) == 0 && isClosed(mesh)) {
      info.use.flags |= gpu::kClosed;
      if (!mesh.deforms && isSolid(mesh)) info.use.flags |= gpu::kSolid;
    }
    if (mesh.topology != Topology::Triangles) info.use.flags |= gpu::kSkipsCamera | gpu::kSkipsShadows;
    const bool repeated = info.instanceCount >= kFewestSimplifiedInstances &&
                          mesh.indices.size() / 3 * info.instanceCount > kFewestSimplifiedTriangles;
    // Simplifying looks at shape alone, so it would smear what vertices or masks paint on a flat surface.
    info.clusters =
        buildClusters(mesh, repeated && !mesh.deforms && mesh.colors.empty() && (info.use.flags & gpu::kMasked) == 0);
  });
  placeMeshes(gpu, scene);
  forEachIndex(meshes_.size(), 1, [&](size_t i) {
    writeIndices(meshes_[i]);
    writeVertices(scene.meshes[i], meshes_[i]);
    if (!scene.meshes[i].deforms) meshes_[i].clusters = {};
  });
  instanceRecords_ =
      gpu.newBuffer(instances_.size() * sizeof(gpu::InstanceRecord), Memory::HostWrites, "the instances");
  assignTriangleIds(gpu, scene);
  writeInstances(scene);
}

void Geometry::placeMeshes(const Gpu& gpu, const Scene& scene) {
  size_t vertices = 0;
  size_t clusters = 0;
  for (size_t i = 0; i < meshes_.size(); ++i) {
    MeshInfo& info = meshes_[i];
    info.firstVertex = static_cast<uint32_t>(vertices);
    info.vertexCount = static_cast<uint32_t>(scene.meshes[i].positions.size());
    info.indexCount = static_cast<uint32_t>(scene.meshes[i].indices.size());
    info.firstTriangle = static_cast<uint32_t>(clusters * gpu::kClusterSize);
    info.clusterCount = static_cast<uint32_t>(info.clusters.indices.size() / kClusterIndices);
    for (const gpu::Lod& lod : info.clusters.lods) {
      info.record.lods[info.record.lodCount++] = {info.firstTriangle + lod.firstTriangle, lod.triangleCount, lod.error};
    }
    vertices += info.vertexCount;
    clusters += info.clusterCount;
    features_ |= featuresOf(scene, scene.meshes[i]);
    hasOverlay_ |= info.instanceCount > 0 && (info.use.blends || info.topology != Topology::Triangles);
  }
  positions_ = gpu.newBuffer(vertices * sizeof(Float3), Memory::HostWrites, "the vertex positions");
  attributes_ = gpu.newBuffer(vertices * sizeof(gpu::VertexAttributes), Memory::HostWrites, "the vertex normals");
  if ((features_ & gpu::kFeatureExtras) != 0)
    extras_ = gpu.newBuffer(vertices * sizeof(gpu::VertexExtras), Memory::HostWrites, "the vertex colours");
  indices_ = gpu.newBuffer(clusters * kClusterIndices * sizeof(uint32_t), Memory::HostWrites, "the triangles");
  clusterBounds_ = gpu.newBuffer(clusters * sizeof(gpu::ClusterBounds), Memory::HostWrites, "the cluster bounds");
  meshRecords_ = gpu.newBuffer(meshes_.size() * sizeof(gpu::MeshRecord), Memory::HostWrites, "the meshes");
}

void Geometry::writeIndices(const MeshInfo& info) {
  std::ranges::transform(info.clusters.indices, contentsOf<uint32_t>(indices_) + size_t{3} * info.firstTriangle,
                         [&](uint32_t index) { return index + info.firstVertex; });
}

void Geometry::writeVertices(const Mesh& mesh, MeshInfo& info) {
  const auto recentred = [&](gpu::Box box) { return gpu::Box{box.centre - info.origin, box.halfSize}; };
  const gpu::Box whole = boxAround(mesh.positions, mesh.indices);
  info.origin = nearbyOrigin(whole);
  info.record.bounds = recentred(whole);
  const Curvature curvature = curvatureOf(mesh);
  info.featureSize = std::min(curvature.turningDistance, 2 * simd::length(whole.halfSize));
  info.facetAngle = std::min(curvature.facetAngle, kWidestFacetAngle);
  contentsOf<gpu::MeshRecord>(meshRecords_)[&info - meshes_.data()] = info.record;

  Float3* positions = contentsOf<Float3>(positions_) + info.firstVertex;
  auto* attributes = contentsOf<gpu::VertexAttributes>(attributes_) + info.firstVertex;
  auto* extras = extras_ ? contentsOf<gpu::VertexExtras>(extras_) + info.firstVertex : nullptr;
  forEachIndex(info.vertexCount, kFineGrain, [&](size_t i) {
    positions[i] = toFloat3(toSimd(mesh.positions[i]) - info.origin);
    attributes[i] = attributesOf(mesh, i);
    if (extras != nullptr) extras[i] = extrasOf(mesh, i);
  });
  auto* clusters = contentsOf<gpu::ClusterBounds>(clusterBounds_) + info.firstTriangle / gpu::kClusterSize;
  forEachIndex(info.clusterCount, kFineGrain / gpu::kClusterSize, [&](size_t i) {
    const gpu::ClusterBounds bounds =
        clusterBoundsOf(mesh, std::span(info.clusters.indices).subspan(i * kClusterIndices, kClusterIndices));
    clusters[i] = {recentred(bounds.box), bounds.triangleSide};
  });
}

void Geometry::assignTriangleIds(const Gpu& gpu, const Scene& scene) {
  const size_t mostOwners = std::min(gpu.largestBuffer() / sizeof(gpu::Owner), (size_t{1} << 32) / gpu::kClusterSize);
  mostTriangleIds_ = mostOwners * gpu::kClusterSize;
  // The first owner is that of id 0, which an empty pixel holds.
  size_t count = 1;
  for (const MeshInfo& mesh : meshes_) count += size_t{mesh.clusterCount} * mesh.instanceCount;
  if (count > mostOwners) return;

  owners_ = gpu.newBuffer(count * sizeof(gpu::Owner), Memory::HostWrites, "the triangle ids");
  auto* owners = contentsOf<gpu::Owner>(owners_);
  owners[0] = {0, gpu::kNone};
  uint32_t next = 1;
  for (uint32_t i = 0; i < instances_.size(); ++i) {
    const MeshInfo& mesh = meshes_[scene.instances[i].mesh];
    instances_[i].idOffset = next * gpu::kClusterSize - mesh.firstTriangle;
    std::fill_n(owners + next, mesh.clusterCount, gpu::Owner{i, mesh.use.textureSet});
    next += mesh.clusterCount;
  }
}

// Returns whether any has moved.
bool Geometry::writeInstances(const Scene& scene) {
  bool moved = false;
  bounds_ = subjectBounds_ = {};
  for (size_t i = 0; i < instances_.size(); ++i) {
    const MeshInfo& mesh = meshes_[scene.instances[i].mesh];
    simd_double4x4 m = toSimd(scene.instances[i].transform);
    m.columns[3].xyz = transformPoint(m, simd_double(mesh.origin));
    const SplitPosition translation = split(m.columns[3].xyz);

    gpu::InstanceRecord& record = instances_[i];
    for (int row = 0; row < 3; ++row) {
      const simd_float4 values =
          simd_float(simd_double4{m.columns[0][row], m.columns[1][row], m.columns[2][row], translation.high[row]});
      moved |= simd::any(std::exchange(record.rows[row], values) != values) ||
               record.translationLow[row] != translation.low[row];
    }
    record.translationLow = translation.low;
    record.mesh = scene.instances[i].mesh;
    record.material = mesh.material;
    record.flags = mesh.use.flags | (volumeScale(m) < 0 ? uint32_t{gpu::kMirrored} : 0);
    record.largestScale = static_cast<float>(largestScale(m));
    record.featureSize = mesh.featureSize * record.largestScale;
    record.facetAngle = mesh.facetAngle;
    record.firstLodError = mesh.record.lodCount > 1 ? mesh.record.lods[1].error * record.largestScale : FLT_MAX;
    if (mesh.indexCount == 0) continue;
    includeBox(bounds_, m, mesh.record.bounds);
    if ((record.flags & gpu::kShadowCatcher) == 0) includeBox(subjectBounds_, m, mesh.record.bounds);
  }
  if (isEmpty(bounds_)) bounds_ = {{-1, -1, -1}, {1, 1, 1}};
  if (isEmpty(subjectBounds_)) subjectBounds_ = bounds_;
  std::ranges::copy(instances_, contentsOf<gpu::InstanceRecord>(instanceRecords_));
  return moved;
}

bool Geometry::update(const Scene& scene) {
  const auto sameMesh = [](const Mesh& mesh, const MeshInfo& info) {
    const auto fits = [&](const auto& values) { return values.empty() || values.size() == info.vertexCount; };
    return mesh.positions.size() == info.vertexCount && mesh.indices.size() == info.indexCount && fits(mesh.normals) &&
           fits(mesh.tangents) && (!mesh.deforms || info.clusters.indices.size() >= info.indexCount);
  };
  if (!std::ranges::equal(scene.meshes, meshes_, sameMesh) ||
      !std::ranges::equal(scene.instances, instances_, {}, &Instance::mesh, &gpu::InstanceRecord::mesh)) {
    throw Error("updateScene() was given other meshes or instances than setScene(): call setScene() again");
  }
  forEachIndex(meshes_.size(), 1, [&](size_t i) {
    if (scene.meshes[i].deforms) writeVertices(scene.meshes[i], meshes_[i]);
  });
  return writeInstances(scene) || std::ranges::any_of(scene.meshes, &Mesh::deforms);
}

simd_double3 Geometry::centreOf(uint32_t instance) const {
  const gpu::InstanceRecord& record = instances_[instance];
  const simd_float3 centre = meshes_[record.mesh].record.bounds.centre;
  simd_double3 result = simd_double(record.translationLow);
  for (int row = 0; row < 3; ++row) result[row] += double{record.rows[row].w} + simd::dot(record.rows[row].xyz, centre);
  return result;
}

void Geometry::bind(Commands& commands) const {
  commands.bind(gpu::kSlotPositions, positions_);
  commands.bind(gpu::kSlotAttributes, attributes_);
  commands.bind(gpu::kSlotExtras, extras_);
  commands.bind(gpu::kSlotIndices, indices_);
  commands.bind(gpu::kSlotInstances, instanceRecords_);
  commands.bind(gpu::kSlotMeshes, meshRecords_);
  commands.bind(gpu::kSlotClusterBounds, clusterBounds_);
  commands.bind(gpu::kSlotOwners, owners_);
}

}  // namespace gnomon::render
