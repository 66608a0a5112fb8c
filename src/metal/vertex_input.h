// A vertex descriptor, checked against the function that reads it and put in Vulkan's terms.
#pragma once

#include "metal/argument_layout.h"

namespace gnomon::metal {

// A buffer that attributes are read from. Its Vulkan binding is its place in the list.
struct VertexStream {
  uint32_t bufferIndex;
  uint32_t stride;     // 0 when the step function is constant.
  uint32_t stepRate;   // In instances. 0 when it steps by vertex.
  uint32_t footprint;  // Where its last attribute ends.
  std::string firstAttribute;
};

struct VertexInput {
  VertexInput(const Adapter& adapter, const FunctionImpl& function, const MTL::VertexDescriptor* descriptor,
              const Site& site);

  std::vector<VertexStream> streams;
  SlotMask slots = 0;
  // Vulkan wants a source for attributes that a function constant leaves out. It is one more binding, after these.
  bool hasAbsentAttributes = false;
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;

 private:
  uint32_t streamFor(const Adapter& adapter, const MTL::VertexDescriptor& descriptor, uint64_t bufferIndex,
                     const std::string& attribute);
};

}  // namespace gnomon::metal
