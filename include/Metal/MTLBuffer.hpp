#pragma once

#include "MTLResource.hpp"

namespace MTL {

class Buffer : public NS::Referencing<Buffer, Resource> {
 public:
  virtual NS::UInteger length() const = 0;
  // Null for a private buffer.
  virtual void* contents() = 0;
  virtual void didModifyRange(NS::Range range) = 0;
  virtual uint64_t gpuAddress() const = 0;

  void addDebugMarker(const NS::String*, NS::Range) {}
  void removeAllDebugMarkers() {}
};

}  // namespace MTL
