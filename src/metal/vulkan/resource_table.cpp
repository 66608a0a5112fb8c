#include "metal/vulkan/resource_table.h"

namespace gnomon::metal {
namespace {

enum : uint32_t { kSampled, kStorage, kSamplers, kBindingCount };

constexpr VkDescriptorPoolSize kSizes[kBindingCount] = {{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 16384},
                                                        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 16384},
                                                        {VK_DESCRIPTOR_TYPE_SAMPLER, 1024}};

constexpr VkDescriptorImageInfo kNoTexture{nullptr, nullptr, VK_IMAGE_LAYOUT_GENERAL};

}  // namespace

ResourceTable::ResourceTable(VkDevice device, VkSampler defaultSampler) : device_(device) {
  VkDescriptorSetLayoutBinding bindings[kBindingCount];
  VkDescriptorBindingFlags flags[kBindingCount];
  for (uint32_t i = 0; i < kBindingCount; ++i) {
    bindings[i] = {i, kSizes[i].type, kSizes[i].descriptorCount, VK_SHADER_STAGE_ALL};
    flags[i] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
               VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
  }
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flagsInfo{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, kBindingCount, flags};
  const VkDescriptorSetLayoutCreateInfo layoutInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flagsInfo,
                                                   VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                                   kBindingCount, bindings};
  GNOMON_VK(vkCreateDescriptorSetLayout, device, &layoutInfo, nullptr, layout_.receive(device));
  const VkDescriptorPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                            .maxSets = 1,
                                            .poolSizeCount = kBindingCount,
                                            .pPoolSizes = kSizes};
  GNOMON_VK(vkCreateDescriptorPool, device, &poolInfo, nullptr, pool_.receive(device));
  VkDescriptorSetLayout layout = layout_;
  const VkDescriptorSetAllocateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_, 1, &layout};
  GNOMON_VK(vkAllocateDescriptorSets, device, &setInfo, &set_);

  for (const uint32_t binding : {kSampled, kStorage}) write(binding, 0, kNoTexture, sizeOf(binding));
  write(kSamplers, 0, {defaultSampler}, sizeOf(kSamplers));
  addTexture(nullptr, nullptr);
  indexOf(defaultSampler);
}

uint32_t ResourceTable::sizeOf(uint32_t binding) {
  if (binding >= kBindingCount) fail(Rule::BadLibrary, "the function's code is damaged");
  return kSizes[binding].descriptorCount;
}

void ResourceTable::write(uint32_t binding, uint32_t index, const VkDescriptorImageInfo& content, uint32_t count) {
  const std::vector contents(count, content);
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   nullptr,
                                   set_,
                                   binding,
                                   index,
                                   count,
                                   kSizes[binding].type,
                                   contents.data()};
  vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
}

uint32_t ResourceTable::addTexture(VkImageView sampled, VkImageView storage) {
  const std::lock_guard lock(mutex_);
  if (freeTextures_.empty()) {
    requireAtMost("the number of textures in argument buffers", textureCount_, kSizes[kSampled].descriptorCount - 1);
    freeTextures_.push_back(textureCount_++);
  }
  const uint32_t index = freeTextures_.back();
  freeTextures_.pop_back();
  write(kSampled, index, {nullptr, sampled, VK_IMAGE_LAYOUT_GENERAL});
  write(kStorage, index, {nullptr, storage, VK_IMAGE_LAYOUT_GENERAL});
  return index;
}

void ResourceTable::removeTexture(uint32_t index) {
  const std::lock_guard lock(mutex_);
  // An argument buffer that still names the texture then reads zeros, not freed memory.
  for (const uint32_t binding : {kSampled, kStorage}) write(binding, index, kNoTexture);
  freeTextures_.push_back(index);
}

uint32_t ResourceTable::indexOf(VkSampler sampler) {
  const std::lock_guard lock(mutex_);
  if (const auto found = samplers_.find(sampler); found != samplers_.end()) return found->second;
  const uint32_t index = samplers_.size();
  requireAtMost("the number of samplers in argument buffers", index, kSizes[kSamplers].descriptorCount - 1);
  write(kSamplers, index, {sampler});
  return samplers_[sampler] = index;
}

}  // namespace gnomon::metal
