// Device memory: a block allocator, and buffers and images bound to it.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>

#include "metal/vulkan/adapter.h"

namespace gnomon::metal {

enum class MemoryKind : uint8_t {
  Device,  // Not mapped.
  Host,    // Mapped and cached.
  Upload,  // Mapped and, where possible, on the device. Slow to read.
  Image,   // As Device, in blocks that hold no buffers.
};

using OwnedMemory = Owned<VkDeviceMemory, vkFreeMemory>;

class Allocator {
 public:
  struct Block;
  struct Span {
    Block* block = nullptr;
    VkDeviceMemory memory = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;
    std::byte* mapped = nullptr;
  };

  Allocator(const Adapter& adapter, VkDevice device);
  ~Allocator();

  Span allocate(const VkMemoryRequirements& needs, MemoryKind kind);
  void free(const Span& span);
  OwnedMemory import(void* pages, uint64_t size, uint32_t allowedTypes) const;

  // On a CPU the memory is the process's own anonymous pages: zero when allocated, and not resident until touched.
  bool usesOwnPages() const { return usesOwnPages_; }
  uint64_t allocatedSize() const { return allocatedSize_; }
  VkDevice device() const { return device_; }
  bool hasAddresses() const { return adapter_.features12.bufferDeviceAddress; }

 private:
  Block& addBlock(uint64_t size, uint32_t allowedTypes, MemoryKind kind);
  VkResult allocateMemory(uint64_t size, uint32_t type, const void* extension, OwnedMemory& memory) const;

  const Adapter& adapter_;
  VkDevice device_;
  bool usesOwnPages_;
  std::atomic<uint64_t> allocatedSize_ = 0;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

// Memory that a buffer or an image is bound to. It is counted, so that commands in flight can keep it.
class BoundMemory : public NS::Object {
 public:
  uint64_t allocatedSize() const { return span_.size; }

 protected:
  explicit BoundMemory(Allocator& allocator) : allocator_(allocator) {}
  ~BoundMemory() override { allocator_.free(span_); }

  Allocator& allocator_;
  Allocator::Span span_;
};

class GpuBuffer final : public BoundMemory {
 public:
  // Sizes are rounded up to this, so that a shader can load a whole vector at the end.
  static constexpr uint64_t kPadding = 16;

  // With `pages`, it uses the caller's memory.
  GpuBuffer(Allocator& allocator, uint64_t length, MemoryKind kind, void* pages = nullptr);

  VkBuffer handle() const { return buffer_; }
  uint64_t size() const { return size_; }
  std::byte* mapped() const { return span_.mapped; }
  uint64_t deviceAddress() const;

 private:
  uint64_t size_;
  OwnedMemory imported_;
  Owned<VkBuffer, vkDestroyBuffer> buffer_;
};

// Always in the general layout.
class GpuImage final : public BoundMemory {
 public:
  GpuImage(Allocator& allocator, VkImageCreateInfo info);

  VkImage handle() const { return image_; }

  // Set while the last render pass encoded into it did not store it.
  std::atomic<bool> discarded = false;

 private:
  Owned<VkImage, vkDestroyImage> image_;
};

}  // namespace gnomon::metal
