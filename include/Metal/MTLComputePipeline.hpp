#pragma once

#include "MTLLibrary.hpp"
#include "MTLPipeline.hpp"

namespace MTL {

class ComputePipelineDescriptor : public NS::Copying<ComputePipelineDescriptor, detail::Labelled> {
 public:
  void reset() { *this = ComputePipelineDescriptor(); }

  GNOMON_OBJECT_PROPERTY(Function, computeFunction, setComputeFunction);
  GNOMON_PROPERTY(NS::UInteger, maxTotalThreadsPerThreadgroup, setMaxTotalThreadsPerThreadgroup, 0);
  GNOMON_PROPERTY(bool, threadGroupSizeIsMultipleOfThreadExecutionWidth,
                  setThreadGroupSizeIsMultipleOfThreadExecutionWidth, false);
  GNOMON_PROPERTY(bool, supportIndirectCommandBuffers, setSupportIndirectCommandBuffers, false);
  GNOMON_CHILD_PROPERTY(PipelineBufferDescriptorArray, buffers, setBuffers);
};

class ComputePipelineReflection : public NS::Allocating<ComputePipelineReflection> {
  GNOMON_OBJECT_PROPERTY(NS::Array, bindings, setBindings);
};
using AutoreleasedComputePipelineReflection = ComputePipelineReflection*;

class ComputePipelineState : public NS::Referencing<ComputePipelineState, detail::DeviceObject> {
 public:
  virtual NS::UInteger maxTotalThreadsPerThreadgroup() const = 0;
  virtual NS::UInteger threadExecutionWidth() const = 0;
  virtual NS::UInteger staticThreadgroupMemoryLength() const = 0;
};

}  // namespace MTL
