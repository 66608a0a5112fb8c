#include "metal/vulkan/context.h"

#include <algorithm>
#include <chrono>

namespace gnomon::metal {
namespace {

VkDevice createDevice(const Adapter& adapter) {
  std::vector<const char*> extensions;
  extensions.reserve(adapter.extensions.size());
  for (const std::string& name : adapter.extensions) extensions.push_back(name.c_str());
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, adapter.queueFamily, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &adapter.features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = nullptr;
  GNOMON_VK(vkCreateDevice, adapter.physical, &info, nullptr, &device);
  return device;
}

VkSamplerCreateInfo translate(const metallib::SamplerState& state, const Adapter& adapter) {
  constexpr VkFilter kFilters[] = {VK_FILTER_NEAREST, VK_FILTER_LINEAR};
  constexpr VkSamplerMipmapMode kMipModes[] = {VK_SAMPLER_MIPMAP_MODE_NEAREST, VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                               VK_SAMPLER_MIPMAP_MODE_LINEAR};
  constexpr VkSamplerAddressMode kAddressModes[] = {
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,   VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
      VK_SAMPLER_ADDRESS_MODE_REPEAT,          VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
  constexpr VkBorderColor kBorders[] = {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK,
                                        VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
  constexpr float kFirstLevelOnly = 0.25F;  // Above 0, so that the minification filter still applies.
  const auto address = [&](size_t axis) {
    return lookUp(kAddressModes, state.addressModes[axis], "SamplerAddressMode");
  };
  if (state.compareFunction > MTL::CompareFunctionAlways) {
    fail(Rule::BadEnumeration, state.compareFunction, "CompareFunction");
  }
  const bool mipmapped = state.mipFilter != MTL::SamplerMipFilterNotMipmapped;
  const bool bordered = std::ranges::contains(state.addressModes, MTL::SamplerAddressModeClampToBorderColor);

  VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = lookUp(kFilters, state.magFilter, "SamplerMinMagFilter"),
      .minFilter = lookUp(kFilters, state.minFilter, "SamplerMinMagFilter"),
      .mipmapMode = lookUp(kMipModes, state.mipFilter, "SamplerMipFilter"),
      .addressModeU = address(0),
      .addressModeV = address(1),
      .addressModeW = address(2),
      .anisotropyEnable = state.maxAnisotropy > 1 && adapter.features.features.samplerAnisotropy,
      .maxAnisotropy = std::clamp<float>(state.maxAnisotropy, 1, adapter.limits.maxSamplerAnisotropy),
      .compareEnable = state.compareFunction != MTL::CompareFunctionNever,
      .compareOp = static_cast<VkCompareOp>(state.compareFunction),
      .minLod = mipmapped ? state.lodMin : 0,
      .maxLod = mipmapped ? std::max(state.lodMin, std::min(state.lodMax, VK_LOD_CLAMP_NONE)) : kFirstLevelOnly,
      .borderColor = lookUp(kBorders, bordered ? state.borderColor : 0, "SamplerBorderColor")};
  if (state.normalizedCoordinates) return info;

  if (info.compareEnable) fail(Rule::Unsupported, "a comparison sampler with pixel coordinates");
  // Metal puts the same restrictions on pixel coordinates as Vulkan does.
  for (VkSamplerAddressMode* mode : {&info.addressModeU, &info.addressModeV}) {
    if (*mode != VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) *mode = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  }
  info.unnormalizedCoordinates = VK_TRUE;
  info.minFilter = info.magFilter;
  info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_NEAREST;
  info.anisotropyEnable = VK_FALSE;
  info.minLod = info.maxLod = 0;
  return info;
}

}  // namespace

double hostTime() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

Context::Context(const Adapter& opened, MTL::Device* metalDevice)
    : adapter(opened),
      owner(metalDevice),
      device(createDevice(opened)),
      allocator(opened, device),
      timeline(opened, device) {
  // A driver that is still at work when its static objects are destroyed crashes.
  on_exit([](int, void* context) { static_cast<Context*>(context)->timeline.drain(); }, this);
}

Context::RecorderLease Context::leaseRecorder() {
  const std::lock_guard lock(recordersMutex_);
  if (idleRecorders_.empty()) return {new Recorder(adapter, allocator), {this}};
  RecorderLease recorder(idleRecorders_.back().release(), {this});
  idleRecorders_.pop_back();
  return recorder;
}

void Context::Recycle::operator()(Recorder* recorder) const {
  recorder->reset();
  const std::lock_guard lock(context->recordersMutex_);
  context->idleRecorders_.emplace_back(recorder);
}

void Context::recordSetup(uint64_t size, const std::function<void(Recorder&)>& record) {
  constexpr uint64_t kBatchSize = 16 << 20;
  constexpr uint64_t kCommandSize = 16 << 10;  // What a small resource and its commands may cost the driver.
  std::unique_lock lock(setupMutex_);
  if (!setup_) setup_ = leaseRecorder();
  record(*setup_);
  setupSize_ += size + kCommandSize;
  if (setupSize_ < kBatchSize) return;
  const uint64_t earlierBatch = setupSerial_;
  submitSetup();
  lock.unlock();
  timeline.wait(earlierBatch);
}

void Context::submitSetup() {
  if (!setup_) return;
  setupSize_ = 0;
  const std::shared_ptr<Recorder> recorder = std::move(setup_);
  barrierForHost(recorder->commands());
  setupSerial_ = timeline.submit(recorder->takeCommands(), [recorder](VkResult) {});
}

void Context::finishSetup() {
  std::unique_lock lock(setupMutex_);
  submitSetup();
  const uint64_t serial = setupSerial_;
  lock.unlock();
  check(timeline.wait(serial), "vkWaitSemaphores");
}

uint64_t Context::submit(std::span<const VkCommandBuffer> commands, Timeline::Completion completion,
                         Timeline::Handover handover) {
  const std::lock_guard lock(setupMutex_);
  submitSetup();
  return timeline.submit(commands, std::move(completion), handover);
}

VkSampler Context::sampler(const metallib::SamplerState& state) {
  const std::lock_guard lock(samplersMutex_);
  for (const auto& [known, sampler] : samplers_) {
    if (known == state) return sampler;
  }
  requireAtMost("the number of distinct samplers", samplers_.size() + 1, adapter.limits.maxSamplerAllocationCount);
  const VkSamplerCreateInfo info = translate(state, adapter);
  Owned<VkSampler, vkDestroySampler> sampler;
  GNOMON_VK(vkCreateSampler, device, &info, nullptr, sampler.receive(device));
  return samplers_.emplace_back(state, std::move(sampler)).second;
}

ResourceTable& Context::resourceTable() {
  if (!adapter.canIndexDescriptors()) fail(Rule::Unsupported, "a texture or sampler in an argument buffer");
  std::call_once(tableMade_, [&] { table_.emplace(device, sampler({})); });
  return *table_;
}

AddressTable& Context::addressTable() {
  std::call_once(addressesMade_, [&] { addresses_.emplace(allocator); });
  return *addresses_;
}

OwnedPipeline Context::buildPipeline(uint64_t key,
                                     const std::function<VkResult(VkPipelineCache, VkPipeline*)>& create) {
  key = Hasher().add(key).add(adapter.properties.pipelineCacheUUID).add(adapter.properties.deviceID).value();
  const std::string stored = pipelineCache_.load(key);
  const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, stored.size(),
                                       stored.data()};
  Owned<VkPipelineCache, vkDestroyPipelineCache> cache;
  GNOMON_VK(vkCreatePipelineCache, device, &info, nullptr, cache.receive(device));
  OwnedPipeline pipeline;
  check(create(cache, pipeline.receive(device)), "building the pipeline");

  // Lavapipe gives only a header: it keeps its code in Mesa's own cache.
  size_t size = 0;
  vkGetPipelineCacheData(device, cache, &size, nullptr);
  if (size > std::max(stored.size(), sizeof(VkPipelineCacheHeaderVersionOne))) {
    std::string blob(size, 0);
    const bool whole = vkGetPipelineCacheData(device, cache, &size, blob.data()) == VK_SUCCESS;
    if (whole) pipelineCache_.store(key, blob.substr(0, size));
  }
  return pipeline;
}

double Context::toHostTime(uint64_t timestamp) {
  std::call_once(calibrated_, [&] {
    // Without the extension, the first timestamp counts as taken when it is read.
    timestampOrigin_ = timestamp;
    if (adapter.has(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) {
      const VkCalibratedTimestampInfoEXT clock{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr,
                                               VK_TIME_DOMAIN_DEVICE_EXT};
      const auto read = load<PFN_vkGetCalibratedTimestampsEXT>("vkGetCalibratedTimestampsEXT");
      uint64_t now = 0;
      uint64_t deviation = 0;
      if (read(device, 1, &clock, &now, &deviation) == VK_SUCCESS) timestampOrigin_ = now;
    }
    hostOrigin_ = hostTime();
  });
  const auto ticks = static_cast<int64_t>(timestamp - timestampOrigin_);
  return hostOrigin_ + static_cast<double>(ticks) * adapter.limits.timestampPeriod * 1e-9;
}

}  // namespace gnomon::metal
