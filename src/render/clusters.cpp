#include "render/clusters.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <ranges>

#include "image/parallel.h"
#include "scene/fans.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

constexpr size_t kFewestSimplifiedTriangles = 2 * gpu::kClusterSize;
constexpr size_t kFewestParallelTriangles = 1 << 15;
// Of the sum of its terms' sizes. A volume below this may be rounding.
constexpr double kLeastVolumeShare = 1e-5;

using Triangle = std::array<uint32_t, 3>;

struct PlacedTriangle {
  Float3 cornerSum;
  uint32_t index;
};

std::span<const Triangle> trianglesOf(std::span<const uint32_t> indices) {
  return {reinterpret_cast<const Triangle*>(indices.data()), indices.size() / 3};
}

std::array<simd_float3, 3> cornersOf(const std::vector<Float3>& values, const Triangle& triangle) {
  return {toSimd(values[triangle[0]]), toSimd(values[triangle[1]]), toSimd(values[triangle[2]])};
}

// Halves along the longest axis, at a multiple of the cluster size, until each part is one cluster.
void splitIntoClusters(std::span<PlacedTriangle> triangles) {
  if (triangles.size() <= gpu::kClusterSize) return;
  simd_float3 low = toSimd(triangles[0].cornerSum);
  simd_float3 high = low;
  for (const PlacedTriangle& triangle : triangles) {
    low = simd::min(low, toSimd(triangle.cornerSum));
    high = simd::max(high, toSimd(triangle.cornerSum));
  }
  const simd_float3 size = high - low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const size_t half = (triangles.size() / gpu::kClusterSize + 1) / 2 * gpu::kClusterSize;
  std::ranges::nth_element(triangles, triangles.begin() + half, {},
                           [axis](const PlacedTriangle& triangle) { return triangle.cornerSum[axis]; });
  const auto first = [&] { splitIntoClusters(triangles.first(half)); };
  const auto second = [&] { splitIntoClusters(triangles.subspan(half)); };
  if (triangles.size() < kFewestParallelTriangles) {
    first();
    second();
  } else {
    together({first, second});
  }
}

void addLod(ClusteredMesh& result, const Mesh& mesh, std::span<const uint32_t> indices, float error) {
  const std::span<const Triangle> triangles = trianglesOf(indices);
  std::vector<PlacedTriangle> placed(triangles.size());
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const auto [a, b, c] = cornersOf(mesh.positions, triangles[i]);
    placed[i] = {toFloat3(a + b + c), i};
  }
  splitIntoClusters(placed);
  result.lods.push_back(
      {static_cast<uint32_t>(result.indices.size() / 3), static_cast<uint32_t>(placed.size()), error});
  while (placed.size() % gpu::kClusterSize != 0) placed.push_back(placed.back());
  result.indices.reserve(result.indices.size() + 3 * placed.size());
  for (const PlacedTriangle& entry : placed) {
    for (const uint32_t index : triangles[entry.index]) result.indices.push_back(index);
  }
}

void addSimplerLods(ClusteredMesh& result, const Mesh& mesh) {
  const float* positions = mesh.positions[0].data();
  const float scale = meshopt_simplifyScale(positions, mesh.positions.size(), sizeof(Float3));
  std::vector<uint32_t> indices = mesh.indices;
  float error = 0;
  while (result.lods.size() < gpu::kMaxLods && indices.size() / 3 > kFewestSimplifiedTriangles) {
    float added = 0;
    std::vector<uint32_t> simpler(indices.size());
    simpler.resize(meshopt_simplify(simpler.data(), indices.data(), indices.size(), positions, mesh.positions.size(),
                                    sizeof(Float3), indices.size() / 3 * 2 / 5 * 3, 1, 0, &added));
    if (simpler.empty() || simpler.size() > indices.size() * 3 / 4) break;
    // Each level is made from the one before, so their errors add up.
    error += added * scale;
    indices = std::move(simpler);
    addLod(result, mesh, indices, error);
  }
}

uint64_t mixBits(uint64_t value) {
  value = (value ^ value >> 31) * 0x9E3779B97F4A7C15;
  return value ^ value >> 29;
}

uint64_t hashOf(simd_float3 position) {
  // Adding zero turns -0 into 0.
  const auto bits = [](float value) { return uint64_t{std::bit_cast<uint32_t>(value + 0.0F)}; };
  return mixBits(mixBits(bits(position.x) << 32 | bits(position.y)) + bits(position.z));
}

// The fans at a triangle's corners, starting from this one.
Triangle fansFrom(const Mesh& mesh, const Fans& fans, uint32_t corner) {
  const auto at = [&](uint32_t step) { return fans.fanOf(mesh.indices[corner - corner % 3 + (corner + step) % 3]); };
  return {at(0), at(1), at(2)};
}

bool isCollapsed(const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; }

// Whether the triangles of each fan form one loop. Two parts that touch at a vertex make two.
bool isManifold(const Mesh& mesh, const Fans& fans) {
  using Edge = std::pair<uint32_t, uint32_t>;
  std::vector<Edge> rim;
  for (size_t fan = 0; fan < fans.size(); ++fan) {
    rim.clear();
    for (const uint32_t corner : fans[fan]) {
      const Triangle triangle = fansFrom(mesh, fans, corner);
      if (!isCollapsed(triangle)) rim.emplace_back(triangle[1], triangle[2]);
    }
    std::ranges::sort(rim, {}, &Edge::first);
    auto edge = rim.begin();
    for (size_t step = 1; step <= rim.size(); ++step) {
      const uint32_t next = edge->second;
      edge = std::ranges::lower_bound(rim, next, {}, &Edge::first);
      if (edge == rim.end() || edge->first != next || (edge == rim.begin()) != (step == rim.size())) return false;
    }
  }
  return true;
}

}  // namespace

ClusteredMesh buildClusters(const Mesh& mesh, bool simplify) {
  ClusteredMesh result;
  if (mesh.topology != Topology::Triangles) {
    result.indices = mesh.indices;
    while (result.indices.size() % (3 * gpu::kClusterSize) != 0) result.indices.push_back(result.indices.back());
    result.lods.push_back({});
    return result;
  }
  addLod(result, mesh, mesh.indices, 0);
  if (simplify) addSimplerLods(result, mesh);
  return result;
}

gpu::Box boxAround(std::span<const Float3> positions, std::span<const uint32_t> indices) {
  if (indices.empty()) return {};
  simd_float3 low = toSimd(positions[indices[0]]);
  simd_float3 high = low;
  for (const uint32_t index : indices) {
    low = simd::min(low, toSimd(positions[index]));
    high = simd::max(high, toSimd(positions[index]));
  }
  const simd_float3 centre = 0.5F * low + 0.5F * high;
  return {centre, simd::max(high - centre, centre - low) * (1 + 8 * FLT_EPSILON)};
}

gpu::ClusterBounds clusterBoundsOf(const Mesh& mesh, std::span<const uint32_t> indices) {
  float area = 0;
  for (const Triangle& triangle : trianglesOf(indices)) {
    const auto [a, b, c] = cornersOf(mesh.positions, triangle);
    area += simd::length(simd::cross(b - a, c - a)) / 2;
  }
  return {boxAround(mesh.positions, indices), std::sqrt(area / float{gpu::kClusterSize})};
}

bool isClosed(const Mesh& mesh) {
  if (mesh.topology != Topology::Triangles || mesh.indices.empty()) return false;
  const simd_float3 origin = toSimd(mesh.positions[mesh.indices[0]]);
  // An edge and its reverse cancel, so only a mesh with no open edge sums to zero.
  const auto edge = [](uint64_t from, uint64_t to) { return mixBits(from + 3 * to) - mixBits(to + 3 * from); };
  uint64_t openEdges = 0;
  double volume = 0;
  double unsignedVolume = 0;
  for (const Triangle& triangle : trianglesOf(mesh.indices)) {
    const auto [a, b, c] = cornersOf(mesh.positions, triangle);
    const std::array<uint64_t, 3> hashes = {hashOf(a), hashOf(b), hashOf(c)};
    openEdges += edge(hashes[0], hashes[1]) + edge(hashes[1], hashes[2]) + edge(hashes[2], hashes[0]);
    const double share = simd::dot(a - origin, simd::cross(b - a, c - a));
    volume += share;
    unsignedVolume += std::abs(share);
  }
  return openEdges == 0 && volume > kLeastVolumeShare * unsignedVolume;
}

bool isSolid(const Mesh& mesh) {
  const Fans fans(mesh);
  if (!isManifold(mesh, fans)) return false;

  std::vector parents(std::from_range, std::views::iota(0U, static_cast<uint32_t>(fans.size())));
  const auto shellOf = [&](uint32_t fan) {
    while (parents[fan] != fan) fan = parents[fan] = parents[parents[fan]];
    return fan;
  };
  for (uint32_t corner = 0; corner < mesh.indices.size(); corner += 3) {
    const Triangle triangle = fansFrom(mesh, fans, corner);
    if (isCollapsed(triangle)) continue;
    const uint32_t shell = shellOf(triangle[0]);
    parents[shellOf(triangle[1])] = shell;
    parents[shellOf(triangle[2])] = shell;
  }
  std::vector<double> volumes(parents.size());
  for (const Triangle& triangle : trianglesOf(mesh.indices)) {
    const uint32_t shell = shellOf(fans.fanOf(triangle[0]));
    const simd_float3 origin = toSimd(mesh.positions[mesh.indices[fans[shell][0]]]);
    const auto [a, b, c] = cornersOf(mesh.positions, triangle);
    const double share = simd::dot(a - origin, simd::cross(b - a, c - a));
    volumes[shell] += share - kLeastVolumeShare * std::abs(share);
  }
  return std::ranges::all_of(volumes, [](double volume) { return volume >= 0; });
}

Curvature curvatureOf(const Mesh& mesh) {
  if (mesh.topology != Topology::Triangles || mesh.normals.empty()) return {};
  double area = 0;
  double turning = 0;
  double bend = 0;
  for (const Triangle& triangle : trianglesOf(mesh.indices)) {
    const auto [a, b, c] = cornersOf(mesh.positions, triangle);
    const auto [atA, atB, atC] = cornersOf(mesh.normals, triangle);
    const double weight = simd::length(simd::cross(b - a, c - a));
    if (!(weight > 0)) continue;
    const simd_float2 turns = {simd::distance(atA, atB), simd::distance(atA, atC)};
    area += weight;
    turning += weight * simd::reduce_add(turns) / (simd::distance(a, b) + simd::distance(a, c));
    bend += weight * simd::reduce_max(turns) / 2;
  }
  if (!(turning > 0)) return {};
  return {static_cast<float>(area / turning), static_cast<float>(bend / area)};
}

}  // namespace gnomon::render
