// Compares and counts the values in pictures.
#pragma once

#include "gnomon/image.h"

namespace gnomon::testing {

// The share of pixels in which some channel differs by more than `tolerance`. Throws if the sizes differ.
double shareThatDiffers(const Image& a, const Image& b, int tolerance = 0);
// Over all channels, in levels.
double meanDifference(const Image& a, const Image& b);
// The share of pixels whose value in this channel is from `least` to `most`.
double shareBetween(const Image& image, int least, int most, uint32_t channel = 0);
// In levels.
double meanOf(const Image& image, uint32_t channel = 0);

// The 8-bit sRGB code of a linear value, not rounded.
double srgbLevel(double linear);

}  // namespace gnomon::testing
