// Reference-counted objects, under Cocoa's rules: the caller owns what alloc, new, copy and Create return, and
// everything else is borrowed or autoreleased.
#pragma once

#include "NSTypes.hpp"

namespace NS {

class String;

// As in Objective-C, retain, release and autorelease do nothing on a null pointer.
class Object {
 public:
  Object* retain();
  void release();
  Object* autorelease();
  UInteger retainCount() const;

  virtual UInteger hash() const;
  virtual bool isEqual(const Object* other) const;
  virtual String* description() const;
  String* debugDescription() const { return description(); }

 protected:
  Object() = default;
  // A copy has owners of its own.
  Object(const Object&) {}
  Object& operator=(const Object&) { return *this; }  // NOLINT(bugprone-unhandled-self-assignment)
  virtual ~Object();

 private:
  UInteger retainCount_ = 1;
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the three derive from one another.
template <class Class, class Base = Object>
class Referencing : public Base {
 public:
  Class* retain() { return static_cast<Class*>(Object::retain()); }
  Class* autorelease() { return static_cast<Class*>(Object::autorelease()); }
};

// Adds alloc()->init() to a class with a default constructor.
template <class Class, class Base = Object>
class Allocating : public Referencing<Class, Base> {
 public:
  static Class* alloc() { return new Class; }
  Class* init() { return static_cast<Class*>(this); }
};

// Adds copy(), through the copy constructor.
template <class Class, class Base = Object>
class Copying : public Allocating<Class, Base> {
 public:
  Class* copy() const { return new Class(static_cast<const Class&>(*this)); }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

// Pools nest on each thread. With none in place, objects live until their thread ends.
class AutoreleasePool : public Object {
 public:
  static AutoreleasePool* alloc() { return new AutoreleasePool; }
  AutoreleasePool* init();
  void drain() { release(); }
  void addObject(Object* object) { object->autorelease(); }

 private:
  ~AutoreleasePool() override;
  UInteger firstObject_ = UIntegerMax;
};

}  // namespace NS
