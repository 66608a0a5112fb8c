#include "metal/arguments.h"
#include "metal/compute_pipeline.h"

namespace gnomon::metal {
namespace {

using Extent = std::array<uint64_t, 3>;

Extent toExtent(const MTL::Size& size) { return {size.width, size.height, size.depth}; }

// A run of equal threadgroups along one axis, short enough for one Vulkan dispatch.
struct Run {
  uint32_t firstGroup;
  uint32_t groups;
  uint32_t groupSize;
};

struct Axis {
  // The run that starts at this group. It has no groups past the end.
  Run runFrom(uint32_t first) const {
    const uint32_t whole = threads / groupSize;
    if (first < whole) return {first, std::min(whole - first, mostGroups), groupSize};
    return {first, first < groups() ? 1U : 0U, threads % groupSize};
  }
  Run after(const Run& run) const { return runFrom(run.firstGroup + run.groups); }
  uint32_t groups() const { return threads / groupSize + (threads % groupSize != 0); }

  uint32_t threads;
  uint32_t groupSize;
  uint32_t mostGroups;
};

class ComputeEncoder final : public Encoder<MTL::ComputeCommandEncoder> {
 public:
  ComputeEncoder(Context& context, CommandBufferImpl& owner, MTL::DispatchType type)
      : Encoder(context, owner, "computeCommandEncoder", "compute pass"), type_(type) {
    start([&] { barrier(commands_ = recording_.recorder->commands()); });
  }

  MTL::DispatchType dispatchType() const override { return type_; }

  void setComputePipelineState(const MTL::ComputePipelineState* state) override {
    encode(__func__, [&] {
      if (required(state, "the pipeline state") == pipeline_) return;
      recording_.recorder->keep(state);
      pipeline_ = static_cast<const ComputePipelineImpl*>(state);
      isVariantBound_ = false;
    });
  }

  void setBytes(const void* bytes, NS::UInteger length, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setBytes(0, bytes, length, index); });
  }
  void setBuffer(const MTL::Buffer* buffer, NS::UInteger offset, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setBuffer(0, buffer, offset, index); });
  }
  void setBufferOffset(NS::UInteger offset, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setBufferOffset(0, offset, index); });
  }
  void setTexture(const MTL::Texture* texture, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setTexture(0, texture, index); });
  }
  void setSamplerState(const MTL::SamplerState* sampler, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setSampler(0, sampler, index); });
  }
  void setSamplerState(const MTL::SamplerState* sampler, float lodMin, float lodMax, NS::UInteger index) override {
    encode(__func__, [&] { arguments_.setSampler(0, sampler, lodMin, lodMax, index); });
  }
  void setThreadgroupMemoryLength(NS::UInteger length, NS::UInteger index) override {
    encode(__func__, [&] {
      requireAtMost("the index", index, memoryLengths_.size() - 1);
      requireAtMost("the length", length, context_.adapter.limits.maxComputeSharedMemorySize);
      memoryLengths_[index] = alignUp(length, 16);
    });
  }
  void useResource(const MTL::Resource* resource, MTL::ResourceUsage usage) override {
    encode(__func__, [&] { arguments_.use(resource, usage); });
  }

  void dispatchThreads(MTL::Size threadsPerGrid, MTL::Size threadsPerThreadgroup) override {
    encode(__func__, [&] { dispatchGrid(toExtent(threadsPerGrid), checkThreadgroup(threadsPerThreadgroup)); });
  }

  void dispatchThreadgroups(MTL::Size threadgroupsPerGrid, MTL::Size threadsPerThreadgroup) override {
    encode(__func__, [&] {
      const std::array<uint32_t, 3> group = checkThreadgroup(threadsPerThreadgroup);
      Extent threads = toExtent(threadgroupsPerGrid);
      for (size_t axis = 0; axis < 3; ++axis)
        threads[axis] = std::min<uint64_t>(threads[axis], 1ULL << 32) * group[axis];
      dispatchGrid(threads, group);
    });
  }

  void dispatchThreadgroups(const MTL::Buffer* indirectBuffer, NS::UInteger offset,
                            MTL::Size threadsPerThreadgroup) override {
    encode(__func__, [&] {
      const std::array<uint32_t, 3> group = checkThreadgroup(threadsPerThreadgroup);
      VkBuffer counts = read(indirectBuffer, "the indirect buffer", offset, sizeof(VkDispatchIndirectCommand), 4);
      prepare(counts);
      bindVariant(group, {});
      launch(type_ == MTL::DispatchTypeConcurrent, [&] { vkCmdDispatchIndirect(commands_, counts, offset); });
    });
  }

  void memoryBarrier(MTL::BarrierScope) override {
    encode(__func__, [&] { hazards_.separate(commands_); });
  }

  void endEncoding() override {
    encode(__func__, [] {});
    recording_.end(label());
  }

 private:
  std::array<uint32_t, 3> checkThreadgroup(const MTL::Size& size) const {
    if (!pipeline_) fail(Rule::NoPipeline);
    constexpr const char* kNames[] = {"the threadgroup's width", "the threadgroup's height", "the threadgroup's depth"};
    const Extent extent = toExtent(size);
    std::array<uint32_t, 3> group{};
    for (size_t axis = 0; axis < 3; ++axis) {
      if (extent[axis] == 0) fail(Rule::ZeroSize, kNames[axis]);
      requireAtMost(kNames[axis], extent[axis], context_.adapter.limits.maxComputeWorkGroupSize[axis]);
      group[axis] = extent[axis];
    }
    requireAtMost("the number of threads in a threadgroup", extent[0] * extent[1] * extent[2],
                  pipeline_->maxTotalThreadsPerThreadgroup());
    return group;
  }

  // Binds the arguments, and waits for the dispatches that this one depends on.
  void prepare(VkBuffer indirectBuffer) {
    arguments_.bind(pipeline_->layout, commands_, site());
    if (type_ == MTL::DispatchTypeConcurrent) return;
    arguments_.touchAll(hazards_);
    if (indirectBuffer) hazards_.touch(indirectBuffer, false);
    hazards_.resolve(commands_);
  }

  void bindVariant(const std::array<uint32_t, 3>& group, metallib::KernelPushConstants constants) {
    const metallib::Function& code = pipeline_->function->code();
    KernelVariant wanted{group, arguments_.hasRemainders()};
    uint64_t memory = code.staticThreadgroupMemory;
    for (const uint32_t index : code.threadgroupMemoryIndices) {
      if (index >= memoryLengths_.size() || memoryLengths_[index] == 0) {
        fail(Rule::MissingThreadgroupMemory, code.name, index);
      }
      memory += wanted.memoryLengths.emplace_back(memoryLengths_[index]);
    }
    requireAtMost("the threadgroup memory", memory, context_.adapter.limits.maxComputeSharedMemorySize);
    if (!isVariantBound_ || wanted != variant_) {
      vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->variant(wanted));
      variant_ = std::move(wanted);
      isVariantBound_ = true;
    }
    if (!code.usesPushConstants) return;
    if (variant_.usesRemainders) constants.remainders = arguments_.remainders().vertex;
    vkCmdPushConstants(commands_, pipeline_->layout.pipelineLayout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                       &constants);
  }

  void dispatchGrid(const Extent& threads, const std::array<uint32_t, 3>& group) {
    Axis axes[3];
    for (size_t i = 0; i < 3; ++i) {
      if (threads[i] == 0) return;
      requireAtMost("the number of threads along an axis", threads[i], UINT32_MAX);
      axes[i] = {static_cast<uint32_t>(threads[i]), group[i], context_.adapter.limits.maxComputeWorkGroupCount[i]};
    }
    prepare(nullptr);
    bool isUnordered = type_ == MTL::DispatchTypeConcurrent;
    for (Run z = axes[2].runFrom(0); z.groups > 0; z = axes[2].after(z)) {
      for (Run y = axes[1].runFrom(0); y.groups > 0; y = axes[1].after(y)) {
        for (Run x = axes[0].runFrom(0); x.groups > 0; x = axes[0].after(x)) {
          bindVariant({x.groupSize, y.groupSize, z.groupSize}, constantsFor(axes, {x, y, z}));
          launch(std::exchange(isUnordered, true), [&] { vkCmdDispatch(commands_, x.groups, y.groups, z.groups); });
        }
      }
    }
  }

  static metallib::KernelPushConstants constantsFor(const Axis (&axes)[3], const std::array<Run, 3>& runs) {
    metallib::KernelPushConstants constants{};
    for (size_t i = 0; i < 3; ++i) {
      constants.firstThread[i] = runs[i].firstGroup * axes[i].groupSize;
      constants.firstThreadgroup[i] = runs[i].firstGroup;
      constants.otherThreads[i] = axes[i].threads - runs[i].groups * runs[i].groupSize;
      constants.otherThreadgroups[i] = axes[i].groups() - runs[i].groups;
      constants.missingThreads[i] = axes[i].groupSize - runs[i].groupSize;
    }
    return constants;
  }

  MTL::DispatchType type_;
  const ComputePipelineImpl* pipeline_ = nullptr;
  KernelVariant variant_;
  bool isVariantBound_ = false;
  std::array<uint32_t, metallib::kBufferIndices> memoryLengths_{};
  Arguments arguments_{context_, recording_};
  Hazards hazards_{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT};
};

}  // namespace

MTL::ComputeCommandEncoder* newComputeEncoder(Context& context, CommandBufferImpl& owner, MTL::DispatchType type) {
  return new ComputeEncoder(context, owner, type);
}

}  // namespace gnomon::metal
