// Encodes a sequence of passes. Bindings last across encoders, so each resource is bound once.
#pragma once

#include <array>
#include <vector>

#include "gnomon/renderer.h"
#include "render/pipelines.h"
#include "render/shaders/types.h"

namespace gnomon::render {

// Whether a dispatch waits for the results of the one before.
enum class Order : uint8_t { After, Alongside };

struct Attachment {
  MTL::Texture* texture = nullptr;
  MTL::LoadAction load = MTL::LoadActionClear;  // To zero.
};

class Commands {
 public:
  // With `times`, each pass runs alone and adds its device time there.
  Commands(const Gpu& gpu, Pipelines& pipelines, std::vector<PassTime>* times = nullptr);
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;
  ~Commands();

  void beginPass(const char* name);
  // The gpu::Feature bits of later dispatches and draws.
  uint32_t features = 0;

  void bind(uint32_t slot, const Ref<MTL::Buffer>& buffer, size_t offset = 0);
  void bindTexture(uint32_t slot, MTL::Texture* texture);
  void bindSampler(uint32_t slot, MTL::SamplerState* sampler);
  // Declares what the next dispatch reads through an argument buffer. The list must last until then.
  void read(std::span<const MTL::Resource* const> resources) { indirect_ = resources; }

  // Binds a copy.
  template <class T>
  void bindValues(uint32_t slot, std::span<const T> values) {
    bindBytes(slot, std::as_bytes(values));
  }
  template <class T>
  void bindValue(uint32_t slot, const T& value) {
    bindValues(slot, std::span(&value, 1));
  }

  void dispatch(Kernel kernel, MTL::Size threadgroups);
  // One threadgroup for each item, on the grid that workItem() reads.
  void dispatchItems(Kernel kernel, size_t count);
  // The same, for the gpu::WorkList at this offset.
  void dispatchList(Kernel kernel, const Ref<MTL::Buffer>& buffer, size_t offset, Order order = Order::After);

  MTL::BlitCommandEncoder* blit();
  void clear(const Ref<MTL::Buffer>& buffer, size_t bytes, size_t offset = 0);
  void copy(const Ref<MTL::Buffer>& from, const Ref<MTL::Buffer>& to, size_t bytes);

  MTL::RenderCommandEncoder* beginRendering(Attachment color, Attachment depth);
  // Applies the program and the bindings. The caller then draws.
  MTL::RenderCommandEncoder* prepareDraw(Program program, uint32_t programFeatures);

  // Lets the device start on what is encoded so far.
  Ref<MTL::CommandBuffer> submit();
  // Waits for all of it.
  void finish();

 private:
  struct BufferBinding {
    Ref<MTL::Buffer> buffer;  // Null for bytes.
    size_t offset = 0;
    std::vector<std::byte> bytes;
  };

  void bindBytes(uint32_t slot, std::span<const std::byte> bytes);
  MTL::CommandBuffer* commandBuffer();
  MTL::ComputeCommandEncoder* prepareDispatch(Kernel kernel, Order order);
  void endEncoder();
  template <class Stage>
  void applyChanges(Stage stage) const;

  AutoreleaseScope scope_;
  const Gpu& gpu_;
  Pipelines& pipelines_;
  std::vector<PassTime>* times_;
  const char* pass_ = "";
  MTL::CommandBuffer* commandBuffer_ = nullptr;
  std::vector<Ref<MTL::CommandBuffer>> submitted_;
  MTL::BlitCommandEncoder* blit_ = nullptr;
  MTL::ComputeCommandEncoder* compute_ = nullptr;
  MTL::RenderCommandEncoder* render_ = nullptr;

  std::array<BufferBinding, gpu::kBufferSlots> buffers_;
  std::array<MTL::Texture*, gpu::kTextureSlots> textures_{};
  std::array<MTL::SamplerState*, gpu::kTextureRoles> samplers_{};
  std::span<const MTL::Resource* const> indirect_;
  // One bit for each slot that the open encoder has yet to see.
  struct Changes {
    uint32_t buffers = 0, textures = 0, samplers = 0;
  } changes_;
};

// Throws if the command buffer failed.
void waitFor(MTL::CommandBuffer* commandBuffer);

}  // namespace gnomon::render
