#pragma once

#include <type_traits>
#include <utility>

#include "NSObject.hpp"

namespace NS {

// Owns one reference. Make one with TransferPtr or RetainPtr.
template <class Class>
class SharedPtr {
  template <class Other>
  using IfConvertible = std::enable_if_t<std::is_convertible_v<Other*, Class*>>;

 public:
  SharedPtr() = default;
  SharedPtr(std::nullptr_t) {}
  SharedPtr(const SharedPtr& other) noexcept : object_(other.share()) {}
  SharedPtr(SharedPtr&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <class Other, class = IfConvertible<Other>>
  SharedPtr(const SharedPtr<Other>& other) noexcept : object_(other.share()) {}
  template <class Other, class = IfConvertible<Other>>
  SharedPtr(SharedPtr<Other>&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  ~SharedPtr() { reset(); }

  SharedPtr& operator=(SharedPtr other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  Class* get() const { return object_; }
  Class* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

  void reset() {
    if (object_) std::exchange(object_, nullptr)->release();
  }
  // Forgets the object without releasing it.
  void detach() { object_ = nullptr; }

 private:
  template <class Other>
  friend class SharedPtr;
  template <class Other>
  friend SharedPtr<Other> TransferPtr(Other* object);

  Class* share() const {
    if (object_) object_->retain();
    return object_;
  }

  Class* object_ = nullptr;
};

// Takes over the caller's reference.
template <class Class>
SharedPtr<Class> TransferPtr(Class* object) {
  SharedPtr<Class> pointer;
  pointer.object_ = object;
  return pointer;
}

// Adds a reference.
template <class Class>
SharedPtr<Class> RetainPtr(Class* object) {
  if (object) object->retain();
  return TransferPtr(object);
}

template <class Left, class Right>
bool operator==(const SharedPtr<Left>& left, const SharedPtr<Right>& right) {
  return left.get() == right.get();
}

template <class Left, class Right>
bool operator!=(const SharedPtr<Left>& left, const SharedPtr<Right>& right) {
  return left.get() != right.get();
}

}  // namespace NS
