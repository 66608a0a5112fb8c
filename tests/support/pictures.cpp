#include "support/pictures.h"

#include <cmath>

#include "gnomon/error.h"

namespace gnomon::testing {
namespace {

// The mean over all pixels of a function of the pixel's first index.
template <class Function>
double average(const Image& image, const Function& valueAt) {
  double sum = 0;
  for (size_t at = 0; at < image.pixels.size(); at += image.channels) sum += valueAt(at);
  return sum / (double(image.width) * image.height);
}

void requireSameShape(const Image& a, const Image& b) {
  if (a.width != b.width || a.height != b.height || a.channels != b.channels)
    throw Error("the pictures differ in size");
}

}  // namespace

double shareThatDiffers(const Image& a, const Image& b, int tolerance) {
  requireSameShape(a, b);
  return average(a, [&](size_t at) {
    bool differs = false;
    for (size_t i = at; i < at + a.channels; ++i) differs |= std::abs(a.pixels[i] - b.pixels[i]) > tolerance;
    return differs;
  });
}

double meanDifference(const Image& a, const Image& b) {
  requireSameShape(a, b);
  return average(a, [&](size_t at) {
    double sum = 0;
    for (size_t i = at; i < at + a.channels; ++i) sum += std::abs(a.pixels[i] - b.pixels[i]);
    return sum / a.channels;
  });
}

double shareBetween(const Image& image, int least, int most, uint32_t channel) {
  return average(image,
                 [&](size_t at) { return image.pixels[at + channel] >= least && image.pixels[at + channel] <= most; });
}

double meanOf(const Image& image, uint32_t channel) {
  return average(image, [&](size_t at) { return image.pixels[at + channel]; });
}

double srgbLevel(double linear) {
  return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

}  // namespace gnomon::testing
