#include "metal/arguments.h"
#include "metal/render_pipeline.h"
#include "metal/states.h"

namespace gnomon::metal {
namespace {

constexpr VkCullModeFlags kCullModes[] = {VK_CULL_MODE_NONE, VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT};
// The viewport is flipped, so both APIs judge the winding as it appears in the picture.
constexpr VkFrontFace kWindings[] = {VK_FRONT_FACE_CLOCKWISE, VK_FRONT_FACE_COUNTER_CLOCKWISE};
constexpr VkIndexType kIndexTypes[] = {VK_INDEX_TYPE_UINT16, VK_INDEX_TYPE_UINT32};

// Clip space has y up in Metal and down in Vulkan.
VkViewport flip(const MTL::Viewport& viewport) {
  const auto depth = [](double z) { return static_cast<float>(std::clamp(z, 0.0, 1.0)); };
  return {static_cast<float>(viewport.originX),
          static_cast<float>(viewport.originY + viewport.height),
          static_cast<float>(viewport.width),
          static_cast<float>(-viewport.height),
          depth(viewport.znear),
          depth(viewport.zfar)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define GNOMON_STAGE_ARGUMENTS(Stage, slots)                                                                      \
  void set##Stage##Bytes(const void* bytes, NS::UInteger length, NS::UInteger index) override {                   \
    if (!arguments_.replaceBytes(slots, bytes, length, index)) setBytes(__func__, slots, bytes, length, index);   \
  }                                                                                                               \
  void set##Stage##Buffer(const MTL::Buffer* buffer, NS::UInteger offset, NS::UInteger index) override {          \
    encode(__func__, [&] { arguments_.setBuffer(slots, buffer, offset, index); });                                \
  }                                                                                                               \
  void set##Stage##BufferOffset(NS::UInteger offset, NS::UInteger index) override {                               \
    encode(__func__, [&] { arguments_.setBufferOffset(slots, offset, index); });                                  \
  }                                                                                                               \
  void set##Stage##Texture(const MTL::Texture* texture, NS::UInteger index) override {                            \
    encode(__func__, [&] { arguments_.setTexture(slots, texture, index); });                                      \
  }                                                                                                               \
  void set##Stage##SamplerState(const MTL::SamplerState* sampler, NS::UInteger index) override {                  \
    encode(__func__, [&] { arguments_.setSampler(slots, sampler, index); });                                      \
  }                                                                                                               \
  void set##Stage##SamplerState(const MTL::SamplerState* sampler, float lodMin, float lodMax, NS::UInteger index) \
      override {                                                                                                  \
    encode(__func__, [&] { arguments_.setSampler(slots, sampler, lodMin, lodMax, index); });                      \
  }                                                                                                               \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

class RenderEncoder final : public PassEncoder<MTL::RenderCommandEncoder> {
 public:
  RenderEncoder(Context& context, CommandBufferImpl& owner, const MTL::RenderPassDescriptor* descriptor,
                const std::optional<RecorderPart>& part)
      : PassEncoder(context, owner, "renderCommandEncoder", "render pass", part) {
    start([&] {
      Recorder& recorder = *recording_.recorder;
      pass_.emplace(context.adapter, *required(descriptor, "the descriptor"), recorder, site());
      variant_.formats = pass_->formats();
      visibilityBuffer_ = descriptor->visibilityResultBuffer();
      recorder.keep(visibilityBuffer_);
      recorder.cut();  // Makes room for a prologue.
      commands_ = recorder.commands();
      pass_->begin(commands_);
      recording_.isInsideRenderPass = true;
      recordDefaults();
    });
  }

  GNOMON_STAGE_ARGUMENTS(Vertex, 0);
  GNOMON_STAGE_ARGUMENTS(Fragment, kFragmentSlots);

  void setRenderPipelineState(const MTL::RenderPipelineState* state) override {
    encode(__func__, [&] {
      if (state && state == pipeline_) return;
      pipeline_ = nullptr;
      isVariantBound_ = areStreamsBound_ = mayRepeat_ = false;
      const auto* pipeline = static_cast<const RenderPipelineImpl*>(required(state, "the pipeline state"));
      pass_->warnIfDifferent(pipeline->formats, *state, site());
      recording_.recorder->keep(state);
      pipeline_ = pipeline;
    });
  }

  void setDepthStencilState(const MTL::DepthStencilState* state) override {
    encode(__func__,
           [&] { (state ? static_cast<const DepthStencilImpl*>(state)->state : DepthStencil()).record(commands_); });
  }

  void setViewports(const MTL::Viewport* viewports, NS::UInteger count) override {
    encode("setViewport", [&] {
      checkViewportCount(count);
      const VkPhysicalDeviceLimits& limits = context_.adapter.limits;
      const auto inRange = [&](double origin, double size, uint32_t most) {
        return std::abs(size) <= most && std::min(origin, origin + size) >= limits.viewportBoundsRange[0] &&
               std::max(origin, origin + size) <= limits.viewportBoundsRange[1];
      };
      std::vector<VkViewport> flipped;
      for (const MTL::Viewport& viewport : std::span(required(viewports, "the viewports"), count)) {
        if (viewport.width < 0 || !inRange(viewport.originX, viewport.width, limits.maxViewportDimensions[0]) ||
            !inRange(viewport.originY, viewport.height, limits.maxViewportDimensions[1])) {
          fail(Rule::Unsupported, fmt::format("a {}x{} viewport at ({}, {})", viewport.width, viewport.height,
                                              viewport.originX, viewport.originY));
        }
        // Vulkan allows a viewport to be empty only in height.
        flipped.push_back(viewport.width > 0 ? flip(viewport) : VkViewport{0, 0, 1, 0});
      }
      viewports_ = std::move(flipped);
      recordViewports();
    });
  }

  void setScissorRects(const MTL::ScissorRect* rects, NS::UInteger count) override {
    encode("setScissorRect", [&] {
      checkViewportCount(count);
      const std::span given(required(rects, "the rectangles"), count);
      const auto [width, height] = pass_->extent();
      scissors_.clear();
      for (const MTL::ScissorRect& rect : given) {
        const uint32_t x = std::min<uint64_t>(rect.x, width);
        const uint32_t y = std::min<uint64_t>(rect.y, height);
        const VkExtent2D size{static_cast<uint32_t>(std::min<uint64_t>(rect.width, width - x)),
                              static_cast<uint32_t>(std::min<uint64_t>(rect.height, height - y))};
        if (size.width != rect.width || size.height != rect.height) {
          warn(site(), Rule::ScissorOutside, rect.x + rect.width, rect.y + rect.height, width, height);
        }
        scissors_.push_back({{static_cast<int32_t>(x), static_cast<int32_t>(y)}, size});
      }
      recordViewports();
    });
  }

  void setFrontFacingWinding(MTL::Winding winding) override {
    encode(__func__, [&] { vkCmdSetFrontFace(commands_, lookUp(kWindings, winding, "Winding")); });
  }
  void setCullMode(MTL::CullMode mode) override {
    encode(__func__, [&] { vkCmdSetCullMode(commands_, lookUp(kCullModes, mode, "CullMode")); });
  }
  void setDepthClipMode(MTL::DepthClipMode mode) override {
    encode(__func__, [&] {
      choose(variant_.clampsDepth, mode == MTL::DepthClipModeClamp, features().depthClamp, "DepthClipModeClamp");
    });
  }
  void setTriangleFillMode(MTL::TriangleFillMode mode) override {
    encode(__func__, [&] {
      choose(variant_.drawsLines, mode == MTL::TriangleFillModeLines, features().fillModeNonSolid,
             "TriangleFillModeLines");
    });
  }
  void setDepthBias(float bias, float slopeScale, float clamp) override {
    encode(__func__, [&] {
      if (clamp != 0 && !features().depthBiasClamp) fail(Rule::Unsupported, "a clamp on the depth bias");
      vkCmdSetDepthBiasEnable(commands_, bias != 0 || slopeScale != 0);
      vkCmdSetDepthBias(commands_, bias, clamp, slopeScale);
    });
  }
  void setBlendColor(float red, float green, float blue, float alpha) override {
    encode(__func__, [&] { vkCmdSetBlendConstants(commands_, std::array{red, green, blue, alpha}.data()); });
  }
  void setStencilReferenceValues(uint32_t front, uint32_t back) override {
    encode(__func__, [&] {
      vkCmdSetStencilReference(commands_, VK_STENCIL_FACE_FRONT_BIT, front);
      vkCmdSetStencilReference(commands_, VK_STENCIL_FACE_BACK_BIT, back);
    });
  }

  void setVisibilityResultMode(MTL::VisibilityResultMode mode, NS::UInteger offset) override {
    encode(__func__, [&] {
      endQuery();
      if (mode == MTL::VisibilityResultModeDisabled) return;
      const bool counts = mode == MTL::VisibilityResultModeCounting;
      if (counts && !features().occlusionQueryPrecise) fail(Rule::Unsupported, "VisibilityResultModeCounting");
      read(visibilityBuffer_, "the visibilityResultBuffer", offset, sizeof(uint64_t), sizeof(uint64_t));
      recording_.noteWrite(implOf(visibilityBuffer_));
      if (queries_.contains(offset)) fail(Rule::Unsupported, "a second visibility result at one offset in a pass");
      activeQuery_ = queries_[offset] = recording_.recorder->allocateOcclusionQuery();
      vkCmdBeginQuery(commands_, activeQuery_.pool, activeQuery_.index, counts ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    });
  }

  void drawPrimitives(MTL::PrimitiveType type, NS::UInteger vertexStart, NS::UInteger vertexCount,
                      NS::UInteger instanceCount, NS::UInteger baseInstance) override {
    if (isRepeat(type) && vertexStart + vertexCount <= checked_.vertices && instanceCount == checked_.instances &&
        baseInstance == checked_.firstInstance && (vertexStart | vertexCount) <= UINT32_MAX) {
      arguments_.repeatBind(commands_);
      return context_.draw(commands_, vertexCount, instanceCount, vertexStart, baseInstance);
    }
    drawChecked(type, vertexStart, vertexCount, instanceCount, baseInstance);
  }

  void drawPrimitives(MTL::PrimitiveType type, const MTL::Buffer* indirectBuffer,
                      NS::UInteger indirectOffset) override {
    encode(__func__, [&] {
      VkBuffer counts = read(indirectBuffer, "the indirect buffer", indirectOffset, sizeof(VkDrawIndirectCommand), 4);
      prepare(type);
      draw([&] { vkCmdDrawIndirect(commands_, counts, indirectOffset, 1, 0); });
    });
  }

  void drawIndexedPrimitives(MTL::PrimitiveType type, NS::UInteger indexCount, MTL::IndexType indexType,
                             const MTL::Buffer* indexBuffer, NS::UInteger indexOffset, NS::UInteger instanceCount,
                             NS::Integer baseVertex, NS::UInteger baseInstance) override {
    encode(__func__, [&] {
      if (indexCount == 0 || instanceCount == 0) return;
      requireAtMost("a count or a start", indexCount | instanceCount | baseInstance, UINT32_MAX);
      bindIndices(indexBuffer, indexType, indexOffset, indexCount);
      prepare(type);
      checkStreams(0, 0, baseInstance, instanceCount);
      draw([&] { context_.drawIndexed(commands_, indexCount, instanceCount, 0, baseVertex, baseInstance); });
    });
  }

  void drawIndexedPrimitives(MTL::PrimitiveType type, MTL::IndexType indexType, const MTL::Buffer* indexBuffer,
                             NS::UInteger indexOffset, const MTL::Buffer* indirectBuffer,
                             NS::UInteger indirectOffset) override {
    encode(__func__, [&] {
      VkBuffer counts =
          read(indirectBuffer, "the indirect buffer", indirectOffset, sizeof(VkDrawIndexedIndirectCommand), 4);
      bindIndices(indexBuffer, indexType, indexOffset, 1);
      prepare(type);
      draw([&] { vkCmdDrawIndexedIndirect(commands_, counts, indirectOffset, 1, 0); });
    });
  }

  void textureBarrier() override {
    encode("memoryBarrier", [&] {
      if (activeQuery_.pool) fail(Rule::Unsupported, "a barrier while a visibility result is being taken");
      pass_->restart(commands_);
      hasDrawn_ = false;
    });
  }

  void useResource(const MTL::Resource* resource, MTL::ResourceUsage usage, MTL::RenderStages) override {
    encode(__func__, [&] { arguments_.use(resource, usage); });
  }

  void endEncoding() override {
    encode(__func__, [&] {
      endQuery();
      pass_->end(commands_, site());
      if (!queries_.empty()) barrier(commands_);
      for (const auto& [offset, query] : queries_) {
        vkCmdCopyQueryPoolResults(commands_, query.pool, query.index, 1, implOf(visibilityBuffer_).handle(), offset,
                                  sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
      }
    });
    recording_.end(label());
  }

 private:
  const VkPhysicalDeviceFeatures& features() const { return context_.adapter.features.features; }

  void recordDefaults() {
    const auto [width, height] = pass_->extent();
    viewports_ = {flip({0, 0, static_cast<double>(width), static_cast<double>(height), 0, 1})};
    recordViewports();
    setFrontFacingWinding(MTL::WindingClockwise);
    setCullMode(MTL::CullModeNone);
    setDepthBias(0, 0, 0);
    setBlendColor(0, 0, 0, 0);
    setStencilReferenceValues(0, 0);
    setDepthStencilState(nullptr);
  }

  void checkViewportCount(uint64_t count) const {
    if (count == 0) fail(Rule::ZeroSize, "the count");
    requireAtMost("the count", count, context_.adapter.limits.maxViewports);
  }

  // Vulkan wants one scissor rectangle for each viewport.
  void recordViewports() {
    if (scissors_.size() < viewports_.size()) scissors_.resize(viewports_.size(), {{}, pass_->extent()});
    vkCmdSetViewportWithCount(commands_, viewports_.size(), viewports_.data());
    vkCmdSetScissorWithCount(commands_, viewports_.size(), scissors_.data());
  }

  void choose(bool& option, bool value, bool isSupported, const char* name) {
    if (value && !isSupported) fail(Rule::Unsupported, name);
    if (std::exchange(option, value) != value) isVariantBound_ = mayRepeat_ = false;
  }

  void endQuery() {
    if (activeQuery_.pool) vkCmdEndQuery(commands_, std::exchange(activeQuery_.pool, nullptr), activeQuery_.index);
  }

  void bindIndices(const MTL::Buffer* buffer, MTL::IndexType type, uint64_t offset, uint64_t count) {
    const VkIndexType vulkanType = lookUp(kIndexTypes, type, "IndexType");
    const uint64_t size = 2 << type;
    const std::tuple indices(read(buffer, "the index buffer", offset, count * size, size), offset, vulkanType);
    if (std::exchange(indices_, indices) != indices) {
      vkCmdBindIndexBuffer(commands_, std::get<VkBuffer>(indices), offset, vulkanType);
    }
  }

  [[gnu::noinline]] void setBytes(const char* call, uint32_t stage, const void* bytes, uint64_t length,
                                  uint64_t index) {
    encode(call, [&] { arguments_.setBytes(stage, bytes, length, index); });
  }

  [[gnu::noinline]] void drawChecked(MTL::PrimitiveType type, uint64_t vertexStart, uint64_t vertexCount,
                                     uint64_t instanceCount, uint64_t baseInstance) {
    encode("drawPrimitives", [&] {
      if (vertexCount == 0 || instanceCount == 0) return;
      requireAtMost("a count or a start", vertexStart | vertexCount | instanceCount | baseInstance, UINT32_MAX);
      prepare(type);
      checkStreams(vertexStart, vertexCount, baseInstance, instanceCount);
      draw([&] { context_.draw(commands_, vertexCount, instanceCount, vertexStart, baseInstance); });
    });
  }

  // Whether nothing but replaced bytes sets a draw apart from the one before.
  bool isRepeat(MTL::PrimitiveType primitive) const {
    return mayRepeat_ && primitive == variant_.primitive && arguments_.canRepeatBind() && recording_.recorder;
  }

  void prepare(MTL::PrimitiveType primitive) {
    if (isRepeat(primitive)) return arguments_.repeatBind(commands_);
    if (!pipeline_) fail(Rule::NoPipeline);
    mayRepeat_ = false;
    checked_ = {};
    const SlotMask changed = arguments_.changed();
    if (!areStreamsBound_ || (changed & pipeline_->input.slots)) bindStreams();
    arguments_.bind(pipeline_->layout, commands_, site());
    if (!isVariantBound_ || variant_.primitive != primitive || variant_.usesRemainders || arguments_.hasRemainders()) {
      bindVariant(primitive);
    }
    arguments_.prepareRepeat(changed & ~pipeline_->input.slots);
    mayRepeat_ = true;
  }

  [[gnu::noinline]] void bindVariant(MTL::PrimitiveType primitive) {
    RenderVariant wanted = variant_;
    wanted.primitive = primitive;
    wanted.usesRemainders = arguments_.hasRemainders();
    if (!isVariantBound_ || wanted != variant_) {
      vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_->variant(wanted));
    }
    variant_ = wanted;
    isVariantBound_ = true;
    const ArgumentLayout& layout = pipeline_->layout;
    if (layout.usesPushConstants) {
      vkCmdPushConstants(commands_, layout.pipelineLayout, layout.stages, 0, sizeof(metallib::RenderPushConstants),
                         &arguments_.remainders());
    }
  }

  [[gnu::noinline]] void bindStreams() {
    const VertexInput& input = pipeline_->input;
    VkBuffer buffers[metallib::kBufferIndices + 1];
    VkDeviceSize offsets[metallib::kBufferIndices + 1];
    uint32_t count = 0;
    for (const VertexStream& stream : input.streams) {
      const BufferSlot& slot = slotOf(stream);
      buffers[count] = slot.remaining() > 0 ? slot.buffer() : nullptr;
      offsets[count++] = slot.remaining() > 0 ? slot.position() : 0;
    }
    if (input.hasAbsentAttributes) {
      const Recorder::Scratch anything = recording_.recorder->allocate(GpuBuffer::kPadding);
      buffers[count] = anything.buffer;
      offsets[count++] = anything.offset;
    }
    if (count > 0) vkCmdBindVertexBuffers(commands_, 0, count, buffers, offsets);
    areStreamsBound_ = true;
  }

  const BufferSlot& slotOf(const VertexStream& stream) const {
    return arguments_.bufferFor(0, stream.bufferIndex, pipeline_->vertex->code().name.c_str(), stream.firstAttribute);
  }

  // The vertices of an indexed draw are not known here, and count as none.
  void checkStreams(uint64_t firstVertex, uint64_t vertices, uint64_t firstInstance, uint64_t instances) {
    // The debug checks have work to do at every draw.
    if (!context_.checksWritesInFlight && !usesValidationLayers()) {
      checked_ = {pipeline_->input.streams.empty() ? UINT32_MAX : firstVertex + vertices, firstInstance, instances};
    }
    for (const VertexStream& stream : pipeline_->input.streams) {
      const bool byVertex = stream.stepRate == 0;
      const uint64_t first = byVertex ? firstVertex : firstInstance;
      const uint64_t count = byVertex ? vertices : (instances + stream.stepRate - 1) / stream.stepRate;
      if (count == 0) continue;
      const BufferSlot& slot = arguments_.bufferAt(0, stream.bufferIndex);
      const uint64_t start = first * stream.stride;
      const uint64_t end = start + (count - 1) * stream.stride + stream.footprint;
      if (end > slot.remaining()) {
        warn(site(), Rule::VerticesOverrun, first + count, byVertex ? "vertices" : "instances", end, stream.bufferIndex,
             slot.remaining());
      } else if (slot.source) {
        recording_.noteRead(*slot.source, slot.offset + start, end - start);
      }
    }
  }

  template <class Command>
  void draw(const Command& command) {
    launch(std::exchange(hasDrawn_, true), command);
  }

  const RenderPipelineImpl* pipeline_ = nullptr;
  RenderVariant variant_;
  bool isVariantBound_ = false;
  bool areStreamsBound_ = false;
  bool mayRepeat_ = false;
  bool hasDrawn_ = false;
  // Draws within these bounds have been checked against the vertex buffers.
  struct {
    uint64_t vertices = 0;
    uint64_t firstInstance = 0;
    uint64_t instances = 0;
  } checked_;
  std::tuple<VkBuffer, uint64_t, VkIndexType> indices_;
  std::vector<VkViewport> viewports_;
  std::vector<VkRect2D> scissors_;
  const MTL::Buffer* visibilityBuffer_ = nullptr;
  std::map<uint64_t, Recorder::Query> queries_;  // By offset.
  Recorder::Query activeQuery_{};
  Arguments arguments_{context_, recording_};
};

}  // namespace

MTL::RenderCommandEncoder* newRenderEncoder(Context& context, CommandBufferImpl& owner,
                                            const MTL::RenderPassDescriptor* descriptor,
                                            const std::optional<RecorderPart>& part) {
  return new RenderEncoder(context, owner, descriptor, part);
}

}  // namespace gnomon::metal
