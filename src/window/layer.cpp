#include "window/layer.h"

#include <fmt/core.h>

#include <AppKit/AppKit.hpp>
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "window/fail.h"
#include "window/recording.h"
#include "window/surface.h"

CFTimeInterval CACurrentMediaTime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

namespace gnomon::window {
namespace {

std::atomic<size_t> allInUse = 0;
thread_local bool inPresentedHandler = false;

// Waiting for the display, or writing a file, holds up neither the program nor the device.
dispatch_queue_t presentationQueue() {
  static const dispatch_queue_t queue = dispatch_queue_create("presentation", DISPATCH_QUEUE_SERIAL);
  return queue;
}

class Layer : public CA::MetalLayer {
 public:
  CA::MetalDrawable* nextDrawable() override;

  CGSize drawableSize() const override {
    std::unique_lock lock(mutex_);
    if (size_.width > 0 && size_.height > 0) return size_;
    lock.unlock();
    return bounds().size;
  }
  void setDrawableSize(CGSize size) override {
    const std::lock_guard lock(mutex_);
    size_ = size;
  }
  CGRect bounds() const override {
    const std::lock_guard lock(mutex_);
    return bounds_.size.width == 0 && surface_ ? CGRect{{}, surface_->size()} : bounds_;
  }
  void setBounds(CGRect bounds) override {
    const std::lock_guard lock(mutex_);
    bounds_ = bounds;
  }

  void attachToX11Window(void* display, unsigned long window) override {
    dispatch_sync(presentationQueue(), ^{
      const std::lock_guard lock(mutex_);
      surface_ = display ? std::make_unique<Surface>(metal::X11Window{display, window}) : nullptr;
    });
  }

  // On the presentation queue.
  void show(MTL::Texture* texture, bool waitForDisplay, CFTimeInterval notBefore, CFTimeInterval afterLast) try {
    if (Recording* recording = Recording::active()) return recording->add(texture);
    const double wait = std::max(notBefore, lastShown_ + afterLast) - CACurrentMediaTime();
    if (wait > 0) std::this_thread::sleep_for(std::chrono::duration<double>(wait));
    lastShown_ = CACurrentMediaTime();
    if (surface_) surface_->show(texture, waitForDisplay);
  } catch (const std::exception& error) {
    fail(fmt::format("cannot present a frame: {}", error.what()));
  }

  void recycle(const NS::SharedPtr<MTL::Texture>& texture) {
    const std::lock_guard lock(mutex_);
    spare_.insert(spare_.begin(), texture);
    --inUse_;
    --allInUse;
    recycled_.notify_all();
  }

  std::atomic<size_t> queued = 0;

 private:
  bool waitForRoom(std::unique_lock<std::mutex>& lock);
  NS::SharedPtr<MTL::Texture> takeTexture(CGSize size);

  mutable std::mutex mutex_;
  std::condition_variable recycled_;
  CGSize size_{};
  CGRect bounds_{};
  size_t inUse_ = 0;
  NS::UInteger nextId_ = 0;
  std::vector<NS::SharedPtr<MTL::Texture>> spare_;

  // Only the presentation queue changes these.
  std::unique_ptr<Surface> surface_;
  CFTimeInterval lastShown_ = 0;
};

class Drawable : public CA::MetalDrawable {
 public:
  Drawable(Layer* layer, NS::SharedPtr<MTL::Texture> texture, NS::UInteger id)
      : layer_(NS::RetainPtr(layer)), texture_(std::move(texture)), id_(id), sync_(layer->displaySyncEnabled()) {}
  ~Drawable() override {
    if (!presented_) layer_->recycle(texture_);
  }

  CA::MetalLayer* layer() const override { return layer_.get(); }
  MTL::Texture* texture() const override { return texture_.get(); }
  NS::UInteger drawableID() const override { return id_; }
  CFTimeInterval presentedTime() const override { return presentedTime_; }
  void addPresentedHandler(const MTL::DrawablePresentedHandlerFunction& function) override {
    handlers_.push_back(function);
  }
  void present() override { schedule(0, 0); }
  void presentAtTime(CFTimeInterval time) override { schedule(time, 0); }
  void presentAfterMinimumDuration(CFTimeInterval duration) override { schedule(0, duration); }

 private:
  void schedule(CFTimeInterval notBefore, CFTimeInterval afterLast) {
    if (presented_.exchange(true)) {
      fmt::print(stderr, "gnomon: present: drawable {} has been presented before. Take a new one for each frame\n",
                 id_);
      return;
    }
    // A program may return from main with frames still on their way.
    [[maybe_unused]] static const int registered = std::atexit(finishPresenting);
    retain();
    ++layer_->queued;
    dispatch_async(presentationQueue(), ^{
      const auto self = NS::TransferPtr(this);
      const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
      layer_->show(texture_.get(), sync_, notBefore, afterLast);
      presentedTime_ = CACurrentMediaTime();
      layer_->recycle(texture_);
      --layer_->queued;
      inPresentedHandler = true;
      for (const auto& handler : std::exchange(handlers_, {})) handler(this);
      inPresentedHandler = false;
    });
  }

  NS::SharedPtr<Layer> layer_;
  NS::SharedPtr<MTL::Texture> texture_;
  NS::UInteger id_;
  bool sync_;
  std::atomic<bool> presented_ = false;
  std::atomic<CFTimeInterval> presentedTime_ = 0;
  std::vector<MTL::DrawablePresentedHandlerFunction> handlers_;
};

// Unlike a Mac's, the wait does not run out while frames are on their way: a CPU device may take seconds over one.
bool Layer::waitForRoom(std::unique_lock<std::mutex>& lock) {
  const size_t most = std::clamp<size_t>(maximumDrawableCount(), 2, 3);
  while (!recycled_.wait_for(lock, std::chrono::seconds(1), [&] { return inUse_ < most; })) {
    if (queued == 0 && allowsNextDrawableTimeout()) return false;
  }
  return true;
}

NS::SharedPtr<MTL::Texture> Layer::takeTexture(CGSize size) {
  const NS::UInteger width = size.width, height = size.height;
  const MTL::TextureUsage usage = MTL::TextureUsageRenderTarget |
                                  (framebufferOnly() ? 0 : MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite);
  std::erase_if(spare_, [&](const auto& texture) {
    return texture->width() != width || texture->height() != height || texture->pixelFormat() != pixelFormat() ||
           texture->usage() != usage || texture->device() != device();
  });
  if (!spare_.empty()) {
    NS::SharedPtr<MTL::Texture> oldest = std::move(spare_.back());
    spare_.pop_back();
    return oldest;
  }
  auto* descriptor = MTL::TextureDescriptor::texture2DDescriptor(pixelFormat(), width, height, false);
  descriptor->setUsage(usage);
  auto texture = NS::TransferPtr(device()->newTexture(descriptor));
  if (texture) texture->setLabel(MTLSTR("drawable"));
  return texture;
}

CA::MetalDrawable* Layer::nextDrawable() {
  if (!isDisplayable(pixelFormat())) {
    fail(
        fmt::format("nextDrawable: a layer cannot have pixel format {}. Use BGRA8Unorm, BGRA8Unorm_sRGB, RGB10A2Unorm, "
                    "BGR10A2Unorm or RGBA16Float",
                    NS::UInteger{pixelFormat()}));
  }
  // A program with a loop of its own ends here.
  if (const Recording* recording = Recording::active();
      recording && !NS::Application::sharedApplication()->isRunning()) {
    if (recording->enough(allInUse)) finishPresenting();
    if (recording->enough()) NS::Application::sharedApplication()->terminate(nullptr);
  }
  const CGSize size = drawableSize();
  std::unique_lock lock(mutex_);
  if (!device() || !(size.width >= 1 && size.height >= 1) || !waitForRoom(lock)) return nullptr;
  NS::SharedPtr<MTL::Texture> texture = takeTexture(size);
  if (!texture) return nullptr;
  ++inUse_;
  ++allInUse;
  return (new Drawable(this, std::move(texture), nextId_++))->autorelease();
}

}  // namespace

size_t drawablesInUse() { return allInUse; }

void finishPresenting() {
  if (!inPresentedHandler)
    dispatch_sync(presentationQueue(), ^{
                  });
}

}  // namespace gnomon::window

CA::MetalLayer* CA::MetalLayer::alloc() { return new gnomon::window::Layer; }
