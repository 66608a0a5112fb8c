// Finds the Vulkan devices that can run Metal, loading as few drivers as possible.
#pragma once

#include <set>
#include <string>

#include "metal/vulkan/base.h"

namespace gnomon::metal {

// A physical device and what it offers. The feature structures are chained, so it stays where it is made.
struct Adapter {
  Adapter(VkInstance owner, VkPhysicalDevice device);
  Adapter(const Adapter&) = delete;

  bool isUsable() const;
  bool isCpu() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  bool has(const char* extension) const { return extensions.contains(extension); }
  bool canPresent() const { return has(VK_KHR_SWAPCHAIN_EXTENSION_NAME); }
  bool canIndexDescriptors() const;
  VkFormatFeatureFlags formatFeatures(VkFormat format) const;

  VkInstance instance;
  VkPhysicalDevice physical;
  uint32_t queueFamily = UINT32_MAX;
  bool hasTimestamps = false;
  std::set<std::string, std::less<>> extensions;  // Those that it has and the runtime uses.

  VkPhysicalDeviceProperties properties{};
  const VkPhysicalDeviceLimits& limits = properties.limits;
  VkPhysicalDeviceMemoryProperties memory{};
  uint32_t subgroupSize = 0;
  uint32_t maxPushDescriptors = 0;
  uint64_t maxBufferLength = 0;
  uint64_t hostImportAlignment = 0;
  VkResolveModeFlags depthResolveModes = 0;

  // What the runtime turns on.
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features features11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features features12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features features13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floatAtomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};

 private:
  void readProperties();
  void chooseFeatures();
};

// Usable adapters, best first. They last as long as the process.
const std::vector<const Adapter*>& gpuAdapters();
const std::vector<const Adapter*>& cpuAdapters();

// True under GNOMON_VULKAN_VALIDATION.
bool usesValidationLayers();

// While it lives, this thread's messages from the validation layers are let pass if their name holds the fragment.
class ExpectedMessage {
 public:
  explicit ExpectedMessage(const char* fragment);
  ExpectedMessage(const ExpectedMessage&) = delete;
  ~ExpectedMessage();
};

}  // namespace gnomon::metal
