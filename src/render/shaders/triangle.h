// Triangle set-up and coverage. Coverage is exact integer arithmetic with the top-left rule, so triangles that share
// an edge leave no gap and draw no pixel twice.
#pragma once

#include "raster_target.h"

constant int kSubpixelShift = 8;
constant int kSubpixels = 1 << kSubpixelShift;

struct Corner {
  float4 clip;
  float3 mask;  // See maskInputs().
};

struct Corners {
  Corner a, b, c;
};

inline bool isMasked(device const InstanceRecord& instance) { return kHasMasks && (instance.flags & kMasked) != 0; }

inline Corner loadCorner(thread const Geometry& geometry, device const InstanceRecord& instance, ClipMatrix clip,
                         uint index) {
  Corner corner = {toClip(clip, geometry.positions[index]), float3(0)};
  if (isMasked(instance)) {
    const Vertex vertexData = fetchVertex(geometry, index);
    corner.mask = maskInputs(geometry.materials[instance.material], vertexData.uvs, vertexData.color.a);
  }
  return corner;
}

inline Corners loadCorners(thread const Geometry& geometry, thread const RasterTarget& target, ClusterItem item,
                           uint triangle) {
  device const InstanceRecord& instance = geometry.instances[item.instance];
  const ClipMatrix clip = meshToClip(target.views[item.view], instance);
  const uint3 indices = geometry.indices[triangle];
  return {loadCorner(geometry, instance, clip, indices.x), loadCorner(geometry, instance, clip, indices.y),
          loadCorner(geometry, instance, clip, indices.z)};
}

// In pixels from a view's centre. The depth of a corner far outside would swamp those inside, so the band is narrow.
// Up to 32,000, floats are exact to a subpixel and edge steps fit 32 bits.
inline float2 guardBandOf(device const View& view) { return min(float2(view.size), 32000.0); }

// Not negative inside the four sides of the guard band.
inline float4 guardDistances(float4 clip, float2 band) { return band.xyxy * clip.w + float4(clip.xy, -clip.xy); }
inline float nearDistance(float4 clip) { return clip.w - clip.z; }
inline bool needsClipping(float4 clip, float2 band) {
  return any(abs(clip.xy) > band * clip.w) || nearDistance(clip) < 0;
}

inline int2 snap(float4 clip, int2 viewSize) {
  // The guard band is twice what nearestInt() takes, so the sign goes separately.
  const float2 position = clip.xy * (kSubpixels / clip.w);
  const int2 distance = as_type<int2>(abs(position) + 0x1p23) - as_type<int>(0x1p23);
  return select(distance, -distance, position < 0.0) + (viewSize - 1) * (kSubpixels / 2);
}

// The pixels whose centres lie in the triangle's bounds.
inline PixelRect pixelBounds(thread const Outline& outline) {
  return {(min3(outline.a, outline.b, outline.c) + (kSubpixels - 1)) >> kSubpixelShift,
          max3(outline.a, outline.b, outline.c) >> kSubpixelShift};
}

// Returns the wanted pixels that the triangle may cover. The record is usable when there are any.
inline PixelRect setUp(thread const RasterTarget& target, device const InstanceRecord& instance, ClusterItem cluster,
                       uint triangle, thread const Corners& corners, thread TriangleRecord& record) {
  const int2 viewSize = target.views[cluster.view].size;
  const int2 a = snap(corners.a.clip, viewSize);
  const int2 b = snap(corners.b.clip, viewSize);
  const int2 c = snap(corners.c.clip, viewSize);
  const long area = long(b.x - a.x) * long(c.y - a.y) - long(b.y - a.y) * long(c.x - a.x);
  const bool clockwise = area > 0;

  // What a value gains for each pixel, from what it gains towards b and towards c.
  const float scale = kSubpixels / float(area);
  const float2 fromB = float2(c.y - a.y, a.x - c.x) * scale;
  const float2 fromC = float2(a.y - b.y, b.x - a.x) * scale;
  const float3 inverseW = 1 / float3(corners.a.clip.w, corners.b.clip.w, corners.c.clip.w);
  const float3 depths = float3(corners.a.clip.z, corners.b.clip.z, corners.c.clip.z) * inverseW;
  const float2 slope = fromB * (depths.y - depths.x) + fromC * (depths.z - depths.x);
  record.outline = {a,
                    clockwise ? b : c,
                    clockwise ? c : b,
                    depths.x,
                    slope.x,
                    slope.y,
                    max3(depths.x, depths.y, depths.z),
                    triangle + instance.idOffset,
                    isMasked(instance) ? instance.material : uint(kNone)};

  const float4 atA = float4(corners.a.mask, 1) * inverseW.x;
  const float4 towardsB = float4(corners.b.mask, 1) * inverseW.y - atA;
  const float4 towardsC = float4(corners.c.mask, 1) * inverseW.z - atA;
  record.mask = {atA, towardsB * fromB.x + towardsC * fromC.x, towardsB * fromB.y + towardsC * fromC.y};

  PixelRect rect = pixelBounds(record.outline).within(wantedRect(target, cluster.view));
  if (area == 0 || cluster.skippedWinding == (clockwise ? 1 : -1)) rect.to.x = rect.from.x - 1;
  return rect;
}

// The three edge functions at one pixel, and their steps. A pixel is covered when none is negative.
struct Edges {
  int3 value, perX, perY;
};

// Good for pixels within a tile of this one, or anywhere in a small triangle: distant edges are clamped.
inline Edges edgesAt(thread const Outline& outline, int2 pixel) {
  const int3 x = int3(outline.a.x, outline.b.x, outline.c.x);
  const int3 y = int3(outline.a.y, outline.b.y, outline.c.y);
  const int3 perX = y - y.yzx;
  const int3 perY = x.yzx - x;
  const int3 excludesTies = select(int3(1), int3(0), perX > 0 || (perX == 0 && perY > 0));
  const long3 exact = long3(perX) * long3(pixel.x * kSubpixels - x) + long3(perY) * long3(pixel.y * kSubpixels - y);
  const long3 value = (exact - long3(excludesTies)) >> kSubpixelShift;
  return {int3(clamp(value, long3(-(1 << 30)), long3(1 << 30))), perX, perY};
}

inline float2 fromCorner(int2 corner, int2 pixel) { return float2(pixel * kSubpixels - corner) * (1.0 / kSubpixels); }

inline float depthOf(thread const Outline& outline, int2 pixel) {
  return outline.depth + dot(float2(outline.depthPerX, outline.depthPerY), fromCorner(outline.a, pixel));
}

// The offset is from corner a.
inline bool passesMaskAt(thread const Geometry& geometry, thread const Mask& mask, thread const MaskPlanes& planes,
                         float2 offset) {
  const float4 value = planes.value + planes.perX * offset.x + planes.perY * offset.y;
  return passesMask(geometry, mask, value.xyz * (1 / value.w));
}

// Tests squares of pixels against the edges in floats, erring towards overlap.
struct OverlapTest {
  float3 value, perX, perY;  // The value is at pixel (0, 0).

  // None is negative where the triangle may touch the square.
  float3 marginsAt(int2 origin, int side) const {
    const float2 centre = float2(origin) + 0.5 * (side - 1);
    return value + perX * centre.x + perY * centre.y + (abs(perX) + abs(perY)) * (0.5 * side - 0.4);
  }
  bool touches(int2 origin, int side) const { return all(marginsAt(origin, side) >= 0.0); }
};

inline OverlapTest overlapTest(thread const Outline& outline) {
  const float3 x = float3(outline.a.x, outline.b.x, outline.c.x) * (1.0 / kSubpixels);
  const float3 y = float3(outline.a.y, outline.b.y, outline.c.y) * (1.0 / kSubpixels);
  const float3 perX = y - y.yzx;
  const float3 perY = x.yzx - x;
  return {-(perX * x + perY * y), perX, perY};
}
