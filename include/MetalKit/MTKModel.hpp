// Model I/O's meshes in Metal's buffers.
#pragma once

#include <Metal/Metal.hpp>
#include <ModelIO/ModelIO.hpp>

namespace MTK {

extern const NS::ErrorDomain ModelErrorDomain;

// Invalid where the other side has no such format.
MDL::VertexFormat ModelIOVertexFormatFromMetal(MTL::VertexFormat format);
MTL::VertexFormat MetalVertexFormatFromModelIO(MDL::VertexFormat format);
// Autoreleased, or null if a format cannot be converted. Give the Model I/O attributes their names before loading.
MDL::VertexDescriptor* ModelIOVertexDescriptorFromMetal(const MTL::VertexDescriptor* descriptor,
                                                        NS::Error** error = nullptr);
MTL::VertexDescriptor* MetalVertexDescriptorFromModelIO(const MDL::VertexDescriptor* descriptor,
                                                        NS::Error** error = nullptr);

class MeshBuffer : public NS::Referencing<MeshBuffer, MDL::MeshBuffer> {
 public:
  MTL::Buffer* buffer() const { return buffer_.get(); }
  NS::UInteger offset() const { return 0; }

 private:
  friend class MeshBufferAllocator;
  NS::SharedPtr<MTL::Buffer> buffer_;
};

class MeshBufferAllocator : public NS::Allocating<MeshBufferAllocator, MDL::MeshBufferAllocator> {
 public:
  MeshBufferAllocator* init(MTL::Device* device) {
    device_ = NS::RetainPtr(device);
    return this;
  }
  MTL::Device* device() const { return device_.get(); }
  using MDL::MeshBufferAllocator::newBuffer;
  MeshBuffer* newBuffer(NS::UInteger length, MDL::MeshBufferType type) override;

 private:
  NS::SharedPtr<MTL::Device> device_;
};

class Mesh;

class Submesh : public NS::Referencing<Submesh> {
 public:
  MTL::PrimitiveType primitiveType() const { return primitiveType_; }
  MTL::IndexType indexType() const { return indexType_; }
  MeshBuffer* indexBuffer() const { return indexBuffer_.get(); }
  NS::UInteger indexCount() const { return indexCount_; }

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);

 private:
  friend class Mesh;
  Submesh(const MDL::Submesh& source, MTL::Device* device);

  MTL::PrimitiveType primitiveType_;
  MTL::IndexType indexType_;
  NS::SharedPtr<MeshBuffer> indexBuffer_;
  NS::UInteger indexCount_;
};

class Mesh : public NS::Allocating<Mesh> {
 public:
  // Shares the mesh's buffers, which must come from a MeshBufferAllocator. A failure releases this object.
  Mesh* init(const MDL::Mesh* mesh, MTL::Device* device, NS::Error** error);
  // One for each of the asset's objects. `sourceMeshes` gets those, autoreleased.
  static NS::Array* newMeshes(const MDL::Asset* asset, MTL::Device* device, NS::Array** sourceMeshes,
                              NS::Error** error);

  // Of MeshBuffer and of Submesh.
  NS::Array* vertexBuffers() const { return vertexBuffers_.get(); }
  NS::Array* submeshes() const { return submeshes_.get(); }
  MDL::VertexDescriptor* vertexDescriptor() const { return descriptor_.get(); }
  NS::UInteger vertexCount() const { return vertexCount_; }

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);

 private:
  NS::SharedPtr<NS::Array> vertexBuffers_, submeshes_;
  NS::detail::Child<MDL::VertexDescriptor> descriptor_;
  NS::UInteger vertexCount_ = 0;
};

}  // namespace MTK
