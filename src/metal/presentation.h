// Shows textures in a window. This is the window library's only way into the runtime beyond the public API.
#pragma once

#include <Metal/Metal.hpp>
#include <memory>

namespace gnomon::metal {

struct X11Window {
  void* display = nullptr;
  unsigned long window = 0;
};

// Must be destroyed before its window. Failures are thrown as std::runtime_error.
class Presenter {
 public:
  virtual ~Presenter() = default;

  // Shows a colour texture, scaled to fill the window, as the command buffers scheduled so far leave it. It follows
  // the window's size by itself. Later command buffers may draw to the texture at once.
  virtual void present(MTL::Texture* texture, bool waitForDisplay) = 0;
};

std::unique_ptr<Presenter> makePresenter(MTL::Device* device, const X11Window& window);

}  // namespace gnomon::metal
