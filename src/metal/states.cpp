#include "metal/states.h"

#include <algorithm>

namespace gnomon::metal {
namespace {

// Metal and Vulkan number their eight comparisons alike, and their eight stencil operations.
template <class Enumeration>
Enumeration oneOfEight(uint64_t value, const char* name) {
  if (value > 7) fail(Rule::BadEnumeration, value, name);
  return static_cast<Enumeration>(value);
}

VkStencilOpState translate(const MTL::StencilDescriptor* stencil) {
  if (!stencil) return DepthStencil::kNoStencil;
  return {oneOfEight<VkStencilOp>(stencil->stencilFailureOperation(), "StencilOperation"),
          oneOfEight<VkStencilOp>(stencil->depthStencilPassOperation(), "StencilOperation"),
          oneOfEight<VkStencilOp>(stencil->depthFailureOperation(), "StencilOperation"),
          oneOfEight<VkCompareOp>(stencil->stencilCompareFunction(), "CompareFunction"),
          stencil->readMask(),
          stencil->writeMask()};
}

bool hasEffect(const VkStencilOpState& face) {
  return face.compareOp != VK_COMPARE_OP_ALWAYS || face.passOp != VK_STENCIL_OP_KEEP ||
         face.depthFailOp != VK_STENCIL_OP_KEEP;
}

metallib::SamplerState translate(const MTL::SamplerDescriptor& descriptor) {
  const auto byte = [](uint64_t value) { return static_cast<uint8_t>(std::min<uint64_t>(value, UINT8_MAX)); };
  return {.minFilter = byte(descriptor.minFilter()),
          .magFilter = byte(descriptor.magFilter()),
          .mipFilter = byte(descriptor.mipFilter()),
          .addressModes = {byte(descriptor.sAddressMode()), byte(descriptor.tAddressMode()),
                           byte(descriptor.rAddressMode())},
          .borderColor = byte(descriptor.borderColor()),
          .compareFunction = byte(descriptor.compareFunction()),
          .maxAnisotropy = byte(descriptor.maxAnisotropy()),
          .normalizedCoordinates = descriptor.normalizedCoordinates(),
          .lodMin = descriptor.lodMinClamp(),
          .lodMax = descriptor.lodMaxClamp()};
}

}  // namespace

SamplerImpl::SamplerImpl(Context& context, const MTL::SamplerDescriptor& descriptor)
    : OnDevice(context), state_(translate(descriptor)), sampler_(context.sampler(state_)) {
  setLabel(descriptor.label());
}

MTL::ResourceID SamplerImpl::gpuResourceID() const {
  return guard({"gpuResourceID", this}, [&] { return MTL::ResourceID{context_.resourceTable().indexOf(sampler_)}; });
}

VkSampler SamplerImpl::withLodRange(float minimum, float maximum) const {
  metallib::SamplerState state = state_;
  state.lodMin = minimum;
  state.lodMax = maximum;
  return context_.sampler(state);
}

DepthStencil DepthStencil::from(const MTL::DepthStencilDescriptor& descriptor) {
  return {oneOfEight<VkCompareOp>(descriptor.depthCompareFunction(), "CompareFunction"), descriptor.depthWriteEnabled(),
          translate(descriptor.frontFaceStencilIfSet()), translate(descriptor.backFaceStencilIfSet())};
}

void DepthStencil::record(VkCommandBuffer commands) const {
  vkCmdSetDepthTestEnable(commands, writesDepth || depthCompare != VK_COMPARE_OP_ALWAYS);
  vkCmdSetDepthWriteEnable(commands, writesDepth);
  vkCmdSetDepthCompareOp(commands, depthCompare);
  vkCmdSetStencilTestEnable(commands, hasEffect(front) || hasEffect(back));
  for (const auto& [side, face] : {std::pair(VK_STENCIL_FACE_FRONT_BIT, front), {VK_STENCIL_FACE_BACK_BIT, back}}) {
    vkCmdSetStencilOp(commands, side, face.failOp, face.passOp, face.depthFailOp, face.compareOp);
    vkCmdSetStencilCompareMask(commands, side, face.compareMask);
    vkCmdSetStencilWriteMask(commands, side, face.writeMask);
  }
}

}  // namespace gnomon::metal
