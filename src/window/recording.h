// Running with no display: GNOMON_FRAMES presented frames go to the files that GNOMON_FRAME_FILE names.
#pragma once

#include <Metal/Metal.hpp>
#include <atomic>
#include <string>

namespace gnomon::window {

class Recording {
 public:
  // Null unless GNOMON_FRAMES is set.
  static Recording* active();

  // Whether a program that presents `pending` more frames has drawn enough.
  bool enough(size_t pending = 0) const { return presented_ + pending >= wanted_; }
  size_t presented() const { return presented_; }
  // From one thread at a time. Throws when the frame cannot be saved.
  void add(MTL::Texture* frame);

 private:
  explicit Recording(const std::string& count);

  size_t wanted_ = 0;
  std::string pattern_ = "frame-####.png";
  std::atomic<size_t> presented_ = 0;
};

// Whether a layer can have this format.
bool isDisplayable(MTL::PixelFormat format);

}  // namespace gnomon::window
