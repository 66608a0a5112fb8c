// The scalar types of Foundation, and the C library that Apple's headers bring in with them.
#pragma once

#include <cassert>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace NS {

using Integer = std::intptr_t;
using UInteger = std::uintptr_t;
using TimeInterval = double;

constexpr Integer IntegerMax = INTPTR_MAX;
constexpr Integer IntegerMin = INTPTR_MIN;
constexpr UInteger UIntegerMax = UINTPTR_MAX;
constexpr Integer NotFound = IntegerMax;

enum ComparisonResult : Integer { OrderedAscending = -1L, OrderedSame, OrderedDescending };

struct Range {
  static Range Make(UInteger location, UInteger length) { return {location, length}; }
  Range(UInteger first, UInteger count) : location(first), length(count) {}

  bool Equal(const Range& other) const { return location == other.location && length == other.length; }
  bool LocationInRange(UInteger index) const { return index >= location && index - location < length; }
  UInteger Max() const { return location + length; }

  UInteger location;
  UInteger length;
};

class Object;

}  // namespace NS

using CFTimeInterval = double;
using id = NS::Object*;
using SEL = struct objc_selector*;

#ifndef nil
#define nil nullptr
#endif
