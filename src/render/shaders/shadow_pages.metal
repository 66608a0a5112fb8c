// Kernels that manage shadow-map pages.
#include "page_requests.h"

// Moves pages from a window that the hardware drew into the pool. Each threadgroup takes one page.
[[max_total_threads_per_threadgroup(64)]]
kernel void storeWindowPages(depth2d<float> window [[texture(kSlotSource)]],
                             constant uint2& firstPage [[buffer(kSlotPass)]],
                             device const uint* list [[buffer(kSlotDrawList)]],
                             device const Page* pages [[buffer(kSlotPages)]], device float* pool [[buffer(kSlotPool)]],
                             uint group [[threadgroup_position_in_grid]], uint column [[thread_index_in_threadgroup]]) {
  const uint page = list[group];
  const uint2 origin = (uint2(pages[page].x, pages[page].y) - firstPage) * kPageSize;
  for (uint row = 0; row < kPageSize; ++row) {
    pool[texelInPool(page, int2(column, row))] = window.read(origin + uint2(column, row));
  }
}

// Sums up this frame's requests for the rasterisers. Each thread takes a fresh page.
[[max_total_threads_per_threadgroup(64)]]
kernel void sumUpDemand(PageRequests requests, uint fresh [[thread_position_in_grid]]) {
  constant ShadowTuning& tuning = requests.frame.shadows;
  const uint firstTile = fresh * kTilesPerPage;
  if (firstTile >= requests.demand.tiles.count || tuning.firstFreshPage + fresh >= tuning.pageCapacity) return;
  cover(requests.demand.tiles, firstTile, firstTile + kTilesPerPage);
  device Page& page = requests.pages[tuning.firstFreshPage + fresh];
  page.invertedFloor = 0;
  const MapLevel level = openLevel(requests.views, page.view, MapPoint{});
  const uint entry = requests.table[level.entryOf(int2(page.x, page.y) << kPageShift)];
  for (uint i = 0; i < kTilesPerPage; ++i)
    page.tileFloors[i] = (entry & kFirstTileBit << i) != 0 ? 0 : kUnreadTileFloor;

  device ViewDemand& demand = requests.viewDemands[page.view];
  fetchMax(demand.invertedMin[0], ~page.x);
  fetchMax(demand.invertedMin[1], ~page.y);
  fetchMax(demand.end[0], page.x + 1);
  if (fetchMax(demand.end[1], page.y + 1) == 0) {
    requests.viewDemands[fetchAdd(requests.demand.activeViews, 1)].activeView = page.view;
  }
}

// Enters the pages of earlier frames in this frame's table, and drops those that no map covers any more.
[[max_total_threads_per_threadgroup(64)]]
kernel void keepPages(PageRequests requests, device const ViewMove* moves [[buffer(kSlotDrawList)]],
                      uint index [[thread_position_in_grid]]) {
  if (index < kReservedPages || index >= requests.frame.shadows.firstFreshPage) return;
  device Page& page = requests.pages[index];
  if (page.view == kNone) return;
  const ViewMove move = moves[page.view];
  const int2 position = int2(page.x, page.y) + int2(move.shiftX, move.shiftY);
  page.view = kNone;
  page.x = position.x;
  page.y = position.y;
  if (move.view == kNone) return;
  const MapLevel level = openLevel(requests.views, move.view, MapPoint{});
  if (level.holds(position * int(kPageSize))) {
    page.view = move.view;
    requests.table[level.entryOf(position * int(kPageSize))] = index | kAllTiles;
  }
}
