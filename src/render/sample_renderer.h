// Draws one sample of each pixel of a tile: visibility, then the shadow maps that it needs, then light.
#pragma once

#include <optional>

#include "render/compute_raster.h"
#include "render/deferred_shading.h"
#include "render/hardware_raster.h"
#include "render/illumination.h"

namespace gnomon::render {

// Everything that a picture shows.
struct World {
  std::unique_ptr<DeviceScene> scene;
  std::vector<Light> lights;
  LightBalance balance;
  Surroundings surroundings;
};

struct Sample {
  const World& world;
  const RenderSettings& settings;
  Lens lens;  // Without the jitter.
  simd_double2 jitter{};
  uint32_t index = 0;  // Varies the noise.
  bool averaged = false;
  bool toneMaps = true;
  simd_float2 depthShown{};
  // Set when the sample goes into the history. The picture is then the history's new value.
  std::optional<gpu::Resolve> resolve;
  MTL::Texture* picture = nullptr;
};

class SampleRenderer {
 public:
  SampleRenderer(const Gpu& gpu, Pipelines& pipelines, Targets& targets);

  // Returns when the sample is complete. If a list or the pool was too small, that takes more than one try.
  void draw(const Sample& sample, FrameStats& stats, bool profile);

  // Drops the shadow maps, and what was learnt about how much room they need.
  void forgetShadows();
  Image shadowMaps();

 private:
  enum class Outcome : uint8_t { Complete, Again, NeedsHardware };

  RasterPath choosePath(const Sample& sample) const;
  Outcome attempt(const Sample& sample, FrameStats& stats, bool profile);
  void bindFrame(Commands& commands, const Sample& sample, const ShadowLayout& layout);
  void drawShadows(const HardwareRaster::Job& job, const Sample& sample, bool compute);
  void drawLight(const HardwareRaster::Job& job, const Sample& sample, bool compute);
  void makeRoomForPages();

  const Gpu& gpu_;
  Pipelines& pipelines_;
  Targets& targets_;
  PagePool pool_;
  ComputeRaster compute_;
  DeferredShading deferred_;
  HardwareRaster hardware_;
  Ref<MTL::Buffer> frame_, lights_, views_;
  double coarseness_ = 1;
  // What the kept pages were drawn with.
  std::pair<RasterPath, bool> pagesDrawnWith_{};
};

}  // namespace gnomon::render
