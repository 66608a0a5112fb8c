// Averages samples, or blends frames over time, and encodes the picture.
#include "receiver.h"

// History that no neighbour resembles belongs to something that has moved away, and would leave a trail.
static float4 clampToNeighbours(float4 history, texture2d<float> source, int2 pixel, int2 size) {
  float4 low = HALF_MAX;
  float4 high = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const float4 neighbour = source.read(uint2(clamp(pixel + int2(x, y), int2(0), size - 1)));
      low = min(low, neighbour);
      high = max(high, neighbour);
    }
  }
  return clamp(history, low, high);
}

// Catmull-Rom from nine bilinear samples. A bilinear one alone would blur a little more with every frame of motion.
static float4 sampleSharply(texture2d<float> image, float2 position, float2 size) {
  constexpr sampler bilinear(filter::linear, address::clamp_to_edge);
  const float2 centre = floor(position - 0.5) + 0.5;
  const float2 t = position - centre;
  const float2 before = -0.5 * t * (1 - t) * (1 - t);
  const float2 after = -0.5 * t * t * (1 - t);
  const float2 middle = 1 - before - after;
  const float2 next = t * (0.5 + t * (2 - 1.5 * t));
  const float2 weights[3] = {before, middle, after};
  const float2 offsets[3] = {float2(-1), next / middle, float2(2)};
  float4 sum = 0;
#pragma unroll
  for (int y = 0; y < 3; ++y) {
#pragma unroll
    for (int x = 0; x < 3; ++x) {
      const float2 uv = (centre + float2(offsets[x].x, offsets[y].y)) / size;
      sum += image.sample(bilinear, uv, level(0)) * (weights[x].x * weights[y].y);
    }
  }
  return sum;
}

// Where the surface in this pixel was in the last frame. z is not positive when it was behind the camera.
static float3 previousPosition(constant Frame& frame, constant Resolve& resolve, float2 centre, float depth) {
  const float4 point =
      depth > 0 ? float4(traceTo(frame, centre, depth).position, 1) : float4(directionThrough(frame, centre), 0);
  const float w = dot(resolve.toPrevious[2], point);
  return float3(float2(dot(resolve.toPrevious[0], point), dot(resolve.toPrevious[1], point)) / w - resolve.jitter, w);
}

[[max_total_threads_per_threadgroup(64)]]
kernel void resolvePixels(constant Frame& frame [[buffer(kSlotFrame)]], constant Resolve& resolve [[buffer(kSlotPass)]],
                          device const uint2* receivers [[buffer(kSlotReceivers)]],
                          texture2d<float> source [[texture(kSlotSource)]],
                          texture2d<float> history [[texture(kSlotHistory)]],
                          texture2d<float, access::write> nextHistory [[texture(kSlotNextHistory)]],
                          texture2d<float, access::write> target [[texture(kSlotTarget)]], Worker worker) {
  const uint2 pixel = pixelInBlock(frame, worker.item(), worker.lane());
  if (any(pixel >= frame.size)) return;
  float4 color = source.read(pixel);
  if (kHasHistory && resolve.weight < 1) {
    float4 past = color;
    if (kTemporal) {
      const float2 size = float2(frame.size);
      const float depth = as_type<float>(receivers[pixelIndex(frame, pixel)].y);
      const float3 previous = previousPosition(frame, resolve, float2(pixel) + 0.5, depth);
      if (previous.z > 0 && all(previous.xy > 0.0 && previous.xy < size)) {
        past = clampToNeighbours(sampleSharply(history, previous.xy, size), source, int2(pixel), int2(frame.size));
      }
    } else {
      past = history.read(pixel);
    }
    color = mix(past, color, resolve.weight);
  }
  if (kHasHistory) nextHistory.write(color, pixel);
  target.write(encodePixel(color), pixel);
}
