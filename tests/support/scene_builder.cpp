#include "support/scene_builder.h"

#include <glm/ext/matrix_transform.hpp>

namespace gnomon::testing {
namespace {

constexpr Vec3 kX(1, 0, 0);
constexpr Vec3 kY(0, 1, 0);
constexpr Vec3 kZ(0, 0, 1);

Mesh faceMesh(const Vec3& centre, const Vec3& alongU, const Vec3& alongV) {
  return surfaceMesh(1, 1, [&](double u, double v) { return centre + alongU * (u - 0.5) + alongV * (v - 0.5); });
}

// Both ends of a full turn give the same bits, so that seams weld.
Vec3 ring(double turns) {
  const double angle = 2 * kPi * (turns - std::floor(turns));
  return {std::sin(angle), 0, std::cos(angle)};
}

}  // namespace

void appendMesh(Mesh& mesh, const Mesh& part, const Mat4& transform) {
  for (const uint32_t index : part.indices) mesh.indices.push_back(index + uint32_t(mesh.positions.size()));
  for (const Float3& position : part.positions) mesh.positions.push_back(toFloat3(transformed(transform, position)));
  const glm::dmat3 turn(transform);
  for (const Float3& normal : part.normals) mesh.normals.push_back(toFloat3(glm::normalize(turn * toVec(normal))));
  mesh.uvs[0].insert(mesh.uvs[0].end(), part.uvs[0].begin(), part.uvs[0].end());
}

Mesh surfaceMesh(uint32_t columns, uint32_t rows, const std::function<Vec3(double, double)>& point) {
  Mesh mesh;
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const double u = double(column) / columns;
      const double v = double(row) / rows;
      mesh.positions.push_back(toFloat3(point(u, v)));
      mesh.uvs[0].push_back({float(u), float(v)});
      // Just inside the edge, where a pole has no derivative.
      constexpr double kStep = 1e-5;
      const double inside = std::clamp(v, 2 * kStep, 1 - 2 * kStep);
      mesh.normals.push_back(toFloat3(glm::normalize(glm::cross(point(u + kStep, inside) - point(u - kStep, inside),
                                                                point(u, inside + kStep) - point(u, inside - kStep)))));
    }
  }
  const auto triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
    const auto& p = mesh.positions;
    if (p[a] != p[b] && p[b] != p[c] && p[c] != p[a]) mesh.indices.insert(mesh.indices.end(), {a, b, c});
  };
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column) {
      const uint32_t corner = row * (columns + 1) + column;
      triangle(corner, corner + 1, corner + columns + 2);
      triangle(corner, corner + columns + 2, corner + columns + 1);
    }
  }
  return mesh;
}

Mesh quadMesh() { return faceMesh(Vec3(0), kX, -kZ); }

Mesh boxMesh() {
  constexpr std::array kAxes{kX, kY, kZ};
  Mesh mesh;
  for (size_t axis = 0; axis < 3; ++axis) {
    for (const double side : {-1.0, 1.0}) {
      appendMesh(mesh, faceMesh(kAxes[axis] * side / 2.0, kAxes[(axis + 1) % 3] * side, kAxes[(axis + 2) % 3]));
    }
  }
  return mesh;
}

Mesh sphereMesh(uint32_t segments) {
  return surfaceMesh(segments, segments / 2, [](double u, double v) {
    return (ring(u) * std::sin(kPi * std::min(v, 1 - v)) - kY * std::cos(kPi * v)) / 2.0;
  });
}

Mesh cylinderMesh(uint32_t segments) {
  Mesh mesh = surfaceMesh(segments, 1, [](double u, double v) { return ring(u) / 2.0 + kY * (v - 0.5); });
  appendMesh(mesh, surfaceMesh(segments, 1, [](double u, double v) { return (ring(u) * v - kY) / 2.0; }));
  appendMesh(mesh, surfaceMesh(segments, 1, [](double u, double v) { return (ring(u) * (1 - v) + kY) / 2.0; }));
  return mesh;
}

Mesh knotMesh(uint32_t segments) {
  const auto spine = [](double t) { return ring(2 * t) * (0.3 + 0.12 * ring(3 * t).z) + kY * (0.14 * ring(3 * t).x); };
  return surfaceMesh(segments, std::max(segments / 8, 3U), [&](double u, double v) {
    const double t = u - std::floor(u);
    const Vec3 along = glm::normalize(spine(t + 1e-4) - spine(t - 1e-4));
    const Vec3 out = glm::normalize(glm::cross(along, kY));
    return spine(t) + 0.07 * (out * ring(v).z + glm::cross(out, along) * ring(v).x);
  });
}

Mat4 placement(const Vec3& position, const Vec3& size, const Vec3& turn) {
  Mat4 transform = glm::translate(Mat4(1), position);
  transform = glm::rotate(transform, radians(turn.y), kY);
  transform = glm::rotate(transform, radians(turn.z), kZ);
  transform = glm::rotate(transform, radians(turn.x), kX);
  return glm::scale(transform, size);
}

Light sunLight(double elevation, double bearing) {
  return {.direction =
              toVector(-ring(bearing / 360) * std::cos(radians(elevation)) - kY * std::sin(radians(elevation)))};
}

Light pointLight(const Vec3& position, float candela) {
  return {.type = LightType::Point, .position = toVector(position), .intensity = candela};
}

Light spotLight(const Vec3& position, const Vec3& target, double halfAngle, float candela) {
  return {.type = LightType::Spot,
          .position = toVector(position),
          .direction = toVector(glm::normalize(target - position)),
          .intensity = candela,
          .innerCone = float(radians(halfAngle * 0.9)),
          .outerCone = float(radians(halfAngle))};
}

void rescale(Scene& scene, double scale, const Vec3& offset) {
  const auto move = [&](Vector& point) { point = toVector(toVec(point) * scale + offset); };
  for (Instance& instance : scene.instances) {
    instance.transform = toMatrix(placement(offset, Vec3(scale)) * toMat(instance.transform));
  }
  for (Light& light : scene.lights) {
    if (light.type == LightType::Directional) continue;
    move(light.position);
    light.intensity *= float(scale * scale);
    light.size *= float(scale);
  }
  for (Camera& camera : scene.cameras) {
    move(camera.eye);
    move(camera.target);
    camera.orthographicHeight *= scale;
    camera.nearPlane *= scale;
  }
}

SceneBuilder::SceneBuilder(uint32_t seed) : generator_(seed) { addColour(Vec3(0.8)); }

double SceneBuilder::random(double least, double most) { return glm::mix(least, most, generator_() * 0x1p-32); }

Vec3 SceneBuilder::random(const Vec3& least, const Vec3& most) {
  return {random(least.x, most.x), random(least.y, most.y), random(least.z, most.z)};
}

uint32_t SceneBuilder::addMaterial(const Material& material) {
  scene.materials.push_back(material);
  return scene.materials.size() - 1;
}

uint32_t SceneBuilder::addColour(const Vec3& colour, float roughness) {
  return addMaterial({.baseColor = {float(colour.r), float(colour.g), float(colour.b), 1}, .roughness = roughness});
}

uint32_t SceneBuilder::addLeafMaterial() {
  constexpr uint32_t kSize = 128;
  Image leaf{kSize, kSize, 4, {}};
  for (uint32_t y = 0; y < kSize; ++y) {
    for (uint32_t x = 0; x < kSize; ++x) {
      // Five lobes, and a hole off centre so that a flipped texture casts a different shadow.
      const Vec2 at = (Vec2(x, y) + 0.5) / double{kSize} - 0.5;
      const bool solid = glm::length(at) < 0.36 + 0.11 * std::cos(5 * std::atan2(at.y, at.x)) &&
                         glm::distance(at, Vec2(0.08, 0.1)) > 0.1;
      leaf.pixels.insert(leaf.pixels.end(), {90, 160, 60, uint8_t(solid ? 255 : 0)});
    }
  }
  scene.images.push_back(std::move(leaf));
  return addMaterial(
      {.alphaMode = AlphaMode::Mask, .doubleSided = true, .baseColorTexture = {.image = int(scene.images.size() - 1)}});
}

uint32_t SceneBuilder::addMesh(Mesh mesh, uint32_t material) {
  mesh.material = material;
  scene.meshes.push_back(std::move(mesh));
  return scene.meshes.size() - 1;
}

void SceneBuilder::place(uint32_t mesh, const Mat4& transform) {
  scene.instances.push_back({mesh, toMatrix(transform)});
}

uint32_t SceneBuilder::shared(std::optional<uint32_t>& slot, Mesh (*make)()) {
  if (!slot) slot = addMesh(make());
  return *slot;
}

void SceneBuilder::ground(double size) { place(addMesh(quadMesh()), placement(Vec3(0), {size, 1, size})); }

void SceneBuilder::box(const Vec3& centre, const Vec3& size, const Vec3& turn) {
  place(shared(box_, boxMesh), placement(centre, size, turn));
}

void SceneBuilder::ball(const Vec3& centre, double diameter) {
  place(shared(ball_, [] { return sphereMesh(32); }), placement(centre, Vec3(diameter)));
}

void SceneBuilder::rod(const Vec3& from, const Vec3& to, double diameter) {
  const Vec3 x = perpendicular(to - from) * diameter;
  const Vec3 z = glm::cross(x, glm::normalize(to - from));
  place(shared(rod_, [] { return cylinderMesh(12); }), Mat4({x, 0}, {to - from, 0}, {z, 0}, {(from + to) / 2.0, 1}));
}

void SceneBuilder::look(const Vec3& eye, const Vec3& target, double verticalFovDegrees) {
  scene.cameras = {
      {.eye = toVector(eye), .target = toVector(target), .verticalFov = radians(verticalFovDegrees), .nearPlane = 0.1}};
}

}  // namespace gnomon::testing
