#include "gnomon/image.h"

#include <fmt/core.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "image/codecs.h"
#include "image/exr.h"

namespace gnomon {
namespace {

ImageSize measureWebp(ByteSpan bytes) {
  int width = 0;
  int height = 0;
  if (WebPGetInfo(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &width, &height) == 0) {
    throw Error("bad WebP header");
  }
  return {static_cast<uint64_t>(width), static_cast<uint64_t>(height)};
}

void decodeWebp(ByteSpan bytes, Image& image) {
  if (WebPDecodeRGBAInto(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), image.pixels.data(),
                         image.pixels.size(), static_cast<int>(image.width * 4)) == nullptr) {
    throw Error("bad WebP: it is truncated, damaged or animated");
  }
}

template <class Work>
void callOpenExr(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    throw Error("OpenEXR: " + printable(error.what()));
  }
}

FloatImage decodeExr(ByteSpan bytes) {
  FloatImage image;
  const auto allocate = [&](uint64_t width, uint64_t height) -> FloatImage& {
    return image = makeRaster<float>({width, height}, 3);
  };
  callOpenExr([&] { GNOMON_FROM_MODULE("exr", gnomonDecodeExr)(asText(bytes), allocate); });
  return image;
}

struct Decoder {
  std::string_view signature;
  ImageSize (*measure)(ByteSpan);
  void (*decode)(ByteSpan, Image&);
};

constexpr std::array<Decoder, 4> kDecoders{{
    {"\x89PNG", measurePng, decodePng},
    {"\xFF\xD8", measureJpeg, decodeJpeg},
    {"RIFF", measureWebp, decodeWebp},
    {"", measureBmpOrTga, decodeBmpOrTga},  // TGA has no signature.
}};

const Decoder& decoderFor(ByteSpan bytes) {
  return *std::ranges::find_if(kDecoders,
                               [&](const Decoder& decoder) { return asText(bytes).starts_with(decoder.signature); });
}

template <class Channel>
void checkShape(const Raster<Channel>& raster, uint32_t width, uint32_t height,
                std::initializer_list<uint32_t> channels) {
  if (width == 0 || height == 0 || raster.width != width || raster.height != height ||
      std::ranges::count(channels, raster.channels) == 0 ||
      raster.pixels.size() != size_t{width} * height * raster.channels) {
    throw Error(fmt::format("cannot write {} values as {}x{} pixels of {} channels", raster.pixels.size(), width,
                            height, raster.channels));
  }
}

}  // namespace

void checkImageSize(ImageSize size) {
  if (size.width == 0 || size.height == 0 || size.width > kMaxImageSide || size.height > kMaxImageSide) {
    throw Error(fmt::format("the image is {}x{}, and each side must be from 1 to the limit of {}", size.width,
                            size.height, kMaxImageSide));
  }
}

ImageSize measureImage(ByteSpan bytes) {
  const ImageSize size = decoderFor(bytes).measure(bytes);
  checkImageSize(size);
  return size;
}

bool isOpaque(const Image& image) {
  if (image.channels != 4) return true;
  using Pixels = uint8_t __attribute__((vector_size(16)));
  Pixels common = ~Pixels{};
  size_t at = 0;
  for (Pixels next; at + sizeof next <= image.pixels.size(); at += sizeof next) {
    __builtin_memcpy(&next, &image.pixels[at], sizeof next);
    common &= next;
  }
  for (; at < image.pixels.size(); at += 4) common[3] &= image.pixels[at + 3];
  return (common[3] & common[7] & common[11] & common[15]) == 255;
}

Image decodeImage(std::span<const std::byte> bytes) {
  Image image = makeRaster<uint8_t>(measureImage(bytes));
  decoderFor(bytes).decode(bytes, image);
  return image;
}

Image readImage(const std::filesystem::path& path) {
  const Bytes bytes = readFile(path);
  return naming(path.native(), [&] { return decodeImage(bytes); });
}

FloatImage readHdrImage(const std::filesystem::path& path) {
  const Bytes bytes = readFile(path);
  return naming(path.native(), [&] {
    const bool radiance = asText(bytes).starts_with("#?");
    if (!radiance && !asText(bytes).starts_with("v/1\x01")) throw Error("not a Radiance .hdr or OpenEXR image");
    FloatImage image = radiance ? decodeRadiance(bytes) : decodeExr(bytes);
    // A sun often overflows a half, and resampling leaves negative fringes. Either would spoil all lighting.
    constexpr float kLargestHalf = 65504;
    for (float& value : image.pixels) value = value > 0 ? (std::isinf(value) ? kLargestHalf : value) : 0;
    return image;
  });
}

void writeImage(const std::filesystem::path& path, const Image& image) {
  writeFileAtomically(path, naming(path.native(), [&] {
                        checkShape(image, image.width, image.height, {1, 3, 4});
                        const std::string extension = lowerCase(path.extension().native());
                        if (extension == ".png") return encodePng(image);
                        if (extension == ".jpg" || extension == ".jpeg") return encodeJpeg(image);
                        throw Error("the name must end in .png, .jpg or .jpeg");
                      }));
}

void writeExr(const std::filesystem::path& path, const LinearPicture& picture) {
  std::string encoded;
  naming(path.native(), [&] {
    const FloatImage& color = picture.color;
    checkShape(color, color.width, color.height, {3, 4});
    if (!picture.depth.pixels.empty()) checkShape(picture.depth, color.width, color.height, {1});
    if (!picture.normal.pixels.empty()) checkShape(picture.normal, color.width, color.height, {3, 4});
    callOpenExr([&] { GNOMON_FROM_MODULE("exr", gnomonEncodeExr)(picture, encoded); });
  });
  writeFileAtomically(path, std::as_bytes(std::span(encoded)));
}

}  // namespace gnomon
