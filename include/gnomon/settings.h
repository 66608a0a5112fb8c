// How a picture is drawn. The defaults need no tuning.
#pragma once

#include <cstdint>
#include <optional>

#include "gnomon/scene.h"

namespace gnomon {

enum class RasterPath : uint8_t { Auto, Hardware, Compute };

enum class Show : uint8_t { Color, Shadow, Depth, Normal, Cascades };

enum class ShadowBias : uint8_t {
  Auto,  // From the texel footprint and the receiver's plane.
  None,
  Constant,
  Slope,
  BackFaces,  // Closed meshes cast with their back faces and no bias. Others get the slope-scaled bias.
};

enum class ShadowFilter : uint8_t { Hard, Hardware, Pcf, Poisson };

enum class CascadeSplits : uint8_t {
  Auto,  // As many cascades as the picture needs, each with twice the texel size of the last.
  Uniform,
  Logarithmic,
  Practical,
};

struct ShadowSettings {
  ShadowBias bias = ShadowBias::Auto;
  float constantBias = 0.005F;  // A share of the light's depth range. Also the least slope-scaled bias.
  float slopeBias = 0.05F;      // The same share, times 1 - n.l.
  ShadowFilter filter = ShadowFilter::Pcf;
  uint32_t filterSize = 1;  // Pcf takes this many bilinear comparisons squared. Poisson's disk is this + 2 texels wide.
  CascadeSplits splits = CascadeSplits::Auto;
  uint32_t cascadeCount = 4;  // With splits other than Auto. From 1 to 16.
  uint32_t mapSize = 2048;    // With splits other than Auto. From 64 to 8192.
  float blendBand = 0.1F;     // The share of a cascade that fades into the next.
  bool snap = true;           // Fixes the texel grid in the world.
  bool reuseMaps = true;      // Keeps maps between frames while lights and casters stand still.
};

struct RenderSettings {
  uint32_t width = 1280;
  uint32_t height = 720;
  uint32_t samples = 8;     // Per pixel. Views other than Show::Color take one, at the pixel's centre.
  bool temporalAa = false;  // Takes one sample a frame and blends it with earlier frames.
  Show show = Show::Color;
  RasterPath raster = RasterPath::Auto;
  ShadowSettings shadows;
  float exposure = 0;  // In stops, from the automatic exposure.
  // Darkens ambient light in creases. Unset, it is on wherever samples or frames are averaged, which hides its noise.
  std::optional<bool> ambientOcclusion;
  bool transparentBackground = false;
};

}  // namespace gnomon
