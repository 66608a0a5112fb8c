// An open Vulkan device and the services that its Metal objects share. It lasts as long as the process.
#pragma once

#include <memory>
#include <optional>

#include "metal/vulkan/address_table.h"
#include "metal/vulkan/disk_cache.h"
#include "metal/vulkan/recorder.h"
#include "metal/vulkan/resource_table.h"
#include "metal/vulkan/timeline.h"
#include "metallib/library.h"

namespace gnomon::metal {

// Seconds on the monotonic clock.
double hostTime();

class Context {
 public:
  // Gives the recorder back for reuse.
  struct Recycle {
    Context* context;
    void operator()(Recorder* recorder) const;
  };
  using RecorderLease = std::unique_ptr<Recorder, Recycle>;

  Context(const Adapter& opened, MTL::Device* metalDevice);

  RecorderLease leaseRecorder();

  // Records work that the API does outside command buffers, such as uploads. It runs before whatever is submitted
  // later. `size` is the memory that it keeps until then: too much of it makes the caller wait.
  void recordSetup(uint64_t size, const std::function<void(Recorder&)>& record);
  // Submits that work and waits for it.
  void finishSetup();
  uint64_t submit(std::span<const VkCommandBuffer> commands, Timeline::Completion completion,
                  Timeline::Handover handover = {});

  VkSampler sampler(const metallib::SamplerState& state);
  // Only on a device that can index descriptors.
  ResourceTable& resourceTable();
  // Only on a CPU.
  AddressTable& addressTable();

  // Calls `create` with the driver's compiled code from an earlier run, if there is any for this key.
  OwnedPipeline buildPipeline(uint64_t key, const std::function<VkResult(VkPipelineCache, VkPipeline*)>& create);

  double toHostTime(uint64_t timestamp);

  template <class Function>
  Function load(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
  }

  const Adapter& adapter;
  MTL::Device* const owner;
  const VkDevice device;
  Allocator allocator;
  Timeline timeline;
  const bool checksWritesInFlight = isSwitchedOn("GNOMON_CHECK_WRITES");

  // The commands of every draw, without the loader's detour.
  const PFN_vkCmdPushDescriptorSetKHR pushDescriptors =
      load<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR");
  const PFN_vkCmdDraw draw = load<PFN_vkCmdDraw>("vkCmdDraw");
  const PFN_vkCmdDrawIndexed drawIndexed = load<PFN_vkCmdDrawIndexed>("vkCmdDrawIndexed");

 private:
  void submitSetup();

  std::mutex recordersMutex_;
  std::vector<std::unique_ptr<Recorder>> idleRecorders_;

  std::mutex setupMutex_;
  RecorderLease setup_;
  uint64_t setupSize_ = 0;
  uint64_t setupSerial_ = 0;

  std::mutex samplersMutex_;
  std::vector<std::pair<metallib::SamplerState, Owned<VkSampler, vkDestroySampler>>> samplers_;

  std::once_flag tableMade_;
  std::optional<ResourceTable> table_;
  std::once_flag addressesMade_;
  std::optional<AddressTable> addresses_;
  DiskCache pipelineCache_{DiskCache::defaultFolder()};

  std::once_flag calibrated_;
  uint64_t timestampOrigin_ = 0;
  double hostOrigin_ = 0;
};

// Folds the bytes of plain values into a key for Context::buildPipeline.
class Hasher {
 public:
  template <class Value>
  Hasher& add(const Value& value) {
    return addRange(std::span(&value, 1));
  }
  template <class Range>
  Hasher& addRange(const Range& range) {
    const auto bytes = std::as_bytes(std::span(range));
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    value_ = (value_ ^ std::hash<std::string_view>()(text)) * 0x9E3779B97F4A7C15 + (value_ >> 29);
    return *this;
  }
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

}  // namespace gnomon::metal
