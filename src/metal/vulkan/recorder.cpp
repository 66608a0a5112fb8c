#include "metal/vulkan/recorder.h"

#include <algorithm>

namespace gnomon::metal {
namespace {

OwnedQueryPool createQueryPool(VkDevice device, VkQueryType type, uint32_t count) {
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
  OwnedQueryPool pool;
  GNOMON_VK(vkCreateQueryPool, device, &info, nullptr, pool.receive(device));
  return pool;
}

OwnedDescriptorPool createDescriptorPool(VkDevice device) {
  constexpr uint32_t kSets = 64;
  constexpr uint32_t kOfEachType = 1024;
  constexpr VkDescriptorPoolSize kSizes[] = {
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kOfEachType},       {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kOfEachType},
      {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, kOfEachType}, {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, kOfEachType},
      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kOfEachType},        {VK_DESCRIPTOR_TYPE_SAMPLER, kOfEachType}};
  const VkDescriptorPoolCreateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, kSets, std::size(kSizes), kSizes};
  OwnedDescriptorPool pool;
  GNOMON_VK(vkCreateDescriptorPool, device, &info, nullptr, pool.receive(device));
  return pool;
}

}  // namespace

Recorder::Recorder(const Adapter& adapter, Allocator& allocator)
    : allocator_(allocator),
      device_(allocator.device()),
      scratchAlignment_(std::max({adapter.limits.minUniformBufferOffsetAlignment,
                                  adapter.limits.minStorageBufferOffsetAlignment, GpuBuffer::kPadding})),
      mostViewBytes_(adapter.limits.maxTexelBufferElements * sizeof(uint32_t[4])) {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, adapter.queueFamily};
  GNOMON_VK(vkCreateCommandPool, device_, &info, nullptr, pool_.receive(device_));
}

VkCommandBuffer Recorder::begin() {
  if (buffersUsed_ == buffers_.size()) {
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer buffer = nullptr;
    GNOMON_VK(vkAllocateCommandBuffers, device_, &info, &buffer);
    buffers_.push_back(buffer);
  }
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  GNOMON_VK(vkBeginCommandBuffer, buffers_[buffersUsed_], &info);
  return buffers_[buffersUsed_++];
}

VkCommandBuffer Recorder::commands() {
  if (!current_) current_ = begin();
  return current_;
}

VkCommandBuffer Recorder::prologue() {
  if (!prologue_) {
    prologue_ = begin();
    barrier(prologue_);
  }
  return prologue_;
}

void Recorder::cut() {
  for (VkCommandBuffer buffer : {std::exchange(prologue_, nullptr), std::exchange(current_, nullptr)}) {
    if (!buffer) continue;
    GNOMON_VK(vkEndCommandBuffer, buffer);
    ended_.push_back(buffer);
  }
}

std::vector<VkCommandBuffer> Recorder::takeCommands() {
  cut();
  return std::exchange(ended_, {});
}

void Recorder::append(std::shared_ptr<Recorder> other) {
  cut();
  std::ranges::copy(other->takeCommands(), std::back_inserter(ended_));
  appended_.push_back(std::move(other));
}

void Recorder::nextChunk() {
  if (chunksUsed_ == chunks_.size()) {
    chunks_.push_back(NS::TransferPtr(new GpuBuffer(allocator_, kChunkSize, MemoryKind::Upload)));
  }
  const GpuBuffer& chunk = *chunks_[chunksUsed_++].get();
  chunk_ = {chunk.handle(), 0, chunk.mapped()};
  scratchUsed_ = 0;
}

VkDescriptorSet Recorder::allocateSet(VkDescriptorSetLayout layout) {
  for (;; ++descriptorPoolsFull_) {
    const bool isNew = descriptorPoolsFull_ == descriptorPools_.size();
    if (isNew) descriptorPools_.push_back(createDescriptorPool(device_));
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           descriptorPools_[descriptorPoolsFull_], 1, &layout};
    VkDescriptorSet set = nullptr;
    const VkResult result = vkAllocateDescriptorSets(device_, &info, &set);
    if (result == VK_SUCCESS) return set;
    if (isNew) check(result, "vkAllocateDescriptorSets");
  }
}

VkBufferView Recorder::texelView(const VkDescriptorBufferInfo& range) {
  if (!range.buffer) return nullptr;
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = range.buffer,
                                    .format = VK_FORMAT_R32G32B32A32_UINT,
                                    .offset = range.offset,
                                    .range = std::min(range.range, mostViewBytes_)};
  GNOMON_VK(vkCreateBufferView, device_, &info, nullptr, views_.emplace_back().receive(device_));
  return views_.back();
}

Recorder::Query Recorder::allocateOcclusionQuery() {
  constexpr uint32_t kPerPool = 256;
  if (occlusionQueriesUsed_ == occlusionPools_.size() * kPerPool) {
    occlusionPools_.push_back(createQueryPool(device_, VK_QUERY_TYPE_OCCLUSION, kPerPool));
  }
  const Query query{occlusionPools_[occlusionQueriesUsed_ / kPerPool], occlusionQueriesUsed_ % kPerPool};
  ++occlusionQueriesUsed_;
  vkCmdResetQueryPool(prologue(), query.pool, query.index, 1);
  return query;
}

void Recorder::startTiming() {
  if (!ticks_) {
    timestamps_ = createQueryPool(device_, VK_QUERY_TYPE_TIMESTAMP, 2);
    ticks_ = NS::TransferPtr(new GpuBuffer(allocator_, sizeof ticks(), MemoryKind::Host));
  }
  vkCmdResetQueryPool(commands(), timestamps_, 0, 2);
  vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 0);
}

void Recorder::stopTiming() {
  vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 1);
  barrier(commands());
  // Lavapipe waits for the whole device when the host asks for a query's results, so the device copies them.
  vkCmdCopyQueryPoolResults(commands(), timestamps_, 0, 2, ticks_->handle(), 0, sizeof(uint64_t),
                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

std::array<uint64_t, 2> Recorder::ticks() const {
  std::array<uint64_t, 2> values{};
  std::memcpy(values.data(), ticks_->mapped(), sizeof values);
  return values;
}

void Recorder::reset() {
  vkResetCommandPool(device_, pool_, 0);
  for (const OwnedDescriptorPool& pool : descriptorPools_) vkResetDescriptorPool(device_, pool, 0);
  buffersUsed_ = chunksUsed_ = descriptorPoolsFull_ = occlusionQueriesUsed_ = 0;
  prologue_ = current_ = nullptr;
  scratchUsed_ = kChunkSize;
  ended_.clear();
  views_.clear();
  kept_.clear();
  appended_.clear();
}

}  // namespace gnomon::metal
