// Gives memory to the shadow-map pages that a receiver will read.
#pragma once

#include "shadow_maps.h"

struct PageRequests {
  constant Frame& frame [[buffer(kSlotFrame)]];
  constant Lights& lights [[buffer(kSlotLights)]];
  device const View* views [[buffer(kSlotViews)]];
  device uint* table [[buffer(kSlotPageTable)]];
  device Page* pages [[buffer(kSlotPages)]];
  device Demand& demand [[buffer(kSlotDemand)]];
  device ViewDemand* viewDemands [[buffer(kSlotViewDemands)]];
};

inline void allocatePage(thread const PageRequests& requests, uint view, uint entry, uint2 position) {
  constant ShadowTuning& tuning = requests.frame.shadows;
  const uint first = fetchAdd(requests.demand.tiles.count, kTilesPerPage);
  const uint page = tuning.firstFreshPage + first / kTilesPerPage;
  // The host sees from the count that the pool ran out, and draws again.
  if (page >= tuning.pageCapacity) return;
  fetchOr(requests.table[entry], page);
  device Page& record = requests.pages[page];
  record.view = view;
  record.x = position.x;
  record.y = position.y;
}

// The radius is under half a page, so the square touches no more pages than its corners do.
inline void requestSquare(thread const PageRequests& requests, thread const MapPoint& point, uint index, float radius) {
  const uint view = point.firstView + index;
  const MapLevel level = openLevel(requests.views, index, point);
  const float2 last = float2(level.size - 1);
  const int2 from = nearestInt(clamp(floor(level.centre - radius), float2(0), last));
  const int2 to = nearestInt(clamp(floor(level.centre + radius) + 1, float2(0), last));
  const auto lacks = [&](uint entry, uint tiles) { return (~requests.table[entry] & tiles) != 0; };
  const bool inOnePage = all((from ^ to) < int(kPageSize));
  if (!kRunsAllBranches && !lacks(level.entryOf(from), tilesBetween(from >> kPageShift, from, to)) && inOnePage) return;

  for (int y = from.y >> kPageShift; y <= to.y >> kPageShift; ++y) {
    for (int x = from.x >> kPageShift; x <= to.x >> kPageShift; ++x) {
      const uint entry = level.entryOf(int2(x, y) << kPageShift);
      const uint tiles = tilesBetween(int2(x, y), from, to);
      if (lacks(entry, tiles) && fetchOr(requests.table[entry], tiles | requests.frame.shadows.spareTiles) == 0) {
        allocatePage(requests, view, entry, uint2(x, y));
      }
    }
  }
}

inline void requestPages(thread const PageRequests& requests, thread const Receiver& receiver) {
  constant Frame& frame = requests.frame;
  // The slack covers the lighting pass rounding differently.
  const float radius = frame.shadows.filterRadius + 0.05;
  for (uint i = 0; i < lightCount(frame); ++i) {
    constant LightRecord& light = requests.lights.all[i];
    const Incidence incidence = incidenceOn(light, receiver);
    if (castsShadows(light) && incidence.attenuation > 0) {
      const MapPoint point = project(light, receiver);
      const LevelChoice choice = chooseLevel(frame, light, receiver, point, incidence.toLight);
      uint last = choice.level + (choice.nextShare > 0 ? 1 : 0);
      const bool soft = kSoftShadows && light.spread > 0;
      if (soft) {
        const float scale = requests.views[point.firstView + choice.level].mapScale;
        last = max(last, choice.level + softLevelCount(light, point, choice.level, scale));
      }
      for (uint level = choice.level; level <= last; ++level) {
        requestSquare(requests, point, level, soft ? kSoftReach + 1 : radius);
      }
    }
  }
}
