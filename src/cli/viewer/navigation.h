// A camera that orbits, pans and flies with y up, and a sun that can be dragged.
#pragma once

#include "scene/math.h"

namespace gnomon::viewer {

// Radians: about y from +z towards +x, and above the horizon.
struct Bearing {
  double azimuth = 0;
  double elevation = 0;

  static Bearing of(simd::double3 direction);
  simd::double3 direction() const;
};

// Drags are in heights of the picture, to the right and down.
class Navigation {
 public:
  explicit Navigation(const Camera& camera) : camera_(camera) {}

  const Camera& camera() const { return camera_; }

  // Each makes the scene follow the pointer, but for look, which turns the head.
  void orbit(simd::double2 drag);
  void pan(simd::double2 drag);
  void look(simd::double2 drag);
  // Towards the target, by a share of the distance for each step of the wheel.
  void zoom(double steps);
  // To the right, straight up and ahead, in distances to the target.
  void fly(simd::double3 way);

 private:
  simd::double3 back() const { return toSimd(camera_.eye) - toSimd(camera_.target); }
  simd::double3 right() const { return simd::normalize(simd::cross(toSimd(camera_.up), back())); }
  simd::double3 turn(simd::double2 drag);
  void shift(simd::double3 offset);

  Camera camera_;
};

// A file's camera has only a direction. This puts its target, which orbits go round, at the depth of the subject.
Camera aimedAtDepthOf(Camera camera, const Bounds& subject);

// Dragging up raises the sun, and dragging sideways carries it round. Both directions are the light's travel.
Vector draggedSun(const Vector& direction, simd::double2 drag);

}  // namespace gnomon::viewer
