#include "metal/heap.h"

#include "metal/buffer.h"
#include "metal/texture.h"

namespace gnomon::metal {
namespace {

constexpr uint64_t kAlignment = 256;

class HeapImpl final : public OnDevice<MTL::Heap> {
 public:
  HeapImpl(Context& context, const MTL::HeapDescriptor& descriptor)
      : OnDevice(context), size_(alignUp(descriptor.size(), kAlignment)) {
    if (size_ == 0) fail(Rule::ZeroSize, "the size");
    options_ = descriptor.resourceOptions();
  }

  NS::UInteger size() const override { return size_; }
  NS::UInteger usedSize() const override { return used_; }

  MTL::Buffer* newBuffer(NS::UInteger length, MTL::ResourceOptions options) override {
    return guard({"newBuffer", this}, [&] {
      return place(heapSizeOfBuffer(length).size, options,
                   [&] { return new BufferImpl(context_, length, options, nullptr); });
    });
  }

  MTL::Texture* newTexture(const MTL::TextureDescriptor* descriptor) override {
    return guard({"newTexture", this}, [&] {
      const uint64_t size = heapSizeOfTexture(context_.adapter, *required(descriptor, "the descriptor")).size;
      return place(size, descriptor->resourceOptions(), [&] { return new TextureImpl(context_, *descriptor); });
    });
  }

 private:
  template <class Make>
  auto place(uint64_t size, MTL::ResourceOptions options, const Make& make) -> decltype(make()) {
    if ((options >> 4 & 15) != storageMode()) fail(Rule::HeapMode, options >> 4 & 15, uint64_t{storageMode()});
    uint64_t used = used_;
    do {
      if (size > size_ - used) return nullptr;
    } while (!used_.compare_exchange_weak(used, used + size));
    std::shared_ptr<void> reservation(this, [size](HeapImpl* heap) { heap->used_ -= size; });
    auto* resource = make();
    resource->share = {NS::RetainPtr(this), std::move(reservation)};
    return resource;
  }

  uint64_t size_;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace

MTL::SizeAndAlign heapSizeOfBuffer(uint64_t length) { return {alignUp(length, kAlignment), kAlignment}; }

MTL::SizeAndAlign heapSizeOfTexture(const Adapter& adapter, const MTL::TextureDescriptor& descriptor) {
  const VkImageCreateInfo image = imageInfoFor(adapter, descriptor);
  const PixelFormatInfo& format = infoOf(descriptor.pixelFormat());
  uint64_t size = 0;
  for (uint32_t level = 0; level < image.mipLevels; ++level) {
    const auto shrink = [&](uint32_t length) { return std::max(length >> level, 1U); };
    const TextureBox box{.extent = {shrink(image.extent.width), shrink(image.extent.height)},
                         .blockBytes = format.blockBytes,
                         .blockWidth = format.blockWidth};
    size += box.rowBytes() * box.rows() * shrink(image.extent.depth);
  }
  return heapSizeOfBuffer(size * image.arrayLayers * image.samples);
}

MTL::Heap* newHeap(Context& context, const MTL::HeapDescriptor& descriptor) {
  return new HeapImpl(context, descriptor);
}

}  // namespace gnomon::metal
