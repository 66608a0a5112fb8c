// What recording one Metal command buffer needs from Vulkan. Recorders are reused.
#pragma once

#include <memory>

#include "metal/vulkan/memory.h"

namespace gnomon::metal {

class Recorder {
 public:
  // Memory that the CPU fills while recording and that lasts until the commands are done.
  struct Scratch {
    VkBuffer buffer;
    uint64_t offset;
    std::byte* mapped;
  };

  struct Query {
    VkQueryPool pool;
    uint32_t index;
  };

  Recorder(const Adapter& adapter, Allocator& allocator);

  // The Vulkan command buffer being recorded, which is begun if there is none.
  VkCommandBuffer commands();
  // Ends it. The next has none of its state.
  void cut();
  // For commands that run before those of commands() and after all earlier ones.
  VkCommandBuffer prologue();
  // Cuts, and hands over what has been recorded since the last call.
  std::vector<VkCommandBuffer> takeCommands();

  // Cuts, continues with the commands of another recorder, and keeps that one until reset().
  void append(std::shared_ptr<Recorder> other);

  // The size is a multiple of GpuBuffer::kPadding, and at most 64 KiB.
  Scratch allocate(uint64_t size) {
    if (!hasRoomFor(size)) nextChunk();
    return allocateFromChunk(size);
  }
  bool hasRoomFor(uint64_t size) const { return scratchUsed_ + size <= kChunkSize; }
  Scratch allocateFromChunk(uint64_t size) {
    const uint64_t offset = std::exchange(scratchUsed_, alignUp(scratchUsed_ + size, scratchAlignment_));
    return {chunk_.buffer, offset, chunk_.mapped + offset};
  }
  VkDescriptorSet allocateSet(VkDescriptorSetLayout layout);
  // Of four words to a texel, until reset(). Null for a null buffer.
  VkBufferView texelView(const VkDescriptorBufferInfo& range);
  Query allocateOcclusionQuery();
  // Record the device's clock around everything else. The ticks can be read once the commands are done.
  void startTiming();
  void stopTiming();
  std::array<uint64_t, 2> ticks() const;

  // Retains an object until reset().
  void keep(const NS::Object* object) { kept_.push_back(NS::detail::hold(object)); }
  void reset();

 private:
  static constexpr uint64_t kChunkSize = 256 << 10;

  VkCommandBuffer begin();
  void nextChunk();

  Allocator& allocator_;
  VkDevice device_;
  Owned<VkCommandPool, vkDestroyCommandPool> pool_;
  std::vector<VkCommandBuffer> buffers_;
  size_t buffersUsed_ = 0;
  VkCommandBuffer prologue_ = nullptr;
  VkCommandBuffer current_ = nullptr;
  std::vector<VkCommandBuffer> ended_;

  uint64_t scratchAlignment_;
  std::vector<NS::SharedPtr<GpuBuffer>> chunks_;
  size_t chunksUsed_ = 0;
  Scratch chunk_{};
  uint64_t scratchUsed_ = kChunkSize;

  std::vector<OwnedDescriptorPool> descriptorPools_;
  size_t descriptorPoolsFull_ = 0;
  uint64_t mostViewBytes_;
  std::vector<Owned<VkBufferView, vkDestroyBufferView>> views_;
  std::vector<OwnedQueryPool> occlusionPools_;
  uint32_t occlusionQueriesUsed_ = 0;
  OwnedQueryPool timestamps_;
  NS::SharedPtr<GpuBuffer> ticks_;
  std::vector<NS::SharedPtr<NS::Object>> kept_;
  std::vector<std::shared_ptr<Recorder>> appended_;
};

}  // namespace gnomon::metal
