// Ray queries on a scene. Embree finds candidate triangles, and each is then checked in double precision.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "support/lens.h"

struct RTCSceneTy;

namespace gnomon::testing {

struct Hit {
  Vec3 point;
  Vec3 normal;  // Geometric, on the side that the ray came from.
};

// Both queries honour alpha masks, and count a blended surface as solid from an alpha of one half.
class Tracer {
 public:
  // Rays and hits are relative to `origin`, so that a far origin costs no precision. Refers to the scene.
  Tracer(const Scene& scene, const Vec3& origin);

  // The nearest surface, skipping the back faces of single-sided materials.
  std::optional<Hit> firstHit(const Ray& ray) const;
  // Whether either side of any surface lies on a ray that leaves from a surface.
  bool blocked(const Ray& ray) const;

 private:
  struct Query;
  using Handle = std::shared_ptr<RTCSceneTy>;

  const Scene& scene_;
  std::vector<Mat4> transforms_;
  Handle world_;
};

}  // namespace gnomon::testing
