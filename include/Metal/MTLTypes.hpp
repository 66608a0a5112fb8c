#pragma once

#include <Foundation/Foundation.hpp>

namespace MTL {

class Device;

struct Origin {
  static Origin Make(NS::UInteger x, NS::UInteger y, NS::UInteger z) { return {x, y, z}; }
  Origin() = default;
  Origin(NS::UInteger left, NS::UInteger top, NS::UInteger front) : x(left), y(top), z(front) {}
  NS::UInteger x, y, z;
};

struct Size {
  static Size Make(NS::UInteger width, NS::UInteger height, NS::UInteger depth) { return {width, height, depth}; }
  Size() = default;
  Size(NS::UInteger x, NS::UInteger y, NS::UInteger z) : width(x), height(y), depth(z) {}
  NS::UInteger width, height, depth;
};

struct Region {
  static Region Make1D(NS::UInteger x, NS::UInteger width) { return {x, width}; }
  static Region Make2D(NS::UInteger x, NS::UInteger y, NS::UInteger width, NS::UInteger height) {
    return {x, y, width, height};
  }
  static Region Make3D(NS::UInteger x, NS::UInteger y, NS::UInteger z, NS::UInteger width, NS::UInteger height,
                       NS::UInteger depth) {
    return {x, y, z, width, height, depth};
  }
  Region() = default;
  Region(NS::UInteger x, NS::UInteger width) : Region(x, 0, width, 1) {}
  Region(NS::UInteger x, NS::UInteger y, NS::UInteger width, NS::UInteger height) : Region(x, y, 0, width, height, 1) {}
  Region(NS::UInteger x, NS::UInteger y, NS::UInteger z, NS::UInteger width, NS::UInteger height, NS::UInteger depth)
      : origin(x, y, z), size(width, height, depth) {}
  Origin origin;
  Size size;
};

struct SizeAndAlign {
  NS::UInteger size;
  NS::UInteger align;
};

struct ResourceID {
  uint64_t _impl;
};

namespace detail {

class Labelled : public NS::Object {
  GNOMON_OBJECT_PROPERTY(NS::String, label, setLabel);
};

// Devices last as long as the process, so their objects need not retain them.
class DeviceObject : public Labelled {
 public:
  Device* device() const { return device_; }

 protected:
  Device* device_ = nullptr;
};

}  // namespace detail
}  // namespace MTL
