// Shapes, and a short way to arrange them into a scene.
#pragma once

#include <functional>
#include <random>

#include "support/vectors.h"

namespace gnomon::testing {

// `transform` scales every axis alike, unless the part's normals lie along the axes.
void appendMesh(Mesh& mesh, const Mesh& part, const Mat4& transform = Mat4(1));
// A grid over (u, v) in the unit square, with smooth normals. Its front is the side that d/du x d/dv points to.
Mesh surfaceMesh(uint32_t columns, uint32_t rows, const std::function<Vec3(double u, double v)>& point);
// These are one unit across and centred on the origin. The quad faces up, and the cylinder's axis is y.
Mesh quadMesh();
Mesh boxMesh();
Mesh sphereMesh(uint32_t segments);
Mesh cylinderMesh(uint32_t segments);
Mesh knotMesh(uint32_t segments);

// Scales, then turns about x, z and y in that order, then moves. Angles are in degrees.
Mat4 placement(const Vec3& position, const Vec3& size = Vec3(1), const Vec3& turn = Vec3(0));

// The bearing runs from +z towards +x. Angles are in degrees.
Light sunLight(double elevation, double bearing);
Light pointLight(const Vec3& position, float candela = 60);
Light spotLight(const Vec3& position, const Vec3& target, double halfAngle, float candela = 120);

// Moves and resizes everything, cameras and lights included.
void rescale(Scene& scene, double scale, const Vec3& offset = Vec3(0));

class SceneBuilder {
 public:
  static constexpr uint32_t kGrey = 0;  // A matt material that every scene has.

  explicit SceneBuilder(uint32_t seed = 1);

  // The same numbers from the same seed with every standard library.
  double random(double least, double most);
  Vec3 random(const Vec3& least, const Vec3& most);

  uint32_t addMaterial(const Material& material);
  uint32_t addColour(const Vec3& colour, float roughness = 1);
  // Double-sided, with a leaf cut out of it by an alpha mask.
  uint32_t addLeafMaterial();
  uint32_t addMesh(Mesh mesh, uint32_t material = kGrey);
  void place(uint32_t mesh, const Mat4& transform);

  // Grey shapes that share their meshes.
  void ground(double size);
  void box(const Vec3& centre, const Vec3& size, const Vec3& turn = Vec3(0));
  void ball(const Vec3& centre, double diameter);
  void rod(const Vec3& from, const Vec3& to, double diameter);

  void look(const Vec3& eye, const Vec3& target, double verticalFovDegrees = 50);
  void light(const Light& light) { scene.lights.push_back(light); }

  Scene scene;

 private:
  uint32_t shared(std::optional<uint32_t>& slot, Mesh (*make)());

  std::mt19937 generator_;
  std::optional<uint32_t> box_;
  std::optional<uint32_t> ball_;
  std::optional<uint32_t> rod_;
};

}  // namespace gnomon::testing
