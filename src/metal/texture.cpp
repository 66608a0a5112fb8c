#include "metal/texture.h"

#include <algorithm>
#include <bit>

namespace gnomon::metal {
namespace {

struct TypeInfo {
  const char* name;
  VkImageType image;
  VkImageViewType view;
  bool isArray = false;
  uint32_t faces = 1;
  bool isMultisample = false;
};

// In the order of MTL::TextureType.
constexpr TypeInfo kTypes[] = {{"1D", VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D},
                               {"1DArray", VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY, true},
                               {"2D", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D},
                               {"2DArray", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, true},
                               {"2DMultisample", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D, false, 1, true},
                               {"Cube", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE, false, 6},
                               {"CubeArray", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, true, 6},
                               {"3D", VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
                               {"2DMultisampleArray", VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, true, 1, true}};

constexpr VkImageUsageFlags kAttachmentUsage =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
constexpr VkFormatFeatureFlags kAttachmentFeatures =
    VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;

TypeInfo typeInfoOf(MTL::TextureType type) {
  if (type == MTL::TextureTypeTextureBuffer) fail(Rule::Unsupported, "a texture buffer");
  return lookUp(kTypes, type, "TextureType");
}

NS::UInteger fullLevelCount(NS::UInteger width, NS::UInteger height, NS::UInteger depth) {
  return std::bit_width(std::max({width, height, depth}));
}

void checkShape(const MTL::TextureDescriptor& shape) {
  const TypeInfo type = typeInfoOf(shape.textureType());
  const auto requireOne = [&](const char* what, uint64_t value, bool free) {
    if (value == 0) fail(Rule::ZeroSize, what);
    if (value > 1 && !free) fail(Rule::TextureShape, fmt::format("a {} texture has {} {}", type.name, what, value));
  };
  requireOne("width", shape.width(), true);
  requireOne("height", shape.height(), type.image != VK_IMAGE_TYPE_1D);
  requireOne("depth", shape.depth(), type.image == VK_IMAGE_TYPE_3D);
  requireOne("arrayLength", shape.arrayLength(), type.isArray);
  requireOne("sampleCount", shape.sampleCount(), type.isMultisample);
  requireOne("mipmapLevelCount", shape.mipmapLevelCount(), !type.isMultisample);
  requireAtMost("mipmapLevelCount", shape.mipmapLevelCount(),
                fullLevelCount(shape.width(), shape.height(), shape.depth()));
  if (type.isMultisample && shape.sampleCount() == 1) fail(Rule::TextureShape, "a multisample texture has 1 sample");
  if (type.faces == 6 && shape.width() != shape.height()) {
    fail(Rule::TextureShape, fmt::format("a cube's faces are {}x{}", shape.width(), shape.height()));
  }
}

// A usage that the format cannot have is left out, and reported if the texture is ever used that way.
VkImageUsageFlags usageFor(const Adapter& adapter, const MTL::TextureDescriptor& shape) {
  const PixelFormatInfo& format = infoOf(shape.pixelFormat());
  const VkFormatFeatureFlags features = adapter.formatFeatures(format.vulkan);
  const MTL::TextureUsage wanted = shape.usage() == MTL::TextureUsageUnknown ? ~MTL::TextureUsage{0} : shape.usage();
  VkImageUsageFlags usage =
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if ((wanted & (MTL::TextureUsageShaderWrite | MTL::TextureUsageShaderAtomic)) &&
      (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) && shape.sampleCount() == 1) {
    usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  }
  // Metal lets any texture be the target of a resolve, and so must this.
  if (features & kAttachmentFeatures) {
    usage |= format.isColor() ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  }
  if (shape.textureType() == MTL::TextureType3D && !(wanted & MTL::TextureUsageRenderTarget))
    usage &= ~kAttachmentUsage;
  return usage;
}

VkComponentMapping componentsFor(const MTL::Texture& texture) {
  constexpr VkComponentSwizzle kZero = VK_COMPONENT_SWIZZLE_ZERO;
  constexpr VkComponentSwizzle kOne = VK_COMPONENT_SWIZZLE_ONE;
  constexpr std::array kPlain = {
      kZero, kOne, VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_B, VK_COMPONENT_SWIZZLE_A};
  constexpr std::array kAlphaInRed = {kZero, kOne, kZero, kZero, kZero, VK_COMPONENT_SWIZZLE_R};
  const auto source = [&](MTL::TextureSwizzle channel) {
    return lookUp(texture.pixelFormat() == MTL::PixelFormatA8Unorm ? kAlphaInRed : kPlain, channel, "TextureSwizzle");
  };
  const MTL::TextureSwizzleChannels swizzle = texture.swizzle();
  return {source(swizzle.red), source(swizzle.green), source(swizzle.blue), source(swizzle.alpha)};
}

void copyRows(const TextureBox& box, std::byte* to, const BoxPitches& toPitches, const std::byte* from,
              const BoxPitches& fromPitches) {
  for (uint64_t z = 0; z < box.extent.depth; ++z) {
    for (uint64_t y = 0; y < box.rows(); ++y) {
      std::memcpy(to + z * toPitches.image + y * toPitches.row, from + z * fromPitches.image + y * fromPitches.row,
                  box.rowBytes());
    }
  }
}

}  // namespace

const char* nameOf(MTL::TextureType type) { return typeInfoOf(type).name; }

VkImageCreateInfo imageInfoFor(const Adapter& adapter, const MTL::TextureDescriptor& descriptor) {
  checkShape(descriptor);
  const TypeInfo type = typeInfoOf(descriptor.textureType());
  const PixelFormatInfo& format = infoOf(descriptor.pixelFormat());
  const VkImageUsageFlags usage = usageFor(adapter, descriptor);
  const uint64_t layers = std::min<uint64_t>(descriptor.arrayLength(), UINT32_MAX) * type.faces;

  VkImageCreateFlags flags = 0;
  const bool viewable = descriptor.usage() == MTL::TextureUsageUnknown ||
                        (descriptor.usage() & MTL::TextureUsagePixelFormatView) || format.hasSrgbTwin();
  if (format.isColor() && viewable) flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  if (type.image == VK_IMAGE_TYPE_2D && !type.isMultisample && layers >= 6 &&
      descriptor.width() == descriptor.height()) {
    flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  }
  if (type.image == VK_IMAGE_TYPE_3D && (usage & kAttachmentUsage)) flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;

  VkImageFormatProperties limits{};
  const VkResult result = vkGetPhysicalDeviceImageFormatProperties(adapter.physical, format.vulkan, type.image,
                                                                   VK_IMAGE_TILING_OPTIMAL, usage, flags, &limits);
  if (result != VK_SUCCESS || !std::has_single_bit(descriptor.sampleCount()) ||
      !(limits.sampleCounts & descriptor.sampleCount())) {
    fail(Rule::Unsupported,
         fmt::format("a {} texture of {} with sampleCount {}", type.name, format.name, descriptor.sampleCount()));
  }
  requireAtMost("width", descriptor.width(), limits.maxExtent.width);
  requireAtMost("height", descriptor.height(), limits.maxExtent.height);
  requireAtMost("depth", descriptor.depth(), limits.maxExtent.depth);
  requireAtMost("the number of slices", layers, limits.maxArrayLayers);
  requireAtMost("the size in bytes",
                descriptor.width() * descriptor.height() * descriptor.depth() * layers * descriptor.sampleCount() *
                    format.blockBytes / (format.blockWidth * format.blockWidth),
                limits.maxResourceSize);

  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = flags,
          .imageType = type.image,
          .format = format.vulkan,
          .extent = {static_cast<uint32_t>(descriptor.width()), static_cast<uint32_t>(descriptor.height()),
                     static_cast<uint32_t>(descriptor.depth())},
          .mipLevels = static_cast<uint32_t>(descriptor.mipmapLevelCount()),
          .arrayLayers = static_cast<uint32_t>(layers),
          .samples = static_cast<VkSampleCountFlagBits>(descriptor.sampleCount()),
          .tiling = VK_IMAGE_TILING_OPTIMAL,
          .usage = usage};
}

BoxPitches::BoxPitches(const TextureBox& box, uint64_t bytesPerRow, uint64_t bytesPerImage)
    : row(box.rows() > 1 || (box.extent.depth > 1 && bytesPerRow > 0) ? bytesPerRow : box.rowBytes()),
      image(box.extent.depth > 1 ? bytesPerImage : row * box.rows()),
      span((box.extent.depth - 1) * image + (box.rows() - 1) * row + box.rowBytes()) {
  if (row < box.rowBytes()) fail(Rule::RowTooShort, "bytesPerRow", row, box.rowBytes());
  requireAtMost("bytesPerRow", row, INT32_MAX);
  if (image < row * box.rows()) fail(Rule::RowTooShort, "bytesPerImage", image, row * box.rows());
  requireAtMost("bytesPerImage", image, uint64_t{1} << 46);
}

TextureImpl::TextureImpl(Context& context, const MTL::TextureDescriptor& descriptor)
    : ResourceImpl(context, descriptor.resourceOptions()),
      format_(infoOf(descriptor.pixelFormat())),
      imageInfo_(imageInfoFor(context.adapter, descriptor)),
      range_{format_.aspects, 0, imageInfo_.mipLevels, 0, imageInfo_.arrayLayers} {
  if (format_.name[0] == 'X') fail(Rule::TextureShape, fmt::format("{} is only for views", format_.name));
  shape_ = descriptor;
  image_ = NS::TransferPtr(new GpuImage(context.allocator, imageInfo_));
  createShaderViews();

  context.recordSetup(allocatedSize(), [&](Recorder& recorder) {
    recorder.keep(image_.get());
    VkCommandBuffer commands = recorder.commands();
    changeLayout(commands, image_->handle(), format_.aspects, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    // Metal does not promise zeros, but a Mac gives them and programs come to rely on it.
    if (context.allocator.usesOwnPages() || format_.blockWidth > 1) return;
    const VkClearValue zero{};
    if (format_.isColor()) {
      vkCmdClearColorImage(commands, image_->handle(), VK_IMAGE_LAYOUT_GENERAL, &zero.color, 1, &range_);
    } else {
      vkCmdClearDepthStencilImage(commands, image_->handle(), VK_IMAGE_LAYOUT_GENERAL, &zero.depthStencil, 1, &range_);
    }
  });
}

TextureImpl::TextureImpl(TextureImpl& parent, const MTL::TextureDescriptor& shape, NS::Range levels, NS::Range slices)
    : ResourceImpl(parent.context_, parent.resourceOptions()),
      format_(infoOf(shape.pixelFormat())),
      parent_(NS::RetainPtr(&parent)),
      image_(parent.image_),
      imageInfo_(parent.imageInfo_),
      range_{format_.aspects, static_cast<uint32_t>(parent.range_.baseMipLevel + levels.location),
             static_cast<uint32_t>(levels.length),
             static_cast<uint32_t>(parent.range_.baseArrayLayer + slices.location),
             static_cast<uint32_t>(slices.length)} {
  shape_ = shape;
  createShaderViews();
}

TextureImpl::~TextureImpl() {
  if (tableIndex_ != 0) context_.resourceTable().removeTexture(tableIndex_);
}

MTL::Texture* TextureImpl::newTextureView(MTL::PixelFormat format, MTL::TextureType type, NS::Range levels,
                                          NS::Range slices, MTL::TextureSwizzleChannels swizzle) {
  return guard({"newTextureView", this}, [&] {
    requireInside("levels", levels.location, levels.length, mipmapLevelCount());
    requireInside("slices", slices.location, slices.length, sliceCount());
    const PixelFormatInfo& viewed = infoOf(format);
    const bool sameSize = viewed.isColor() && format_.isColor() && viewed.blockBytes == format_.blockBytes &&
                          viewed.blockWidth == format_.blockWidth;
    if (viewed.vulkan != imageInfo_.format) {
      if (!sameSize) fail(Rule::IncompatibleTextures, format_.name, viewed.name);
      if (!(imageInfo_.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)) {
        fail(Rule::TextureUsage, describe("texture", this), "TextureUsagePixelFormatView", format_.name);
      }
    }
    const TypeInfo kind = typeInfoOf(type);
    if (kind.image != imageInfo_.imageType) fail(Rule::IncompatibleTextures, nameOf(textureType()), kind.name);
    requireMultiple("the number of slices", slices.length, kind.faces);

    MTL::TextureDescriptor shape = shape_;
    const MTL::Size size = sizeOfLevel(levels.location);
    shape.setPixelFormat(format);
    shape.setTextureType(type);
    shape.setWidth(size.width);
    shape.setHeight(size.height);
    shape.setDepth(size.depth);
    shape.setMipmapLevelCount(levels.length);
    shape.setArrayLength(slices.length / kind.faces);
    shape.setSwizzle(swizzle);
    checkShape(shape);
    return new TextureImpl(*this, shape, levels, slices);
  });
}

bool TextureImpl::allows(VkImageUsageFlags usage, VkFormatFeatureFlags feature) const {
  return (imageInfo_.usage & usage) && (context_.adapter.formatFeatures(format_.vulkan) & feature) &&
         pixelFormat() != MTL::PixelFormatA8Unorm;
}

OwnedImageView TextureImpl::createView(VkImageViewType type, const VkImageSubresourceRange& range,
                                       VkImageUsageFlags usage, VkComponentMapping components) const {
  const VkImageViewUsageCreateInfo only{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr, usage};
  const VkImageViewCreateInfo info{
      VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, &only, 0, image_->handle(), type, format_.vulkan, components, range};
  OwnedImageView view;
  GNOMON_VK(vkCreateImageView, context_.device, &info, nullptr, view.receive(context_.device));
  return view;
}

void TextureImpl::createShaderViews() {
  const VkImageViewType type = typeInfoOf(textureType()).view;
  VkImageSubresourceRange range = range_;
  if (range.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) range.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
  sampledView_ = createView(type, range, VK_IMAGE_USAGE_SAMPLED_BIT, componentsFor(*this));
  range.levelCount = 1;
  if (allows(VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) {
    storageView_ = createView(type, range, VK_IMAGE_USAGE_STORAGE_BIT);
  }
}

VkImageView TextureImpl::storageView() const {
  if (!storageView_) fail(Rule::TextureUsage, describe("texture", this), "TextureUsageShaderWrite", format_.name);
  return storageView_;
}

VkImageView TextureImpl::attachmentView(uint64_t level, uint64_t slice, uint64_t count) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = attachmentViews_.find({level, slice, count}); found != attachmentViews_.end()) {
    return found->second;
  }
  if (!allows(kAttachmentUsage, kAttachmentFeatures) || imageInfo_.imageType == VK_IMAGE_TYPE_1D) {
    fail(Rule::TextureUsage, describe("texture", this), "TextureUsageRenderTarget", format_.name);
  }
  requireInside("levels", level, 1, mipmapLevelCount());
  requireInside("slices", slice, count, std::max<uint64_t>(sliceCount(), sizeOfLevel(level).depth));
  const VkImageSubresourceRange range{range_.aspectMask, static_cast<uint32_t>(range_.baseMipLevel + level), 1,
                                      static_cast<uint32_t>(range_.baseArrayLayer + slice),
                                      static_cast<uint32_t>(count)};
  OwnedImageView view = createView(count > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D, range,
                                   imageInfo_.usage & kAttachmentUsage);
  return attachmentViews_[{level, slice, count}] = std::move(view);
}

MTL::ResourceID TextureImpl::gpuResourceID() const {
  return guard({"gpuResourceID", this}, [&] {
    const std::lock_guard lock(mutex_);
    if (tableIndex_ == 0) tableIndex_ = context_.resourceTable().addTexture(sampledView_, storageView_);
    return MTL::ResourceID{tableIndex_};
  });
}

MTL::Size TextureImpl::sizeOfLevel(uint64_t level) const {
  const auto shrink = [&](uint64_t size) { return std::max<uint64_t>(size >> level, 1); };
  return {shrink(width()), shrink(height()), shrink(depth())};
}

void TextureImpl::requireInside(const char* what, uint64_t first, uint64_t count, uint64_t available) const {
  if (first > available || count > available - first) {
    fail(Rule::TextureOverrun, what, first, first + count - 1, describe("texture", this), available);
  }
}

TextureBox TextureImpl::boxAt(const MTL::Region& region, uint64_t level, uint64_t slice, MTL::BlitOption option) const {
  requireInside("levels", level, 1, mipmapLevelCount());
  requireInside("slices", slice, 1, sliceCount());
  const MTL::Size size = sizeOfLevel(level);
  const auto [x, y, z] = region.origin;
  // A compressed region may be given in whole blocks that reach past the edge.
  const auto lengthAlong = [&](const char* what, uint64_t first, uint64_t count, uint64_t available) {
    requireInside(what, first, count, alignUp(available, format_.blockWidth));
    requireMultiple("the region's origin", first, format_.blockWidth);
    if (first + count < available) requireMultiple("the region's size", count, format_.blockWidth);
    return static_cast<uint32_t>(std::min(count, available - first));
  };
  requireInside("planes", z, region.size.depth, size.depth);

  TextureBox box{
      .layers = {range_.aspectMask, static_cast<uint32_t>(range_.baseMipLevel + level),
                 static_cast<uint32_t>(range_.baseArrayLayer + slice), 1},
      .offset = {static_cast<int32_t>(x), static_cast<int32_t>(y), static_cast<int32_t>(z)},
      .extent = {lengthAlong("columns", x, region.size.width, size.width),
                 lengthAlong("rows", y, region.size.height, size.height), static_cast<uint32_t>(region.size.depth)},
      .blockBytes = format_.blockBytes,
      .blockWidth = format_.blockWidth};
  if (option == MTL::BlitOptionDepthFromDepthStencil) box.layers.aspectMask &= VK_IMAGE_ASPECT_DEPTH_BIT;
  if (option == MTL::BlitOptionStencilFromDepthStencil) {
    box.layers.aspectMask &= VK_IMAGE_ASPECT_STENCIL_BIT;
    box.blockBytes = 1;
  }
  return box;
}

TextureBox TextureImpl::wholeLevel(uint64_t level, uint64_t slice) const {
  requireInside("levels", level, 1, mipmapLevelCount());
  const MTL::Size size = sizeOfLevel(level);
  return boxAt({0, 0, 0, size.width, size.height, size.depth}, level, slice);
}

TextureBox TextureImpl::linearBoxAt(const MTL::Region& region, uint64_t level, uint64_t slice,
                                    MTL::BlitOption option) const {
  const TextureBox box = boxAt(region, level, slice, option);
  if (sampleCount() > 1) fail(Rule::IncompatibleTextures, "a multisample texture", "linear memory");
  if (!std::has_single_bit(box.layers.aspectMask)) {
    fail(Rule::IncompatibleTextures, format_.name, fmt::format("linear memory under BlitOption {}", option));
  }
  return box;
}

TextureBox TextureImpl::cpuBoxAt(const MTL::Region& region, uint64_t level, uint64_t slice) const {
  if (isPrivate()) fail(Rule::NoCpuAccess, describe("texture", this));
  return linearBoxAt(region, level, slice, MTL::BlitOptionNone);
}

void TextureImpl::replaceRegion(MTL::Region region, NS::UInteger level, NS::UInteger slice, const void* source,
                                NS::UInteger bytesPerRow, NS::UInteger bytesPerImage) {
  guard({"replaceRegion", this}, [&] {
    const TextureBox box = cpuBoxAt(region, level, slice);
    if (box.isEmpty()) return;
    const BoxPitches given(box, bytesPerRow, bytesPerImage);
    const BoxPitches tight(box, box.rowBytes(), box.rowBytes() * box.rows());
    const auto staging = NS::TransferPtr(new GpuBuffer(context_.allocator, tight.span, MemoryKind::Host));
    copyRows(box, staging->mapped(), tight, static_cast<const std::byte*>(required(source, "the source")), given);
    markWritten();
    context_.recordSetup(tight.span, [&](Recorder& recorder) {
      recorder.keep(staging.get());
      recorder.keep(image_.get());
      const VkBufferImageCopy copy{0, 0, 0, box.layers, box.offset, box.extent};
      barrier(recorder.commands());
      vkCmdCopyBufferToImage(recorder.commands(), staging->handle(), image_->handle(), VK_IMAGE_LAYOUT_GENERAL, 1,
                             &copy);
    });
  });
}

void TextureImpl::getBytes(const void* destination, NS::UInteger bytesPerRow, NS::UInteger bytesPerImage,
                           MTL::Region region, NS::UInteger level, NS::UInteger slice) {
  const Site site{"getBytes", this};
  guard(site, [&] {
    const TextureBox box = cpuBoxAt(region, level, slice);
    if (box.isEmpty()) return;
    warnIfDiscarded(site);
    auto* target = static_cast<std::byte*>(const_cast<void*>(required(destination, "the destination")));
    const BoxPitches given(box, bytesPerRow, bytesPerImage);
    const BoxPitches tight(box, box.rowBytes(), box.rowBytes() * box.rows());
    const auto staging = NS::TransferPtr(new GpuBuffer(context_.allocator, tight.span, MemoryKind::Host));
    context_.recordSetup(0, [&](Recorder& recorder) {
      recorder.keep(staging.get());
      recorder.keep(image_.get());
      const VkBufferImageCopy copy{0, 0, 0, box.layers, box.offset, box.extent};
      barrier(recorder.commands());
      vkCmdCopyImageToBuffer(recorder.commands(), image_->handle(), VK_IMAGE_LAYOUT_GENERAL, staging->handle(), 1,
                             &copy);
    });
    context_.finishSetup();
    copyRows(box, target, given, staging->mapped(), tight);
  });
}

}  // namespace gnomon::metal

namespace MTL {

TextureDescriptor* TextureDescriptor::texture2DDescriptor(PixelFormat format, NS::UInteger width, NS::UInteger height,
                                                          bool mipmapped) {
  TextureDescriptor* descriptor = alloc()->autorelease();
  descriptor->setPixelFormat(format);
  descriptor->setWidth(width);
  descriptor->setHeight(height);
  if (mipmapped) descriptor->setMipmapLevelCount(gnomon::metal::fullLevelCount(width, height, 1));
  return descriptor;
}

TextureDescriptor* TextureDescriptor::textureCubeDescriptor(PixelFormat format, NS::UInteger size, bool mipmapped) {
  TextureDescriptor* descriptor = texture2DDescriptor(format, size, size, mipmapped);
  descriptor->setTextureType(TextureTypeCube);
  return descriptor;
}

Texture* Texture::newTextureView(PixelFormat format) {
  return newTextureView(format, textureType(), {0, mipmapLevelCount()}, {0, gnomon::metal::implOf(this).sliceCount()});
}

Texture* Texture::newTextureView(PixelFormat format, TextureType type, NS::Range levels, NS::Range slices) {
  return newTextureView(format, type, levels, slices, swizzle());
}

}  // namespace MTL
