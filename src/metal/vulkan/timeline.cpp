#include "metal/vulkan/timeline.h"

#include <thread>

namespace gnomon::metal {

Timeline::Timeline(const Adapter& adapter, VkDevice device) : device_(device), polls_(!adapter.isCpu()) {
  vkGetDeviceQueue(device, adapter.queueFamily, 0, &queue_);
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
  GNOMON_VK(vkCreateSemaphore, device, &info, nullptr, semaphore_.receive(device));
  std::thread([this] { watch(); }).detach();
}

uint64_t Timeline::submit(std::span<const VkCommandBuffer> commands, Completion completion, Handover handover) {
  const std::lock_guard queueLock(queueMutex_);
  const VkSemaphore signals[] = {semaphore_, handover.signal};
  const uint64_t values[] = {lastSerial_ + 1, 0};
  const uint32_t signalCount = handover.signal ? 2 : 1;
  const VkPipelineStageFlags waitingStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo timeline{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .signalSemaphoreValueCount = signalCount,
                                               .pSignalSemaphoreValues = values};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &timeline,
                          .waitSemaphoreCount = handover.wait ? 1U : 0U,
                          .pWaitSemaphores = &handover.wait,
                          .pWaitDstStageMask = &waitingStages,
                          .commandBufferCount = static_cast<uint32_t>(commands.size()),
                          .pCommandBuffers = commands.data(),
                          .signalSemaphoreCount = signalCount,
                          .pSignalSemaphores = signals};
  GNOMON_VK(vkQueueSubmit, queue_, 1, &info, nullptr);

  const std::lock_guard lock(mutex_);
  pending_.push_back({++lastSerial_, std::move(completion)});
  changed_.notify_all();
  return lastSerial_;
}

VkResult Timeline::wait(uint64_t serial) {
  // A GPU's driver takes a tenth of a millisecond to wake a thread, which is much of a short frame. A CPU device needs
  // the core for itself.
  constexpr std::chrono::milliseconds kPollingTime(4);
  const auto deadline = std::chrono::steady_clock::now() + kPollingTime;
  uint64_t reached = 0;
  while (polls_ && std::chrono::steady_clock::now() < deadline &&
         vkGetSemaphoreCounterValue(device_, semaphore_, &reached) == VK_SUCCESS) {
    if (reached >= serial) return complete(serial, VK_SUCCESS);
  }
  return complete(serial, sleepUntil(serial));
}

VkResult Timeline::sleepUntil(uint64_t serial) const {
  VkSemaphore semaphore = semaphore_;
  const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &serial};
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT) result = vkWaitSemaphores(device_, &info, UINT64_MAX);
  return result;
}

VkResult Timeline::complete(uint64_t serial, VkResult result) {
  std::unique_lock lock(mutex_);
  if (completing_) return result;
  completing_ = true;
  while (!pending_.empty() && pending_.front().serial <= serial) {
    Completion completion = std::move(pending_.front().completion);
    pending_.pop_front();
    lock.unlock();
    {
      const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
      std::exchange(completion, nullptr)(result);
    }
    lock.lock();
  }
  completing_ = false;
  changed_.notify_all();
  return result;
}

void Timeline::drain() {
  constexpr std::chrono::seconds kPatience(10);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kPatience, [&] { return pending_.empty() && !completing_; });
}

void Timeline::watch() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !pending_.empty() && !completing_; });
    const uint64_t serial = pending_.front().serial;
    lock.unlock();
    complete(serial, sleepUntil(serial));
  }
}

}  // namespace gnomon::metal
