#pragma once

#include "NSArray.hpp"
#include "NSString.hpp"

namespace NS {

using NotificationName = String*;

class Notification : public Allocating<Notification> {
 public:
  Notification* init(NotificationName name, Object* object, Dictionary* userInfo = nullptr) {
    name_ = RetainPtr(name);
    object_ = RetainPtr(object);
    userInfo_ = RetainPtr(userInfo);
    return this;
  }

  String* name() const { return name_.get(); }
  Object* object() const { return object_.get(); }
  Dictionary* userInfo() const { return userInfo_.get(); }

 private:
  SharedPtr<String> name_;
  SharedPtr<Object> object_;
  SharedPtr<Dictionary> userInfo_;
};

}  // namespace NS
