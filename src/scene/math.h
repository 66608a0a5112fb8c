// Between the plain types of gnomon/scene.h and <simd/simd.h>, in which the maths is done.
#pragma once

#include <simd/simd.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "gnomon/scene.h"

namespace gnomon {

constexpr double kPi = std::numbers::pi;
constexpr double kDegree = kPi / 180;

inline simd_float2 toSimd(const Float2& v) { return simd_float2{v[0], v[1]}; }
inline simd_float3 toSimd(const Float3& v) { return simd_float3{v[0], v[1], v[2]}; }
inline simd_float4 toSimd(const Float4& v) { return simd_float4{v[0], v[1], v[2], v[3]}; }
inline simd_double3 toSimd(const Vector& v) { return simd_double3{v[0], v[1], v[2]}; }
inline simd_double4x4 toSimd(const Matrix& m) { return std::bit_cast<simd_double4x4>(m); }

inline Float3 toFloat3(simd_float3 v) { return {v.x, v.y, v.z}; }
inline Float3 toFloat3(simd_double3 v) { return toFloat3(__builtin_convertvector(v, simd_float3)); }
inline Vector toVector(simd_double3 v) { return {v.x, v.y, v.z}; }
inline Matrix toMatrix(const simd_double4x4& m) { return std::bit_cast<Matrix>(m); }

inline simd_double3 widen(const Float3& v) { return simd_double3{v[0], v[1], v[2]}; }

inline simd_double3 transformDirection(const simd_double4x4& m, simd_double3 v) {
  return (m.columns[0] * v.x + m.columns[1] * v.y + m.columns[2] * v.z).xyz;
}

inline simd_double3 transformPoint(const simd_double4x4& m, simd_double3 p) {
  return transformDirection(m, p) + m.columns[3].xyz;
}

// Negative where the transform mirrors.
inline double volumeScale(const simd_double4x4& m) {
  return simd_dot(m.columns[0].xyz, simd_cross(m.columns[1].xyz, m.columns[2].xyz));
}

template <class V>
V normalizeOr(V v, V fallback) {
  const auto length = simd_length(v);
  return length > 0 && std::isfinite(length) ? v / length : fallback;
}

// Scales, then rotates by a unit quaternion (x, y, z, w), then translates.
simd_double4x4 composeTransform(simd_double3 translation, simd_double4 rotation = simd_double4{0, 0, 0, 1},
                                simd_double3 scale = simd_double3{1, 1, 1});

// The quaternion that turns anticlockwise about a unit axis.
inline simd_double4 rotationAbout(simd_double3 axis, double radians) {
  const simd_double3 v = axis * std::sin(radians / 2);
  return simd_double4{v.x, v.y, v.z, std::cos(radians / 2)};
}

inline bool isEmpty(const Bounds& box) { return box.min[0] > box.max[0]; }
inline simd_double3 centerOf(const Bounds& box) { return (toSimd(box.min) + toSimd(box.max)) / 2; }
inline simd_double3 sizeOf(const Bounds& box) { return toSimd(box.max) - toSimd(box.min); }

inline simd_double3 cornerOf(const Bounds& box, unsigned corner) {
  const auto side = [&](unsigned axis) { return ((corner >> axis & 1) != 0 ? box.max : box.min)[axis]; };
  return simd_double3{side(0), side(1), side(2)};
}

inline void include(Bounds& box, simd_double3 point) {
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = point[axis] < box.min[axis] ? point[axis] : box.min[axis];
    box.max[axis] = point[axis] > box.max[axis] ? point[axis] : box.max[axis];
  }
}

// In the mesh's own space.
Bounds bounds(const Mesh& mesh);

float srgbToLinear(float encoded);
float linearToSrgb(float linear);

// Rounds a value from 0 to 1.
inline uint8_t toByte(float value) {
  return static_cast<uint8_t>(std::lrint(255 * (value > 0 ? (value < 1 ? value : 1) : 0)));
}

}  // namespace gnomon
