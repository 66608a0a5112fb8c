#pragma once

#include "MTLEvent.hpp"
#include "MTLHeap.hpp"

namespace MTL {

using ResourceUsage = NS::UInteger;
enum : ResourceUsage { ResourceUsageRead = 1, ResourceUsageWrite = 2, ResourceUsageSample = 4 };

using BarrierScope = NS::UInteger;
enum : BarrierScope { BarrierScopeBuffers = 1, BarrierScopeTextures = 2, BarrierScopeRenderTargets = 4 };

class CommandEncoder : public NS::Referencing<CommandEncoder, detail::DeviceObject> {
 public:
  virtual void endEncoding() = 0;

  void insertDebugSignpost(const NS::String*) {}
  void pushDebugGroup(const NS::String*) {}
  void popDebugGroup() {}
};

}  // namespace MTL
