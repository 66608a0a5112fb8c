#pragma once

#include <CoreGraphics/CoreGraphics.h>

#include <Metal/Metal.hpp>

// Seconds on the monotonic clock.
extern "C" CFTimeInterval CACurrentMediaTime();

namespace CA {

class MetalLayer;

class MetalDrawable : public NS::Referencing<MetalDrawable, MTL::Drawable> {
 public:
  virtual MetalLayer* layer() const = 0;
  virtual MTL::Texture* texture() const = 0;
};

// Hands out textures to draw to, and shows them in the window of its view.
class MetalLayer : public NS::Referencing<MetalLayer> {
 public:
  static MetalLayer* alloc();
  MetalLayer* init() { return this; }
  static MetalLayer* layer() { return alloc()->autorelease(); }

  // Autoreleased. Waits while every drawable is in use. Null without a device or a size, or when the program has
  // held on to all of them, with none presented, for a second.
  virtual MetalDrawable* nextDrawable() = 0;

  // Until it is set, the size of the view.
  virtual CGSize drawableSize() const = 0;
  virtual void setDrawableSize(CGSize size) = 0;
  virtual CGRect bounds() const = 0;
  virtual void setBounds(CGRect bounds) = 0;
  CGRect frame() const { return bounds(); }
  void setFrame(CGRect frame) { setBounds(frame); }
  CGFloat contentsScale() const { return 1; }

  // Not in metal-cpp: shows the layer in a window from another library, such as SDL or GLFW. Until they are set,
  // the bounds are that window's. A null display detaches the layer.
  virtual void attachToX11Window(void* display, unsigned long window) = 0;

  GNOMON_OBJECT_PROPERTY(MTL::Device, device, setDevice);
  GNOMON_PROPERTY(MTL::PixelFormat, pixelFormat, setPixelFormat, MTL::PixelFormatBGRA8Unorm);
  GNOMON_PROPERTY(CGColorSpaceRef, colorspace, setColorspace, nullptr);
  GNOMON_PROPERTY(bool, framebufferOnly, setFramebufferOnly, true);
  GNOMON_PROPERTY(bool, displaySyncEnabled, setDisplaySyncEnabled, true);
  GNOMON_PROPERTY(bool, allowsNextDrawableTimeout, setAllowsNextDrawableTimeout, true);
  GNOMON_PROPERTY(NS::UInteger, maximumDrawableCount, setMaximumDrawableCount, 3);
};

}  // namespace CA
