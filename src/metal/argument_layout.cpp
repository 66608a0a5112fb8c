#include "metal/argument_layout.h"

#include "metal/vulkan/capabilities.h"

namespace gnomon::metal {
namespace {

using Kind = metallib::Binding::Kind;

struct KindInfo {
  VkDescriptorType type;
  const char* counted;
  uint32_t VkPhysicalDeviceLimits::* limit;
};

// In the order of metallib::Binding::Kind.
constexpr KindInfo kKinds[] = {
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, "the number of constant references",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorUniformBuffers},
    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, "the number of buffers",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorStorageBuffers},
    {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, "the number of textures",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorSampledImages},
    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, "the number of writable textures",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorStorageImages},
    {VK_DESCRIPTOR_TYPE_SAMPLER, "the number of samplers", &VkPhysicalDeviceLimits::maxPerStageDescriptorSamplers}};

uint32_t slotsOf(const FunctionImpl& function) {
  return function.code().stage == metallib::Stage::Fragment ? kFragmentSlots : 0;
}

SlotMask triggerOf(const metallib::Binding& binding, uint32_t stage) {
  if (binding.kind <= Kind::StorageBuffer) return bufferBit(stage, binding.index);
  if (binding.kind == Kind::ConstexprSampler) return 0;
  return binding.kind == Kind::Sampler ? kSamplersBit : kTexturesBit;
}

}  // namespace

ArgumentLayout::ArgumentLayout(Context& context, const FunctionImpl& first, const FunctionImpl* fragment)
    : isOnOldCpu_(context.adapter.isCpu() && !context.adapter.canIndexDescriptors()) {
  const bool isKernel = first.code().stage == metallib::Stage::Kernel;
  bindPoint = isKernel ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  add(context, first, bindings);
  if (fragment) add(context, *fragment, bindings);

  uint32_t descriptors = 0;
  for (const VkDescriptorSetLayoutBinding& binding : bindings) descriptors += binding.descriptorCount;
  requireAtMost("the number of arguments", descriptors, kMostDescriptors);
  isPushed = context.pushDescriptors && descriptors <= context.adapter.maxPushDescriptors;
  const VkDescriptorSetLayoutCreateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                isPushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0U,
                                                static_cast<uint32_t>(bindings.size()), bindings.data()};
  GNOMON_VK(vkCreateDescriptorSetLayout, context.device, &setInfo, nullptr, setLayout.receive(context.device));

  const VkDescriptorSetLayout sets[] = {setLayout, resourceTable ? context.resourceTable().layout() : nullptr};
  const size_t constantsSize = isKernel ? sizeof(metallib::KernelPushConstants) : sizeof(metallib::RenderPushConstants);
  const VkPushConstantRange constants{stages, 0, static_cast<uint32_t>(constantsSize)};
  const VkPipelineLayoutCreateInfo info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, resourceTable ? 2U : 1U, sets, 1, &constants};
  GNOMON_VK(vkCreatePipelineLayout, context.device, &info, nullptr, pipelineLayout.receive(context.device));
}

void ArgumentLayout::add(Context& context, const FunctionImpl& function,
                         std::vector<VkDescriptorSetLayoutBinding>& bindings) {
  constexpr VkShaderStageFlags kStages[] = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT,
                                            VK_SHADER_STAGE_COMPUTE_BIT};
  const metallib::Function& code = function.code();
  requireCapabilities(context.adapter, code.spirv);
  const VkShaderStageFlags stageBit = kStages[static_cast<size_t>(code.stage)];
  const uint32_t stage = slotsOf(function);
  stages |= stageBit;
  usesPushConstants |= code.usesPushConstants;
  reachesUnknownMemory |= code.usesDeviceAddresses || code.usesHeap;
  if (code.usesHeap) resourceTable = context.resourceTable().set();
  if (code.usesDeviceAddresses && context.adapter.isCpu()) addressTable_ = context.addressTable().deviceAddress();

  // Views count as textures, so they are left out where they might pass the limit.
  uint32_t descriptors = 0;
  for (const metallib::Binding& binding : code.bindings) descriptors += binding.arrayLength;
  const bool takesViews = isOnOldCpu_ && code.stage == metallib::Stage::Kernel &&
                          descriptors <= context.adapter.limits.maxPerStageDescriptorSampledImages;

  uint32_t counts[std::size(kKinds)] = {};
  for (const metallib::Binding& binding : code.bindings) {
    if (!binding.used) continue;
    if (binding.textureType == metallib::TextureType::Buffer) fail(Rule::Unsupported, "a texture_buffer");
    const auto kind = static_cast<size_t>(std::min(binding.kind, Kind::Sampler));
    const KindInfo& info = kKinds[kind];
    requireAtMost(info.counted, counts[kind] += binding.arrayLength, context.adapter.limits.*info.limit);

    const uint32_t number = bindings.size();
    numbers_[stage][binding.binding] = number;
    bindings.push_back({number, info.type, binding.arrayLength, stageBit});
    const SlotMask trigger = function.includes(binding.condition) ? triggerOf(binding, stage) : 0;
    VkSampler sampler = info.type == VK_DESCRIPTOR_TYPE_SAMPLER ? context.sampler(binding.sampler) : nullptr;
    arguments.push_back({trigger, info.type, number, stage, &binding, code.name.c_str(), sampler});
    slots |= trigger;
    if (takesViews && binding.kind == Kind::StorageBuffer && !binding.written) {
      viewNumbers_[number] = number + 1;
      bindings.push_back({number + 1, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, stageBit});
      arguments.push_back({trigger, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, number + 1, stage, &binding});
    }
  }
}

Spirv ArgumentLayout::renumbered(const FunctionImpl& function) const {
  Spirv code = function.code().spirv;
  renumberBindings(code, numbers_[slotsOf(function)]);
  if (function.code().usesDeviceAddresses && addressTable_ != 0) confineAddresses(code, addressTable_);
  if (function.code().usesHeap) confineResourceIndices(code);
  if (isOnOldCpu_) hoistUniformLoads(code);
  if (!viewNumbers_.empty()) loadThroughTexels(code, viewNumbers_);
  return code;
}

}  // namespace gnomon::metal
