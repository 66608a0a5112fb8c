// Command queues and their command buffers.
#pragma once

#include <thread>

#include "metal/event.h"
#include "metal/recording.h"

namespace gnomon::metal {

class CommandQueueImpl;

class CommandBufferImpl final : public OnDevice<MTL::CommandBuffer> {
 public:
  CommandBufferImpl(Context& context, CommandQueueImpl& queue);
  ~CommandBufferImpl() override;

  MTL::CommandQueue* commandQueue() const override;
  MTL::RenderCommandEncoder* renderCommandEncoder(const MTL::RenderPassDescriptor* descriptor) override;
  MTL::ParallelRenderCommandEncoder* parallelRenderCommandEncoder(const MTL::RenderPassDescriptor* descriptor) override;
  MTL::ComputeCommandEncoder* computeCommandEncoder(MTL::DispatchType type) override;
  MTL::BlitCommandEncoder* blitCommandEncoder() override;
  void encodeWait(const MTL::Event* event, uint64_t value) override;
  void encodeSignalEvent(const MTL::Event* event, uint64_t value) override;
  void presentDrawable(const MTL::Drawable* drawable) override;
  void presentDrawableAtTime(const MTL::Drawable* drawable, CFTimeInterval time) override;
  void presentDrawableAfterMinimumDuration(const MTL::Drawable* drawable, CFTimeInterval duration) override;
  void addScheduledHandler(const MTL::HandlerFunction& function) override;
  void addCompletedHandler(const MTL::HandlerFunction& function) override;
  void enqueue() override;
  void commit() override;
  void waitUntilScheduled() override;
  void waitUntilCompleted() override;
  MTL::CommandBufferStatus status() const override { return status_; }
  NS::Error* error() const override { return isFinished() ? error_.get() : nullptr; }
  CFTimeInterval GPUStartTime() const override { return isFinished() ? gpuTimes_[0] : 0; }
  CFTimeInterval GPUEndTime() const override { return isFinished() ? gpuTimes_[1] : 0; }
  CFTimeInterval kernelStartTime() const override { return isFinished() ? kernelTimes_[0] : 0; }
  CFTimeInterval kernelEndTime() const override { return isFinished() ? kernelTimes_[1] : 0; }

  // Whether the parts of a parallel encoder have all been ended properly.
  bool arePartsComplete() const { return openParts_ == 0 && !isBroken_; }

  // The queue calls these. The first submits what no event holds back, and says whether that was everything.
  bool submitReady();
  void presentDrawables();

 private:
  friend class Recording;

  struct EventValue {
    NS::SharedPtr<EventImpl> event;
    uint64_t value = 0;
  };
  // The commands between two uses of events.
  struct Segment {
    EventValue wait;
    std::vector<VkCommandBuffer> commands;
    EventValue signal;
  };
  struct WatchedRange {
    const BufferImpl* buffer;
    uint64_t offset;
    uint64_t size;
    uint64_t hash = 0;
    uint64_t currentHash() const { return Hasher().addRange(std::span(buffer->mapped() + offset, size)).value(); }
  };
  // Each is reached after the handlers of its status have returned.
  enum class Progress : uint8_t { Encoding, Scheduled, Done };

  template <class Body>
  void encode(const char* call, const Body& body);
  void report(const Site& site, const Failure& failure);
  void requireIdle() const;
  Recorder& recorder();
  void closeSegment();
  void finishRecording();
  void addPresentation(const char* call, const MTL::Drawable* drawable, std::function<void(MTL::Drawable*)> present);

  bool isFinished() const { return status_ >= MTL::CommandBufferStatusCompleted; }
  bool isTimed() const { return recorder_ && context_.adapter.hasTimestamps; }
  void submit(Segment& segment, bool isLast);
  void finish();
  void runHandlers(std::vector<MTL::HandlerFunction>& handlers, Progress reached);
  void reach(Progress progress);
  bool requireCommitted(const char* call);

  NS::SharedPtr<CommandQueueImpl> queue_;
  Context::RecorderLease recorder_;
  Recording* openEncoder_ = nullptr;
  std::atomic<size_t> openParts_ = 0;
  std::atomic<bool> isBroken_ = false;  // Its commands are incomplete, so none of them run.
  std::vector<Segment> segments_{1};
  size_t segmentsSubmitted_ = 0;
  std::atomic<bool> isHeld_ = false;  // By an event.
  std::vector<WatchedRange> watched_;
  std::string trace_;
  std::vector<std::function<void()>> presentations_;
  std::vector<MTL::HandlerFunction> scheduledHandlers_;
  std::vector<MTL::HandlerFunction> completedHandlers_;
  bool hasHandlers_ = false;
  double gpuTimes_[2] = {};
  double kernelTimes_[2] = {};

  std::atomic<MTL::CommandBufferStatus> status_ = MTL::CommandBufferStatusNotEnqueued;
  std::mutex mutex_;
  std::condition_variable progressed_;
  Progress progress_ = Progress::Encoding;
  uint64_t lastSerial_ = 0;
  NS::SharedPtr<NS::Error> error_;
};

class CommandQueueImpl final : public OnDevice<MTL::CommandQueue> {
 public:
  CommandQueueImpl(Context& context, uint64_t capacity);
  ~CommandQueueImpl() override;

  MTL::CommandBuffer* commandBuffer() override;

  void append(CommandBufferImpl& buffer);
  // Submits command buffers, in order, until one is not committed or waits for an event.
  void advance();
  void freePlace() { dispatch_semaphore_signal(places_); }
  // Runs a task on the thread of this queue's handlers.
  void post(const std::function<void()>& task);
  bool hasHandlersPending() const { return handlersPending_ > 0; }
  bool isHandlerThread() const { return handlerThread_ == std::this_thread::get_id(); }

 private:
  dispatch_semaphore_t places_;
  dispatch_queue_t handlers_;
  std::atomic<size_t> handlersPending_ = 0;
  std::atomic<std::thread::id> handlerThread_;
  std::mutex mutex_;
  std::deque<NS::SharedPtr<CommandBufferImpl>> waiting_;
};

}  // namespace gnomon::metal
