// The buffers, textures and samplers set on an encoder, and their way into descriptors.
#pragma once

#include <bitset>

#include "metal/argument_layout.h"
#include "metal/hazards.h"
#include "metal/recording.h"
#include "metal/texture.h"

namespace gnomon::metal {

struct BufferSlot {
  VkDescriptorBufferInfo whole{};  // With its padding. Bytes lie inside a larger buffer.
  uint64_t length = 0;
  uint64_t offset = 0;
  const BufferImpl* source = nullptr;  // Null for bytes.

  VkBuffer buffer() const { return whole.buffer; }
  uint64_t position() const { return whole.offset + offset; }
  uint64_t remaining() const { return length - offset; }
  uint64_t paddedRemaining() const { return whole.range - offset; }
};

class Arguments {
 public:
  Arguments(Context& context, Recording& recording) : context_(context), recording_(recording) {}

  // The commonest call of all: new bytes in place of as many old ones. Nothing about them needs checking again.
  // False when it is any other, which is for setBytes.
  [[gnu::always_inline]] bool replaceBytes(uint32_t stage, const void* bytes, uint64_t length, uint64_t index) {
    if (index >= metallib::kBufferIndices || !(replaceable_ & bufferBit(stage, index)) || !bytes) return false;
    BufferSlot& slot = buffers_[stage][index];
    Recorder* recorder = recording_.recorder;
    if (length != slot.length || !recorder || !recorder->hasRoomFor(slot.whole.range)) return false;
    const Recorder::Scratch copy = recorder->allocateFromChunk(slot.whole.range);
    slot.whole.buffer = copy.buffer;
    slot.whole.offset = copy.offset;
    replaced_ |= bufferBit(stage, index);
    copyPadded(copy.mapped, bytes, length);
    return true;
  }
  void setBytes(uint32_t stage, const void* bytes, uint64_t length, uint64_t index);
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
  SlotMask changed() const { return changed_ | replaced_; }

  // Records the descriptors that have changed.
  void bind(const ArgumentLayout& layout, VkCommandBuffer commands, const Site& site);

  // Draws in a row tend to replace the same bytes. After the first, their descriptor writes are ready to push.
  bool canRepeatBind() const { return changed_ == 0 && (replaced_ == repeated_ || replaced_ == 0); }
  void repeatBind(VkCommandBuffer commands) {
    if (std::exchange(replaced_, 0) == 0) return;
    context_.pushDescriptors(commands, bound_->bindPoint, bound_->pipelineLayout, 0, repeatCount_, repeats_.data());
  }
  // Call after bind(), with the slots that it found changed.
  void prepareRepeat(SlotMask slots);

  // Of the bound layout: tells what it reads and writes.
  void touchAll(Hazards& hazards) const;
  bool hasRemainders() const { return withRemainders_ != 0; }
  const metallib::RenderPushConstants& remainders() const { return remainders_; }

 private:
  static void copyPadded(std::byte* to, const void* bytes, uint64_t length) {
    constexpr uint64_t kUnit = GpuBuffer::kPadding;
    const auto* from = static_cast<const std::byte*>(bytes);
    // For the usual few matrices this beats a call to memcpy.
#pragma clang loop unroll(disable)
    for (; length >= kUnit; length -= kUnit, from += kUnit, to += kUnit) __builtin_memcpy_inline(to, from, kUnit);
    if (length == 0) return;
    std::memset(to, 0, kUnit);
    std::memcpy(to, from, length);
  }

  BufferSlot& change(uint32_t stage, uint64_t index) {
    requireAtMost("the buffer index", index, metallib::kBufferIndices - 1);
    changed_ |= bufferBit(stage, index);
    everSet_ |= bufferBit(stage, index);
    replaceable_ &= ~bufferBit(stage, index);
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
  SlotMask replaced_ = 0;
  SlotMask replaceable_ = 0;  // Those that hold bytes, with no offset.
  SlotMask repeated_ = 0;
  uint32_t repeatCount_ = 0;
  std::array<VkWriteDescriptorSet, 8> repeats_;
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
