// What every shader needs: the feature switches, work lists and the pixel grid.
#pragma once

#include <metal_stdlib>

#include "shared_maths.h"
#include "types.h"

using namespace metal;
using namespace gnomon::gpu;

constant uint kFeatures [[function_constant(0)]];

constant bool kHasEmission = (kFeatures & kFeatureEmission) != 0;
constant bool kHasExtras = (kFeatures & kFeatureExtras) != 0;
constant bool kHasTangents = (kFeatures & kFeatureTangents) != 0;
constant bool kHasMasks = (kFeatures & kFeatureMasks) != 0;
constant bool kOnCpu = (kFeatures & kFeatureCpu) != 0;
constant bool kRunsAllBranches = (kFeatures & kFeatureRunsAllBranches) != 0;
// Shortcuts that pay only on a CPU that can skip them, or skip what they replace.
constant bool kCpuShortcuts = kOnCpu && !kRunsAllBranches;
constant bool kToShadowMap = (kFeatures & kFeatureShadowTarget) != 0;
constant bool kAnyLights = (kFeatures & kFeatureAnyLights) != 0;
constant bool kSoftShadows = (kFeatures & kFeatureSoftShadows) != 0;
constant bool kFixedSplits = (kFeatures & kFeatureFixedSplits) != 0;
constant bool kManualBias = (kFeatures & kFeatureManualBias) != 0;
constant bool kHasEnvironment = (kFeatures & kFeatureEnvironment) != 0;
constant bool kAmbientOcclusion = (kFeatures & kFeatureAmbientOcclusion) != 0;
constant bool kTemporal = (kFeatures & kFeatureTemporal) != 0;
constant bool kOverlay = (kFeatures & kFeatureOverlay) != 0;
constant bool kOneTextureSet = (kFeatures & kFeatureOneTextureSet) != 0;
constant bool kHasHistory = (kFeatures & kFeatureHistory) != 0;
constant uint kFilter = (kFeatures & kFeatureFilter) >> kFeatureFilterShift;
constant uint kShow = (kFeatures & kFeatureShow) >> kFeatureShowShift;
constant uint kGridDepth = 1u << ((kFeatures & kFeatureGrid) >> kFeatureGridShift);
constant uint kItemsPerGridRow = kGridWidth * kGridDepth;

constant uint kCacheLine = 64;
constant float kGoldenAngle = 2.39996323;

inline device atomic_uint* atomically(device uint& word) { return reinterpret_cast<device atomic_uint*>(&word); }

inline uint fetchAdd(device uint& word, uint value) {
  return atomic_fetch_add_explicit(atomically(word), value, memory_order_relaxed);
}

inline uint fetchOr(device uint& word, uint bits) {
  return atomic_fetch_or_explicit(atomically(word), bits, memory_order_relaxed);
}

inline uint fetchMax(device uint& word, uint value) {
  return atomic_fetch_max_explicit(atomically(word), value, memory_order_relaxed);
}

// Takes a range of a shared counter, with one atomic operation for the whole SIMD group.
inline uint reserve(device uint& counter, uint count) {
  // An old lavapipe makes each SIMD-group function a loop over the lanes.
  if (kRunsAllBranches) return fetchAdd(counter, count);
  const uint before = simd_prefix_exclusive_sum(count);
  const uint total = simd_sum(count);
  uint first = 0;
  if (simd_is_first()) first = fetchAdd(counter, total);
  return simd_broadcast_first(first) + before;
}

// One bit for each lane. The kernels that use it have at most 32 threads in a group.
inline uint lanesWhere(bool condition) { return uint(simd_vote::vote_t(simd_ballot(condition))); }

// Neighbouring pixels mostly want the same record. Where all lanes do, a CPU loads it once, and does the arithmetic on
// it once. Calls `shared` with the index in that case, and `own` otherwise. Every value that they return costs a merge.
template <class Shared, class Own>
inline auto withIndexOfLanes(uint index, Shared shared, Own own) {
  if (kCpuShortcuts) {
    const uint first = simd_broadcast_first(index);
    if (simd_all(index == first)) return shared(first);
  }
  return own(index);
}

// Without AVX-512, lavapipe loads and stores each component lane by lane, at much the same cost for 64 bits as for 32.
// The record must lie on a multiple of eight bytes.
template <class T>
inline T loadInPairs(device const T& record) {
  if (!kCpuShortcuts) return record;
  T result;
#pragma unroll
  for (uint i = 0; i < sizeof(T) / sizeof(ulong); ++i) {
    const uint2 pair = as_type<uint2>(reinterpret_cast<device const ulong*>(&record)[i]);
    reinterpret_cast<thread uint*>(&result)[2 * i] = pair.x;
    reinterpret_cast<thread uint*>(&result)[2 * i + 1] = pair.y;
  }
  return result;
}

template <class T>
inline void storeInPairs(device T& record, T value) {
  if (!kCpuShortcuts) {
    record = value;
    return;
  }
  thread const uint* words = reinterpret_cast<thread const uint*>(&value);
#pragma unroll
  for (uint i = 0; i < sizeof(T) / sizeof(ulong); ++i) {
    reinterpret_cast<device ulong*>(&record)[i] = as_type<ulong>(uint2(words[2 * i], words[2 * i + 1]));
  }
}

// Makes the list's dispatch cover the items from first up to end.
inline void cover(device WorkList& list, uint first, uint end) {
  const uint rows = (end + kItemsPerGridRow - 1) / kItemsPerGridRow;
  if (rows > (first + kItemsPerGridRow - 1) / kItemsPerGridRow) {
    fetchMax(list.threadgroups[0], kGridWidth);
    fetchMax(list.threadgroups[1], rows);
    fetchMax(list.threadgroups[2], kGridDepth);
  }
}

// Returns the index of the first new item. The caller stores those that are below the capacity.
inline uint append(device WorkList& list, uint count, uint capacity, uint itemsPerGroup = 1) {
  const uint first = reserve(list.count, count);
  cover(list, first / itemsPerGroup, (min(first + count, capacity) + itemsPerGroup - 1) / itemsPerGroup);
  return first;
}

// A thread of a kernel whose threadgroups each take a work item.
struct Worker {
  uint3 group [[threadgroup_position_in_grid]];
  uint index [[thread_index_in_threadgroup]];
  uint simdIndex [[simdgroup_index_in_threadgroup]];
  uint simdLane [[thread_index_in_simdgroup]];
  uint simdWidth [[threads_per_simdgroup]];

  uint item() const { return (group.y * kGridDepth + group.z) * kGridWidth + group.x; }
  // Lavapipe spends three divisions for each thread on the plain index.
  uint lane() const { return kOnCpu ? simdIndex * simdWidth + simdLane : index; }
};

// Blocks are numbered as they lie in memory.
inline uint2 blockOrigin(constant Frame& frame, uint block) {
  const uint side = kPageSize / kBlockSize;
  const uint square = block / (side * side);
  const uint squaresPerRow = frame.stride / kPageSize;
  return uint2(square % squaresPerRow, square / squaresPerRow) * kPageSize +
         uint2(block, block / side) % side * kBlockSize;
}

inline bool isInPicture(constant Frame& frame, uint block) { return all(blockOrigin(frame, block) < frame.size); }

// In the order of blockedIndex().
inline uint2 pixelInBlock(constant Frame& frame, uint block, uint lane) {
  return blockOrigin(frame, block) + uint2(lane % 4 + lane / 32 * 4, lane / 4 % kBlockSize);
}

inline uint pixelIndex(constant Frame& frame, uint2 pixel) { return blockedIndex(frame.stride, pixel); }

// A CPU would wait for each cache line in turn as the lanes reach it. This asks for many at once. The result is zero,
// but a compiler cannot know that: adding it to something keeps the loads.
template <uint kLines>
inline uint prefetch(constant Frame& frame, device const void* first, uint bytesApart = kCacheLine) {
  uint bits = 0;
#pragma unroll
  for (uint i = 0; i < kLines; ++i) bits |= static_cast<device const uint*>(first)[i * (bytesApart / 4)];
  return bits & frame.zero;
}

// Evenly spread between neighbouring pixels and between samples. The factors are the R2 sequence's.
inline float pixelNoise(constant Frame& frame, float2 pixel) {
  return fract(dot(pixel, float2(0.75487767, 0.56984029)) + frame.noiseOffset);
}

// Lavapipe converts floats to integers one lane at a time. Adding a large number leaves the integer in the low bits.
// Past 4 million either way, the result is some number at least that far from zero.
inline int nearestInt(float value) { return as_type<int>(value + 0x1.8p23) - as_type<int>(0x1.8p23); }
inline int2 nearestInt(float2 value) { return {nearestInt(value.x), nearestInt(value.y)}; }
inline int floorToInt(float value) { return nearestInt(floor(value)); }
inline int2 floorToInt(float2 value) { return nearestInt(floor(value)); }

// The library's pack functions, without their conversions.
inline uint packUnorm4x8(float4 value) {
  const float4 scaled = saturate(value) * 255;
  return nearestInt(scaled.x) | nearestInt(scaled.y) << 8 | nearestInt(scaled.z) << 16 | nearestInt(scaled.w) << 24;
}

inline uint packSnorm2x16(float2 value) {
  const int2 scaled = nearestInt(clamp(value, -1.0, 1.0) * 32767);
  return (scaled.x & 0xFFFF) | scaled.y << 16;
}

// And their inverses, without their divisions.
inline float4 unpackUnorm4x8(uint bits) {
  return float4(int4(uint4(bits) >> uint4(0, 8, 16, 24) & 0xFF)) * (1.0 / 255);
}

inline float2 unpackSnorm2x16(uint bits) { return float2(int2(bits << 16, bits) >> 16) * (1.0 / 32767); }

inline float2 unitCircle(float angle) { return float2(cos(angle), sin(angle)); }

inline float2 rotated(float2 point, float2 turn) {
  return float2(point.x * turn.x - point.y * turn.y, point.x * turn.y + point.y * turn.x);
}

// Not of unit length.
inline float3 fromOctahedral(float2 square) {
  const float z = 1 - abs(square.x) - abs(square.y);
  const float fold = max(-z, 0.0);
  return float3(square + select(float2(-fold), float2(fold), square < 0.0), z);
}

// One division, where normalize() costs a CPU three.
inline float3 unit(float3 direction) { return direction * rsqrt(length_squared(direction)); }

inline float3 normalizeOr(float3 direction, float3 fallback) {
  const float squared = length_squared(direction);
  return squared > 1e-36 ? direction * rsqrt(squared) : fallback;
}

// A least-squares fit in the square root, within 0.12 of an 8-bit step. A power costs a CPU five times as much.
inline float3 encodeSrgb(float3 color) {
  const float3 s = sqrt(color);
  const float3 curve = -0.039378 + s * (1.502182 + s * (-1.306524 + s * (1.796126 + s * (-1.375465 + s * 0.42326))));
  return select(curve, 12.92 * color, color <= 0.0031308);
}

// From premultiplied linear light to what an 8-bit picture stores.
inline float4 encodePixel(float4 color) {
  const float3 straight = saturate(color.rgb * (1 / max(color.a, 1e-6)));
  return float4(kShow == kShowColor || kShow == kShowCascades ? encodeSrgb(straight) : straight, color.a);
}
