// The perspective maps of spot and point lights: one face or six, each at every resolution down to one page.
#include <algorithm>
#include <bit>

#include "render/shadows/projections.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// Past this half angle, one face would spend most of its texels on the cone's rim.
constexpr double kWidestNarrowSpot = 50 * kDegree;
constexpr uint32_t kLargestFace = 32768;
// For all local lights together. The table is cleared in every frame.
constexpr size_t kMostTableEntries = size_t{1} << 22;
constexpr double kNearShare = 1e-6;

// The same order as onFace() in the shaders.
Axes faceAxes(const Axes& light, uint32_t face) {
  const std::array<simd_double3, 3> axes = {light.right, light.down, light.forward};
  const uint32_t turn = face / 2;
  const double side = face % 2 == 0 ? 1 : -1;
  return {axes[turn] * side, axes[(turn + 1) % 3], axes[(turn + 2) % 3] * side};
}

uint32_t finestFace(const ShadowJob& job) {
  const size_t lights =
      std::ranges::count_if(job.lights, [](const Light& light) { return light.type != LightType::Directional; });
  uint32_t size = kLargestFace;
  // Six faces, and a third more for the coarser levels.
  while (lights * 8 * (size / gpu::kPageSize) * (size / gpu::kPageSize) > kMostTableEntries) size /= 2;
  return size;
}

}  // namespace

void addLocalMaps(ShadowLayout& layout, const ShadowJob& job, const Light& light, const Axes& axes) {
  const bool narrow = light.type == LightType::Spot && light.outerCone <= kWidestNarrowSpot;
  const double halfWidth = narrow ? std::tan(light.outerCone) : 1;
  const double farthest = std::max(farthestDistance(job.scene, toSimd(light.position)), 1e-24);
  const auto nearPlane = static_cast<float>(kNearShare * farthest);
  const uint32_t finest = finestFace(job);

  gpu::LightRecord& record = layout.lights.back();
  record.kind = narrow ? gpu::kNarrowSpot : gpu::kCube;
  record.levelCount = std::bit_width(finest / gpu::kPageSize);
  record.levelOffset = static_cast<float>(-std::log2(2 * halfWidth / finest));
  record.depthScale = nearPlane;
  record.depthRange = std::min(static_cast<float>(farthest), light.range);
  record.spread = light.size / 2 / nearPlane;

  for (uint32_t face = 0; face < (narrow ? 1 : 6); ++face) {
    const Axes turned = faceAxes(axes, face);
    for (uint32_t size = finest; size >= gpu::kPageSize; size /= 2) {
      const double texelSize = 2 * halfWidth / size;
      gpu::View view{};
      view.rows[0].xyz = simd_float(turned.right / texelSize);
      view.rows[1].xyz = simd_float(turned.down / texelSize);
      view.rows[2].w = nearPlane;
      view.rows[3].xyz = simd_float(turned.forward);
      setOrigin(view, toSimd(light.position));
      // Faces overlap by half a page, so no filter has to cross a seam.
      const int side = static_cast<int>(size + gpu::kPageSize);
      addMap(layout, view, {{.face = face, .texelSize = texelSize}, {}, {side, side}});
    }
  }
}

}  // namespace gnomon::render
