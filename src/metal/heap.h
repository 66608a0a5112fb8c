#pragma once

#include "metal/object.h"

namespace gnomon::metal {

MTL::SizeAndAlign heapSizeOfBuffer(uint64_t length);
MTL::SizeAndAlign heapSizeOfTexture(const Adapter& adapter, const MTL::TextureDescriptor& descriptor);
MTL::Heap* newHeap(Context& context, const MTL::HeapDescriptor& descriptor);

}  // namespace gnomon::metal
