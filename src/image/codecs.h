// The file formats behind gnomon/image.h.
#pragma once

#include "gnomon/image.h"
#include "image/files.h"

namespace gnomon {

constexpr uint32_t kMaxImageSide = 16384;

struct ImageSize {
  uint64_t width = 0;
  uint64_t height = 0;
};

// Reads only the header. Throws if the format is unknown or the size is over the limit.
ImageSize measureImage(ByteSpan bytes);

void checkImageSize(ImageSize size);

template <class Channel>
Raster<Channel> makeRaster(ImageSize size, uint32_t channels = 4) {
  checkImageSize(size);
  Raster<Channel> raster{static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height), channels, {}};
  const size_t count = size.width * size.height * channels;
  raster.pixels.reserve(count);
  prefault(raster.pixels.data(), count * sizeof(Channel));
  raster.pixels.resize(count);
  return raster;
}

bool isOpaque(const Image& image);

// Each decoder fills an RGBA image of the measured size.
ImageSize measurePng(ByteSpan bytes);
void decodePng(ByteSpan bytes, Image& image);
Bytes encodePng(const Image& image);

ImageSize measureJpeg(ByteSpan bytes);
void decodeJpeg(ByteSpan bytes, Image& image);
Bytes encodeJpeg(const Image& image);

ImageSize measureBmpOrTga(ByteSpan bytes);
void decodeBmpOrTga(ByteSpan bytes, Image& image);

FloatImage decodeRadiance(ByteSpan bytes);

}  // namespace gnomon
