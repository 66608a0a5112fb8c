#pragma once

#include "MTLBlitCommandEncoder.hpp"
#include "MTLComputeCommandEncoder.hpp"
#include "MTLDrawable.hpp"
#include "MTLRenderCommandEncoder.hpp"

namespace MTL {

enum CommandBufferStatus : NS::UInteger {
  CommandBufferStatusNotEnqueued = 0,
  CommandBufferStatusEnqueued = 1,
  CommandBufferStatusCommitted = 2,
  CommandBufferStatusScheduled = 3,
  CommandBufferStatusCompleted = 4,
  CommandBufferStatusError = 5,
};

enum CommandBufferError : NS::UInteger {
  CommandBufferErrorNone = 0,
  CommandBufferErrorInternal = 1,
  CommandBufferErrorTimeout = 2,
  CommandBufferErrorPageFault = 3,
  CommandBufferErrorBlacklisted = 4,
  CommandBufferErrorAccessRevoked = 4,
  CommandBufferErrorNotPermitted = 7,
  CommandBufferErrorOutOfMemory = 8,
  CommandBufferErrorInvalidResource = 9,
  CommandBufferErrorMemoryless = 10,
  CommandBufferErrorDeviceRemoved = 11,
  CommandBufferErrorStackOverflow = 12,
};

using CommandBufferErrorOption = NS::UInteger;
enum : CommandBufferErrorOption {
  CommandBufferErrorOptionNone = 0,
  CommandBufferErrorOptionEncoderExecutionStatus = 1
};

extern const NS::ErrorDomain CommandBufferErrorDomain;

class CommandBuffer;
class CommandQueue;
using CommandBufferHandler = void (^)(CommandBuffer*);
using HandlerFunction = std::function<void(CommandBuffer*)>;

class CommandBufferDescriptor : public NS::Copying<CommandBufferDescriptor> {
  GNOMON_PROPERTY(bool, retainedReferences, setRetainedReferences, true);
  GNOMON_PROPERTY(CommandBufferErrorOption, errorOptions, setErrorOptions, CommandBufferErrorOptionNone);
};

class CommandBuffer : public NS::Referencing<CommandBuffer, detail::DeviceObject> {
 public:
  virtual CommandQueue* commandQueue() const = 0;
  bool retainedReferences() const { return true; }

  // Encoders are autoreleased.
  virtual RenderCommandEncoder* renderCommandEncoder(const RenderPassDescriptor* descriptor) = 0;
  virtual ParallelRenderCommandEncoder* parallelRenderCommandEncoder(const RenderPassDescriptor* descriptor) = 0;
  virtual ComputeCommandEncoder* computeCommandEncoder(DispatchType type = DispatchTypeSerial) = 0;
  ComputeCommandEncoder* computeCommandEncoder(const ComputePassDescriptor* descriptor) {
    return computeCommandEncoder(descriptor->dispatchType());
  }
  virtual BlitCommandEncoder* blitCommandEncoder() = 0;
  BlitCommandEncoder* blitCommandEncoder(const BlitPassDescriptor*) { return blitCommandEncoder(); }

  virtual void encodeWait(const Event* event, uint64_t value) = 0;
  virtual void encodeSignalEvent(const Event* event, uint64_t value) = 0;
  virtual void presentDrawable(const Drawable* drawable) = 0;
  virtual void presentDrawableAtTime(const Drawable* drawable, CFTimeInterval time) = 0;
  virtual void presentDrawableAfterMinimumDuration(const Drawable* drawable, CFTimeInterval duration) = 0;

  // Handlers run in order on a thread of the queue's.
  virtual void addScheduledHandler(const HandlerFunction& function) = 0;
  void addScheduledHandler(CommandBufferHandler block) { addScheduledHandler(NS::detail::toFunction(block)); }
  virtual void addCompletedHandler(const HandlerFunction& function) = 0;
  void addCompletedHandler(CommandBufferHandler block) { addCompletedHandler(NS::detail::toFunction(block)); }

  virtual void enqueue() = 0;
  virtual void commit() = 0;
  virtual void waitUntilScheduled() = 0;
  virtual void waitUntilCompleted() = 0;
  virtual CommandBufferStatus status() const = 0;
  virtual NS::Error* error() const = 0;

  // In seconds on the monotonic clock. Zero until the command buffer completes.
  virtual CFTimeInterval GPUStartTime() const = 0;
  virtual CFTimeInterval GPUEndTime() const = 0;
  virtual CFTimeInterval kernelStartTime() const = 0;
  virtual CFTimeInterval kernelEndTime() const = 0;

  void pushDebugGroup(const NS::String*) {}
  void popDebugGroup() {}
};

class CommandQueue : public NS::Referencing<CommandQueue, detail::DeviceObject> {
 public:
  // Autoreleased. Blocks while the queue has its maximum of command buffers in flight.
  virtual CommandBuffer* commandBuffer() = 0;
  CommandBuffer* commandBuffer(const CommandBufferDescriptor*) { return commandBuffer(); }
  CommandBuffer* commandBufferWithUnretainedReferences() { return commandBuffer(); }
  void insertDebugCaptureBoundary() {}
};

}  // namespace MTL
