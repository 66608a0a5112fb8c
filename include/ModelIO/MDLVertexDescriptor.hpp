#pragma once

#include <simd/simd.h>

#include <Foundation/Foundation.hpp>

namespace MDL {

extern NS::String* const VertexAttributePosition;
extern NS::String* const VertexAttributeNormal;
extern NS::String* const VertexAttributeTextureCoordinate;
extern NS::String* const VertexAttributeTangent;
extern NS::String* const VertexAttributeBitangent;
extern NS::String* const VertexAttributeColor;

// A type of component, with their number in the low bits.
#define GNOMON_FORMATS(Type, Suffix, bits)                                                \
  VertexFormat##Type##Suffix##Bits = (bits), VertexFormat##Type##Suffix = (bits) | 1,     \
  VertexFormat##Type##2##Suffix = (bits) | 2, VertexFormat##Type##3##Suffix = (bits) | 3, \
  VertexFormat##Type##4##Suffix = (bits) | 4

enum VertexFormat : NS::UInteger {
  VertexFormatInvalid = 0,
  VertexFormatPackedBit = 0x1000,
  GNOMON_FORMATS(UChar, , 0x10000),
  GNOMON_FORMATS(Char, , 0x20000),
  GNOMON_FORMATS(UChar, Normalized, 0x30000),
  GNOMON_FORMATS(Char, Normalized, 0x40000),
  GNOMON_FORMATS(UShort, , 0x50000),
  GNOMON_FORMATS(Short, , 0x60000),
  GNOMON_FORMATS(UShort, Normalized, 0x70000),
  GNOMON_FORMATS(Short, Normalized, 0x80000),
  GNOMON_FORMATS(UInt, , 0x90000),
  GNOMON_FORMATS(Int, , 0xA0000),
  GNOMON_FORMATS(Half, , 0xB0000),
  GNOMON_FORMATS(Float, , 0xC0000),
  VertexFormatInt1010102Normalized = VertexFormatInt4 | VertexFormatPackedBit,
  VertexFormatUInt1010102Normalized = VertexFormatUInt4 | VertexFormatPackedBit,
};

#undef GNOMON_FORMATS

class VertexAttribute : public NS::Copying<VertexAttribute> {
 public:
  using Copying::init;
  VertexAttribute* init(const NS::String* name, VertexFormat format, NS::UInteger offset, NS::UInteger bufferIndex);

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_PROPERTY(VertexFormat, format, setFormat, VertexFormatInvalid);
  GNOMON_PROPERTY(NS::UInteger, offset, setOffset, 0);
  GNOMON_PROPERTY(NS::UInteger, bufferIndex, setBufferIndex, 0);
  // For a mesh that has no attribute of this name.
  GNOMON_PROPERTY(simd::float4, initializationValue, setInitializationValue, {0, 0, 0, 1});
};

class VertexBufferLayout : public NS::Copying<VertexBufferLayout> {
 public:
  using Copying::init;
  VertexBufferLayout* init(NS::UInteger stride) {
    setStride(stride);
    return this;
  }

  GNOMON_PROPERTY(NS::UInteger, stride, setStride, 0);
};

class VertexDescriptor : public NS::Copying<VertexDescriptor> {
 public:
  VertexDescriptor() { reset(); }
  VertexDescriptor(const VertexDescriptor& other) : VertexDescriptor() { init(&other); }
  using Copying::init;
  VertexDescriptor* init(const VertexDescriptor* other);

  // 31 of VertexAttribute, and 31 of VertexBufferLayout. An attribute with no format is unused.
  NS::Array* attributes() const { return attributes_.get(); }
  NS::Array* layouts() const { return layouts_.get(); }
  VertexAttribute* attributeNamed(const NS::String* name) const;
  void addOrReplaceAttribute(const VertexAttribute* attribute);
  void removeAttributeNamed(const NS::String* name);
  void reset();
  // Each attribute follows the one before it in its buffer, at a multiple of four bytes.
  void setPackedOffsets();
  void setPackedStrides();

 private:
  NS::SharedPtr<NS::Array> attributes_, layouts_;
};

}  // namespace MDL
