#include "render/textures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "image/parallel.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// Staging memory is reused, because touching fresh pages costs more than the copy.
constexpr size_t kCpuBatchBytes = 12 * kMebibyte;
constexpr size_t kGpuBatchBytes = 64 * kMebibyte;

struct Level {
  size_t width, height, offset;
};

// The last two channels of a joined texture are the partner's green and blue.
template <size_t kFirst, size_t kChannels, bool kIsColor>
void pickChannels(const Image& image, const Image& partner, uint8_t* __restrict to) {
  const uint8_t* __restrict from = image.pixels.data();
  const uint8_t* __restrict other = partner.pixels.data();
  const size_t count = size_t{image.width} * image.height;
  for (size_t i = 0; i < count; ++i) {
    for (size_t channel = 0; channel < kChannels; ++channel)
      to[i * kChannels + channel] =
          kIsColor || channel < 2 ? from[4 * i + kFirst + channel] : other[4 * i + channel - 1];
  }
}

// Colours are averaged as light, in fixed point.
struct SrgbTables {
  static constexpr int kOne = 4095;
  std::array<uint16_t, 256> toLinear{};
  std::array<uint8_t, 4 * kOne + 1> fromSumOfFour{};

  SrgbTables() {
    for (size_t i = 0; i < toLinear.size(); ++i) toLinear[i] = std::lrint(kOne * srgbToLinear(i / 255.0F));
    for (size_t i = 0; i < fromSumOfFour.size(); ++i) fromSumOfFour[i] = toByte(linearToSrgb(i / (4.0F * kOne)));
  }
};

template <size_t kChannels, bool kIsColor>
void halveRow(const uint8_t* __restrict upper, const uint8_t* __restrict lower, size_t step, size_t width,
              uint8_t* __restrict to) {
  static const SrgbTables tables;
  const auto& light = tables.toLinear;
  for (size_t x = 0; x < width; ++x) {
#pragma clang loop unroll(full)
    for (size_t channel = 0; channel < kChannels; ++channel) {
      const size_t left = 2 * x * kChannels + channel;
      const std::array<uint8_t, 4> four = {upper[left], upper[left + step], lower[left], lower[left + step]};
      to[x * kChannels + channel] =
          kIsColor && channel < 3
              ? tables.fromSumOfFour[light[four[0]] + light[four[1]] + light[four[2]] + light[four[3]]]
              : (four[0] + four[1] + four[2] + four[3] + 2) >> 2;
    }
  }
}

template <size_t kFirst, size_t kChannels, bool kIsColor = false>
void fillLevels(const Image& image, const Image& partner, std::span<const Level> levels, uint8_t* staging) {
  pickChannels<kFirst, kChannels, kIsColor>(image, partner, staging + levels[0].offset);
  for (size_t i = 1; i < levels.size(); ++i) {
    const Level& from = levels[i - 1];
    const Level& to = levels[i];
    for (size_t y = 0; y < to.height; ++y) {
      const uint8_t* upper = staging + from.offset + 2 * y * from.width * kChannels;
      const uint8_t* lower = from.height > 1 ? upper + from.width * kChannels : upper;
      uint8_t* row = staging + to.offset + y * to.width * kChannels;
      if (from.width > 1) {
        halveRow<kChannels, kIsColor>(upper, lower, kChannels, to.width, row);
      } else {
        halveRow<kChannels, kIsColor>(upper, lower, 0, 1, row);
      }
    }
  }
}

struct LayoutRow {
  MTL::PixelFormat format;
  size_t channels;
  void (*fill)(const Image&, const Image&, std::span<const Level>, uint8_t*);
};

constexpr std::array<LayoutRow, 5> kLayouts{{
    {MTL::PixelFormatRGBA8Unorm_sRGB, 4, fillLevels<0, 4, true>},
    {MTL::PixelFormatRG8Unorm, 2, fillLevels<0, 2>},
    {MTL::PixelFormatRG8Unorm, 2, fillLevels<1, 2>},
    {MTL::PixelFormatR8Unorm, 1, fillLevels<0, 1>},
    {MTL::PixelFormatRGBA8Unorm, 4, fillLevels<0, 4>},
}};

struct Upload {
  const Image* image;
  const Image* partner;
  const LayoutRow* layout;
  Ref<MTL::Texture>* texture;
  std::vector<Level> levels;
};

// Places the levels from `end` onwards, and moves it past them.
std::vector<Level> placeLevels(const Image& image, size_t channels, size_t& end) {
  std::vector<Level> levels(std::bit_width(std::max(image.width, image.height)));
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i] = {std::max(image.width >> i, 1U), std::max(image.height >> i, 1U), end};
    end += roundUp(levels[i].width * levels[i].height * channels, 16);
  }
  return levels;
}

void encodeUpload(const Gpu& gpu, Commands& commands, const Upload& upload, MTL::Buffer* staging) {
  *upload.texture = gpu.newTexture({.format = upload.layout->format,
                                    .width = upload.image->width,
                                    .height = upload.image->height,
                                    .levels = upload.levels.size()});
  for (size_t i = 0; i < upload.levels.size(); ++i) {
    const Level& level = upload.levels[i];
    commands.blit()->copyFromBuffer(staging, level.offset, level.width * upload.layout->channels, 0,
                                    MTL::Size(level.width, level.height, 1), upload.texture->get(), 0, i,
                                    MTL::Origin(0, 0, 0));
  }
}

}  // namespace

void uploadTextures(const Gpu& gpu, Commands& commands, const std::vector<Image>& images, Textures& textures,
                    const std::function<void(int)>& doneWith) {
  const size_t batchBytes = gpu.isCpu() ? kCpuBatchBytes : kGpuBatchBytes;
  // The host fills one while the device reads the other.
  std::array<Ref<MTL::Buffer>, 2> staging;
  std::array<Ref<MTL::CommandBuffer>, 2> readers;
  std::vector<size_t> readsLeft(images.size());
  for (const auto& [key, texture] : textures) {
    ++readsLeft[key.image];
    ++readsLeft[key.partner];
  }
  auto next = textures.begin();
  for (size_t turn = 0; next != textures.end(); turn = 1 - turn) {
    const auto first = next;
    std::vector<Upload> batch;
    size_t bytes = 0;
    for (; next != textures.end(); ++next) {
      const Image& image = images[next->first.image];
      const LayoutRow& layout = kLayouts[static_cast<size_t>(next->first.layout)];
      size_t end = bytes;
      std::vector<Level> levels = placeLevels(image, layout.channels, end);
      if (end > batchBytes && !batch.empty()) break;
      batch.push_back({&image, &images[next->first.partner], &layout, &next->second, std::move(levels)});
      bytes = end;
    }
    if (readers[turn]) waitFor(readers[turn].get());
    gpu.reserve(staging[turn], next == textures.end() ? bytes : std::max(bytes, batchBytes), Memory::Host, "a texture");
    auto* memory = contentsOf<uint8_t>(staging[turn]);
    forEachIndex(batch.size(), 1,
                 [&](size_t i) { batch[i].layout->fill(*batch[i].image, *batch[i].partner, batch[i].levels, memory); });
    for (const Upload& upload : batch) encodeUpload(gpu, commands, upload, staging[turn].get());
    readers[turn] = commands.submit();
    for (auto entry = first; entry != next; ++entry) {
      for (const int image : {entry->first.image, entry->first.partner}) {
        if (--readsLeft[image] == 0) doneWith(image);
      }
    }
  }
  commands.finish();
}

}  // namespace gnomon::render
