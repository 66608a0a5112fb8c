// Bias and filtering: from a receiver to the share of a point-sized light that reaches it.
#pragma once

#include "shadow_maps.h"

// A texel shadows the receiver when its depth exceeds depth + dot(slope, offset to the texel).
struct Comparison {
  float depth;
  float2 slope;  // For each texel.
  float crease;  // What a surface that joins the receiver may rise within a texel.
};

inline float manualBias(constant Frame& frame, thread const Receiver& receiver, float3 toLight) {
  constant ShadowTuning& tuning = frame.shadows;
  if (tuning.backFaces != 0 && receiver.closed) return 0;
  return max(tuning.slopeBias * (1 - dot(receiver.normal, toLight)), tuning.constantBias);
}

// Each texel is compared with the receiver's own plane at that texel. The bias then only has to cover rounding,
// and the difference between two levels of detail.
inline Comparison planeComparison(constant Frame& frame, thread const Receiver& receiver, thread const MapPoint& point,
                                  float scale) {
  const float texel = point.worldPerUnit * (1 / scale);
  const float share = receiver.simplified ? 2 * kLodTolerance : 0.04;
  const float height = share * (texel + receiver.pixelSize) + frame.shadows.roundingError;
  return {point.depth + height * point.depthPerHeight, point.slope * (1 / scale),
          texel * (6 * point.depthPerDistance + point.depthPerHeight)};
}

// The four texels from corner to corner + 1, row by row.
inline float4 gatherDepths(thread const ShadowMaps& maps, thread const MapLevel& level, int2 corner) {
  const uint first = texelInPool(pageAt(maps, level, corner), corner);
  uint4 texels = first + uint4(0, 1, kPageSize, kPageSize + 1);
  if (any((corner & int(kPageSize - 1)) == int(kPageSize - 1))) {
    texels.y = texelInPool(pageAt(maps, level, corner + int2(1, 0)), corner + int2(1, 0));
    texels.z = texelInPool(pageAt(maps, level, corner + int2(0, 1)), corner + int2(0, 1));
    texels.w = texelInPool(pageAt(maps, level, corner + 1), corner + 1);
  }
  return float4(maps.pool[texels.x], maps.pool[texels.y], maps.pool[texels.z], maps.pool[texels.w]);
}

// Away from the receiver, a curved or creased surface leaves its plane.
inline float referenceAt(Comparison comparison, float2 offset) {
  return comparison.depth + dot(comparison.slope, offset) + 0.3 * comparison.crease * length(offset);
}

inline float compareBilinear(thread const ShadowMaps& maps, thread const MapLevel& level, Comparison comparison,
                             float2 offset) {
  const float2 position = level.centre + offset;
  const float2 corner = floor(position);
  const float2 weight = position - corner;
  const float2 slope = comparison.slope;
  const float reference = referenceAt(comparison, offset) - dot(slope, weight);
  const float4 above =
      gatherDepths(maps, level, nearestInt(corner)) - (reference + float4(0, slope.x, slope.y, slope.x + slope.y));
  // Where the light sees the receiver itself in one texel, a small rise in the next is a wall that joins it. Where it
  // does not, the same rise is a caster close above, and allowing for it would detach the shadow.
  const float allowed = any(above <= 0.0) ? comparison.crease : 0.0;
  const float4 lit = select(float4(0), float4(1), above <= allowed);
  return mix(mix(lit.x, lit.y, weight.x), mix(lit.z, lit.w, weight.x), weight.y);
}

inline float compareNearest(thread const ShadowMaps& maps, thread const MapLevel& level, Comparison comparison,
                            float2 offset) {
  const float2 texel = floor(level.centre + offset + 0.5);
  return depthAt(maps, level, nearestInt(texel)) <= referenceAt(comparison, texel - level.centre) ? 1.0 : 0.0;
}

inline float compareInHardware(thread const ShadowMaps& maps, thread const MapLevel& level, Comparison comparison) {
  constexpr sampler comparer(filter::linear, address::clamp_to_edge, compare_func::greater_equal);
  const int2 corner = floorToInt(level.centre);
  const int2 inPage = corner & int(kPageSize - 1);
  // A neighbouring page lies elsewhere in the pool, where the sampler cannot follow.
  if (any(inPage == int(kPageSize - 1))) return compareBilinear(maps, level, comparison, float2(0));

  const uint page = pageAt(maps, level, corner);
  const float2 texel = float2(inPage) + fract(level.centre) + float2(0.5, 0.5 + page % kPagesPerLayer * kPageSize);
  // The sampler takes one reference for all four texels, so it must clear the plane at the highest.
  const float reference =
      comparison.depth + abs(comparison.slope.x) + abs(comparison.slope.y) + 0.3 * comparison.crease;
  return maps.comparedPool.sample_compare(comparer, texel / float2(kPageSize, kPageSize * kPagesPerLayer),
                                          page / kPagesPerLayer, reference, metal::level(0));
}

// Best-candidate points in the unit disk, with their centroid at its centre.
constant uint kPoissonCount = 12;
constant float2 kPoissonDisk[kPoissonCount] = {{-0.174, 0.126},  {0.756, -0.102}, {0.134, -0.741},  {0.282, 0.708},
                                               {-0.640, -0.477}, {-0.645, 0.516}, {0.813, 0.412},   {0.336, 0.191},
                                               {0.614, -0.668},  {-0.176, 0.906}, {-0.324, -0.830}, {-0.848, -0.035}};

inline float filterLevel(constant Frame& frame, thread const ShadowMaps& maps, thread const MapLevel& level,
                         Comparison comparison, float noise) {
  // The S-curve hides the grid's creases, and keeps an edge within a pixel.
  if (kFilter == kFilterBilinear) return smoothstep(0.0, 1.0, compareBilinear(maps, level, comparison, float2(0)));
  if (kFilter == kFilterHard) return compareNearest(maps, level, comparison, float2(0));
  if (kFilter == kFilterHardware) return compareInHardware(maps, level, comparison);

  float sum = 0;
  if (kFilter == kFilterPoisson) {
    const float2 turn = unitCircle(2 * M_PI_F * noise) * frame.shadows.filterRadius;
    for (uint i = 0; i < kPoissonCount; ++i)
      sum += compareNearest(maps, level, comparison, rotated(kPoissonDisk[i], turn));
    return sum / kPoissonCount;
  }
  const uint size = frame.shadows.filterSize;
  for (uint y = 0; y < size; ++y) {
    for (uint x = 0; x < size; ++x) sum += compareBilinear(maps, level, comparison, float2(x, y) - 0.5 * (size - 1));
  }
  return sum / float(size * size);
}
