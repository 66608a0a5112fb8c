#include "cli/viewer/navigation.h"

#include <algorithm>

namespace gnomon::viewer {
namespace {

using simd::double2;
using simd::double3;

constexpr double kTurnPerHeight = kPi;
constexpr double kSteepest = 89.5 * kDegree;
constexpr double kZoomPerStep = 0.85;

}  // namespace

Bearing Bearing::of(double3 direction) {
  return {std::atan2(direction.x, direction.z), std::atan2(direction.y, std::hypot(direction.x, direction.z))};
}

double3 Bearing::direction() const {
  return {std::cos(elevation) * std::sin(azimuth), std::sin(elevation), std::cos(elevation) * std::cos(azimuth)};
}

// Returns the new way from the target to the eye, and levels the horizon.
double3 Navigation::turn(double2 drag) {
  Bearing bearing = Bearing::of(back());
  // Straight up or down, only the picture's own axes tell which way the camera faces.
  if (std::abs(bearing.elevation) > kSteepest) bearing.azimuth = Bearing::of(right()).azimuth - kPi / 2;
  bearing.azimuth -= kTurnPerHeight * drag.x;
  bearing.elevation = std::clamp(bearing.elevation + kTurnPerHeight * drag.y, -kSteepest, kSteepest);
  camera_.up = {0, 1, 0};
  return simd::length(back()) * bearing.direction();
}

void Navigation::shift(double3 offset) {
  camera_.eye = toVector(toSimd(camera_.eye) + offset);
  camera_.target = toVector(toSimd(camera_.target) + offset);
}

void Navigation::orbit(double2 drag) { camera_.eye = toVector(toSimd(camera_.target) + turn(drag)); }

void Navigation::look(double2 drag) { camera_.target = toVector(toSimd(camera_.eye) - turn(drag / 2)); }

void Navigation::pan(double2 drag) {
  const double perspectiveHeight = 2 * simd::length(back()) * std::tan(camera_.verticalFov / 2);
  const double height = camera_.orthographicHeight > 0 ? camera_.orthographicHeight : perspectiveHeight;
  shift(height * (drag.y * simd::cross(simd::normalize(back()), right()) - drag.x * right()));
}

void Navigation::zoom(double steps) {
  const double factor = std::pow(kZoomPerStep, steps), distance = factor * simd::length(back());
  // Any nearer, and rounding would lose the direction.
  if (factor < 1 && distance < 1e-9 * (1 + simd::length(toSimd(camera_.target)))) return;
  if (factor > 1 && std::max(distance, camera_.orthographicHeight) > 1e15) return;
  if (camera_.orthographicHeight > 0) {
    camera_.orthographicHeight = std::max(factor * camera_.orthographicHeight, 1e-9);
  } else {
    camera_.eye = toVector(toSimd(camera_.target) + factor * back());
  }
}

void Navigation::fly(double3 way) {
  shift(simd::length(back()) * (way.x * right() + double3{0, way.y, 0}) - way.z * back());
}

Camera aimedAtDepthOf(Camera camera, const Bounds& subject) {
  if (isEmpty(subject)) return camera;
  const double3 eye = toSimd(camera.eye), ahead = simd::normalize(toSimd(camera.target) - eye);
  const double size = simd::length(sizeOf(subject));
  const double depth = std::max(simd::dot(centerOf(subject) - eye, ahead), size / 20);
  if (depth > 0) camera.target = toVector(eye + depth * ahead);
  return camera;
}

Vector draggedSun(const Vector& direction, double2 drag) {
  Bearing bearing = Bearing::of(-toSimd(direction));
  bearing.azimuth += kTurnPerHeight * drag.x;
  bearing.elevation = std::clamp(bearing.elevation - kTurnPerHeight / 2 * drag.y, -kSteepest, kSteepest);
  return toVector(-bearing.direction());
}

}  // namespace gnomon::viewer
