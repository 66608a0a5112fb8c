// An encoder's link to its command buffer.
#pragma once

#include "metal/buffer.h"

namespace gnomon::metal {

class CommandBufferImpl;

// Shared, because a part and its parallel encoder can each outlive the other.
using RecorderPart = std::shared_ptr<Recorder>;

class Recording {
 public:
  // Opens the command buffer's one encoder. If that fails, it is reported, and the encoder ignores its calls.
  // A part of a parallel encoder instead records on its own recorder, or on none if that encoder is not open.
  Recording(CommandBufferImpl& owner, const char* call, const char* kind, const std::optional<RecorderPart>& part);
  Recording(const Recording&) = delete;
  ~Recording();

  void end(const NS::String* label);
  // Ends an encoder that could not begin.
  void abandon();
  // Prints the failure and makes it the command buffer's error.
  void report(const Site& site, const Failure& failure) const;
  // For a call made while there is no recorder.
  void reportIdle(const Site& site) const;

  CommandBufferImpl& owner() const { return *owner_.get(); }

  // These serve GNOMON_CHECK_WRITES.
  void noteRead(const BufferImpl& buffer, uint64_t offset, uint64_t size) {
    if (checksWrites_) watch(buffer, offset, size);
  }
  void noteWrite(const BufferImpl& buffer) const {
    if (checksWrites_) buffer.writtenByGpu = true;
  }

  Recorder* recorder = nullptr;  // Null unless the encoder is open.
  bool isInsideRenderPass = false;

 private:
  void watch(const BufferImpl& buffer, uint64_t offset, uint64_t size);

  NS::SharedPtr<CommandBufferImpl> owner_;
  RecorderPart part_;
  const char* kind_;
  bool checksWrites_;
  bool ended_ = false;
};

template <class Interface>
class Encoder : public OnDevice<Interface> {
 protected:
  Encoder(Context& context, CommandBufferImpl& owner, const char* call, const char* kind,
          const std::optional<RecorderPart>& part = {})
      : OnDevice<Interface>(context), recording_(owner, call, kind, part), call_(call) {}

  // Runs the rest of the call that made the encoder. If that fails, the encoder ignores its calls.
  template <class Body>
  void start(const Body& body) {
    bool started = false;
    encode(call_, [&] {
      body();
      started = true;
    });
    if (!started) recording_.abandon();
  }

  // Records a draw or a dispatch. Metal lets the draws of a pass, and the dispatches of a concurrent encoder, touch one
  // buffer with no barrier, and the validation layers cannot tell that from a hazard.
  template <class Command>
  void launch(bool isUnordered, const Command& command) const {
    if (!isUnordered || !validates_) return command();
    const ExpectedMessage unordered("SYNC-HAZARD");
    command();
  }

  // Runs the body of a call. If it breaks a rule, the call is left out and the command buffer ends in an error.
  template <class Body>
  [[gnu::always_inline]] void encode(const char* call, const Body& body) {
    if (!recording_.recorder) return recording_.reportIdle({call, this});
    try {
      call_ = call;
      body();
    } catch (const Failure& failure) {
      recording_.report(site(), failure);
    }
  }
  Site site() const { return {call_, this}; }

  // Checks and keeps a buffer that a command reads directly.
  VkBuffer read(const MTL::Buffer* buffer, const char* what, uint64_t offset, uint64_t size, uint64_t alignment = 1) {
    const BufferImpl& source = implOf(buffer, what);
    source.requireRange(what, offset, size);
    if (offset & (alignment - 1)) fail(Rule::Misaligned, fmt::format("the offset of {}", what), offset, alignment);
    if (std::exchange(lastKept_, buffer) != buffer) recording_.recorder->keep(buffer);
    recording_.noteRead(source, offset, size);
    return source.handle();
  }

  Recording recording_;
  VkCommandBuffer commands_ = nullptr;

 private:
  const char* call_;
  const bool validates_ = usesValidationLayers();
  const MTL::Buffer* lastKept_ = nullptr;
};

// Each returns an encoder that the caller owns.
MTL::BlitCommandEncoder* newBlitEncoder(Context& context, CommandBufferImpl& owner);
MTL::ComputeCommandEncoder* newComputeEncoder(Context& context, CommandBufferImpl& owner, MTL::DispatchType type);
MTL::RenderCommandEncoder* newRenderEncoder(Context& context, CommandBufferImpl& owner,
                                            const MTL::RenderPassDescriptor* descriptor,
                                            const std::optional<RecorderPart>& part = {});
MTL::ParallelRenderCommandEncoder* newParallelEncoder(Context& context, CommandBufferImpl& owner,
                                                      const MTL::RenderPassDescriptor* descriptor);

}  // namespace gnomon::metal
