// Immutable collections. Each retains its elements.
#pragma once

#include <vector>

#include "NSSharedPtr.hpp"

namespace NS {

class Array : public Copying<Array> {
 public:
  static Array* array() { return alloc()->autorelease(); }
  static Array* array(const Object* object) { return array(&object, 1); }
  static Array* array(const Object* const* objects, UInteger count) {
    return alloc()->init(objects, count)->autorelease();
  }

  using Copying::init;
  Array* init(const Object* const* objects, UInteger count);

  template <class Class = Object>
  Class* object(UInteger index) const {
    return static_cast<Class*>(at(index));
  }
  UInteger count() const;
  String* description() const override;

 private:
  Object* at(UInteger index) const;
  std::vector<SharedPtr<Object>> objects_;
};

template <class Class>
class Enumerator : public Referencing<Enumerator<Class>> {
 public:
  explicit Enumerator(Array* objects) : objects_(RetainPtr(objects)) {}

  Class* nextObject() { return next_ < objects_->count() ? objects_->object<Class>(next_++) : nullptr; }
  // Those not yet visited.
  Array* allObjects() {
    std::vector<const Object*> rest;
    while (const Object* object = nextObject()) rest.push_back(object);
    return Array::array(rest.data(), rest.size());
  }

 private:
  SharedPtr<Array> objects_;
  UInteger next_ = 0;
};

class Dictionary : public Copying<Dictionary> {
 public:
  static Dictionary* dictionary() { return alloc()->autorelease(); }
  static Dictionary* dictionary(const Object* object, const Object* key) { return dictionary(&object, &key, 1); }
  static Dictionary* dictionary(const Object* const* objects, const Object* const* keys, UInteger count) {
    return alloc()->init(objects, keys, count)->autorelease();
  }

  using Copying::init;
  Dictionary* init(const Object* const* objects, const Object* const* keys, UInteger count);

  template <class Key = Object>
  Enumerator<Key>* keyEnumerator() const {
    return (new Enumerator<Key>(keys_.get()))->autorelease();
  }
  template <class Class = Object>
  Class* object(const Object* key) const {
    return static_cast<Class*>(find(key));
  }
  UInteger count() const;

 private:
  Object* find(const Object* key) const;
  SharedPtr<Array> keys_ = TransferPtr(Array::alloc());
  SharedPtr<Array> objects_ = TransferPtr(Array::alloc());
};

}  // namespace NS
