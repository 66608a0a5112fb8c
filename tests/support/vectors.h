// Double-precision geometry for the references and the scene generators.
#pragma once

#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/mat4x4.hpp>
#include <numbers>

#include "gnomon/scene.h"

namespace gnomon::testing {

using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
using Mat4 = glm::dmat4;

constexpr double kPi = std::numbers::pi;
constexpr double radians(double degrees) { return degrees * kPi / 180; }

template <class Number>
Vec3 toVec(const std::array<Number, 3>& v) {
  return {v[0], v[1], v[2]};
}
inline Vector toVector(const Vec3& v) { return {v.x, v.y, v.z}; }
inline Float3 toFloat3(const Vec3& v) { return {float(v.x), float(v.y), float(v.z)}; }
inline Mat4 toMat(const Matrix& m) { return glm::make_mat4(m.data()); }

inline Matrix toMatrix(const Mat4& m) {
  Matrix result;
  std::copy_n(glm::value_ptr(m), result.size(), result.begin());
  return result;
}

inline Vec3 transformed(const Mat4& transform, const Float3& point) { return transform * glm::dvec4(toVec(point), 1); }

// A unit vector at right angles to the given one.
inline Vec3 perpendicular(const Vec3& v) {
  return glm::normalize(glm::cross(v, std::abs(v.y) < 0.9 * glm::length(v) ? Vec3(0, 1, 0) : Vec3(1, 0, 0)));
}

}  // namespace gnomon::testing
