// Contact-hardening shadows of a light that has a size.
//
// A texel at distance r from the receiver and height h above it hides the part of the light's disk at radius
// r / (spread * h). Marching outwards along spokes and collecting those radii handles casters at different heights,
// which one averaged penumbra width cannot.
#pragma once

#include "shadow_filters.h"

struct SoftSearch {
  MapPoint point;
  uint level;
  uint extraLevels;
  float scale;     // Of the receiver's own level.
  float2 outward;  // Off its axis, a perspective map stretches the light's disk along this.
  float spread;
};

inline float2 stretched(thread const SoftSearch& search, float2 offset) {
  return kAnyLights ? offset + search.outward * dot(offset, search.outward) : offset;
}

// How far the caster at this offset is above the receiver, as the radius of its penumbra. Zero when there is none.
inline float penumbraAt(constant Frame& frame, thread const ShadowMaps& maps, thread const Receiver& receiver,
                        thread const SoftSearch& search, float2 direction, float radius) {
  const float2 heading = stretched(search, direction);
  const float2 offset = heading * radius;
  const float texels = (kAnyLights ? length(heading) : 1.0) * search.scale * radius;
  const uint coarser = min(levelsToReach(texels), search.extraLevels);
  const MapLevel level = openLevel(maps.views, search.level + coarser, search.point);
  const float2 texel = floor(level.centre + offset * level.scale + 0.5);
  const Comparison plane = planeComparison(frame, receiver, search.point, level.scale);
  const float depth = depthAt(maps, level, nearestInt(texel));
  const bool casts = depth > plane.depth + dot(plane.slope, texel - level.centre);
  return casts ? max(depth - search.point.depth, 0.0) * search.spread : 0.0;
}

// The widest penumbra that reaches the receiver. Radii grow geometrically, so that contact shadows are found too.
inline float widestPenumbra(constant Frame& frame, thread const ShadowMaps& maps, thread const Receiver& receiver,
                            thread const SoftSearch& search, float reach, float noise) {
  const uint taps = 48;
  const float nearest = 0.5 / search.scale;
  const float octaves = log2(reach / nearest);
  float2 direction = unitCircle(2 * M_PI_F * noise);
  const auto radiusOf = [&](uint tap) { return nearest * exp2(octaves * sqrt((tap + noise) * (1.0 / taps))); };
  float next = radiusOf(0);
  float widest = 0;
  for (uint i = 0; i < taps; ++i, direction = rotated(direction, unitCircle(kGoldenAngle))) {
    // A tap ahead, so that a CPU works on it while it waits for this one's texel.
    const float radius = next;
    next = radiusOf(i + 1);
    const float penumbra = penumbraAt(frame, maps, receiver, search, direction, radius);
    if (penumbra * 1.2 >= radius) widest = max(widest, penumbra);
  }
  return min(widest, reach);
}

// One bit for each of 32 rings of equal area, from the centre of the light out to this share of its radius.
inline uint ringsWithin(float radius) {
  const uint count = nearestInt(32 * saturate(radius * radius));
  return count >= 32 ? ~0u : (1u << count) - 1;
}

inline float hiddenAlongSpoke(constant Frame& frame, thread const ShadowMaps& maps, thread const Receiver& receiver,
                              thread const SoftSearch& search, float2 direction, float reach, float jitter) {
  const uint steps = 8;
  uint hidden = 0;
  uint previousInner = 0;
  uint previousOuter = 0;
  bool previousCasts = true;
  for (uint i = 0; i < steps; ++i) {
    const float3 radii = reach * (i + float3(0, jitter, 1)) / steps;
    const float penumbra = penumbraAt(frame, maps, receiver, search, direction, radii.y);
    const bool casts = penumbra > 0;
    if (casts) {
      const uint inner = ringsWithin(radii.x / penumbra);
      const uint outer = ringsWithin(radii.z / penumbra);
      hidden |= outer & ~inner;
      // Neighbouring texels are taken for one surface, whose side the map does not show.
      if (previousCasts) hidden |= (outer | previousOuter) & ~(inner & previousInner);
      previousInner = inner;
      previousOuter = outer;
    }
    previousCasts = casts;
  }
  if (previousCasts) hidden |= ~previousInner;
  return float(popcount(hidden)) / 32;
}

// Takes the visibility of the light's centre, which stands wherever the penumbra is narrower than a texel.
inline float softVisibility(constant Frame& frame, thread const ShadowMaps& maps, constant LightRecord& light,
                            thread const Receiver& receiver, thread const MapPoint& point, uint level, float sharp,
                            float noise) {
  const float scale = maps.views[point.firstView + level].mapScale;
  const float stretch = diskStretch(light, point);
  const SoftSearch search = {point,
                             level,
                             softLevelCount(light, point, level, scale),
                             scale,
                             isSun(light) ? float2(0) : point.position * rsqrt(1 + stretch),
                             light.spread};
  const float reach =
      min(kSoftReach * float(1 << search.extraLevels) / (scale * stretch), widestPossiblePenumbra(light, point));
  const float widest = widestPenumbra(frame, maps, receiver, search, reach, noise);
  const float softness = saturate(widest * scale - 1);
  if (softness == 0) return sharp;

  const uint spokes = 13;
  float hidden = 0;
  float2 direction = unitCircle(2 * M_PI_F * noise / spokes);
  for (uint i = 0; i < spokes; ++i, direction = rotated(direction, unitCircle(2 * M_PI_F / spokes))) {
    const float jitter = fract(i * (5.0 / spokes) + noise);
    hidden += hiddenAlongSpoke(frame, maps, receiver, search, direction, widest, jitter);
  }
  return mix(sharp, 1 - hidden / spokes, softness);
}
