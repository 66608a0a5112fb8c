#include "render/compute_raster.h"

#include <algorithm>

namespace gnomon::render {
namespace {

using gpu::Capacities;
using gpu::RasterCounters;

// Each target has counters of its own, at an offset that any device can bind.
constexpr size_t kCounterStride = 256;
// A tile's node has 28 bits for a record's index.
constexpr size_t kLongestList = size_t{1} << 28;
// Enough threadgroups to fill a large GPU.
constexpr size_t kMostCullingGroups = 4096;

struct ListRow {
  gpu::BufferSlot slot;
  size_t itemBytes;
  uint32_t Capacities::* capacity;
  size_t countOffset;
  uint32_t firstCapacity;  // Generous, since a CPU pays only for the part that is used.
};

constexpr size_t kCount = offsetof(gpu::WorkList, count);
constexpr std::array<ListRow, 6> kLists{{
    {gpu::kSlotBatches, sizeof(gpu::ClusterItem), &Capacities::batches, offsetof(RasterCounters, batches) + kCount,
     1 << 17},
    {gpu::kSlotClusters, sizeof(gpu::ClusterItem), &Capacities::clusters, offsetof(RasterCounters, clusters) + kCount,
     1 << 19},
    {gpu::kSlotMasked, sizeof(simd_uint2), &Capacities::masked, offsetof(RasterCounters, masked) + kCount, 1 << 20},
    {gpu::kSlotLarge, sizeof(gpu::LargeItem), &Capacities::large, offsetof(RasterCounters, large) + kCount, 1 << 18},
    {gpu::kSlotRecords, sizeof(gpu::TriangleRecord), &Capacities::records, offsetof(RasterCounters, records), 1 << 19},
    {gpu::kSlotNodes, sizeof(simd_uint2), &Capacities::nodes, offsetof(RasterCounters, nodes), 1 << 22},
}};

size_t tileCount(const Targets& targets) { return targets.paddedPixels() / (gpu::kTileSize * gpu::kTileSize); }

}  // namespace

ComputeRaster::ComputeRaster(const Gpu& gpu)
    : gpu_(gpu),
      counters_(gpu.newBuffer(2 * kCounterStride, Memory::Device, "the rasteriser's counters")),
      hostCounters_(gpu.newBuffer(2 * kCounterStride, Memory::Host, "the rasteriser's counters")) {
  for (const ListRow& row : kLists) capacities_.*row.capacity = row.firstCapacity;
}

void ComputeRaster::begin(Commands& commands, const Targets& targets, const PagePool& pool) {
  for (size_t i = 0; i < kLists.size(); ++i) {
    gpu_.reserve(lists_[i], capacities_.*kLists[i].capacity * kLists[i].itemBytes, Memory::Device,
                 "the rasteriser's lists");
  }
  const auto zeroed = [&](Ref<MTL::Buffer>& buffer, size_t bytes, const char* purpose) {
    if (!gpu_.reserve(buffer, bytes, Memory::Device, purpose)) commands.clear(buffer, bytes);
  };
  zeroed(counters_, 2 * kCounterStride, "the rasteriser's counters");
  const size_t tileBytes = threadsPerGroup(tileKernel(commands.features)) * sizeof(uint32_t);
  const size_t pageBytes = gpu::kTilesPerPage * tileBytes;
  zeroed(heads_[kPicture], tileCount(targets) * tileBytes, "the picture's tiles");
  if (!gpu_.reserve(heads_[kShadows], pool.capacity() * pageBytes, Memory::Device, "the shadow maps' tiles")) {
    commands.clear(heads_[kShadows], dirtyPages_ * pageBytes);
  }
  // Until end() knows better.
  dirtyPages_ = heads_[kShadows]->length() / pageBytes;
  zeroed(visibility_, targets.paddedPixels() * sizeof(uint64_t), "the picture's triangle ids");
  commands.bind(gpu::kSlotVisibility, visibility_);
}

void ComputeRaster::binTriangles(Commands& commands, Target target, size_t instances, size_t views) {
  const size_t counters = target * kCounterStride;
  commands.bind(gpu::kSlotCounters, counters_, counters);
  commands.bind(gpu::kSlotHeads, heads_[target]);
  for (size_t i = 0; i < kLists.size(); ++i) commands.bind(kLists[i].slot, lists_[i]);

  commands.beginPass(target == kPicture ? "cull" : "shadow cull");
  const size_t columns = std::max<size_t>(divideUp(instances, threadsPerGroup(Kernel::CullInstances)), 1);
  commands.dispatch(Kernel::CullInstances,
                    MTL::Size(columns, std::min(views, divideUp(kMostCullingGroups, columns)), 1));
  commands.dispatchList(Kernel::CullClusters, counters_, counters + offsetof(RasterCounters, batches));
  commands.beginPass(target == kPicture ? "triangles" : "shadow triangles");
  commands.dispatchList(Kernel::SetUpTriangles, counters_, counters + offsetof(RasterCounters, clusters));
  commands.beginPass(target == kPicture ? "large triangles" : "shadow large triangles");
  commands.dispatchList(Kernel::BinLargeTriangles, counters_, counters + offsetof(RasterCounters, large));
  commands.beginPass(target == kPicture ? "tiles" : "shadow tiles");
}

void ComputeRaster::drawMaskedTiles(Commands& commands, Target target) {
  if ((commands.features & (gpu::kFeatureMasks | gpu::kFeatureCpu)) != gpu::kFeatureMasks) return;
  commands.beginPass(target == kPicture ? "masks" : "shadow masks");
  commands.dispatchList(Kernel::DrawMaskedTiles, counters_, target * kCounterStride + offsetof(RasterCounters, masked),
                        Order::Alongside);
}

void ComputeRaster::drawPicture(Commands& commands, const Targets& targets, size_t instances) {
  binTriangles(commands, kPicture, instances, 1);
  commands.dispatchItems(tileKernel(commands.features), tileCount(targets));
  drawMaskedTiles(commands, kPicture);
}

void ComputeRaster::drawShadows(Commands& commands, const PagePool& pool, size_t instances, size_t views) {
  commands.features |= gpu::kFeatureShadowTarget;
  binTriangles(commands, kShadows, instances, views);
  commands.dispatchList(tileKernel(commands.features), pool.demand(), offsetof(gpu::Demand, tiles));
  drawMaskedTiles(commands, kShadows);
  commands.features &= ~gpu::kFeatureShadowTarget;
}

void ComputeRaster::readCounters(Commands& commands) { commands.copy(counters_, hostCounters_, 2 * kCounterStride); }

ComputeRaster::Outcome ComputeRaster::end(size_t drawnPages) {
  dirtyPages_ = drawnPages;
  const auto* words = contentsOf<uint32_t>(hostCounters_);
  Outcome outcome = Outcome::Complete;
  for (const ListRow& row : kLists) {
    const size_t wanted = std::max(words[row.countOffset / 4], words[(kCounterStride + row.countOffset) / 4]);
    uint32_t& capacity = capacities_.*row.capacity;
    if (wanted <= capacity) continue;
    const bool dispatched = row.countOffset < offsetof(RasterCounters, records);
    const size_t most = std::min(gpu_.largestBuffer() / row.itemBytes,
                                 dispatched ? gpu_.gridDepth() * gpu::kGridWidth * gpu::kMostGridRows : kLongestList);
    if (wanted > most) return Outcome::TooLarge;
    capacity = static_cast<uint32_t>(std::min(2 * wanted, most));
    outcome = Outcome::ListsGrew;
  }
  return outcome;
}

}  // namespace gnomon::render
