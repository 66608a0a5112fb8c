// The attachments of a render encoder, checked and put in Vulkan's terms.
#pragma once

#include "metal/recording.h"
#include "metal/texture.h"

namespace gnomon::metal {

constexpr uint32_t kColorAttachments = 8;

// What a pipeline and a pass should agree on.
struct AttachmentFormats {
  std::array<MTL::PixelFormat, kColorAttachments> colors{};
  MTL::PixelFormat depth = MTL::PixelFormatInvalid;
  MTL::PixelFormat stencil = MTL::PixelFormatInvalid;
  uint64_t samples = 0;

  // Up to the last one in use.
  uint32_t colorCount() const {
    uint32_t count = kColorAttachments;
    while (count > 0 && !colors[count - 1]) --count;
    return count;
  }
  auto operator<=>(const AttachmentFormats&) const = default;
};

class RenderPass {
 public:
  // The places of the two attachments that follow the colours.
  static constexpr uint32_t kDepth = kColorAttachments;
  static constexpr uint32_t kStencil = kColorAttachments + 1;

  RenderPass(const Adapter& adapter, const MTL::RenderPassDescriptor& descriptor, Recorder& recorder, const Site& site);

  const AttachmentFormats& formats() const { return formats_; }
  void warnIfDifferent(const AttachmentFormats& pipelineFormats, const MTL::RenderPipelineState& pipeline,
                       const Site& site) const;
  VkExtent2D extent() const { return extent_; }
  void setStoreAction(uint32_t place, MTL::StoreAction action);

  void begin(VkCommandBuffer commands);
  // Ends for now. The next begin() continues with what has been drawn.
  void suspend(VkCommandBuffer commands);
  // Ends and begins again with what has been drawn, which later draws can then read.
  void restart(VkCommandBuffer commands);
  void end(VkCommandBuffer commands, const Site& site);

 private:
  struct Attachment {
    const TextureImpl* texture = nullptr;
    const TextureImpl* resolveTexture = nullptr;
    VkImageView resolveView = nullptr;
    VkResolveModeFlagBits resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    MTL::StoreAction storeAction = MTL::StoreActionDontCare;
    bool resolves() const {
      return storeAction == MTL::StoreActionMultisampleResolve ||
             storeAction == MTL::StoreActionStoreAndMultisampleResolve;
    }
  };

  MTL::PixelFormat add(uint32_t place, const MTL::RenderPassAttachmentDescriptor* descriptor, Recorder& recorder,
                       const Site& site);
  void addResolve(uint32_t place, const MTL::RenderPassAttachmentDescriptor& descriptor, Recorder& recorder);
  void addDepthAndStencil(const Adapter& adapter, const MTL::RenderPassDescriptor& descriptor, Recorder& recorder,
                          const Site& site);

  std::array<Attachment, kStencil + 1> attachments_;
  std::array<VkRenderingAttachmentInfo, kStencil + 1> infos_;
  AttachmentFormats formats_;
  uint32_t layers_;
  VkExtent2D extent_{UINT32_MAX, UINT32_MAX};
};

// What the render encoder and the parallel one share.
template <class Interface>
class PassEncoder : public Encoder<Interface> {
 public:
  void setColorStoreAction(MTL::StoreAction action, NS::UInteger index) override {
    this->encode(__func__, [&] {
      requireAtMost("the attachment index", index, kColorAttachments - 1);
      pass_->setStoreAction(index, action);
    });
  }
  void setDepthStoreAction(MTL::StoreAction action) override {
    this->encode(__func__, [&] { pass_->setStoreAction(RenderPass::kDepth, action); });
  }
  void setStencilStoreAction(MTL::StoreAction action) override {
    this->encode(__func__, [&] { pass_->setStoreAction(RenderPass::kStencil, action); });
  }

 protected:
  using Encoder<Interface>::Encoder;
  std::optional<RenderPass> pass_;
};

}  // namespace gnomon::metal
