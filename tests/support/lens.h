// A camera's rays through pixels, and its projection back to them. Points are relative to the eye.
#pragma once

#include "support/vectors.h"

namespace gnomon::testing {

struct Ray {
  Vec3 origin;
  Vec3 direction;
  double start = 0;
  double end = 0;
};

class Lens {
 public:
  Lens(const Camera& camera, uint32_t width, uint32_t height)
      : camera_(camera),
        centre_(width / 2.0, height / 2.0),
        forward_(glm::normalize(toVec(camera.target) - toVec(camera.eye))),
        right_(glm::normalize(glm::cross(forward_, toVec(camera.up)))),
        down_(glm::cross(forward_, right_)),
        pixelSize_((orthographic() ? camera.orthographicHeight : 2 * std::tan(camera.verticalFov / 2)) / height) {}

  // Through the pixel's centre. The ray's parameter is the distance along the view axis.
  Ray ray(uint32_t x, uint32_t y) const {
    const Vec2 offset = (Vec2(x + 0.5, y + 0.5) - centre_) * pixelSize_;
    const Vec3 across = right_ * offset.x + down_ * offset.y;
    if (orthographic()) return {across, forward_, camera_.nearPlane, camera_.farPlane};
    return {Vec3(0), forward_ + across, camera_.nearPlane, camera_.farPlane};
  }

  // The centre of the top left pixel is (0, 0).
  Vec2 project(const Vec3& point) const {
    const double scale = pixelSize_ * (orthographic() ? 1 : depth(point));
    return Vec2(glm::dot(point, right_), glm::dot(point, down_)) / scale + centre_ - 0.5;
  }

  double depth(const Vec3& point) const { return glm::dot(point, forward_); }

 private:
  bool orthographic() const { return camera_.orthographicHeight > 0; }

  Camera camera_;
  Vec2 centre_;
  Vec3 forward_;
  Vec3 right_;
  Vec3 down_;
  double pixelSize_;
};

}  // namespace gnomon::testing
