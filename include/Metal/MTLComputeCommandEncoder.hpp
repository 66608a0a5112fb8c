#pragma once

#include "MTLCommandEncoder.hpp"
#include "MTLComputePipeline.hpp"

namespace MTL {

enum DispatchType : NS::UInteger { DispatchTypeSerial = 0, DispatchTypeConcurrent = 1 };

struct DispatchThreadgroupsIndirectArguments {
  uint32_t threadgroupsPerGrid[3];
};

class ComputePassDescriptor : public NS::Copying<ComputePassDescriptor> {
 public:
  static ComputePassDescriptor* computePassDescriptor() { return alloc()->autorelease(); }

  GNOMON_PROPERTY(DispatchType, dispatchType, setDispatchType, DispatchTypeSerial);
};

class ComputeCommandEncoder : public NS::Referencing<ComputeCommandEncoder, CommandEncoder> {
 public:
  virtual DispatchType dispatchType() const = 0;
  virtual void setComputePipelineState(const ComputePipelineState* state) = 0;

  virtual void setBytes(const void* bytes, NS::UInteger length, NS::UInteger index) = 0;
  virtual void setBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger index) = 0;
  virtual void setBufferOffset(NS::UInteger offset, NS::UInteger index) = 0;
  virtual void setTexture(const Texture* texture, NS::UInteger index) = 0;
  virtual void setSamplerState(const SamplerState* sampler, NS::UInteger index) = 0;
  virtual void setSamplerState(const SamplerState* sampler, float lodMin, float lodMax, NS::UInteger index) = 0;
  virtual void setThreadgroupMemoryLength(NS::UInteger length, NS::UInteger index) = 0;

  void setBuffers(const Buffer* const buffers[], const NS::UInteger offsets[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setBuffer(buffers[i], offsets[i], range.location + i);
  }
  void setTextures(const Texture* const textures[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setTexture(textures[i], range.location + i);
  }
  void setSamplerStates(const SamplerState* const samplers[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setSamplerState(samplers[i], range.location + i);
  }

  virtual void dispatchThreads(Size threadsPerGrid, Size threadsPerThreadgroup) = 0;
  virtual void dispatchThreadgroups(Size threadgroupsPerGrid, Size threadsPerThreadgroup) = 0;
  virtual void dispatchThreadgroups(const Buffer* indirectBuffer, NS::UInteger offset, Size threadsPerThreadgroup) = 0;

  virtual void memoryBarrier(BarrierScope scope) = 0;
  void memoryBarrier(const Resource* const[], NS::UInteger /*count*/) {
    memoryBarrier(BarrierScopeBuffers | BarrierScopeTextures);
  }

  // Keeps a resource that an argument buffer refers to alive until the command buffer completes.
  virtual void useResource(const Resource* resource, ResourceUsage usage) = 0;
  void useResources(const Resource* const resources[], NS::UInteger count, ResourceUsage usage) {
    for (NS::UInteger i = 0; i < count; ++i) useResource(resources[i], usage);
  }

  // Heaps are always resident, and fences always satisfied.
  void useHeap(const Heap*) {}
  void useHeaps(const Heap* const[], NS::UInteger /*count*/) {}
  void updateFence(const Fence*) {}
  void waitForFence(const Fence*) {}
};

}  // namespace MTL
