// A parallel pass runs as a Vulkan pass that clears, one for each part, and one that resolves.
#include "metal/command_buffer.h"
#include "metal/render_pass.h"

namespace gnomon::metal {
namespace {

NS::SharedPtr<MTL::RenderPassDescriptor> continuationOf(const MTL::RenderPassDescriptor& descriptor) {
  auto copy = NS::TransferPtr(descriptor.copy());
  std::vector<MTL::RenderPassAttachmentDescriptor*> attachments = {copy->depthAttachment(), copy->stencilAttachment()};
  for (uint32_t i = 0; i < kColorAttachments; ++i) attachments.push_back(copy->colorAttachments()->object(i));
  for (MTL::RenderPassAttachmentDescriptor* attachment : attachments) {
    attachment->setLoadAction(MTL::LoadActionLoad);
    attachment->setStoreAction(MTL::StoreActionStore);
  }
  return copy;
}

class ParallelEncoder final : public PassEncoder<MTL::ParallelRenderCommandEncoder> {
 public:
  ParallelEncoder(Context& context, CommandBufferImpl& owner, const MTL::RenderPassDescriptor* descriptor)
      : PassEncoder(context, owner, "parallelRenderCommandEncoder", "parallel render pass") {
    start([&] {
      pass_.emplace(context.adapter, *required(descriptor, "the descriptor"), *recording_.recorder, site());
      continuation_ = continuationOf(*descriptor);
      pass_->begin(recording_.recorder->commands());
      pass_->suspend(recording_.recorder->commands());
    });
  }

  MTL::RenderCommandEncoder* renderCommandEncoder() override {
    const std::lock_guard lock(mutex_);
    RecorderPart part;
    encode(__func__, [&] { part = parts_.emplace_back(context_.leaseRecorder()); });
    return newRenderEncoder(context_, recording_.owner(), continuation_.get(), part)->autorelease();
  }

  void endEncoding() override {
    encode(__func__, [&] {
      std::vector<RecorderPart> parts = std::exchange(parts_, {});
      if (!recording_.owner().arePartsComplete()) fail(Rule::EncoderOpen);
      for (RecorderPart& part : parts) recording_.recorder->append(std::move(part));
      pass_->begin(recording_.recorder->commands());
      pass_->end(recording_.recorder->commands(), site());
    });
    recording_.end(label());
  }

 private:
  NS::SharedPtr<MTL::RenderPassDescriptor> continuation_;
  std::mutex mutex_;
  std::vector<RecorderPart> parts_;
};

}  // namespace

MTL::ParallelRenderCommandEncoder* newParallelEncoder(Context& context, CommandBufferImpl& owner,
                                                      const MTL::RenderPassDescriptor* descriptor) {
  return new ParallelEncoder(context, owner, descriptor);
}

}  // namespace gnomon::metal
