#include <malloc.h>

#include "metal/harness.h"

namespace gnomon::testing {
namespace {

using Frames = MetalTest;

// Each frame makes, uses and releases a buffer and a texture, with three frames in flight.
TEST_F(Frames, TenThousandLeakNothing) {
  MTL::RenderPipelineState* painter = build(describePipeline());
  MTL::ComputePipelineState* counter = kernel("kernel void run(device uint& count) { ++count; }");
  MTL::Buffer* count = zeros(4);
  dispatch_semaphore_t free = dispatch_semaphore_create(3);
  const auto run = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      const auto inner = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
      dispatch_semaphore_wait(free, DISPATCH_TIME_FOREVER);
      MTL::CommandBuffer* commands = queue->commandBuffer();
      commands->setLabel(text("frame"));
      Render* drawing = commands->renderCommandEncoder(pass(texture()));
      drawing->setRenderPipelineState(painter);
      drawing->setFragmentBuffer(zeros(64), 0, 0);
      draw(drawing, {});
      drawing->endEncoding();
      Compute* counting = commands->computeCommandEncoder();
      counting->setComputePipelineState(counter);
      counting->setBuffer(count, 0, 0);
      counting->dispatchThreads({1, 1, 1}, {1, 1, 1});
      counting->endEncoding();
      commands->addCompletedHandler(^(MTL::CommandBuffer*) {
        dispatch_semaphore_signal(free);
      });
      commands->commit();
      if (frame + 1 == frames) commands->waitUntilCompleted();
    }
  };

  constexpr int kWarmUp = 1000;
  constexpr int kFrames = 10'000;
  run(kWarmUp);
  const auto heap = static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  const auto deviceMemory = static_cast<int64_t>(device->currentAllocatedSize());
  run(kFrames);
  dispatch_release(free);
  EXPECT_EQ(valuesOf<uint32_t>(count)[0], kWarmUp + kFrames);

  // The smallest allocation, lost in every frame, would be 32 bytes on the heap or 256 on the device.
  const int64_t heapGrowth = static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd) - heap;
  EXPECT_LT(heapGrowth, 24 * kFrames);
  EXPECT_LT(static_cast<int64_t>(device->currentAllocatedSize()) - deviceMemory, 128 * kFrames);
  RecordProperty("heap_growth_bytes", std::to_string(heapGrowth));
}

}  // namespace
}  // namespace gnomon::testing
