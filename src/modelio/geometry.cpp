#include "modelio/geometry.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace gnomon::modelio {
namespace {

using simd::double3;

template <class Geometry, class Visit>
void forEachTriangle(Geometry& geometry, Visit visit) {
  for (auto& part : geometry.parts) {
    for (size_t i = 0; part.triangles && i + 2 < part.indices.size(); i += 3) visit(&part.indices[i]);
  }
}

double3 unitOr(double3 v, double3 fallback) {
  const double length = simd::length(v);
  return length > 0 ? v / length : fallback;
}

struct Corner {
  std::array<double, 3> position;
  uint32_t* index;
  double3 face;
  double angle;  // As a weight, it makes the result independent of how a polygon was cut into triangles.
};

std::vector<Corner> cornersByPosition(Geometry& geometry) {
  const Channel& positions = geometry.channels.at(kPosition);
  std::vector<Corner> corners;
  forEachTriangle(geometry, [&](uint32_t* triangle) {
    for (int i = 0; i < 3; ++i) {
      const double3 p = positions[triangle[i]].xyz;
      const double3 a = positions[triangle[(i + 1) % 3]].xyz - p, b = positions[triangle[(i + 2) % 3]].xyz - p;
      const double3 area = simd::cross(a, b);
      const double sine = simd::length(area);
      if (sine > 0) corners.push_back({{p.x, p.y, p.z}, &triangle[i], area / sine, std::atan2(sine, simd::dot(a, b))});
    }
  });
  std::ranges::sort(corners, {}, [](const Corner& corner) { return std::tie(corner.position, corner.index); });
  return corners;
}

double3 blend(std::span<const Corner> around, double3 own, double threshold) {
  constexpr double kRounding = 1e-9;
  // A fan of more faces is sampled, which keeps the time linear.
  constexpr size_t kMostFaces = 256;
  double3 sum = 0;
  for (size_t i = 0; i < around.size(); i += 1 + around.size() / kMostFaces) {
    if (simd::dot(around[i].face, own) >= threshold - kRounding) sum += around[i].angle * around[i].face;
  }
  return unitOr(sum, own);
}

}  // namespace

std::vector<uint32_t> trianglesOfQuads(const std::vector<uint32_t>& quads) {
  std::vector<uint32_t> triangles;
  for (size_t i = 0; i + 3 < quads.size(); i += 4) {
    for (const size_t corner : {0, 1, 2, 0, 2, 3}) triangles.push_back(quads[i + corner]);
  }
  return triangles;
}

std::vector<uint32_t> trianglesOfStrip(const std::vector<uint32_t>& strip) {
  std::vector<uint32_t> triangles;
  for (size_t i = 0; i + 2 < strip.size(); ++i) {
    triangles.insert(triangles.end(), {strip[i + i % 2], strip[i + 1 - i % 2], strip[i + 2]});
  }
  return triangles;
}

std::vector<uint32_t> linesOfQuads(const std::vector<uint32_t>& quads) {
  std::vector<std::pair<uint32_t, uint32_t>> edges(quads.size());
  for (size_t i = 0; i < quads.size(); ++i) edges[i] = std::minmax(quads[i], quads[i - i % 4 + (i + 1) % 4]);
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  std::vector<uint32_t> lines;
  for (const auto& [from, to] : edges) lines.insert(lines.end(), {from, to});
  return lines;
}

void addNormals(Geometry& geometry, const std::string& name, double creaseThreshold) {
  const std::vector<Corner> corners = cornersByPosition(geometry);
  Channel& normals = geometry.channels[name] = Channel(geometry.vertexCount, Value{0, 1, 0, 0});
  std::vector<bool> taken(geometry.vertexCount);
  for (auto first = corners.begin(); first != corners.end();) {
    const auto last =
        std::find_if(first, corners.end(), [&](const Corner& c) { return c.position != first->position; });
    const std::span around(first, last);
    std::map<std::array<double, 4>, uint32_t> vertices;  // By the original vertex and the normal.
    for (const Corner& corner : around) {
      const double3 normal = blend(around, corner.face, creaseThreshold);
      const uint32_t original = *corner.index;
      const auto [vertex, fresh] = vertices.try_emplace({double(original), normal.x, normal.y, normal.z}, original);
      if (fresh && taken[original]) {
        vertex->second = geometry.vertexCount++;
        for (auto& [unused, channel] : geometry.channels) channel.push_back(channel[original]);
      }
      taken[original] = true;
      *corner.index = vertex->second;
      normals[vertex->second].xyz = normal;
    }
    first = last;
  }
}

TangentBasis tangentBasis(const Geometry& geometry, const Channel& uvs, const Channel& normals) {
  const Channel& positions = geometry.channels.at(kPosition);
  TangentBasis basis{Channel(geometry.vertexCount), Channel(geometry.vertexCount)};
  forEachTriangle(geometry, [&](const uint32_t* triangle) {
    const Value a = positions[triangle[1]] - positions[triangle[0]],
                b = positions[triangle[2]] - positions[triangle[0]];
    const Value s = uvs[triangle[1]] - uvs[triangle[0]], t = uvs[triangle[2]] - uvs[triangle[0]];
    const double winding = simd::sign(s.x * t.y - s.y * t.x);
    for (int i = 0; i < 3; ++i) {
      basis.tangents[triangle[i]] += winding * (a * t.y - b * s.y);
      basis.bitangents[triangle[i]] += winding * (b * s.x - a * t.x);
    }
  });
  for (size_t i = 0; i < geometry.vertexCount; ++i) {
    const double3 normal = unitOr(normals[i].xyz, double3{0, 1, 0}), sum = basis.tangents[i].xyz;
    const double3 any = simd::cross(normal, std::abs(normal.x) < 0.5 ? double3{1, 0, 0} : double3{0, 1, 0});
    const double3 tangent = unitOr(sum - simd::project(sum, normal), simd::normalize(any));
    const double3 bitangent = simd::cross(normal, tangent);
    const double side = simd::dot(bitangent, basis.bitangents[i].xyz) < 0 ? -1 : 1;
    basis.tangents[i] = simd_make_double4(tangent, side);
    basis.bitangents[i] = simd_make_double4(side * bitangent, 0);
  }
  return basis;
}

}  // namespace gnomon::modelio
