// Loads, stores and pointer arithmetic through handles, whatever they refer to.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <memory>
#include <utility>

#include "msl/lower/object.h"

namespace gnomon::msl {

// Lasts for all the passes over one entry point.
class Memory {
 public:
  // Names a root in a way that is the same in every pass.
  using Key = std::pair<const void*, uint32_t>;
  // In an object, a handle is two words: its offset and a tag with its root's number, or else a device address.
  static constexpr Type kHandleBits = kUint.withCount(2);

  void beginPass(Builder& builder);
  Builder& builder() { return *builder_; }
  void requestPass() { needsPass_ = true; }
  bool needsPass() const { return needsPass_; }

  template <class T, class... Arguments>
  T& root(Key key, Arguments&&... arguments) {
    std::unique_ptr<Root>& root = roots_[key];
    if (!root) {
      root = std::make_unique<T>(std::forward<Arguments>(arguments)...);
      root->number = roots_.size();
    }
    return static_cast<T&>(*root);
  }
  Object& object(Key key, const Layout& layout, Root::Kind kind = Root::Thread);
  uint32_t usedThreadgroupMemory(const std::vector<bool>& used) const;

  Value load(const Handle& from, const Layout& leaf);
  void store(const Handle& to, const Layout& leaf, const Value& value);
  void copy(const Handle& to, const Handle& from, const Layout& layout);
  void fillWithZeros(const Handle& to, const Layout& layout);
  Value zero(const Layout& leaf);
  Id atomic(spv::Op op, const Handle& target, Type type, llvm::ArrayRef<Id> operands);

  // Pointer arithmetic. The count is a 32- or 64-bit integer.
  Handle advance(const Handle& pointer, Id count, bool isSigned, uint32_t stride);
  Handle reinterpret(const Handle& pointer);
  Handle fromAddress(Id address);
  // A pointer made from an integer may be any that became one, or a device address.
  Id toInteger(const Handle& pointer);
  Handle fromInteger(Id integer);
  Id encode(const Handle& handle);
  Handle decode(Id bits, const Targets& targets, uint32_t alignment = 1);
  uint32_t alignmentOf(const Handle& handle) { return withoutLanes(handle).offset.alignment(); }
  // Returns whether that changed anything.
  bool addTargets(Targets& to, const Targets& added);

  // Evaluates one of two leaves.
  Value choose(Id condition, llvm::function_ref<Value()> whenTrue, llvm::function_ref<Value()> whenFalse);
  Id isNull(const Handle& handle);
  // Two integers that order and subtract as the pointers do.
  std::pair<Id, Id> positions(const Handle& a, const Handle& b);
  // Narrows a reference to a vector, or to some of its components, to the given ones.
  Handle pick(const Handle& vector, Lanes lanes);

  // Runs the code for whichever target the handle holds. Returns its result, or none if the handle has no target.
  Id dispatch(const Handle& handle, llvm::function_ref<Id(const Target&)> code);

  Id table(Id type, Id contents);

 private:
  Id tagOf(const Root& root);
  Id isBound(Id selector);
  Id dispatch(Id selector, llvm::ArrayRef<Target> targets, llvm::function_ref<Id(const Target&)> code);
  Handle withoutLanes(const Handle& handle);
  // Visits each leaf of a type, and gives it a way to find that leaf in any object of the type.
  using Locator = llvm::function_ref<Handle(const Handle&)>;
  void forEachLeaf(const Layout& layout, Locator whole, llvm::function_ref<void(Locator, const Layout&)> visit);
  Id loadLanes(const Handle& from);
  void storeLanes(const Handle& to, Id value);

  Builder* builder_ = nullptr;
  bool needsPass_ = false;
  Root null_{Root::Null};
  Root address_{Root::Address};
  llvm::DenseMap<Key, std::unique_ptr<Root>> roots_;
  llvm::DenseMap<uint32_t, Id> tables_;
  Targets exposed_{{&address_}};
  bool exposedWereRead_ = false;
  std::vector<Object*> toMakeContiguous_;
};

}  // namespace gnomon::msl
