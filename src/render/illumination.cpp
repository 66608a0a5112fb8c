#include "render/illumination.h"

#include <algorithm>
#include <bit>

#include "gnomon/error.h"
#include "render/shaders/shared_maths.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// The illuminance at which a white surface facing the light is nearly white.
constexpr float kKeyIlluminance = 3;
// A setting sun is allowed to be dim.
constexpr float kMostSunGain = 3;
constexpr float kSkyAmbient = 0.85F;
// Of the ambient light, this much is grey, as if it had bounced off sunlit things. Pure skylight turns white blue.
constexpr float kBounceShare = 0.65F;
constexpr float kDuskSky = 0.25F;
// An environment's mean radiance is brought into this range.
constexpr float kDimmestEnvironment = 0.15F;
constexpr float kBrightestEnvironment = 1;
constexpr uint32_t kWidestEnvironment = 4096;
constexpr uint32_t kProjectedWidth = 64;
constexpr size_t kMostSampledInstances = 256;
constexpr float kLargestHalf = 65504;

using Panorama = Raster<simd_float3>;

double polarAngle(uint32_t y, uint32_t height) { return kPi * (y + 0.5) / height; }

// The inverse of the mapping in environmentAlong().
simd_float3 directionAt(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
  const double polar = polarAngle(y, height);
  const double around = 2 * kPi * ((x + 0.5) / width - 0.5);
  return simd_float(
      simd_double3{std::sin(polar) * std::sin(around), std::cos(polar), -std::sin(polar) * std::cos(around)});
}

std::array<simd_float3, 9> projectIrradiance(const Panorama& image) {
  // Each harmonic's squared constant factor, times its band's share of the cosine lobe over pi (1, 2/3, 1/4).
  constexpr std::array<float, 9> kWeights = {1, 2, 2, 2, 15.0F / 4, 15.0F / 4, 15.0F / 4, 5.0F / 16, 15.0F / 16};
  std::array<simd_float3, 9> sums{};
  double total = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    const auto area = static_cast<float>(std::sin(polarAngle(y, image.height)));
    for (uint32_t x = 0; x < image.width; ++x) {
      const gpu::HarmonicTerms harmonics = gpu::harmonicTerms(directionAt(x, y, image.width, image.height));
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += *image.at(x, y) * (area * harmonics.terms[i]);
      total += area;
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) sums[i] *= static_cast<float>(kWeights[i] / total);
  return sums;
}

// Each texel is the mean of those that it covers.
template <class Read>
Panorama resample(uint32_t fromWidth, uint32_t fromHeight, Read read, uint32_t width, uint32_t height) {
  const auto range = [](uint64_t i, uint64_t from, uint64_t to) {
    return std::pair<uint32_t, uint32_t>(i * from / to, std::max((i + 1) * from / to, i * from / to + 1));
  };
  Panorama result{width, height, 1, std::vector<simd_float3>(size_t{width} * height)};
  for (uint32_t y = 0; y < height; ++y) {
    const auto [top, bottom] = range(y, fromHeight, height);
    for (uint32_t x = 0; x < width; ++x) {
      const auto [left, right] = range(x, fromWidth, width);
      simd_float3 sum{};
      for (uint32_t row = top; row < bottom; ++row) {
        for (uint32_t column = left; column < right; ++column) sum += read(column, row);
      }
      result.pixels[size_t{y} * width + x] = sum / static_cast<float>((bottom - top) * (right - left));
    }
  }
  return result;
}

Panorama resample(const Panorama& image, uint32_t width, uint32_t height) {
  return resample(image.width, image.height, [&](uint32_t x, uint32_t y) { return *image.at(x, y); }, width, height);
}

void uploadLevel(const Gpu& gpu, Commands& commands, const Panorama& image, float scale, MTL::Texture* texture,
                 size_t level) {
  const Ref<MTL::Buffer> staging =
      gpu.newBuffer(image.pixels.size() * 4 * sizeof(_Float16), Memory::Host, "the environment");
  auto* halves = contentsOf<_Float16>(staging);
  for (const simd_float3 texel : image.pixels) {
    for (const float value : {texel.x, texel.y, texel.z, 0.0F})
      *halves++ = static_cast<_Float16>(std::min(value * scale, kLargestHalf));
  }
  commands.blit()->copyFromBuffer(staging.get(), 0, size_t{image.width} * 4 * sizeof(_Float16), 0,
                                  MTL::Size(image.width, image.height, 1), texture, 0, level, MTL::Origin(0, 0, 0));
}

// How far a local light is from the things near it.
double typicalDistance(const Light& light, const Geometry& geometry) {
  std::vector<double> distances;
  const size_t count = geometry.instances().size();
  for (size_t i = 0; i < count; i += divideUp(count, kMostSampledInstances)) {
    const gpu::InstanceRecord& instance = geometry.instances()[i];
    // A light at the centre of a mesh lights its walls.
    const double radius = simd::length(geometry.meshes()[instance.mesh].record.bounds.halfSize) * instance.largestScale;
    distances.push_back(std::max(simd::distance(geometry.centreOf(i), toSimd(light.position)), radius / 3));
  }
  if (distances.empty()) return 1;
  const auto quartile = distances.begin() + distances.size() / 4;
  std::ranges::nth_element(distances, quartile);
  return std::max(*quartile, 1e-12);
}

}  // namespace

Surroundings::Surroundings() {
  constexpr uint32_t kWidth = 8;
  constexpr uint32_t kHeight = 64;
  const auto sky = [](uint32_t x, uint32_t y) { return gpu::skyRadiance(directionAt(x, y, kWidth, kHeight).y); };
  irradiance_ = projectIrradiance(resample(kWidth, kHeight, sky, kWidth, kHeight));
  for (simd_float3& weight : irradiance_)
    weight += (simd::dot(weight, simd_float3{0.3F, 0.5F, 0.2F}) - weight) * kBounceShare;
}

Surroundings::Surroundings(const Gpu& gpu, Commands& commands, const FloatImage& radiance) {
  if (radiance.pixels.empty() || radiance.channels < 3 ||
      radiance.pixels.size() != size_t{radiance.width} * radiance.height * radiance.channels) {
    throw Error("the environment must have three or four channels, and as many pixels as its size says");
  }
  const auto read = [&](uint32_t x, uint32_t y) {
    const auto clean = [](float value) { return value > 0 ? std::min(value, 1e20F) : 0; };
    const float* texel = radiance.at(x, y);
    return simd_float3{clean(texel[0]), clean(texel[1]), clean(texel[2])};
  };
  const uint32_t width = std::clamp(std::bit_ceil(radiance.width), kProjectedWidth, kWidestEnvironment);
  Panorama image = resample(radiance.width, radiance.height, read, width, width / 2);
  irradiance_ = projectIrradiance(resample(image, kProjectedWidth, kProjectedWidth / 2));
  const float mean = simd::reduce_add(irradiance_[0]) / 3;
  const float scale = mean > 0 ? std::clamp(mean, kDimmestEnvironment, kBrightestEnvironment) / mean : 1;
  for (simd_float3& weight : irradiance_) weight *= scale;

  texture_ = gpu.newTexture({.format = kColorFormat,
                             .width = width,
                             .height = width / 2,
                             .levels = static_cast<size_t>(std::bit_width(width / 2))});
  for (size_t level = 0; level < texture_->mipmapLevelCount(); ++level) {
    if (level > 0) image = resample(image, image.width / 2, image.height / 2);
    uploadLevel(gpu, commands, image, scale, texture_.get(), level);
  }
  commands.finish();
}

void Surroundings::describe(gpu::Frame& frame, float sunStrength) const {
  std::ranges::copy(irradiance_, frame.irradiance);
  frame.backgroundScale = texture_ ? 1 : std::lerp(kDuskSky, 1.0F, sunStrength);
  frame.ambientScale = texture_ ? 1 : kSkyAmbient * frame.backgroundScale;
  frame.environmentLevels = texture_ ? static_cast<float>(texture_->mipmapLevelCount()) : 0;
}

LightBalance balanceLights(std::span<const Light> lights, const Geometry& geometry) {
  double sun = 0;
  double local = 0;
  size_t localCount = 0;
  for (const Light& light : lights) {
    const double strength = double{light.intensity} * std::ranges::max(light.color);
    if (light.type == LightType::Directional) {
      sun += strength;
    } else {
      local += strength / std::pow(typicalDistance(light, geometry), 2);
      ++localCount;
    }
  }
  // Few of many lamps are near any one surface.
  if (localCount > 0) local /= std::sqrt(localCount);
  const double key = std::max({sun, local, sun > 0 || local == 0 ? kKeyIlluminance / kMostSunGain : 0.0});
  const double gain = kKeyIlluminance / key;
  return {static_cast<float>(gain),
          lights.empty() ? 1 : static_cast<float>(std::min(2 * sun * gain / kKeyIlluminance, 1.0))};
}

}  // namespace gnomon::render
