#include <AppKit/AppKit.hpp>

#include "window/native_window.h"
#include "window/recording.h"

namespace NS {

View* View::init(CGRect frame) {
  frame_ = frame;
  return this;
}

void View::setFrameSize(CGSize size) {
  frame_.size = size;
  if (layer_) layer_->setBounds(bounds());
  setNeedsDisplay(true);
}

void View::setLayer(const CA::MetalLayer* layer) {
  showLayer(false);
  layer_ = detail::hold(layer);
  if (layer_) layer_->setBounds(bounds());
  showLayer(true);
}

void View::showLayer(bool shown) {
  if (!layer_ || !window_ || !window_->native_) return;
  const auto target = shown ? window_->native_->handle() : gnomon::metal::X11Window{};
  layer_->attachToX11Window(target.display, target.window);
}

Window::Window() = default;

Window::~Window() { setContentView(nullptr); }

Window* Window::init(CGRect contentRect, WindowStyleMask styleMask, BackingStoreType, bool) {
  frame_ = contentRect;
  style_ = styleMask;
  setContentView(TransferPtr(View::alloc()).get());
  return this;
}

void Window::setContentView(const View* view) {
  SharedPtr<View> next = detail::hold(view);
  if (next && next->window_ && next->window_ != this) next->window_->setContentView(nullptr);
  if (view_) {
    view_->showLayer(false);
    view_->window_ = nullptr;
  }
  view_ = std::move(next);
  if (!view_) return;
  view_->window_ = this;
  view_->frame_.origin = {};
  view_->setFrameSize(frame_.size);
  view_->showLayer(true);
}

void Window::setTitle(const String* title) {
  title_ = detail::hold(title);
  if (native_) native_->setTitle(title_ ? title_->utf8String() : "");
}

void Window::setContentSize(CGSize size) {
  if (native_) native_->setSize(size);
  resized(size);
}

void Window::resized(CGSize size) {
  if (CGSizeEqualToSize(size, frame_.size)) return;
  frame_.size = size;
  if (view_) view_->setFrameSize(size);
}

void Window::center() {
  centred_ = true;
  if (native_) native_->centre();
}

void Window::makeKeyAndOrderFront(const Object*) {
  if (!std::exchange(visible_, true)) Application::sharedApplication()->windows_.push_back(RetainPtr(this));
  if (gnomon::window::Recording::active()) return;
  if (!native_) {
    native_ = std::make_unique<gnomon::window::NativeWindow>(frame_.size, style_);
    setTitle(title());
    if (centred_) center();
    if (view_) view_->showLayer(true);
  }
  native_->show();
}

void Window::close() {
  if (!std::exchange(visible_, false)) return;
  if (view_) view_->showLayer(false);
  native_.reset();
  const SharedPtr<Window> self = RetainPtr(this);
  Application* application = Application::sharedApplication();
  std::erase(application->windows_, self);
  application->lastWindowClosed_ = application->windows_.empty();
}

void Window::handleInput() {
  if (!native_) return;
  if (native_->takeDamage() && view_) view_->setNeedsDisplay(true);
  const bool closing = native_->closeRequested();
  // Any of the program's handlers may close the window.
  const auto events = native_->takeEvents();
  resized(native_->size());
  for (const SharedPtr<Event>& event : events) {
    event->setWindow(this);
    if (visible_) Application::sharedApplication()->sendEvent(event.get());
  }
  if (closing) close();
}

}  // namespace NS
