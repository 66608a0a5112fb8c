#include "render/deferred_shading.h"

#include <algorithm>

namespace gnomon::render {
namespace {

// Any set may show in every block. Sets are taken in batches whose lists fit in this.
constexpr size_t kMostListBytes = 64 * kMebibyte;
constexpr size_t kSurfaceBytes = 16;

size_t seenBytes(const Targets& targets, uint32_t sets) {
  return divideUp(sets, 32) * targets.blockCount() * sizeof(uint32_t);
}

}  // namespace

uint32_t DeferredShading::features(const Materials& materials, Show show) {
  const bool readsMaterials = show == Show::Color || show == Show::Normal;
  if (materials.textureSetCount() == 1 || !readsMaterials) return gpu::kFeatureOneTextureSet;
  return materials.hasTable() ? uint32_t{gpu::kFeatureTextureTable} : 0;
}

void DeferredShading::begin(Commands& commands, const Targets& targets, const Materials& materials) {
  gpu_.reserve(surfaces_, targets.paddedPixels() * kSurfaceBytes, Memory::Device, "the picture's surfaces");
  commands.bind(gpu::kSlotSurfaces, surfaces_);
  if ((commands.features & (gpu::kFeatureOneTextureSet | gpu::kFeatureTextureTable)) != 0) return;

  const size_t listBytes = targets.blockCount() * sizeof(uint32_t);
  setsPerBatch_ = static_cast<uint32_t>(std::min<size_t>(materials.textureSetCount(), kMostListBytes / listBytes));
  gpu_.reserve(lists_, setsPerBatch_ * sizeof(gpu::WorkList), Memory::Device, "the texture sets' lists");
  gpu_.reserve(blocks_, setsPerBatch_ * listBytes, Memory::Device, "the texture sets' blocks");
  gpu_.reserve(seen_, seenBytes(targets, setsPerBatch_), Memory::Device, "the blocks' texture sets");
  clearLists(commands, targets);
}

void DeferredShading::clearLists(Commands& commands, const Targets& targets) {
  commands.clear(lists_, setsPerBatch_ * sizeof(gpu::WorkList));
  commands.clear(seen_, seenBytes(targets, setsPerBatch_));
}

void DeferredShading::evaluateSurfaces(Commands& commands, const Targets& targets, const Materials& materials) {
  if ((commands.features & gpu::kFeatureTextureTable) != 0) {
    commands.beginPass("materials");
    materials.bindTable(commands);
    commands.dispatchItems(Kernel::EvaluateSurfacesFromTable, targets.blockCount());
    return;
  }
  commands.bind(gpu::kSlotSetLists, lists_);
  commands.bind(gpu::kSlotSetBlocks, blocks_);
  commands.bind(gpu::kSlotSetSeen, seen_);
  if ((commands.features & gpu::kFeatureOneTextureSet) != 0) {
    commands.beginPass("materials");
    commands.bindValue(gpu::kSlotSetRange, gpu::SetRange{0, 1});
    materials.bindTextureSet(commands, 0);
    commands.dispatchItems(Kernel::EvaluateSurfaces, targets.blockCount());
    return;
  }
  for (uint32_t first = 0; first < materials.textureSetCount(); first += setsPerBatch_) {
    const gpu::SetRange range{first, std::min(setsPerBatch_, materials.textureSetCount() - first)};
    commands.beginPass("material lists");
    if (first > 0) clearLists(commands, targets);
    commands.bindValue(gpu::kSlotSetRange, range);
    commands.dispatchItems(Kernel::ListTextureSets, divideUp(targets.blockCount(), gpu::kBlockSize));
    commands.beginPass("materials");
    for (uint32_t i = 0; i < range.count; ++i) {
      materials.bindTextureSet(commands, first + i);
      commands.dispatchList(Kernel::EvaluateSurfaces, lists_, i * sizeof(gpu::WorkList),
                            i == 0 ? Order::After : Order::Alongside);
    }
  }
}

}  // namespace gnomon::render
