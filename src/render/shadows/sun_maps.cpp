// A sun's orthographic maps. Their texel grids are fixed in the world, so shadows stay put while the camera moves.
#include <algorithm>

#include "render/shadows/projections.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

constexpr int kMostLevels = 24;
// The logarithmic splits start no nearer than this share of the far distance.
constexpr double kNearestSplitShare = 1.0 / 1024;
constexpr double kPracticalBlend = 0.5;

struct SunFrame {
  Axes axes;
  simd_double3 eye;
  simd_float4 depthRow;

  simd_double2 across(simd_double3 point) const { return {simd::dot(axes.right, point), simd::dot(axes.down, point)}; }
};

void addSunMap(ShadowLayout& layout, const SunFrame& sun, double texelSize, simd_double2 firstTexel, simd_int2 size) {
  const simd_double2 offset = sun.across(sun.eye) / texelSize - firstTexel - simd_double(size) / 2;
  gpu::View view{};
  view.rows[0] = simd_float(simd_make_double4(sun.axes.right / texelSize, offset.x));
  view.rows[1] = simd_float(simd_make_double4(sun.axes.down / texelSize, offset.y));
  view.rows[2] = sun.depthRow;
  view.rows[3] = simd_float4{0, 0, 0, 1};
  setOrigin(view, sun.eye);
  addMap(layout, view, {{.texelSize = texelSize}, firstTexel, size});
  ++layout.lights.back().levelCount;
}

// Each level has twice the texel size of the last, and covers every point at which chooseLevel() could pick it.
void addLevels(ShadowLayout& layout, const ShadowJob& job, const SunFrame& sun, bool soft) {
  const gpu::ShadowTuning& tuning = layout.tuning;
  const Lens& lens = job.lens;
  const DepthRange depths = lens.visibleDepths(job.scene);
  const double finestAtUnitW = lens.pixelSize / (tuning.texelsPerPixelEdge * gpu::kMostRefinement);
  const double coarsest = std::max(2 * lens.pixelSize * lens.wAt(depths.farthest) / tuning.texelsPerPixelEdge,
                                   (depths.farthest - tuning.reachStart) * tuning.reachScale);
  const int last = std::ilogb(coarsest) + 1;
  const int first = std::max(std::ilogb(finestAtUnitW * lens.wAt(depths.nearest)), last + 1 - kMostLevels);
  layout.lights.back().levelOffset = static_cast<float>(-first);

  for (int level = first; level <= last + (soft ? static_cast<int>(gpu::kMostSoftLevels) : 0); ++level) {
    const double texelSize = std::ldexp(1.0, level);
    const double mostWanted = 2.02 * texelSize;
    const double reach = std::min(tuning.reachStart + mostWanted / tuning.reachScale,
                                  lens.perspective ? mostWanted / finestAtUnitW : INFINITY);
    const std::vector<simd_double3> region = lens.visiblePart(job.scene, {0, reach});
    simd_double2 low = region.empty() ? simd_double2{} : sun.across(region[0]);
    simd_double2 high = low;
    for (const simd_double3 point : region) {
      low = simd::min(low, sun.across(point));
      high = simd::max(high, sun.across(point));
    }
    // In pages, with half of one to spare for filters.
    const double pageSize = texelSize * double{gpu::kPageSize};
    const simd_double2 eye = sun.across(sun.eye) / pageSize;
    const simd_double2 gridOrigin = job.settings.snap ? simd_double2{} : eye;
    const simd_double2 from = gridOrigin + simd::floor(eye - gridOrigin + low / pageSize - 0.5);
    const simd_double2 pages = simd::ceil(eye + high / pageSize + 0.5 - from);
    addSunMap(layout, sun, texelSize, from * double{gpu::kPageSize}, simd_int(pages) * int{gpu::kPageSize});
  }
}

// The classic cascades. Each fits a sphere around its slice, whose size does not change as the camera turns.
void addCascades(ShadowLayout& layout, const ShadowJob& job, const SunFrame& sun, bool soft) {
  const gpu::ShadowTuning& tuning = layout.tuning;
  const int size = std::max(static_cast<int>(job.settings.mapSize / job.coarseness), int{gpu::kPageSize});
  const double spareTexels = 2 * (tuning.filterRadius + 2);
  double from = tuning.splits[0].x;
  for (uint32_t i = 0; i < job.settings.cascadeCount; ++i) {
    const simd_float4 split = tuning.splits[i];
    // In the camera's own axes, so that rounding is the same in every frame.
    Lens upright = job.lens;
    upright.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const std::array<simd_double3, 8> corners = upright.slice({from, split.y});
    const simd_double3 nearCentre = (corners[0] + corners[3]) / 2;
    const simd_double3 farCentre = (corners[4] + corners[7]) / 2;
    const double lean =
        (simd::distance_squared(corners[4], farCentre) - simd::distance_squared(corners[0], nearCentre)) /
        simd::distance_squared(nearCentre, farCentre);
    const simd_double3 local = nearCentre + (farCentre - nearCentre) * std::min(0.5 + lean / 2, 1.0);
    double radius = 0;
    for (const simd_double3 corner : corners) radius = std::max(radius, simd::distance(corner, local));

    const Axes& camera = job.lens.axes;
    const simd_double3 centre = sun.eye + camera.right * local.x + camera.down * local.y + camera.forward * local.z;
    const double texelSize = static_cast<float>(2 * radius / (size - spareTexels));
    const simd_double2 corner = sun.across(centre) / texelSize - size / 2.0;
    addSunMap(layout, sun, texelSize, job.settings.snap ? simd::rint(corner) : corner, simd_int2{size, size});
    // A soft shadow reads coarser cascades too, so those must hold the nearer receivers.
    if (!soft) from = split.y - tuning.blendBand * (split.y - split.x);
  }
}

}  // namespace

void chooseSplits(gpu::ShadowTuning& tuning, const ShadowJob& job) {
  // Distances to the scene do not change as the camera turns. In steps of a half octave, they rarely do as it moves.
  const auto inSteps = [](double distance, double (*round)(double)) {
    return std::exp2(round(2 * std::log2(distance)) / 2);
  };
  const Lens& lens = job.lens;
  const simd_double3 outside =
      simd::max(simd::abs(centerOf(job.scene) - lens.eye) - sizeOf(job.scene) / 2, simd_double3{});
  const double widestRay = simd::length(lens.slice({1, 1})[0]) + simd::length(lens.shift) * 2 * lens.pixelSize;
  const double nearest = lens.perspective ? inSteps(simd::length(outside) / widestRay, std::floor) : 0;
  const double reach = inSteps(farthestDistance(job.scene, lens.eye), std::ceil);
  const double farthest = std::max(lens.perspective ? std::min(lens.clip.farthest, reach) : reach, 2 * nearest);

  const double start = std::max(nearest, kNearestSplitShare * farthest);
  const CascadeSplits kind = job.settings.splits;
  const double blend = kind == CascadeSplits::Uniform ? 0 : kind == CascadeSplits::Logarithmic ? 1 : kPracticalBlend;
  double from = nearest;
  for (uint32_t i = 0; i < job.settings.cascadeCount; ++i) {
    const double share = (i + 1.0) / job.settings.cascadeCount;
    const double to = std::lerp(std::lerp(nearest, farthest, share), start * std::pow(farthest / start, share), blend);
    tuning.splits[i] = simd_float(simd_double4{from, to, 0, 0});
    from = to;
  }
}

void addSunMaps(ShadowLayout& layout, const ShadowJob& job, const Light& light, const Axes& axes) {
  // Depth spans the whole scene, so casters outside the view are in it, and does not depend on the camera.
  const double halfDepth = simd::dot(simd::abs(axes.forward), sizeOf(job.scene)) / 2;
  const double range = 2 * (halfDepth + 1e-3 * simd::length(sizeOf(job.scene))) + 1e-30;
  const double atEye = 0.5 + simd::dot(axes.forward, centerOf(job.scene) - job.lens.eye) / range;
  gpu::LightRecord& record = layout.lights.back();
  record.depthScale = static_cast<float>(1 / range);
  record.depthOffset = static_cast<float>(atEye);
  record.depthRange = static_cast<float>(range);
  record.spread = static_cast<float>(std::tan(light.size / 2) * range);
  const SunFrame sun{axes, job.lens.eye, simd_float(simd_make_double4(-axes.forward / range, atEye))};
  (job.settings.splits == CascadeSplits::Auto ? addLevels : addCascades)(layout, job, sun, light.size > 0);
}

}  // namespace gnomon::render
