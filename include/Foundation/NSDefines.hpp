// What the classes of these headers are built from. None of it is part of metal-cpp.
#pragma once

#include <Block.h>

#include <functional>
#include <memory>

#include "NSSharedPtr.hpp"

namespace NS::detail {

// The API takes const pointers to objects that it keeps and hands back as mutable.
template <class Class>
SharedPtr<Class> hold(const Class* object) {
  return RetainPtr(const_cast<Class*>(object));
}

// Moves a block off the stack, so that it can be called later.
template <class... Arguments>
std::function<void(Arguments...)> toFunction(void (^block)(Arguments...)) {
  if (!block) return {};
  const std::shared_ptr<void> copy(_Block_copy(reinterpret_cast<const void*>(block)), _Block_release);
  return [copy](Arguments... arguments) { reinterpret_cast<void (^)(Arguments...)>(copy.get())(arguments...); };
}

// A descriptor inside another. It is made on first use and copied with its parent.
template <class Class>
class Child {
 public:
  Child() = default;
  Child(const Child& other) { set(other.peek()); }
  Child& operator=(const Child& other) {  // NOLINT(bugprone-unhandled-self-assignment): set() copies first.
    set(other.peek());
    return *this;
  }

  Class* get() const {
    if (!object_) object_ = TransferPtr(Class::alloc());
    return object_.get();
  }
  // Null while it has its defaults.
  const Class* peek() const { return object_.get(); }
  void set(const Class* value) { object_ = TransferPtr(value ? new Class(*value) : nullptr); }

 private:
  mutable SharedPtr<Class> object_;
};

[[noreturn]] void abortOnIndex(const char* call, UInteger index, UInteger count);

template <class Element, UInteger Count>
class ChildArray : public Allocating<ChildArray<Element, Count>> {
 public:
  Element* object(UInteger index) { return at(index).get(); }
  void setObject(const Element* element, UInteger index) { at(index).set(element); }
  const Element* peek(UInteger index) const { return elements_[index].peek(); }

 private:
  Child<Element>& at(UInteger index) {
    if (index >= Count) abortOnIndex("object", index, Count);
    return elements_[index];
  }

  Child<Element> elements_[Count];
};

}  // namespace NS::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.

// A value with a getter, a setter and a default.
#define GNOMON_PROPERTY(Type, name, setter, ...) \
 private:                                        \
  Type name##_ = __VA_ARGS__;                    \
                                                 \
 public:                                         \
  Type name() const { return name##_; }          \
  void setter(Type value) { name##_ = value; }   \
  static_assert(true)

// A retained object, null by default.
#define GNOMON_OBJECT_PROPERTY(Class, name, setter)                      \
 private:                                                                \
  NS::SharedPtr<Class> name##_;                                          \
                                                                         \
 public:                                                                 \
  Class* name() const { return name##_.get(); }                          \
  void setter(const Class* value) { name##_ = NS::detail::hold(value); } \
  static_assert(true)

// A descriptor that is copied when set.
#define GNOMON_CHILD_PROPERTY(Class, name, setter)            \
 private:                                                     \
  NS::detail::Child<Class> name##_;                           \
                                                              \
 public:                                                      \
  Class* name() const { return name##_.get(); }               \
  const Class* name##IfSet() const { return name##_.peek(); } \
  void setter(const Class* value) { name##_.set(value); }     \
  static_assert(true)

// NOLINTEND(bugprone-macro-parentheses)
