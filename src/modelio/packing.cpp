#include "modelio/packing.h"

#include <fmt/core.h>

#include "modelio/objects.h"
#include "modelio/vertex_format.h"

namespace gnomon::modelio {
namespace {

constexpr size_t kLongestStride = 1 << 16;

std::vector<MDL::VertexAttribute*> usedAttributes(const MDL::VertexDescriptor& descriptor) {
  auto attributes = elements<MDL::VertexAttribute>(descriptor.attributes());
  std::erase_if(attributes, [](const auto* attribute) { return !attribute->format(); });
  return attributes;
}

size_t strideOf(const MDL::VertexDescriptor& descriptor, size_t buffer) {
  const NS::Array* layouts = descriptor.layouts();
  return buffer < layouts->count() ? layouts->object<MDL::VertexBufferLayout>(buffer)->stride() : 0;
}

std::byte* bytesOf(MDL::MeshBuffer* buffer) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  return static_cast<std::byte*>(buffer->map()->bytes());
}

NS::SharedPtr<MDL::MeshBuffer> allocate(MDL::MeshBufferAllocator* allocator, size_t length, MDL::MeshBufferType type) {
  const auto fallback = NS::TransferPtr(MDL::MeshBufferDataAllocator::alloc());
  auto buffer = NS::TransferPtr((allocator ? allocator : fallback.get())->newBuffer(length, type));
  if (!buffer) throw Error(fmt::format("cannot allocate a buffer of {} bytes", length));
  return buffer;
}

}  // namespace

void checkLayout(const MDL::VertexDescriptor& descriptor) {
  const auto attributes = elements<MDL::VertexAttribute>(descriptor.attributes());
  for (size_t i = 0; i < attributes.size(); ++i) {
    const MDL::VertexAttribute& attribute = *attributes[i];
    if (!attribute.format()) continue;
    const size_t size = sizeOf(attribute.format()), offset = attribute.offset(), buffer = attribute.bufferIndex();
    const size_t stride = strideOf(descriptor, buffer);
    const auto refuse = [&](const std::string& fault) {
      throw Error(fmt::format("attribute {} '{}' {}", i, toText(attribute.name()), fault));
    };
    if (size == 0)
      refuse(fmt::format("has format {:#x}, which is not a vertex format", NS::UInteger{attribute.format()}));
    if (stride > kLongestStride) refuse(fmt::format("has a stride of {}, and the limit is {}", stride, kLongestStride));
    if (offset > stride || size > stride - offset) {
      refuse(fmt::format("takes {} bytes at offset {}, past the stride of buffer {}, which is {}", size, offset, buffer,
                         stride));
    }
    for (size_t j = 0; j < i; ++j) {
      const MDL::VertexAttribute& other = *attributes[j];
      const bool overlap = other.offset() < offset + size && offset < other.offset() + sizeOf(other.format());
      if (other.format() && other.bufferIndex() == buffer && overlap) {
        refuse(fmt::format("at offset {} overlaps attribute {} '{}'", offset, j, toText(other.name())));
      }
    }
  }
}

void warnOfUnnamedAttributes(const char* call, const MDL::VertexDescriptor& descriptor) {
  for (size_t i = 0; const auto* attribute : elements<MDL::VertexAttribute>(descriptor.attributes())) {
    if (attribute->format() && toText(attribute->name()).empty()) {
      warn(
          call,
          fmt::format(
              "attribute {} has no name, so it gets no data. Name it, as in setName(MDL::VertexAttributePosition)", i));
    }
    ++i;
  }
}

NS::SharedPtr<MDL::VertexDescriptor> interleavedLayout(const Geometry& geometry) {
  constexpr std::pair<const char*, MDL::VertexFormat> kOrder[] = {
      {kPosition, MDL::VertexFormatFloat3}, {kNormal, MDL::VertexFormatFloat3},  {kUv, MDL::VertexFormatFloat2},
      {kColor, MDL::VertexFormatFloat4},    {kTangent, MDL::VertexFormatFloat4}, {kSecondUv, MDL::VertexFormatFloat2}};
  auto descriptor = NS::TransferPtr(MDL::VertexDescriptor::alloc());
  size_t next = 0;
  for (const auto& [name, format] : kOrder) {
    if (!geometry.channels.contains(name)) continue;
    descriptor->attributes()->object<MDL::VertexAttribute>(next++)->init(toString(name).get(), format, 0, 0);
  }
  descriptor->setPackedOffsets();
  descriptor->setPackedStrides();
  return descriptor;
}

NS::SharedPtr<NS::Array> packVertices(const Geometry& geometry, const MDL::VertexDescriptor& descriptor,
                                      MDL::MeshBufferAllocator* allocator) {
  checkLayout(descriptor);
  std::vector<NS::SharedPtr<MDL::MeshBuffer>> buffers;
  for (const MDL::VertexAttribute* attribute : usedAttributes(descriptor)) {
    while (buffers.size() <= attribute->bufferIndex()) {
      buffers.push_back(
          allocate(allocator, geometry.vertexCount * strideOf(descriptor, buffers.size()), MDL::MeshBufferTypeVertex));
    }
    if (geometry.vertexCount == 0) continue;
    const auto channel = geometry.channels.find(toText(attribute->name()));
    const bool missing = channel == geometry.channels.end();
    const Channel filler(missing ? geometry.vertexCount : 0, simd_double(attribute->initializationValue()));
    encode(missing ? filler : channel->second, attribute->format(),
           bytesOf(buffers[attribute->bufferIndex()].get()) + attribute->offset(),
           strideOf(descriptor, attribute->bufferIndex()));
  }
  return toArray(buffers);
}

Geometry unpackVertices(const NS::Array* buffers, size_t vertexCount, const MDL::VertexDescriptor& descriptor,
                        const char* only) {
  Geometry geometry{.vertexCount = vertexCount};
  for (const MDL::VertexAttribute* attribute : usedAttributes(descriptor)) {
    const size_t index = attribute->bufferIndex(), stride = strideOf(descriptor, index);
    auto* buffer = buffers && index < buffers->count() ? buffers->object<MDL::MeshBuffer>(index) : nullptr;
    if (!buffer || buffer->length() / stride < vertexCount) {
      throw Error(fmt::format("vertex buffer {} has {} bytes, too few for {} vertices with a stride of {}", index,
                              buffer ? buffer->length() : 0, vertexCount, stride));
    }
    const std::string name = toText(attribute->name());
    if (name.empty() || (only && name != only)) continue;
    geometry.channels[name] = decode(vertexCount, attribute->format(), bytesOf(buffer) + attribute->offset(), stride);
  }
  return geometry;
}

NS::SharedPtr<MDL::Submesh> packIndices(const std::vector<uint32_t>& indices, MDL::GeometryType type,
                                        MDL::MeshBufferAllocator* allocator) {
  const auto buffer = allocate(allocator, indices.size() * sizeof indices[0], MDL::MeshBufferTypeIndex);
  std::ranges::copy(indices, reinterpret_cast<uint32_t*>(bytesOf(buffer.get())));
  return NS::TransferPtr(
      MDL::Submesh::alloc()->init(buffer.get(), indices.size(), MDL::IndexBitDepthUInt32, type, nullptr));
}

void checkIndexBuffer(const MDL::Submesh& submesh) {
  const size_t bits = submesh.indexType(), length = submesh.indexBuffer() ? submesh.indexBuffer()->length() : 0;
  if (!submesh.indexBuffer() || (bits != 8 && bits != 16 && bits != 32) || length / (bits / 8) < submesh.indexCount()) {
    throw Error(fmt::format("an index buffer of {} bytes does not hold {} indices of {} bits", length,
                            submesh.indexCount(), bits));
  }
}

Part unpackIndices(const MDL::Submesh& submesh, size_t vertexCount) {
  checkIndexBuffer(submesh);
  const size_t size = submesh.indexType() / 8;
  const bool strip = submesh.geometryType() == MDL::GeometryTypeTriangleStrips;
  const std::byte* bytes = bytesOf(submesh.indexBuffer());
  Part part{.triangles = submesh.geometryType() >= MDL::GeometryTypeTriangles};
  std::vector<uint32_t> run;
  const auto endRun = [&] {
    if (strip) run = trianglesOfStrip(run);
    if (submesh.geometryType() == MDL::GeometryTypeQuads) run = trianglesOfQuads(run);
    part.indices.insert(part.indices.end(), run.begin(), run.end());
    run.clear();
  };
  for (size_t i = 0; i < submesh.indexCount(); ++i) {
    uint32_t index = 0;
    std::memcpy(&index, bytes + i * size, size);
    if (strip && index == UINT32_MAX >> (32 - 8 * size)) {
      endRun();
    } else if (run.emplace_back(index) >= vertexCount) {
      throw Error(fmt::format("index {} is {}, and the mesh has {} vertices", i, index, vertexCount));
    }
  }
  endRun();
  return part;
}

}  // namespace gnomon::modelio
