#include <turbojpeg.h>

#include "image/codecs.h"

namespace gnomon {
namespace {

class Codec {
 public:
  explicit Codec(tjhandle handle) : handle_(handle, tjDestroy) {
    if (!handle_) throw std::bad_alloc();
  }

  operator tjhandle() const { return handle_.get(); }

  // Many good files draw a warning, about stray bytes for one. Only those that mean lost pixels count.
  void check(int status) const {
    if (status == 0) return;
    const bool warning = tjGetErrorCode(*this) == TJERR_WARNING;
    const std::string message = tjGetErrorStr2(*this);
    if (lowerCase(message).contains("premature end")) throw Error("the JPEG is truncated");
    if (!warning) throw Error("bad JPEG: " + printable(message));
  }

 private:
  std::unique_ptr<void, decltype(&tjDestroy)> handle_;
};

struct Header {
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colorSpace = 0;
};

Header readHeader(const Codec& codec, ByteSpan bytes) {
  Header header;
  codec.check(tjDecompressHeader3(codec, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &header.width,
                                  &header.height, &header.subsampling, &header.colorSpace));
  return header;
}

Image overWhite(Image image) {
  for (size_t at = 0; at < image.pixels.size(); at += 4) {
    uint8_t* pixel = &image.pixels[at];
    for (int c = 0; c < 3; ++c) pixel[c] = 255 - ((255 - pixel[c]) * pixel[3] + 127) / 255;
  }
  return image;
}

}  // namespace

ImageSize measureJpeg(ByteSpan bytes) {
  const Header header = readHeader(Codec(tjInitDecompress()), bytes);
  return {static_cast<uint64_t>(header.width), static_cast<uint64_t>(header.height)};
}

void decodeJpeg(ByteSpan bytes, Image& image) {
  const Codec codec(tjInitDecompress());
  const Header header = readHeader(codec, bytes);
  const bool inks = header.colorSpace == TJCS_CMYK || header.colorSpace == TJCS_YCCK;
  codec.check(tjDecompress2(codec, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), image.pixels.data(),
                            header.width, 0, header.height, inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS));
  if (!inks) return;
  for (size_t at = 0; at < image.pixels.size(); at += 4) {  // The inks are stored inverted.
    uint8_t* pixel = &image.pixels[at];
    for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * pixel[3] + 127) / 255;
    pixel[3] = 255;
  }
}

Bytes encodeJpeg(const Image& image) {
  constexpr int kQuality = 93;
  const Image flattened = isOpaque(image) ? Image{} : overWhite(image);
  const Image& source = flattened.pixels.empty() ? image : flattened;
  const int format = image.channels == 1 ? TJPF_GRAY : (image.channels == 3 ? TJPF_RGB : TJPF_RGBX);
  const int subsampling = image.channels == 1 ? TJSAMP_GRAY : TJSAMP_444;

  const Codec codec(tjInitCompress());
  const Bytes file(tjBufSize(image.width, image.height, subsampling));
  auto* out = reinterpret_cast<uint8_t*>(file.data());
  unsigned long size = file.size();
  codec.check(tjCompress2(codec, source.pixels.data(), image.width, 0, image.height, format, &out, &size, subsampling,
                          kQuality, TJFLAG_NOREALLOC));
  return file.slice(0, size);
}

}  // namespace gnomon
