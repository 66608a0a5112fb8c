// Textures and samplers.
#pragma once

#include <map>

#include "msl/lower/value.h"

namespace gnomon::msl {

// The descriptors at one binding. Like a buffer, they are declared once for each type that the code gives them.
class Resource : public Root {
 public:
  static constexpr uint32_t kUnbounded = 0;

  Resource(uint32_t set, uint32_t binding, uint32_t arrayLength)
      : Root(Root::Resource), set_(set), binding_(binding), arrayLength_(arrayLength) {}
  void beginPass() override;

  Id pointer(Builder& b, Id type, Id index, spv::Capability nonUniformIndexing);
  bool isArray() const { return arrayLength_ != 1; }
  uint32_t binding() const { return binding_; }
  bool isUsed(const std::vector<bool>& used) const;
  void decorate(Builder& b, spv::Decoration decoration) const;

  bool isWritten = false;
  std::optional<metallib::SamplerState> state;  // Of a constexpr sampler.

 private:
  uint32_t set_;
  uint32_t binding_;
  uint32_t arrayLength_;
  std::map<uint32_t, Id> views_;
};

// The state that the constructor of <metal_stdlib>'s sampler packs.
metallib::SamplerState unpackSampler(uint64_t bits);

}  // namespace gnomon::msl
