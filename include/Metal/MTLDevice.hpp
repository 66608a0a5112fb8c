#pragma once

#include "MTLCommandBuffer.hpp"

namespace MTL {

enum GPUFamily : NS::Integer {
  GPUFamilyApple1 = 1001,
  GPUFamilyApple2 = 1002,
  GPUFamilyApple3 = 1003,
  GPUFamilyApple4 = 1004,
  GPUFamilyApple5 = 1005,
  GPUFamilyApple6 = 1006,
  GPUFamilyApple7 = 1007,
  GPUFamilyApple8 = 1008,
  GPUFamilyApple9 = 1009,
  GPUFamilyMac1 = 2001,
  GPUFamilyMac2 = 2002,
  GPUFamilyCommon1 = 3001,
  GPUFamilyCommon2 = 3002,
  GPUFamilyCommon3 = 3003,
  GPUFamilyMacCatalyst1 = 4001,
  GPUFamilyMacCatalyst2 = 4002,
  GPUFamilyMetal3 = 5001,
};

enum FeatureSet : NS::UInteger {
  FeatureSet_macOS_GPUFamily1_v1 = 10000,
  FeatureSet_macOS_GPUFamily1_v2 = 10001,
  FeatureSet_macOS_ReadWriteTextureTier2 = 10002,
  FeatureSet_macOS_GPUFamily1_v3 = 10003,
  FeatureSet_macOS_GPUFamily1_v4 = 10004,
  FeatureSet_macOS_GPUFamily2_v1 = 10005,
};

enum DeviceLocation : NS::UInteger {
  DeviceLocationBuiltIn = 0,
  DeviceLocationSlot = 1,
  DeviceLocationExternal = 2,
  DeviceLocationUnspecified = NS::UIntegerMax,
};

enum CounterSamplingPoint : NS::UInteger {
  CounterSamplingPointAtStageBoundary = 0,
  CounterSamplingPointAtDrawBoundary = 1,
  CounterSamplingPointAtDispatchBoundary = 2,
  CounterSamplingPointAtTileDispatchBoundary = 3,
  CounterSamplingPointAtBlitBoundary = 4,
};

using Timestamp = uint64_t;

class Architecture : public NS::Copying<Architecture> {
  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
};

enum ReadWriteTextureTier : NS::UInteger {
  ReadWriteTextureTierNone = 0,
  ReadWriteTextureTier1 = 1,
  ReadWriteTextureTier2 = 2
};

enum ArgumentBuffersTier : NS::UInteger { ArgumentBuffersTier1 = 0, ArgumentBuffersTier2 = 1 };

using NewLibraryCompletionHandler = void (^)(Library*, NS::Error*);
using NewLibraryCompletionHandlerFunction = std::function<void(Library*, NS::Error*)>;
using NewRenderPipelineStateCompletionHandler = void (^)(RenderPipelineState*, NS::Error*);
using NewRenderPipelineStateCompletionHandlerFunction = std::function<void(RenderPipelineState*, NS::Error*)>;
using NewComputePipelineStateCompletionHandler = void (^)(ComputePipelineState*, NS::Error*);
using NewComputePipelineStateCompletionHandlerFunction = std::function<void(ComputePipelineState*, NS::Error*)>;

// The best device that GNOMON_DEVICE allows (cpu, gpu or part of a name), or null.
Device* CreateSystemDefaultDevice();
// Every usable device, best first.
NS::Array* CopyAllDevices();

// Every call may be made from any thread. A `new` call that fails returns null.
class Device : public NS::Referencing<Device> {
 public:
  virtual NS::String* name() const = 0;
  virtual uint64_t registryID() const = 0;
  // True of integrated GPUs and CPUs.
  virtual bool lowPower() const = 0;
  bool isLowPower() const { return lowPower(); }
  // True of CPUs and of GPUs that cannot present.
  virtual bool headless() const = 0;
  bool isHeadless() const { return headless(); }
  bool removable() const { return false; }
  bool isRemovable() const { return removable(); }
  DeviceLocation location() const { return hasUnifiedMemory() ? DeviceLocationBuiltIn : DeviceLocationSlot; }
  NS::UInteger locationNumber() const { return 0; }
  uint64_t peerGroupID() const { return 0; }
  uint32_t peerIndex() const { return 0; }
  uint32_t peerCount() const { return 0; }
  // Named as the device is.
  Architecture* architecture() const;
  // Both in nanoseconds on the monotonic clock, to which the GPU's times are converted.
  void sampleTimestamps(Timestamp* cpu, Timestamp* gpu) { *cpu = *gpu = dispatch_time(DISPATCH_TIME_NOW, 0); }
  virtual bool hasUnifiedMemory() const = 0;
  virtual uint64_t recommendedMaxWorkingSetSize() const = 0;
  virtual NS::UInteger currentAllocatedSize() const = 0;
  virtual NS::UInteger maxBufferLength() const = 0;
  virtual Size maxThreadsPerThreadgroup() const = 0;
  virtual NS::UInteger maxThreadgroupMemoryLength() const = 0;

  // The Common families and Mac2. The Apple families and Metal3 promise features that are absent.
  bool supportsFamily(GPUFamily family) {
    return family == GPUFamilyMac1 || family == GPUFamilyMac2 ||
           (family >= GPUFamilyCommon1 && family <= GPUFamilyCommon3);
  }
  bool supportsFeatureSet(FeatureSet set) {
    return set >= FeatureSet_macOS_GPUFamily1_v1 && set <= FeatureSet_macOS_GPUFamily2_v1;
  }
  virtual bool supportsTextureSampleCount(NS::UInteger count) = 0;
  virtual bool depth24Stencil8PixelFormatSupported() const = 0;
  virtual bool supportsBCTextureCompression() const = 0;
  virtual bool supports32BitFloatFiltering() const = 0;
  virtual ArgumentBuffersTier argumentBuffersSupport() const = 0;
  ReadWriteTextureTier readWriteTextureSupport() const { return ReadWriteTextureTier2; }
  bool supports32BitMSAA() const { return true; }
  bool rasterOrderGroupsSupported() const { return false; }
  bool programmableSamplePositionsSupported() const { return false; }
  bool supportsRaytracing() const { return false; }
  bool supportsFunctionPointers() const { return false; }
  bool supportsDynamicLibraries() const { return false; }
  bool supportsRenderDynamicLibraries() const { return false; }
  bool supportsRaytracingFromRender() const { return false; }
  bool supportsFunctionPointersFromRender() const { return false; }
  bool supportsPrimitiveMotionBlur() const { return false; }
  bool supportsPullModelInterpolation() const { return false; }
  bool supportsShaderBarycentricCoordinates() const { return false; }
  bool barycentricCoordsSupported() const { return false; }
  bool supportsCounterSampling(CounterSamplingPoint) { return false; }
  bool supportsRasterizationRateMap(NS::UInteger /*layerCount*/) { return false; }
  bool supportsVertexAmplificationCount(NS::UInteger count) { return count == 1; }
  bool supportsQueryTextureLOD() const { return true; }
  NS::UInteger maxArgumentBufferSamplerCount() const {
    return argumentBuffersSupport() == ArgumentBuffersTier2 ? 1023 : 0;
  }

  virtual CommandQueue* newCommandQueue(NS::UInteger maxCommandBufferCount = 64) = 0;
  virtual Buffer* newBuffer(NS::UInteger length, ResourceOptions options) = 0;
  virtual Buffer* newBuffer(const void* bytes, NS::UInteger length, ResourceOptions options) = 0;
  // Uses the caller's pages, with no copy.
  virtual Buffer* newBuffer(const void* pages, NS::UInteger length, ResourceOptions options,
                            void (^deallocator)(void*, NS::UInteger)) = 0;
  virtual Texture* newTexture(const TextureDescriptor* descriptor) = 0;
  virtual SamplerState* newSamplerState(const SamplerDescriptor* descriptor) = 0;
  virtual DepthStencilState* newDepthStencilState(const DepthStencilDescriptor* descriptor) = 0;
  virtual Heap* newHeap(const HeapDescriptor* descriptor) = 0;
  virtual SizeAndAlign heapBufferSizeAndAlign(NS::UInteger length, ResourceOptions options) = 0;
  virtual SizeAndAlign heapTextureSizeAndAlign(const TextureDescriptor* descriptor) = 0;
  // From an array of ArgumentDescriptor.
  ArgumentEncoder* newArgumentEncoder(const NS::Array* arguments);
  virtual Fence* newFence() = 0;
  virtual SharedEvent* newSharedEvent() = 0;
  Event* newEvent() { return newSharedEvent(); }

  // Opens default.metallib beside the executable.
  Library* newDefaultLibrary();
  Library* newDefaultLibrary(const NS::Bundle* bundle, NS::Error** error);
  Library* newLibrary(const NS::String* path, NS::Error** error);
  Library* newLibrary(const NS::URL* url, NS::Error** error);
  Library* newLibrary(dispatch_data_t data, NS::Error** error);
  Library* newLibrary(const NS::String* source, const CompileOptions* options, NS::Error** error);

  RenderPipelineState* newRenderPipelineState(const RenderPipelineDescriptor* descriptor, NS::Error** error) {
    return newRenderPipelineState(descriptor, PipelineOptionNone, nullptr, error);
  }
  virtual RenderPipelineState* newRenderPipelineState(const RenderPipelineDescriptor* descriptor,
                                                      PipelineOption options,
                                                      const AutoreleasedRenderPipelineReflection* reflection,
                                                      NS::Error** error) = 0;
  ComputePipelineState* newComputePipelineState(const Function* function, NS::Error** error) {
    return newComputePipelineState(function, PipelineOptionNone, nullptr, error);
  }
  ComputePipelineState* newComputePipelineState(const Function* function, PipelineOption options,
                                                const AutoreleasedComputePipelineReflection* reflection,
                                                NS::Error** error);
  virtual ComputePipelineState* newComputePipelineState(const ComputePipelineDescriptor* descriptor,
                                                        PipelineOption options,
                                                        const AutoreleasedComputePipelineReflection* reflection,
                                                        NS::Error** error) = 0;

  // These return at once. The handler runs on another thread, and retains the result if it wants to keep it.
  void newLibrary(const NS::String* source, const CompileOptions* options,
                  const NewLibraryCompletionHandlerFunction& handler);
  void newLibrary(const NS::String* source, const CompileOptions* options, NewLibraryCompletionHandler handler) {
    newLibrary(source, options, NS::detail::toFunction(handler));
  }
  void newRenderPipelineState(const RenderPipelineDescriptor* descriptor,
                              const NewRenderPipelineStateCompletionHandlerFunction& handler);
  void newRenderPipelineState(const RenderPipelineDescriptor* descriptor,
                              NewRenderPipelineStateCompletionHandler handler) {
    newRenderPipelineState(descriptor, NS::detail::toFunction(handler));
  }
  void newComputePipelineState(const Function* function,
                               const NewComputePipelineStateCompletionHandlerFunction& handler);
  void newComputePipelineState(const Function* function, NewComputePipelineStateCompletionHandler handler) {
    newComputePipelineState(function, NS::detail::toFunction(handler));
  }
};

}  // namespace MTL
