#include "metal/event.h"

namespace gnomon::metal {

uint64_t EventImpl::signaledValue() const {
  const std::lock_guard lock(mutex_);
  return value_;
}

void EventImpl::setSignaledValue(uint64_t value) {
  std::vector<std::function<void()>> woken;
  {
    const std::lock_guard lock(mutex_);
    value_ = value;
    while (!waiters_.empty() && waiters_.begin()->first <= value) {
      woken.push_back(std::move(waiters_.extract(waiters_.begin()).mapped()));
    }
    changed_.notify_all();
  }
  for (const auto& wake : woken) wake();
}

bool EventImpl::waitUntilSignaledValue(uint64_t value, uint64_t milliseconds) {
  constexpr uint64_t kCentury = 100ULL * 365 * 24 * 3600 * 1000;  // Longer would overflow the clock.
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::chrono::milliseconds(std::min(milliseconds, kCentury)),
                           [&] { return value_ >= value; });
}

bool EventImpl::wakeAt(uint64_t value, const std::function<void()>& wake) {
  const std::lock_guard lock(mutex_);
  if (value_ >= value) return false;
  waiters_.emplace(value, wake);
  return true;
}

void EventImpl::notifyListener(const MTL::SharedEventListener* listener, uint64_t value,
                               const MTL::SharedEventNotificationFunction& function) {
  guard({"notifyListener", this}, [&] {
    const auto notify = [this, value, function, listener = NS::detail::hold(required(listener, "the listener"))] {
      const std::function<void()> task = [event = NS::RetainPtr(this), value, function] {
        function(event.get(), value);
      };
      dispatch_async(listener->dispatchQueue(), ^{
        task();
      });
    };
    if (function && !wakeAt(value, notify)) notify();
  });
}

}  // namespace gnomon::metal
