#include "metal/vulkan/adapter.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

namespace gnomon::metal {
namespace {

constexpr const char* kDeviceExtensions[] = {
    VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,          VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME, VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
    VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,       VK_KHR_SWAPCHAIN_EXTENSION_NAME,
    VK_EXT_POST_DEPTH_COVERAGE_EXTENSION_NAME};

// Messages of the validation layers about what Vulkan allows, or about what lavapipe does better than it states.
constexpr std::string_view kHarmlessMessages[] = {
    "OutputNotConsumed",  // A colour output with no attachment.
    "InputNotProduced",   // An attachment with no output, or a varying that a function constant leaves out.
    "VkWriteDescriptorSet-descriptorType-00333",  // Lavapipe's storage range: see readProperties().
    "OpTypeImage-07028",  // Lavapipe 22.3 reads storage images of any format, but does not say so.
};

thread_local const char* expectedFragment = nullptr;

VKAPI_ATTR VkBool32 VKAPI_CALL onLayerMessage(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                              const VkDebugUtilsMessengerCallbackDataEXT* message, void*) {
  const std::string_view name = message->pMessageIdName ? message->pMessageIdName : "";
  if (expectedFragment && name.contains(expectedFragment)) return VK_FALSE;
  if (std::ranges::any_of(kHarmlessMessages, [&](auto harmless) { return name.ends_with(harmless); })) return VK_FALSE;
  // Lavapipe 22.3 filters depth textures, but does not say so.
  const bool isAboutFiltering = name.ends_with("magFilter-04553") || name.ends_with("mipmapMode-04770");
  if (isAboutFiltering && std::string_view(message->pMessage).contains("(VK_FORMAT_D")) return VK_FALSE;
  std::fprintf(stderr, "gnomon: Vulkan validation: %s\n", message->pMessage);
  std::abort();
}

bool hasDisplay() { return isSwitchedOn("DISPLAY"); }

VkInstance createInstance() {
  std::vector<const char*> extensions;
  if (hasDisplay()) extensions = {VK_KHR_SURFACE_EXTENSION_NAME, "VK_KHR_xlib_surface"};
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Gnomon", .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};

  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const VkValidationFeatureEnableEXT synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT checks{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronisation};
  if (usesValidationLayers()) {
    extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    info.pNext = &checks;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
  }
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();

  VkInstance instance = nullptr;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    std::fprintf(stderr, "gnomon: error: GNOMON_VULKAN_VALIDATION is set, but %s is not installed\n", layer);
  }
  if (result != VK_SUCCESS) return nullptr;
  if (usesValidationLayers()) {
    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = onLayerMessage};
    VkDebugUtilsMessengerEXT messenger = nullptr;
    reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listener, nullptr, &messenger);
  }
  return instance;
}

// The Vulkan loader takes its choice of drivers only from the environment.
struct LoaderSetting {
  const char* variable;
  std::string value;
};

// A user who has chosen the drivers gets those.
bool driversAreChosen() {
  return std::ranges::any_of(
      std::array{"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"},
      isSwitchedOn);
}

std::vector<const Adapter*> findAdapters(bool cpu, const LoaderSetting& setting) {
  static std::mutex environmentMutex;
  const std::lock_guard lock(environmentMutex);
  const bool choose = !driversAreChosen();
  if (choose) setenv(setting.variable, setting.value.c_str(), 1);
  VkInstance instance = createInstance();
  if (choose) unsetenv(setting.variable);
  if (!instance) return {};

  std::vector<const Adapter*> adapters;
  int discreteCount = 0;
  for (VkPhysicalDevice physical : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    auto adapter = std::make_unique<Adapter>(instance, physical);
    if (!adapter->isUsable() || adapter->isCpu() != cpu) continue;
    const bool isDiscrete = adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    adapters.insert(isDiscrete ? adapters.begin() + discreteCount++ : adapters.end(), adapter.release());
  }
  return adapters;
}

// The manifest of the lavapipe that scripts/setup installs.
std::optional<std::filesystem::path> ownLavapipe() {
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  const std::filesystem::path root = data && *data ? data : std::string(home ? home : "") + "/.local/share";
  std::error_code missing;
  const std::filesystem::directory_iterator first(root / "gnomon/lavapipe/share/vulkan/icd.d", missing);
  if (first == std::filesystem::directory_iterator()) return std::nullopt;
  return first->path();
}

bool hasGpuNode() {
  std::error_code ignored;
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/nvgpu"},
                             [&](const char* node) { return std::filesystem::exists(node, ignored); });
}

template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = std::exchange(head.pNext, &link);
}

}  // namespace

Adapter::Adapter(VkInstance owner, VkPhysicalDevice device) : instance(owner), physical(device) {
  vkGetPhysicalDeviceProperties(physical, &properties);
  if (properties.apiVersion < VK_API_VERSION_1_3) return;
  for (const auto& offered :
       enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr)) {
    const std::string_view name = offered.extensionName;
    if (std::ranges::contains(kDeviceExtensions, name)) extensions.emplace(name);
  }
  if (!hasDisplay()) extensions.erase(VK_KHR_SWAPCHAIN_EXTENSION_NAME);

  const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
  constexpr VkQueueFlags kWork = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto family = std::ranges::find_if(families, [](const auto& one) { return (one.queueFlags & kWork) == kWork; });
  if (family == families.end()) return;
  queueFamily = family - families.begin();
  hasTimestamps = family->timestampValidBits > 0;
  readProperties();
  chooseFeatures();
}

void Adapter::readProperties() {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDevicePushDescriptorPropertiesKHR push{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR};
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  chain(all, core11);
  chain(all, core12);
  chain(all, core13);
  if (has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) chain(all, push);
  if (has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) chain(all, host);
  vkGetPhysicalDeviceProperties2(physical, &all);
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);

  subgroupSize = core11.subgroupSize;
  maxPushDescriptors = push.maxPushDescriptors;
  hostImportAlignment = host.minImportedHostPointerAlignment;
  depthResolveModes = core12.supportedDepthResolveModes;
  // Lavapipe states 128 MiB, which real Metal programs exceed, but addresses storage buffers with 31 bits.
  const uint64_t storageRange =
      core12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? INT32_MAX : limits.maxStorageBufferRange;
  constexpr uint64_t kGranule = 1 << 16;
  maxBufferLength = std::min({storageRange, core11.maxMemoryAllocationSize, core13.maxBufferSize}) & ~(kGranule - 1);
}

// Everything that the device has, but for what costs time and no shader can use.
void Adapter::chooseFeatures() {
  chain(features, features11);
  chain(features, features12);
  chain(features, features13);
  if (has(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) chain(features, robustness);
  if (has(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME)) chain(features, divisors);
  if (has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) chain(features, floatAtomics);
  vkGetPhysicalDeviceFeatures2(physical, &features);

  VkPhysicalDeviceFeatures& core = features.features;
  for (VkBool32* unwanted :
       {&core.sparseBinding, &core.sparseResidencyBuffer, &core.sparseResidencyImage2D, &core.sparseResidencyImage3D,
        &core.sparseResidency2Samples, &core.sparseResidency4Samples, &core.sparseResidency8Samples,
        &core.sparseResidency16Samples, &core.sparseResidencyAliased, &features11.protectedMemory,
        &features12.bufferDeviceAddressCaptureReplay, &features12.bufferDeviceAddressMultiDevice,
        &features12.descriptorBindingUniformBufferUpdateAfterBind,
        &features12.descriptorBindingStorageBufferUpdateAfterBind,
        &features12.descriptorBindingUniformTexelBufferUpdateAfterBind,
        &features12.descriptorBindingStorageTexelBufferUpdateAfterBind, &robustness.robustBufferAccess2,
        &robustness.robustImageAccess2}) {
    *unwanted = VK_FALSE;
  }
}

bool Adapter::isUsable() const {
  return robustness.nullDescriptor && features12.scalarBlockLayout && features.features.robustBufferAccess;
}

bool Adapter::canIndexDescriptors() const {
  return features12.runtimeDescriptorArray && features12.descriptorBindingPartiallyBound &&
         features12.descriptorBindingSampledImageUpdateAfterBind &&
         features12.descriptorBindingStorageImageUpdateAfterBind &&
         features12.descriptorBindingUpdateUnusedWhilePending;
}

VkFormatFeatureFlags Adapter::formatFeatures(VkFormat format) const {
  VkFormatProperties found{};
  vkGetPhysicalDeviceFormatProperties(physical, format, &found);
  return found.optimalTilingFeatures;
}

const std::vector<const Adapter*>& gpuAdapters() {
  static const auto& adapters = *new std::vector(
      hasGpuNode() ? findAdapters(false, {"VK_LOADER_DRIVERS_DISABLE", "*lvp*"}) : std::vector<const Adapter*>());
  return adapters;
}

const std::vector<const Adapter*>& cpuAdapters() {
  static const auto& adapters = *new std::vector([] {
    std::vector<const Adapter*> found;
    if (const auto manifest = ownLavapipe()) found = findAdapters(true, {"VK_DRIVER_FILES", *manifest});
    return found.empty() ? findAdapters(true, {"VK_LOADER_DRIVERS_SELECT", "*lvp*"}) : found;
  }());
  return adapters;
}

bool usesValidationLayers() {
  static const bool on = isSwitchedOn("GNOMON_VULKAN_VALIDATION");
  return on;
}

ExpectedMessage::ExpectedMessage(const char* fragment) { expectedFragment = fragment; }
ExpectedMessage::~ExpectedMessage() { expectedFragment = nullptr; }

}  // namespace gnomon::metal
