#include "metal/compute_pipeline.h"

namespace gnomon::metal {

ComputePipelineImpl::ComputePipelineImpl(Context& context, const MTL::ComputePipelineDescriptor& descriptor)
    : OnDevice(context),
      function(functionFor(metallib::Stage::Kernel, descriptor.computeFunction())),
      layout(context, *function.get(), nullptr),
      module_(context.device, layout.renumbered(*function.get())),
      maxThreads_(context.adapter.limits.maxComputeWorkGroupInvocations) {
  setLabel(descriptor.label());
  const metallib::Function& code = function->code();
  requireAtMost("the threadgroup memory", code.staticThreadgroupMemory,
                context.adapter.limits.maxComputeSharedMemorySize);
  const uint64_t declared = descriptor.maxTotalThreadsPerThreadgroup() != 0 ? descriptor.maxTotalThreadsPerThreadgroup()
                                                                            : code.maxThreadsPerThreadgroup;
  if (declared == 0) return;
  requireAtMost("maxTotalThreadsPerThreadgroup", declared, maxThreads_);
  maxThreads_ = declared;
  // A declared size is the likely one. Building it now lets a program build its pipelines on several threads.
  if (code.threadgroupMemoryIndices.empty() && declared <= context.adapter.limits.maxComputeWorkGroupSize[0]) {
    variant({{maxThreads_, 1, 1}});
  }
}

VkPipeline ComputePipelineImpl::variant(const KernelVariant& wanted) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = variants_.find(wanted); found != variants_.end()) return found->second;

  std::map<uint32_t, uint32_t> words = function->constantWords();
  for (uint32_t axis = 0; axis < 3; ++axis) words[metallib::spec::kThreadgroupWidth + axis] = wanted.threadgroup[axis];
  words[metallib::spec::kUsesBufferRemainders] = wanted.usesRemainders;
  // A GPU's threadgroup memory is on its own chip, and the clamps would keep its driver from joining loads.
  words[metallib::spec::kClampsThreadgroupIndices] = context_.adapter.isCpu();
  for (size_t i = 0; i < wanted.memoryLengths.size(); ++i) {
    words[metallib::spec::kFirstThreadgroupMemoryLength + function->code().threadgroupMemoryIndices[i]] =
        wanted.memoryLengths[i];
  }
  const Specialisation constants(words);
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                module_.handle, "main", constants.info()},
      .layout = layout.pipelineLayout};
  Hasher key;
  constants.addTo(key.add(module_.hash));
  OwnedPipeline pipeline = context_.buildPipeline(key.value(), [&](VkPipelineCache cache, VkPipeline* built) {
    return vkCreateComputePipelines(context_.device, cache, 1, &info, nullptr, built);
  });
  return variants_[wanted] = std::move(pipeline);
}

}  // namespace gnomon::metal
