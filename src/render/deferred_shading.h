// The compute path's material pass. Where an argument buffer cannot hold the textures, it takes one dispatch for each
// texture set, over the blocks of pixels that show it.
#pragma once

#include "render/materials.h"
#include "render/targets.h"

namespace gnomon::render {

class DeferredShading {
 public:
  explicit DeferredShading(const Gpu& gpu) : gpu_(gpu) {}

  // With one set, or in a view that reads no material, neither a table nor lists are needed.
  static uint32_t features(const Materials& materials, Show show);

  // Encodes the clears for one frame.
  void begin(Commands& commands, const Targets& targets, const Materials& materials);
  // Fills the receivers and the surfaces, and asks for their shadow pages.
  void evaluateSurfaces(Commands& commands, const Targets& targets, const Materials& materials);

 private:
  void clearLists(Commands& commands, const Targets& targets);

  const Gpu& gpu_;
  uint32_t setsPerBatch_ = 1;
  Ref<MTL::Buffer> surfaces_, lists_, blocks_, seen_;
};

}  // namespace gnomon::render
