#include <MetalKit/MTKModel.hpp>

#include "modelio/objects.h"
#include "modelio/packing.h"

using namespace gnomon::modelio;

namespace MTK {
namespace {

MeshBuffer* onDevice(MDL::MeshBuffer* buffer, MTL::Device* device) {
  auto* shared = dynamic_cast<MeshBuffer*>(buffer);
  if (!shared || shared->buffer()->device() != device) {
    throw gnomon::Error("the mesh's buffers are not on this device. Make it with an MTK::MeshBufferAllocator");
  }
  return shared;
}

}  // namespace

const NS::ErrorDomain ModelErrorDomain = NS::detail::constantString("MTKModelErrorDomain");

Submesh::Submesh(const MDL::Submesh& source, MTL::Device* device) {
  constexpr std::array kTypes{MTL::PrimitiveTypePoint, MTL::PrimitiveTypeLine, MTL::PrimitiveTypeTriangle,
                              MTL::PrimitiveTypeTriangleStrip};
  checkIndexBuffer(source);
  if (size_t(source.geometryType()) >= kTypes.size())
    throw gnomon::Error("Metal cannot draw quads. Make the mesh of triangles");
  if (source.indexType() == MDL::IndexBitDepthUInt8)
    throw gnomon::Error("Metal has no 8-bit indices. Use 16 or 32 bits");
  primitiveType_ = kTypes[source.geometryType()];
  indexType_ = source.indexType() == MDL::IndexBitDepthUInt16 ? MTL::IndexTypeUInt16 : MTL::IndexTypeUInt32;
  indexBuffer_ = NS::RetainPtr(onDevice(source.indexBuffer(), device));
  indexCount_ = source.indexCount();
  setName(source.name());
}

Mesh* Mesh::init(const MDL::Mesh* mesh, MTL::Device* device, NS::Error** error) {
  const auto self = NS::TransferPtr(this);
  const auto share = [&] {
    if (!mesh) throw gnomon::Error("the mesh is null");
    for (auto* buffer : elements<MDL::MeshBuffer>(mesh->vertexBuffers())) onDevice(buffer, device);
    std::vector<NS::SharedPtr<Submesh>> parts;
    for (const auto* part : elements<MDL::Submesh>(mesh->submeshes()))
      parts.push_back(NS::TransferPtr(new Submesh(*part, device)));
    submeshes_ = toArray(parts);
    vertexBuffers_ = NS::RetainPtr(mesh->vertexBuffers());
    descriptor_.set(mesh->vertexDescriptor());
    vertexCount_ = mesh->vertexCount();
    setName(mesh->name());
    return retain();
  };
  return attempt("MTK::Mesh::init", share, error, ModelErrorDomain);
}

NS::Array* Mesh::newMeshes(const MDL::Asset* asset, MTL::Device* device, NS::Array** sourceMeshes, NS::Error** error) {
  NS::Array* sources = asset ? asset->childObjects() : NS::Array::array();
  std::vector<NS::SharedPtr<Mesh>> meshes;
  for (const auto* source : elements<MDL::Mesh>(sources)) {
    if (!meshes.emplace_back(NS::TransferPtr(alloc()->init(source, device, error)))) return nullptr;
  }
  if (sourceMeshes) *sourceMeshes = sources;
  return toArray(meshes)->retain();
}

}  // namespace MTK
