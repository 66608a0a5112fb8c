// The second half of the compute rasteriser: each tile draws its triangles in registers.
//
// A tile has several lists, so that the lanes of a SIMD group can each fetch and set up a triangle at once. The lanes
// then draw those triangles together, one after another, each lane its own columns of pixels.
#include "triangle.h"

// A triangle as seen from a tile's first pixel.
struct TileTriangle {
  Edges edges;
  float depth, depthPerX, depthPerY;
  uint id;
  uint link;  // The record's index, under the block bits.
  uint maskedMaterial;
};

static TileTriangle broadcast(thread const TileTriangle& own, ushort lane) {
  return {{simd_broadcast(own.edges.value, lane), simd_broadcast(own.edges.perX, lane),
           simd_broadcast(own.edges.perY, lane)},
          simd_broadcast(own.depth, lane),
          simd_broadcast(own.depthPerX, lane),
          simd_broadcast(own.depthPerY, lane),
          kToShadowMap ? 0 : simd_broadcast(own.id, lane),
          simd_broadcast(own.link, lane),
          kHasMasks && !kSpreadsMasks ? simd_broadcast(own.maskedMaterial, lane) : uint(kNone)};
}

// Four pixels of a column.
struct Run {
  float4 depths;
  uint4 ids;
};

// The eight pixels of one column of a block.
struct Column {
  Run upper, lower;
};

// Where a triangle would replace what a run holds, and with what depths.
struct Candidate {
  bool4 wins;
  float4 depths;
};

static Candidate challenge(thread const Run& run, thread const TileTriangle& triangle, int3 edges, float depth,
                           int4 rows) {
  const int3 perY = triangle.edges.perY;
  const int4 outside = (edges.x + perY.x * rows) | (edges.y + perY.y * rows) | (edges.z + perY.z * rows);
  const float4 depths = depth + triangle.depthPerY * float4(rows);
  // Ties go to the greater id, as they do in the atomics, so the picture does not depend on the lists' order.
  const bool4 nearer = depths > run.depths || (!kToShadowMap && depths == run.depths && triangle.id > run.ids);
  return {outside >= 0 && nearer, depths};
}

static void accept(thread Run& run, Candidate candidate, uint id) {
  run.depths = select(run.depths, candidate.depths, candidate.wins);
  run.ids = select(run.ids, uint4(id), candidate.wins);
}

static device const TriangleRecord& recordOf(thread const RasterLists& lists, uint link) {
  return lists.records[link & ((1u << kBlockBitsShift) - 1)];
}

// Takes and returns one bit for each row.
static uint rowsPassingMask(thread const Geometry& geometry, thread const RasterLists& lists,
                            thread const TileTriangle& triangle, int2 top, uint rows) {
  device const TriangleRecord& record = recordOf(lists, triangle.link);
  const MaskPlanes planes = record.mask;
  const Mask mask = openMask(geometry, triangle.maskedMaterial);
  const float2 offset = fromCorner(record.outline.a, top);
  uint passing = 0;
  for (; rows != 0; rows &= rows - 1) {
    const uint row = ctz(rows);
    passing |= passesMaskAt(geometry, mask, planes, offset + float2(0, row)) ? 1u << row : 0u;
  }
  return passing;
}

static void drawColumn(thread const Geometry& geometry, thread const RasterLists& lists, thread Column& column,
                       thread const TileTriangle& triangle, int2 tile, int2 top) {
  const int3 edges = triangle.edges.value + triangle.edges.perX * top.x + triangle.edges.perY * top.y;
  const float depth = triangle.depth + dot(float2(triangle.depthPerX, triangle.depthPerY), float2(top));
  Candidate upper = challenge(column.upper, triangle, edges, depth, int4(0, 1, 2, 3));
  Candidate lower = challenge(column.lower, triangle, edges, depth, int4(4, 5, 6, 7));
  if (kHasMasks && triangle.maskedMaterial != kNone) {
    const uint4 bits = uint4(1, 2, 4, 8);
    const uint4 wins = select(uint4(0), bits, upper.wins) | select(uint4(0), bits << 4, lower.wins);
    const uint passing = rowsPassingMask(geometry, lists, triangle, tile + top, wins.x | wins.y | wins.z | wins.w);
    upper.wins = (passing & bits) != 0;
    lower.wins = (passing & bits << 4) != 0;
  }
  accept(column.upper, upper, triangle.id);
  accept(column.lower, lower, triangle.id);
}

// A tile of the picture or of a page.
struct Tile {
  uint page;
  int2 origin;
};

static uint pageOfTile(constant Frame& frame, uint index) {
  return index / kTilesPerPage + (kToShadowMap ? frame.shadows.firstFreshPage : 0);
}

static Tile tileAt(thread const RasterTarget& target, uint index) {
  const uint page = pageOfTile(target.frame, index);
  const uint pagesPerRow = target.frame.stride / kPageSize;
  const int2 position =
      kToShadowMap ? int2(target.pages[page].x, target.pages[page].y) : int2(page % pagesPerRow, page / pagesPerRow);
  const int2 inPage = int2(index % kTilesPerPageSide, index % kTilesPerPage / kTilesPerPageSide);
  return {page, position * int(kPageSize) + inPage * int(kTileSize)};
}

static TileTriangle seenFrom(Tile tile, Outline outline, uint link) {
  return {edgesAt(outline, tile.origin),
          depthOf(outline, tile.origin),
          outline.depthPerX,
          outline.depthPerY,
          outline.id,
          link,
          outline.maskedMaterial};
}

// On a CPU, nothing else draws into the tile meanwhile.
template <bool kShared>
static void storeColumn(thread const RasterTarget& target, thread const Column& column, Tile tile, int2 top) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    drawPixel<kShared>(target, tile.page, tile.origin + top + int2(0, i), column.upper.depths[i], column.upper.ids[i]);
    drawPixel<kShared>(target, tile.page, tile.origin + top + int2(0, i + 4), column.lower.depths[i],
                       column.lower.ids[i]);
  }
}

static uint prefetchTile(thread const RasterTarget& target, Tile tile) {
  constant Frame& frame = target.frame;
  if (kToShadowMap) {
    return prefetch<kTileSize>(frame, target.pool + texelInPool(tile.page, tile.origin), kPageSize * sizeof(uint));
  }
  const uint lines = kTileSize * kBlockSize * sizeof(ulong) / kCacheLine;
  return prefetch<lines>(frame, target.visibility + pixelIndex(frame, uint2(tile.origin))) |
         prefetch<lines>(frame, target.visibility + pixelIndex(frame, uint2(tile.origin) + uint2(0, kBlockSize)));
}

static bool touchesBlock(uint link, uint block) { return ((link >> (kBlockBitsShift + block)) & 1) != 0; }

static int2 topOf(uint block, uint lane) {
  return int2(block % 2 * kBlockSize + lane % kBlockSize, block / 2 * kBlockSize);
}

// A loop would leave the columns in memory on drivers that decline to unroll it.
template <uint kCount, class Visit>
static void forEach(Visit visit) {
  if constexpr (kCount > 1) forEach<kCount - 1>(visit);
  visit(kCount - 1);
}

// A threadgroup takes a tile, and each thread one column in each of kBlocks of the tile's four blocks.
template <uint kBlocks>
static void drawTile(thread const Geometry& geometry, thread const RasterTarget& target,
                     thread const RasterLists& lists, Worker worker) {
  constant Frame& frame = target.frame;
  const uint item = worker.item();
  const uint2 picturePages = (frame.size + (kPageSize - 1)) / kPageSize;
  if (pageOfTile(frame, item) >= (kToShadowMap ? frame.shadows.pageCapacity : picturePages.x * picturePages.y)) return;
  const Tile tile = tileAt(target, item);
  if (kToShadowMap && target.pages[tile.page].tileFloors[item % kTilesPerPage] == kUnreadTileFloor) return;
  const uint firstBlock = kBlocks == 1 ? worker.lane() / kBlockSize : 0;

  Column columns[kBlocks] = {};
  uint drawnLinks = 0;
  // Large triangles come first on the lists, and often hide the rest.
  float farthest = 0;
  for (uint firstList = 0; firstList < kListsPerTile; firstList += worker.simdWidth) {
    const uint list = firstList + worker.simdLane;
    uint node = list < kListsPerTile ? lists.heads[item * kListsPerTile + list] : 0;
    while (simd_any(node != 0)) {
      TileTriangle own = {};
      bool shows = false;
      if (node != 0) {
        const uint2 link = loadInPairs(lists.nodes[node - 1]);
        const Outline outline = loadInPairs(recordOf(lists, link.y).outline);
        node = link.x;
        own = seenFrom(tile, outline, link.y);
        const float rise = (kTileSize - 1) * (max(outline.depthPerX, 0.0) + max(outline.depthPerY, 0.0));
        // The margin covers rounding, so that a skipped triangle could not have changed a pixel.
        shows = min(own.depth + rise, outline.nearest) + 1e-6 * (abs(own.depth) + rise) >= farthest;
      }
      for (uint sources = lanesWhere(shows); sources != 0; sources &= sources - 1) {
        // A CPU sets a triangle up again with scalars for less than it costs to hand it over from a lane.
        const uint link = simd_broadcast(own.link, ctz(sources));
        const TileTriangle triangle =
            kCpuShortcuts ? seenFrom(tile, recordOf(lists, link).outline, link) : broadcast(own, ctz(sources));
        drawnLinks |= triangle.link;
        forEach<kBlocks>([&](uint i) {
          if (kBlocks == 1 || touchesBlock(triangle.link, i)) {
            drawColumn(geometry, lists, columns[i], triangle, tile.origin, topOf(firstBlock + i, worker.lane()));
          }
        });
      }
      float4 least = 1;
      forEach<kBlocks>([&](uint i) { least = min3(least, columns[i].upper.depths, columns[i].lower.depths); });
      farthest = simd_min(min(min(least.x, least.y), min(least.z, least.w)));
    }
  }
  if (kToShadowMap && target.demand.hasFloors == 0 && simd_is_first()) {
    fetchMax(target.pages[tile.page].invertedFloor, ~as_type<uint>(farthest));
    // A narrower SIMD group knows only its own part of the tile.
    target.pages[tile.page].tileFloors[item % kTilesPerPage] =
        worker.simdWidth * kBlocks >= kGpuTileThreads ? farthest : 0.0;
  }
  const uint lane = worker.lane() + (kCpuShortcuts && drawnLinks != 0 ? prefetchTile(target, tile) : 0);
  forEach<kBlocks>([&](uint i) {
    if (touchesBlock(drawnLinks, firstBlock + i))
      storeColumn<kBlocks == 1>(target, columns[i], tile, topOf(firstBlock + i, lane));
  });
}

[[max_total_threads_per_threadgroup(kGpuTileThreads)]]
kernel void drawTiles(Geometry geometry, RasterTarget target, RasterLists lists, Worker worker) {
  drawTile<1>(geometry, target, lists, worker);
}

[[max_total_threads_per_threadgroup(kCpuTileThreads)]]
kernel void drawTilesOnCpu(Geometry geometry, RasterTarget target, RasterLists lists, Worker worker) {
  drawTile<4>(geometry, target, lists, worker);
}

[[max_total_threads_per_threadgroup(kMaskedTileThreads)]]
kernel void drawMaskedTiles(Geometry geometry, RasterTarget target, RasterLists lists, Worker worker) {
  const uint item = worker.item() * kMaskedTilesPerGroup + worker.lane() / kGpuTileThreads;
  if (item >= min(lists.counters.masked.count, target.frame.capacity.masked)) return;
  const uint2 entry = lists.masked[item];
  const Tile tile = tileAt(target, entry.x);
  const int2 top = topOf(worker.lane() % kGpuTileThreads / kBlockSize, worker.lane());
  Column column = {};
  drawColumn(geometry, lists, column, seenFrom(tile, recordOf(lists, entry.y).outline, entry.y), tile.origin, top);
  storeColumn<true>(target, column, tile, top);
}
