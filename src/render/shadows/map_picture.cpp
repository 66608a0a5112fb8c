#include "render/shadows/map_picture.h"

#include <algorithm>
#include <map>

#include "render/gpu.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

constexpr uint32_t kSquare = 256;
constexpr size_t kSquaresPerRow = 4;
constexpr size_t kMostSquares = 64;

void drawMap(Image& picture, simd_uint2 corner, std::span<const gpu::Page> pages, std::span<const size_t> own,
             const float* texels) {
  simd_uint2 low = {~0U, ~0U};
  simd_uint2 end = {0, 0};
  std::map<std::pair<uint32_t, uint32_t>, const float*> byPosition;
  for (const size_t i : own) {
    low = simd::min(low, simd_uint2{pages[i].x, pages[i].y});
    end = simd::max(end, simd_uint2{pages[i].x + 1, pages[i].y + 1});
    byPosition[{pages[i].x, pages[i].y}] = texels + i * gpu::kPageTexels;
  }
  const uint32_t side = simd::reduce_max(end - low) * gpu::kPageSize;
  std::vector<float> depths(size_t{kSquare} * kSquare, -1);
  float nearest = 0;
  float farthest = 1;
  for (uint32_t i = 0; i < depths.size(); ++i) {
    const simd_uint2 texel = low * uint32_t{gpu::kPageSize} + simd_uint2{i % kSquare, i / kSquare} * side / kSquare;
    const auto page = byPosition.find({texel.x / gpu::kPageSize, texel.y / gpu::kPageSize});
    if (page == byPosition.end()) continue;
    depths[i] = page->second[texel.y % gpu::kPageSize * gpu::kPageSize + texel.x % gpu::kPageSize];
    nearest = std::max(nearest, depths[i]);
    if (depths[i] > 0) farthest = std::min(farthest, depths[i]);
  }
  for (uint32_t i = 0; i < depths.size(); ++i) {
    const float share = (depths[i] - farthest) / std::max(nearest - farthest, FLT_MIN);
    const float grey = depths[i] < 0 ? 0 : depths[i] == 0 ? 0.12F : 0.25F + 0.75F * share;
    picture.pixels[size_t{corner.y + i / kSquare} * picture.width + corner.x + i % kSquare] = toByte(grey);
  }
}

}  // namespace

Image drawMaps(std::span<const gpu::Page> pages, const float* texels) {
  std::map<uint32_t, std::vector<size_t>> byView;
  for (size_t i = 0; i < pages.size(); ++i) {
    if (pages[i].view != gpu::kNone) byView[pages[i].view].push_back(i);
  }
  while (byView.size() > kMostSquares) byView.erase(std::prev(byView.end()));
  const size_t count = std::max<size_t>(byView.size(), 1);
  Image picture{static_cast<uint32_t>(std::min(count, kSquaresPerRow) * kSquare),
                static_cast<uint32_t>(divideUp(count, kSquaresPerRow) * kSquare),
                1,
                {}};
  picture.pixels.resize(size_t{picture.width} * picture.height);
  uint32_t square = 0;
  for (const auto& [view, own] : byView) {
    const uint32_t perRow = kSquaresPerRow;
    drawMap(picture, simd_uint2{square % perRow, square / perRow} * kSquare, pages, own, texels);
    ++square;
  }
  return picture;
}

}  // namespace gnomon::render
