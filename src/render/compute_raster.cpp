#include "render/compute_raster.h"

#include <algorithm>

namespace gnomon::render {
namespace {

using gpu::Capacities;
using gpu::RasterCounters;

// Each round has counters of its own, at an offset that any device can bind.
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
constexpr std::array<ListRow, 7> kLists{{
    {gpu::kSlotBatches, sizeof(gpu::ClusterItem), &Capacities::batches, offsetof(RasterCounters, batches) + kCount,
     1 << 17},
    {gpu::kSlotClusters, sizeof(gpu::ClusterItem), &Capacities::clusters, offsetof(RasterCounters, clusters) + kCount,
     1 << 19},
    {gpu::kSlotPostponed, sizeof(gpu::ClusterItem), &Capacities::postponed,
     offsetof(RasterCounters, postponed) + kCount, 1 << 19},
    {gpu::kSlotMasked, sizeof(simd_uint2), &Capacities::masked, offsetof(RasterCounters, masked) + kCount, 1 << 20},
    {gpu::kSlotLarge, sizeof(gpu::LargeItem), &Capacities::large, offsetof(RasterCounters, large) + kCount, 1 << 18},
    {gpu::kSlotRecords, sizeof(gpu::TriangleRecord), &Capacities::records, offsetof(RasterCounters, records), 1 << 19},
    {gpu::kSlotNodes, sizeof(simd_uint2), &Capacities::nodes, offsetof(RasterCounters, nodes), 1 << 22},
}};

size_t tileCount(const Targets& targets) { return targets.paddedPixels() / (gpu::kTileSize * gpu::kTileSize); }

}  // namespace

ComputeRaster::ComputeRaster(const Gpu& gpu)
    : gpu_(gpu),
      counters_(gpu.newBuffer(kRounds * kCounterStride, Memory::Device, "the rasteriser's counters")),
      hostCounters_(gpu.newBuffer(kRounds * kCounterStride, Memory::Host, "the rasteriser's counters")) {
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
  zeroed(counters_, kRounds * kCounterStride, "the rasteriser's counters");
  const size_t tileBytes = threadsPerGroup(Kernel::DrawTiles, commands.features) * sizeof(uint32_t);
  const size_t pageBytes = gpu::kTilesPerPage * tileBytes;
  zeroed(heads_[kPicture], tileCount(targets) * tileBytes, "the picture's tiles");
  for (const Round round : {kLargeCasters, kOtherCasters}) {
    if (!gpu_.reserve(heads_[round], pool.capacity() * pageBytes, Memory::Device, "the shadow maps' tiles")) {
      commands.clear(heads_[round], dirtyPages_ * pageBytes);
    }
  }
  // Until end() knows better.
  dirtyPages_ = heads_[kLargeCasters]->length() / pageBytes;
  zeroed(visibility_, targets.paddedPixels() * sizeof(uint64_t), "the picture's triangle ids");
  commands.bind(gpu::kSlotVisibility, visibility_);
}

void ComputeRaster::bindRound(Commands& commands, Round round) const {
  commands.bind(gpu::kSlotCounters, counters_, round * kCounterStride);
  commands.bind(gpu::kSlotHeads, heads_[round]);
  for (size_t i = 0; i < kLists.size(); ++i) commands.bind(kLists[i].slot, lists_[i]);
  commands.beginPass(round == kPicture ? "cull" : "shadow cull");
}

void ComputeRaster::cull(Commands& commands, Round round, size_t instances, size_t views) const {
  bindRound(commands, round);
  const size_t columns =
      std::max<size_t>(divideUp(instances, threadsPerGroup(Kernel::CullInstances, commands.features)), 1);
  commands.dispatch(Kernel::CullInstances,
                    MTL::Size(columns, std::min(views, divideUp(kMostCullingGroups, columns)), 1));
  commands.dispatchList(Kernel::CullClusters, counters_, round * kCounterStride + offsetof(RasterCounters, batches));
}

void ComputeRaster::drawClusters(Commands& commands, Round round, const std::function<void()>& drawTiles) const {
  const size_t counters = round * kCounterStride;
  commands.beginPass(round == kPicture ? "triangles" : "shadow triangles");
  commands.dispatchList(Kernel::SetUpTriangles, counters_, counters + offsetof(RasterCounters, clusters));
  commands.beginPass(round == kPicture ? "large triangles" : "shadow large triangles");
  commands.dispatchList(Kernel::BinLargeTriangles, counters_, counters + offsetof(RasterCounters, large));
  commands.beginPass(round == kPicture ? "tiles" : "shadow tiles");
  drawTiles();
  if (round != kLargeCasters && gpu::spreadsMasks(commands.features)) {
    commands.dispatchList(Kernel::DrawMaskedTiles, counters_, counters + offsetof(RasterCounters, masked),
                          Order::Alongside);
  }
}

void ComputeRaster::drawPicture(Commands& commands, const Targets& targets, size_t instances) {
  cull(commands, kPicture, instances, 1);
  drawClusters(commands, kPicture, [&] { commands.dispatchItems(Kernel::DrawTiles, tileCount(targets)); });
}

void ComputeRaster::drawShadows(Commands& commands, const PagePool& pool, size_t instances, size_t views) {
  const auto drawTiles = [&] { commands.dispatchList(Kernel::DrawTiles, pool.demand(), offsetof(gpu::Demand, tiles)); };
  commands.features |= gpu::kFeatureShadowTarget;
  cull(commands, kLargeCasters, instances, views);
  drawClusters(commands, kLargeCasters, drawTiles);

  bindRound(commands, kOtherCasters);
  const size_t earlier = kLargeCasters * kCounterStride;
  commands.bind(gpu::kSlotPass, counters_, earlier);
  commands.dispatchList(Kernel::CullHiddenClusters, counters_, earlier + offsetof(RasterCounters, postponed));
  drawClusters(commands, kOtherCasters, drawTiles);
  commands.features &= ~gpu::kFeatureShadowTarget;
}

void ComputeRaster::readCounters(Commands& commands) {
  commands.copy(counters_, hostCounters_, kRounds * kCounterStride);
}

ComputeRaster::Outcome ComputeRaster::end(size_t drawnPages) {
  dirtyPages_ = drawnPages;
  const auto* words = contentsOf<uint32_t>(hostCounters_);
  Outcome outcome = Outcome::Complete;
  for (const ListRow& row : kLists) {
    size_t wanted = 0;
    for (size_t round = 0; round < kRounds; ++round)
      wanted = std::max<size_t>(wanted, words[(round * kCounterStride + row.countOffset) / 4]);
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
