#include "modelio/vertex_format.h"

#include <MetalKit/MTKModel.hpp>
#include <algorithm>
#include <array>
#include <limits>

namespace gnomon::modelio {
namespace {

// NaN gives the lowest.
double fit(double value, double lowest, double highest) {
  return std::round(std::fmin(std::fmax(value, lowest), highest));
}

template <class Stored, bool Normalized>
void write(const Value& value, unsigned count, std::byte* bytes) {
  for (unsigned i = 0; i < count; ++i) {
    Stored stored;
    if constexpr (Normalized) {
      constexpr double kOne = std::numeric_limits<Stored>::max();
      stored = fit(value[i] * kOne, std::is_signed_v<Stored> ? -kOne : 0, kOne);
    } else if constexpr (std::is_integral_v<Stored>) {
      stored = fit(value[i], std::numeric_limits<Stored>::min(), std::numeric_limits<Stored>::max());
    } else {
      stored = float(value[i]);
    }
    std::memcpy(bytes + i * sizeof stored, &stored, sizeof stored);
  }
}

template <class Stored, bool Normalized>
void read(Value& value, unsigned count, const std::byte* bytes) {
  for (unsigned i = 0; i < count; ++i) {
    Stored stored;
    std::memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
    value[i] = stored;
    if constexpr (Normalized) value[i] = std::max(value[i] / std::numeric_limits<Stored>::max(), -1.0);
  }
}

constexpr std::array<unsigned, 4> kPackedBits{10, 10, 10, 2};

template <bool Signed>
void writePacked(const Value& value, unsigned, std::byte* bytes) {
  uint32_t word = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const double one = (1 << (kPackedBits[i] - Signed)) - 1;
    word |= (int32_t(fit(value[i] * one, Signed ? -one : 0, one)) & ((1U << kPackedBits[i]) - 1)) << 10 * i;
  }
  std::memcpy(bytes, &word, sizeof word);
}

template <bool Signed>
void readPacked(Value& value, unsigned, const std::byte* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned spare = 32 - kPackedBits[i];
    const std::conditional_t<Signed, int32_t, uint32_t> raised = word >> 10 * i << spare;
    value[i] = std::max(double(raised >> spare) / ((1 << (kPackedBits[i] - Signed)) - 1), -1.0);
  }
}

struct ComponentType {
  NS::UInteger bits;
  size_t size;
  // Metal's formats for one to four components.
  std::array<MTL::VertexFormat, 4> metal;
  void (*write)(const Value&, unsigned, std::byte*);
  void (*read)(Value&, unsigned, const std::byte*);
};

template <class Stored, bool Normalized = false>
constexpr ComponentType plain(NS::UInteger bits, MTL::VertexFormat one, MTL::VertexFormat two) {
  return {bits,
          sizeof(Stored),
          {one, two, MTL::VertexFormat(two + 1), MTL::VertexFormat(two + 2)},
          write<Stored, Normalized>,
          read<Stored, Normalized>};
}

template <bool Signed>
constexpr ComponentType packed(NS::UInteger bits, MTL::VertexFormat four) {
  return {bits | MDL::VertexFormatPackedBit, 1, {{{}, {}, {}, four}}, writePacked<Signed>, readPacked<Signed>};
}

constexpr std::array kTypes{
    plain<uint8_t>(MDL::VertexFormatUCharBits, MTL::VertexFormatUChar, MTL::VertexFormatUChar2),
    plain<int8_t>(MDL::VertexFormatCharBits, MTL::VertexFormatChar, MTL::VertexFormatChar2),
    plain<uint8_t, true>(MDL::VertexFormatUCharNormalizedBits, MTL::VertexFormatUCharNormalized,
                         MTL::VertexFormatUChar2Normalized),
    plain<int8_t, true>(MDL::VertexFormatCharNormalizedBits, MTL::VertexFormatCharNormalized,
                        MTL::VertexFormatChar2Normalized),
    plain<uint16_t>(MDL::VertexFormatUShortBits, MTL::VertexFormatUShort, MTL::VertexFormatUShort2),
    plain<int16_t>(MDL::VertexFormatShortBits, MTL::VertexFormatShort, MTL::VertexFormatShort2),
    plain<uint16_t, true>(MDL::VertexFormatUShortNormalizedBits, MTL::VertexFormatUShortNormalized,
                          MTL::VertexFormatUShort2Normalized),
    plain<int16_t, true>(MDL::VertexFormatShortNormalizedBits, MTL::VertexFormatShortNormalized,
                         MTL::VertexFormatShort2Normalized),
    plain<uint32_t>(MDL::VertexFormatUIntBits, MTL::VertexFormatUInt, MTL::VertexFormatUInt2),
    plain<int32_t>(MDL::VertexFormatIntBits, MTL::VertexFormatInt, MTL::VertexFormatInt2),
    plain<_Float16>(MDL::VertexFormatHalfBits, MTL::VertexFormatHalf, MTL::VertexFormatHalf2),
    plain<float>(MDL::VertexFormatFloatBits, MTL::VertexFormatFloat, MTL::VertexFormatFloat2),
    packed<true>(MDL::VertexFormatIntBits, MTL::VertexFormatInt1010102Normalized),
    packed<false>(MDL::VertexFormatUIntBits, MTL::VertexFormatUInt1010102Normalized),
};

unsigned countOf(MDL::VertexFormat format) { return format & 0xFF; }

const ComponentType* typeOf(MDL::VertexFormat format) {
  const unsigned count = countOf(format);
  const auto* type = std::ranges::find(kTypes, format - count, &ComponentType::bits);
  return type != kTypes.end() && count >= 1 && count <= 4 && type->metal[count - 1] ? type : nullptr;
}

}  // namespace

size_t sizeOf(MDL::VertexFormat format) { return typeOf(format) ? typeOf(format)->size * countOf(format) : 0; }

void encode(const Channel& values, MDL::VertexFormat format, std::byte* first, size_t stride) {
  const ComponentType& type = *typeOf(format);
  for (size_t i = 0; i < values.size(); ++i) type.write(values[i], countOf(format), first + i * stride);
}

Channel decode(size_t count, MDL::VertexFormat format, const std::byte* first, size_t stride) {
  const ComponentType& type = *typeOf(format);
  Channel values(count, Value{0, 0, 0, 1});
  for (size_t i = 0; i < count; ++i) type.read(values[i], countOf(format), first + i * stride);
  return values;
}

}  // namespace gnomon::modelio

using namespace gnomon::modelio;

MDL::VertexFormat MTK::ModelIOVertexFormatFromMetal(MTL::VertexFormat format) {
  for (const ComponentType& type : kTypes) {
    const size_t index = std::ranges::find(type.metal, format) - type.metal.begin();
    if (format && index < 4) return MDL::VertexFormat(type.bits | (index + 1));
  }
  return MDL::VertexFormatInvalid;
}

MTL::VertexFormat MTK::MetalVertexFormatFromModelIO(MDL::VertexFormat format) {
  return typeOf(format) ? typeOf(format)->metal[countOf(format) - 1] : MTL::VertexFormatInvalid;
}
