#include <fmt/core.h>

#include <MetalKit/MTKModel.hpp>
#include <map>

#include "modelio/objects.h"
#include "modelio/vertex_format.h"

using namespace gnomon::modelio;

namespace {

constexpr size_t kSlots = 31;

template <class Class>
NS::SharedPtr<NS::Array> emptySlots() {
  std::vector<NS::SharedPtr<Class>> slots(kSlots);
  std::ranges::generate(slots, [] { return NS::TransferPtr(Class::alloc()); });
  return toArray(slots);
}

template <class Class>
void copySlots(const NS::Array* from, NS::Array* to) {
  for (size_t i = 0; i < kSlots; ++i) *to->object<Class>(i) = *from->object<Class>(i);
}

size_t paddedEnd(const MDL::VertexAttribute& attribute) {
  return (attribute.offset() + sizeOf(attribute.format()) + 3) / 4 * 4;
}

// Both kinds of descriptor have the same accessors.
template <class From, class To, class Convert>
void convertAttribute(size_t index, const From& from, To& to, Convert convert) {
  to.setFormat(convert(from.format()));
  to.setOffset(from.offset());
  to.setBufferIndex(from.bufferIndex());
  if (from.format() && !to.format()) {
    throw gnomon::Error(fmt::format("attribute {} has format {}, which Metal and Model I/O do not share", index,
                                    NS::UInteger{from.format()}));
  }
}

}  // namespace

namespace MDL {

NS::String* const VertexAttributePosition = NS::detail::constantString(kPosition);
NS::String* const VertexAttributeNormal = NS::detail::constantString(kNormal);
NS::String* const VertexAttributeTextureCoordinate = NS::detail::constantString(kUv);
NS::String* const VertexAttributeTangent = NS::detail::constantString(kTangent);
NS::String* const VertexAttributeBitangent = NS::detail::constantString(kBitangent);
NS::String* const VertexAttributeColor = NS::detail::constantString(kColor);

VertexAttribute* VertexAttribute::init(const NS::String* name, VertexFormat format, NS::UInteger offset,
                                       NS::UInteger bufferIndex) {
  setName(name);
  setFormat(format);
  setOffset(offset);
  setBufferIndex(bufferIndex);
  return this;
}

VertexDescriptor* VertexDescriptor::init(const VertexDescriptor* other) {
  copySlots<VertexAttribute>(other->attributes(), attributes());
  copySlots<VertexBufferLayout>(other->layouts(), layouts());
  return this;
}

void VertexDescriptor::reset() {
  attributes_ = emptySlots<VertexAttribute>();
  layouts_ = emptySlots<VertexBufferLayout>();
}

VertexAttribute* VertexDescriptor::attributeNamed(const NS::String* name) const {
  for (VertexAttribute* attribute : elements<VertexAttribute>(attributes())) {
    if (attribute->name() && attribute->name()->isEqualToString(name)) return attribute;
  }
  return nullptr;
}

void VertexDescriptor::addOrReplaceAttribute(const VertexAttribute* attribute) {
  VertexAttribute* slot = attributeNamed(attribute->name());
  for (VertexAttribute* other : elements<VertexAttribute>(attributes())) {
    if (!slot && !other->format()) slot = other;
  }
  if (!slot) return warn("addOrReplaceAttribute", fmt::format("all {} attributes are in use", kSlots));
  *slot = *attribute;
}

void VertexDescriptor::removeAttributeNamed(const NS::String* name) {
  if (VertexAttribute* attribute = attributeNamed(name)) *attribute = {};
}

void VertexDescriptor::setPackedOffsets() {
  std::map<size_t, size_t> ends;
  for (VertexAttribute* attribute : elements<VertexAttribute>(attributes())) {
    if (!attribute->format()) continue;
    attribute->setOffset(ends[attribute->bufferIndex()]);
    ends[attribute->bufferIndex()] = paddedEnd(*attribute);
  }
}

void VertexDescriptor::setPackedStrides() {
  for (size_t buffer = 0; buffer < kSlots; ++buffer) {
    size_t stride = 0;
    for (const VertexAttribute* attribute : elements<VertexAttribute>(attributes())) {
      if (attribute->format() && attribute->bufferIndex() == buffer) stride = std::max(stride, paddedEnd(*attribute));
    }
    layouts()->object<VertexBufferLayout>(buffer)->setStride(stride);
  }
}

}  // namespace MDL

namespace MTK {

MDL::VertexDescriptor* ModelIOVertexDescriptorFromMetal(const MTL::VertexDescriptor* descriptor, NS::Error** error) {
  const auto convert = [&] {
    if (!descriptor) throw gnomon::Error("the descriptor is null");
    MDL::VertexDescriptor* result = MDL::VertexDescriptor::alloc()->autorelease();
    for (size_t i = 0; i < kSlots; ++i) {
      convertAttribute(i, *descriptor->attributes()->object(i), *result->attributes()->object<MDL::VertexAttribute>(i),
                       ModelIOVertexFormatFromMetal);
      result->layouts()->object<MDL::VertexBufferLayout>(i)->setStride(descriptor->layouts()->object(i)->stride());
    }
    return result;
  };
  return attempt("ModelIOVertexDescriptorFromMetal", convert, error, ModelErrorDomain);
}

MTL::VertexDescriptor* MetalVertexDescriptorFromModelIO(const MDL::VertexDescriptor* descriptor, NS::Error** error) {
  const auto convert = [&] {
    if (!descriptor) throw gnomon::Error("the descriptor is null");
    MTL::VertexDescriptor* result = MTL::VertexDescriptor::vertexDescriptor();
    for (size_t i = 0; i < kSlots; ++i) {
      convertAttribute(i, *descriptor->attributes()->object<MDL::VertexAttribute>(i), *result->attributes()->object(i),
                       MetalVertexFormatFromModelIO);
      result->layouts()->object(i)->setStride(descriptor->layouts()->object<MDL::VertexBufferLayout>(i)->stride());
    }
    return result;
  };
  return attempt("MetalVertexDescriptorFromModelIO", convert, error, ModelErrorDomain);
}

}  // namespace MTK
