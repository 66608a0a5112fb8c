#pragma once

#include "metal/argument_layout.h"

namespace gnomon::metal {

// What Metal takes with each dispatch and Vulkan builds into the pipeline.
struct KernelVariant {
  std::array<uint32_t, 3> threadgroup{};
  bool usesRemainders = false;
  std::vector<uint32_t> memoryLengths;  // One for each of the function's threadgroupMemoryIndices.
  auto operator<=>(const KernelVariant&) const = default;
};

class ComputePipelineImpl final : public OnDevice<MTL::ComputePipelineState> {
 public:
  ComputePipelineImpl(Context& context, const MTL::ComputePipelineDescriptor& descriptor);

  NS::UInteger maxTotalThreadsPerThreadgroup() const override { return maxThreads_; }
  NS::UInteger threadExecutionWidth() const override { return context_.adapter.subgroupSize; }
  NS::UInteger staticThreadgroupMemoryLength() const override { return function->code().staticThreadgroupMemory; }

  // Built on first use.
  VkPipeline variant(const KernelVariant& wanted) const;

  const NS::SharedPtr<FunctionImpl> function;
  const ArgumentLayout layout;

 private:
  Module module_;
  uint32_t maxThreads_;
  mutable std::mutex mutex_;
  mutable std::map<KernelVariant, OwnedPipeline> variants_;
};

}  // namespace gnomon::metal
