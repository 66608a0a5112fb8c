#include "image/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include <array>

#include "image/codecs.h"

namespace gnomon {
namespace {

Imf::Slice sliceOf(const float* first, size_t channels, const Imath::Box2i& window) {
  const size_t step = channels * sizeof(float);
  return Imf::Slice::Make(Imf::FLOAT, first, window, step, step * (window.size().x + 1));
}

}  // namespace

void gnomonDecodeExr(std::string_view bytes, const std::function<FloatImage&(uint64_t, uint64_t)>& allocate) {
  // The library sizes its tables from the header, before we get to see it.
  constexpr int kMaxHeaderSide = 4 * kMaxImageSide;
  Imf::Header::setMaxImageSize(kMaxHeaderSide, kMaxHeaderSide);
  Imf::Header::setMaxTileSize(kMaxImageSide, kMaxImageSide);

  Imf::StdISStream stream;
  stream.str(std::string(bytes));
  Imf::InputFile file(stream);
  if (!file.isComplete()) throw std::runtime_error("it is truncated");
  const Imath::Box2i window = file.header().dataWindow();
  const Imf::ChannelList& channels = file.header().channels();
  const bool grey = channels.findChannel("R") == nullptr;
  if (grey && channels.findChannel("Y") == nullptr) throw std::runtime_error("it has neither RGB nor Y channels");

  FloatImage& image = allocate(window.size().x + 1, window.size().y + 1);
  const std::array names{grey ? "Y" : "R", "G", "B"};
  Imf::FrameBuffer frame;
  for (size_t c = 0; c < names.size(); ++c) frame.insert(names[c], sliceOf(&image.pixels[c], 3, window));
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  for (size_t at = 0; grey && at < image.pixels.size(); at += 3) {
    image.pixels[at + 1] = image.pixels[at + 2] = image.pixels[at];
  }
}

void gnomonEncodeExr(const LinearPicture& picture, std::string& bytes) {
  Imf::Header header(static_cast<int>(picture.color.width), static_cast<int>(picture.color.height));
  header.zipCompressionLevel() = 1;
  Imf::FrameBuffer frame;
  const auto add = [&](const FloatImage& image, std::initializer_list<const char*> names) {
    for (size_t c = 0; !image.pixels.empty() && c < std::min<size_t>(names.size(), image.channels); ++c) {
      header.channels().insert(names.begin()[c], Imf::Channel(Imf::FLOAT));
      frame.insert(names.begin()[c], sliceOf(&image.pixels[c], image.channels, header.dataWindow()));
    }
  };
  add(picture.color, {"R", "G", "B", "A"});
  add(picture.depth, {"Z"});
  add(picture.normal, {"N.X", "N.Y", "N.Z"});

  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // Its destructor writes the table of offsets.
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(picture.color.height));
  }
  bytes = stream.str();
}

}  // namespace gnomon
