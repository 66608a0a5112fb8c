#pragma once

#include "MTLBuffer.hpp"
#include "MTLTexture.hpp"

namespace MTL {

enum HeapType : NS::Integer { HeapTypeAutomatic = 0 };

class HeapDescriptor : public NS::Copying<HeapDescriptor, detail::ResourceDescriptor> {
 public:
  HeapDescriptor() { setStorageMode(StorageModePrivate); }

  GNOMON_PROPERTY(NS::UInteger, size, setSize, 0);
  GNOMON_PROPERTY(HeapType, type, setType, HeapTypeAutomatic);
};

// A budget for resources. They never share memory, and their hazards are always tracked.
class Heap : public NS::Referencing<Heap, detail::WithResourceOptions<detail::DeviceObject>> {
 public:
  HeapType type() const { return HeapTypeAutomatic; }
  virtual NS::UInteger size() const = 0;
  virtual NS::UInteger usedSize() const = 0;
  NS::UInteger currentAllocatedSize() const { return size(); }
  NS::UInteger maxAvailableSize(NS::UInteger alignment) {
    return (size() - usedSize()) & ~(alignment ? alignment - 1 : 0);
  }

  // Null when the heap is full.
  virtual Buffer* newBuffer(NS::UInteger length, ResourceOptions options) = 0;
  virtual Texture* newTexture(const TextureDescriptor* descriptor) = 0;
};

}  // namespace MTL
