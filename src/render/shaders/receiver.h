// What shadows need to know about the surface in a pixel: its position and its plane.
#pragma once

#include "common.h"

struct PixelRay {
  float3 position;
  float3 direction;  // Advances one unit of view depth.
  float viewDepth;
  float w;
};

inline float3 lateralAt(constant Frame& frame, float2 pixel) {
  return frame.lateral + pixel.x * frame.lateralPerX + pixel.y * frame.lateralPerY;
}

inline float3 directionThrough(constant Frame& frame, float2 pixel) {
  return frame.forward + lateralAt(frame, pixel) * frame.perspective;
}

// Pixel centres are at halves.
inline PixelRay traceTo(constant Frame& frame, float2 pixel, float depth) {
  const float viewDepth = viewDepthOf(frame.depthToDistance, depth);
  const float w = frame.perspective != 0 ? viewDepth : 1.0;
  return {frame.forward * viewDepth + lateralAt(frame, pixel) * w, directionThrough(frame, pixel), viewDepth, w};
}

// How far the hit moves along a plane when the ray moves by one pixel.
inline float3 stepOnPlane(PixelRay ray, float3 normal, float3 lateralStep) {
  const float facing = dot(normal, ray.direction);
  const float safeFacing = facing < 0 ? min(facing, -1e-4) : max(facing, 1e-4);
  return ray.w * (lateralStep - ray.direction * (dot(normal, lateralStep) * (1 / safeFacing)));
}

struct Receiver {
  PixelRay ray;
  float3 normal;  // Of the triangle, towards the camera.
  float pixelSize;
  float refinement;  // How much finer than a pixel its texels may get.
  bool simplified;   // A shadow map may hold another level of detail than the picture.
  bool closed;
};

// Features up to this size get no finer texels.
constant float kUnrefinedPixels = 48;

// A receiver is stored as this word and the bits of its depth.
inline uint2 packReceiver(constant Frame& frame, PixelRay ray, float depth, float3 normal, InstanceRecord instance) {
  const float pixelSize = ray.w * frame.pixelSize;
  const uint2 square = uint2(nearestInt(toOctahedral(normal) * 2047) + 2047);
  // Small curved things turn away from the light everywhere. Refining for them would cost many pages and show nothing.
  const uint refinement = floorToInt(
      63 * saturate((sqrt(instance.featureSize / (kUnrefinedPixels * pixelSize)) - 1) / (kMostRefinement - 1)));
  const uint simplified = instance.firstLodError <= 4 * kLodTolerance * pixelSize;
  const uint closed = (instance.flags & kClosed) != 0;
  return uint2(square.x | square.y << 12 | refinement << 24 | simplified << 30 | closed << 31, as_type<uint>(depth));
}

inline bool isEmpty(uint2 packed) { return packed.y == 0; }

inline Receiver unpackReceiver(constant Frame& frame, float2 pixel, uint2 packed) {
  Receiver receiver;
  receiver.ray = traceTo(frame, pixel, as_type<float>(packed.y));
  const int2 square = int2(packed.x & 0xFFF, (packed.x >> 12) & 0xFFF) - 2047;
  receiver.normal = unit(fromOctahedral(float2(square) * (1.0 / 2047)));
  receiver.pixelSize = receiver.ray.w * frame.pixelSize;
  receiver.refinement = 1 + float(int(packed.x >> 24) & 63) * ((kMostRefinement - 1) / 63);
  receiver.simplified = (packed.x & (1u << 30)) != 0;
  receiver.closed = (packed.x & (1u << 31)) != 0;
  return receiver;
}
