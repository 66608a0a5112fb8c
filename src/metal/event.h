#pragma once

#include <condition_variable>

#include "metal/object.h"

namespace gnomon::metal {

// Events live on the host. Work that waits for one is held back from Vulkan, whose one queue then never blocks.
class EventImpl final : public OnDevice<MTL::SharedEvent> {
 public:
  using OnDevice::OnDevice;

  uint64_t signaledValue() const override;
  void setSignaledValue(uint64_t value) override;
  bool waitUntilSignaledValue(uint64_t value, uint64_t milliseconds) override;
  void notifyListener(const MTL::SharedEventListener* listener, uint64_t value,
                      const MTL::SharedEventNotificationFunction& function) override;

  // False if the value has been reached. Otherwise the thread that reaches it will call `wake`.
  bool wakeAt(uint64_t value, const std::function<void()>& wake);

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t value_ = 0;
  std::multimap<uint64_t, std::function<void()>> waiters_;
};

}  // namespace gnomon::metal
