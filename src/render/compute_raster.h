// Runs the compute rasteriser, for the picture and for the shadow maps, and keeps its lists large enough.
#pragma once

#include "render/shadows/page_pool.h"
#include "render/targets.h"

namespace gnomon::render {

class ComputeRaster {
 public:
  enum class Outcome : uint8_t { Complete, ListsGrew, TooLarge };

  explicit ComputeRaster(const Gpu& gpu);

  // Encodes the clears for one frame.
  void begin(Commands& commands, const Targets& targets, const PagePool& pool);
  const gpu::Capacities& capacities() const { return capacities_; }

  void drawPicture(Commands& commands, const Targets& targets, size_t instances);
  void drawShadows(Commands& commands, const PagePool& pool, size_t instances, size_t views);

  void readCounters(Commands& commands);
  // Call once the frame has finished. Unless it is complete, triangles are missing from it.
  Outcome end(size_t drawnPages);

 private:
  // Each has its own counters and tile lists.
  enum Round : uint8_t { kPicture, kLargeCasters, kOtherCasters, kRounds };

  void bindRound(Commands& commands, Round round) const;
  void cull(Commands& commands, Round round, size_t instances, size_t views) const;
  // `drawTiles` dispatches the tile kernel.
  void drawClusters(Commands& commands, Round round, const std::function<void()>& drawTiles) const;

  const Gpu& gpu_;
  gpu::Capacities capacities_{};
  size_t dirtyPages_ = 0;  // Whose tiles still have lists.
  std::array<Ref<MTL::Buffer>, 7> lists_;
  std::array<Ref<MTL::Buffer>, kRounds> heads_;
  Ref<MTL::Buffer> visibility_, counters_, hostCounters_;
};

}  // namespace gnomon::render
