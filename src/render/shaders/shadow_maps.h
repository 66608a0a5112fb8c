// Where a receiver falls in a light's maps, and which level it reads.
//
// Every map is a large virtual grid of texels, cut into pages. Only pages that some pixel reads get memory in the
// pool and are drawn. The marking and lighting passes call the same functions, so they agree on those pages.
#pragma once

#include "receiver.h"

struct ShadowMaps {
  constant Lights& lights [[buffer(kSlotLights)]];
  device const View* views [[buffer(kSlotViews)]];
  device const uint* table [[buffer(kSlotPageTable)]];
  device const float* pool [[buffer(kSlotPool)]];
  depth2d_array<float> comparedPool [[texture(kSlotComparedPool)]];
};

inline uint lightCount(constant Frame& frame) { return kAnyLights ? frame.lightCount : 1; }
inline bool isSun(constant LightRecord& light) { return !kAnyLights || light.kind == kSun; }
inline bool castsShadows(constant LightRecord& light) { return !kAnyLights || light.levelCount != 0; }

struct Incidence {
  float3 toLight;
  float attenuation;  // Zero when no light can arrive, so that no map is needed.
};

inline Incidence incidenceOn(constant LightRecord& light, thread const Receiver& receiver) {
  Incidence result = {-light.axes[2], 1};
  if (!isSun(light)) {
    const float3 offset = light.position - receiver.ray.position;
    const float squared = max(length_squared(offset), 1e-30);
    result.toLight = offset * rsqrt(squared);
    const float cone = saturate(-dot(light.axes[2], result.toLight) * light.coneScale + light.coneOffset);
    const float share = squared * light.inverseRange * light.inverseRange;
    result.attenuation = cone * cone * saturate(1 - share * share) / squared;
  }
  if (dot(receiver.normal, result.toLight) <= 0) result.attenuation = 0;
  return result;
}

// Depth is affine in map coordinates across a plane, under both projections.
struct MapPoint {
  float2 position;
  float depth;
  float2 slope;
  float depthPerHeight;    // Above the receiver's plane.
  float depthPerDistance;  // Towards the light.
  float worldPerUnit;      // The size at the receiver of one unit of map coordinates.
  uint firstView;
};

inline float3 alongAxes(constant LightRecord& light, float3 v) {
  return float3(dot(light.axes[0], v), dot(light.axes[1], v), dot(light.axes[2], v));
}

// Turns a vector so that a cube face looks along z. faceAxes() on the host gives the same order.
inline float3 onFace(float3 v, uint face) {
  const float3 turned = face < 2 ? v : face < 4 ? v.yzx : v.zxy;
  return (face & 1) != 0 ? turned * float3(-1, 1, -1) : turned;
}

inline uint faceOf(float3 v) {
  const float3 size = abs(v);
  if (size.z >= max(size.x, size.y)) return v.z < 0 ? 1 : 0;
  return size.x >= size.y ? (v.x < 0 ? 3 : 2) : (v.y < 0 ? 5 : 4);
}

inline MapPoint project(constant LightRecord& light, thread const Receiver& receiver) {
  // Keeps the slope finite where the light grazes the surface.
  const float leastFacing = 0.01;
  const float3 normal = alongAxes(light, receiver.normal);
  MapPoint point;
  point.firstView = light.firstView;
  if (isSun(light)) {
    const float3 local = alongAxes(light, receiver.ray.position);
    point.position = local.xy;
    point.depth = light.depthOffset - light.depthScale * local.z;
    point.depthPerDistance = light.depthScale;
    point.depthPerHeight = light.depthScale / max(-normal.z, leastFacing);
    point.slope = -normal.xy * point.depthPerHeight;
    point.worldPerUnit = 1;
  } else {
    const float3 offset = alongAxes(light, receiver.ray.position - light.position);
    const uint face = light.kind == kCube ? faceOf(offset) : 0;
    const float3 local = onFace(offset, face);
    const float range = length(offset);
    const float lightHeight = max(-dot(normal, offset), leastFacing * range);
    point.firstView += face * light.levelCount;
    point.position = local.xy / local.z;
    point.depth = light.depthScale / local.z;
    point.depthPerDistance = point.depth / range;
    point.depthPerHeight = point.depth / lightHeight;
    point.slope = -onFace(normal, face).xy * (light.depthScale / lightHeight);
    point.worldPerUnit = local.z;
  }
  return point;
}

// The texel that resolves this pixel's footprint as the light sees it, in world units.
inline float wantedTexelSize(constant Frame& frame, thread const Receiver& receiver, float3 toLight) {
  // In pixel sizes, so that fourth powers stay in range at any scale.
  PixelRay ray = receiver.ray;
  ray.w = 1;
  const float3 stepX = stepOnPlane(ray, receiver.normal, frame.lateralPerX * (1 / frame.pixelSize));
  const float3 stepY = stepOnPlane(ray, receiver.normal, frame.lateralPerY * (1 / frame.pixelSize));
  const float2 alongLight = float2(dot(stepX, toLight), dot(stepY, toLight));
  const float sumOfSquares = length_squared(stepX) + length_squared(stepY) - length_squared(alongLight);
  const float area = abs(dot(cross(stepX, stepY), toLight));
  // The footprint's two axes have this sum of squares and this product.
  const float longSquared = 0.5 * (sumOfSquares + sqrt(max(sumOfSquares * sumOfSquares - 4 * area * area, 0.0)));
  const float shortSquared = area * area / max(longSquared, 1e-12);
  // Following the short axis of a very long footprint would take unbounded memory.
  const float mostTexels = 6;
  const float size = sqrt(max(shortSquared, area * (1 / mostTexels)));
  // Where the light grazes, it is faint, and an edge may be twice as wide.
  return clamp(max(size, min(2 * size, 0.5)), 1 / receiver.refinement, 2.0) * receiver.pixelSize *
         (1 / frame.shadows.texelsPerPixelEdge);
}

struct LevelChoice {
  uint level;
  float nextShare;  // Of the next coarser level.
};

inline LevelChoice chooseLevel(constant Frame& frame, constant LightRecord& light, thread const Receiver& receiver,
                               thread const MapPoint& point, float3 toLight) {
  constant ShadowTuning& tuning = frame.shadows;
  const float viewDepth = receiver.ray.viewDepth;
  float level = 0;
  if (kFixedSplits && isSun(light)) {
    for (uint i = 0; i < light.levelCount; ++i) {
      level += saturate((viewDepth - tuning.splits[i].x) / (tuning.splits[i].y - tuning.splits[i].x));
    }
  } else {
    float size = wantedTexelSize(frame, receiver, toLight) / point.worldPerUnit;
    if (isSun(light)) size = max(size, (viewDepth - tuning.reachStart) * tuning.reachScale);
    level = log2(size) + light.levelOffset;
  }
  level = clamp(level, 0.0, float(light.levelCount - 1));
  return {uint(floorToInt(level)), saturate((fract(level) - 1) * (1 / tuning.blendBand) + 1)};
}

inline int pagesPerRow(int2 size) { return (size.x + kPageSize - 1) >> kPageShift; }

constant int kTilesPerPageSide = kPageSize / kTileSize;
constant float kUnreadTileFloor = 2;

inline uint pageOf(uint entry) { return entry & ~kAllTiles; }

// The bits of a page's tiles that lie between two texels, inclusive.
inline uint tilesBetween(int2 page, int2 from, int2 to) {
  const uint2 first = uint2(max((from >> kTileShift) - page * kTilesPerPageSide, 0));
  const uint2 last = uint2(min((to >> kTileShift) - page * kTilesPerPageSide, kTilesPerPageSide - 1));
  const uint columns = (2u << last.x) - (1u << first.x);
  const uint rows = ((16u << 4 * last.y) - (1u << 4 * first.y)) & 0x1111;
  return columns * rows * kFirstTileBit;
}

inline uint texelInPool(uint page, int2 texel) {
  return page * kPageTexels + (texel.y & (kPageSize - 1)) * kPageSize + (texel.x & (kPageSize - 1));
}

// One level of one face. Texel centres are at whole numbers.
struct MapLevel {
  float2 centre;  // The receiver.
  float scale;
  int2 size;
  uint firstEntry;

  bool holds(int2 texel) const { return all(uint2(texel) < uint2(size)); }

  uint entryOf(int2 texel) const {
    return firstEntry + (texel.y >> kPageShift) * pagesPerRow(size) + (texel.x >> kPageShift);
  }
};

inline MapLevel openLevel(device const View* views, uint index, thread const MapPoint& point) {
  const auto open = [&](uint chosen) -> MapLevel {
    device const View& view = views[chosen];
    return {point.position * view.mapScale + view.mapOffset, view.mapScale, view.size, view.firstEntry};
  };
  return withIndexOfLanes(point.firstView + index, open, open);
}

// Outside a map is the empty page, which counts as lit.
inline uint pageAt(thread const ShadowMaps& maps, thread const MapLevel& level, int2 texel) {
  uint page = 0;
  if (level.holds(texel)) page = pageOf(maps.table[level.entryOf(texel)]);
  return page;
}

inline float depthAt(thread const ShadowMaps& maps, thread const MapLevel& level, int2 texel) {
  return maps.pool[texelInPool(pageAt(maps, level, texel), texel)];
}

// Soft shadows read each level out to this many texels, and coarser levels for what lies farther.
constant float kSoftReach = 16;

// How many levels up a distance comes within reach. That is a logarithm rounded up, which a float's exponent holds.
inline uint levelsToReach(float texels) {
  return (as_type<uint>(max(texels / kSoftReach, 1.0)) - as_type<uint>(1.0) + 0x7FFFFF) >> 23;
}

// A caster right at a point light would hide any angle, so look no nearer to it than a quarter of the way.
inline float widestPossiblePenumbra(constant LightRecord& light, thread const MapPoint& point) {
  return light.spread * (isSun(light) ? 1 - point.depth : 3 * point.depth);
}

// Off its axis, a perspective map shows the light's disk longer by this factor.
inline float diskStretch(constant LightRecord& light, thread const MapPoint& point) {
  return isSun(light) ? 1.0 : sqrt(1 + length_squared(point.position));
}

// How many levels above its own a receiver needs, to see every caster that can hide part of the light.
inline uint softLevelCount(constant LightRecord& light, thread const MapPoint& point, uint level, float scale) {
  const float texels = widestPossiblePenumbra(light, point) * diskStretch(light, point) * scale;
  return min3(levelsToReach(texels), uint(kMostSoftLevels), light.levelCount - 1 - level);
}
