// Ray-traced truth for a picture of one light's visibility, and measures of how far a picture is from it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/tracer.h"

namespace gnomon::testing {

struct TruthPixel {
  std::optional<Hit> hit;   // Relative to the eye.
  bool facesLight = false;  // n.l is at least 0.05, and the point is inside a spot's cone.
  float visibility = 0;     // The share of the light that the point sees, where it faces the light.
};

using Truth = Raster<TruthPixel>;

// One ray through each pixel centre, then `lightSamples` rays to the light: to its centre, or spread over its size.
Truth traceTruth(const Scene& scene, const Camera& camera, const Light& light, uint32_t width, uint32_t height,
                 uint32_t lightSamples = 1);

// A pixel is scored when it and its eight neighbours face the light and share one truth, lit or shadowed.
// It is wrong when it differs from that truth by more than 0.25.
struct Score {
  size_t lit = 0;
  size_t litWrong = 0;
  size_t shadowed = 0;
  size_t shadowedWrong = 0;
  Image marks;  // The picture, with false shadow in red, leaks in yellow, and what is not scored in blue.

  double falseShadowPercent() const { return lit ? 100.0 * litWrong / lit : 0; }
  double leakPercent() const { return shadowed ? 100.0 * shadowedWrong / shadowed : 0; }
};

// `visibility` is a Show::Shadow picture.
Score scoreShadows(const Truth& truth, const Image& visibility);

struct MeanError {
  double sum = 0;
  size_t count = 0;

  double mean() const { return count ? sum / count : 0; }
};

// Over the pixels that see some of the light but not all of it.
MeanError penumbraError(const Truth& truth, const Image& visibility);

// How much the visibility of fixed world points at shadow edges changes while the camera slides and turns slowly.
// Interpolating between pixels would drown the signal, so this compares only those pixels of two frames whose centres
// show the same point, to within a fiftieth of a pixel. `draw` returns a Show::Shadow picture.
MeanError swimming(const Scene& scene, const Camera& start, const Light& light,
                   const std::function<Image(const Camera&)>& draw);

}  // namespace gnomon::testing
