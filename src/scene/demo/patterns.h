// Textures for the demo scene. They tile.
#pragma once

#include "scene/math.h"

namespace gnomon::demo {

// The standard distributions differ between libraries, and the demo should be the same everywhere.
class Random {
 public:
  float operator()(float low = 0, float high = 1);

 private:
  uint32_t counter_ = 0;
};

// Smooth noise from 0 to 1 that repeats every 1 in x and y. Its coarsest octave has `cells` cells to a side.
float noise(float x, float y, uint32_t cells, int octaves);

// Mottles between two sRGB colours.
Image mottled(simd_float3 dark, simd_float3 light, uint32_t cells);

// A normal map of fine pits.
Image pitted();

// A spray of pale leaves on a clear background.
Image leaves();

}  // namespace gnomon::demo
