#include <MetalKit/MTKView.hpp>

#include "window/recording.h"

namespace MTK {
namespace {

void prepare(MTL::RenderPassAttachmentDescriptor* attachment, MTL::Texture* texture) {
  attachment->setTexture(texture);
  attachment->setLoadAction(MTL::LoadActionClear);
}

}  // namespace

View* View::init(CGRect frame, const MTL::Device* device) {
  NS::View::init(frame);
  setLayer(NS::TransferPtr(CA::MetalLayer::alloc()).get());
  layer()->setDrawableSize(frame.size);
  setDevice(device);
  return this;
}

void View::announce(CGSize size) {
  if (!delegate_ || CGSizeEqualToSize(size, announcedSize_)) return;
  announcedSize_ = size;
  delegate_->drawableSizeWillChange(this, size);
}

void View::setDrawableSize(CGSize size) {
  size = {std::floor(size.width), std::floor(size.height)};
  if (CGSizeEqualToSize(size, drawableSize())) return;
  announce(size);
  layer()->setDrawableSize(size);
  drawable_.reset();
}

void View::setFrameSize(CGSize size) {
  if (autoresizeDrawable()) setDrawableSize(size);
  NS::View::setFrameSize(size);
}

CA::MetalDrawable* View::currentDrawable() const {
  if (!drawable_) drawable_ = NS::RetainPtr(layer()->nextDrawable());
  return drawable_.get();
}

MTL::Texture* View::attachment(NS::SharedPtr<MTL::Texture>& kept, MTL::PixelFormat format, MTL::TextureUsage usage,
                               MTL::StorageMode storage) const {
  const NS::UInteger width = drawableSize().width, height = drawableSize().height;
  if (format == MTL::PixelFormatInvalid || !device() || width == 0 || height == 0) return nullptr;
  if (!kept || kept->width() != width || kept->height() != height || kept->pixelFormat() != format ||
      kept->sampleCount() != sampleCount() || kept->usage() != usage || kept->device() != device()) {
    auto* descriptor = MTL::TextureDescriptor::texture2DDescriptor(format, width, height, false);
    if (sampleCount() > 1) descriptor->setTextureType(MTL::TextureType2DMultisample);
    descriptor->setSampleCount(sampleCount());
    descriptor->setUsage(usage);
    descriptor->setStorageMode(storage);
    kept = NS::TransferPtr(device()->newTexture(descriptor));
  }
  return kept.get();
}

MTL::Texture* View::depthStencilTexture() const {
  return attachment(depthStencil_, depthStencilPixelFormat(), depthStencilAttachmentTextureUsage(),
                    depthStencilStorageMode());
}

MTL::Texture* View::multisampleColorTexture() const {
  if (sampleCount() <= 1) return nullptr;
  return attachment(multisampleColor_, colorPixelFormat(), multisampleColorAttachmentTextureUsage(),
                    MTL::StorageModePrivate);
}

void View::releaseDrawables() const {
  depthStencil_.reset();
  multisampleColor_.reset();
}

MTL::RenderPassDescriptor* View::currentRenderPassDescriptor() const {
  if (!currentDrawable()) return nullptr;
  MTL::RenderPassDescriptor* pass = MTL::RenderPassDescriptor::renderPassDescriptor();
  MTL::RenderPassColorAttachmentDescriptor* color = pass->colorAttachments()->object(0);
  prepare(color, drawable_->texture());
  color->setClearColor(clearColor());
  if (sampleCount() > 1) {
    color->setTexture(multisampleColorTexture());
    color->setResolveTexture(drawable_->texture());
    color->setStoreAction(MTL::StoreActionMultisampleResolve);
  }

  const MTL::PixelFormat format = depthStencilPixelFormat();
  if (format != MTL::PixelFormatInvalid && format != MTL::PixelFormatStencil8) {
    prepare(pass->depthAttachment(), depthStencilTexture());
    pass->depthAttachment()->setClearDepth(clearDepth());
  }
  if (format == MTL::PixelFormatStencil8 || format == MTL::PixelFormatDepth24Unorm_Stencil8 ||
      format == MTL::PixelFormatDepth32Float_Stencil8) {
    prepare(pass->stencilAttachment(), depthStencilTexture());
    pass->stencilAttachment()->setClearStencil(clearStencil());
  }
  return pass;
}

void View::draw() {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  setNeedsDisplay(false);
  announce(drawableSize());
  if (delegate_) delegate_->drawInMTKView(this);
  drawable_.reset();
}

CFTimeInterval View::refresh() {
  const bool recording = gnomon::window::Recording::active();
  if (!delegate_ || (enableSetNeedsDisplay() ? !needsDisplay() && !recording : isPaused())) return HUGE_VAL;
  const CFTimeInterval now = CACurrentMediaTime();
  if (now < nextFrame_) return nextFrame_;
  // A late frame is not made up for.
  const bool paced = !recording && preferredFramesPerSecond() > 0;
  nextFrame_ = paced ? std::max(now, nextFrame_ + 1.0 / preferredFramesPerSecond()) : now;
  draw();
  return nextFrame_;
}

}  // namespace MTK
