#include "metal/formats.h"

#include <algorithm>

namespace gnomon::metal {
namespace {

using enum Numeric;
constexpr VkImageAspectFlags kDepth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlags kStencil = VK_IMAGE_ASPECT_STENCIL_BIT;

#define FORMAT(metal, vulkan) MTL::PixelFormat##metal, #metal, VK_FORMAT_##vulkan
constexpr PixelFormatInfo kPixelFormats[] = {
    {FORMAT(A8Unorm, R8_UNORM), 1},
    {FORMAT(R8Unorm, R8_UNORM), 1},
    {FORMAT(R8Unorm_sRGB, R8_SRGB), 1},
    {FORMAT(R8Snorm, R8_SNORM), 1},
    {FORMAT(R8Uint, R8_UINT), 1, UInt},
    {FORMAT(R8Sint, R8_SINT), 1, SInt},
    {FORMAT(RG8Unorm, R8G8_UNORM), 2},
    {FORMAT(RG8Unorm_sRGB, R8G8_SRGB), 2},
    {FORMAT(RG8Snorm, R8G8_SNORM), 2},
    {FORMAT(RG8Uint, R8G8_UINT), 2, UInt},
    {FORMAT(RG8Sint, R8G8_SINT), 2, SInt},
    {FORMAT(RGBA8Unorm, R8G8B8A8_UNORM), 4},
    {FORMAT(RGBA8Unorm_sRGB, R8G8B8A8_SRGB), 4},
    {FORMAT(RGBA8Snorm, R8G8B8A8_SNORM), 4},
    {FORMAT(RGBA8Uint, R8G8B8A8_UINT), 4, UInt},
    {FORMAT(RGBA8Sint, R8G8B8A8_SINT), 4, SInt},
    {FORMAT(R16Unorm, R16_UNORM), 2},
    {FORMAT(R16Snorm, R16_SNORM), 2},
    {FORMAT(R16Uint, R16_UINT), 2, UInt},
    {FORMAT(R16Sint, R16_SINT), 2, SInt},
    {FORMAT(R16Float, R16_SFLOAT), 2},
    {FORMAT(RG16Unorm, R16G16_UNORM), 4},
    {FORMAT(RG16Snorm, R16G16_SNORM), 4},
    {FORMAT(RG16Uint, R16G16_UINT), 4, UInt},
    {FORMAT(RG16Sint, R16G16_SINT), 4, SInt},
    {FORMAT(RG16Float, R16G16_SFLOAT), 4},
    {FORMAT(RGBA16Unorm, R16G16B16A16_UNORM), 8},
    {FORMAT(RGBA16Snorm, R16G16B16A16_SNORM), 8},
    {FORMAT(RGBA16Uint, R16G16B16A16_UINT), 8, UInt},
    {FORMAT(RGBA16Sint, R16G16B16A16_SINT), 8, SInt},
    {FORMAT(RGBA16Float, R16G16B16A16_SFLOAT), 8},
    {FORMAT(R32Uint, R32_UINT), 4, UInt},
    {FORMAT(R32Sint, R32_SINT), 4, SInt},
    {FORMAT(R32Float, R32_SFLOAT), 4},
    {FORMAT(RG32Uint, R32G32_UINT), 8, UInt},
    {FORMAT(RG32Sint, R32G32_SINT), 8, SInt},
    {FORMAT(RG32Float, R32G32_SFLOAT), 8},
    {FORMAT(RGBA32Uint, R32G32B32A32_UINT), 16, UInt},
    {FORMAT(RGBA32Sint, R32G32B32A32_SINT), 16, SInt},
    {FORMAT(RGBA32Float, R32G32B32A32_SFLOAT), 16},
    {FORMAT(BGRA8Unorm, B8G8R8A8_UNORM), 4},
    {FORMAT(BGRA8Unorm_sRGB, B8G8R8A8_SRGB), 4},
    {FORMAT(B5G6R5Unorm, R5G6B5_UNORM_PACK16), 2},
    {FORMAT(A1BGR5Unorm, R5G5B5A1_UNORM_PACK16), 2},
    {FORMAT(ABGR4Unorm, R4G4B4A4_UNORM_PACK16), 2},
    {FORMAT(BGR5A1Unorm, A1R5G5B5_UNORM_PACK16), 2},
    {FORMAT(RGB10A2Unorm, A2B10G10R10_UNORM_PACK32), 4},
    {FORMAT(RGB10A2Uint, A2B10G10R10_UINT_PACK32), 4, UInt},
    {FORMAT(BGR10A2Unorm, A2R10G10B10_UNORM_PACK32), 4},
    {FORMAT(RG11B10Float, B10G11R11_UFLOAT_PACK32), 4},
    {FORMAT(RGB9E5Float, E5B9G9R9_UFLOAT_PACK32), 4},
    {FORMAT(BC1_RGBA, BC1_RGBA_UNORM_BLOCK), 8, Float, 4},
    {FORMAT(BC1_RGBA_sRGB, BC1_RGBA_SRGB_BLOCK), 8, Float, 4},
    {FORMAT(BC2_RGBA, BC2_UNORM_BLOCK), 16, Float, 4},
    {FORMAT(BC2_RGBA_sRGB, BC2_SRGB_BLOCK), 16, Float, 4},
    {FORMAT(BC3_RGBA, BC3_UNORM_BLOCK), 16, Float, 4},
    {FORMAT(BC3_RGBA_sRGB, BC3_SRGB_BLOCK), 16, Float, 4},
    {FORMAT(BC4_RUnorm, BC4_UNORM_BLOCK), 8, Float, 4},
    {FORMAT(BC4_RSnorm, BC4_SNORM_BLOCK), 8, Float, 4},
    {FORMAT(BC5_RGUnorm, BC5_UNORM_BLOCK), 16, Float, 4},
    {FORMAT(BC5_RGSnorm, BC5_SNORM_BLOCK), 16, Float, 4},
    {FORMAT(BC6H_RGBFloat, BC6H_SFLOAT_BLOCK), 16, Float, 4},
    {FORMAT(BC6H_RGBUfloat, BC6H_UFLOAT_BLOCK), 16, Float, 4},
    {FORMAT(BC7_RGBAUnorm, BC7_UNORM_BLOCK), 16, Float, 4},
    {FORMAT(BC7_RGBAUnorm_sRGB, BC7_SRGB_BLOCK), 16, Float, 4},
    {FORMAT(Depth16Unorm, D16_UNORM), 2, Float, 1, kDepth},
    {FORMAT(Depth32Float, D32_SFLOAT), 4, Float, 1, kDepth},
    {FORMAT(Stencil8, S8_UINT), 1, UInt, 1, kStencil},
    {FORMAT(Depth24Unorm_Stencil8, D24_UNORM_S8_UINT), 4, Float, 1, kDepth | kStencil},
    {FORMAT(Depth32Float_Stencil8, D32_SFLOAT_S8_UINT), 4, Float, 1, kDepth | kStencil},
    {FORMAT(X24_Stencil8, D24_UNORM_S8_UINT), 1, UInt, 1, kStencil},
    {FORMAT(X32_Stencil8, D32_SFLOAT_S8_UINT), 1, UInt, 1, kStencil},
};
#undef FORMAT

// clang-format off
#define ROW(metal, size, ...) {MTL::VertexFormat##metal, #metal, size, {__VA_ARGS__}}
#define REAL(metal, size, vulkan) ROW(metal, size, VK_FORMAT_##vulkan)
#define SMALL_INTEGERS(metal, size, bits)                                                         \
  ROW(U##metal, size, VK_FORMAT_##bits##_USCALED, VK_FORMAT_##bits##_UINT),                       \
  ROW(metal, size, VK_FORMAT_##bits##_SSCALED, VK_FORMAT_UNDEFINED, VK_FORMAT_##bits##_SINT),     \
  REAL(U##metal##Normalized, size, bits##_UNORM),                                                 \
  REAL(metal##Normalized, size, bits##_SNORM)
#define LARGE_INTEGERS(metal, size, bits)                                                         \
  ROW(U##metal, size, VK_FORMAT_UNDEFINED, VK_FORMAT_##bits##_UINT, VK_FORMAT_##bits##_SINT),     \
  ROW(metal, size, VK_FORMAT_UNDEFINED, VK_FORMAT_##bits##_UINT, VK_FORMAT_##bits##_SINT)
// clang-format on
constexpr VertexFormatInfo kVertexFormats[] = {
    SMALL_INTEGERS(Char, 1, R8),
    SMALL_INTEGERS(Short, 2, R16),
    LARGE_INTEGERS(Int, 4, R32),
    REAL(Half, 2, R16_SFLOAT),
    REAL(Float, 4, R32_SFLOAT),
    SMALL_INTEGERS(Char2, 2, R8G8),
    SMALL_INTEGERS(Short2, 4, R16G16),
    LARGE_INTEGERS(Int2, 8, R32G32),
    REAL(Half2, 4, R16G16_SFLOAT),
    REAL(Float2, 8, R32G32_SFLOAT),
    SMALL_INTEGERS(Char3, 3, R8G8B8),
    SMALL_INTEGERS(Short3, 6, R16G16B16),
    LARGE_INTEGERS(Int3, 12, R32G32B32),
    REAL(Half3, 6, R16G16B16_SFLOAT),
    REAL(Float3, 12, R32G32B32_SFLOAT),
    SMALL_INTEGERS(Char4, 4, R8G8B8A8),
    SMALL_INTEGERS(Short4, 8, R16G16B16A16),
    LARGE_INTEGERS(Int4, 16, R32G32B32A32),
    REAL(Half4, 8, R16G16B16A16_SFLOAT),
    REAL(Float4, 16, R32G32B32A32_SFLOAT),
    REAL(Int1010102Normalized, 4, A2B10G10R10_SNORM_PACK32),
    REAL(UInt1010102Normalized, 4, A2B10G10R10_UNORM_PACK32),
    REAL(UChar4Normalized_BGRA, 4, B8G8R8A8_UNORM),
    REAL(FloatRG11B10, 4, B10G11R11_UFLOAT_PACK32),
    REAL(FloatRGB9E5, 4, E5B9G9R9_UFLOAT_PACK32),
};

struct ScalarInfo {
  const char* name;
  MTL::DataType type;  // Its vectors follow it.
  Numeric numeric;
};

// In the order of metallib::Scalar.
constexpr ScalarInfo kScalars[] = {
    {"bool", MTL::DataTypeBool, UInt},   {"char", MTL::DataTypeChar, SInt},     {"uchar", MTL::DataTypeUChar, UInt},
    {"short", MTL::DataTypeShort, SInt}, {"ushort", MTL::DataTypeUShort, UInt}, {"int", MTL::DataTypeInt, SInt},
    {"uint", MTL::DataTypeUInt, UInt},   {"long", MTL::DataTypeLong, SInt},     {"ulong", MTL::DataTypeULong, UInt},
    {"half", MTL::DataTypeHalf, Float},  {"float", MTL::DataTypeFloat, Float}};

const ScalarInfo& infoOf(metallib::Scalar scalar) { return kScalars[static_cast<size_t>(scalar)]; }

}  // namespace

Numeric numericOf(metallib::Scalar scalar) { return infoOf(scalar).numeric; }

const char* nameOf(Numeric numeric) { return std::array{"float", "uint", "int"}[static_cast<size_t>(numeric)]; }

bool PixelFormatInfo::hasSrgbTwin() const {
  const auto isSrgb = [](const PixelFormatInfo& info) { return std::string_view(info.name).ends_with("_sRGB"); };
  return isSrgb(*this) || (this + 1 != std::end(kPixelFormats) && isSrgb(this[1]));
}

const PixelFormatInfo& infoOf(MTL::PixelFormat format) {
  const auto* found = std::ranges::find(kPixelFormats, format, &PixelFormatInfo::format);
  if (found == std::end(kPixelFormats)) fail(Rule::Unsupported, fmt::format("pixel format {}", uint64_t{format}));
  return *found;
}

const char* nameOf(MTL::PixelFormat format) {
  return format == MTL::PixelFormatInvalid ? "Invalid" : infoOf(format).name;
}

const VertexFormatInfo& infoOf(MTL::VertexFormat format) {
  const auto* found = std::ranges::find(kVertexFormats, format, &VertexFormatInfo::format);
  if (found == std::end(kVertexFormats)) fail(Rule::BadEnumeration, uint64_t{format}, "VertexFormat");
  return *found;
}

MTL::DataType dataTypeOf(metallib::ValueType type) {
  return static_cast<MTL::DataType>(infoOf(type.scalar).type + type.components - 1);
}

std::optional<metallib::ValueType> valueTypeOf(MTL::DataType type) {
  const auto* found = std::ranges::find_if(kScalars, [&](const ScalarInfo& info) { return type - info.type < 4; });
  if (found == std::end(kScalars)) return std::nullopt;
  return metallib::ValueType{static_cast<metallib::Scalar>(found - kScalars),
                             static_cast<uint8_t>(type - found->type + 1)};
}

std::string nameOf(metallib::ValueType type) {
  return infoOf(type.scalar).name + (type.components > 1 ? std::to_string(type.components) : "");
}

}  // namespace gnomon::metal
