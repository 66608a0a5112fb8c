#pragma once

#include "metal/formats.h"
#include "metal/object.h"

namespace gnomon::metal {

const char* nameOf(MTL::TextureType type);

// What a texture with this descriptor needs. Fails if there can be no such texture.
VkImageCreateInfo imageInfoFor(const Adapter& adapter, const MTL::TextureDescriptor& descriptor);

// A box in one level and slice of a texture.
struct TextureBox {
  VkImageSubresourceLayers layers;
  VkOffset3D offset;
  VkExtent3D extent;
  uint64_t blockBytes;
  uint64_t blockWidth;

  uint64_t rowBytes() const { return (extent.width + blockWidth - 1) / blockWidth * blockBytes; }
  uint64_t rows() const { return (extent.height + blockWidth - 1) / blockWidth; }
  bool isEmpty() const { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }
  // For a box of the same size in the same image.
  bool overlaps(const TextureBox& other) const {
    const auto near = [](int32_t a, int32_t b, uint32_t size) { return std::abs(a - b) < int64_t{size}; };
    return layers.mipLevel == other.layers.mipLevel && layers.baseArrayLayer == other.layers.baseArrayLayer &&
           near(offset.x, other.offset.x, extent.width) && near(offset.y, other.offset.y, extent.height) &&
           near(offset.z, other.offset.z, extent.depth);
  }
};

// How the rows of a box lie in memory. A pitch that is not needed may be given as 0.
struct BoxPitches {
  BoxPitches(const TextureBox& box, uint64_t bytesPerRow, uint64_t bytesPerImage);
  uint64_t row;
  uint64_t image;
  uint64_t span;  // From the first byte to the last.
};

class TextureImpl final : public ResourceImpl<MTL::Texture> {
 public:
  TextureImpl(Context& context, const MTL::TextureDescriptor& descriptor);
  ~TextureImpl() override;

  NS::UInteger allocatedSize() const override { return image_->allocatedSize(); }
  MTL::Texture* parentTexture() const override { return parent_.get(); }
  NS::UInteger parentRelativeLevel() const override {
    return parent_ ? range_.baseMipLevel - parent_->range_.baseMipLevel : 0;
  }
  NS::UInteger parentRelativeSlice() const override {
    return parent_ ? range_.baseArrayLayer - parent_->range_.baseArrayLayer : 0;
  }
  MTL::ResourceID gpuResourceID() const override;
  void getBytes(const void* destination, NS::UInteger bytesPerRow, NS::UInteger bytesPerImage, MTL::Region region,
                NS::UInteger level, NS::UInteger slice) override;
  void replaceRegion(MTL::Region region, NS::UInteger level, NS::UInteger slice, const void* source,
                     NS::UInteger bytesPerRow, NS::UInteger bytesPerImage) override;
  MTL::Texture* newTextureView(MTL::PixelFormat format, MTL::TextureType type, NS::Range levels, NS::Range slices,
                               MTL::TextureSwizzleChannels swizzle) override;

  const PixelFormatInfo& format() const { return format_; }
  GpuImage& image() const { return *image_.get(); }
  uint32_t sliceCount() const { return range_.layerCount; }
  MTL::Size sizeOfLevel(uint64_t level) const;

  VkImageView sampledView() const { return sampledView_; }
  // These fail when the usage or the format does not allow it.
  VkImageView storageView() const;
  // The slices of a 3D texture are its depth planes.
  VkImageView attachmentView(uint64_t level, uint64_t slice, uint64_t count) const;

  // Checks that the region is inside the texture. The option picks depth or stencil.
  TextureBox boxAt(const MTL::Region& region, uint64_t level, uint64_t slice,
                   MTL::BlitOption option = MTL::BlitOptionNone) const;
  TextureBox wholeLevel(uint64_t level, uint64_t slice) const;
  // As boxAt, for a copy to or from linear memory.
  TextureBox linearBoxAt(const MTL::Region& region, uint64_t level, uint64_t slice, MTL::BlitOption option) const;

  // Warns if the contents are about to be read and the last render pass threw them away.
  void warnIfDiscarded(const Site& site) const {
    if (image_->discarded.load(std::memory_order_relaxed)) warn(site, Rule::NotStored, describe("texture", this));
  }
  void markWritten() const { image_->discarded.store(false, std::memory_order_relaxed); }

 private:
  TextureImpl(TextureImpl& parent, const MTL::TextureDescriptor& shape, NS::Range levels, NS::Range slices);

  void requireInside(const char* what, uint64_t first, uint64_t count, uint64_t available) const;
  TextureBox cpuBoxAt(const MTL::Region& region, uint64_t level, uint64_t slice) const;
  bool allows(VkImageUsageFlags usage, VkFormatFeatureFlags feature) const;
  OwnedImageView createView(VkImageViewType type, const VkImageSubresourceRange& range, VkImageUsageFlags usage,
                            VkComponentMapping components = {}) const;
  void createShaderViews();

  const PixelFormatInfo& format_;
  NS::SharedPtr<TextureImpl> parent_;
  NS::SharedPtr<GpuImage> image_;
  VkImageCreateInfo imageInfo_{};
  VkImageSubresourceRange range_{};
  OwnedImageView sampledView_;
  OwnedImageView storageView_;

  mutable std::mutex mutex_;
  mutable std::map<std::array<uint64_t, 3>, OwnedImageView> attachmentViews_;
  mutable uint32_t tableIndex_ = 0;
};

inline const TextureImpl& implOf(const MTL::Texture* texture, const char* what = "the texture") {
  return *static_cast<const TextureImpl*>(required(texture, what));
}

}  // namespace gnomon::metal
