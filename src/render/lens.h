// The camera's projection for one picture or tile, and the part of the scene that it sees.
#pragma once

#include <span>
#include <vector>

#include "gnomon/scene.h"
#include "render/shaders/types.h"

namespace gnomon::render {

// Right x down = forward, as in every view.
struct Axes {
  simd_double3 right, down, forward;
};

// With down as near to -up as it can be.
Axes axesAlong(simd_double3 forward, simd_double3 up);

// The origin of the view, as the shaders take it.
void setOrigin(gpu::View& view, simd_double3 origin);

struct DepthRange {
  double nearest = 0, farthest = 0;
};

// Points are in frame space, whose origin is the eye.
struct Lens {
  Lens() = default;
  Lens(const Camera& camera, simd_uint2 pictureSize, const Bounds& scene);

  // The same camera, for a rectangle of its picture. The corner may lie between pixels.
  Lens cropped(simd_double2 corner, simd_uint2 croppedSize) const;

  double wAt(double viewDepth) const { return perspective ? viewDepth : 1; }
  // The corners of the frustum between two view depths, with a margin for jitter. Bit 0 of the index picks the right
  // side, bit 1 the bottom and bit 2 the far end.
  std::array<simd_double3, 8> slice(DepthRange depths) const;
  // The vertices of the part of the box that lies in a slice. Empty when they do not meet.
  std::vector<simd_double3> visiblePart(const Bounds& box, DepthRange depths) const;
  DepthRange visibleDepths(const Bounds& box) const;

  gpu::View view() const;
  void describe(gpu::Frame& frame) const;

  simd_double3 eye{};
  Axes axes{};
  bool perspective = true;
  double pixelSize = 1;  // At w = 1.
  DepthRange clip;
  simd_uint2 size{};
  simd_double2 shift{};  // From the view axis to the centre of the rectangle, in pixels.
};

// From a point to the farthest corner of a box.
double farthestDistance(const Bounds& box, simd_double3 point);

}  // namespace gnomon::render
