#pragma once

#include "MTLTypes.hpp"

namespace MTL {

class Drawable;
using DrawablePresentedHandler = void (^)(Drawable*);
using DrawablePresentedHandlerFunction = std::function<void(Drawable*)>;

// Something to show on a screen. CA::MetalDrawable implements it.
class Drawable : public NS::Referencing<Drawable> {
 public:
  // Shows what the command buffers scheduled so far draw.
  virtual void present() = 0;
  virtual void presentAtTime(CFTimeInterval time) = 0;
  virtual void presentAfterMinimumDuration(CFTimeInterval duration) = 0;
  virtual void addPresentedHandler(const DrawablePresentedHandlerFunction& function) = 0;
  void addPresentedHandler(DrawablePresentedHandler block) { addPresentedHandler(NS::detail::toFunction(block)); }
  virtual CFTimeInterval presentedTime() const = 0;
  virtual NS::UInteger drawableID() const = 0;
};

}  // namespace MTL
