#pragma once

#include "MTLCommandEncoder.hpp"
#include "MTLRenderPass.hpp"
#include "MTLRenderPipeline.hpp"

namespace MTL {

enum PrimitiveType : NS::UInteger {
  PrimitiveTypePoint = 0,
  PrimitiveTypeLine = 1,
  PrimitiveTypeLineStrip = 2,
  PrimitiveTypeTriangle = 3,
  PrimitiveTypeTriangleStrip = 4,
};

enum IndexType : NS::UInteger { IndexTypeUInt16 = 0, IndexTypeUInt32 = 1 };

enum VisibilityResultMode : NS::UInteger {
  VisibilityResultModeDisabled = 0,
  VisibilityResultModeBoolean = 1,
  VisibilityResultModeCounting = 2
};

enum CullMode : NS::UInteger { CullModeNone = 0, CullModeFront = 1, CullModeBack = 2 };

enum DepthClipMode : NS::UInteger { DepthClipModeClip = 0, DepthClipModeClamp = 1 };

enum TriangleFillMode : NS::UInteger { TriangleFillModeFill = 0, TriangleFillModeLines = 1 };

using RenderStages = NS::UInteger;
enum : RenderStages { RenderStageVertex = 1, RenderStageFragment = 2 };

struct ScissorRect {
  NS::UInteger x, y, width, height;
};

struct Viewport {
  double originX, originY, width, height, znear, zfar;
};

struct DrawPrimitivesIndirectArguments {
  uint32_t vertexCount, instanceCount, vertexStart, baseInstance;
};

struct DrawIndexedPrimitivesIndirectArguments {
  uint32_t indexCount, instanceCount, indexStart;
  int32_t baseVertex;
  uint32_t baseInstance;
};

// The vertex and fragment functions have the same set of calls for their arguments.
#define GNOMON_STAGE_ARGUMENTS(Stage)                                                                               \
  virtual void set##Stage##Bytes(const void* bytes, NS::UInteger length, NS::UInteger index) = 0;                   \
  virtual void set##Stage##Buffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger index) = 0;               \
  virtual void set##Stage##BufferOffset(NS::UInteger offset, NS::UInteger index) = 0;                               \
  virtual void set##Stage##Texture(const Texture* texture, NS::UInteger index) = 0;                                 \
  virtual void set##Stage##SamplerState(const SamplerState* sampler, NS::UInteger index) = 0;                       \
  virtual void set##Stage##SamplerState(const SamplerState* sampler, float lodMin, float lodMax,                    \
                                        NS::UInteger index) = 0;                                                    \
  void set##Stage##Buffers(const Buffer* const buffers[], const NS::UInteger offsets[], NS::Range range) {          \
    for (NS::UInteger i = 0; i < range.length; ++i) set##Stage##Buffer(buffers[i], offsets[i], range.location + i); \
  }                                                                                                                 \
  void set##Stage##Textures(const Texture* const textures[], NS::Range range) {                                     \
    for (NS::UInteger i = 0; i < range.length; ++i) set##Stage##Texture(textures[i], range.location + i);           \
  }                                                                                                                 \
  void set##Stage##SamplerStates(const SamplerState* const samplers[], NS::Range range) {                           \
    for (NS::UInteger i = 0; i < range.length; ++i) set##Stage##SamplerState(samplers[i], range.location + i);      \
  }                                                                                                                 \
  static_assert(true)

class RenderCommandEncoder : public NS::Referencing<RenderCommandEncoder, CommandEncoder> {
 public:
  GNOMON_STAGE_ARGUMENTS(Vertex);
  GNOMON_STAGE_ARGUMENTS(Fragment);

  virtual void setRenderPipelineState(const RenderPipelineState* state) = 0;
  virtual void setDepthStencilState(const DepthStencilState* state) = 0;
  virtual void setViewports(const Viewport* viewports, NS::UInteger count) = 0;
  void setViewport(Viewport viewport) { setViewports(&viewport, 1); }
  virtual void setScissorRects(const ScissorRect* rects, NS::UInteger count) = 0;
  void setScissorRect(ScissorRect rect) { setScissorRects(&rect, 1); }
  virtual void setFrontFacingWinding(Winding winding) = 0;
  virtual void setCullMode(CullMode mode) = 0;
  virtual void setDepthClipMode(DepthClipMode mode) = 0;
  virtual void setDepthBias(float bias, float slopeScale, float clamp) = 0;
  virtual void setTriangleFillMode(TriangleFillMode mode) = 0;
  virtual void setBlendColor(float red, float green, float blue, float alpha) = 0;
  virtual void setStencilReferenceValues(uint32_t front, uint32_t back) = 0;
  void setStencilReferenceValue(uint32_t value) { setStencilReferenceValues(value, value); }
  virtual void setVisibilityResultMode(VisibilityResultMode mode, NS::UInteger offset) = 0;
  virtual void setColorStoreAction(StoreAction action, NS::UInteger index) = 0;
  virtual void setDepthStoreAction(StoreAction action) = 0;
  virtual void setStencilStoreAction(StoreAction action) = 0;

  virtual void drawPrimitives(PrimitiveType type, NS::UInteger vertexStart, NS::UInteger vertexCount,
                              NS::UInteger instanceCount = 1, NS::UInteger baseInstance = 0) = 0;
  virtual void drawPrimitives(PrimitiveType type, const Buffer* indirectBuffer, NS::UInteger indirectOffset) = 0;
  virtual void drawIndexedPrimitives(PrimitiveType type, NS::UInteger indexCount, IndexType indexType,
                                     const Buffer* indexBuffer, NS::UInteger indexOffset,
                                     NS::UInteger instanceCount = 1, NS::Integer baseVertex = 0,
                                     NS::UInteger baseInstance = 0) = 0;
  virtual void drawIndexedPrimitives(PrimitiveType type, IndexType indexType, const Buffer* indexBuffer,
                                     NS::UInteger indexOffset, const Buffer* indirectBuffer,
                                     NS::UInteger indirectOffset) = 0;

  // Later draws see everything that earlier ones wrote.
  virtual void textureBarrier() = 0;
  void memoryBarrier(BarrierScope, RenderStages /*after*/, RenderStages /*before*/) { textureBarrier(); }
  void memoryBarrier(const Resource* const[], NS::UInteger /*count*/, RenderStages /*after*/, RenderStages /*before*/) {
    textureBarrier();
  }

  // Keeps a resource that an argument buffer refers to alive until the command buffer completes.
  virtual void useResource(const Resource* resource, ResourceUsage usage, RenderStages stages = 0) = 0;
  void useResources(const Resource* const resources[], NS::UInteger count, ResourceUsage usage,
                    RenderStages stages = 0) {
    for (NS::UInteger i = 0; i < count; ++i) useResource(resources[i], usage, stages);
  }

  // Heaps are always resident, and fences always satisfied.
  void useHeap(const Heap*, RenderStages = 0) {}
  void useHeaps(const Heap* const[], NS::UInteger /*count*/, RenderStages = 0) {}
  void updateFence(const Fence*, RenderStages) {}
  void waitForFence(const Fence*, RenderStages) {}
};

#undef GNOMON_STAGE_ARGUMENTS

// One render pass, encoded in parts on several threads. The parts run in the order they were made.
class ParallelRenderCommandEncoder : public NS::Referencing<ParallelRenderCommandEncoder, CommandEncoder> {
 public:
  // Autoreleased. Each must end before this encoder does.
  virtual RenderCommandEncoder* renderCommandEncoder() = 0;
  virtual void setColorStoreAction(StoreAction action, NS::UInteger index) = 0;
  virtual void setDepthStoreAction(StoreAction action) = 0;
  virtual void setStencilStoreAction(StoreAction action) = 0;
};

}  // namespace MTL
