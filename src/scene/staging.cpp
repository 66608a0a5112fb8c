#include "gnomon/staging.h"

#include <algorithm>

#include "gnomon/error.h"
#include "scene/math.h"

namespace gnomon {
namespace {

constexpr simd_double3 kUp{0, 1, 0};

// The work that one question about a scene may spend on single vertices or triangles.
constexpr size_t kMaxVisits = 8'000'000;

simd_double3 towards(double azimuth, double elevation) {
  return simd_double3{std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                      std::cos(azimuth) * std::cos(elevation)};
}

// A direction in an instance's own space, such that dot products with points stay the same.
simd_double3 pullBack(const Matrix& m, simd_double3 direction) {
  const auto along = [&](size_t c) {
    return m[4 * c] * direction.x + m[4 * c + 1] * direction.y + m[4 * c + 2] * direction.z;
  };
  return simd_double3{along(0), along(1), along(2)};
}

simd_double3 originOf(const Matrix& m) { return simd_double3{m[12], m[13], m[14]}; }

// Everything in a scene but its shadow catchers.
class Subject {
 public:
  explicit Subject(const Scene& scene) : scene_(scene) {
    for (const Mesh& mesh : scene.meshes) {
      const bool counts = !mesh.indices.empty() && !scene.materials.at(mesh.material).shadowCatcher;
      boxes_.push_back(counts ? bounds(mesh) : Bounds{});
    }
    for (const Instance& instance : scene.instances) {
      if (!isEmpty(boxes_.at(instance.mesh))) instances_.push_back(&instance);
    }
  }

  const std::vector<const Instance*>& instances() const { return instances_; }

  // The largest dot product of a vertex with `direction`. Boxes say which instances are worth a look. With too many of
  // those, the answer is the boxes', which is a little too large.
  double reach(simd_double3 direction) const {
    std::vector<std::pair<double, const Instance*>> candidates;
    candidates.reserve(instances_.size());
    for (const Instance* instance : instances_) {
      const Bounds& box = boxes_[instance->mesh];
      const simd_double3 local = pullBack(instance->transform, direction);
      const double corner = simd_reduce_add(simd_max(local * toSimd(box.min), local * toSimd(box.max)));
      candidates.emplace_back(corner + simd_dot(originOf(instance->transform), direction), instance);
    }
    std::ranges::make_heap(candidates);

    double best = -Bounds::kFar;
    for (size_t visits = 0; !candidates.empty() && candidates.front().first > best; candidates.pop_back()) {
      if (visits > kMaxVisits) return candidates.front().first;
      std::ranges::pop_heap(candidates);
      const Instance& instance = *candidates.back().second;
      const std::vector<Float3>& positions = scene_.meshes[instance.mesh].positions;
      const Vector local = toVector(pullBack(instance.transform, direction));
      double furthest = -Bounds::kFar;
      for (const Float3& p : positions)
        furthest = std::max(furthest, p[0] * local[0] + p[1] * local[1] + p[2] * local[2]);
      best = std::max(best, furthest + simd_dot(originOf(instance.transform), direction));
      visits += positions.size();
    }
    return best;
  }

  Bounds box() const {
    Bounds result;
    for (int axis = 0; axis < 3; ++axis) {
      simd_double3 direction{};
      direction[axis] = 1;
      result.min[axis] = -reach(-direction);
      result.max[axis] = reach(direction);
    }
    return result;
  }

 private:
  const Scene& scene_;
  std::vector<Bounds> boxes_;
  std::vector<const Instance*> instances_;
};

// A floor lies at the very bottom, faces up and covers most of a scene that is wider than it is tall.
bool hasFloor(const Scene& scene, const Subject& subject, const Bounds& box) {
  const simd_double3 size = sizeOf(box);
  if (size.y <= 1e-6 * simd_length(size)) return true;
  if (std::min(size.x, size.z) < size.y) return false;
  const double ceiling = box.min[1] + 0.03 * size.y;
  double area = 0;
  size_t visits = 0;
  for (const Instance* instance : subject.instances()) {
    const Mesh& mesh = scene.meshes[instance->mesh];
    if (mesh.topology != Topology::Triangles || visits + mesh.indices.size() / 3 > kMaxVisits) continue;
    visits += mesh.indices.size() / 3;
    const simd_double4x4 transform = toSimd(instance->transform);
    const double winding = volumeScale(transform) < 0 ? -0.5 : 0.5;
    for (size_t at = 0; at + 2 < mesh.indices.size(); at += 3) {
      const auto corner = [&](size_t k) {
        return transformPoint(transform, widen(mesh.positions.at(mesh.indices[at + k])));
      };
      const simd_double3 first = corner(0);
      if (first.y <= ceiling) area += std::max(winding * simd_cross(corner(1) - first, corner(2) - first).y, 0.0);
    }
  }
  return area >= 0.7 * size.x * size.z;
}

}  // namespace

Bounds subjectBounds(const Scene& scene) { return Subject(scene).box(); }

Camera framingCamera(const Scene& scene, const Framing& framing) {
  if (!(framing.aspect > 0 && framing.verticalFov > 0 && framing.verticalFov < kPi &&
        std::isfinite(framing.aspect + framing.turn))) {
    throw Error("framing needs an aspect above 0, and a field of view between 0 and 180 degrees");
  }
  const Subject subject(scene);
  const Bounds box = subject.box();
  const simd_double3 back = towards(32 * kDegree + framing.turn, 22 * kDegree);
  const simd_double3 center = isEmpty(box) ? simd_double3{} : centerOf(box);
  const simd_double3 half = isEmpty(box) ? simd_double3{} : sizeOf(box) / 2;
  Camera camera{.eye = toVector(center + back), .target = toVector(center), .verticalFov = framing.verticalFov};
  if (simd_length(half) == 0) return camera;

  // On a turntable the subject is the cylinder that its box sweeps.
  const auto reach = [&](simd_double3 d) {
    return framing.turntable ? std::hypot(d.x, d.z) * std::hypot(half.x, half.z) + std::abs(d.y) * half.y
                             : subject.reach(d) - simd_dot(d, center);
  };
  // Each pair of opposite sides of the view is pushed against the subject, which gives a distance and a middle.
  constexpr double kFill = 0.8;
  const double slope = kFill * std::tan(framing.verticalFov / 2);
  const simd_double3 right = simd_normalize(simd_cross(kUp, back));
  simd_double3 target = center;
  double distance = reach(back) + 0.1 * simd_length(half);
  for (const auto& [side, spread] :
       {std::pair(right, slope * framing.aspect), std::pair(simd_cross(back, right), slope)}) {
    const double high = reach(side + back * spread);
    const double low = reach(-side + back * spread);
    distance = std::max(distance, (high + low) / (2 * spread));
    target += side * (high - low) / 2;
  }
  camera.target = toVector(target);
  camera.eye = toVector(target + back * distance);
  return camera;
}

Camera orbit(const Camera& camera, const Vector& pivot, double radians) {
  const simd_double4x4 turn = composeTransform(toSimd(pivot), rotationAbout(kUp, radians));
  Camera turned = camera;
  turned.eye = toVector(transformPoint(turn, toSimd(camera.eye) - toSimd(pivot)));
  turned.target = toVector(transformPoint(turn, toSimd(camera.target) - toSimd(pivot)));
  turned.up = toVector(transformDirection(turn, toSimd(camera.up)));
  return turned;
}

Light defaultSun() { return {.direction = toVector(-towards(-28 * kDegree, 46 * kDegree)), .color = {1, 0.96F, 0.9F}}; }

bool addGround(Scene& scene, const Bounds& motion) {
  const auto casts = [&](const Instance* instance) {
    return scene.meshes[instance->mesh].topology == Topology::Triangles;
  };
  const Subject subject(scene);
  if (!scene.cameras.empty() || std::ranges::any_of(scene.materials, &Material::shadowCatcher) ||
      std::ranges::none_of(subject.instances(), casts)) {
    return false;
  }
  const Bounds box = subject.box();
  if (hasFloor(scene, subject, box)) return false;

  // Wide enough that the framing camera sees no edge, and just clear of faces that lie on it.
  const double size = simd_length(sizeOf(box));
  simd_double3 middle = centerOf(box);
  // A foot that dips a little does less harm than a figure that hovers.
  const bool falls = motion.min[1] < box.min[1] - 0.1 * sizeOf(box).y;
  middle.y = (falls ? motion : box).min[1] - 2e-4 * size;
  const simd_double4x4 transform =
      composeTransform(middle, simd_double4{0, 0, 0, 1}, simd_double3{1, 1, 1} * (40 * size));
  scene.instances.push_back({static_cast<uint32_t>(scene.meshes.size()), toMatrix(transform)});
  scene.meshes.push_back({.name = "ground",
                          .material = static_cast<uint32_t>(scene.materials.size()),
                          .indices = {0, 1, 2, 0, 2, 3},
                          .positions = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}},
                          .normals = std::vector<Float3>(4, {0, 1, 0})});
  scene.materials.push_back({.name = "ground", .baseColor = {0.37F, 0.355F, 0.33F, 1}, .shadowCatcher = true});
  return true;
}

}  // namespace gnomon
