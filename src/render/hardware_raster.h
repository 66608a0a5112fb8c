// The render passes: all of the hardware path, and the blended surfaces, lines and points of both paths.
#pragma once

#include "render/device_scene.h"
#include "render/draw_list.h"
#include "render/shadows/page_pool.h"
#include "render/targets.h"

namespace gnomon::render {

class HardwareRaster {
 public:
  // What the passes of one frame share.
  struct Job {
    Commands& commands;
    const DeviceScene& scene;
    const ShadowLayout& layout;
    Targets& targets;
  };

  explicit HardwareRaster(const Gpu& gpu);

  // Fills the depth texture and the receivers, and asks for their shadow pages.
  void drawReceivers(const Job& job);
  // Draws the pool's fresh pages, which the host must have read.
  void drawShadows(const Job& job, const PagePool& pool);
  // Lights the surfaces that drawReceivers() found, into the colour texture.
  void drawColor(const Job& job);

  void requestBlendedPages(const Job& job);
  void drawOverlay(const Job& job);

 private:
  enum class DepthTest : uint8_t { WritesNearer, Equal, NotFarther };

  struct Style {
    Program program;
    DepthTest depthTest;
    MTL::CullMode cull;
  };

  void beginView(const Job& job, uint32_t view, const ViewRect& rect, const DrawList& list);
  void draw(const Job& job, const Batch& batch, const Style& style);
  void drawWindow(const Job& job, std::span<const gpu::Page> allPages, std::span<const uint32_t> pages);

  const Gpu& gpu_;
  std::array<Ref<MTL::DepthStencilState>, 3> depthTests_;
  Ref<MTL::Texture> window_;
  DrawList opaque_;
};

}  // namespace gnomon::render
