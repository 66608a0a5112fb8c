// libspng reads. Writing is our own, in strips of rows that are packed side by side.
#include <endian.h>
#include <libdeflate.h>
#include <spng.h>

#include <array>
#include <cstring>

#include "image/codecs.h"
#include "image/deflate.h"
#include "image/parallel.h"

namespace gnomon {
namespace {

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

void check(int status) {
  if (status == SPNG_IO_EOF) throw Error("the PNG is truncated");
  if (status != SPNG_OK) throw Error(std::string("bad PNG: ") + spng_strerror(status));
}

Context openPng(ByteSpan bytes) {
  Context context(spng_ctx_new(0), spng_ctx_free);
  if (!context) throw std::bad_alloc();
  constexpr size_t kMaxMetadataBytes = size_t{64} << 20;
  check(spng_set_chunk_limits(context.get(), kMaxMetadataBytes, kMaxMetadataBytes));
  check(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  return context;
}

// Each byte less Paeth's guess at it. Both rows have a pixel of zeros before them.
void filterRow(const uint8_t* row, const uint8_t* above, size_t size, size_t channels, uint8_t* out) {
  using Lanes = uint8_t __attribute__((ext_vector_type(16)));
  const auto load = [](const uint8_t* at) {
    Lanes lanes;
    std::memcpy(&lanes, at, sizeof lanes);
    return lanes;
  };
  const auto distance = [](Lanes x, Lanes y) -> Lanes {
    return __builtin_elementwise_max(x, y) - __builtin_elementwise_min(x, y);
  };
  for (size_t i = 0; i < size; i += sizeof(Lanes)) {
    const Lanes left = load(row + i - channels);
    const Lanes up = load(above + i);
    const Lanes corner = load(above + i - channels);
    const Lanes toLeft = distance(up, corner);
    const Lanes toUp = distance(left, corner);
    // Where both lie to one side of the corner, the distance to it is their sum, which never wins.
    const Lanes toCorner = (up > corner) == (left > corner) ? ~Lanes{} : distance(toLeft, toUp);
    const Lanes guess = toLeft <= __builtin_elementwise_min(toUp, toCorner) ? left : (toUp <= toCorner ? up : corner);
    const Lanes difference = load(row + i) - guess;
    std::memcpy(out + i, &difference, sizeof difference);
  }
}

struct Strip {
  Bytes packed;
  size_t size = 0;  // Before packing.
  uint32_t adler = 0;
};

Strip encodeStrip(const Image& image, uint32_t channels, uint32_t firstRow, uint32_t rows) {
  constexpr uint8_t kFilterPaeth = 4;
  constexpr size_t kMargin = 16;
  const size_t rowSize = size_t{image.width} * channels;
  std::vector<uint8_t> row(rowSize + 2 * kMargin);
  std::vector<uint8_t> above = row;
  const auto fetch = [&](uint32_t y) {
    std::swap(row, above);
    const uint8_t* in = image.at(0, y);
    uint8_t* out = &row[kMargin];
    if (channels == image.channels) return void(std::memcpy(out, in, rowSize));
#pragma unroll 8
    for (size_t x = 0, width = image.width; x < width; ++x) std::memcpy(out + x * 3, in + x * 4, 4);
  };

  const size_t size = (rowSize + 1) * rows;
  const Bytes storage(size + kMargin);
  auto* filtered = reinterpret_cast<uint8_t*>(storage.data());
  if (firstRow > 0) fetch(firstRow - 1);
  for (uint32_t y = 0; y < rows; ++y) {
    fetch(firstRow + y);
    uint8_t* out = filtered + (rowSize + 1) * y;
    *out = kFilterPaeth;
    filterRow(&row[kMargin], &above[kMargin], rowSize, channels, out + 1);
  }
  return {deflatePiece({filtered, size}), size, libdeflate_adler32(1, filtered, size)};
}

uint32_t adlerOf(const std::vector<Strip>& strips) {
  constexpr uint64_t kModulus = 65521;
  uint64_t sum = 1;
  uint64_t sumOfSums = 0;
  for (const Strip& strip : strips) {
    sumOfSums = (sumOfSums + (strip.adler >> 16) + strip.size * (sum + kModulus - 1)) % kModulus;
    sum = (sum + (strip.adler & 0xFFFF) + kModulus - 1) % kModulus;
  }
  return sumOfSums << 16 | sum;
}

class ChunkWriter {
 public:
  explicit ChunkWriter(size_t capacity) : file_(capacity) { append("\x89PNG\r\n\x1A\n", 8); }

  void chunk(const char* type, ByteSpan contents) {
    appendWord(contents.size());
    const size_t start = size_;
    append(type, 4);
    if (!contents.empty()) append(contents.data(), contents.size());
    appendWord(libdeflate_crc32(0, file_.data() + start, size_ - start));
  }

  Bytes finish() const { return file_.slice(0, size_); }

 private:
  void append(const void* data, size_t size) {
    std::memcpy(file_.data() + size_, data, size);
    size_ += size;
  }

  void appendWord(uint32_t word) {
    word = htobe32(word);
    append(&word, sizeof word);
  }

  Bytes file_;
  size_t size_ = 0;
};

}  // namespace

ImageSize measurePng(ByteSpan bytes) {
  spng_ihdr header{};
  check(spng_get_ihdr(openPng(bytes).get(), &header));
  return {header.width, header.height};
}

void decodePng(ByteSpan bytes, Image& image) {
  check(spng_decode_image(openPng(bytes).get(), image.pixels.data(), image.pixels.size(), SPNG_FMT_RGBA8,
                          SPNG_DECODE_TRNS));
}

Bytes encodePng(const Image& image) {
  const uint32_t channels = image.channels == 4 && isOpaque(image) ? 3 : image.channels;
  constexpr size_t kStripBytes = 120'000;  // Stays in the cache, and under the size at which malloc maps fresh pages.
  const auto rows = static_cast<uint32_t>(std::max<size_t>(kStripBytes / image.width / channels, 1));
  std::vector<Strip> strips((image.height + rows - 1) / rows);
  forEachIndex(strips.size(), 1, [&](size_t i) {
    strips[i] = encodeStrip(image, channels, i * rows, std::min<uint32_t>(rows, image.height - i * rows));
  });

  constexpr std::array<uint8_t, 5> kColorTypes{0, SPNG_COLOR_TYPE_GRAYSCALE, 0, SPNG_COLOR_TYPE_TRUECOLOR,
                                               SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  const struct [[gnu::packed]] {
    uint32_t width, height;
    uint8_t depth, colorType, compression = 0, filter = 0, interlace = 0;
  } header{htobe32(image.width), htobe32(image.height), 8, kColorTypes[channels]};

  constexpr size_t kFraming = 64;
  size_t capacity = 2 * kFraming;
  for (const Strip& strip : strips) capacity += strip.packed.size() + kFraming;
  ChunkWriter writer(capacity);
  writer.chunk("IHDR", std::as_bytes(std::span(&header, 1)));
  constexpr std::array<uint8_t, 2> kZlibHeader{0x78, 0x01};
  writer.chunk("IDAT", std::as_bytes(std::span(kZlibHeader)));
  for (const Strip& strip : strips) writer.chunk("IDAT", strip.packed);
  const struct [[gnu::packed]] {
    uint16_t emptyLastBlock;
    uint32_t adler;
  } trailer{0b011, htobe32(adlerOf(strips))};
  writer.chunk("IDAT", std::as_bytes(std::span(&trailer, 1)));
  writer.chunk("IEND", {});
  return writer.finish();
}

}  // namespace gnomon
