// The attributes that connect an entry point to the fixed parts of the pipeline.
#pragma once

#include <string_view>

#include "msl/lower/value.h"

namespace gnomon::msl {

struct BuiltinAttribute {
  enum Use : uint8_t { VertexIn = 1, VertexOut = 2, FragmentIn = 4, FragmentOut = 8, KernelIn = 16 };
  // What the value needs beyond reading Vulkan's variable.
  enum Rule : uint8_t {
    Plain,
    Zero,
    One,
    Thread,
    Threadgroup,
    Threads,
    Threadgroups,
    Size,
    FullSize,
    FullSimdgroups,
    QuadLane,
    QuadIndex,
    Quads,
    FullQuads
  };

  std::string_view attribute;
  uint8_t uses;
  Type type;  // Of Vulkan's variable.
  spv::BuiltIn id = spv::BuiltInMax;
  Rule rule = Plain;
  spv::Capability capability = spv::CapabilityShader;

  bool accepts(const Layout& layout) const;
  std::string_view wantedType() const;
};

const BuiltinAttribute* findBuiltin(std::string_view attribute, uint8_t uses);

}  // namespace gnomon::msl
