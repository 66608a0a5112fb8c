#include "window/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "gnomon/error.h"
#include "gnomon/image.h"
#include "scene/math.h"
#include "window/fail.h"

namespace gnomon::window {
namespace {

struct DisplayFormat {
  MTL::PixelFormat format;
  unsigned bits;  // Of each colour. 16 is a half.
  bool blueFirst;

  size_t pixelBytes() const { return bits == 16 ? 8 : 4; }

  // A display shows the stored values as they are, whether or not the format calls them sRGB. Halves are linear.
  uint8_t shown(uint64_t pixel, unsigned channel) const {
    const unsigned most = (1U << bits) - 1, stored = pixel >> bits * (blueFirst ? 2 - channel : channel) & most;
    if (bits == 8) return stored;
    return toByte(bits == 16 ? linearToSrgb(std::bit_cast<_Float16>(uint16_t(stored))) : float(stored) / most);
  }
};

constexpr std::array<DisplayFormat, 7> kFormats{{
    {MTL::PixelFormatBGRA8Unorm, 8, true},
    {MTL::PixelFormatBGRA8Unorm_sRGB, 8, true},
    {MTL::PixelFormatRGBA8Unorm, 8, false},
    {MTL::PixelFormatRGBA8Unorm_sRGB, 8, false},
    {MTL::PixelFormatBGR10A2Unorm, 10, true},
    {MTL::PixelFormatRGB10A2Unorm, 10, false},
    {MTL::PixelFormatRGBA16Float, 16, false},
}};

Image asShown(MTL::Texture* texture) {
  const DisplayFormat format = *std::ranges::find(kFormats, texture->pixelFormat(), &DisplayFormat::format);
  const size_t width = texture->width(), height = texture->height(), rowBytes = width * format.pixelBytes();
  // Each pixel is read as eight bytes.
  const auto buffer =
      NS::TransferPtr(texture->device()->newBuffer(rowBytes * height + 4, MTL::ResourceStorageModeShared));
  if (!buffer) throw Error("no memory to read a frame back");
  const auto queue = NS::TransferPtr(texture->device()->newCommandQueue());
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  blit->copyFromTexture(texture, 0, 0, {0, 0, 0}, {width, height, 1}, buffer.get(), 0, rowBytes, 0);
  blit->endEncoding();
  commands->commit();
  commands->waitUntilCompleted();
  if (commands->error()) throw Error(commands->error()->localizedDescription()->utf8String());

  Image image{uint32_t(width), uint32_t(height), 3, std::vector<uint8_t>(3 * width * height)};
  const auto* bytes = static_cast<const std::byte*>(buffer->contents());
  for (size_t i = 0; i < width * height; ++i) {
    uint64_t pixel = 0;
    std::memcpy(&pixel, bytes + i * format.pixelBytes(), sizeof pixel);
    for (unsigned channel = 0; channel < 3; ++channel) image.pixels[3 * i + channel] = format.shown(pixel, channel);
  }
  return image;
}

}  // namespace

bool isDisplayable(MTL::PixelFormat format) { return std::ranges::count(kFormats, format, &DisplayFormat::format); }

Recording* Recording::active() {
  static const char* const count = std::getenv("GNOMON_FRAMES");
  static Recording* const recording = count && *count ? new Recording(count) : nullptr;
  return recording;
}

Recording::Recording(const std::string& count) {
  const char* end = count.data() + count.size();
  if (std::from_chars(count.data(), end, wanted_).ptr != end || wanted_ == 0) {
    fail(fmt::format("GNOMON_FRAMES is '{}', which is not a number of frames above 0", count));
  }
  if (const char* pattern = std::getenv("GNOMON_FRAME_FILE"); pattern && *pattern) pattern_ = pattern;
}

void Recording::add(MTL::Texture* frame) {
  if (enough()) return;
  std::filesystem::path path = pattern_;
  std::string name = path.filename();
  const size_t last = name.rfind('#');
  if (last != std::string::npos) {
    const size_t first = name.find_last_not_of('#', last) + 1, digits = last + 1 - first;
    path.replace_filename(name.replace(first, digits, fmt::format("{:0{}}", presented_.load(), digits)));
  }
  if (last != std::string::npos || enough(1)) {
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
    writeImage(path, asShown(frame));
  }
  ++presented_;
}

}  // namespace gnomon::window
