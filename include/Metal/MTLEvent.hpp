#pragma once

#include "MTLTypes.hpp"

namespace MTL {

// Each encoder waits for all earlier ones, so a fence is always satisfied.
class Fence : public NS::Referencing<Fence, detail::DeviceObject> {};

class Event : public NS::Referencing<Event, detail::DeviceObject> {};

class SharedEventListener : public NS::Allocating<SharedEventListener> {
 public:
  SharedEventListener() = default;
  SharedEventListener(const SharedEventListener&) = delete;
  using Allocating::init;
  SharedEventListener* init(dispatch_queue_t queue) {
    dispatch_retain(queue);
    dispatch_release(std::exchange(queue_, queue));
    return this;
  }
  dispatch_queue_t dispatchQueue() const { return queue_; }

 private:
  ~SharedEventListener() override { dispatch_release(queue_); }
  dispatch_queue_t queue_ = dispatch_queue_create("SharedEventListener", DISPATCH_QUEUE_SERIAL);
};

class SharedEvent;
using SharedEventNotificationBlock = void (^)(SharedEvent*, uint64_t);
using SharedEventNotificationFunction = std::function<void(SharedEvent*, uint64_t)>;

class SharedEvent : public NS::Referencing<SharedEvent, Event> {
 public:
  virtual uint64_t signaledValue() const = 0;
  virtual void setSignaledValue(uint64_t value) = 0;
  virtual bool waitUntilSignaledValue(uint64_t value, uint64_t milliseconds) = 0;
  virtual void notifyListener(const SharedEventListener* listener, uint64_t value,
                              const SharedEventNotificationFunction& function) = 0;
  void notifyListener(const SharedEventListener* listener, uint64_t value, SharedEventNotificationBlock block) {
    notifyListener(listener, value, NS::detail::toFunction(block));
  }
};

}  // namespace MTL
