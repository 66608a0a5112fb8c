// Functions that both the host and the shaders call, in the language that C++ and MSL have in common.
#pragma once

#include "types.h"

namespace gnomon::gpu {

struct ClipMatrix {
  simd_float4 x, y, z, w;
};

inline simd_float3 translationFrom(GNOMON_DEVICE const View& view, InstanceRecord instance) {
  const simd_float3 high = {instance.rows[0].w, instance.rows[1].w, instance.rows[2].w};
  return (high - view.originHigh) + (instance.translationLow - view.originLow);
}

inline simd_float4 clipRow(simd_float4 row, GNOMON_DEVICE const InstanceRecord& instance, simd_float3 translation) {
  simd_float4 result = row.x * instance.rows[0] + row.y * instance.rows[1] + row.z * instance.rows[2];
  result.w = simd::dot(row.xyz, translation) + row.w;
  return result;
}

inline ClipMatrix meshToClip(GNOMON_DEVICE const View& view, GNOMON_DEVICE const InstanceRecord& instance) {
  const simd_float3 translation = translationFrom(view, instance);
  return {clipRow(view.rows[0], instance, translation), clipRow(view.rows[1], instance, translation),
          clipRow(view.rows[2], instance, translation), clipRow(view.rows[3], instance, translation)};
}

// The greatest value that a row gives any point of the box.
inline float greatest(simd_float4 row, Box box) {
  return simd::dot(row.xyz, box.centre) + row.w + simd::dot(simd::abs(row.xyz), box.halfSize);
}

inline float least(simd_float4 row, Box box) { return -greatest(-row, box); }

// The rectangle is in pixels from the view's centre.
inline bool mayShow(ClipMatrix clip, Box box, simd_float2 from, simd_float2 to) {
  const simd_float4 sides = {greatest(clip.x - from.x * clip.w, box), greatest(to.x * clip.w - clip.x, box),
                             greatest(clip.y - from.y * clip.w, box), greatest(to.y * clip.w - clip.y, box)};
  return sides.x >= 0 && sides.y >= 0 && sides.z >= 0 && sides.w >= 0 && greatest(clip.w - clip.z, box) >= 0 &&
         greatest(clip.z, box) >= 0;
}

inline uint32_t chooseLod(GNOMON_DEVICE const MeshRecord& mesh, ClipMatrix clip, float texelSize, float scale) {
  const float allowed = kLodTolerance * texelSize * least(clip.w, mesh.bounds);
  uint32_t lod = 0;
  while (lod + 1 < mesh.lodCount && mesh.lods[lod + 1].error * scale <= allowed) ++lod;
  return lod;
}

// Per-pixel buffers keep each block's pixels together, and the blocks of each page-sized square, so that work on
// consecutive memory stays close together in the scene too. Rows are four pixels long for the same reason.
inline uint32_t blockedIndex(uint32_t stride, simd_uint2 pixel) {
  const simd_uint2 square = pixel & ~uint32_t{kPageSize - 1};
  const simd_uint2 inSquare = pixel - square;
  return square.y * stride + square.x * kPageSize + (inSquare.y & ~(kBlockSize - 1)) * kPageSize +
         (inSquare.x & ~3U) * kBlockSize + (pixel.y & (kBlockSize - 1)) * 4 + (pixel.x & 3);
}

inline float viewDepthOf(simd_float4 terms, float depth) {
  return (terms.x * depth + terms.y) / (terms.z * depth + terms.w);
}

// From a unit vector to the square from -1 to 1.
inline simd_float2 toOctahedral(simd_float3 normal) {
  const simd_float3 size = simd::abs(normal);
  const float scale = 1 / (size.x + size.y + size.z);
  const simd_float2 folded = {(1 - size.y * scale) * (normal.x < 0 ? -1.0F : 1.0F),
                              (1 - size.x * scale) * (normal.y < 0 ? -1.0F : 1.0F)};
  const simd_float2 upper = normal.xy * scale;
  return normal.z < 0 ? folded : upper;
}

// The built-in sky, with the ground below the horizon.
inline simd_float3 skyRadiance(float height) {
  const simd_float3 zenith = {0.24F, 0.42F, 0.80F};
  const simd_float3 horizon = {0.74F, 0.80F, 0.88F};
  const simd_float3 ground = {0.42F, 0.39F, 0.35F};
  const float haze = 1 - (height < 0 ? -height : height);
  const float hazeCubed = haze * haze * haze;
  const simd_float3 pole = height < 0 ? ground : zenith;
  return pole + (horizon - pole) * (hazeCubed * hazeCubed);
}

struct HarmonicTerms {
  float terms[9];
};

// The real spherical harmonics up to degree two, without their constant factors.
inline HarmonicTerms harmonicTerms(simd_float3 d) {
  return {{1, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.x * d.z, 3 * d.z * d.z - 1, d.x * d.x - d.y * d.y}};
}

}  // namespace gnomon::gpu
