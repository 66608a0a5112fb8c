#include "metal/device.h"

#include <algorithm>
#include <bit>

#include "metal/argument_encoder.h"
#include "metal/command_buffer.h"
#include "metal/compile.h"
#include "metal/compute_pipeline.h"
#include "metal/heap.h"
#include "metal/library.h"
#include "metal/render_pipeline.h"
#include "metal/states.h"

namespace gnomon::metal {
namespace {

// The API passes the place for a reflection object as a pointer to const.
template <class Reflection>
Reflection* newReflection(MTL::PipelineOption options, Reflection* const* place) {
  if (!place || options == MTL::PipelineOptionNone) return nullptr;
  return *const_cast<Reflection**>(place) = Reflection::alloc()->autorelease();
}

class DeviceImpl final : public MTL::Device {
 public:
  explicit DeviceImpl(const Adapter& adapter)
      : adapter_(adapter), name_(NS::detail::constantString(adapter.properties.deviceName)) {}

  // No number of releases frees a device: see NS::detail::constantString.
  static void operator delete(DeviceImpl* device, std::destroying_delete_t) { device->retain(); }

  // Listing devices and asking about them opens none.
  Context& context() {
    if (Context* open = context_) return *open;
    const std::lock_guard lock(mutex_);
    if (!context_) context_ = new Context(adapter_, this);
    return *context_;
  }

  NS::String* name() const override { return name_; }
  uint64_t registryID() const override { return reinterpret_cast<uintptr_t>(&adapter_); }
  bool lowPower() const override { return hasUnifiedMemory(); }
  bool headless() const override { return adapter_.isCpu() || !adapter_.canPresent(); }
  bool hasUnifiedMemory() const override {
    return adapter_.isCpu() || adapter_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  }
  uint64_t recommendedMaxWorkingSetSize() const override {
    uint64_t largest = 0;
    for (const VkMemoryHeap& heap : std::span(adapter_.memory.memoryHeaps, adapter_.memory.memoryHeapCount)) {
      if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) largest = std::max(largest, heap.size);
    }
    return largest;
  }
  NS::UInteger currentAllocatedSize() const override {
    return context_ ? context_.load()->allocator.allocatedSize() : 0;
  }
  NS::UInteger maxBufferLength() const override { return adapter_.maxBufferLength; }
  MTL::Size maxThreadsPerThreadgroup() const override {
    const uint32_t* size = adapter_.limits.maxComputeWorkGroupSize;
    return {size[0], size[1], size[2]};
  }
  NS::UInteger maxThreadgroupMemoryLength() const override { return adapter_.limits.maxComputeSharedMemorySize; }
  bool supportsTextureSampleCount(NS::UInteger count) override {
    return std::has_single_bit(count) &&
           (count & adapter_.limits.framebufferColorSampleCounts & adapter_.limits.framebufferDepthSampleCounts);
  }
  bool depth24Stencil8PixelFormatSupported() const override {
    return adapter_.formatFeatures(VK_FORMAT_D24_UNORM_S8_UINT) & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
  }
  bool supportsBCTextureCompression() const override { return adapter_.features.features.textureCompressionBC; }
  bool supports32BitFloatFiltering() const override {
    return adapter_.formatFeatures(VK_FORMAT_R32G32B32A32_SFLOAT) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  }
  MTL::ArgumentBuffersTier argumentBuffersSupport() const override {
    return adapter_.canIndexDescriptors() ? MTL::ArgumentBuffersTier2 : MTL::ArgumentBuffersTier1;
  }

  MTL::CommandQueue* newCommandQueue(NS::UInteger maxCommandBufferCount) override {
    return guard({__func__}, [&] { return new CommandQueueImpl(context(), maxCommandBufferCount); });
  }
  MTL::Buffer* newBuffer(NS::UInteger length, MTL::ResourceOptions options) override {
    return guard({__func__}, [&] { return new BufferImpl(context(), length, options, nullptr); });
  }
  MTL::Buffer* newBuffer(const void* bytes, NS::UInteger length, MTL::ResourceOptions options) override {
    return guard({__func__}, [&] {
      return new BufferImpl(context(), length, options, required(bytes, "the pointer to the bytes"));
    });
  }
  MTL::Buffer* newBuffer(const void* pages, NS::UInteger length, MTL::ResourceOptions options,
                         void (^deallocator)(void*, NS::UInteger)) override {
    return guard({__func__}, [&] {
      return new BufferImpl(context(), length, options, const_cast<void*>(pages), NS::detail::toFunction(deallocator));
    });
  }
  MTL::Texture* newTexture(const MTL::TextureDescriptor* descriptor) override {
    return make<TextureImpl>(__func__, descriptor);
  }
  MTL::SamplerState* newSamplerState(const MTL::SamplerDescriptor* descriptor) override {
    return make<SamplerImpl>(__func__, descriptor);
  }
  MTL::DepthStencilState* newDepthStencilState(const MTL::DepthStencilDescriptor* descriptor) override {
    return make<DepthStencilImpl>(__func__, descriptor);
  }
  MTL::Heap* newHeap(const MTL::HeapDescriptor* descriptor) override {
    return guard({__func__}, [&] { return metal::newHeap(context(), *required(descriptor, "the descriptor")); });
  }
  MTL::SizeAndAlign heapBufferSizeAndAlign(NS::UInteger length, MTL::ResourceOptions) override {
    return heapSizeOfBuffer(length);
  }
  MTL::SizeAndAlign heapTextureSizeAndAlign(const MTL::TextureDescriptor* descriptor) override {
    return guard({__func__}, [&] { return heapSizeOfTexture(adapter_, *required(descriptor, "the descriptor")); });
  }
  MTL::Fence* newFence() override {
    return guard({__func__}, [&] { return new OnDevice<MTL::Fence>(context()); });
  }
  MTL::SharedEvent* newSharedEvent() override {
    return guard({__func__}, [&] { return new EventImpl(context()); });
  }

  MTL::RenderPipelineState* newRenderPipelineState(const MTL::RenderPipelineDescriptor* descriptor,
                                                   MTL::PipelineOption options,
                                                   const MTL::AutoreleasedRenderPipelineReflection* reflection,
                                                   NS::Error** error) override {
    const Site site{__func__, descriptor};
    return guard(site, error, [&] {
      auto* pipeline = new RenderPipelineImpl(context(), *required(descriptor, "the descriptor"), site);
      if (MTL::RenderPipelineReflection* found = newReflection(options, reflection)) {
        found->setVertexBindings(pipeline->vertex->reflectBindings());
        found->setFragmentBindings(pipeline->fragment ? pipeline->fragment->reflectBindings() : NS::Array::array());
      }
      return pipeline;
    });
  }

  MTL::ComputePipelineState* newComputePipelineState(const MTL::ComputePipelineDescriptor* descriptor,
                                                     MTL::PipelineOption options,
                                                     const MTL::AutoreleasedComputePipelineReflection* reflection,
                                                     NS::Error** error) override {
    return guard({__func__, descriptor}, error, [&] {
      auto* pipeline = new ComputePipelineImpl(context(), *required(descriptor, "the descriptor"));
      if (MTL::ComputePipelineReflection* found = newReflection(options, reflection)) {
        found->setBindings(pipeline->function->reflectBindings());
      }
      return pipeline;
    });
  }

 private:
  template <class Class, class Descriptor>
  Class* make(const char* call, const Descriptor* descriptor) {
    return guard({call}, [&] { return new Class(context(), *required(descriptor, "the descriptor")); });
  }

  const Adapter& adapter_;
  NS::String* name_;
  std::mutex mutex_;
  std::atomic<Context*> context_ = nullptr;
};

DeviceImpl* deviceFor(const Adapter* adapter) {
  static std::mutex mutex;
  static auto& devices = *new std::map<const Adapter*, DeviceImpl*>;
  const std::lock_guard lock(mutex);
  DeviceImpl*& device = devices[adapter];
  if (!device) device = ::new DeviceImpl(*adapter);
  return device;
}

DeviceImpl* openFirst(const std::vector<const Adapter*>& adapters, const char* partOfName) {
  for (const Adapter* adapter : adapters) {
    if (!strcasestr(adapter->properties.deviceName, partOfName)) continue;
    DeviceImpl* device = deviceFor(adapter);
    if (guard({"CreateSystemDefaultDevice"}, [&] { return &device->context(); })) return device;
  }
  return nullptr;
}

}  // namespace

Context& contextOf(MTL::Device* device) { return static_cast<DeviceImpl*>(required(device, "the device"))->context(); }

}  // namespace gnomon::metal

namespace MTL {

using namespace gnomon::metal;

Device* CreateSystemDefaultDevice() {
  const char* setting = std::getenv("GNOMON_DEVICE");
  const std::string choice = setting ? setting : "";
  const char* partOfName = choice == "cpu" || choice == "gpu" ? "" : choice.c_str();
  Device* device = choice == "cpu" ? nullptr : openFirst(gpuAdapters(), partOfName);
  if (!device && choice != "gpu") device = openFirst(cpuAdapters(), partOfName);
  return device ? device->retain() : nullptr;
}

NS::Array* CopyAllDevices() {
  std::vector<const NS::Object*> devices;
  for (const auto* adapters : {&gpuAdapters(), &cpuAdapters()}) {
    for (const Adapter* adapter : *adapters) devices.push_back(deviceFor(adapter));
  }
  return NS::Array::alloc()->init(devices.data(), devices.size());
}

Architecture* Device::architecture() const {
  Architecture* architecture = Architecture::alloc()->autorelease();
  architecture->setName(name());
  return architecture;
}

ArgumentEncoder* Device::newArgumentEncoder(const NS::Array* arguments) {
  return guard({__func__}, [&] {
    return gnomon::metal::newArgumentEncoder(contextOf(this), layOutArguments(*required(arguments, "the array")));
  });
}

Library* Device::newDefaultLibrary() { return newDefaultLibrary(NS::Bundle::mainBundle(), nullptr); }

Library* Device::newDefaultLibrary(const NS::Bundle* bundle, NS::Error** error) {
  return guard({__func__}, error, [&] {
    const std::string folder = required(bundle, "the bundle")->resourcePath()->utf8String();
    return newLibraryFromFile(contextOf(this), folder + "/default.metallib");
  });
}

Library* Device::newLibrary(const NS::String* path, NS::Error** error) {
  return guard({__func__}, error,
               [&] { return newLibraryFromFile(contextOf(this), required(path, "the path")->utf8String()); });
}

Library* Device::newLibrary(const NS::URL* url, NS::Error** error) {
  return guard({__func__}, error, [&] {
    const char* path = required(url, "the URL")->fileSystemRepresentation();
    if (!path) fail(Rule::FileNotFound, url->description()->utf8String(), "it is not a file URL");
    return newLibraryFromFile(contextOf(this), path);
  });
}

Library* Device::newLibrary(dispatch_data_t data, NS::Error** error) {
  return guard({__func__}, error, [&] {
    const void* bytes = nullptr;
    size_t size = 0;
    const std::shared_ptr<dispatch_object_s> mapping(
        dispatch_data_create_map(required(data, "the data"), &bytes, &size), dispatch_release);
    return gnomon::metal::newLibrary(contextOf(this), {static_cast<const char*>(bytes), size}, "the data");
  });
}

Library* Device::newLibrary(const NS::String* source, const CompileOptions* options, NS::Error** error) {
  return guard({__func__}, error, [&] {
    const std::string bytes = compile(required(source, "the source")->utf8String(), options);
    return gnomon::metal::newLibrary(contextOf(this), bytes, "the compiler's output");
  });
}

ComputePipelineState* Device::newComputePipelineState(const Function* function, PipelineOption options,
                                                      const AutoreleasedComputePipelineReflection* reflection,
                                                      NS::Error** error) {
  ComputePipelineDescriptor descriptor;
  descriptor.setComputeFunction(function);
  return newComputePipelineState(&descriptor, options, reflection, error);
}

void Device::newLibrary(const NS::String* source, const CompileOptions* options,
                        const NewLibraryCompletionHandlerFunction& handler) {
  makeLater([this, source = NS::detail::hold(source),
             options = snapshot(options)](NS::Error** error) { return newLibrary(source.get(), options.get(), error); },
            handler);
}

void Device::newRenderPipelineState(const RenderPipelineDescriptor* descriptor,
                                    const NewRenderPipelineStateCompletionHandlerFunction& handler) {
  makeLater(
      [this, copy = snapshot(descriptor)](NS::Error** error) { return newRenderPipelineState(copy.get(), error); },
      handler);
}

void Device::newComputePipelineState(const Function* function,
                                     const NewComputePipelineStateCompletionHandlerFunction& handler) {
  makeLater([this, held = NS::detail::hold(function)](
                NS::Error** error) { return newComputePipelineState(held.get(), error); },
            handler);
}

}  // namespace MTL
