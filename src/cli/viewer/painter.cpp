#include "cli/viewer/painter.h"

namespace gnomon::viewer {

void Painter::start(const Order& order, const std::function<void()>& onFinish) {
  finished_ = false;
  picture_ = std::async(std::launch::async, [this, order, onFinish] {
    // Reports a failure as well as a picture.
    const std::shared_ptr<void> report(nullptr, [&](void*) {
      finished_ = true;
      const std::function<void()> call =
          onFinish;  // NOLINT(performance-unnecessary-copy-initialization): the block's own.
      dispatch_async(dispatch_get_main_queue(), ^{
        call();
      });
    });
    return paint(order);
  });
}

Picture Painter::paint(const Order& order) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  if (order.after) order.after->waitUntilCompleted();
  renderer_.setProfiling(order.timed);
  Picture picture{.texture = NS::RetainPtr(renderer_.draw(order.camera, order.settings)), .stats = renderer_.stats()};
  if (order.withMaps) picture.maps = renderer_.shadowMaps();
  return picture;
}

}  // namespace gnomon::viewer
