// What the compute rasteriser draws into, and its lists of work.
//
// The picture holds 64 bits for each pixel: depth above the triangle's id. Shadow maps hold depth alone, in pages.
#pragma once

#include "material.h"
#include "shadow_maps.h"

constant uint kListsPerTile = kOnCpu ? kCpuTileThreads : kGpuTileThreads;
constant bool kSpreadsMasks = spreadsMasks(kFeatures);
constant uint kMaskedTilesPerGroup = kMaskedTileThreads / kGpuTileThreads;
constant uint kBlockBitsShift = 28;

// In pixels, inclusive.
struct PixelRect {
  int2 from, to;

  bool isEmpty() const { return any(from > to); }
  PixelRect within(PixelRect other) const { return {max(from, other.from), min(to, other.to)}; }
  PixelRect shrunk(int shift) const { return {from >> shift, to >> shift}; }
  int2 size() const { return to - from + 1; }
  int area() const { return size().x * size().y; }
};

struct RasterTarget {
  constant Frame& frame [[buffer(kSlotFrame)]];
  device const View* views [[buffer(kSlotViews)]];
  device const uint* table [[buffer(kSlotPageTable)]];
  device Page* pages [[buffer(kSlotPages)]];
  device Demand& demand [[buffer(kSlotDemand)]];
  device const ViewDemand* viewDemands [[buffer(kSlotViewDemands)]];
  device uint* pool [[buffer(kSlotPool)]];
  device ulong* visibility [[buffer(kSlotVisibility)]];
};

struct RasterLists {
  device RasterCounters& counters [[buffer(kSlotCounters)]];
  device ClusterItem* batches [[buffer(kSlotBatches)]];
  device ClusterItem* clusters [[buffer(kSlotClusters)]];
  device ClusterItem* postponed [[buffer(kSlotPostponed)]];
  device uint2* masked [[buffer(kSlotMasked)]];  // A tile's index, then the same as a node.
  device LargeItem* large [[buffer(kSlotLarge)]];
  device TriangleRecord* records [[buffer(kSlotRecords)]];
  device uint2* nodes [[buffer(kSlotNodes)]];  // The next node, then a record's index under four block bits.
  device uint* heads [[buffer(kSlotHeads)]];   // For each list of each tile, its first node plus one.
};

// The part of a view that is to be drawn.
inline PixelRect wantedRect(thread const RasterTarget& target, uint view) {
  if (!kToShadowMap) return {int2(0), int2(target.frame.size) - 1};
  device const ViewDemand& demand = target.viewDemands[view];
  return {int2(~demand.invertedMin[0], ~demand.invertedMin[1]) << kPageShift,
          (int2(demand.end[0], demand.end[1]) << kPageShift) - 1};
}

// One view's part of the table, as something no nearer than a given depth sees it.
struct PageTable {
  uint firstEntry;
  int pagesPerRow;
  bool testsFloors;
  float nearest;
};

inline PageTable pageTableOf(thread const RasterTarget& target, uint view, float nearest, bool testsFloors) {
  // The margin covers rounding, so that what is skipped could not have changed a texel.
  return {target.views[view].firstEntry, pagesPerRow(target.views[view].size), testsFloors, nearest * (1 + 1e-5)};
}

inline PageTable pageTableOf(thread const RasterTarget& target, uint view, float nearest) {
  return pageTableOf(target, view, nearest, kToShadowMap && target.demand.hasFloors != 0);
}

// Where a page of a view is kept, or kNone when none of these tiles of it is to be drawn.
inline uint wantedPage(thread const RasterTarget& target, PageTable table, int2 position, uint tiles = kAllTiles) {
  const uint index = position.y * table.pagesPerRow + position.x;
  if (!kToShadowMap) return index;
  const uint entry = target.table[table.firstEntry + index];
  const uint page = pageOf(entry);
  bool wanted = page >= target.frame.shadows.firstFreshPage && (entry & tiles) != 0;
  if (table.testsFloors && wanted) wanted = table.nearest >= as_type<float>(~target.pages[page].invertedFloor);
  return wanted ? page : uint(kNone);
}

// Among the tiles that this frame draws.
inline uint tileIndex(thread const RasterTarget& target, uint page, int2 tile) {
  const int2 inPage = tile & (kTilesPerPageSide - 1);
  return (page - (kToShadowMap ? target.frame.shadows.firstFreshPage : 0)) * kTilesPerPage +
         inPage.y * kTilesPerPageSide + inPage.x;
}

// Keeps the nearer of this and what the pixel holds. A CPU's atomics are dear, so it first looks whether it must.
template <bool kShared>
inline void drawPixel(thread const RasterTarget& target, uint page, int2 pixel, float depth, uint id) {
  if (kToShadowMap) {
    device uint& texel = target.pool[texelInPool(page, pixel)];
    if (!kShared) {
      texel = max(texel, as_type<uint>(depth));
    } else if (kOnCpu ? as_type<uint>(depth) > texel : depth > 0) {
      fetchMax(texel, as_type<uint>(depth));
    }
  } else {
    device ulong& stored = target.visibility[pixelIndex(target.frame, uint2(pixel))];
    const ulong key = as_type<ulong>(uint2(id, as_type<uint>(depth)));
    if (!kShared) {
      stored = max(stored, key);
    } else if (kOnCpu ? key > stored : depth > 0) {
      atomic_max_explicit(reinterpret_cast<device atomic_ulong*>(&stored), key, memory_order_relaxed);
    }
  }
}
