#pragma once

#include "metal/render_pass.h"
#include "metal/vertex_input.h"

namespace gnomon::metal {

// What Metal sets on the encoder and Vulkan builds into the pipeline.
struct RenderVariant {
  MTL::PrimitiveType primitive = MTL::PrimitiveTypeTriangle;
  bool drawsLines = false;
  bool clampsDepth = false;
  bool usesRemainders = false;
  AttachmentFormats formats;  // Those of the pass, which a Mac lets differ from the descriptor's.
  auto operator<=>(const RenderVariant&) const = default;
};

class RenderPipelineImpl final : public OnDevice<MTL::RenderPipelineState> {
 public:
  RenderPipelineImpl(Context& context, const MTL::RenderPipelineDescriptor& descriptor, const Site& site);

  // Built on first use.
  VkPipeline variant(const RenderVariant& wanted) const;

  const NS::SharedPtr<FunctionImpl> vertex;
  const NS::SharedPtr<FunctionImpl> fragment;
  const ArgumentLayout layout;
  const VertexInput input;
  AttachmentFormats formats;

 private:
  void readAttachments(const MTL::RenderPipelineDescriptor& descriptor);
  VkPipelineColorBlendAttachmentState blendFor(uint32_t attachment, MTL::PixelFormat format) const;
  const Module& vertexModuleFor(MTL::PrimitiveType primitive) const;
  OwnedPipeline build(const RenderVariant& wanted) const;

  Module vertexModule_;
  Module fragmentModule_;
  std::array<VkPipelineColorBlendAttachmentState, kColorAttachments> blends_{};
  bool rasterises_;
  bool alphaToCoverage_;
  bool alphaToOne_;

  mutable std::mutex mutex_;
  mutable Module pointModule_;
  mutable std::map<RenderVariant, OwnedPipeline> variants_;
};

}  // namespace gnomon::metal
