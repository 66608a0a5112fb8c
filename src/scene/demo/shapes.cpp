#include "scene/demo/shapes.h"

#include <algorithm>
#include <numeric>

#include "scene/geometry.h"

namespace gnomon::demo {
namespace {

constexpr auto kTurn = static_cast<float>(2 * kPi);

simd_float3 around(float angle, float radius, float height) {
  return simd_float3{radius * std::sin(angle), height, radius * std::cos(angle)};
}

// Joins rows of vertices into quads that face the viewer when a row runs to the right and rows go up.
void stitch(Mesh& mesh, uint32_t rows, uint32_t columns) {
  for (uint32_t row = 0; row + 1 < rows; ++row) {
    for (uint32_t at = row * columns; at + 1 < (row + 1) * columns; ++at) {
      for (const auto& [a, b, c] :
           {std::array{at, at + 1, at + columns + 1}, std::array{at, at + columns + 1, at + columns}}) {
        const std::vector<Float3>& p = mesh.positions;
        if (p[a] != p[b] && p[b] != p[c] && p[c] != p[a]) mesh.indices.insert(mesh.indices.end(), {a, b, c});
      }
    }
  }
}

// Maps each vertex along the axis that its normal is nearest to.
void projectUvs(Mesh& mesh) {
  mesh.uvs[0].clear();
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    const auto [x, y, z] = mesh.positions[i];
    const simd_float3 n = simd_abs(toSimd(mesh.normals[i]));
    mesh.uvs[0].push_back(n.y > std::max(n.x, n.z) ? Float2{x, z} : Float2{n.x > n.z ? z : x, y});
  }
}

std::vector<Float2> inset(const std::vector<Float2>& outline, float distance) {
  std::vector<Float2> result;
  const size_t count = outline.size();
  const auto inward = [&](size_t from) {
    const simd_float2 edge = simd_normalize(toSimd(outline[(from + 1) % count]) - toSimd(outline[from % count]));
    return simd_float2{-edge.y, edge.x};
  };
  for (size_t i = 0; i < count; ++i) {
    const simd_float2 before = inward(i + count - 1);
    const simd_float2 moved = toSimd(outline[i]) + (before + inward(i)) * distance / (1 + simd_dot(before, inward(i)));
    result.push_back({moved.x, moved.y});
  }
  return result;
}

simd_float3 anyDirection(Random& random) {
  const float height = random(-1, 1);
  return around(random(0, kTurn), std::sqrt(1 - height * height), height);
}

void addVertex(Mesh& mesh, simd_float3 position, simd_float3 normal, Float2 uv, simd_float3 color) {
  mesh.positions.push_back(toFloat3(position));
  mesh.normals.push_back(toFloat3(simd_normalize(normal)));
  mesh.uvs[0].push_back(uv);
  mesh.colors.push_back({color.x, color.y, color.z, 1});
}

}  // namespace

Mesh lathe(const std::vector<Float2>& profile, uint32_t segments, uint32_t flutes) {
  Mesh mesh;
  const float girth = kTurn * std::ranges::max(profile)[0];
  float length = 0;
  for (size_t row = 0; row < profile.size(); ++row) {
    if (row > 0) length += simd_distance(toSimd(profile[row]), toSimd(profile[row - 1]));
    for (uint32_t step = 0; step <= segments; ++step) {
      const float angle = kTurn * (step % segments) / segments;
      const float groove = 0.07F * std::abs(std::sin(angle * flutes / 2));
      mesh.positions.push_back(toFloat3(around(angle, profile[row][0] * (1 - groove), profile[row][1]) + 0.0F));
      mesh.uvs[0].push_back({girth * step / segments, length});
    }
  }
  stitch(mesh, profile.size(), segments + 1);
  generateNormals(mesh, 35);
  return mesh;
}

Mesh slab(const std::vector<Float2>& outline, float thickness, float bevel) {
  Mesh mesh;
  const std::vector<Float2> face = inset(outline, bevel);
  const auto count = static_cast<uint32_t>(outline.size());
  const float half = thickness / 2;
  for (const auto& [ring, z] :
       {std::pair(&face, -half), {&outline, bevel - half}, {&outline, half - bevel}, {&face, half}}) {
    for (uint32_t i = 0; i <= count; ++i) mesh.positions.push_back({(*ring)[i % count][0], (*ring)[i % count][1], z});
  }
  stitch(mesh, 4, count + 1);

  std::vector<Vector> points;
  points.reserve(mesh.positions.size());
  for (const Float3& position : mesh.positions) points.push_back(toVector(widen(position)));
  std::vector<uint32_t> corners(count);
  std::iota(corners.rbegin(), corners.rend(), 0);
  triangulate(corners, points, mesh.indices);
  std::iota(corners.begin(), corners.end(), 3 * (count + 1));
  triangulate(corners, points, mesh.indices);
  generateNormals(mesh, 30);
  projectUvs(mesh);
  return mesh;
}

Mesh block(Float3 size, float bevel) {
  const float x = size[0] / 2;
  return slab({{-x, 0}, {x, 0}, {x, size[1]}, {-x, size[1]}}, size[2], bevel);
}

Mesh flagstone(float inner, float outer, float radians, float thickness) {
  constexpr int kSteps = 4;
  constexpr float kJoint = 0.006F;
  std::vector<Float2> outline;
  for (const auto& [radius, sense] : {std::pair(inner, 1.0F), {outer, -1.0F}}) {
    for (int step = 0; step <= kSteps; ++step) {
      const simd_float3 point = around(sense * radians * (0.5F - static_cast<float>(step) / kSteps), radius, 0);
      outline.push_back({point.x, -point.z});
    }
  }
  Mesh mesh = slab(inset(outline, kJoint), thickness, 0.008F);
  for (Float3& p : mesh.positions) p = {p[0], p[2] - thickness / 2, -p[1]};
  for (Float3& n : mesh.normals) n = {n[0], n[2], -n[1]};
  return mesh;
}

Mesh ball(float radius, uint32_t segments) {
  std::vector<Float2> profile;
  const uint32_t rows = segments / 2;
  for (uint32_t row = 0; row <= rows; ++row) {
    const float angle = kTurn * row / segments;
    profile.push_back({row == rows ? 0 : radius * std::sin(angle), -radius * std::cos(angle)});
  }
  return lathe(profile, segments);
}

Mesh foliage(const std::vector<Float2>& profile, uint32_t cards, float cardSize, Random& random) {
  Mesh mesh;
  const float widest = std::ranges::max(profile)[0];
  while (mesh.positions.size() < size_t{cards} * 4) {
    const float along = random(0, static_cast<float>(profile.size() - 1));
    const simd_float2 from = toSimd(profile[static_cast<size_t>(along)]);
    const simd_float2 edge = toSimd(profile[static_cast<size_t>(along) + 1]) - from;
    const simd_float2 point = from + edge * (along - std::floor(along));
    if (random(0, widest) > point.x + 0.1F * widest) continue;

    const float angle = random(0, kTurn);
    const simd_float3 outward = simd_normalize(around(angle, edge.y, -edge.x));
    const simd_float3 center = around(angle, point.x, point.y) + outward * cardSize * random(-0.35F, 0.15F);
    const simd_float3 facing = simd_normalize(outward + 0.75F * anyDirection(random));
    const simd_float3 u = simd_normalize(simd_cross(facing, anyDirection(random))) * cardSize;
    const simd_float3 v = simd_cross(facing, u);
    const float shade = random(0.7F, 1);
    const simd_float3 color{shade * random(0.75F, 1), shade, shade};
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (const Float2 uv : {Float2{0, 0}, {1, 0}, {1, 1}, {0, 1}}) {
      addVertex(mesh, center + u * (uv[0] - 0.5F) + v * (uv[1] - 0.5F), outward + facing, uv, color);
    }
    for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) mesh.indices.push_back(first + corner);
  }
  return mesh;
}

Mesh grassTuft(uint32_t blades, float radius, float height, Random& random) {
  Mesh mesh;
  for (uint32_t blade = 0; blade < blades; ++blade) {
    const float distance = radius * std::sqrt(random());
    const simd_float3 root = around(random(0, kTurn), distance, 0);
    const float heading = random(0, kTurn);
    const float length = height * random(0.6F, 1);
    const simd_float3 side = around(heading + kTurn / 4, 0.05F * length, 0);
    const simd_float3 tip = root + around(heading, length * random(0.1F, 0.6F), length);
    const simd_float3 normal = around(heading, 1, 0.6F);
    const simd_float3 color = simd_float3{random(0.7F, 1), 1, 1} * random(0.7F, 1);
    for (const auto& [position, shade] : {std::pair(root - side, 0.6F), {root + side, 0.6F}, {tip, 1.0F}}) {
      mesh.indices.push_back(mesh.positions.size());
      addVertex(mesh, position, normal, {}, color * shade);
    }
  }
  return mesh;
}

Mesh meadow(float flatRadius, float radius) {
  constexpr uint32_t kRings = 20;
  constexpr uint32_t kSegments = 96;
  Mesh mesh;
  for (uint32_t ring = kRings + 1; ring-- > 0;) {
    const float share = ring == 0 ? 0 : static_cast<float>(ring - 1) / (kRings - 1);
    const float distance = ring == 0 ? 0 : flatRadius * std::pow(radius / flatRadius, share);
    for (uint32_t step = 0; step <= kSegments; ++step) {
      simd_float3 p = around(kTurn * (step % kSegments) / kSegments, distance, 0) + 0.0F;
      p.y = share * share * distance * 0.16F * (noise(p.x / radius / 2, p.z / radius / 2, 6, 2) - 0.3F);
      mesh.positions.push_back(toFloat3(p));
      mesh.uvs[0].push_back({p.x, p.z});
      const simd_float3 color =
          simd_mix(simd_float3{0.62F, 0.72F, 0.12F}, simd_float3{0.9F, 1, 1}, simd_float3{1, 1, 1} * share);
      mesh.colors.push_back({color.x, color.y, color.z, 1});
    }
  }
  stitch(mesh, kRings + 1, kSegments + 1);
  generateNormals(mesh, 80);
  return mesh;
}

}  // namespace gnomon::demo
