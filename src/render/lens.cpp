#include "render/lens.h"

#include <algorithm>

#include "gnomon/error.h"
#include "render/geometry.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

constexpr double kJitterMargin = 2;  // Pixels.
// Reversed float depth loses nothing to a very near plane.
constexpr double kNearShare = 1e-6;

using Corners = std::array<simd_double3, 8>;
using Planes = std::array<simd_double4, 6>;

simd_double4 row(simd_double3 direction, double offset) { return {direction.x, direction.y, direction.z, offset}; }

// Adds the ends of the part of each of a solid's twelve edges that lies inside the planes.
void addClippedEdges(std::vector<simd_double3>& points, const Corners& corners, const Planes& planes) {
  std::array<std::array<double, 6>, 8> heights{};
  for (size_t corner = 0; corner < 8; ++corner) {
    for (size_t i = 0; i < planes.size(); ++i) heights[corner][i] = simd::dot(planes[i], row(corners[corner], 1));
  }
  for (size_t from = 0; from < 8; ++from) {
    for (size_t bit = 1; bit < 8; bit *= 2) {
      if ((from & bit) != 0) continue;
      double first = 0;
      double last = 1;
      for (size_t i = 0; i < planes.size(); ++i) {
        const double a = heights[from][i];
        const double b = heights[from | bit][i];
        if (a < 0) first = std::max(first, b < 0 ? 2 : a / (a - b));
        if (a >= 0 && b < 0) last = std::min(last, a / (a - b));
      }
      if (first > last) continue;
      for (const double share : {first, last})
        points.push_back(corners[from] + (corners[from | bit] - corners[from]) * share);
    }
  }
}

DepthRange depthsOf(std::span<const simd_double3> points, simd_double3 forward) {
  DepthRange range{INFINITY, -INFINITY};
  for (const simd_double3 point : points) {
    range = {std::min(range.nearest, simd::dot(point, forward)), std::max(range.farthest, simd::dot(point, forward))};
  }
  return range;
}

// Slightly enlarged, so that a flat scene has a volume.
Corners cornersFrom(simd_double3 eye, const Bounds& box) {
  const double margin = 1e-4 * simd::length(sizeOf(box)) + 1e-9 * farthestDistance(box, eye);
  const Bounds larger{toVector(toSimd(box.min) - eye - margin), toVector(toSimd(box.max) - eye + margin)};
  Corners corners;
  for (unsigned i = 0; i < 8; ++i) corners[i] = cornerOf(larger, i);
  return corners;
}

void check(const Camera& camera) {
  const double distance = simd::distance(toSimd(camera.target), toSimd(camera.eye));
  if (!std::isfinite(distance) || !std::isfinite(simd::length(toSimd(camera.up)))) {
    throw Error("the camera's eye, target or up is not finite");
  }
  if (distance == 0) throw Error("the camera's eye and target are the same point");
  if (!(camera.orthographicHeight >= 0 && std::isfinite(camera.orthographicHeight))) {
    throw Error("the camera's orthographic height is negative or not finite");
  }
  if (camera.orthographicHeight == 0 && !(camera.verticalFov > 0 && camera.verticalFov < kPi)) {
    throw Error("the camera's field of view is not between 0 and 180 degrees");
  }
  if (!(camera.nearPlane >= 0 && camera.farPlane > camera.nearPlane)) {
    throw Error("the camera's near plane is negative, or not nearer than its far plane");
  }
}

}  // namespace

Axes axesAlong(simd_double3 forward, simd_double3 up) {
  forward = simd::normalize(forward);
  simd_double3 right = simd::cross(forward, up);
  // Looking along up, north is at the top.
  if (!(simd::length(right) > 1e-9 * simd::length(up))) {
    right = simd::cross(forward, std::abs(forward.z) < 0.9 ? simd_double3{0, 0, -1} : simd_double3{0, 1, 0});
  }
  right = simd::normalize(right);
  return {right, simd::cross(forward, right), forward};
}

void setOrigin(gpu::View& view, simd_double3 origin) {
  const SplitPosition parts = split(origin);
  view.originHigh = parts.high;
  view.originLow = parts.low;
}

double farthestDistance(const Bounds& box, simd_double3 point) {
  return simd::length(simd::abs(centerOf(box) - point) + sizeOf(box) / 2);
}

Lens::Lens(const Camera& camera, simd_uint2 pictureSize, const Bounds& scene)
    : eye(toSimd(camera.eye)), perspective(camera.orthographicHeight == 0), size(pictureSize) {
  check(camera);
  axes = axesAlong(toSimd(camera.target) - eye, toSimd(camera.up));
  pixelSize = (perspective ? 2 * std::tan(camera.verticalFov / 2) : camera.orthographicHeight) / size.y;
  const DepthRange occupied = depthsOf(cornersFrom(eye, scene), axes.forward);
  const double least = std::max(kNearShare * farthestDistance(scene, eye), 1e-30);
  if (perspective) {
    clip = {std::max({camera.nearPlane, occupied.nearest / 2, least}), camera.farPlane};
  } else {
    clip = {std::max(camera.nearPlane, occupied.nearest - least), std::min(camera.farPlane, occupied.farthest + least)};
  }
  // The scene lies wholly outside the camera's range, and any empty range shows that.
  if (clip.farthest <= clip.nearest)
    clip = {2 * farthestDistance(scene, eye) + least, 4 * farthestDistance(scene, eye) + 2 * least};
}

Lens Lens::cropped(simd_double2 corner, simd_uint2 croppedSize) const {
  Lens result = *this;
  result.size = croppedSize;
  result.shift += corner + (simd_double(croppedSize) - simd_double(size)) / 2;
  return result;
}

Corners Lens::slice(DepthRange depths) const {
  const simd_double2 half = simd_double(size) / 2 + kJitterMargin;
  Corners corners;
  for (unsigned i = 0; i < 8; ++i) {
    const double depth = (i & 4) != 0 ? depths.farthest : depths.nearest;
    const simd_double2 pixel = shift + simd_double2{(i & 1) != 0 ? half.x : -half.x, (i & 2) != 0 ? half.y : -half.y};
    corners[i] = axes.forward * depth + (axes.right * pixel.x + axes.down * pixel.y) * (pixelSize * wAt(depth));
  }
  return corners;
}

std::vector<simd_double3> Lens::visiblePart(const Bounds& box, DepthRange depths) const {
  const Corners boxCorners = cornersFrom(eye, box);
  depths = {std::max(depths.nearest, clip.nearest),
            std::min({depths.farthest, clip.farthest, depthsOf(boxCorners, axes.forward).farthest})};
  if (depths.nearest > depths.farthest) return {};

  const simd_double2 half = simd_double(size) / 2 + kJitterMargin;
  const simd_double4 w = perspective ? row(axes.forward, 0) : simd_double4{0, 0, 0, 1};
  const simd_double4 x = row(axes.right / pixelSize, 0) - shift.x * w;
  const simd_double4 y = row(axes.down / pixelSize, 0) - shift.y * w;
  const Planes frustum = {half.x * w + x,
                          half.x * w - x,
                          half.y * w + y,
                          half.y * w - y,
                          row(axes.forward, -depths.nearest),
                          row(-axes.forward, depths.farthest)};
  const simd_double3 low = boxCorners.front();
  const simd_double3 high = boxCorners.back();
  const Planes sides = {simd_double4{1, 0, 0, -low.x},  simd_double4{0, 1, 0, -low.y},  simd_double4{0, 0, 1, -low.z},
                        simd_double4{-1, 0, 0, high.x}, simd_double4{0, -1, 0, high.y}, simd_double4{0, 0, -1, high.z}};
  std::vector<simd_double3> points;
  points.reserve(48);
  addClippedEdges(points, boxCorners, frustum);
  addClippedEdges(points, slice(depths), sides);
  return points;
}

DepthRange Lens::visibleDepths(const Bounds& box) const {
  const std::vector<simd_double3> points = visiblePart(box, clip);
  if (points.empty()) return {clip.nearest, 2 * clip.nearest + pixelSize};
  const DepthRange depths = depthsOf(points, axes.forward);
  return {std::max(depths.nearest, clip.nearest), std::max(depths.farthest, clip.nearest)};
}

gpu::View Lens::view() const {
  const simd_double4 w = perspective ? row(axes.forward, 0) : simd_double4{0, 0, 0, 1};
  // Falls from 1 at the near plane to 0 at the far one, also when that is at infinity.
  const simd_double4 toFar = row(-axes.forward / clip.farthest, 1) / (1 - clip.nearest / clip.farthest);
  gpu::View result{};
  result.rows[0] = simd_float(row(axes.right / pixelSize, 0) - shift.x * w);
  result.rows[1] = simd_float(row(axes.down / pixelSize, 0) - shift.y * w);
  result.rows[2] = simd_float(toFar * wAt(clip.nearest));
  result.rows[3] = simd_float(w);
  setOrigin(result, eye);
  result.size = simd_int(size);
  result.texelSize = static_cast<float>(pixelSize);
  return result;
}

void Lens::describe(gpu::Frame& frame) const {
  const simd_double2 corner = shift - simd_double(size) / 2;
  frame.forward = simd_float(axes.forward);
  frame.lateral = simd_float((axes.right * corner.x + axes.down * corner.y) * pixelSize);
  frame.lateralPerX = simd_float(axes.right * pixelSize);
  frame.lateralPerY = simd_float(axes.down * pixelSize);
  const double nearOverFar = clip.nearest / clip.farthest;
  frame.depthToDistance = simd_float(perspective ? simd_double4{0, clip.nearest, 1 - nearOverFar, nearOverFar}
                                                 : simd_double4{clip.nearest - clip.farthest, clip.farthest, 0, 1});
  frame.size = size;
  frame.perspective = perspective ? 1 : 0;
  frame.pixelSize = static_cast<float>(pixelSize);
}

}  // namespace gnomon::render
