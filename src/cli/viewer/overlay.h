// Dear ImGui, drawn with Metal. An ImTextureID is an MTL::Texture*.
#pragma once

#include <Metal/Metal.hpp>
#include <array>

#include "gnomon/image.h"

namespace gnomon::viewer {

// Owns the ImGui context. Functions throw gnomon::Error.
class Overlay {
 public:
  explicit Overlay(MTL::Device* device);
  ~Overlay();
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  // Ends ImGui's frame, then draws and presents it. Waits only while three earlier frames are in flight.
  void present(MTL::RenderPassDescriptor* pass, MTL::Drawable* drawable);
  // Null before the first frame.
  NS::SharedPtr<MTL::CommandBuffer> lastCommands() const {
    return frames_[(frameCount_ + kFramesInFlight - 1) % kFramesInFlight].commands;
  }
  // With mipmaps, from one grey channel or four.
  NS::SharedPtr<MTL::Texture> upload(const Image& image);

 private:
  static constexpr size_t kFramesInFlight = 3;

  struct Frame {
    NS::SharedPtr<MTL::Buffer> triangles;
    NS::SharedPtr<MTL::CommandBuffer> commands;
  };

  void encode(MTL::RenderCommandEncoder* encoder, MTL::Buffer* triangles);

  NS::SharedPtr<MTL::CommandQueue> queue_;
  NS::SharedPtr<MTL::RenderPipelineState> pipeline_;
  NS::SharedPtr<MTL::Texture> font_;
  std::array<Frame, kFramesInFlight> frames_;
  size_t frameCount_ = 0;
};

}  // namespace gnomon::viewer
