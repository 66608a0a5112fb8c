// Turns a camera and settings into samples: over the tiles of a picture, within each pixel, and through time.
#pragma once

#include <atomic>

#include "render/sample_renderer.h"

namespace gnomon::render {

class PictureRenderer {
 public:
  PictureRenderer(const Gpu& gpu, Pipelines& pipelines);

  MTL::Texture* draw(const World& world, const Camera& camera, const RenderSettings& settings);
  LinearPicture drawLinear(const World& world, const Camera& camera, const RenderSettings& settings);
  // Starts the copy of the texture that draw() returned.
  std::future<Image> read(MTL::Texture* picture, uint32_t channels);

  void forgetShadows() { samples_.forgetShadows(); }
  void forgetHistory() { previous_.reset(); }
  Image shadowMaps() { return samples_.shadowMaps(); }

  FrameStats stats;
  bool profiling = false;

 private:
  struct Tile {
    simd_uint2 corner;
    simd_uint2 size;  // Of the part that lies in the picture.
  };

  struct PreviousFrame {
    Lens lens;
    Show show;
    uint32_t count;
  };

  // Making host memory that a GPU can write costs more than a frame, so it is reused.
  struct Readback {
    Ref<MTL::Buffer> buffer;
    std::atomic<bool> idle = true;
  };

  // Calls `visit` with each tile and a sample for it, whose picture is the tile's own texture.
  void forEachTile(const World& world, const Camera& camera, const RenderSettings& settings,
                   const std::function<void(const Tile&, Sample)>& visit);
  void averageSamples(Sample sample, bool keepsLinear);
  void blendWithEarlierFrames(Sample sample);
  void readLinearTile(const Tile& tile, const Sample& sample, LinearPicture& picture);
  std::shared_ptr<Readback> idleReadback(size_t bytes);

  const Gpu& gpu_;
  Pipelines& pipelines_;
  Targets targets_;
  SampleRenderer samples_;
  std::array<Ref<MTL::Texture>, 3> pictures_;
  std::vector<std::shared_ptr<Readback>> readbacks_;
  std::optional<PreviousFrame> previous_;
};

}  // namespace gnomon::render
