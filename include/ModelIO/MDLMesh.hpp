#pragma once

#include "MDLMaterial.hpp"
#include "MDLMeshBuffer.hpp"
#include "MDLVertexDescriptor.hpp"

namespace gnomon::modelio {
struct Geometry;
}

namespace MDL {

enum GeometryType : NS::Integer {
  GeometryTypePoints = 0,
  GeometryTypeLines = 1,
  GeometryTypeTriangles = 2,
  GeometryTypeTriangleStrips = 3,
  GeometryTypeQuads = 4,
};

enum IndexBitDepth : NS::UInteger {
  IndexBitDepthInvalid = 0,
  IndexBitDepthUInt8 = 8,
  IndexBitDepthUInt16 = 16,
  IndexBitDepthUInt32 = 32,
};

// With nothing inside, the maximum is below the minimum.
struct AxisAlignedBoundingBox {
  simd::float3 maxBounds;
  simd::float3 minBounds;
};

class Transform : public NS::Copying<Transform> {
  GNOMON_PROPERTY(simd::float4x4, matrix, setMatrix, matrix_identity_float4x4);
  simd::float3 translation() const { return matrix().columns[3].xyz; }
};

class Object : public NS::Referencing<Object> {
  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_CHILD_PROPERTY(Transform, transform, setTransform);
};

class Submesh : public NS::Copying<Submesh> {
 public:
  Submesh* init(const MeshBuffer* indexBuffer, NS::UInteger indexCount, IndexBitDepth indexType,
                GeometryType geometryType, const Material* material);

  MeshBuffer* indexBuffer() const { return indexBuffer_.get(); }
  NS::UInteger indexCount() const { return indexCount_; }
  IndexBitDepth indexType() const { return indexType_; }
  GeometryType geometryType() const { return geometryType_; }

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_OBJECT_PROPERTY(Material, material, setMaterial);

 private:
  NS::SharedPtr<MeshBuffer> indexBuffer_;
  NS::UInteger indexCount_ = 0;
  IndexBitDepth indexType_ = IndexBitDepthInvalid;
  GeometryType geometryType_ = GeometryTypeTriangles;
};

class VertexAttributeData : public NS::Allocating<VertexAttributeData> {
  GNOMON_OBJECT_PROPERTY(MeshBufferMap, map, setMap);
  GNOMON_PROPERTY(void*, dataStart, setDataStart, nullptr);
  GNOMON_PROPERTY(NS::UInteger, stride, setStride, 0);
  GNOMON_PROPERTY(VertexFormat, format, setFormat, VertexFormatInvalid);
};

// A call that cannot be carried out says why on standard error, and returns null or leaves the mesh as it was.
class Mesh : public NS::Copying<Mesh, Object> {
 public:
  Mesh* init(const NS::Array* vertexBuffers, NS::UInteger vertexCount, const VertexDescriptor* descriptor,
             const NS::Array* submeshes);
  Mesh* init(const MeshBuffer* vertexBuffer, NS::UInteger vertexCount, const VertexDescriptor* descriptor,
             const NS::Array* submeshes) {
    return init(NS::Array::array(vertexBuffer), vertexCount, descriptor, submeshes);
  }

  // Shapes about the origin, with interleaved positions, normals and texture coordinates. A plane faces up.
  static Mesh* newPlane(simd::float2 dimensions, simd::uint2 segments, GeometryType type,
                        MeshBufferAllocator* allocator);
  static Mesh* newBox(simd::float3 dimensions, simd::uint3 segments, GeometryType type, bool inwardNormals,
                      MeshBufferAllocator* allocator);
  static Mesh* newEllipsoid(simd::float3 radii, NS::UInteger radialSegments, NS::UInteger verticalSegments,
                            GeometryType type, bool inwardNormals, bool hemisphere, MeshBufferAllocator* allocator);
  static Mesh* newCylinder(float height, simd::float2 radii, NS::UInteger radialSegments, NS::UInteger verticalSegments,
                           GeometryType type, bool inwardNormals, MeshBufferAllocator* allocator);
  static Mesh* newEllipticalCone(float height, simd::float2 radii, NS::UInteger radialSegments,
                                 NS::UInteger verticalSegments, GeometryType type, bool inwardNormals,
                                 MeshBufferAllocator* allocator);

  NS::UInteger vertexCount() const { return vertexCount_; }
  // Of MeshBuffer, by the descriptor's buffer index.
  NS::Array* vertexBuffers() const { return vertexBuffers_.get(); }
  NS::Array* submeshes() const { return submeshes_.get(); }
  MeshBufferAllocator* allocator() const;
  VertexDescriptor* vertexDescriptor() const { return descriptor_.get(); }
  // Copies the vertices to new buffers with this layout. Attributes are matched by name.
  void setVertexDescriptor(const VertexDescriptor* descriptor);
  // Autoreleased, or null when there is no such attribute.
  VertexAttributeData* vertexAttributeData(const NS::String* name) const;
  // Before the transform.
  AxisAlignedBoundingBox boundingBox() const;

  // An attribute that the descriptor lacks gets a buffer of its own.
  // Edges stay sharp where the dot product of the faces' normals is below the threshold.
  void addNormals(const NS::String* name, float creaseThreshold);
  void addTangentBasis(const NS::String* textureCoordinateName, const NS::String* tangentName,
                       const NS::String* bitangentName);
  void flipTextureCoordinates(const NS::String* name);

 private:
  void pack(const gnomon::modelio::Geometry& geometry, const VertexDescriptor* descriptor);

  NS::UInteger vertexCount_ = 0;
  NS::SharedPtr<NS::Array> vertexBuffers_, submeshes_;
  NS::detail::Child<VertexDescriptor> descriptor_;
  NS::detail::Child<VertexDescriptor> layout_;  // That of the buffers, whatever is done to descriptor_.
};

}  // namespace MDL
