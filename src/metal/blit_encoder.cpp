#include "metal/hazards.h"
#include "metal/recording.h"
#include "metal/texture.h"

namespace gnomon::metal {
namespace {

constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;

MTL::Region regionOf(const MTL::Origin& origin, const MTL::Size& size) {
  return {origin.x, origin.y, origin.z, size.width, size.height, size.depth};
}

VkOffset3D farCorner(const TextureBox& box) {
  return {static_cast<int32_t>(box.extent.width), static_cast<int32_t>(box.extent.height),
          static_cast<int32_t>(box.extent.depth)};
}

class BlitEncoder final : public Encoder<MTL::BlitCommandEncoder> {
 public:
  BlitEncoder(Context& context, CommandBufferImpl& owner) : Encoder(context, owner, "blitCommandEncoder", "blit pass") {
    start([&] { barrier(commands_ = recording_.recorder->commands()); });
  }

  void fillBuffer(const MTL::Buffer* buffer, NS::Range range, uint8_t value) override {
    encode(__func__, [&] {
      VkBuffer target = use(buffer, "the range", range.location, range.length, true);
      hazards_.resolve(commands_);
      // Vulkan fills whole words, so the odd bytes at each end are copied.
      const uint64_t first = std::min(alignUp(range.location, 4), range.Max());
      const uint64_t last = std::max(first, range.Max() & ~uint64_t{3});
      if (first < last) vkCmdFillBuffer(commands_, target, first, last - first, value * 0x01010101U);
      for (const auto& [from, to] : {std::pair(range.location, first), {last, range.Max()}}) {
        if (from == to) continue;
        const Recorder::Scratch bytes = recording_.recorder->allocate(GpuBuffer::kPadding);
        std::memset(bytes.mapped, value, to - from);
        const VkBufferCopy copy{bytes.offset, from, to - from};
        vkCmdCopyBuffer(commands_, bytes.buffer, target, 1, &copy);
      }
    });
  }

  void copyFromBuffer(const MTL::Buffer* source, NS::UInteger sourceOffset, const MTL::Buffer* destination,
                      NS::UInteger destinationOffset, NS::UInteger size) override {
    encode(__func__, [&] {
      VkBuffer from = use(source, "the source", sourceOffset, size, false);
      VkBuffer to = use(destination, "the destination", destinationOffset, size, true);
      if (from == to && sourceOffset < destinationOffset + size && destinationOffset < sourceOffset + size) {
        fail(Rule::CopyOverlaps, describe("buffer", source));
      }
      hazards_.resolve(commands_);
      const VkBufferCopy copy{sourceOffset, destinationOffset, size};
      if (size > 0) vkCmdCopyBuffer(commands_, from, to, 1, &copy);
    });
  }

  void copyFromBuffer(const MTL::Buffer* source, NS::UInteger offset, NS::UInteger bytesPerRow,
                      NS::UInteger bytesPerImage, MTL::Size size, const MTL::Texture* destination, NS::UInteger slice,
                      NS::UInteger level, MTL::Origin origin, MTL::BlitOption options) override {
    encode(__func__, [&] {
      const TextureImpl& texture = use(destination, "the destination", true);
      const TextureBox box = texture.linearBoxAt(regionOf(origin, size), level, slice, options);
      if (box.isEmpty()) return;
      const BoxPitches pitches(box, bytesPerRow, bytesPerImage);
      VkBuffer from = use(source, "the source", offset, pitches.span, false);
      const VkBufferImageCopy copy = linearCopy(box, offset, pitches);
      hazards_.resolve(commands_);
      vkCmdCopyBufferToImage(commands_, from, texture.image().handle(), kGeneral, 1, &copy);
    });
  }

  void copyFromTexture(const MTL::Texture* source, NS::UInteger slice, NS::UInteger level, MTL::Origin origin,
                       MTL::Size size, const MTL::Buffer* destination, NS::UInteger offset, NS::UInteger bytesPerRow,
                       NS::UInteger bytesPerImage, MTL::BlitOption options) override {
    encode(__func__, [&] {
      const TextureImpl& texture = use(source, "the source", false);
      const TextureBox box = texture.linearBoxAt(regionOf(origin, size), level, slice, options);
      if (box.isEmpty()) return;
      const BoxPitches pitches(box, bytesPerRow, bytesPerImage);
      VkBuffer to = use(destination, "the destination", offset, pitches.span, true);
      const VkBufferImageCopy copy = linearCopy(box, offset, pitches);
      hazards_.resolve(commands_);
      vkCmdCopyImageToBuffer(commands_, texture.image().handle(), kGeneral, to, 1, &copy);
    });
  }

  void copyFromTexture(const MTL::Texture* source, NS::UInteger sourceSlice, NS::UInteger sourceLevel,
                       MTL::Origin sourceOrigin, MTL::Size size, const MTL::Texture* destination,
                       NS::UInteger destinationSlice, NS::UInteger destinationLevel,
                       MTL::Origin destinationOrigin) override {
    encode(__func__, [&] {
      copyBox(source, implOf(source, "the source").boxAt(regionOf(sourceOrigin, size), sourceLevel, sourceSlice),
              destination,
              implOf(destination, "the destination")
                  .boxAt(regionOf(destinationOrigin, size), destinationLevel, destinationSlice));
    });
  }

  void copyFromTexture(const MTL::Texture* source, NS::UInteger sourceSlice, NS::UInteger sourceLevel,
                       const MTL::Texture* destination, NS::UInteger destinationSlice, NS::UInteger destinationLevel,
                       NS::UInteger sliceCount, NS::UInteger levelCount) override {
    encode(__func__, [&] {
      for (uint64_t level = 0; level < levelCount; ++level) {
        for (uint64_t slice = 0; slice < sliceCount; ++slice) {
          copyBox(
              source, implOf(source, "the source").wholeLevel(sourceLevel + level, sourceSlice + slice), destination,
              implOf(destination, "the destination").wholeLevel(destinationLevel + level, destinationSlice + slice));
        }
      }
    });
  }

  void copyFromTexture(const MTL::Texture* source, const MTL::Texture* destination) override {
    encode(__func__, [&] {
      const TextureImpl& from = implOf(source, "the source");
      const TextureImpl& to = implOf(destination, "the destination");
      const auto firstLevelWithin = [](const TextureImpl& texture, const TextureImpl& other) {
        uint64_t level = 0;
        while (level + 1 < texture.mipmapLevelCount() && (texture.sizeOfLevel(level).width > other.width() ||
                                                          texture.sizeOfLevel(level).height > other.height())) {
          ++level;
        }
        return level;
      };
      const uint64_t fromLevel = firstLevelWithin(from, to);
      const uint64_t toLevel = firstLevelWithin(to, from);
      copyFromTexture(source, 0, fromLevel, destination, 0, toLevel, std::min(from.sliceCount(), to.sliceCount()),
                      std::min(from.mipmapLevelCount() - fromLevel, to.mipmapLevelCount() - toLevel));
    });
  }

  void generateMipmaps(const MTL::Texture* texture) override {
    encode(__func__, [&] {
      constexpr VkFormatFeatureFlags kNeeded = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT |
                                               VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
      const TextureImpl& target = use(texture, "the texture", false);
      if (!target.format().isColor() ||
          (context_.adapter.formatFeatures(target.format().vulkan) & kNeeded) != kNeeded) {
        fail(Rule::Unsupported, fmt::format("filtering {}", target.format().name));
      }
      for (uint64_t level = 1; level < target.mipmapLevelCount(); ++level) {
        const TextureBox larger = target.wholeLevel(level - 1, 0);
        const TextureBox smaller = target.wholeLevel(level, 0);
        VkImageBlit blit{larger.layers, {{}, farCorner(larger)}, smaller.layers, {{}, farCorner(smaller)}};
        blit.srcSubresource.layerCount = blit.dstSubresource.layerCount = target.sliceCount();
        hazards_.touch(&target.image(), true);
        hazards_.resolve(commands_);
        VkImage image = target.image().handle();
        vkCmdBlitImage(commands_, image, kGeneral, image, kGeneral, 1, &blit, VK_FILTER_LINEAR);
      }
    });
  }

  void endEncoding() override {
    encode(__func__, [] {});
    recording_.end(label());
  }

 private:
  VkBuffer use(const MTL::Buffer* buffer, const char* what, uint64_t offset, uint64_t size, bool writes) {
    VkBuffer handle = read(buffer, what, offset, size);
    if (writes) recording_.noteWrite(implOf(buffer));
    hazards_.touch(handle, writes);
    return handle;
  }

  const TextureImpl& use(const MTL::Texture* texture, const char* what, bool writes) {
    const TextureImpl& impl = implOf(texture, what);
    recording_.recorder->keep(texture);
    hazards_.touch(&impl.image(), writes);
    if (writes) impl.markWritten();
    impl.warnIfDiscarded(site());
    return impl;
  }

  static VkBufferImageCopy linearCopy(const TextureBox& box, uint64_t offset, const BoxPitches& pitches) {
    const bool isColor = box.layers.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT;
    requireMultiple("the buffer offset", offset, isColor ? box.blockBytes : 4);
    requireMultiple("bytesPerRow", pitches.row, box.blockBytes);
    requireMultiple("bytesPerImage", pitches.image, pitches.row);
    return {offset,
            static_cast<uint32_t>(pitches.row / box.blockBytes * box.blockWidth),
            static_cast<uint32_t>(pitches.image / pitches.row * box.blockWidth),
            box.layers,
            box.offset,
            box.extent};
  }

  void copyBox(const MTL::Texture* source, const TextureBox& from, const MTL::Texture* destination,
               const TextureBox& to) {
    const auto summary = [](const MTL::Texture* texture, const TextureBox& box) {
      return fmt::format("{}x{}x{} {} with {} samples", box.extent.width, box.extent.height, box.extent.depth,
                         nameOf(texture->pixelFormat()), texture->sampleCount());
    };
    const bool bothColor = implOf(source).format().isColor() && implOf(destination).format().isColor();
    const bool alike = bothColor ? from.blockBytes == to.blockBytes && from.blockWidth == to.blockWidth
                                 : source->pixelFormat() == destination->pixelFormat();
    if (!alike || source->sampleCount() != destination->sampleCount() || from.extent.width != to.extent.width ||
        from.extent.height != to.extent.height || from.extent.depth != to.extent.depth) {
      fail(Rule::IncompatibleTextures, summary(source, from), summary(destination, to));
    }
    if (from.isEmpty()) return;
    VkImage fromImage = use(source, "the source", false).image().handle();
    VkImage toImage = use(destination, "the destination", true).image().handle();
    if (fromImage == toImage && from.overlaps(to)) fail(Rule::CopyOverlaps, describe("texture", source));
    hazards_.resolve(commands_);
    const VkImageCopy copy{from.layers, from.offset, to.layers, to.offset, from.extent};
    vkCmdCopyImage(commands_, fromImage, kGeneral, toImage, kGeneral, 1, &copy);
  }

  Hazards hazards_{VK_PIPELINE_STAGE_TRANSFER_BIT};
};

}  // namespace

MTL::BlitCommandEncoder* newBlitEncoder(Context& context, CommandBufferImpl& owner) {
  return new BlitEncoder(context, owner);
}

}  // namespace gnomon::metal
