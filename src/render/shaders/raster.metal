// The first half of the compute rasteriser. A thread draws a small triangle by itself, with atomics. Larger ones go on
// the lists of the tiles that they touch, which tiles.metal draws.
#include "triangle.h"

// The largest bounds that one thread draws, in pixels. Atomics are nearly free on a GPU and dear on a CPU.
constant int kMostSmallPixels = kOnCpu ? 32 : 128;
// Each pixel of a mask waits for memory, and the slowest thread sets the pass's time.
constant int kMostSmallMaskedPixels = 32;
// The most tiles that one thread puts a triangle on.
constant int kMostThreadTiles = kOnCpu ? 48 : 12;
// A threadgroup takes this many pages of a large triangle's bounds.
constant int kPagesPerChunk = kOnCpu ? 512 : 32;

static void drawSmall(thread const Geometry& geometry, thread const RasterTarget& target, PageTable table,
                      thread const TriangleRecord& record, PixelRect rect) {
  // For one pixel, the depth test costs no more.
  table.testsFloors = false;
  const Edges edges = edgesAt(record.outline, rect.from);
  const int width = rect.size().x;
  const float inverseWidth = 1.0 / width;
  const bool masked = kHasMasks && record.outline.maskedMaterial != kNone;
  Mask mask = {};
  if (masked) mask = openMask(geometry, record.outline.maskedMaterial);
  int2 offset = 0;
  // Finding up to 32 covered pixels first keeps the threads of a SIMD group together through the costly part.
  for (int first = 0; first < rect.area(); first += 32) {
    uint covered = 0;
    const int count = min(rect.area() - first, 32);
    for (int i = 0; i < count; ++i) {
      const int3 value = edges.value + edges.perX * offset.x + edges.perY * offset.y;
      covered |= (value.x | value.y | value.z) >= 0 ? 1u << i : 0u;
      offset = offset.x + 1 == width ? int2(0, offset.y + 1) : int2(offset.x + 1, offset.y);
    }
    for (; covered != 0; covered &= covered - 1) {
      const int index = first + int(ctz(covered));
      const int row = floorToInt((index + 0.5) * inverseWidth);
      const int2 pixel = rect.from + int2(index - row * width, row);
      const float depth = depthOf(record.outline, pixel);
      const uint page = kToShadowMap ? wantedPage(target, table, pixel >> kPageShift) : 0;
      bool draws = depth > 0 && page != kNone;
      if (masked && draws) draws = passesMaskAt(geometry, mask, record.mask, fromCorner(record.outline.a, pixel));
      if (draws) drawPixel<true>(target, page, pixel, depth, record.outline.id);
    }
  }
}

// One bit for each quarter of the tile that the triangle may touch.
static uint touchedBlocks(thread const OverlapTest& test, PixelRect rect, int2 tile) {
  const int2 origin = tile * int(kTileSize);
  const float3 first = test.marginsAt(origin, kBlockSize);
  const float3 toRight = test.perX * kBlockSize;
  const float3 below = first + test.perY * kBlockSize;
  const auto bitIfInside = [](float3 margins, uint bit) {
    return min3(margins.x, margins.y, margins.z) >= 0 ? bit : 0;
  };
  const uint touched =
      bitIfInside(first, 1) | bitIfInside(first + toRight, 2) | bitIfInside(below, 4) | bitIfInside(below + toRight, 8);

  const int2 middle = origin + int(kBlockSize);
  const bool2 inFirst = rect.from < middle && rect.to >= origin;
  const bool2 inSecond = rect.to >= middle && rect.from < origin + int(kTileSize);
  return touched & ((inFirst.x ? 0b0101 : 0) | (inSecond.x ? 0b1010 : 0)) &
         ((inFirst.y ? 0b0011 : 0) | (inSecond.y ? 0b1100 : 0));
}

// A stored triangle, ready to go on lists.
struct Binner {
  OverlapTest test;
  PixelRect rect;
  uint record;
  bool masked;
  PageTable table;
};

// Returns whether the node was used.
static bool addToTile(thread const RasterTarget& target, thread const RasterLists& lists, thread const Binner& binner,
                      uint node, uint page, int2 tile) {
  const uint blocks = touchedBlocks(binner.test, binner.rect, tile);
  if (blocks == 0 || page == kNone) return false;
  const uint index = tileIndex(target, page, tile);
  if (kToShadowMap && binner.table.nearest < target.pages[page].tileFloors[index % kTilesPerPage]) return false;
  const uint link = binner.record | blocks << kBlockBitsShift;
  if (kSpreadsMasks && binner.masked) {
    const uint slot = append(lists.counters.masked, 1, target.frame.capacity.masked, kMaskedTilesPerGroup);
    if (slot < target.frame.capacity.masked) lists.masked[slot] = uint2(index, link);
    return false;
  }
  device uint& head = lists.heads[index * kListsPerTile + binner.record % kListsPerTile];
  storeInPairs(lists.nodes[node],
               uint2(atomic_exchange_explicit(atomically(head), node + 1, memory_order_relaxed), link));
  return true;
}

static void addToTiles(thread const RasterTarget& target, thread const RasterLists& lists,
                       thread const Binner& binner) {
  const PixelRect tiles = binner.rect.shrunk(kTileShift);
  uint node = reserve(lists.counters.nodes, tiles.area());
  if (node + tiles.area() > target.frame.capacity.nodes) return;
  int2 tile = tiles.from;
  for (int i = 0; i < tiles.area(); ++i) {
    const uint page = wantedPage(target, {binner.table.firstEntry, binner.table.pagesPerRow, false, 0},
                                 tile >> (kPageShift - kTileShift));
    node += addToTile(target, lists, binner, node, page, tile) ? 1 : 0;
    tile = tile.x == tiles.to.x ? int2(tiles.from.x, tile.y + 1) : int2(tile.x + 1, tile.y);
  }
}

// Lets a triangle go before anything is stored for it. Most of a map's pages are not wanted.
static bool touchesWantedCorner(thread const RasterTarget& target, PageTable table, PixelRect rect) {
  const PixelRect pages = rect.shrunk(kPageShift);
  if (!kToShadowMap || any(pages.size() > 2)) return true;
  const auto wanted = [&](int2 page) {
    return wantedPage(target, table, page, tilesBetween(page, rect.from, rect.to));
  };
  if (all(pages.from == pages.to)) return wanted(pages.from) != kNone;
  return (wanted(pages.from) & wanted(int2(pages.to.x, pages.from.y)) & wanted(int2(pages.from.x, pages.to.y)) &
          wanted(pages.to)) != kNone;
}

// Returns the record's index, or kNone when the list is full.
static uint storeRecord(thread const RasterTarget& target, thread const RasterLists& lists,
                        thread const TriangleRecord& record) {
  const uint index = reserve(lists.counters.records, 1);
  if (index >= target.frame.capacity.records) return kNone;
  storeInPairs(lists.records[index].outline, record.outline);
  if (kHasMasks && record.outline.maskedMaterial != kNone) storeInPairs(lists.records[index].mask, record.mask);
  return index;
}

static void deferLarge(thread const RasterTarget& target, thread const RasterLists& lists, uint view, uint record,
                       PixelRect rect) {
  const uint chunks = (rect.shrunk(kPageShift).area() + kPagesPerChunk - 1) / kPagesPerChunk;
  const uint first = append(lists.counters.large, chunks, target.frame.capacity.large);
  for (uint i = 0; i < chunks && first + i < target.frame.capacity.large; ++i)
    lists.large[first + i] = {record, view, i};
}

static float clipDistance(float4 clip, float2 band, uint plane) {
  return plane == 0 ? nearDistance(clip) : guardDistances(clip, band)[plane - 1];
}

// Always interpolates from the inside, so that both triangles on an edge cut it at the same point.
static Corner cut(Corner inside, Corner outside, float2 band, uint plane) {
  const float distance = clipDistance(inside.clip, band, plane);
  const float share = distance / (distance - clipDistance(outside.clip, band, plane));
  Corner corner = {mix(inside.clip, outside.clip, share), mix(inside.mask, outside.mask, share)};
  // On a long edge, rounding could leave the corner behind the eye. z is nearly constant, so it is the exact one.
  if (plane == 0 && inside.clip.w != outside.clip.w) corner.clip.w = corner.clip.z;
  return corner;
}

// Cuts a triangle that crosses the near plane or the guard band.
static void clipTriangle(thread const RasterTarget& target, thread const RasterLists& lists,
                         device const InstanceRecord& instance, ClusterItem cluster, uint triangle,
                         thread const Corners& corners) {
  const float2 band = guardBandOf(target.views[cluster.view]);
  const uint planes = 5;
  const uint mostCorners = 3 + planes;
  Corner polygons[2 * mostCorners];
  polygons[0] = corners.a;
  polygons[1] = corners.b;
  polygons[2] = corners.c;
  uint first = 0;
  uint count = 3;
  for (uint plane = 0; plane < planes; ++plane) {
    const uint next = mostCorners - first;
    uint kept = 0;
    for (uint i = 0; i < count; ++i) {
      const Corner from = polygons[first + i];
      const Corner to = polygons[first + (i + 1 == count ? 0 : i + 1)];
      const bool fromInside = clipDistance(from.clip, band, plane) >= 0;
      if (fromInside && kept < mostCorners) polygons[next + kept++] = from;
      if (fromInside != (clipDistance(to.clip, band, plane) >= 0) && kept < mostCorners) {
        polygons[next + kept++] = cut(fromInside ? from : to, fromInside ? to : from, band, plane);
      }
    }
    first = next;
    count = kept;
  }

  for (uint i = 2; i < count; ++i) {
    const Corners piece = {polygons[first], polygons[first + i - 1], polygons[first + i]};
    TriangleRecord record;
    const PixelRect rect = setUp(target, instance, cluster, triangle, piece, record);
    const uint index = rect.isEmpty() ? uint(kNone) : storeRecord(target, lists, record);
    if (index != kNone) deferLarge(target, lists, cluster.view, index, rect);
  }
}

// A threadgroup takes a cluster, and each thread one triangle.
[[max_total_threads_per_threadgroup(kClusterSize)]]
kernel void setUpTriangles(Geometry geometry, RasterTarget target, RasterLists lists, Worker worker) {
  constant Capacities& capacity = target.frame.capacity;
  if (worker.item() >= min(lists.counters.clusters.count, capacity.clusters)) return;
  const ClusterItem cluster = lists.clusters[worker.item()];
  if (worker.lane() >= cluster.triangleCount) return;
  uint triangle = cluster.firstTriangle + worker.lane();
  if (kCpuShortcuts && worker.simdIndex == 0) {
    triangle += prefetch<kClusterSize * sizeof(packed_uint3) / kCacheLine>(target.frame,
                                                                           geometry.indices + cluster.firstTriangle);
  }
  const Corners corners = loadCorners(geometry, target, cluster, triangle);

  const float4 a = corners.a.clip;
  const float4 b = corners.b.clip;
  const float4 c = corners.c.clip;
  const float2 band = guardBandOf(target.views[cluster.view]);
  if (needsClipping(a, band) || needsClipping(b, band) || needsClipping(c, band)) {
    const bool outside = any(max3(guardDistances(a, band), guardDistances(b, band), guardDistances(c, band)) < 0.0) ||
                         max3(nearDistance(a), nearDistance(b), nearDistance(c)) < 0;
    if (!outside) clipTriangle(target, lists, geometry.instances[cluster.instance], cluster, triangle, corners);
    return;
  }

  TriangleRecord record;
  const PixelRect rect = setUp(target, geometry.instances[cluster.instance], cluster, triangle, corners, record);
  const PageTable table = pageTableOf(target, cluster.view, record.outline.nearest);
  if (rect.isEmpty() || !touchesWantedCorner(target, table, rect)) return;
  const PixelRect whole = pixelBounds(record.outline);
  const int mostPixels = record.outline.maskedMaterial != kNone ? kMostSmallMaskedPixels : kMostSmallPixels;
  if (all(whole.size() <= mostPixels) && whole.area() <= mostPixels) {
    drawSmall(geometry, target, table, record, rect);
    return;
  }
  const uint index = storeRecord(target, lists, record);
  if (index == kNone) return;
  if (rect.shrunk(kTileShift).area() <= kMostThreadTiles) {
    addToTiles(target, lists,
               {overlapTest(record.outline), rect, index, record.outline.maskedMaterial != kNone, table});
  } else {
    deferLarge(target, lists, cluster.view, index, rect);
  }
}

// The lanes share out the tiles of each lane's page, where it has one.
static void addToPages(thread const RasterTarget& target, thread const RasterLists& lists, thread const Binner& binner,
                       uint page, int2 position, Worker worker) {
  uint sources = lanesWhere(page != kNone);
  if (sources == 0) return;
  const uint nodeCount = popcount(sources) * kTilesPerPage;
  uint node = simd_broadcast_first(simd_is_first() ? fetchAdd(lists.counters.nodes, nodeCount) : 0);
  if (node + nodeCount > target.frame.capacity.nodes) return;
  for (; sources != 0; sources &= sources - 1, node += kTilesPerPage) {
    const ushort source = ctz(sources);
    const int2 firstTile = simd_broadcast(position, source) * kTilesPerPageSide;
    const uint sourcePage = simd_broadcast(page, source);
    for (uint i = worker.simdLane; i < kTilesPerPage; i += worker.simdWidth) {
      addToTile(target, lists, binner, node + i, sourcePage,
                firstTile + int2(i % kTilesPerPageSide, i / kTilesPerPageSide));
    }
  }
}

// A threadgroup takes a chunk of a large triangle's pages, and its threads test a page each.
template <uint kThreads>
static void binChunk(thread const RasterTarget& target, thread const RasterLists& lists, Worker worker) {
  if (worker.item() >= min(lists.counters.large.count, target.frame.capacity.large)) return;
  const LargeItem item = lists.large[worker.item()];
  const Outline outline = lists.records[item.record].outline;
  const Binner binner = {overlapTest(outline), pixelBounds(outline).within(wantedRect(target, item.view)), item.record,
                         outline.maskedMaterial != kNone, pageTableOf(target, item.view, outline.nearest)};
  const PixelRect pages = binner.rect.shrunk(kPageShift);
  const int end = min(int(item.chunk + 1) * kPagesPerChunk, pages.area());
  for (int first = item.chunk * kPagesPerChunk; first < end; first += kThreads) {
    const int index = first + worker.lane();
    const int row = floorToInt((index + 0.5) / pages.size().x);
    const int2 position = pages.from + int2(index - row * pages.size().x, row);
    uint page = kNone;
    if (index < end && binner.test.touches(position << kPageShift, kPageSize))
      page = wantedPage(target, binner.table, position);
    addToPages(target, lists, binner, page, position, worker);
  }
}

[[max_total_threads_per_threadgroup(kGpuTileThreads)]]
kernel void binLargeTriangles(RasterTarget target, RasterLists lists, Worker worker) {
  binChunk<kGpuTileThreads>(target, lists, worker);
}

[[max_total_threads_per_threadgroup(kCpuTileThreads)]]
kernel void binLargeTrianglesOnCpu(RasterTarget target, RasterLists lists, Worker worker) {
  binChunk<kCpuTileThreads>(target, lists, worker);
}
