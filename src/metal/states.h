// Sampler and depth-stencil states.
#pragma once

#include "metal/object.h"

namespace gnomon::metal {

class SamplerImpl final : public OnDevice<MTL::SamplerState> {
 public:
  SamplerImpl(Context& context, const MTL::SamplerDescriptor& descriptor);

  MTL::ResourceID gpuResourceID() const override;

  // Vulkan samplers are shared, and outlive this object.
  VkSampler handle() const { return sampler_; }
  VkSampler withLodRange(float minimum, float maximum) const;

 private:
  metallib::SamplerState state_;
  VkSampler sampler_;
};

struct DepthStencil {
  static DepthStencil from(const MTL::DepthStencilDescriptor& descriptor);
  void record(VkCommandBuffer commands) const;

  static constexpr VkStencilOpState kNoStencil{
      .compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = UINT32_MAX, .writeMask = UINT32_MAX};
  VkCompareOp depthCompare = VK_COMPARE_OP_ALWAYS;
  bool writesDepth = false;
  VkStencilOpState front = kNoStencil;
  VkStencilOpState back = kNoStencil;
};

class DepthStencilImpl final : public OnDevice<MTL::DepthStencilState> {
 public:
  DepthStencilImpl(Context& context, const MTL::DepthStencilDescriptor& descriptor)
      : OnDevice(context), state(DepthStencil::from(descriptor)) {
    setLabel(descriptor.label());
  }

  const DepthStencil state;
};

}  // namespace gnomon::metal
