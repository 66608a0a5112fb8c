// Bases for the classes that implement Metal's interfaces.
#pragma once

#include "metal/vulkan/context.h"

namespace gnomon::metal {

inline NS::String* toString(const std::string& text) {
  return NS::String::string(text.c_str(), NS::UTF8StringEncoding);
}

inline NS::Array* toArray(const std::vector<const NS::Object*>& objects) {
  return NS::Array::array(objects.data(), objects.size());
}

template <class Interface>
class OnDevice : public Interface {
 public:
  explicit OnDevice(Context& context) : context_(context) { this->device_ = context.owner; }

 protected:
  Context& context_;
};

// The part of a heap's budget that a resource holds.
struct HeapShare {
  NS::SharedPtr<MTL::Heap> heap;
  std::shared_ptr<void> reservation;  // Gives the bytes back when it is reset.
};

template <class Interface>
class ResourceImpl : public OnDevice<Interface> {
 public:
  ResourceImpl(Context& context, MTL::ResourceOptions options) : OnDevice<Interface>(context) {
    if (options >> 4 & 12) fail(Rule::BadEnumeration, options >> 4 & 15, "StorageMode");
    this->options_ = options;
  }

  MTL::Heap* heap() const override { return share.heap.get(); }
  void makeAliasable() override { share.reservation.reset(); }
  bool isAliasable() override { return share.heap && !share.reservation; }
  MTL::PurgeableState setPurgeableState(MTL::PurgeableState state) override {
    return state == MTL::PurgeableStateKeepCurrent ? purgeable_.load() : purgeable_.exchange(state);
  }

  bool isPrivate() const { return this->storageMode() >= MTL::StorageModePrivate; }

  HeapShare share;

 private:
  std::atomic<MTL::PurgeableState> purgeable_ = MTL::PurgeableStateNonVolatile;
};

}  // namespace gnomon::metal
