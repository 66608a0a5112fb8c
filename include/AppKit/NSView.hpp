#pragma once

#include <QuartzCore/CAMetalLayer.hpp>

namespace NS {

class Window;

// The content of a window, which it fills. It shows its layer.
class View : public Referencing<View> {
 public:
  static View* alloc() { return new View; }
  View* init(CGRect frame = {});

  CGRect frame() const { return frame_; }
  CGRect bounds() const { return {{}, frame_.size}; }
  virtual void setFrameSize(CGSize size);
  Window* window() const { return window_; }
  CA::MetalLayer* layer() const { return layer_.get(); }
  void setLayer(const CA::MetalLayer* layer);

  GNOMON_PROPERTY(bool, wantsLayer, setWantsLayer, true);
  GNOMON_PROPERTY(bool, needsDisplay, setNeedsDisplay, true);

 protected:
  // Draws if a frame is due, and returns the time when the next one is.
  virtual CFTimeInterval refresh() { return HUGE_VAL; }

 private:
  friend class Application;
  friend class Window;
  void showLayer(bool shown);

  CGRect frame_{};
  Window* window_ = nullptr;
  SharedPtr<CA::MetalLayer> layer_;
};

}  // namespace NS
