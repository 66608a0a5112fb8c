// What the compute rasteriser draws into, and its lists of work.
//
// The picture holds 64 bits for each pixel: depth above the triangle's id. Shadow maps hold depth alone, in pages.
#pragma once

#include "material.h"
#include "shadow_maps.h"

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
  device const Page* pages [[buffer(kSlotPages)]];
  device const Demand& demand [[buffer(kSlotDemand)]];
  device const ViewDemand* viewDemands [[buffer(kSlotViewDemands)]];
  device uint* pool [[buffer(kSlotPool)]];
  device ulong* visibility [[buffer(kSlotVisibility)]];
};

struct RasterLists {
  device RasterCounters& counters [[buffer(kSlotCounters)]];
  device ClusterItem* batches [[buffer(kSlotBatches)]];
  device ClusterItem* clusters [[buffer(kSlotClusters)]];
  device ClusterItem* clipped [[buffer(kSlotClipped)]];
  device uint* large [[buffer(kSlotLarge)]];
  device TriangleRecord* records [[buffer(kSlotRecords)]];
  device uint2* nodes [[buffer(kSlotNodes)]];  // The next node, then a record's index under four block bits.
  device uint* heads [[buffer(kSlotHeads)]];   // For each tile, its first node plus one.
};

// The part of a view that is to be drawn.
inline PixelRect wantedRect(thread const RasterTarget& target, uint view) {
  if (!kToShadowMap) return {int2(0), int2(target.frame.size) - 1};
  device const ViewDemand& demand = target.viewDemands[view];
  return {int2(~demand.invertedMin[0], ~demand.invertedMin[1]) << kPageShift,
          (int2(demand.end[0], demand.end[1]) << kPageShift) - 1};
}

// Where a page of a view is kept, or kNone when it is not to be drawn.
inline uint wantedPage(thread const RasterTarget& target, uint view, int2 position) {
  device const View& record = target.views[view];
  const uint index = position.y * pagesPerRow(record.size) + position.x;
  if (!kToShadowMap) return index;
  const uint page = target.table[record.firstEntry + index];
  return page >= target.frame.shadows.firstFreshPage ? page : uint(kNone);
}

inline uint tileInPool(uint page, int2 tile) {
  const int perRow = kPageSize / kTileSize;
  return page * kTilesPerPage + (tile.y & (perRow - 1)) * perRow + (tile.x & (perRow - 1));
}

inline ulong visibilityKey(float depth, uint id) { return as_type<ulong>(uint2(id, as_type<uint>(depth))); }
