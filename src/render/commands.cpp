#include "render/commands.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "gnomon/error.h"

namespace gnomon::render {
namespace {

constexpr size_t kMostInlineBytes = 4096;

// The setters of one shader stage.
template <class Encoder>
struct Stage {
  Encoder* encoder;
  void (Encoder::*buffer)(const MTL::Buffer*, NS::UInteger, NS::UInteger);
  void (Encoder::*bytes)(const void*, NS::UInteger, NS::UInteger);
  void (Encoder::*texture)(const MTL::Texture*, NS::UInteger);
  void (Encoder::*sampler)(const MTL::SamplerState*, NS::UInteger);
};

template <class Visit>
void forEachBit(uint32_t bits, size_t limit, Visit visit) {
  for (bits &= (1U << limit) - 1; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

void describeAttachment(MTL::RenderPassAttachmentDescriptor* descriptor, Attachment attachment) {
  descriptor->setTexture(attachment.texture);
  descriptor->setLoadAction(attachment.load);
  descriptor->setStoreAction(MTL::StoreActionStore);
}

}  // namespace

void waitFor(MTL::CommandBuffer* commandBuffer) {
  commandBuffer->waitUntilCompleted();
  if (commandBuffer->status() == MTL::CommandBufferStatusError) {
    const AutoreleaseScope scope;
    throw Error("the device failed: " + describe(commandBuffer->error()));
  }
}

Commands::Commands(const Gpu& gpu, Pipelines& pipelines, std::vector<PassTime>* times)
    : gpu_(gpu), pipelines_(pipelines), times_(times) {
  for (BufferBinding& binding : buffers_) binding.buffer = NS::RetainPtr(gpu.unusedBuffer());
  samplers_.fill(gpu.unusedSampler());
}

Commands::~Commands() { endEncoder(); }

void Commands::beginPass(const char* name) {
  if (times_ != nullptr) finish();
  pass_ = name;
}

void Commands::bind(uint32_t slot, const Ref<MTL::Buffer>& buffer, size_t offset) {
  buffers_[slot].buffer = buffer ? buffer : NS::RetainPtr(gpu_.unusedBuffer());
  buffers_[slot].offset = offset;
  changes_.buffers |= 1U << slot;
}

void Commands::bindBytes(uint32_t slot, std::span<const std::byte> bytes) {
  if (bytes.empty() || bytes.size() > kMostInlineBytes) {
    bind(slot, gpu_.upload(bytes, "a list of draws"));
    return;
  }
  buffers_[slot].buffer.reset();
  buffers_[slot].bytes.assign(bytes.begin(), bytes.end());
  changes_.buffers |= 1U << slot;
}

void Commands::bindTexture(uint32_t slot, MTL::Texture* texture) {
  if (std::exchange(textures_[slot], texture) != texture) changes_.textures |= 1U << slot;
}

void Commands::bindSampler(uint32_t slot, MTL::SamplerState* sampler) {
  if (sampler != nullptr && std::exchange(samplers_[slot], sampler) != sampler) changes_.samplers |= 1U << slot;
}

template <class Stage>
void Commands::applyChanges(Stage stage) const {
  forEachBit(changes_.buffers, buffers_.size(), [&](int slot) {
    const BufferBinding& binding = buffers_[slot];
    if (binding.buffer) {
      (stage.encoder->*stage.buffer)(binding.buffer.get(), binding.offset, slot);
    } else {
      (stage.encoder->*stage.bytes)(binding.bytes.data(), binding.bytes.size(), slot);
    }
  });
  forEachBit(changes_.textures, textures_.size(),
             [&](int slot) { (stage.encoder->*stage.texture)(textures_[slot], slot); });
  forEachBit(changes_.samplers, samplers_.size(),
             [&](int slot) { (stage.encoder->*stage.sampler)(samplers_[slot], slot); });
}

MTL::CommandBuffer* Commands::commandBuffer() {
  if (commandBuffer_ == nullptr) commandBuffer_ = gpu_.queue()->commandBuffer();
  return commandBuffer_;
}

void Commands::endEncoder() {
  if (blit_ != nullptr) std::exchange(blit_, nullptr)->endEncoding();
  if (compute_ != nullptr) std::exchange(compute_, nullptr)->endEncoding();
  if (render_ != nullptr) std::exchange(render_, nullptr)->endEncoding();
  changes_ = {~0U, ~0U, ~0U};
}

MTL::ComputeCommandEncoder* Commands::prepareDispatch(Kernel kernel, Order order) {
  using Encoder = MTL::ComputeCommandEncoder;
  if (compute_ == nullptr) {
    endEncoder();
    compute_ = commandBuffer()->computeCommandEncoder(MTL::DispatchTypeConcurrent);
  } else if (order == Order::After) {
    compute_->memoryBarrier(MTL::BarrierScopeBuffers | MTL::BarrierScopeTextures);
  }
  compute_->setComputePipelineState(pipelines_.get(kernel, features));
  applyChanges(Stage<Encoder>{compute_, &Encoder::setBuffer, &Encoder::setBytes, &Encoder::setTexture,
                              &Encoder::setSamplerState});
  for (const MTL::Resource* resource : std::exchange(indirect_, {}))
    compute_->useResource(resource, MTL::ResourceUsageRead);
  changes_ = {};
  return compute_;
}

void Commands::dispatch(Kernel kernel, MTL::Size threadgroups) {
  if (threadgroups.width * threadgroups.height == 0) return;
  prepareDispatch(kernel, Order::After)
      ->dispatchThreadgroups(threadgroups, MTL::Size(threadsPerGroup(kernel, features), 1, 1));
}

void Commands::dispatchItems(Kernel kernel, size_t count) {
  dispatch(kernel, MTL::Size(gpu::kGridWidth, divideUp(count, gpu::kGridWidth * gpu_.gridDepth()), gpu_.gridDepth()));
}

void Commands::dispatchList(Kernel kernel, const Ref<MTL::Buffer>& buffer, size_t offset, Order order) {
  prepareDispatch(kernel, order)
      ->dispatchThreadgroups(buffer.get(), offset, MTL::Size(threadsPerGroup(kernel, features), 1, 1));
}

MTL::BlitCommandEncoder* Commands::blit() {
  if (blit_ == nullptr) {
    endEncoder();
    blit_ = commandBuffer()->blitCommandEncoder();
  }
  return blit_;
}

void Commands::clear(const Ref<MTL::Buffer>& buffer, size_t bytes, size_t offset) {
  if (bytes != 0) blit()->fillBuffer(buffer.get(), NS::Range(offset, bytes), 0);
}

void Commands::copy(const Ref<MTL::Buffer>& from, const Ref<MTL::Buffer>& to, size_t bytes) {
  if (bytes != 0) blit()->copyFromBuffer(from.get(), 0, to.get(), 0, bytes);
}

MTL::RenderCommandEncoder* Commands::beginRendering(Attachment color, Attachment depth) {
  endEncoder();
  MTL::RenderPassDescriptor* descriptor = MTL::RenderPassDescriptor::renderPassDescriptor();
  if (color.texture != nullptr) describeAttachment(descriptor->colorAttachments()->object(0), color);
  descriptor->colorAttachments()->object(0)->setClearColor(MTL::ClearColor(0, 0, 0, 0));
  describeAttachment(descriptor->depthAttachment(), depth);
  descriptor->depthAttachment()->setClearDepth(0);
  render_ = commandBuffer()->renderCommandEncoder(descriptor);
  return render_;
}

MTL::RenderCommandEncoder* Commands::prepareDraw(Program program, uint32_t programFeatures) {
  using Encoder = MTL::RenderCommandEncoder;
  render_->setRenderPipelineState(pipelines_.get(program, programFeatures));
  applyChanges(Stage<Encoder>{render_, &Encoder::setVertexBuffer, &Encoder::setVertexBytes, &Encoder::setVertexTexture,
                              &Encoder::setVertexSamplerState});
  applyChanges(Stage<Encoder>{render_, &Encoder::setFragmentBuffer, &Encoder::setFragmentBytes,
                              &Encoder::setFragmentTexture, &Encoder::setFragmentSamplerState});
  changes_ = {};
  return render_;
}

Ref<MTL::CommandBuffer> Commands::submit() {
  endEncoder();
  if (commandBuffer_ == nullptr) return {};
  commandBuffer_->commit();
  return submitted_.emplace_back(NS::RetainPtr(std::exchange(commandBuffer_, nullptr)));
}

void Commands::finish() {
  submit();
  for (const Ref<MTL::CommandBuffer>& submitted : std::exchange(submitted_, {})) {
    waitFor(submitted.get());
    if (times_ == nullptr) continue;
    auto entry = std::ranges::find(*times_, pass_, &PassTime::name);
    if (entry == times_->end()) entry = times_->insert(entry, {pass_, 0});
    entry->milliseconds += 1000 * (submitted->GPUEndTime() - submitted->GPUStartTime());
  }
}

}  // namespace gnomon::render
