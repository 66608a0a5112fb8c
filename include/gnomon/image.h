// Pictures in memory and in files. Functions throw gnomon::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace gnomon {

// Rows run from top to bottom, with interleaved channels and no padding.
template <class Channel>
struct Raster {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 4;
  std::vector<Channel> pixels;

  const Channel* at(uint32_t x, uint32_t y) const { return &pixels[(size_t{y} * width + x) * channels]; }
};

using Image = Raster<uint8_t>;
using FloatImage = Raster<float>;

// Linear light, with optional planes of the same size for synthetic data.
struct LinearPicture {
  FloatImage color;   // RGBA, premultiplied.
  FloatImage depth;   // Distance along the view axis, in scene units. Infinity where there is no surface.
  FloatImage normal;  // World-space unit XYZ. Zero where there is no surface.
};

// PNG, JPEG, WebP, BMP or TGA, told apart by content, to RGBA.
Image decodeImage(std::span<const std::byte> bytes);
Image readImage(const std::filesystem::path& path);

// Radiance .hdr or OpenEXR, to RGB.
FloatImage readHdrImage(const std::filesystem::path& path);

// Writers are atomic: a failure leaves an earlier file as it was. Several threads may write at once.
// PNG or JPEG, by extension, from 1, 3 or 4 channels. JPEG has no alpha, so it gets a white background.
void writeImage(const std::filesystem::path& path, const Image& image);
void writeExr(const std::filesystem::path& path, const LinearPicture& picture);

}  // namespace gnomon
