#pragma once

#include "MTLBuffer.hpp"
#include "MTLTexture.hpp"

namespace MTL {

enum LoadAction : NS::UInteger { LoadActionDontCare = 0, LoadActionLoad = 1, LoadActionClear = 2 };

enum StoreAction : NS::UInteger {
  StoreActionDontCare = 0,
  StoreActionStore = 1,
  StoreActionMultisampleResolve = 2,
  StoreActionStoreAndMultisampleResolve = 3,
  StoreActionUnknown = 4,
  StoreActionCustomSampleDepthStore = 5,
};

enum MultisampleDepthResolveFilter : NS::UInteger {
  MultisampleDepthResolveFilterSample0 = 0,
  MultisampleDepthResolveFilterMin = 1,
  MultisampleDepthResolveFilterMax = 2
};

struct ClearColor {
  static ClearColor Make(double red, double green, double blue, double alpha) { return {red, green, blue, alpha}; }
  ClearColor() = default;
  ClearColor(double r, double g, double b, double a) : red(r), green(g), blue(b), alpha(a) {}
  double red, green, blue, alpha;
};

class RenderPassAttachmentDescriptor : public NS::Referencing<RenderPassAttachmentDescriptor> {
  GNOMON_OBJECT_PROPERTY(Texture, texture, setTexture);
  GNOMON_PROPERTY(NS::UInteger, level, setLevel, 0);
  GNOMON_PROPERTY(NS::UInteger, slice, setSlice, 0);
  GNOMON_PROPERTY(NS::UInteger, depthPlane, setDepthPlane, 0);
  GNOMON_OBJECT_PROPERTY(Texture, resolveTexture, setResolveTexture);
  GNOMON_PROPERTY(NS::UInteger, resolveLevel, setResolveLevel, 0);
  GNOMON_PROPERTY(NS::UInteger, resolveSlice, setResolveSlice, 0);
  GNOMON_PROPERTY(NS::UInteger, resolveDepthPlane, setResolveDepthPlane, 0);
  GNOMON_PROPERTY(LoadAction, loadAction, setLoadAction, LoadActionDontCare);
  GNOMON_PROPERTY(StoreAction, storeAction, setStoreAction, StoreActionDontCare);
};

class RenderPassColorAttachmentDescriptor
    : public NS::Copying<RenderPassColorAttachmentDescriptor, RenderPassAttachmentDescriptor> {
 public:
  RenderPassColorAttachmentDescriptor() { setStoreAction(StoreActionStore); }

  GNOMON_PROPERTY(ClearColor, clearColor, setClearColor, {0, 0, 0, 1});
};

class RenderPassDepthAttachmentDescriptor
    : public NS::Copying<RenderPassDepthAttachmentDescriptor, RenderPassAttachmentDescriptor> {
 public:
  RenderPassDepthAttachmentDescriptor() { setLoadAction(LoadActionClear); }

  GNOMON_PROPERTY(double, clearDepth, setClearDepth, 1);
  GNOMON_PROPERTY(MultisampleDepthResolveFilter, depthResolveFilter, setDepthResolveFilter,
                  MultisampleDepthResolveFilterSample0);
};

class RenderPassStencilAttachmentDescriptor
    : public NS::Copying<RenderPassStencilAttachmentDescriptor, RenderPassAttachmentDescriptor> {
  GNOMON_PROPERTY(uint32_t, clearStencil, setClearStencil, 0);
};

using RenderPassColorAttachmentDescriptorArray = NS::detail::ChildArray<RenderPassColorAttachmentDescriptor, 8>;

class RenderPassDescriptor : public NS::Copying<RenderPassDescriptor> {
 public:
  static RenderPassDescriptor* renderPassDescriptor() { return alloc()->autorelease(); }

  GNOMON_CHILD_PROPERTY(RenderPassColorAttachmentDescriptorArray, colorAttachments, setColorAttachments);
  GNOMON_CHILD_PROPERTY(RenderPassDepthAttachmentDescriptor, depthAttachment, setDepthAttachment);
  GNOMON_CHILD_PROPERTY(RenderPassStencilAttachmentDescriptor, stencilAttachment, setStencilAttachment);
  GNOMON_OBJECT_PROPERTY(Buffer, visibilityResultBuffer, setVisibilityResultBuffer);
  GNOMON_PROPERTY(NS::UInteger, renderTargetArrayLength, setRenderTargetArrayLength, 0);
  GNOMON_PROPERTY(NS::UInteger, renderTargetWidth, setRenderTargetWidth, 0);
  GNOMON_PROPERTY(NS::UInteger, renderTargetHeight, setRenderTargetHeight, 0);
  GNOMON_PROPERTY(NS::UInteger, defaultRasterSampleCount, setDefaultRasterSampleCount, 0);
};

}  // namespace MTL
