// Metal's pixel formats, vertex formats and data types, each in one table.
#pragma once

#include <optional>

#include "metal/vulkan/base.h"
#include "metallib/library.h"

namespace gnomon::metal {

// What a shader reads from a format.
enum class Numeric : uint8_t { Float, UInt, SInt };
Numeric numericOf(metallib::Scalar scalar);
const char* nameOf(Numeric numeric);

struct PixelFormatInfo {
  MTL::PixelFormat format;
  const char* name;
  VkFormat vulkan;
  uint8_t blockBytes;
  Numeric numeric = Numeric::Float;
  uint8_t blockWidth = 1;  // Blocks are square.
  VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;

  bool isColor() const { return aspects == VK_IMAGE_ASPECT_COLOR_BIT; }
  // Whether the format is one of a pair that differ only in sRGB encoding.
  bool hasSrgbTwin() const;
};

// Fails for a format that is not in the table.
const PixelFormatInfo& infoOf(MTL::PixelFormat format);
const char* nameOf(MTL::PixelFormat format);

struct VertexFormatInfo {
  MTL::VertexFormat format;
  const char* name;
  uint8_t size;
  VkFormat readAs[3];  // By Numeric. Undefined where Metal has no conversion.
};

const VertexFormatInfo& infoOf(MTL::VertexFormat format);

MTL::DataType dataTypeOf(metallib::ValueType type);
// Empty unless it is a scalar or a vector.
std::optional<metallib::ValueType> valueTypeOf(MTL::DataType type);
std::string nameOf(metallib::ValueType type);
// Three-component vectors are spaced as four.
constexpr uint32_t strideOf(metallib::ValueType type) {
  return sizeOf(type.scalar) * (type.components == 3 ? 4 : type.components);
}

}  // namespace gnomon::metal
