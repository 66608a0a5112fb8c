// The descriptor set through which argument buffers reach textures and samplers. Index 0 is null.
#pragma once

#include <map>
#include <mutex>

#include "metal/vulkan/base.h"

namespace gnomon::metal {

class ResourceTable {
 public:
  ResourceTable(VkDevice device, VkSampler defaultSampler);

  // A power of two. Every element holds a valid descriptor, so a shader may read any.
  static uint32_t sizeOf(uint32_t binding);

  VkDescriptorSetLayout layout() const { return layout_; }
  VkDescriptorSet set() const { return set_; }

  // Either view may be null.
  uint32_t addTexture(VkImageView sampled, VkImageView storage);
  void removeTexture(uint32_t index);
  uint32_t indexOf(VkSampler sampler);

 private:
  void write(uint32_t binding, uint32_t index, const VkDescriptorImageInfo& content, uint32_t count = 1);

  VkDevice device_;
  OwnedSetLayout layout_;
  OwnedDescriptorPool pool_;
  VkDescriptorSet set_ = nullptr;
  std::mutex mutex_;
  uint32_t textureCount_ = 0;
  std::vector<uint32_t> freeTextures_;
  std::map<VkSampler, uint32_t> samplers_;
};

}  // namespace gnomon::metal
