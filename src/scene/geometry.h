// Work on meshes that several formats need.
#pragma once

#include <cmath>
#include <span>

#include "gnomon/scene.h"
#include "image/files.h"
#include "scene/limits.h"

namespace gnomon {

class LoadContext;

constexpr size_t cornersOf(Topology topology) {
  return topology == Topology::Triangles ? 3 : (topology == Topology::Lines ? 2 : 1);
}

// False for NaN too.
template <std::floating_point Number>
bool isUsable(Number value) {
  return std::abs(value) <= static_cast<Number>(kMaxCoordinate);
}

template <class Number, size_t N>
bool isUsable(const std::array<Number, N>& values) {
  bool usable = true;
  for (const Number value : values) usable &= isUsable(value);
  return usable;
}

template <class Value>
bool allUsable(const std::vector<Value>& values) {
  bool usable = true;
  for (const Value& value : values) usable &= isUsable(value);
  return usable;
}

template <class Value>
std::vector<Value> makeVector(size_t count) {
  std::vector<Value> values;
  values.reserve(count);
  prefault(values.data(), count * sizeof(Value));
  values.resize(count);
  return values;
}

// Throws if one is out of range.
void checkIndices(std::span<const uint32_t> indices, size_t vertexCount);

// Renumbers the vertices in use without gaps, in their order, and returns their old numbers, or nothing if all are in
// use. Its time follows the indices, so many small parts of one large vertex list stay cheap.
std::vector<uint32_t> compactIndices(std::vector<uint32_t>& indices, size_t vertexCount);

// Vertex i of `to` becomes vertex sources[i] of `from`, which may be the same mesh.
void gatherVertices(const Mesh& from, std::span<const uint32_t> sources, Mesh& to);

// Appends the triangles of a polygon, which may be concave.
void triangulate(std::span<const uint32_t> corners, std::span<const Vector> positions, std::vector<uint32_t>& indices);

// Smooths across edges that bend by less than the angle, splitting vertices at the others.
// Vertices that share a position are smoothed together.
constexpr double kDefaultCreaseDegrees = 40;
void generateNormals(Mesh& mesh, double creaseDegrees = kDefaultCreaseDegrees);

// Throws for positions that are not finite. Mends other attributes, where a bad value does only local harm.
void repairAttributes(Mesh& mesh, LoadContext& context);

// For files in site coordinates, which floats cannot hold: a point to measure positions from. Zero for other files.
Vector localOrigin(std::span<const Vector> positions);

inline Float3 measuredFrom(const Vector& origin, const Vector& p) {
  return {static_cast<float>(p[0] - origin[0]), static_cast<float>(p[1] - origin[1]),
          static_cast<float>(p[2] - origin[2])};
}
std::vector<Float3> measuredFrom(const Vector& origin, std::span<const Vector> positions);

// From sRGB, which may run to 1 or to 255, to linear.
void decodeColors(std::vector<Float4>& colors);

// Adds a mesh and one instance of it, whose positions are measured from `origin`.
void addMesh(Scene& scene, Mesh mesh, const Vector& origin, LoadContext& context);

// For formats that say nothing of their surface. It is double-sided, since their winding cannot be trusted.
Material plainMaterial();

}  // namespace gnomon
