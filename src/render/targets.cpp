#include "render/targets.h"

#include <algorithm>

namespace gnomon::render {
namespace {

// At 16 bytes a pixel, this is the 128 MiB that Vulkan guarantees for a buffer. It holds 4K.
constexpr size_t kMostTilePixels = size_t{1} << 23;
// With this, a sun's map stays inside the rasteriser's guard band.
constexpr uint32_t kLongestTileSide = 4096;

}  // namespace

simd_uint2 Targets::tileFor(simd_uint2 pictureSize) {
  const auto evenly = [](size_t length, size_t most) {
    return static_cast<uint32_t>(divideUp(length, divideUp(length, most)));
  };
  const uint32_t width = evenly(pictureSize.x, kLongestTileSide);
  const size_t rows = kMostTilePixels / roundUp(width, gpu::kPageSize) / gpu::kPageSize * gpu::kPageSize;
  return {width, evenly(pictureSize.y, std::min<size_t>(rows, kLongestTileSide))};
}

void Targets::resize(simd_uint2 size) {
  size_ = size;
  gpu_.reserve(receivers_, paddedPixels() * sizeof(simd_uint2), Memory::Device, "the picture's depths");
}

}  // namespace gnomon::render
