#include "render/mask_atlas.h"

#include <algorithm>

#include "image/parallel.h"

namespace gnomon::render {
namespace {

constexpr size_t kRowsPerTask = 64;

AlphaRange alphaRangeOf(const Image& image) {
  uint8_t least = 255;
  uint8_t most = 0;
  for (size_t i = 3; i < image.pixels.size(); i += 4) {
    least = std::min(least, image.pixels[i]);
    most = std::max(most, image.pixels[i]);
  }
  return {least / 255.0F, most / 255.0F};
}

// The texels before and after a line of the grid.
std::pair<uint32_t, uint32_t> beside(uint32_t line, uint32_t size, bool repeats) {
  if (line > 0 && line < size) return {line - 1, line};
  if (repeats) return {size - 1, 0};
  return {std::min(line, size - 1), std::min(line, size - 1)};
}

}  // namespace

MaskAtlas::Entry MaskAtlas::add(const Scene& scene, const TextureRef& texture) {
  if (texture.image < 0) return {};
  const Image& image = scene.images[texture.image];
  const auto [entry, isNew] =
      entries_.try_emplace({&image, texture.wrapU == Wrap::Repeat, texture.wrapV == Wrap::Repeat});
  if (const AlphaRange alpha = isNew ? alphaRangeOf(image) : AlphaRange{}; alpha.least < 1) {
    entry->second = {static_cast<uint32_t>(quads_), simd_float(simd_uint2{image.width, image.height}), alpha};
    quads_ += (size_t{image.width} + 1) * (image.height + 1);
  }
  return entry->second;
}

Ref<MTL::Buffer> MaskAtlas::upload(const Gpu& gpu) const {
  Ref<MTL::Buffer> buffer = gpu.newBuffer(quads_ * sizeof(uint32_t), Memory::HostWrites, "the alpha masks");
  auto* quads = contentsOf<uint32_t>(buffer);
  std::fill_n(quads, kOpaqueQuads, ~0U);
  for (const auto& [key, entry] : entries_) {
    if (entry.first == 0) continue;
    const auto [image, repeatsU, repeatsV] = key;
    forEachIndex(image->height + 1, kRowsPerTask, [&](size_t y) {
      const auto [above, below] = beside(y, image->height, repeatsV);
      const uint8_t* upper = image->at(0, above) + 3;
      const uint8_t* lower = image->at(0, below) + 3;
      uint32_t* row = quads + entry.first + y * (image->width + 1);
      for (uint32_t x = 0; x <= image->width; ++x) {
        const auto [left, right] = beside(x, image->width, repeatsU);
        row[x] = upper[4 * left] | upper[4 * right] << 8 | lower[4 * left] << 16 | uint32_t{lower[4 * right]} << 24;
      }
    });
  }
  return buffer;
}

}  // namespace gnomon::render
