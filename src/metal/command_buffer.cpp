#include "metal/command_buffer.h"

#include <algorithm>

#include "metal/capture.h"

const NS::ErrorDomain MTL::CommandBufferErrorDomain = MTLSTR("MTLCommandBufferErrorDomain");

namespace gnomon::metal {
namespace {

MTL::CommandBufferError errorCodeFor(Rule rule) {
  if (rule == Rule::OutOfMemory) return MTL::CommandBufferErrorOutOfMemory;
  if (rule == Rule::DeviceLost) return MTL::CommandBufferErrorDeviceRemoved;
  return rule == Rule::DriverFailure ? MTL::CommandBufferErrorInternal : MTL::CommandBufferErrorInvalidResource;
}

NS::SharedPtr<EventImpl> hold(const MTL::Event* event) {
  return NS::detail::hold(static_cast<const EventImpl*>(required(event, "the event")));
}

}  // namespace

Recording::Recording(CommandBufferImpl& owner, const char* call, const char* kind,
                     const std::optional<RecorderPart>& part)
    : owner_(NS::RetainPtr(&owner)), kind_(kind), checksWrites_(owner.context_.checksWritesInFlight) {
  if (part) {
    part_ = *part;
    recorder = part_.get();
    if (recorder) ++owner.openParts_;
    return;
  }
  owner.encode(call, [&] {
    owner.requireIdle();
    recorder = &owner.recorder();
    owner.openEncoder_ = this;
  });
}

Recording::~Recording() {
  if (!recorder) return;
  owner_->isBroken_ = true;
  report({"release", owner_.get()}, Failure(Rule::EncoderOpen, {}));
  abandon();
}

void Recording::abandon() {
  if (!std::exchange(recorder, nullptr)) return;
  if (std::exchange(part_, nullptr)) {
    --owner_->openParts_;
  } else {
    owner_->openEncoder_ = nullptr;
  }
}

void Recording::end(const NS::String* label) {
  if (recorder && !part_ && isCapturing())
    owner_->trace_ += fmt::format("  {} '{}'\n", kind_, label ? label->utf8String() : "");
  abandon();
  ended_ = true;
}

void Recording::report(const Site& site, const Failure& failure) const { owner_->report(site, failure); }

void Recording::reportIdle(const Site& site) const {
  if (ended_) report(site, Failure(Rule::EncoderEnded, {}));
}

void Recording::watch(const BufferImpl& buffer, uint64_t offset, uint64_t size) {
  const std::lock_guard lock(owner_->mutex_);
  if (!buffer.isPrivate()) owner_->watched_.push_back({&buffer, offset, std::min(size, buffer.length() - offset)});
}

CommandBufferImpl::CommandBufferImpl(Context& context, CommandQueueImpl& queue)
    : OnDevice(context), queue_(NS::RetainPtr(&queue)) {}

CommandBufferImpl::~CommandBufferImpl() {
  if (!isFinished()) queue_->freePlace();
}

MTL::CommandQueue* CommandBufferImpl::commandQueue() const { return queue_.get(); }

template <class Body>
void CommandBufferImpl::encode(const char* call, const Body& body) {
  try {
    if (status_ >= MTL::CommandBufferStatusCommitted) fail(Rule::AlreadyCommitted);
    body();
  } catch (const Failure& failure) {
    report({call, this}, failure);
  }
}

void CommandBufferImpl::report(const Site& site, const Failure& failure) {
  print("error", site, failure);
  const std::lock_guard lock(mutex_);
  if (error_ || isFinished() || failure.rule == Rule::AlreadyCommitted) return;
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  error_ = NS::RetainPtr(
      NS::detail::makeError(MTL::CommandBufferErrorDomain, errorCodeFor(failure.rule), explain(site, failure)));
}

void CommandBufferImpl::requireIdle() const {
  if (openEncoder_) fail(Rule::EncoderOpen);
}

Recorder& CommandBufferImpl::recorder() {
  if (recorder_) return *recorder_;
  Context::RecorderLease recorder = context_.leaseRecorder();
  if (context_.adapter.hasTimestamps) recorder->startTiming();
  recorder_ = std::move(recorder);
  return *recorder_;
}

MTL::RenderCommandEncoder* CommandBufferImpl::renderCommandEncoder(const MTL::RenderPassDescriptor* descriptor) {
  return newRenderEncoder(context_, *this, descriptor)->autorelease();
}

MTL::ParallelRenderCommandEncoder* CommandBufferImpl::parallelRenderCommandEncoder(
    const MTL::RenderPassDescriptor* descriptor) {
  return newParallelEncoder(context_, *this, descriptor)->autorelease();
}

MTL::ComputeCommandEncoder* CommandBufferImpl::computeCommandEncoder(MTL::DispatchType type) {
  return newComputeEncoder(context_, *this, type)->autorelease();
}

MTL::BlitCommandEncoder* CommandBufferImpl::blitCommandEncoder() {
  return newBlitEncoder(context_, *this)->autorelease();
}

void CommandBufferImpl::closeSegment() {
  if (!recorder_) return;
  barrierForHost(recorder_->commands());
  segments_.back().commands = recorder_->takeCommands();
}

void CommandBufferImpl::encodeWait(const MTL::Event* event, uint64_t value) {
  encode("encodeWait", [&] {
    requireIdle();
    EventValue wait{hold(event), value};
    closeSegment();
    segments_.push_back({.wait = std::move(wait)});
  });
}

void CommandBufferImpl::encodeSignalEvent(const MTL::Event* event, uint64_t value) {
  encode("encodeSignalEvent", [&] {
    requireIdle();
    segments_.back().signal = {hold(event), value};
    closeSegment();
    segments_.emplace_back();
  });
}

void CommandBufferImpl::addPresentation(const char* call, const MTL::Drawable* drawable,
                                        std::function<void(MTL::Drawable*)> present) {
  encode(call, [&] {
    presentations_.emplace_back([held = NS::detail::hold(required(drawable, "the drawable")),
                                 present = std::move(present)] { present(held.get()); });
  });
}

void CommandBufferImpl::presentDrawable(const MTL::Drawable* drawable) {
  addPresentation("presentDrawable", drawable, &MTL::Drawable::present);
}

void CommandBufferImpl::presentDrawableAtTime(const MTL::Drawable* drawable, CFTimeInterval time) {
  addPresentation("presentDrawableAtTime", drawable, [=](MTL::Drawable* held) { held->presentAtTime(time); });
}

void CommandBufferImpl::presentDrawableAfterMinimumDuration(const MTL::Drawable* drawable, CFTimeInterval duration) {
  addPresentation("presentDrawableAfterMinimumDuration", drawable,
                  [=](MTL::Drawable* held) { held->presentAfterMinimumDuration(duration); });
}

void CommandBufferImpl::presentDrawables() {
  for (const auto& present : std::exchange(presentations_, {})) present();
}

void CommandBufferImpl::addScheduledHandler(const MTL::HandlerFunction& function) {
  encode("addScheduledHandler", [&] {
    if (!function) fail(Rule::NullArgument, "the handler");
    scheduledHandlers_.push_back(function);
  });
}

void CommandBufferImpl::addCompletedHandler(const MTL::HandlerFunction& function) {
  encode("addCompletedHandler", [&] {
    if (!function) fail(Rule::NullArgument, "the handler");
    completedHandlers_.push_back(function);
  });
}

void CommandBufferImpl::enqueue() {
  if (status_ != MTL::CommandBufferStatusNotEnqueued) return;
  status_ = MTL::CommandBufferStatusEnqueued;
  queue_->append(*this);
}

void CommandBufferImpl::finishRecording() {
  const bool wasBroken = isBroken_.exchange(true);
  if (openEncoder_) {
    openEncoder_->abandon();
    fail(Rule::EncoderOpen);
  }
  if (wasBroken) return;
  if (isTimed()) recorder_->stopTiming();
  closeSegment();
  isBroken_ = false;
}

void CommandBufferImpl::commit() {
  const bool isFirstCommit = status_ < MTL::CommandBufferStatusCommitted;
  encode("commit", [&] { finishRecording(); });
  if (!isFirstCommit) return;
  kernelTimes_[0] = hostTime();
  if (error_) watched_.clear();  // Commands that were dropped no longer keep their buffers.
  for (WatchedRange& range : watched_) range.hash = range.currentHash();
  if (isCapturing()) capture(fmt::format("command buffer '{}'\n{}", label() ? label()->utf8String() : "", trace_));
  hasHandlers_ = !scheduledHandlers_.empty() || !completedHandlers_.empty();
  enqueue();
  const NS::SharedPtr<CommandQueueImpl> queue = queue_;  // A handler may release this object from here on.
  status_ = MTL::CommandBufferStatusCommitted;
  queue->advance();
}

bool CommandBufferImpl::submitReady() {
  if (status_ != MTL::CommandBufferStatusCommitted) return false;
  for (; segmentsSubmitted_ < segments_.size(); ++segmentsSubmitted_) {
    Segment& segment = segments_[segmentsSubmitted_];
    if (const EventValue wait = std::exchange(segment.wait, {}); wait.event) {
      isHeld_ = true;
      const auto wake = [self = NS::RetainPtr(this)] {
        self->isHeld_ = false;
        self->queue_->advance();
      };
      if (!wait.event->wakeAt(wait.value, wake)) isHeld_ = false;
    }
    if (isHeld_) return false;
    submit(segment, segmentsSubmitted_ + 1 == segments_.size());
  }
  return true;
}

void CommandBufferImpl::submit(Segment& segment, bool isLast) {
  if (!isLast && segment.commands.empty() && !segment.signal.event) return;
  const Timeline::Completion completion = [self = NS::RetainPtr(this), signal = segment.signal,
                                           isLast](VkResult result) {
    try {
      check(result, "the command buffer");
    } catch (const Failure& failure) {
      self->report({"commit", self.get()}, failure);
    }
    if (signal.event) signal.event->setSignaledValue(std::max(signal.value, signal.event->signaledValue()));
    if (isLast) self->finish();
  };

  try {
    // The lock keeps finish() back until the scheduled handlers are on their way.
    const std::lock_guard lock(mutex_);
    const uint64_t serial = context_.submit(isBroken_ ? std::span<VkCommandBuffer>() : segment.commands, completion);
    if (!isLast) return;
    lastSerial_ = serial;
    kernelTimes_[1] = hostTime();
    status_ = MTL::CommandBufferStatusScheduled;
    if (scheduledHandlers_.empty()) progress_ = Progress::Scheduled;
    if (!scheduledHandlers_.empty()) runHandlers(scheduledHandlers_, Progress::Scheduled);
    progressed_.notify_all();
  } catch (const Failure& failure) {
    isBroken_ = true;
    report({"commit", this}, failure);
    queue_->post([completion] { completion(VK_SUCCESS); });
  }
}

void CommandBufferImpl::finish() {
  for (const WatchedRange& range : std::exchange(watched_, {})) {
    if (range.buffer->writtenByGpu || range.currentHash() == range.hash) continue;
    warn({"commit", this}, Rule::WriteInFlight, range.offset, range.offset + range.size - 1,
         describe("buffer", range.buffer));
  }
  {
    const std::lock_guard lock(mutex_);
    gpuTimes_[0] = gpuTimes_[1] = hostTime();
    if (isTimed() && !isBroken_) {
      for (size_t i = 0; i < 2; ++i) gpuTimes_[i] = context_.toHostTime(recorder_->ticks()[i]);
    }
    status_ = error_ ? MTL::CommandBufferStatusError : MTL::CommandBufferStatusCompleted;
    progressed_.notify_all();
  }
  queue_->freePlace();
  if (hasHandlers_ || queue_->hasHandlersPending()) {
    runHandlers(completedHandlers_, Progress::Done);
  } else {
    reach(Progress::Done);
  }
}

void CommandBufferImpl::runHandlers(std::vector<MTL::HandlerFunction>& handlers, Progress reached) {
  queue_->post([self = NS::RetainPtr(this), &handlers, reached] {
    for (const MTL::HandlerFunction& handler : std::exchange(handlers, {})) handler(self.get());
    self->reach(reached);
  });
}

void CommandBufferImpl::reach(Progress progress) {
  if (progress == Progress::Done) recorder_.reset();
  const std::lock_guard lock(mutex_);
  progress_ = progress;
  progressed_.notify_all();
}

bool CommandBufferImpl::requireCommitted(const char* call) {
  // An enqueued command buffer may be another thread's to commit.
  if (status_ == MTL::CommandBufferStatusNotEnqueued) print("error", {call, this}, Failure(Rule::NotCommitted, {}));
  return status_ != MTL::CommandBufferStatusNotEnqueued;
}

void CommandBufferImpl::waitUntilScheduled() {
  if (!requireCommitted("waitUntilScheduled")) return;
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return progress_ >= Progress::Scheduled; });
}

void CommandBufferImpl::waitUntilCompleted() {
  if (!requireCommitted("waitUntilCompleted")) return;
  std::unique_lock lock(mutex_);
  if (const uint64_t serial = lastSerial_; serial != 0 && !isFinished()) {
    lock.unlock();
    context_.timeline.wait(serial);
    lock.lock();
  }
  // A handler that waits for its own command buffer, or a later one, cannot wait for handlers too.
  progressed_.wait(lock, [&] { return progress_ == Progress::Done || (isFinished() && queue_->isHandlerThread()); });
}

CommandQueueImpl::CommandQueueImpl(Context& context, uint64_t capacity)
    : OnDevice(context),
      places_(dispatch_semaphore_create(static_cast<intptr_t>(std::clamp<uint64_t>(capacity, 1, INT32_MAX)))),
      handlers_(dispatch_queue_create("handlers", DISPATCH_QUEUE_SERIAL)) {}

CommandQueueImpl::~CommandQueueImpl() {
  dispatch_release(places_);
  dispatch_release(handlers_);
}

MTL::CommandBuffer* CommandQueueImpl::commandBuffer() {
  dispatch_semaphore_wait(places_, DISPATCH_TIME_FOREVER);
  return (new CommandBufferImpl(context_, *this))->autorelease();
}

void CommandQueueImpl::append(CommandBufferImpl& buffer) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(NS::RetainPtr(&buffer));
}

void CommandQueueImpl::advance() {
  std::vector<NS::SharedPtr<CommandBufferImpl>> submitted;
  {
    const std::lock_guard lock(mutex_);
    while (!waiting_.empty() && waiting_.front()->submitReady()) {
      submitted.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
    }
  }
  for (const auto& buffer : submitted) buffer->presentDrawables();
}

void CommandQueueImpl::post(const std::function<void()>& task) {
  ++handlersPending_;
  const std::function<void()> counted = [queue = NS::RetainPtr(this), task] {
    queue->handlerThread_ = std::this_thread::get_id();
    task();
    queue->handlerThread_ = std::thread::id();
    --queue->handlersPending_;
  };
  dispatch_async(handlers_, ^{
    counted();
  });
}

}  // namespace gnomon::metal
