// The device that a renderer draws on, and the making of its resources.
#pragma once

#include <Metal/Metal.hpp>
#include <cstring>
#include <span>
#include <string>

namespace gnomon::render {

template <class Object>
using Ref = NS::SharedPtr<Object>;

class AutoreleaseScope {
  Ref<NS::AutoreleasePool> pool_ = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
};

template <class Object>
Ref<Object> make() {
  return NS::TransferPtr(Object::alloc()->init());
}

constexpr size_t kMebibyte = size_t{1} << 20;

constexpr size_t divideUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t roundUp(size_t value, size_t multiple) { return divideUp(value, multiple) * multiple; }

enum class Memory : MTL::ResourceOptions {
  Device = MTL::ResourceStorageModePrivate,
  HostWrites = MTL::ResourceStorageModeShared | MTL::ResourceCPUCacheModeWriteCombined,
  Host = MTL::ResourceStorageModeShared,
};

struct TextureShape {
  MTL::PixelFormat format = MTL::PixelFormatInvalid;
  size_t width = 1;
  size_t height = 1;
  MTL::TextureUsage usage = MTL::TextureUsageShaderRead;
  size_t levels = 1;
  size_t layers = 0;  // Above zero for an array.
};

template <class T>
T* contentsOf(const Ref<MTL::Buffer>& buffer) {
  return static_cast<T*>(buffer->contents());
}

// The first line of the error's description.
std::string describe(const NS::Error* error);

// "cpu", "gpu", part of a name, or empty for the best one.
Ref<MTL::Device> findDevice(const std::string& wanted);

class Gpu {
 public:
  explicit Gpu(Ref<MTL::Device> device);

  MTL::Device* device() const { return device_.get(); }
  MTL::CommandQueue* queue() const { return queue_.get(); }
  bool isCpu() const { return isCpu_; }
  // The gpu::Feature bits that suit kernels to this device.
  uint32_t features() const { return features_; }
  size_t gridDepth() const { return gridDepth_; }
  size_t largestBuffer() const { return device_->maxBufferLength(); }
  // For the slots that a shader declares but, as specialised, never touches.
  MTL::Buffer* unusedBuffer() const { return unusedBuffer_.get(); }
  MTL::SamplerState* unusedSampler() const { return unusedSampler_.get(); }

  // New buffers hold zeros. `purpose` names the contents in an error.
  Ref<MTL::Buffer> newBuffer(size_t bytes, Memory memory, const char* purpose) const;
  // Replaces a buffer that is absent or too small, and says whether it did.
  bool reserve(Ref<MTL::Buffer>& buffer, size_t bytes, Memory memory, const char* purpose) const;

  template <class T>
  Ref<MTL::Buffer> upload(std::span<const T> values, const char* purpose) const {
    Ref<MTL::Buffer> buffer = newBuffer(values.size_bytes(), Memory::HostWrites, purpose);
    if (!values.empty()) std::memcpy(buffer->contents(), values.data(), values.size_bytes());
    return buffer;
  }

  Ref<MTL::Texture> newTexture(const TextureShape& shape) const;
  // Replaces a texture that is absent or has another size.
  MTL::Texture* provide(Ref<MTL::Texture>& texture, const TextureShape& shape) const;

 private:
  Ref<MTL::Device> device_;
  Ref<MTL::CommandQueue> queue_;
  bool isCpu_;
  size_t gridDepth_;
  uint32_t features_;
  Ref<MTL::Buffer> unusedBuffer_;
  Ref<MTL::SamplerState> unusedSampler_;
};

}  // namespace gnomon::render
