#include "window/surface.h"

#include <X11/Xlib.h>
#include <xcb/xcb.h>

#include "window/fail.h"

namespace gnomon::window {

Surface::Surface(const metal::X11Window& window) : window_(window.window) {
  auto* owner = static_cast<Display*>(window.display);
  XSync(owner, False);  // The window may still be a request in its owner's buffer.
  Display* display = XOpenDisplay(XDisplayString(owner));
  if (!display) fail(std::string("cannot connect to the display ") + XDisplayString(owner));
  display_.reset(display, XCloseDisplay);
  queries_.reset(xcb_connect(XDisplayString(owner), nullptr), xcb_disconnect);
}

CGSize Surface::size() const {
  xcb_generic_error_t* error = nullptr;
  const std::shared_ptr<xcb_get_geometry_reply_t> reply(
      xcb_get_geometry_reply(queries_.get(), xcb_get_geometry(queries_.get(), window_), &error), std::free);
  std::free(error);
  return reply ? CGSizeMake(reply->width, reply->height) : CGSizeZero;
}

void Surface::show(MTL::Texture* texture, bool waitForDisplay) try {
  if (!presenter_) presenter_ = metal::makePresenter(texture->device(), {display_.get(), window_});
  presenter_->present(texture, waitForDisplay);
} catch (const std::runtime_error&) {
  if (size().width > 0) throw;
}

}  // namespace gnomon::window
