// Command queues, events, threads and the pipeline cache.
#include <chrono>
#include <future>
#include <thread>

#include "metal/harness.h"
#include "metal/vulkan/disk_cache.h"
#include "support/files.h"

namespace gnomon::testing {
namespace {

// Appends a digit to the number in a buffer, which so records the order of the work.
constexpr const char* kAppend = "kernel void run(device uint& log, constant uint& digit) { log = log * 10 + digit; }";

class Queues : public MetalTest {
 protected:
  void SetUp() override {
    MetalTest::SetUp();
    pipeline = kernel(kAppend);
    log = zeros(4);
  }

  static void append(MTL::CommandBuffer* commands, MTL::ComputePipelineState* with, MTL::Buffer* to, uint32_t digit) {
    Compute* encoder = commands->computeCommandEncoder();
    encoder->setComputePipelineState(with);
    encoder->setBuffer(to, 0, 0);
    encoder->setBytes(&digit, 4, 1);
    encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
    encoder->endEncoding();
  }
  void append(MTL::CommandBuffer* commands, uint32_t digit) const { append(commands, pipeline, log, digit); }
  uint32_t logged() const { return valuesOf<uint32_t>(log)[0]; }

  MTL::ComputePipelineState* pipeline = nullptr;
  MTL::Buffer* log = nullptr;
};

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

TEST_F(Queues, EnqueueFixesTheOrder) {
  MTL::CommandBuffer* first = queue->commandBuffer();
  MTL::CommandBuffer* second = queue->commandBuffer();
  EXPECT_EQ(first->status(), MTL::CommandBufferStatusNotEnqueued);
  first->enqueue();
  append(second, 2);
  second->commit();
  EXPECT_EQ(second->status(), MTL::CommandBufferStatusCommitted);
  append(first, 1);
  first->commit();
  second->waitUntilCompleted();
  EXPECT_EQ(first->status(), MTL::CommandBufferStatusCompleted);
  EXPECT_EQ(logged(), 12U);
}

TEST_F(Queues, HandlersRunInOrderBeforeTheWaitEnds) {
  std::string order;
  std::string* shared = &order;
  submit([&](MTL::CommandBuffer* commands) {
    append(commands, 1);
    commands->addCompletedHandler([&](MTL::CommandBuffer* done) { order += std::to_string(done->status()); });
    commands->addCompletedHandler(^(MTL::CommandBuffer* done) {
      done->waitUntilCompleted();
      *shared += "b";
    });
    commands->addScheduledHandler([&](MTL::CommandBuffer*) { order += "s"; });
  });
  EXPECT_EQ(order, "s4b");
}

TEST_F(Queues, GpuTimesAreOnTheMonotonicClock) {
  const double before = now();
  MTL::CommandBuffer* first = submit([&](MTL::CommandBuffer* commands) { append(commands, 1); });
  MTL::CommandBuffer* second = submit([&](MTL::CommandBuffer* commands) { append(commands, 2); });
  EXPECT_LT(first->GPUStartTime(), first->GPUEndTime());
  EXPECT_LE(first->GPUEndTime(), second->GPUStartTime());
  constexpr double kCalibrationError = 1;
  EXPECT_GT(first->GPUStartTime(), before - kCalibrationError);
  EXPECT_LT(second->GPUEndTime(), now() + kCalibrationError);
}

TEST_F(Queues, EventsOrderTwoQueuesAndTheHost) {
  MTL::SharedEvent* event = device->newSharedEvent()->autorelease();
  MTL::CommandBuffer* first = queue->commandBuffer();
  append(first, 1);
  first->encodeSignalEvent(event, 1);
  first->encodeWait(event, 3);
  append(first, 3);
  first->encodeSignalEvent(event, 4);
  MTL::CommandBuffer* second = device->newCommandQueue()->autorelease()->commandBuffer();
  second->encodeWait(event, 2);
  append(second, 2);
  second->encodeSignalEvent(event, 3);
  std::promise<uint64_t> heard;
  event->notifyListener(MTL::SharedEventListener::alloc()->init()->autorelease(), 4,
                        [&](MTL::SharedEvent*, uint64_t value) { heard.set_value(value); });
  second->commit();
  first->commit();

  ASSERT_TRUE(event->waitUntilSignaledValue(1, UINT64_MAX));
  EXPECT_FALSE(event->waitUntilSignaledValue(2, 1));
  EXPECT_EQ(logged(), 1U);
  event->setSignaledValue(2);
  first->waitUntilCompleted();
  EXPECT_EQ(logged(), 123U);
  EXPECT_EQ(heard.get_future().get(), 4U);
}

TEST_F(Queues, ACommandBufferKeepsWhatItUsesUntilItCompletes) {
  MTL::SharedEvent* gate = device->newSharedEvent()->autorelease();
  MTL::CommandBuffer* commands = queue->commandBuffer();
  commands->encodeWait(gate, 1);
  append(commands, 7);
  commands->commit();
  EXPECT_EQ(log->retainCount(), 2U);
  gate->setSignaledValue(1);
  commands->waitUntilCompleted();
  EXPECT_EQ(log->retainCount(), 1U);
}

TEST_F(Queues, AnUncommittedCommandBufferGivesItsPlaceBack) {
  MTL::CommandQueue* narrow = device->newCommandQueue(1)->autorelease();
  for (uint32_t digit = 1; digit <= 4; ++digit) {
    const auto inner = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    MTL::CommandBuffer* commands = narrow->commandBuffer();
    append(commands, digit);
    if (digit % 2 == 0) commands->commit();
    if (digit == 4) commands->waitUntilCompleted();
  }
  EXPECT_EQ(logged(), 24U);
}

TEST_F(Queues, ThreadsShareADeviceAndAQueue) {
  MTL::Function* code = function(kAppend, "run");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (uint32_t digit = 1; digit <= 4; ++digit) {
    threads.emplace_back([=, this] {
      NS::Error* failure = nullptr;
      MTL::ComputePipelineState* own = device->newComputePipelineState(code, &failure)->autorelease();
      for (int round = 0; round < 20; ++round) {
        const auto inner = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
        MTL::Buffer* number = device->newBuffer(4, MTL::ResourceStorageModeShared)->autorelease();
        MTL::Texture* image = device->newTexture(describeTexture(MTL::PixelFormatR32Uint, 1, 1))->autorelease();
        MTL::CommandBuffer* commands = queue->commandBuffer();
        append(commands, own, number, digit);
        append(commands, pipeline, number, digit);
        if (round % 2) commands->addCompletedHandler([](MTL::CommandBuffer*) {});
        commands->commit();
        commands->waitUntilCompleted();
        image->replaceRegion({0, 0, 1, 1}, 0, number->contents(), 4);
        EXPECT_EQ(texelsOf<uint32_t>(image), Words{11 * digit});
      }
    });
  }
}

TEST_F(Queues, PipelinesCanBeBuiltInTheBackground) {
  std::promise<MTL::ComputePipelineState*> built;
  device->newComputePipelineState(function(kAppend, "run"), [&](MTL::ComputePipelineState* state, NS::Error*) {
    built.set_value(state->retain());
  });
  pipeline = built.get_future().get()->autorelease();
  submit([&](MTL::CommandBuffer* commands) { append(commands, 5); });
  EXPECT_EQ(logged(), 5U);
}

TEST_F(Queues, ACaptureListsPasses) {
  const ScratchFolder folder;
  MTL::CaptureDescriptor* descriptor = MTL::CaptureDescriptor::alloc()->init()->autorelease();
  MTL::CaptureManager* manager = MTL::CaptureManager::sharedCaptureManager();
  EXPECT_FALSE(manager->startCapture(descriptor, &error));
  EXPECT_EQ(error->code(), MTL::CaptureErrorNotSupported);
  descriptor->setDestination(MTL::CaptureDestinationGPUTraceDocument);
  descriptor->setOutputURL(NS::URL::fileURLWithPath(text(folder / "trace")));
  ASSERT_TRUE(manager->startCapture(descriptor, &error));
  blit([](Blit* encoder) { encoder->setLabel(text("upload")); });
  manager->stopCapture();
  EXPECT_EQ(readText(folder / "trace"), "command buffer ''\n  blit pass 'upload'\n");
}

TEST_F(Queues, TheDefaultDeviceIsListedAndOutlivesItsOwners) {
  NS::Array* devices = MTL::CopyAllDevices()->autorelease();
  bool listed = false;
  for (size_t i = 0; i < devices->count(); ++i) listed |= devices->object(i) == device;
  EXPECT_TRUE(listed);
  for (int i = 0; i < 100; ++i) device->release();
  submit([&](MTL::CommandBuffer* commands) { append(commands, pipeline, log = zeros(4), 3); });
  EXPECT_EQ(logged(), 3U);
}

TEST(DiskCache, KeepsBlobsAndIgnoresDamagedOnes) {
  const ScratchFolder folder;
  const std::string blob("a\0\r\nb", 5);
  metal::DiskCache(folder / "new").store(1, blob);
  const metal::DiskCache cache(folder / "new");
  EXPECT_EQ(cache.load(1), blob);
  EXPECT_EQ(cache.load(2), "");

  const std::filesystem::path file = *std::filesystem::directory_iterator(folder / "new");
  const std::string whole = readText(file);
  for (size_t i = 0; i < whole.size(); ++i) {
    writeText(file, whole.substr(0, i));
    EXPECT_EQ(cache.load(1), "");
    writeText(file, std::string(whole).replace(i, 1, "#"));
    EXPECT_EQ(cache.load(1), "");
  }
}

TEST(DiskCache, DropsItsOwnFilesWhenFullAndSurvivesABadFolder) {
  const ScratchFolder folder;
  writeText(folder / "notes.txt", std::string(500, 'x'));
  metal::DiskCache(folder.path()).store(1, std::string(200, 'x'));
  metal::DiskCache small(folder.path(), 100);
  small.store(2, "b");
  EXPECT_EQ(small.load(1) + small.load(2), "b");
  EXPECT_EQ(readText(folder / "notes.txt").size(), 500U);

  metal::DiskCache blocked(folder / "notes.txt/cache");
  blocked.store(1, "a");
  EXPECT_EQ(blocked.load(1), "");
}

}  // namespace
}  // namespace gnomon::testing
