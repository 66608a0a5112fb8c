// The compute rasteriser. A thread draws a small triangle by itself, with atomics. Larger ones go on the lists of the
// tiles that they touch, and each tile then draws its list in registers.
#include "triangle.h"

// The largest bounds that one thread draws, in pixels. Atomics are nearly free on a GPU and dear on a CPU.
constant int kMostSmallPixels = kOnCpu ? 24 : 192;
// The most tiles that one thread puts a triangle on.
constant int kMostThreadTiles = kOnCpu ? 64 : 12;
constant uint kBlockBitsShift = 28;

static void drawPixel(thread const RasterTarget& target, thread const Outline& outline, uint page, int2 pixel,
                      float depth) {
  if (kToShadowMap) {
    device uint& texel = target.pool[texelInPool(page, pixel)];
    if (!kOnCpu || as_type<uint>(depth) > texel) fetchMax(texel, as_type<uint>(depth));
  } else {
    device ulong& stored = target.visibility[pixelIndex(target.frame, uint2(pixel))];
    const ulong key = visibilityKey(depth, outline.id);
    if (!kOnCpu || key > stored) {
      atomic_max_explicit(reinterpret_cast<device atomic_ulong*>(&stored), key, memory_order_relaxed);
    }
  }
}

static void drawSmall(thread const Geometry& geometry, thread const RasterTarget& target,
                      thread const TriangleRecord& record, PixelRect rect) {
  const Edges edges = edgesAt(record.outline, rect.from);
  const int width = rect.size().x;
  const float inverseWidth = 1.0 / width;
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
      const int row = int((index + 0.5) * inverseWidth);
      const int2 pixel = rect.from + int2(index - row * width, row);
      const float depth = depthOf(record.outline, pixel);
      const uint page = kToShadowMap ? wantedPage(target, record.outline.view, pixel >> kPageShift) : 0;
      bool draws = depth > 0 && page != kNone;
      if (kHasMasks && record.outline.maskedMaterial != kNone && draws) {
        draws = passesMaskAt(geometry, record.outline, record.mask, pixel);
      }
      if (draws) drawPixel(target, record.outline, page, pixel, depth);
    }
  }
}

// One bit for each quarter of the tile that the triangle may touch.
static uint touchedBlocks(thread const OverlapTest& test, PixelRect rect, int2 tile) {
  uint blocks = 0;
#pragma unroll
  for (uint i = 0; i < 4; ++i) {
    const int2 origin = tile * int(kTileSize) + int2(i & 1, i >> 1) * int(kBlockSize);
    const bool inBounds = all(origin <= rect.to && origin + int(kBlockSize) > rect.from);
    blocks |= inBounds && test.touches(origin, kBlockSize) ? 1u << i : 0u;
  }
  return blocks;
}

static void addToTiles(thread const RasterTarget& target, thread const RasterLists& lists,
                       thread const OverlapTest& test, uint view, uint record, PixelRect rect) {
  const PixelRect tiles = rect.shrunk(kTileShift);
  uint node = reserve(lists.counters.nodes, tiles.area());
  if (node + tiles.area() > target.frame.capacity.nodes) return;
  int2 tile = tiles.from;
  for (int i = 0; i < tiles.area(); ++i) {
    const uint blocks = touchedBlocks(test, rect, tile);
    const uint page = wantedPage(target, view, tile >> (kPageShift - kTileShift));
    if (blocks != 0 && page != kNone) {
      const uint next =
          atomic_exchange_explicit(atomically(lists.heads[tileInPool(page, tile)]), node + 1, memory_order_relaxed);
      lists.nodes[node++] = uint2(next, record | blocks << kBlockBitsShift);
    }
    tile = tile.x == tiles.to.x ? int2(tiles.from.x, tile.y + 1) : int2(tile.x + 1, tile.y);
  }
}

// Returns the record's index, or kNone when the list is full.
static uint storeRecord(thread const RasterTarget& target, thread const RasterLists& lists,
                        thread const TriangleRecord& record) {
  const uint index = reserve(lists.counters.records, 1);
  if (index >= target.frame.capacity.records) return kNone;
  lists.records[index].outline = record.outline;
  if (kHasMasks && record.outline.maskedMaterial != kNone) lists.records[index].mask = record.mask;
  return index;
}

static void deferLarge(thread const RasterTarget& target, thread const RasterLists& lists, uint record) {
  const uint slot = append(lists.counters.large, 1, target.frame.capacity.large);
  if (slot < target.frame.capacity.large) lists.large[slot] = record;
}

// A threadgroup takes a cluster, and each thread one triangle.
[[max_total_threads_per_threadgroup(kClusterSize)]]
kernel void setUpTriangles(Geometry geometry, RasterTarget target, RasterLists lists,
                           uint3 group [[threadgroup_position_in_grid]], uint lane [[thread_index_in_threadgroup]]) {
  constant Capacities& capacity = target.frame.capacity;
  if (workItem(group) >= min(lists.counters.clusters.count, capacity.clusters)) return;
  const ClusterItem cluster = lists.clusters[workItem(group)];
  if (lane >= cluster.triangleCount) return;
  const uint triangle = cluster.firstTriangle + lane;
  const Corners corners = loadCorners(geometry, target, cluster, triangle);

  const float4 a = corners.a.clip;
  const float4 b = corners.b.clip;
  const float4 c = corners.c.clip;
  if (needsClipping(a) || needsClipping(b) || needsClipping(c)) {
    const bool outside = any(max3(guardDistances(a), guardDistances(b), guardDistances(c)) < 0.0) ||
                         max3(nearDistance(a), nearDistance(b), nearDistance(c)) < 0;
    if (!outside) {
      const uint slot = append(lists.counters.clipped, 1, capacity.clipped);
      if (slot < capacity.clipped) lists.clipped[slot] = {cluster.instance, cluster.view, triangle, 1};
    }
    return;
  }

  TriangleRecord record;
  const PixelRect rect = setUp(target, geometry.instances[cluster.instance], cluster.view, triangle, corners, record);
  if (rect.isEmpty()) return;
  const PixelRect whole = pixelBounds(record.outline);
  if (all(whole.size() <= kMostSmallPixels) && whole.area() <= kMostSmallPixels) {
    drawSmall(geometry, target, record, rect);
    return;
  }
  const uint index = storeRecord(target, lists, record);
  if (index == kNone) return;
  if (rect.shrunk(kTileShift).area() <= kMostThreadTiles) {
    addToTiles(target, lists, overlapTest(record.outline), cluster.view, index, rect);
  } else {
    deferLarge(target, lists, index);
  }
}

static float clipDistance(float4 clip, uint plane) {
  return plane == 0 ? nearDistance(clip) : guardDistances(clip)[plane - 1];
}

// Always interpolates from the inside, so that both triangles on an edge cut it at the same point.
static Corner cut(Corner inside, Corner outside, uint plane) {
  const float distance = clipDistance(inside.clip, plane);
  const float share = distance / (distance - clipDistance(outside.clip, plane));
  Corner corner = {mix(inside.clip, outside.clip, share), mix(inside.mask, outside.mask, share)};
  // On a long edge, rounding could leave the corner behind the eye. z is nearly constant, so it is the exact one.
  if (plane == 0 && inside.clip.w != outside.clip.w) corner.clip.w = corner.clip.z;
  return corner;
}

// Cuts a triangle that crosses the near plane or the guard band.
[[max_total_threads_per_threadgroup(1)]]
kernel void clipTriangles(Geometry geometry, RasterTarget target, RasterLists lists,
                          uint3 group [[threadgroup_position_in_grid]]) {
  if (workItem(group) >= min(lists.counters.clipped.count, target.frame.capacity.clipped)) return;
  const ClusterItem item = lists.clipped[workItem(group)];
  const Corners corners = loadCorners(geometry, target, item, item.firstTriangle);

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
      const bool fromInside = clipDistance(from.clip, plane) >= 0;
      if (fromInside && kept < mostCorners) polygons[next + kept++] = from;
      if (fromInside != (clipDistance(to.clip, plane) >= 0) && kept < mostCorners) {
        polygons[next + kept++] = cut(fromInside ? from : to, fromInside ? to : from, plane);
      }
    }
    first = next;
    count = kept;
  }

  for (uint i = 2; i < count; ++i) {
    const Corners piece = {polygons[first], polygons[first + i - 1], polygons[first + i]};
    TriangleRecord record;
    if (!setUp(target, geometry.instances[item.instance], item.view, item.firstTriangle, piece, record).isEmpty()) {
      const uint index = storeRecord(target, lists, record);
      if (index != kNone) deferLarge(target, lists, index);
    }
  }
}

// A threadgroup takes a large triangle, and its threads share out the pages.
[[max_total_threads_per_threadgroup(32)]]
kernel void binLargeTriangles(RasterTarget target, RasterLists lists, uint3 group [[threadgroup_position_in_grid]],
                              uint lane [[thread_index_in_threadgroup]]) {
  if (workItem(group) >= min(lists.counters.large.count, target.frame.capacity.large)) return;
  const uint record = lists.large[workItem(group)];
  const Outline outline = lists.records[record].outline;
  const OverlapTest test = overlapTest(outline);
  const PixelRect rect = pixelBounds(outline).within(wantedRect(target, outline.view));
  const PixelRect pages = rect.shrunk(kPageShift);
  for (int i = lane; i < pages.area(); i += 32) {
    const int row = int((i + 0.5) / pages.size().x);
    const int2 page = pages.from + int2(i - row * pages.size().x, row);
    const int2 origin = page << kPageShift;
    if (test.touches(origin, kPageSize) && wantedPage(target, outline.view, page) != kNone) {
      addToTiles(target, lists, test, outline.view, record, rect.within({origin, origin + int(kPageSize - 1)}));
    }
  }
}

// Four pixels of a column.
struct Run {
  float4 depths;
  uint4 ids;
};

// Bits set in `hidden` leave their rows out.
static void drawRun(thread Run& run, thread const Outline& outline, Edges edges, float depth, int4 rows, uint hidden) {
  const int4 outside = (edges.value.x + edges.perY.x * rows) | (edges.value.y + edges.perY.y * rows) |
                       (edges.value.z + edges.perY.z * rows) | (int4(hidden) << (31 - rows));
  const float4 depths = depth + outline.depthPerY * float4(rows);
  // Ties go to the greater id, as they do in the atomics, so the picture does not depend on the list's order.
  const bool4 nearer = depths > run.depths || (!kToShadowMap && depths == run.depths && outline.id > run.ids);
  const bool4 wins = outside >= 0 && nearer;
  run.depths = select(run.depths, depths, wins);
  run.ids = select(run.ids, uint4(outline.id), wins);
}

static void storeRun(thread const RasterTarget& target, Run run, uint page, int2 first) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int2 pixel = first + int2(0, i);
    if (kToShadowMap) {
      device uint& texel = target.pool[texelInPool(page, pixel)];
      texel = max(texel, as_type<uint>(run.depths[i]));
    } else {
      device ulong& stored = target.visibility[pixelIndex(target.frame, uint2(pixel))];
      stored = max(stored, visibilityKey(run.depths[i], run.ids[i]));
    }
  }
}

// A threadgroup takes a tile. Each run of eight threads has a quarter of it, and each thread a column of that.
[[max_total_threads_per_threadgroup(32)]]
kernel void drawTiles(Geometry geometry, RasterTarget target, RasterLists lists,
                      uint3 group [[threadgroup_position_in_grid]], uint lane [[thread_index_in_threadgroup]]) {
  constant Frame& frame = target.frame;
  const uint item = workItem(group);
  const uint page = item / kTilesPerPage + (kToShadowMap ? frame.shadows.firstFreshPage : 0);
  const uint2 picturePages = (frame.size + (kPageSize - 1)) / kPageSize;
  if (kToShadowMap ? page >= frame.shadows.pageCapacity : page >= picturePages.x * picturePages.y) return;
  uint node = lists.heads[page * kTilesPerPage + item % kTilesPerPage];
  if (node == 0) return;

  const int2 position = kToShadowMap ? int2(target.pages[page].x, target.pages[page].y)
                                     : int2(page % picturePages.x, page / picturePages.x);
  const int2 tile = position * int(kPageSize) + int2(item % 4, item / 4 % 4) * int(kTileSize);
  const uint block = lane / kBlockSize;
  const int2 column = int2(lane % kTileSize, lane / kTileSize * kBlockSize);
  Run upper = {float4(0), uint4(0)};
  Run lower = upper;
  while (node != 0) {
    const uint2 link = lists.nodes[node - 1];
    node = link.x;
    if (((link.y >> (kBlockBitsShift + block)) & 1) != 0) {
      device const TriangleRecord& record = lists.records[link.y & ((1u << kBlockBitsShift) - 1)];
      const Outline outline = record.outline;
      Edges edges = edgesAt(outline, tile);
      edges.value += edges.perX * column.x + edges.perY * column.y;
      uint hidden = 0;
      if (kHasMasks && outline.maskedMaterial != kNone) {
        const MaskPlanes planes = record.mask;
        for (int row = 0; row < int(kBlockSize); ++row) {
          const bool inside = all(edges.value + edges.perY * row >= 0);
          if (inside && !passesMaskAt(geometry, outline, planes, tile + column + int2(0, row))) hidden |= 1u << row;
        }
      }
      const float depth = depthOf(outline, tile + column);
      drawRun(upper, outline, edges, depth, int4(0, 1, 2, 3), hidden);
      drawRun(lower, outline, edges, depth, int4(4, 5, 6, 7), hidden);
    }
  }
  storeRun(target, upper, page, tile + column);
  storeRun(target, lower, page, tile + column + int2(0, 4));
}
