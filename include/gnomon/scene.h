// A scene as plain data, in glTF's conventions: right-handed, y up, counter-clockwise front faces.
// Nothing here needs a device. Functions throw gnomon::Error.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gnomon/image.h"

namespace gnomon {

using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;
using Vector = std::array<double, 3>;   // World space is in doubles, so that a far origin costs no precision.
using Matrix = std::array<double, 16>;  // Column-major and affine.

constexpr Matrix kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

enum class Wrap : uint8_t { Repeat, Clamp, Mirror };

struct TextureRef {
  int image = -1;     // Into Scene::images, or -1 for none.
  uint8_t uvSet = 0;  // 0 or 1.
  Wrap wrapU = Wrap::Repeat;
  Wrap wrapV = Wrap::Repeat;
  bool nearest = false;
  std::array<float, 6> uvTransform{1, 0, 0, 1, 0, 0};  // Three columns: the images of u, of v and of the origin.
};

enum class AlphaMode : uint8_t { Opaque, Mask, Blend };

// glTF's metallic-roughness model. Factors are linear.
struct Material {
  std::string name;
  Float4 baseColor{1, 1, 1, 1};
  float metallic = 0;
  float roughness = 1;
  Float3 emissive{};
  float normalScale = 1;
  float occlusionStrength = 1;
  AlphaMode alphaMode = AlphaMode::Opaque;
  float alphaCutoff = 0.5F;
  bool doubleSided = false;
  bool unlit = false;
  bool shadowCatcher = false;  // On a transparent background it shows only the shadows that fall on it.
  TextureRef baseColorTexture;
  TextureRef metallicRoughnessTexture;
  TextureRef normalTexture;
  TextureRef occlusionTexture;
  TextureRef emissiveTexture;
};

enum class Topology : uint8_t { Triangles, Lines, Points };

// One indexed list with one material. Each attribute is empty or has one value for each position.
struct Mesh {
  std::string name;
  Topology topology = Topology::Triangles;
  uint32_t material = 0;
  std::vector<uint32_t> indices;
  std::vector<Float3> positions;
  std::vector<Float3> normals;   // Empty gives flat shading.
  std::vector<Float4> tangents;  // Empty derives them from the texture coordinates.
  std::array<std::vector<Float2>, 2> uvs;
  std::vector<Float4> colors;  // Linear.
  bool deforms = false;        // pose() rewrites its positions, normals and tangents.
};

struct Instance {
  uint32_t mesh = 0;
  Matrix transform = kIdentity;
};

enum class LightType : uint8_t { Directional, Spot, Point };

struct Light {
  LightType type = LightType::Directional;
  Vector position{};
  Vector direction{0, -1, 0};  // In which the light travels.
  Float3 color{1, 1, 1};
  float intensity = 3;  // As in glTF: lux for a directional light, candela for the others.
  float range = std::numeric_limits<float>::infinity();
  float innerCone = 0;  // Half angles, in radians.
  float outerCone = 0.785398F;
  float size = 0;  // Softens shadows. A directional light's angular diameter in radians, or the others' diameter.
  bool castsShadows = true;
  int anchor = -1;  // Set by the loader where pose() moves the light. -1 keeps it still.
};

struct Camera {
  Vector eye{0, 0, 1};
  Vector target{};
  Vector up{0, 1, 0};
  double verticalFov = 0.785398;  // Radians.
  double orthographicHeight = 0;  // Above zero, the camera is orthographic and sees this height.
  double nearPlane = 0;           // Zero picks one from the size of the scene.
  double farPlane = std::numeric_limits<double>::infinity();
  int anchor = -1;  // As for a light.
};

struct Bounds {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Vector min{kFar, kFar, kFar};
  Vector max{-kFar, -kFar, -kFar};
};

class Animation;

struct Scene {
  std::vector<Image> images;  // RGBA.
  std::vector<Material> materials;
  std::vector<Mesh> meshes;
  std::vector<Instance> instances;
  std::vector<Light> lights;
  std::vector<Camera> cameras;
  std::shared_ptr<const Animation> animation;  // Null in a scene that stands still.
};

enum class UpAxis : uint8_t { Y, Z };

struct LoadOptions {
  UpAxis up = UpAxis::Y;
  // A file may refer only to files under its own folder, the working directory or one of these.
  std::vector<std::filesystem::path> assetRoots;
  std::function<void(const std::string&)> warn;
};

// glTF, GLB, OBJ, PLY, STL or FBX. `warn` is called on the caller's thread.
Scene loadScene(const std::filesystem::path& path, const LoadOptions& options = {});

// Throws unless every index is in range and every number is usable. A loaded scene always passes.
void validate(const Scene& scene);

// Moves instances, deforming meshes, lights and cameras to a time in seconds, whatever the earlier pose.
// Before a clip's start and after its end, the first and the last pose hold. A loaded scene is posed at 0 in clip 0.
// Meshes, instances, lights and cameras that the caller has appended are left alone.
void pose(Scene& scene, double time, size_t clip = 0);

struct Clip {
  std::string name;
  double duration = 0;  // Seconds.
};

// Empty for a scene that stands still.
std::vector<Clip> clips(const Scene& scene);

// In world space, as posed, and loose around turned meshes. With nothing to draw, min is above max.
Bounds bounds(const Scene& scene);

}  // namespace gnomon
