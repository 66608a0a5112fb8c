#include "scene/geometry.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "image/parallel.h"
#include "scene/load_context.h"
#include "scene/math.h"

namespace gnomon {
namespace {

template <class Value>
std::vector<Value> gather(const std::vector<Value>& values, std::span<const uint32_t> sources) {
  std::vector<Value> gathered = makeVector<Value>(values.empty() ? 0 : sources.size());
  for (size_t i = 0; i < gathered.size(); ++i) gathered[i] = values[sources[i]];
  return gathered;
}

template <class Value>
bool replaceUnusable(std::vector<Value>& values, const Value& replacement) {
  if (allUsable(values)) return false;
  std::ranges::replace_if(values, [](const Value& value) { return !isUsable(value); }, replacement);
  return true;
}

// Makes each a unit vector, or else zero. Returns whether all had a direction.
template <size_t N>
bool normalizeAll(std::vector<std::array<float, N>>& vectors) {
  bool allGood = true;
  for (auto& v : vectors) {
    const float squared = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    if (std::abs(squared - 1) < 1e-5F) continue;
    const bool good = std::isnormal(squared);
    for (size_t c = 0; c < 3; ++c) v[c] = good ? v[c] / std::sqrt(squared) : 0;
    allGood &= good;
  }
  return allGood;
}

void fillZeroNormals(Mesh& mesh) {
  std::vector<simd_double3> sums(mesh.positions.size());
  for (size_t at = 0; at + 2 < mesh.indices.size(); at += 3) {
    const auto corner = [&](size_t k) { return widen(mesh.positions[mesh.indices[at + k]]); };
    const simd_double3 area = simd_cross(corner(1) - corner(0), corner(2) - corner(0));
    for (size_t k = 0; k < 3; ++k) sums[mesh.indices[at + k]] += area;
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    if (mesh.normals[i] == Float3{}) mesh.normals[i] = toFloat3(normalizeOr(sums[i], simd_double3{0, 1, 0}));
  }
}

// A polygon seen along its normal, with its corners in a ring from which ears are cut.
class EarClipper {
 public:
  EarClipper(std::span<const uint32_t> corners, std::span<const Vector> positions, simd_double3 normal)
      : corners_(corners), positions_(positions), normal_(normal) {}

  bool isConvex() const {
    const size_t count = corners_.size();
    for (size_t i = 0; i < count; ++i) {
      if (turn(i, (i + 1) % count, (i + 2) % count) < 0) return false;
    }
    return true;
  }

  void clip(std::vector<uint32_t>& indices) {
    const size_t count = corners_.size();
    next_.resize(count);
    for (size_t i = 0; i < count; ++i) next_[i] = (i + 1) % count;
    size_t at = 0;
    size_t misses = 0;
    size_t missesLeft = 32 * count;
    for (size_t left = count; left > 2;) {
      const size_t tip = next_[at];
      // A polygon that crosses itself has no ears, and is cut anywhere.
      if (misses < left && missesLeft > 0 && !isEar(at, tip, next_[tip])) {
        ++misses;
        --missesLeft;
        at = tip;
        continue;
      }
      indices.insert(indices.end(), {corners_[at], corners_[tip], corners_[next_[tip]]});
      at = next_[at] = next_[tip];
      misses = 0;
      --left;
    }
  }

 private:
  simd_double3 point(size_t i) const { return toSimd(positions_[corners_[i]]); }

  double turn(size_t a, size_t b, size_t c) const {
    return simd_dot(simd_cross(point(b) - point(a), point(c) - point(b)), normal_);
  }

  bool isEar(size_t a, size_t b, size_t c) const {
    if (turn(a, b, c) < 0) return false;
    // The bridge to a hole visits its corners twice.
    const auto same = [&](size_t i, size_t j) { return positions_[corners_[i]] == positions_[corners_[j]]; };
    for (size_t other = next_[c]; other != a; other = next_[other]) {
      const bool inside = turn(a, b, other) >= 0 && turn(b, c, other) >= 0 && turn(c, a, other) >= 0;
      if (inside && !same(other, a) && !same(other, b) && !same(other, c)) return false;
    }
    return true;
  }

  std::span<const uint32_t> corners_;
  std::span<const Vector> positions_;
  simd_double3 normal_;
  std::vector<size_t> next_;
};

}  // namespace

void checkIndices(std::span<const uint32_t> indices, size_t vertexCount) {
  uint32_t largest = 0;
  for (const uint32_t index : indices) largest = std::max(largest, index);
  if (!indices.empty() && largest >= vertexCount) {
    throw Error(fmt::format("index {} is out of range for {} vertices", largest, vertexCount));
  }
}

std::vector<uint32_t> compactIndices(std::vector<uint32_t>& indices, size_t vertexCount) {
  checkIndices(indices, vertexCount);
  std::vector<uint32_t> used;
  if (indices.size() < vertexCount / 16) {
    used = indices;
    std::ranges::sort(used);
    used.erase(std::ranges::unique(used).begin(), used.end());
    for (uint32_t& index : indices) index = std::ranges::lower_bound(used, index) - used.begin();
    return used;
  }

  std::vector<uint32_t> renumbered = makeVector<uint32_t>(vertexCount);
  for (const uint32_t index : indices) renumbered[index] = 1;
  if (std::ranges::count(renumbered, 0) == 0) return used;
  for (uint32_t vertex = 0; vertex < vertexCount; ++vertex) {
    if (renumbered[vertex] == 0) continue;
    renumbered[vertex] = used.size();
    used.push_back(vertex);
  }
  for (uint32_t& index : indices) index = renumbered[index];
  return used;
}

void gatherVertices(const Mesh& from, std::span<const uint32_t> sources, Mesh& to) {
  to.positions = gather(from.positions, sources);
  to.normals = gather(from.normals, sources);
  to.tangents = gather(from.tangents, sources);
  to.uvs = {gather(from.uvs[0], sources), gather(from.uvs[1], sources)};
  to.colors = gather(from.colors, sources);
}

void triangulate(std::span<const uint32_t> corners, std::span<const Vector> positions, std::vector<uint32_t>& indices) {
  if (corners.size() > 3) {
    const auto spoke = [&](size_t i) { return toSimd(positions[corners[i]]) - toSimd(positions[corners[0]]); };
    simd_double3 normal{};
    for (size_t i = 2; i < corners.size(); ++i) normal += simd_cross(spoke(i - 1), spoke(i));
    EarClipper polygon(corners, positions, normal);
    if (!polygon.isConvex()) {
      if (corners.size() > kMaxConcaveCorners) {
        throw Error(
            fmt::format("a concave face has {} corners, over the limit of {}", corners.size(), kMaxConcaveCorners));
      }
      return polygon.clip(indices);
    }
  }
  for (size_t i = 2; i < corners.size(); ++i) {
    for (const size_t corner : {size_t{0}, i - 1, i}) indices.push_back(corners[corner]);
  }
}

void repairAttributes(Mesh& mesh, LoadContext& context) {
  if (!allUsable(mesh.positions)) {
    throw Error(fmt::format("a vertex position is NaN, infinite or beyond {}", kMaxCoordinate));
  }
  if (!normalizeAll(mesh.normals)) {
    if (mesh.topology == Topology::Triangles) {
      fillZeroNormals(mesh);
    } else {
      mesh.normals.clear();
    }
  }
  if (!normalizeAll(mesh.tangents) || mesh.normals.empty()) mesh.tangents.clear();
  for (Float4& tangent : mesh.tangents) tangent[3] = tangent[3] < 0 ? -1 : 1;

  for (auto& uvs : mesh.uvs) {
    if (replaceUnusable(uvs, {})) context.warn("texture coordinates that are NaN or infinite were set to zero");
  }
  if (replaceUnusable(mesh.colors, {1, 1, 1, 1})) context.warn("colours that are NaN or infinite were set to white");
}

Vector localOrigin(std::span<const Vector> positions) {
  Bounds box;
  for (const Vector& position : positions) {
    if (isUsable(position)) include(box, toSimd(position));
  }
  constexpr double kFarInSizes = 16;
  const bool far = !isEmpty(box) && simd_length(centerOf(box)) > kFarInSizes * simd_length(sizeOf(box));
  return far ? toVector(centerOf(box)) : Vector{};
}

std::vector<Float3> measuredFrom(const Vector& origin, std::span<const Vector> positions) {
  std::vector<Float3> result = makeVector<Float3>(positions.size());
  for (size_t i = 0; i < result.size(); ++i) result[i] = measuredFrom(origin, positions[i]);
  return result;
}

void decodeColors(std::vector<Float4>& colors) {
  const auto large = [](const Float4& color) { return std::max({color[0], color[1], color[2]}) > 2; };
  const float full = std::ranges::any_of(colors, large) ? 255 : 1;
  forEachIndex(colors.size(), kFineGrain, [&](size_t index) {
    for (size_t c = 0; c < 3; ++c) colors[index][c] = srgbToLinear(std::clamp(colors[index][c] / full, 0.0F, 1.0F));
  });
}

void addMesh(Scene& scene, Mesh mesh, const Vector& origin, LoadContext& context) {
  if (mesh.indices.empty()) return;
  repairAttributes(mesh, context);
  // Pale lines and points would be lost against the sky.
  const Material& material = scene.materials[mesh.material];
  if (mesh.topology != Topology::Triangles && mesh.colors.empty() && material.baseColor == plainMaterial().baseColor) {
    mesh.material = scene.materials.size();
    scene.materials.push_back({.name = "ink", .baseColor = {0.02F, 0.025F, 0.04F, 1}});
  }
  const Matrix transform = toMatrix(simd_mul(toSimd(context.rootTransform()), composeTransform(toSimd(origin))));
  scene.instances.push_back({static_cast<uint32_t>(scene.meshes.size()), transform});
  scene.meshes.push_back(std::move(mesh));
}

Material plainMaterial() { return {.baseColor = {0.8F, 0.78F, 0.74F, 1}, .roughness = 0.55F, .doubleSided = true}; }

}  // namespace gnomon
