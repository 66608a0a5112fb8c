#include "metal/vertex_input.h"

#include <algorithm>

#include "metal/formats.h"

namespace gnomon::metal {
namespace {

const MTL::VertexAttributeDescriptor* attributeAt(const MTL::VertexDescriptor* descriptor, uint32_t index) {
  if (!descriptor || !descriptor->attributesIfSet() || index >= metallib::kBufferIndices) return nullptr;
  const MTL::VertexAttributeDescriptor* attribute = descriptor->attributesIfSet()->peek(index);
  return attribute && attribute->format() != MTL::VertexFormatInvalid ? attribute : nullptr;
}

const MTL::VertexBufferLayoutDescriptor& layoutAt(const MTL::VertexDescriptor& descriptor, uint64_t index) {
  static const MTL::VertexBufferLayoutDescriptor* const defaults = MTL::VertexBufferLayoutDescriptor::alloc();
  const auto* layout = descriptor.layoutsIfSet() ? descriptor.layoutsIfSet()->peek(index) : nullptr;
  return layout ? *layout : *defaults;
}

VkFormat formatFor(const Adapter& adapter, const VertexFormatInfo& format, const metallib::Varying& input) {
  const VkFormat vulkan = format.readAs[static_cast<size_t>(numericOf(input.type.scalar))];
  if (vulkan == VK_FORMAT_UNDEFINED) {
    fail(Rule::AttributeType, input.location, format.name, input.name, nameOf(input.type));
  }
  VkFormatProperties properties{};
  vkGetPhysicalDeviceFormatProperties(adapter.physical, vulkan, &properties);
  if (!(properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)) {
    fail(Rule::Unsupported, fmt::format("vertex format {}", format.name));
  }
  return vulkan;
}

}  // namespace

VertexInput::VertexInput(const Adapter& adapter, const FunctionImpl& function, const MTL::VertexDescriptor* descriptor,
                         const Site& site) {
  const metallib::Function& code = function.code();
  for (const metallib::Varying& input : code.inputs) {
    if (!function.includes(input.condition)) continue;
    const MTL::VertexAttributeDescriptor* attribute = attributeAt(descriptor, input.location);
    if (!attribute) fail(Rule::AttributeMissing, code.name, input.name, input.location);
    const VertexFormatInfo& format = infoOf(attribute->format());
    const uint32_t binding = streamFor(adapter, *descriptor, attribute->bufferIndex(), input.name);

    requireAtMost("an attribute's offset", attribute->offset(), adapter.limits.maxVertexInputAttributeOffset);
    const auto offset = static_cast<uint32_t>(attribute->offset());
    VertexStream& stream = streams[binding];
    const MTL::VertexBufferLayoutDescriptor& layout = layoutAt(*descriptor, stream.bufferIndex);
    if (layout.stepFunction() != MTL::VertexStepFunctionConstant && offset + format.size > stream.stride) {
      fail(Rule::AttributeOverrunsStride, input.location, offset + format.size, stream.stride, stream.bufferIndex);
    }
    stream.footprint = std::max(stream.footprint, offset + format.size);
    attributes.push_back({input.location, binding, formatFor(adapter, format, input), offset});
  }

  for (const metallib::Varying& input : code.inputs) {
    if (std::ranges::contains(attributes, input.location, &VkVertexInputAttributeDescription::location)) continue;
    constexpr VkFormat kAnyOf[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R8G8B8A8_SINT};
    const uint32_t binding = streams.size();
    if (!std::exchange(hasAbsentAttributes, true)) bindings.push_back({binding, 0, VK_VERTEX_INPUT_RATE_VERTEX});
    attributes.push_back({input.location, binding, kAnyOf[static_cast<size_t>(numericOf(input.type.scalar))], 0});
  }

  for (const metallib::Binding& binding : code.bindings) {
    const bool isUniform = binding.kind <= metallib::Binding::Kind::StorageBuffer && !binding.isPointer;
    if (isUniform && (slots & bufferBit(0, binding.index)) && function.includes(binding.condition)) {
      warn(site, Rule::UniformsOnVertexBuffer, code.name, binding.name, binding.index);
    }
  }
}

uint32_t VertexInput::streamFor(const Adapter& adapter, const MTL::VertexDescriptor& descriptor, uint64_t bufferIndex,
                                const std::string& attribute) {
  requireAtMost("an attribute's buffer index", bufferIndex, metallib::kBufferIndices - 1);
  const uint32_t binding = std::ranges::find(streams, bufferIndex, &VertexStream::bufferIndex) - streams.begin();
  if (binding < streams.size()) return binding;

  const MTL::VertexBufferLayoutDescriptor& layout = layoutAt(descriptor, bufferIndex);
  if (layout.stepFunction() > MTL::VertexStepFunctionPerInstance) fail(Rule::Unsupported, "tessellation");
  requireMultiple("a layout's stride", layout.stride(), 4);
  requireAtMost("a layout's stride", layout.stride(), adapter.limits.maxVertexInputBindingStride);
  const uint32_t stride = layout.stepFunction() == MTL::VertexStepFunctionConstant ? 0 : layout.stride();
  uint32_t stepRate = 0;
  if (layout.stepFunction() == MTL::VertexStepFunctionPerInstance) {
    if (layout.stepRate() == 0) fail(Rule::ZeroSize, "a layout's stepRate");
    requireAtMost("a layout's stepRate", layout.stepRate(),
                  adapter.divisors.vertexAttributeInstanceRateDivisor ? UINT32_MAX : 1);
    stepRate = layout.stepRate();
  }

  streams.push_back({static_cast<uint32_t>(bufferIndex), stride, stepRate, 0, attribute});
  slots |= bufferBit(0, bufferIndex);
  bindings.push_back({binding, stride, stepRate > 0 ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
  if (stepRate > 1) divisors.push_back({binding, stepRate});
  return binding;
}

}  // namespace gnomon::metal
