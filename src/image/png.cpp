// libspng reads. Writing goes straight to libdeflate, which is several times faster than libspng's zlib.
#include <endian.h>
#include <libdeflate.h>
#include <spng.h>

#include <array>
#include <cstring>

#include "image/codecs.h"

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

// Every row takes the "up" filter: it vectorises, and on rendered pictures it packs about as well as Paeth.
Bytes filterRows(const Image& image, uint32_t channels) {
  constexpr uint8_t kFilterUp = 2;
  const size_t inputRow = size_t{image.width} * image.channels;
  const size_t outputRow = size_t{image.width} * channels;
  const Bytes filtered((outputRow + 1) * image.height + 1);  // Packing writes one byte too many.
  prefault(filtered.data(), filtered.size());
  const std::vector<uint8_t> zeros(inputRow);
  std::vector<uint8_t> difference(inputRow);

  auto* out = reinterpret_cast<uint8_t*>(filtered.data());
  for (uint32_t y = 0; y < image.height; ++y, out += outputRow) {
    *out++ = kFilterUp;
    const uint8_t* row = image.at(0, y);
    const uint8_t* above = y > 0 ? image.at(0, y - 1) : zeros.data();
    uint8_t* target = channels == image.channels ? out : difference.data();
    for (size_t i = 0; i < inputRow; ++i) target[i] = row[i] - above[i];
    if (target == out) continue;
    for (size_t x = 0, width = image.width; x < width; ++x) std::memcpy(out + x * 3, target + x * 4, 4);
  }
  return filtered.slice(0, filtered.size() - 1);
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

Bytes compress(const Bytes& data) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const Bytes packed(libdeflate_zlib_compress_bound(compressor.get(), data.size()));
  return packed.slice(
      0, libdeflate_zlib_compress(compressor.get(), data.data(), data.size(), packed.data(), packed.size()));
}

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
  const Bytes packed = compress(filterRows(image, channels));

  constexpr std::array<uint8_t, 5> kColorTypes{0, SPNG_COLOR_TYPE_GRAYSCALE, 0, SPNG_COLOR_TYPE_TRUECOLOR,
                                               SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  const struct [[gnu::packed]] {
    uint32_t width, height;
    uint8_t depth, colorType, compression = 0, filter = 0, interlace = 0;
  } header{htobe32(image.width), htobe32(image.height), 8, kColorTypes[channels]};

  constexpr size_t kFraming = 64;
  ChunkWriter writer(packed.size() + kFraming);
  writer.chunk("IHDR", std::as_bytes(std::span(&header, 1)));
  writer.chunk("IDAT", packed);
  writer.chunk("IEND", {});
  return writer.finish();
}

}  // namespace gnomon
