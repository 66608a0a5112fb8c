#include "metal/arguments.h"

#include "metal/states.h"

namespace gnomon::metal {
namespace {

using Kind = metallib::Binding::Kind;

constexpr uint64_t kMostConstantBytes = 64 << 10;

// In the order of metallib::TextureType.
constexpr MTL::TextureType kTextureTypes[] = {
    MTL::TextureType1D,           MTL::TextureType1DArray,       MTL::TextureType2D,
    MTL::TextureType2DArray,      MTL::TextureType2DMultisample, MTL::TextureType2DMultisampleArray,
    MTL::TextureTypeCube,         MTL::TextureTypeCubeArray,     MTL::TextureType3D,
    MTL::TextureTypeTextureBuffer};

void checkTexture(const Argument& argument, uint32_t index, const TextureImpl& texture) {
  const metallib::Binding& binding = *argument.binding;
  const MTL::TextureType type = kTextureTypes[static_cast<size_t>(binding.textureType)];
  const Numeric numeric = numericOf(binding.texelScalar);
  const bool depthMissing = binding.isDepth && !(texture.format().aspects & VK_IMAGE_ASPECT_DEPTH_BIT);
  if (type == texture.textureType() && numeric == texture.format().numeric && !depthMissing) return;
  fail(Rule::TextureMismatch, argument.function, binding.name, index,
       fmt::format("{} {}", nameOf(type), binding.isDepth ? "depth" : nameOf(numeric)), describe("texture", &texture),
       fmt::format("{} {}", nameOf(texture.textureType()), texture.format().name));
}

}  // namespace

void Arguments::setBytes(uint32_t stage, const void* bytes, uint64_t length, uint64_t index) {
  constexpr uint64_t kMostBytes = 4096;
  if (length > kMostBytes) fail(Rule::BytesTooLong, length);
  if (length == 0) return setBuffer(stage, nullptr, 0, index);
  const uint64_t padded = alignUp(length, GpuBuffer::kPadding);
  const Recorder::Scratch copy = recording_.recorder->allocate(padded);
  copyPadded(copy.mapped, required(bytes, "the pointer to the bytes"), length);
  change(stage, index) = {{copy.buffer, copy.offset, padded}, length};
  replaceable_ |= bufferBit(stage, index);
}

void Arguments::setBuffer(uint32_t stage, const MTL::Buffer* buffer, uint64_t offset, uint64_t index) {
  if (!buffer) {
    change(stage, index) = {};
    return;
  }
  const BufferImpl& source = implOf(buffer);
  source.requireRange("the binding", offset, 0);
  BufferSlot& slot = change(stage, index);
  if (slot.source != &source) recording_.recorder->keep(buffer);
  slot = {{source.handle(), 0, alignUp(source.length(), GpuBuffer::kPadding)}, source.length(), offset, &source};
}

void Arguments::setBufferOffset(uint32_t stage, uint64_t offset, uint64_t index) {
  requireAtMost("the buffer index", index, metallib::kBufferIndices - 1);
  const BufferSlot& slot = buffers_[stage][index];
  required(slot.buffer(), "the buffer at that index");
  if (offset > slot.length) {
    fail(Rule::BufferOverrun, "the binding", 0, offset, describe("buffer", slot.source), slot.length);
  }
  change(stage, index).offset = offset;
}

void Arguments::setTexture(uint32_t stage, const MTL::Texture* texture, uint64_t index) {
  requireAtMost("the texture index", index, metallib::kTextureIndices - 1);
  texturesSet_[stage][index] = true;
  if (textures_[stage][index] == texture) return;
  recording_.recorder->keep(texture);
  textures_[stage][index] = static_cast<const TextureImpl*>(texture);
  changed_ |= kTexturesBit;
}

void Arguments::setSampler(uint32_t stage, VkSampler sampler, uint64_t index) {
  requireAtMost("the sampler index", index, metallib::kSamplerIndices - 1);
  if (!sampler) sampler = context_.sampler({});
  if (std::exchange(samplers_[stage][index], sampler) != sampler) changed_ |= kSamplersBit;
}

void Arguments::setSampler(uint32_t stage, const MTL::SamplerState* sampler, uint64_t index) {
  setSampler(stage, sampler ? static_cast<const SamplerImpl*>(sampler)->handle() : nullptr, index);
}

void Arguments::setSampler(uint32_t stage, const MTL::SamplerState* sampler, float lodMin, float lodMax,
                           uint64_t index) {
  setSampler(stage, sampler ? static_cast<const SamplerImpl*>(sampler)->withLodRange(lodMin, lodMax) : nullptr, index);
}

void Arguments::use(const MTL::Resource* resource, MTL::ResourceUsage usage) {
  recording_.recorder->keep(required(resource, "the resource"));
  if (!(usage & MTL::ResourceUsageWrite)) return;
  if (const auto* buffer = dynamic_cast<const BufferImpl*>(resource)) recording_.noteWrite(*buffer);
  if (const auto* texture = dynamic_cast<const TextureImpl*>(resource)) texture->markWritten();
}

// A uniform buffer has no way to add a remainder to its offset, so the GPU copies it to an aligned place.
VkDescriptorBufferInfo Arguments::copyUniform(const Argument& argument, const BufferSlot& slot,
                                              VkCommandBuffer commands) {
  const uint64_t wanted = argument.binding->isPointer ? kMostConstantBytes : std::max(argument.binding->size, 1U);
  const uint64_t size = std::min({wanted, slot.paddedRemaining(), kMostConstantBytes});
  const uint64_t padded = alignUp(size, GpuBuffer::kPadding);
  const Recorder::Scratch copy = recording_.recorder->allocate(padded);
  std::memset(copy.mapped + size, 0, padded - size);
  const VkBufferCopy region{slot.position(), copy.offset, size};
  if (recording_.isInsideRenderPass) {
    vkCmdCopyBuffer(recording_.recorder->prologue(), slot.buffer(), copy.buffer, 1, &region);
  } else {
    barrier(commands);
    vkCmdCopyBuffer(commands, slot.buffer(), copy.buffer, 1, &region);
    barrier(commands);
    copied_ |= argument.trigger;
  }
  return {copy.buffer, copy.offset, padded};
}

VkDescriptorBufferInfo Arguments::describeStorage(const Argument& argument, const BufferSlot& slot) {
  const uint64_t remainder = slot.position() & (context_.adapter.limits.minStorageBufferOffsetAlignment - 1);
  (argument.stage == kFragmentSlots ? remainders_.fragment : remainders_.vertex)[argument.binding->index] = remainder;
  if (remainder != 0) {
    requireMultiple("the buffer offset", remainder, std::clamp(argument.binding->alignment, 1U, 16U));
    withRemainders_ |= argument.trigger;
  }
  return {slot.buffer(), slot.position() - remainder, slot.paddedRemaining() + remainder};
}

inline VkDescriptorBufferInfo Arguments::describeBuffer(const Argument& argument, VkCommandBuffer commands,
                                                        const Site& site) {
  constexpr VkDescriptorBufferInfo kNull{nullptr, 0, VK_WHOLE_SIZE};
  if (!argument.trigger) return kNull;
  const metallib::Binding& binding = *argument.binding;
  const BufferSlot& slot = bufferFor(argument.stage, binding.index, argument.function, binding.name);
  if (slot.remaining() < binding.size && slot.buffer()) {
    warn(site, Rule::BufferTooShort, argument.function, binding.name.c_str(), binding.index, binding.typeName.c_str(),
         binding.size, slot.remaining());
  }
  if (slot.remaining() == 0) return kNull;
  if (slot.source) {
    if (binding.written) recording_.noteWrite(*slot.source);
    recording_.noteRead(*slot.source, slot.offset, binding.size);
  }
  if (binding.kind == Kind::StorageBuffer) return describeStorage(argument, slot);
  const VkPhysicalDeviceLimits& limits = context_.adapter.limits;
  if (slot.position() & (limits.minUniformBufferOffsetAlignment - 1)) return copyUniform(argument, slot, commands);
  return {slot.buffer(), slot.position(), std::min<uint64_t>(slot.paddedRemaining(), limits.maxUniformBufferRange)};
}

VkDescriptorImageInfo Arguments::describeImage(const Argument& argument, uint32_t element, const Site& site) const {
  const metallib::Binding& binding = *argument.binding;
  const uint32_t index = binding.index + element;
  if (argument.type == VK_DESCRIPTOR_TYPE_SAMPLER) {
    if (!argument.trigger) return {argument.constantSampler};
    VkSampler sampler = samplers_[argument.stage][index];
    if (!sampler) warn(site, Rule::MissingSampler, argument.function, binding.name, index);
    return {sampler ? sampler : argument.constantSampler};
  }

  const TextureImpl* texture = argument.trigger ? textures_[argument.stage][index] : nullptr;
  if (!texture) {
    if (argument.trigger && !texturesSet_[argument.stage][index]) {
      warn(site, Rule::MissingTexture, argument.function, binding.name, index);
    }
    return {nullptr, nullptr, VK_IMAGE_LAYOUT_GENERAL};
  }
  checkTexture(argument, index, *texture);
  if (binding.kind == Kind::StorageTexture) {
    texture->markWritten();
    return {nullptr, texture->storageView(), VK_IMAGE_LAYOUT_GENERAL};
  }
  texture->warnIfDiscarded(site);
  return {nullptr, texture->sampledView(), VK_IMAGE_LAYOUT_GENERAL};
}

void Arguments::bind(const ArgumentLayout& layout, VkCommandBuffer commands, const Site& site) {
  changed_ |= std::exchange(replaced_, 0);
  if (&layout != bound_) repeated_ = 0;
  if (&layout != bound_ || (changed_ & layout.slots)) update(layout, commands, site);
  changed_ = copied_;
}

void Arguments::prepareRepeat(SlotMask slots) {
  slots &= replaceable_;
  if (slots == 0 || slots == repeated_ || !bound_->isPushed) return;
  repeated_ = repeatCount_ = 0;
  for (const Argument& argument : bound_->arguments) {
    if (!(argument.trigger & slots)) continue;
    if (repeatCount_ == repeats_.size()) return;
    repeats_[repeatCount_++] = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                nullptr,
                                nullptr,
                                argument.number,
                                0,
                                1,
                                argument.type,
                                nullptr,
                                &buffers_[argument.stage][argument.binding->index].whole};
  }
  if (repeatCount_ > 0) repeated_ = slots;
}

void Arguments::update(const ArgumentLayout& layout, VkCommandBuffer commands, const Site& site) {
  const bool isNewLayout = std::exchange(bound_, nullptr) != &layout;
  const bool all = isNewLayout || !layout.isPushed;
  VkDescriptorSet set = layout.isPushed ? nullptr : recording_.recorder->allocateSet(layout.setLayout);
  withRemainders_ &= all ? 0 : ~changed_;
  copied_ = 0;

  VkWriteDescriptorSet writes[kMostDescriptors];
  VkDescriptorBufferInfo buffers[kMostDescriptors];
  VkBufferView views[kMostDescriptors];
  VkDescriptorImageInfo images[kMostDescriptors];
  uint32_t writeCount = 0;
  uint32_t imageCount = 0;
  for (const Argument& argument : layout.arguments) {
    if (!all && !(argument.trigger & changed_)) continue;
    VkWriteDescriptorSet& write = writes[writeCount];
    write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, argument.number, 0, 1, argument.type};
    if (argument.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER) {
      views[writeCount] = recording_.recorder->texelView(buffers[writeCount - 1]);
      write.pTexelBufferView = &views[writeCount];
    } else if (argument.binding->kind <= Kind::StorageBuffer) {
      buffers[writeCount] = describeBuffer(argument, commands, site);
      write.pBufferInfo = &buffers[writeCount];
    } else {
      write.descriptorCount = argument.binding->arrayLength;
      write.pImageInfo = &images[imageCount];
      for (uint32_t i = 0; i < write.descriptorCount; ++i) images[imageCount++] = describeImage(argument, i, site);
    }
    ++writeCount;
  }

  if (set) {
    vkUpdateDescriptorSets(context_.device, writeCount, writes, 0, nullptr);
    vkCmdBindDescriptorSets(commands, layout.bindPoint, layout.pipelineLayout, 0, 1, &set, 0, nullptr);
  } else if (writeCount > 0) {
    context_.pushDescriptors(commands, layout.bindPoint, layout.pipelineLayout, 0, writeCount, writes);
  }
  if (isNewLayout && layout.resourceTable) {
    vkCmdBindDescriptorSets(commands, layout.bindPoint, layout.pipelineLayout, 1, 1, &layout.resourceTable, 0, nullptr);
  }
  bound_ = &layout;
}

void Arguments::touchAll(Hazards& hazards) const {
  if (bound_->reachesUnknownMemory) return hazards.touch(nullptr, true);
  for (const Argument& argument : bound_->arguments) {
    const metallib::Binding& binding = *argument.binding;
    if (argument.trigger == kTexturesBit) {
      for (const TextureImpl* texture : std::span(textures_[0] + binding.index, binding.arrayLength)) {
        if (texture) hazards.touch(&texture->image(), binding.kind == Kind::StorageTexture);
      }
    } else if (argument.trigger && binding.kind <= Kind::StorageBuffer) {
      if (VkBuffer buffer = buffers_[0][binding.index].buffer()) hazards.touch(buffer, binding.written);
    }
  }
}

}  // namespace gnomon::metal
