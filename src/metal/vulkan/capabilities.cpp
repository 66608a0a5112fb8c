#include "metal/vulkan/capabilities.h"

#include <spirv/unified1/spirv.hpp>

#include "metal/rules.h"

namespace gnomon::metal {

void requireCapabilities(const Adapter& adapter, const Spirv& code) {
  struct Need {
    spv::Capability capability;
    VkBool32 isMet;
    const char* feature;  // As an MSL programmer knows it.
  };
  const VkPhysicalDeviceFeatures& core = adapter.features.features;
  const VkPhysicalDeviceVulkan12Features& core12 = adapter.features12;
  const Need needs[] = {
      {spv::CapabilityFloat16, core12.shaderFloat16, "half"},
      {spv::CapabilityInt8, core12.shaderInt8, "an 8-bit integer"},
      {spv::CapabilityInt16, core.shaderInt16, "a 16-bit integer"},
      {spv::CapabilityInt64, core.shaderInt64, "a 64-bit integer"},
      {spv::CapabilityStorageBuffer8BitAccess, core12.storageBuffer8BitAccess, "an 8-bit value in a buffer"},
      {spv::CapabilityStorageBuffer16BitAccess, adapter.features11.storageBuffer16BitAccess,
       "a 16-bit value in a buffer"},
      {spv::CapabilityInt64Atomics, core12.shaderBufferInt64Atomics, "atomic_ulong"},
      {spv::CapabilityAtomicFloat32AddEXT, adapter.floatAtomics.shaderBufferFloat32AtomicAdd,
       "adding to an atomic_float"},
      {spv::CapabilityMinLod, core.shaderResourceMinLod, "min_lod_clamp"},
      {spv::CapabilitySampledImageArrayNonUniformIndexing, core12.shaderSampledImageArrayNonUniformIndexing,
       "choosing from an array of textures or samplers at run time"},
      {spv::CapabilityStorageImageArrayNonUniformIndexing, core12.shaderStorageImageArrayNonUniformIndexing,
       "choosing from an array of writable textures at run time"},
      {spv::CapabilityGeometry, core.geometryShader, "[[primitive_id]] or [[render_target_array_index]] in a fragment"},
      {spv::CapabilityShaderLayer, core12.shaderOutputLayer, "[[render_target_array_index]]"},
      {spv::CapabilityShaderViewportIndex, core12.shaderOutputViewportIndex, "[[viewport_array_index]]"},
      {spv::CapabilityStencilExportEXT, adapter.has(VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME), "[[stencil]]"},
      {spv::CapabilitySampleMaskPostDepthCoverage, adapter.has(VK_EXT_POST_DEPTH_COVERAGE_EXTENSION_NAME),
       "[[post_depth_coverage]]"},
      {spv::CapabilityFragmentBarycentricKHR, VK_FALSE, "[[barycentric_coord]]"},  // The runtime leaves it off.
  };
  // A module declares its capabilities first, after its header.
  constexpr uint32_t kDeclaration = 2 << spv::WordCountShift | spv::OpCapability;
  for (size_t word = 5; word + 1 < code.size() && code[word] == kDeclaration; word += 2) {
    for (const Need& need : needs) {
      if (need.capability == code[word + 1] && !need.isMet) fail(Rule::Unsupported, need.feature);
    }
  }
}

}  // namespace gnomon::metal
