#pragma once

#include "MDLMesh.hpp"

namespace MDL {

extern const NS::ErrorDomain ErrorDomain;

// The meshes of a glTF, GLB, OBJ, PLY, STL or FBX file, in one flat list, each with its transform to the world.
class Asset : public NS::Allocating<Asset> {
 public:
  static bool canImportFileExtension(const NS::String* extension);

  // With no descriptor, a mesh's attributes are interleaved floats. Polygons always become triangles.
  // A failure gives an error and releases the asset.
  Asset* init(const NS::URL* url, const VertexDescriptor* descriptor, MeshBufferAllocator* allocator,
              bool preserveTopology, NS::Error** error);
  // A failure is reported on standard error, and leaves the asset empty.
  Asset* init(const NS::URL* url, const VertexDescriptor* descriptor = nullptr,
              MeshBufferAllocator* allocator = nullptr);
  using Allocating::init;

  NS::URL* URL() const { return url_.get(); }
  NS::UInteger count() const { return meshes_.size(); }
  template <class Class = MDL::Object>
  Class* object(NS::UInteger index) const {
    if (index >= count()) NS::detail::abortOnIndex("object", index, count());
    return meshes_[index].get();
  }
  // Autoreleased. Every object is a mesh.
  NS::Array* childObjects() const;
  void addObject(const Mesh* mesh) { meshes_.push_back(NS::detail::hold(mesh)); }
  AxisAlignedBoundingBox boundingBox() const;
  // Textures are read with the file, so they are loaded already.
  void loadTextures() {}

 private:
  void load(const NS::URL* url, const VertexDescriptor* descriptor, MeshBufferAllocator* allocator);

  NS::SharedPtr<NS::URL> url_;
  std::vector<NS::SharedPtr<Mesh>> meshes_;
};

}  // namespace MDL
