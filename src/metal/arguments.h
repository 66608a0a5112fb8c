// The buffers, textures and samplers set on an encoder, and their way into descriptors.
#pragma once

#include <bitset>

#include "metal/argument_layout.h"
#include "metal/hazards.h"
#include "metal/recording.h"
#include "metal/texture.h"

namespace gnomon::metal {

struct BufferSlot {
  VkBuffer buffer = nullptr;
  uint64_t start = 0;  // Bytes lie inside a larger buffer.
  uint64_t length = 0;
  uint64_t offset = 0;
  const BufferImpl* source = nullptr;  // Null for bytes.

  uint64_t position() const { return start + offset; }
  uint64_t remaining() const { return length - offset; }
  uint64_t paddedRemaining() const { return alignUp(length, GpuBuffer::kPadding) - offset; }
};

class Arguments {
 public:
  Arguments(Context& context, Recording& recording) : context_(context), recording_(recording) {}

  void setBytes(uint32_t stage, const void* bytes, uint64_t length, uint64_t index) {
    constexpr uint64_t kMostBytes = 4096;
    if (length > kMostBytes) fail(Rule::BytesTooLong, length);
    if (length == 0) return setBuffer(stage, nullptr, 0, index);
    required(bytes, "the pointer to the bytes");
    const uint64_t padded = alignUp(length, GpuBuffer::kPadding);
    const Recorder::Scratch copy = recording_.recorder->allocate(padded);
    if (padded != length) std::memset(copy.mapped + padded - GpuBuffer::kPadding, 0, GpuBuffer::kPadding);
    std::memcpy(copy.mapped, bytes, length);
    change(stage, index) = {copy.buffer, copy.offset, length};
  }
  void setBuffer(uint32_t stage, const MTL::Buffer* buffer, uint64_t offset, uint64_t index);
  void setBufferOffset(uint32_t stage, uint64_t offset, uint64_t index);
  void setTexture(uint32_t stage, const MTL::Texture* texture, uint64_t index);
  void setSampler(uint32_t stage, const MTL::SamplerState* sampler, uint64_t index);
  void setSampler(uint32_t stage, const MTL::SamplerState* sampler, float lodMin, float lodMax, uint64_t index);
  void use(const MTL::Resource* resource, MTL::ResourceUsage usage);

  // Fails when nothing was set. A slot that was set to null has no buffer.
  const BufferSlot& bufferFor(uint32_t stage, uint32_t index, const char* function, const std::string& name) const {
    if (!(everSet_ & bufferBit(stage, index))) fail(Rule::MissingBuffer, function, name.c_str(), index);
    return buffers_[stage][index];
  }
  const BufferSlot& bufferAt(uint32_t stage, uint32_t index) const { return buffers_[stage][index]; }
  // The slots that were set since the last bind().
  SlotMask changed() const { return changed_; }

  // Records the descriptors that have changed.
  void bind(const ArgumentLayout& layout, VkCommandBuffer commands, const Site& site) {
    if (&layout != bound_ || (changed_ & layout.slots)) update(layout, commands, site);
    changed_ = copied_;
  }
  // Of the bound layout: tells what it reads and writes.
  void touchAll(Hazards& hazards) const;
  bool hasRemainders() const { return withRemainders_ != 0; }
  const metallib::RenderPushConstants& remainders() const { return remainders_; }

 private:
  BufferSlot& change(uint32_t stage, uint64_t index) {
    requireAtMost("the buffer index", index, metallib::kBufferIndices - 1);
    changed_ |= bufferBit(stage, index);
    everSet_ |= bufferBit(stage, index);
    return buffers_[stage][index];
  }
  void setSampler(uint32_t stage, VkSampler sampler, uint64_t index);

  void update(const ArgumentLayout& layout, VkCommandBuffer commands, const Site& site);
  VkDescriptorBufferInfo describeBuffer(const Argument& argument, VkCommandBuffer commands, const Site& site);
  VkDescriptorBufferInfo copyUniform(const Argument& argument, const BufferSlot& slot, VkCommandBuffer commands);
  VkDescriptorBufferInfo describeStorage(const Argument& argument, const BufferSlot& slot);
  VkDescriptorImageInfo describeImage(const Argument& argument, uint32_t element, const Site& site) const;

  Context& context_;
  Recording& recording_;
  const ArgumentLayout* bound_ = nullptr;
  SlotMask changed_ = 0;
  SlotMask everSet_ = 0;
  SlotMask copied_ = 0;  // A kernel's misaligned constants, which the next dispatch must copy again.
  SlotMask withRemainders_ = 0;
  metallib::RenderPushConstants remainders_{};
  BufferSlot buffers_[2][metallib::kBufferIndices];
  const TextureImpl* textures_[2][metallib::kTextureIndices] = {};
  std::bitset<metallib::kTextureIndices> texturesSet_[2];
  VkSampler samplers_[2][metallib::kSamplerIndices] = {};
};

}  // namespace gnomon::metal
