#pragma once

#include <AppKit/AppKit.hpp>
#include <QuartzCore/QuartzCore.hpp>

namespace MTK {

class View;

class ViewDelegate {
 public:
  virtual ~ViewDelegate() = default;
  virtual void drawInMTKView(View*) {}
  virtual void drawableSizeWillChange(View*, CGSize) {}
};

// Calls its delegate for each frame, and keeps the depth and multisample textures that go with the drawable.
class View : public NS::Referencing<View, NS::View> {
 public:
  static View* alloc() { return new View; }
  View* init(CGRect frame, const MTL::Device* device);

  ViewDelegate* delegate() const { return delegate_; }
  void setDelegate(const ViewDelegate* delegate) { delegate_ = const_cast<ViewDelegate*>(delegate); }
  MTL::Device* device() const { return layer()->device(); }
  void setDevice(const MTL::Device* device) { layer()->setDevice(device); }
  MTL::Device* preferredDevice() const { return MTL::CreateSystemDefaultDevice()->autorelease(); }
  MTL::PixelFormat colorPixelFormat() const { return layer()->pixelFormat(); }
  void setColorPixelFormat(MTL::PixelFormat format) { layer()->setPixelFormat(format); }
  CGColorSpaceRef colorSpace() const { return layer()->colorspace(); }
  void setColorSpace(CGColorSpaceRef space) { layer()->setColorspace(space); }
  bool framebufferOnly() const { return layer()->framebufferOnly(); }
  void setFramebufferOnly(bool only) { layer()->setFramebufferOnly(only); }

  CGSize drawableSize() const { return layer()->drawableSize(); }
  void setDrawableSize(CGSize size);
  CGSize preferredDrawableSize() const { return frame().size; }
  void setFrameSize(CGSize size) override;

  // The same drawable until the frame ends.
  CA::MetalDrawable* currentDrawable() const;
  // Autoreleased, and null when there is no drawable. It clears every attachment and keeps only the colour.
  MTL::RenderPassDescriptor* currentRenderPassDescriptor() const;
  MTL::Texture* depthStencilTexture() const;
  MTL::Texture* multisampleColorTexture() const;
  void releaseDrawables() const;
  void draw();

  GNOMON_PROPERTY(MTL::PixelFormat, depthStencilPixelFormat, setDepthStencilPixelFormat, MTL::PixelFormatInvalid);
  GNOMON_PROPERTY(MTL::TextureUsage, depthStencilAttachmentTextureUsage, setDepthStencilAttachmentTextureUsage,
                  MTL::TextureUsageRenderTarget);
  GNOMON_PROPERTY(MTL::TextureUsage, multisampleColorAttachmentTextureUsage, setMultisampleColorAttachmentTextureUsage,
                  MTL::TextureUsageRenderTarget);
  GNOMON_PROPERTY(MTL::StorageMode, depthStencilStorageMode, setDepthStencilStorageMode, MTL::StorageModePrivate);
  GNOMON_PROPERTY(NS::UInteger, sampleCount, setSampleCount, 1);
  GNOMON_PROPERTY(MTL::ClearColor, clearColor, setClearColor, {0, 0, 0, 1});
  GNOMON_PROPERTY(double, clearDepth, setClearDepth, 1);
  GNOMON_PROPERTY(uint32_t, clearStencil, setClearStencil, 0);
  GNOMON_PROPERTY(NS::Integer, preferredFramesPerSecond, setPreferredFramesPerSecond, 60);
  GNOMON_PROPERTY(bool, isPaused, setPaused, false);
  // Frames are then drawn only after setNeedsDisplay or a change of size.
  GNOMON_PROPERTY(bool, enableSetNeedsDisplay, setEnableSetNeedsDisplay, false);
  GNOMON_PROPERTY(bool, autoresizeDrawable, setAutoresizeDrawable, true);
  // No other layer shares the window, so every frame is a transaction of its own either way.
  GNOMON_PROPERTY(bool, presentsWithTransaction, setPresentsWithTransaction, false);

 protected:
  CFTimeInterval refresh() override;

 private:
  MTL::Texture* attachment(NS::SharedPtr<MTL::Texture>& kept, MTL::PixelFormat format, MTL::TextureUsage usage,
                           MTL::StorageMode storage) const;
  void announce(CGSize size);

  ViewDelegate* delegate_ = nullptr;
  CGSize announcedSize_{};
  CFTimeInterval nextFrame_ = 0;
  mutable NS::SharedPtr<CA::MetalDrawable> drawable_;
  mutable NS::SharedPtr<MTL::Texture> depthStencil_, multisampleColor_;
};

}  // namespace MTK
