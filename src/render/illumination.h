// The light that comes from all around, and the exposure that makes any set of lights give a good picture.
#pragma once

#include "render/geometry.h"

namespace gnomon::render {

class Surroundings {
 public:
  // The built-in sky.
  Surroundings();
  // An equirectangular picture.
  Surroundings(const Gpu& gpu, Commands& commands, const FloatImage& radiance);

  MTL::Texture* texture() const { return texture_.get(); }
  // `sunStrength` is from 0 to 1, and dims the built-in sky.
  void describe(gpu::Frame& frame, float sunStrength) const;

 private:
  std::array<simd_float3, 9> irradiance_{};
  Ref<MTL::Texture> texture_;
};

struct LightBalance {
  float gain = 1;  // For every light.
  float sunStrength = 1;
};

// Files give lights in any unit, so the brightest is brought to a level that shows the scene well.
LightBalance balanceLights(std::span<const Light> lights, const Geometry& geometry);

}  // namespace gnomon::render
