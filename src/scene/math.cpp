#include "scene/math.h"

namespace gnomon {

simd_double4x4 composeTransform(simd_double3 translation, simd_double4 rotation, simd_double3 scale) {
  simd_double4x4 transform = simd_matrix4x4(simd_quaternion(rotation));
  for (int axis = 0; axis < 3; ++axis) transform.columns[axis] *= scale[axis];
  transform.columns[3].xyz = translation;
  return transform;
}

Bounds bounds(const Mesh& mesh) {
  Bounds box;
  for (const Float3& position : mesh.positions) include(box, widen(position));
  return box;
}

Bounds bounds(const Scene& scene) {
  std::vector<Bounds> local;
  local.reserve(scene.meshes.size());
  for (const Mesh& mesh : scene.meshes) local.push_back(bounds(mesh));

  Bounds box;
  for (const Instance& instance : scene.instances) {
    const Bounds& part = local.at(instance.mesh);
    if (isEmpty(part)) continue;
    const simd_double4x4 transform = toSimd(instance.transform);
    for (unsigned corner = 0; corner < 8; ++corner) include(box, transformPoint(transform, cornerOf(part, corner)));
  }
  return box;
}

float srgbToLinear(float encoded) {
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

float linearToSrgb(float linear) {
  return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

}  // namespace gnomon
