// BMP and TGA, which OBJ and FBX models often use, and Radiance.
#include <algorithm>
#include <cstring>

#include "image/codecs.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>

namespace gnomon {
namespace {

// stb_image takes what lies past the end for zeros. Feeding it through callbacks shows when it has done so.
struct Source {
  ByteSpan rest;
  bool overran = false;

  static int read(void* user, char* data, int size) {
    auto& source = *static_cast<Source*>(user);
    const size_t count = std::min<size_t>(size, source.rest.size());
    constexpr size_t kReadAhead = sizeof(stbi__context::buffer_start);
    source.overran |= count == 0 || (count < static_cast<size_t>(size) && size != kReadAhead);
    std::copy_n(asText(source.rest).begin(), count, data);
    source.rest = source.rest.subspan(count);
    if (!source.overran) return static_cast<int>(count);
    // Zeros would be empty runs, which the Radiance decoder goes on reading for ever.
    std::memset(data + count, 0xFF, size - count);
    return size;
  }

  static void skip(void* user, int count) {
    ByteSpan& rest = static_cast<Source*>(user)->rest;
    rest = rest.subspan(std::min<size_t>(count, rest.size()));
  }

  static int ended(void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; }
};

constexpr stbi_io_callbacks kCallbacks{Source::read, Source::skip, Source::ended};

ImageSize measure(ByteSpan bytes, const char* complaint) {
  int width = 0;
  int height = 0;
  const int size = static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX));
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), size, &width, &height, nullptr) == 0) {
    throw Error(complaint);
  }
  // A BMP that runs from top to bottom has a negative height.
  const ImageSize measured{static_cast<uint32_t>(width), static_cast<uint64_t>(std::abs(int64_t{height}))};
  // No run of these formats packs more than 128 pixels into a byte, so a false size is seen before any work.
  if (measured.width * measured.height > bytes.size() * 128) throw Error("the image is truncated");
  return measured;
}

template <class Channel, class Load>
void decode(ByteSpan bytes, Raster<Channel>& image, Load load) {
  Source source{bytes};
  int width = 0;
  int height = 0;
  const std::unique_ptr<Channel, decltype(&stbi_image_free)> pixels(
      load(&kCallbacks, &source, &width, &height, nullptr, image.channels), stbi_image_free);
  if (source.overran) throw Error("the image is truncated");
  if (!pixels || static_cast<size_t>(width) * height * image.channels != image.pixels.size()) {
    const char* reason = stbi_failure_reason();
    throw Error(std::string("bad image: ") + (reason != nullptr ? reason : "it is damaged"));
  }
  std::copy_n(pixels.get(), image.pixels.size(), image.pixels.begin());
}

}  // namespace

ImageSize measureBmpOrTga(ByteSpan bytes) { return measure(bytes, "not a PNG, JPEG, WebP, BMP or TGA image"); }

void decodeBmpOrTga(ByteSpan bytes, Image& image) { decode(bytes, image, stbi_load_from_callbacks); }

FloatImage decodeRadiance(ByteSpan bytes) {
  FloatImage image = makeRaster<float>(measure(bytes, "bad Radiance header: it must be RGBE, in the order -Y +X"), 3);
  decode(bytes, image, stbi_loadf_from_callbacks);
  return image;
}

}  // namespace gnomon
