// The device's one Vulkan queue: submits work, numbers it, and reports when it is done.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "metal/vulkan/adapter.h"

namespace gnomon::metal {

class Timeline {
 public:
  // Called in order of submission, on any thread, with no lock held. It must not block.
  using Completion = std::function<void(VkResult)>;

  // The binary semaphores of a swapchain image.
  struct Handover {
    VkSemaphore wait;
    VkSemaphore signal;
  };

  Timeline(const Adapter& adapter, VkDevice device);

  // Returns the work's serial number.
  uint64_t submit(std::span<const VkCommandBuffer> commands, Completion completion, Handover handover = {});
  // Blocks until the device has done the work. This thread runs the completions if no other has begun to, which
  // saves waking one.
  VkResult wait(uint64_t serial);
  // Blocks until everything submitted is complete, so that the process can exit.
  void drain();

  template <class Body>
  auto withQueue(const Body& body) {
    const std::lock_guard lock(queueMutex_);
    return body(queue_);
  }

 private:
  struct Pending {
    uint64_t serial;
    Completion completion;
  };

  VkResult sleepUntil(uint64_t serial) const;
  VkResult complete(uint64_t serial, VkResult result);
  [[noreturn]] void watch();

  VkDevice device_;
  bool polls_;
  VkQueue queue_ = nullptr;
  OwnedSemaphore semaphore_;
  std::mutex queueMutex_;
  uint64_t lastSerial_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Pending> pending_;
  bool completing_ = false;
};

}  // namespace gnomon::metal
