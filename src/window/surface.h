// An X11 window as a place to show textures.
#pragma once

#include <CoreGraphics/CGGeometry.h>

#include "metal/presentation.h"

struct xcb_connection_t;

namespace gnomon::window {

// It has connections of its own, so the window's owner may destroy the window or close its display at any time.
class Surface {
 public:
  explicit Surface(const metal::X11Window& window);

  // Zero once the window is gone. From any thread.
  CGSize size() const;
  // From one thread at a time. Throws std::runtime_error, unless the window is gone.
  void show(MTL::Texture* texture, bool waitForDisplay);

 private:
  unsigned long window_;
  std::shared_ptr<void> display_;
  std::shared_ptr<xcb_connection_t> queries_;  // Xlib would end the process over a window that is gone.
  std::unique_ptr<metal::Presenter> presenter_;
};

}  // namespace gnomon::window
