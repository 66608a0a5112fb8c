// Reference counts and autorelease pools.
#include <fmt/core.h>
#include <unistd.h>

#include <Foundation/Foundation.hpp>
#include <atomic>

namespace NS {
namespace {

// What the pools of one thread own, oldest first.
class PoolStack {
 public:
  PoolStack() = default;
  PoolStack(const PoolStack&) = delete;
  ~PoolStack() {
    // Programs with no pool on the main thread often release what they only borrowed, which a Mac never notices.
    if (gettid() == getpid()) return;
    drainTo(0);
    delete objects_;
  }

  size_t size() const { return objects_->size(); }
  void push(Object* object) { objects_->push_back(object); }
  void drainTo(size_t size) {
    while (objects_->size() > size) {
      Object* object = objects_->back();
      objects_->pop_back();
      object->release();
    }
  }

 private:
  std::vector<Object*>* objects_ = new std::vector<Object*>;
};

thread_local PoolStack poolStack;

}  // namespace

Object::~Object() = default;

Object* Object::retain() {
  if (this != nullptr) std::atomic_ref(retainCount_).fetch_add(1, std::memory_order_relaxed);
  return this;
}

void Object::release() {
  if (this != nullptr && std::atomic_ref(retainCount_).fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

Object* Object::autorelease() {
  if (this != nullptr) poolStack.push(this);
  return this;
}

UInteger Object::retainCount() const {
  return this == nullptr ? 0 : std::atomic_ref(const_cast<UInteger&>(retainCount_)).load();
}

UInteger Object::hash() const { return reinterpret_cast<UInteger>(this); }

bool Object::isEqual(const Object* other) const { return this == other; }

String* Object::description() const {
  return String::string(fmt::format("<Object: {:#x}>", Object::hash()).c_str(), UTF8StringEncoding);
}

AutoreleasePool* AutoreleasePool::init() {
  firstObject_ = poolStack.size();
  return this;
}

AutoreleasePool::~AutoreleasePool() { poolStack.drainTo(firstObject_); }

void detail::abortOnIndex(const char* call, UInteger index, UInteger count) {
  fmt::print(stderr, "gnomon: error: {}: index {} is beyond the {} elements\n", call, index, count);
  std::abort();
}

}  // namespace NS
