// The per-pixel memory of one tile of a picture. Textures are made when a frame first needs them.
#pragma once

#include "render/commands.h"

namespace gnomon::render {

class Targets {
 public:
  explicit Targets(const Gpu& gpu) : gpu_(gpu) {}

  // The largest tile of such a picture whose buffers every device can hold.
  static simd_uint2 tileFor(simd_uint2 pictureSize);
  void resize(simd_uint2 size);

  simd_uint2 size() const { return size_; }
  // Buffers are padded to whole pages, so the rasteriser need not test the picture's edges.
  uint32_t stride() const { return static_cast<uint32_t>(roundUp(size_.x, gpu::kPageSize)); }
  size_t paddedPixels() const { return stride() * roundUp(size_.y, gpu::kPageSize); }
  size_t blockCount() const { return paddedPixels() / gpu::kBlockPixels; }

  const Ref<MTL::Buffer>& receivers() const { return receivers_; }
  MTL::Texture* receiverTexture() {
    return texture(receiverTexture_, kReceiverFormat, MTL::TextureUsageRenderTarget | MTL::TextureUsageShaderRead);
  }
  MTL::Texture* depth() { return texture(depth_, kDepthFormat, MTL::TextureUsageRenderTarget); }
  MTL::Texture* overlayDepth() { return texture(overlayDepth_, kDepthFormat, MTL::TextureUsageRenderTarget); }
  // One sample, in premultiplied linear light.
  MTL::Texture* color() { return texture(color_, kColorFormat, kShaderUse | MTL::TextureUsageRenderTarget); }
  // The average of the samples so far. A frame reads one and writes the other.
  MTL::Texture* history() { return texture(histories_[0], kColorFormat, kShaderUse); }
  MTL::Texture* nextHistory() { return texture(histories_[1], kColorFormat, kShaderUse); }
  void swapHistories() { std::swap(histories_[0], histories_[1]); }
  MTL::Texture* encodedTile() { return texture(encodedTile_, kPictureFormat, kShaderUse); }

  static constexpr MTL::PixelFormat kPictureFormat = MTL::PixelFormatRGBA8Unorm;
  static constexpr MTL::TextureUsage kShaderUse = MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite;

 private:
  MTL::Texture* texture(Ref<MTL::Texture>& slot, MTL::PixelFormat format, MTL::TextureUsage usage) const {
    return gpu_.provide(slot, {format, size_.x, size_.y, usage});
  }

  const Gpu& gpu_;
  simd_uint2 size_{};
  Ref<MTL::Buffer> receivers_;
  Ref<MTL::Texture> receiverTexture_, depth_, overlayDepth_, color_, encodedTile_;
  std::array<Ref<MTL::Texture>, 2> histories_;
};

}  // namespace gnomon::render
