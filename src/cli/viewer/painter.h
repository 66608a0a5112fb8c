// Draws pictures on another thread, so that the window answers however long one takes.
#pragma once

#include <Metal/Metal.hpp>
#include <future>

#include "gnomon/renderer.h"

namespace gnomon::viewer {

struct Picture {
  NS::SharedPtr<MTL::Texture> texture;
  FrameStats stats;
  Image maps;
};

struct Order {
  Camera camera;
  RenderSettings settings;
  bool timed = false;
  bool withMaps = false;
  // The last work to read an earlier picture, whose texture the renderer may use again.
  NS::SharedPtr<MTL::CommandBuffer> after;
};

// While it is busy, the renderer is the painter's alone.
class Painter {
 public:
  explicit Painter(Renderer& renderer) : renderer_(renderer) {}

  bool busy() const { return picture_.valid(); }
  bool finished() const { return busy() && finished_; }
  // `onFinish` runs on the main queue.
  void start(const Order& order, const std::function<void()>& onFinish);
  // Waits, and throws what drawing threw.
  Picture take() { return picture_.get(); }

 private:
  Picture paint(const Order& order);

  Renderer& renderer_;
  std::atomic<bool> finished_ = false;
  std::future<Picture> picture_;
};

}  // namespace gnomon::viewer
