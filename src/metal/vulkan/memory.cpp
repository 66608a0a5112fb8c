#include "metal/vulkan/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace gnomon::metal {
namespace {

constexpr auto kHostPages = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct KindTraits {
  VkMemoryPropertyFlags best;
  VkMemoryPropertyFlags least;
  uint64_t blockSize;  // Host memory is pinned when it is allocated, which takes time, so its blocks are small.
};

constexpr KindTraits kKinds[] = {{kLocal, 0, 64 << 20},
                                 {kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kMapped, 16 << 20},
                                 {kMapped | kLocal, kMapped, 32 << 20},
                                 {kLocal, 0, 64 << 20}};

const KindTraits& traitsOf(MemoryKind kind) { return kKinds[static_cast<size_t>(kind)]; }

// Vulkan lists memory types with the plainest and fastest first.
std::vector<uint32_t> typesWith(const Adapter& adapter, uint32_t allowed, VkMemoryPropertyFlags flags) {
  std::vector<uint32_t> types;
  for (uint32_t type = 0; type < adapter.memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) && (adapter.memory.memoryTypes[type].propertyFlags & flags) == flags) {
      types.push_back(type);
    }
  }
  return types;
}

uint64_t pageSize() { return sysconf(_SC_PAGESIZE); }

// Zeroes anonymous memory, giving the pages of a long stretch back to the system.
void discardPages(std::byte* start, uint64_t size) {
  constexpr uint64_t kWorthASystemCall = 256 << 10;
  const uint64_t head = alignUp(reinterpret_cast<uintptr_t>(start), pageSize()) - reinterpret_cast<uintptr_t>(start);
  const uint64_t body = size < kWorthASystemCall ? 0 : (size - head) & ~(pageSize() - 1);
  if (body == 0 || madvise(start + head, body, MADV_DONTNEED) != 0) {
    std::memset(start, 0, size);
    return;
  }
  std::memset(start, 0, head);
  std::memset(start + head + body, 0, size - head - body);
}

}  // namespace

struct Allocator::Block {
  MemoryKind kind;
  uint32_t type = 0;
  uint64_t size = 0;
  std::shared_ptr<void> pages;
  OwnedMemory memory;
  std::byte* mapped = nullptr;
  std::map<uint64_t, uint64_t> gaps;  // From start to end.

  bool isEmpty() const { return gaps.size() == 1 && gaps.begin()->second - gaps.begin()->first == size; }

  std::optional<uint64_t> take(uint64_t length, uint64_t alignment) {
    for (const auto [start, end] : gaps) {
      const uint64_t offset = alignUp(start, alignment);
      if (offset + length > end) continue;
      gaps.erase(start);
      if (start < offset) gaps[start] = offset;
      if (offset + length < end) gaps[offset + length] = end;
      return offset;
    }
    return std::nullopt;
  }

  void giveBack(uint64_t start, uint64_t end) {
    if (const auto following = gaps.extract(end)) end = following.mapped();
    const auto next = gaps.lower_bound(start);
    if (next != gaps.begin() && std::prev(next)->second == start) start = std::prev(next)->first;
    gaps[start] = end;
  }
};

Allocator::Allocator(const Adapter& adapter, VkDevice device)
    : adapter_(adapter),
      device_(device),
      usesOwnPages_(adapter.isCpu() && adapter.has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) {}

Allocator::~Allocator() = default;

VkResult Allocator::allocateMemory(uint64_t size, uint32_t type, const void* extension, OwnedMemory& memory) const {
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, extension,
                                        hasAddresses() ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0U};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
  VkDeviceMemory handle = nullptr;
  const VkResult result = vkAllocateMemory(device_, &info, nullptr, &handle);
  if (result == VK_SUCCESS) *memory.receive(device_) = handle;
  return result;
}

OwnedMemory Allocator::import(void* pages, uint64_t size, uint32_t allowedTypes) const {
  const auto query = reinterpret_cast<PFN_vkGetMemoryHostPointerPropertiesEXT>(
      vkGetDeviceProcAddr(device_, "vkGetMemoryHostPointerPropertiesEXT"));
  VkMemoryHostPointerPropertiesEXT properties{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  check(query(device_, kHostPages, pages, &properties), "vkGetMemoryHostPointerPropertiesEXT");
  const std::vector<uint32_t> types = typesWith(adapter_, allowedTypes & properties.memoryTypeBits, kMapped);
  if (types.empty()) fail(Rule::Unsupported, "a buffer on the caller's pages");

  const VkImportMemoryHostPointerInfoEXT source{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                kHostPages, pages};
  OwnedMemory memory;
  check(allocateMemory(size, types.front(), &source, memory), "vkAllocateMemory");
  return memory;
}

Allocator::Block& Allocator::addBlock(uint64_t size, uint32_t allowedTypes, MemoryKind kind) {
  Block block{.kind = kind, .size = size, .gaps = {{0, size}}};
  if (usesOwnPages_) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) fail(Rule::OutOfMemory, "mmap");
    // A fault for each small page would take a fifth of a first picture's time.
    madvise(pages, size, MADV_HUGEPAGE);
    block.pages.reset(pages, [size](void* start) { munmap(start, size); });
    block.memory = import(pages, size, allowedTypes);
    block.mapped = static_cast<std::byte*>(pages);
    return blocks_.emplace_back(std::move(block));
  }

  const KindTraits& traits = traitsOf(kind);
  for (const VkMemoryPropertyFlags flags : {traits.best, traits.least}) {
    for (const uint32_t type : typesWith(adapter_, allowedTypes, flags)) {
      if (size > adapter_.memory.memoryHeaps[adapter_.memory.memoryTypes[type].heapIndex].size) continue;
      if (allocateMemory(size, type, nullptr, block.memory) != VK_SUCCESS) continue;
      void* mapped = nullptr;
      if (traits.least == kMapped && vkMapMemory(device_, block.memory, 0, size, 0, &mapped) != VK_SUCCESS) continue;
      block.type = type;
      block.mapped = static_cast<std::byte*>(mapped);
      return blocks_.emplace_back(std::move(block));
    }
  }
  fail(Rule::OutOfMemory, "vkAllocateMemory");
}

Allocator::Span Allocator::allocate(const VkMemoryRequirements& needs, MemoryKind kind) {
  constexpr uint64_t kLeastAlignment = 256;  // Enough for any type that a program keeps in a buffer.
  const uint64_t size = alignUp(needs.size, kLeastAlignment);
  const uint64_t alignment = std::max(needs.alignment, kLeastAlignment);
  const uint64_t blockSize = traitsOf(kind).blockSize;

  const std::lock_guard lock(mutex_);
  const auto spanAt = [&](Block& block, uint64_t offset) {
    allocatedSize_ += size;
    return Span{&block, block.memory, offset, size, block.mapped ? block.mapped + offset : nullptr};
  };
  for (Block& block : blocks_) {
    if (block.kind != kind || block.size != blockSize || !(needs.memoryTypeBits >> block.type & 1)) continue;
    if (const auto offset = block.take(size, alignment)) return spanAt(block, *offset);
  }
  Block& block = addBlock(size > blockSize / 2 ? alignUp(size, pageSize()) : blockSize, needs.memoryTypeBits, kind);
  return spanAt(block, *block.take(size, alignment));
}

void Allocator::free(const Span& span) {
  if (!span.block) return;
  if (usesOwnPages_) discardPages(span.mapped, span.size);
  allocatedSize_ -= span.size;

  const std::lock_guard lock(mutex_);
  Block& block = *span.block;
  block.giveBack(span.offset, span.offset + span.size);
  if (!block.isEmpty()) return;
  // One empty block of each kind stays, for programs that make and release a resource in every frame.
  const auto isSpare = [&](const Block& other) { return other.kind == block.kind && other.isEmpty(); };
  if (block.size == traitsOf(block.kind).blockSize && std::ranges::count_if(blocks_, isSpare) == 1) return;
  blocks_.erase(std::ranges::find_if(blocks_, [&](const Block& other) { return &other == &block; }));
}

GpuBuffer::GpuBuffer(Allocator& allocator, uint64_t length, MemoryKind kind, void* pages)
    : BoundMemory(allocator), size_(alignUp(length, kPadding)) {
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                  kHostPages};
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .pNext = pages || allocator.usesOwnPages() ? &external : nullptr,
                                .size = size_,
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                         VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                         VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                         VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                         (allocator.hasAddresses() ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0U)};
  VkDevice device = allocator.device();
  GNOMON_VK(vkCreateBuffer, device, &info, nullptr, buffer_.receive(device));
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer_, &needs);
  if (pages) {
    imported_ = allocator.import(pages, size_, needs.memoryTypeBits);
    span_ = {.memory = imported_, .size = size_, .mapped = static_cast<std::byte*>(pages)};
  } else {
    span_ = allocator.allocate(needs, kind);
  }
  GNOMON_VK(vkBindBufferMemory, device, buffer_, span_.memory, span_.offset);
}

uint64_t GpuBuffer::deviceAddress() const {
  if (!allocator_.hasAddresses()) fail(Rule::Unsupported, "a buffer's address");
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer_};
  return vkGetBufferDeviceAddress(allocator_.device(), &info);
}

GpuImage::GpuImage(Allocator& allocator, VkImageCreateInfo info) : BoundMemory(allocator) {
  const VkExternalMemoryImageCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
                                                 kHostPages};
  if (allocator.usesOwnPages()) info.pNext = &external;
  VkDevice device = allocator.device();
  GNOMON_VK(vkCreateImage, device, &info, nullptr, image_.receive(device));
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image_, &needs);
  span_ = allocator.allocate(needs, MemoryKind::Image);
  GNOMON_VK(vkBindImageMemory, device, image_, span_.memory, span_.offset);
}

}  // namespace gnomon::metal
