#include <fmt/core.h>

#include <algorithm>

#include "image/codecs.h"
#include "image/parallel.h"
#include "scene/geometry.h"
#include "scene/limits.h"
#include "scene/math.h"
#include "scene/textures.h"

namespace gnomon {
namespace {

void require(bool holds, const char* complaint) {
  if (!holds) throw Error(complaint);
}

template <class Values>
void requireUsable(const Values& values, const char* what) {
  for (const auto value : values) {
    if (!isUsable(value))
      throw Error(fmt::format("{} is {}, not a finite number within {}", what, value, kMaxCoordinate));
  }
}

template <size_t N>
void checkAttribute(const std::vector<std::array<float, N>>& values, size_t count, const char* what) {
  if (values.empty()) return;
  if (values.size() != count) throw Error(fmt::format("{} has {} values for {} positions", what, values.size(), count));
  if (!allUsable(values))
    requireUsable(*std::ranges::find_if_not(values, [](const auto& v) { return isUsable(v); }), what);
}

void check(const Scene& /*scene*/, const Image& image) {
  checkImageSize({image.width, image.height});
  require(image.channels == 4 && image.pixels.size() == size_t{image.width} * image.height * 4,
          "it must have width x height RGBA pixels");
}

void check(const Scene& scene, const Material& material) {
  requireUsable(material.baseColor, "the base colour");
  requireUsable(material.emissive, "the emission");
  requireUsable(std::array{material.metallic, material.roughness, material.normalScale, material.occlusionStrength,
                           material.alphaCutoff},
                "a factor");
  for (const auto slot : kTextureSlots) {
    const TextureRef& texture = material.*slot;
    require(texture.image >= -1 && std::cmp_less(texture.image, scene.images.size()),
            "a texture's image is out of range");
    require(texture.uvSet <= 1, "a texture's UV set must be 0 or 1");
    requireUsable(texture.uvTransform, "a texture transform");
  }
}

void check(const Scene& scene, const Mesh& mesh) {
  require(mesh.material < scene.materials.size(), "its material is out of range");
  require(mesh.indices.size() % cornersOf(mesh.topology) == 0, "its indices end in the middle of a triangle or line");
  const size_t count = mesh.positions.size();
  checkIndices(mesh.indices, count);
  checkAttribute(mesh.positions, count, "a position");
  checkAttribute(mesh.normals, count, "a normal");
  checkAttribute(mesh.tangents, count, "a tangent");
  for (const auto& uvs : mesh.uvs) checkAttribute(uvs, count, "a texture coordinate");
  checkAttribute(mesh.colors, count, "a colour");
}

void check(const Scene& scene, const Instance& instance) {
  require(instance.mesh < scene.meshes.size(), "its mesh is out of range");
  const Matrix& m = instance.transform;
  requireUsable(m, "its transform");
  require(m[3] == 0 && m[7] == 0 && m[11] == 0 && m[15] == 1, "its transform is not affine");
}

void check(const Scene& /*scene*/, const Light& light) {
  requireUsable(light.position, "its position");
  requireUsable(light.direction, "its direction");
  requireUsable(light.color, "its colour");
  requireUsable(std::array{light.intensity, light.size}, "its intensity or size");
  require(light.intensity >= 0 && light.size >= 0 && light.range > 0, "its intensity, size or range is negative");
  require(light.type == LightType::Point || simd_length(toSimd(light.direction)) > 0, "it has no direction");
  require(light.type != LightType::Spot || (light.innerCone >= 0 && light.innerCone <= light.outerCone &&
                                            light.outerCone > 0 && light.outerCone <= static_cast<float>(kPi / 2)),
          "its cones must keep 0 <= inner <= outer <= 90 degrees");
}

void check(const Scene& /*scene*/, const Camera& camera) {
  for (const Vector& vector : {camera.eye, camera.target, camera.up}) requireUsable(vector, "its eye, target or up");
  requireUsable(std::array{camera.orthographicHeight, camera.nearPlane}, "its height or near plane");
  require(camera.eye != camera.target, "its eye is at its target");
  require(camera.orthographicHeight > 0 || (camera.verticalFov > 0 && camera.verticalFov < kPi),
          "its field of view must be between 0 and 180 degrees");
  require(camera.nearPlane >= 0 && camera.farPlane > camera.nearPlane, "its planes must keep 0 <= near < far");
}

template <class Item>
void checkEach(const Scene& scene, const std::vector<Item>& items, const char* kind) {
  forEachIndex(items.size(), std::is_same_v<Item, Mesh> ? 4 : kFineGrain, [&](size_t index) {
    try {
      check(scene, items[index]);
    } catch (const Error& error) {
      throw Error(fmt::format("{} {}: {}", kind, index, error.what()));
    }
  });
}

}  // namespace

void validate(const Scene& scene) {
  checkEach(scene, scene.images, "image");
  checkEach(scene, scene.materials, "material");
  checkEach(scene, scene.meshes, "mesh");
  checkEach(scene, scene.instances, "instance");
  checkEach(scene, scene.lights, "light");
  checkEach(scene, scene.cameras, "camera");
}

}  // namespace gnomon
