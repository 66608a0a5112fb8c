#pragma once

#include <Foundation/Foundation.hpp>

namespace MDL {

enum MeshBufferType : NS::UInteger { MeshBufferTypeVertex = 1, MeshBufferTypeIndex = 2, MeshBufferTypeCustom = 3 };

class MeshBuffer;

class MeshBufferMap : public NS::Referencing<MeshBufferMap> {
 public:
  void* bytes() const { return bytes_; }

 private:
  friend class MeshBuffer;
  NS::SharedPtr<NS::Object> owner_;
  void* bytes_ = nullptr;
};

class MeshBufferAllocator : public NS::Referencing<MeshBufferAllocator> {
 public:
  // Filled with zeros. Null when there is no memory for it.
  virtual MeshBuffer* newBuffer(NS::UInteger length, MeshBufferType type) = 0;
  MeshBuffer* newBuffer(const void* bytes, NS::UInteger length, MeshBufferType type);
};

class MeshBuffer : public NS::Referencing<MeshBuffer> {
 public:
  NS::UInteger length() const { return length_; }
  MeshBufferType type() const { return type_; }
  MeshBufferAllocator* allocator() const { return allocator_.get(); }
  // Autoreleased.
  MeshBufferMap* map();

 protected:
  void* bytes_ = nullptr;
  NS::UInteger length_ = 0;
  MeshBufferType type_ = MeshBufferTypeVertex;
  NS::SharedPtr<MeshBufferAllocator> allocator_;
};

// Buffers in ordinary memory, which need no device. A null allocator means this one.
class MeshBufferDataAllocator : public NS::Allocating<MeshBufferDataAllocator, MeshBufferAllocator> {
 public:
  using MeshBufferAllocator::newBuffer;
  MeshBuffer* newBuffer(NS::UInteger length, MeshBufferType type) override;
};

}  // namespace MDL
