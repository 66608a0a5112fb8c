// Geometry to and from buffers. Functions throw gnomon::Error.
#pragma once

#include <ModelIO/MDLMesh.hpp>

#include "modelio/geometry.h"

namespace gnomon::modelio {

// Throws unless every attribute has a format and fits its buffer's stride beside the others.
void checkLayout(const MDL::VertexDescriptor& descriptor);
void warnOfUnnamedAttributes(const char* call, const MDL::VertexDescriptor& descriptor);
// Floats in one buffer: position, normal and texture coordinate, then whatever else there is.
NS::SharedPtr<MDL::VertexDescriptor> interleavedLayout(const Geometry& geometry);

NS::SharedPtr<NS::Array> packVertices(const Geometry& geometry, const MDL::VertexDescriptor& descriptor,
                                      MDL::MeshBufferAllocator* allocator);
// Only the attribute named `only`, when there is one.
Geometry unpackVertices(const NS::Array* buffers, size_t vertexCount, const MDL::VertexDescriptor& descriptor,
                        const char* only = nullptr);

NS::SharedPtr<MDL::Submesh> packIndices(const std::vector<uint32_t>& indices, MDL::GeometryType type,
                                        MDL::MeshBufferAllocator* allocator);
void checkIndexBuffer(const MDL::Submesh& submesh);
// Strips and quads become lists of triangles.
Part unpackIndices(const MDL::Submesh& submesh, size_t vertexCount);

}  // namespace gnomon::modelio
