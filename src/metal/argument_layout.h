// How the arguments of a pipeline's functions map to one Vulkan descriptor set.
#pragma once

#include "metal/function.h"

namespace gnomon::metal {

// An encoder has two sets of slots: a kernel or vertex function uses the first, a fragment function the second.
constexpr uint32_t kFragmentSlots = 1;

// One bit for each buffer slot, one for all textures and one for all samplers.
using SlotMask = uint64_t;
constexpr SlotMask bufferBit(uint32_t stage, uint64_t index) {
  return SlotMask{1} << (stage * metallib::kBufferIndices + index);
}
constexpr SlotMask kTexturesBit = SlotMask{1} << 62;
constexpr SlotMask kSamplersBit = SlotMask{1} << 63;

constexpr uint32_t kMostDescriptors = 512;

struct Argument {
  SlotMask trigger;  // The slot that it is read from. 0 when it is constant, or a function constant leaves it out.
  VkDescriptorType type;
  uint32_t number;  // Its binding in the set.
  uint32_t stage;
  const metallib::Binding* binding;
  const char* function;
  VkSampler constantSampler;
};

class ArgumentLayout {
 public:
  ArgumentLayout(Context& context, const FunctionImpl& first, const FunctionImpl* fragment);

  // The function's code, with the bindings of this layout.
  Spirv renumbered(const FunctionImpl& function) const;

  std::vector<Argument> arguments;
  SlotMask slots = 0;
  VkPipelineBindPoint bindPoint;
  VkShaderStageFlags stages = 0;
  bool isPushed = false;  // Otherwise it is too large, and each change takes a new set.
  bool usesPushConstants = false;
  bool reachesUnknownMemory = false;  // Through an argument buffer.
  VkDescriptorSet resourceTable = nullptr;
  OwnedSetLayout setLayout;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> pipelineLayout;

 private:
  void add(Context& context, const FunctionImpl& function, std::vector<VkDescriptorSetLayoutBinding>& bindings);

  Renumbering numbers_[2];
  Renumbering viewNumbers_;  // See loadThroughTexels(). In `arguments`, each view follows its buffer.
  bool isOnOldCpu_;
  uint64_t addressTable_ = 0;  // Where a CPU device's shaders look up pointers.
};

}  // namespace gnomon::metal
