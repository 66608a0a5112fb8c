#include <fmt/core.h>

#include <numeric>

#include "modelio/objects.h"
#include "modelio/packing.h"
#include "modelio/shapes.h"

using namespace gnomon::modelio;

namespace MDL {
namespace {

std::vector<uint32_t> indicesOfShape(const Geometry& shape, GeometryType type) {
  const std::vector<uint32_t>& quads = shape.parts[0].indices;
  if (type == GeometryTypeQuads) return quads;
  if (type == GeometryTypeTriangles) return trianglesOfQuads(quads);
  if (type == GeometryTypeLines) return linesOfQuads(quads);
  if (type != GeometryTypePoints) throw gnomon::Error("a shape is made of points, lines, triangles or quads");
  std::vector<uint32_t> points(shape.vertexCount);
  std::iota(points.begin(), points.end(), 0);
  return points;
}

Mesh* newShape(const char* call, GeometryType type, bool inward, MeshBufferAllocator* allocator,
               const std::function<Geometry()>& make) {
  return attempt(call, [&] {
    Geometry shape = make();
    if (inward) turnInsideOut(shape);
    const auto layout = interleavedLayout(shape);
    const auto submeshes = toArray(std::vector{packIndices(indicesOfShape(shape, type), type, allocator)});
    const auto buffers = packVertices(shape, *layout.get(), allocator);
    return Mesh::alloc()->init(buffers.get(), shape.vertexCount, layout.get(), submeshes.get());
  });
}

const Channel& channel(const Geometry& geometry, const std::string& name) {
  if (!geometry.channels.contains(name)) throw gnomon::Error(fmt::format("the mesh has no attribute '{}'", name));
  return geometry.channels.at(name);
}

void addAttribute(VertexDescriptor& descriptor, const NS::String* name) {
  if (!name || descriptor.attributeNamed(name)) return;
  size_t buffer = 0;
  for (const auto* attribute : elements<VertexAttribute>(descriptor.attributes())) {
    if (attribute->format()) buffer = std::max(buffer, attribute->bufferIndex() + 1);
  }
  if (buffer >= descriptor.layouts()->count()) throw gnomon::Error("there is no buffer index left for a new attribute");
  descriptor.addOrReplaceAttribute(
      NS::TransferPtr(VertexAttribute::alloc()->init(name, VertexFormatFloat3, 0, buffer)).get());
  descriptor.layouts()->object<VertexBufferLayout>(buffer)->setStride(3 * sizeof(float));
}

Geometry unpackSurface(const Mesh& mesh, const VertexDescriptor& layout) {
  Geometry geometry = unpackVertices(mesh.vertexBuffers(), mesh.vertexCount(), layout);
  channel(geometry, kPosition);
  for (const auto* submesh : elements<Submesh>(mesh.submeshes()))
    geometry.parts.push_back(unpackIndices(*submesh, mesh.vertexCount()));
  return geometry;
}

}  // namespace

Submesh* Submesh::init(const MeshBuffer* indexBuffer, NS::UInteger indexCount, IndexBitDepth indexType,
                       GeometryType geometryType, const Material* material) {
  indexBuffer_ = NS::detail::hold(indexBuffer);
  indexCount_ = indexCount;
  indexType_ = indexType;
  geometryType_ = geometryType;
  setMaterial(material);
  return this;
}

Mesh* Mesh::init(const NS::Array* vertexBuffers, NS::UInteger vertexCount, const VertexDescriptor* descriptor,
                 const NS::Array* submeshes) {
  const auto self = NS::TransferPtr(this);
  vertexBuffers_ = NS::detail::hold(vertexBuffers);
  vertexCount_ = vertexCount;
  descriptor_.set(descriptor);
  layout_.set(descriptor);
  submeshes_ = submeshes ? NS::detail::hold(submeshes) : NS::TransferPtr(NS::Array::alloc());
  return attempt("MDL::Mesh::init", [&] {
    checkLayout(*layout_.get());
    unpackVertices(vertexBuffers, vertexCount, *layout_.get(), "");
    return retain();
  });
}

Mesh* Mesh::newPlane(simd::float2 dimensions, simd::uint2 segments, GeometryType type, MeshBufferAllocator* allocator) {
  return newShape("newPlane", type, false, allocator,
                  [&] { return plane(simd_double(dimensions), simd_ulong(segments)); });
}

Mesh* Mesh::newBox(simd::float3 dimensions, simd::uint3 segments, GeometryType type, bool inwardNormals,
                   MeshBufferAllocator* allocator) {
  return newShape("newBox", type, inwardNormals, allocator,
                  [&] { return box(simd_double(dimensions), simd_ulong(segments)); });
}

Mesh* Mesh::newEllipsoid(simd::float3 radii, NS::UInteger radialSegments, NS::UInteger verticalSegments,
                         GeometryType type, bool inwardNormals, bool hemisphere, MeshBufferAllocator* allocator) {
  return newShape("newEllipsoid", type, inwardNormals, allocator, [&] {
    return ellipsoid(simd_double(radii), simd::ulong2{radialSegments, verticalSegments}, hemisphere);
  });
}

Mesh* Mesh::newCylinder(float height, simd::float2 radii, NS::UInteger radialSegments, NS::UInteger verticalSegments,
                        GeometryType type, bool inwardNormals, MeshBufferAllocator* allocator) {
  return newShape("newCylinder", type, inwardNormals, allocator, [&] {
    return frustum(height, simd_double(radii), 1, simd::ulong2{radialSegments, verticalSegments});
  });
}

Mesh* Mesh::newEllipticalCone(float height, simd::float2 radii, NS::UInteger radialSegments,
                              NS::UInteger verticalSegments, GeometryType type, bool inwardNormals,
                              MeshBufferAllocator* allocator) {
  return newShape("newEllipticalCone", type, inwardNormals, allocator, [&] {
    return frustum(height, simd_double(radii), 0, simd::ulong2{radialSegments, verticalSegments});
  });
}

MeshBufferAllocator* Mesh::allocator() const {
  return vertexBuffers_ && vertexBuffers_->count() ? vertexBuffers_->object<MeshBuffer>(0)->allocator() : nullptr;
}

void Mesh::pack(const Geometry& geometry, const VertexDescriptor* descriptor) {
  vertexBuffers_ = packVertices(geometry, *descriptor, allocator());
  vertexCount_ = geometry.vertexCount;
  layout_.set(descriptor);
  descriptor_.set(layout_.get());
}

void Mesh::setVertexDescriptor(const VertexDescriptor* descriptor) {
  attempt("setVertexDescriptor", [&] {
    if (!descriptor) throw gnomon::Error("the descriptor is null");
    pack(unpackVertices(vertexBuffers(), vertexCount_, *layout_.get()), descriptor);
    warnOfUnnamedAttributes("setVertexDescriptor", *layout_.get());
  });
}

VertexAttributeData* Mesh::vertexAttributeData(const NS::String* name) const {
  const VertexAttribute* attribute = layout_.get()->attributeNamed(name);
  if (!attribute || !attribute->format()) return nullptr;
  VertexAttributeData* data = VertexAttributeData::alloc()->autorelease();
  data->setMap(vertexBuffers_->object<MeshBuffer>(attribute->bufferIndex())->map());
  data->setDataStart(static_cast<std::byte*>(data->map()->bytes()) + attribute->offset());
  data->setStride(layout_.get()->layouts()->object<VertexBufferLayout>(attribute->bufferIndex())->stride());
  data->setFormat(attribute->format());
  return data;
}

AxisAlignedBoundingBox Mesh::boundingBox() const {
  AxisAlignedBoundingBox box{-INFINITY, INFINITY};
  Geometry geometry = unpackVertices(vertexBuffers(), vertexCount_, *layout_.get(), kPosition);
  for (const Value& position : geometry.channels[kPosition]) {
    box = {simd::max(box.maxBounds, simd_float(position.xyz)), simd::min(box.minBounds, simd_float(position.xyz))};
  }
  return box;
}

void Mesh::addNormals(const NS::String* name, float creaseThreshold) {
  attempt("addNormals", [&] {
    const NS::String* target = name ? name : VertexAttributeNormal;
    Geometry geometry = unpackSurface(*this, *layout_.get());
    gnomon::modelio::addNormals(geometry, toText(target), creaseThreshold);
    std::vector<NS::SharedPtr<Submesh>> parts;
    for (Submesh* old : elements<Submesh>(submeshes())) {
      const Part& part = geometry.parts[parts.size()];
      parts.push_back(
          packIndices(part.indices, part.triangles ? GeometryTypeTriangles : old->geometryType(), allocator()));
      parts.back()->setName(old->name());
      parts.back()->setMaterial(old->material());
    }
    VertexDescriptor layout(*layout_.get());
    addAttribute(layout, target);
    pack(geometry, &layout);
    submeshes_ = toArray(parts);
  });
}

void Mesh::addTangentBasis(const NS::String* textureCoordinateName, const NS::String* tangentName,
                           const NS::String* bitangentName) {
  attempt("addTangentBasis", [&] {
    Geometry geometry = unpackSurface(*this, *layout_.get());
    TangentBasis basis =
        tangentBasis(geometry, channel(geometry, toText(textureCoordinateName)), channel(geometry, kNormal));
    if (tangentName) geometry.channels[toText(tangentName)] = std::move(basis.tangents);
    if (bitangentName) geometry.channels[toText(bitangentName)] = std::move(basis.bitangents);
    VertexDescriptor layout(*layout_.get());
    addAttribute(layout, tangentName);
    addAttribute(layout, bitangentName);
    pack(geometry, &layout);
  });
}

void Mesh::flipTextureCoordinates(const NS::String* name) {
  attempt("flipTextureCoordinates", [&] {
    Geometry geometry = unpackVertices(vertexBuffers(), vertexCount_, *layout_.get());
    channel(geometry, toText(name));
    for (Value& uv : geometry.channels[toText(name)]) uv.y = 1 - uv.y;
    pack(geometry, layout_.get());
  });
}

}  // namespace MDL
