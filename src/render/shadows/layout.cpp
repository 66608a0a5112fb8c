#include "render/shadows/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "gnomon/error.h"
#include "render/gpu.h"
#include "render/shadows/projections.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// A bilinear comparison is wrong by a quarter only within 3/4 of a texel of a shadow's edge. With texels of at most
// this many pixels, that is about one pixel.
constexpr double kLargestTexel = 1.5;
// A sun's map spans at most this many texels along the view axis, which keeps it inside the rasteriser's guard band.
constexpr double kDeepestMap = 48000;
// A few float roundings, of coordinates as large as the scene.
constexpr double kRoundingShare = 4e-7;
constexpr uint32_t kLargestFilter = 15;

gpu::Filter filterOf(const ShadowSettings& settings) {
  static_assert(static_cast<int>(ShadowFilter::Poisson) == gpu::kFilterPoisson);
  if (settings.filter == ShadowFilter::Pcf && settings.filterSize == 1) return gpu::kFilterBilinear;
  return static_cast<gpu::Filter>(settings.filter);
}

gpu::ShadowTuning tuningOf(const ShadowJob& job) {
  const ShadowSettings& settings = job.settings;
  const bool sloped = settings.bias == ShadowBias::Slope || settings.bias == ShadowBias::BackFaces;
  const double extent = std::max(simd::length(sizeOf(job.scene)), farthestDistance(job.scene, job.lens.eye));
  gpu::ShadowTuning tuning{};
  tuning.texelsPerPixelEdge = static_cast<float>(1 / (kLargestTexel * job.coarseness));
  tuning.reachStart = static_cast<float>(job.lens.visibleDepths(job.scene).nearest);
  tuning.reachScale = static_cast<float>(2 * job.coarseness / kDeepestMap);
  tuning.roundingError = static_cast<float>(kRoundingShare * extent);
  tuning.blendBand = std::max(settings.blendBand, 1e-5F);
  tuning.constantBias = settings.bias == ShadowBias::None ? 0 : settings.constantBias;
  tuning.slopeBias = sloped ? settings.slopeBias : 0;
  tuning.filterSize = settings.filterSize;
  if (settings.filter == ShadowFilter::Pcf) tuning.filterRadius = static_cast<float>(settings.filterSize - 1) / 2;
  if (settings.filter == ShadowFilter::Poisson) tuning.filterRadius = static_cast<float>(settings.filterSize + 2) / 2;
  tuning.backFaces = settings.bias == ShadowBias::BackFaces ? 1 : 0;
  if (settings.splits != CascadeSplits::Auto) chooseSplits(tuning, job);
  return tuning;
}

gpu::LightRecord recordOf(const Light& light, const Axes& axes, simd_double3 eye) {
  gpu::LightRecord record{};
  record.axes[0] = simd_float(axes.right);
  record.axes[1] = simd_float(axes.down);
  record.axes[2] = simd_float(axes.forward);
  record.position = simd_float(toSimd(light.position) - eye);
  record.radiance = toSimd(light.color) * light.intensity;
  record.kind = light.type == LightType::Directional ? gpu::kSun : gpu::kCube;
  record.inverseRange = 1 / light.range;
  record.coneOffset = 1;
  if (light.type == LightType::Spot) {
    // As KHR_lights_punctual defines it.
    record.coneScale = 1 / std::max(std::cos(light.innerCone) - std::cos(light.outerCone), 0.001F);
    record.coneOffset = -std::cos(light.outerCone) * record.coneScale;
  }
  return record;
}

template <class Number>
void requireBetween(const char* name, Number value, std::type_identity_t<Number> least,
                    std::type_identity_t<Number> most) {
  if (!(value >= least && value <= most))
    throw Error(fmt::format("{} is {}, and must be from {} to {}", name, value, least, most));
}

}  // namespace

void check(const ShadowSettings& settings) {
  requireBetween("the constant bias", settings.constantBias, 0, 1);
  requireBetween("the slope bias", settings.slopeBias, 0, 1);
  requireBetween("the filter size", settings.filterSize, 1, kLargestFilter);
  requireBetween("the cascade count", settings.cascadeCount, 1, gpu::kMaxCascades);
  requireBetween("the shadow map size", settings.mapSize, gpu::kPageSize, 8192);
  requireBetween("the blend band", settings.blendBand, 0, 1);
}

void check(std::span<const Light> lights) {
  requireBetween("the number of lights", lights.size(), 0, gpu::kMaxLights);
  for (const Light& light : lights) {
    const double direction = simd::length(toSimd(light.direction));
    if (light.type != LightType::Point && !(direction > 0 && std::isfinite(direction))) {
      throw Error("a light's direction is zero or not finite");
    }
    if (!std::isfinite(simd::length(toSimd(light.position)))) throw Error("a light's position is not finite");
    requireBetween("a light's intensity", light.intensity, 0, FLT_MAX);
    requireBetween("a light's range", light.range, FLT_MIN, INFINITY);
    requireBetween("a light's size", light.size, 0, light.type == LightType::Directional ? kPi / 2 : FLT_MAX);
    for (const float channel : light.color) requireBetween("a light's colour", channel, 0, FLT_MAX);
    if (light.type == LightType::Spot) requireBetween("a spot's outer cone", light.outerCone, 1e-6F, kPi);
  }
}

void addMap(ShadowLayout& layout, gpu::View view, const MapIdentity& identity) {
  view.size = identity.size;
  view.texelSize = static_cast<float>(identity.key.texelSize);
  view.mapScale = 1 / view.texelSize;
  view.mapOffset = simd_float2{view.rows[0].w, view.rows[1].w} + simd_float(view.size - 1) / 2;
  view.firstEntry = static_cast<uint32_t>(layout.tableEntries);
  layout.tableEntries += divideUp(view.size.x, gpu::kPageSize) * divideUp(view.size.y, gpu::kPageSize);
  layout.views.push_back(view);
  layout.identities.push_back(identity);
  layout.identities.back().key.light = static_cast<uint32_t>(layout.lights.size());
}

ShadowLayout layOutShadows(const ShadowJob& job) {
  ShadowLayout layout;
  layout.tuning = tuningOf(job);
  layout.features = filterOf(job.settings) << gpu::kFeatureFilterShift;
  if (job.settings.bias != ShadowBias::Auto) layout.features |= gpu::kFeatureManualBias;
  if (job.settings.splits != CascadeSplits::Auto) layout.features |= gpu::kFeatureFixedSplits;
  if (job.lights.size() != 1 || job.lights[0].type != LightType::Directional || !job.lights[0].castsShadows) {
    layout.features |= gpu::kFeatureAnyLights;
  }
  for (const Light& light : job.lights) {
    const simd_double3 forward = light.type == LightType::Point ? simd_double3{0, 0, 1} : toSimd(light.direction);
    const Axes axes = axesAlong(forward, simd_double3{0, 1, 0});
    layout.lights.push_back(recordOf(light, axes, job.lens.eye));
    if (!light.castsShadows) continue;
    layout.lights.back().firstView = static_cast<uint32_t>(layout.views.size());
    (light.type == LightType::Directional ? addSunMaps : addLocalMaps)(layout, job, light, axes);
    if (light.size > 0) layout.features |= gpu::kFeatureSoftShadows;
  }
  return layout;
}

}  // namespace gnomon::render
