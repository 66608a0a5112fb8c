#include "modelio/shapes.h"

#include <fmt/core.h>

#include <algorithm>

#include "gnomon/error.h"

namespace gnomon::modelio {
namespace {

using simd::double2;
using simd::double3;

struct Point {
  double3 position;
  double3 normal;
};

// Seen from outside, u runs to the right and v down, from 0 to 1. Texture coordinates start at the bottom left.
template <class Surface>
void addPatch(Geometry& geometry, simd::ulong2 segments, Surface surface) {
  constexpr double kMostQuads = 1 << 22;
  if (const double quads = double(segments.x) * double(segments.y); quads < 1 || quads > kMostQuads) {
    throw Error(fmt::format("{} by {} segments is not between 1 and {} quads", +segments.x, +segments.y, kMostQuads));
  }
  geometry.parts.resize(1, {.triangles = false});
  std::vector<uint32_t>& indices = geometry.parts[0].indices;
  Channel &positions = geometry.channels[kPosition], &normals = geometry.channels[kNormal],
          &uvs = geometry.channels[kUv];
  for (uint32_t y = 0; y <= segments.y; ++y) {
    for (uint32_t x = 0; x <= segments.x; ++x) {
      const double2 uv = simd_make_double2(x, y) / simd_double(segments);
      const Point point = surface(uv.x, uv.y);
      positions.push_back(simd_make_double4(point.position, 1));
      normals.push_back(simd_make_double4(simd::normalize(point.normal), 0));
      uvs.push_back(Value{uv.x, 1 - uv.y, 0, 1});
      const uint32_t here = geometry.vertexCount++, below = here + segments.x + 1;
      if (x < segments.x && y < segments.y) indices.insert(indices.end(), {here, below, below + 1, here + 1});
    }
  }
}

void addFace(Geometry& geometry, double3 size, simd::ulong3 segments, double3 normal, double3 right) {
  const double3 down = simd::cross(right, normal);
  const auto along = [&](double3 axis) { return simd::reduce_add(segments * simd_ulong(simd::abs(axis))); };
  addPatch(geometry, simd::ulong2{along(right), along(down)}, [&](double u, double v) {
    return Point{size * (normal / 2 + (u - 0.5) * right + (v - 0.5) * down), normal};
  });
}

double3 around(double u) { return {simd::sinpi(2 * u), 0, simd::cospi(2 * u)}; }

}  // namespace

Geometry plane(double2 size, simd::ulong2 segments) {
  Geometry geometry;
  addFace(geometry, double3{size.x, 0, size.y}, segments.xxy, double3{0, 1, 0}, double3{1, 0, 0});
  return geometry;
}

Geometry box(double3 size, simd::ulong3 segments) {
  Geometry geometry;
  for (const double side : {1, -1}) {
    addFace(geometry, size, segments, double3{side, 0, 0}, double3{0, 0, -side});
    addFace(geometry, size, segments, double3{0, side, 0}, double3{1, 0, 0});
    addFace(geometry, size, segments, double3{0, 0, side}, double3{side, 0, 0});
  }
  return geometry;
}

Geometry ellipsoid(double3 radii, simd::ulong2 segments, bool hemisphere) {
  Geometry geometry;
  addPatch(geometry, segments, [&](double u, double v) {
    const double latitude = hemisphere ? v / 2 : v;
    const double3 unit = around(u) * simd::sinpi(latitude) + double3{0, simd::cospi(latitude), 0};
    return Point{unit * radii, unit / radii};
  });
  return geometry;
}

Geometry frustum(double height, double2 radii, double taper, simd::ulong2 segments) {
  Geometry geometry;
  const double3 size{radii.x, height, radii.y}, up{0, 1, 0};
  addPatch(geometry, segments, [&](double u, double v) {
    return Point{size * (around(u) * simd::mix(taper, 1, v) + up * (0.5 - v)), (around(u) + up * (1 - taper)) / size};
  });
  const simd::ulong2 ring{segments.x, 1};
  addPatch(geometry, ring, [&](double u, double v) { return Point{size * (around(u) * (1 - v) - up / 2), -up}; });
  if (taper > 0) {
    addPatch(geometry, ring, [&](double u, double v) { return Point{size * (around(u) * v * taper + up / 2), up}; });
  }
  return geometry;
}

void turnInsideOut(Geometry& quads) {
  for (Value& normal : quads.channels.at(kNormal)) normal = -normal;
  std::ranges::reverse(quads.parts[0].indices);
}

}  // namespace gnomon::modelio
