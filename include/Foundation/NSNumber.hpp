#pragma once

#include <type_traits>

#include "NSObject.hpp"

namespace NS {

class Number : public Copying<Number> {
 public:
  template <class Value>
  static Number* number(Value value) {
    return alloc()->init(value)->autorelease();
  }
  template <class Value>
  Number* init(Value value) {
    value_ = value;
    isInteger_ = !std::is_floating_point_v<Value>;
    return this;
  }

  char charValue() const { return static_cast<char>(bits()); }
  unsigned char unsignedCharValue() const { return static_cast<unsigned char>(bits()); }
  short shortValue() const { return static_cast<short>(bits()); }
  unsigned short unsignedShortValue() const { return static_cast<unsigned short>(bits()); }
  int intValue() const { return static_cast<int>(bits()); }
  unsigned unsignedIntValue() const { return static_cast<unsigned>(bits()); }
  long longValue() const { return static_cast<long>(bits()); }
  unsigned long unsignedLongValue() const { return bits(); }
  long long longLongValue() const { return static_cast<long long>(bits()); }
  unsigned long long unsignedLongLongValue() const { return bits(); }
  Integer integerValue() const { return longValue(); }
  UInteger unsignedIntegerValue() const { return bits(); }
  float floatValue() const { return static_cast<float>(value_); }
  double doubleValue() const { return static_cast<double>(value_); }
  bool boolValue() const { return value_ != 0; }
  String* stringValue() const { return description(); }

  ComparisonResult compare(const Number* other) const;
  bool isEqualToNumber(const Number* other) const { return isEqual(other); }
  UInteger hash() const override { return bits(); }
  bool isEqual(const Object* other) const override;
  String* description() const override;

 private:
  uint64_t bits() const;
  long double value_ = 0;  // Wide enough for every 64-bit integer.
  bool isInteger_ = true;
};

}  // namespace NS
