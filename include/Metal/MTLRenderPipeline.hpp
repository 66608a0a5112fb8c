#pragma once

#include "MTLLibrary.hpp"
#include "MTLPipeline.hpp"
#include "MTLVertexDescriptor.hpp"

namespace MTL {

enum BlendFactor : NS::UInteger {
  BlendFactorZero = 0,
  BlendFactorOne = 1,
  BlendFactorSourceColor = 2,
  BlendFactorOneMinusSourceColor = 3,
  BlendFactorSourceAlpha = 4,
  BlendFactorOneMinusSourceAlpha = 5,
  BlendFactorDestinationColor = 6,
  BlendFactorOneMinusDestinationColor = 7,
  BlendFactorDestinationAlpha = 8,
  BlendFactorOneMinusDestinationAlpha = 9,
  BlendFactorSourceAlphaSaturated = 10,
  BlendFactorBlendColor = 11,
  BlendFactorOneMinusBlendColor = 12,
  BlendFactorBlendAlpha = 13,
  BlendFactorOneMinusBlendAlpha = 14,
  BlendFactorSource1Color = 15,
  BlendFactorOneMinusSource1Color = 16,
  BlendFactorSource1Alpha = 17,
  BlendFactorOneMinusSource1Alpha = 18,
};

enum BlendOperation : NS::UInteger {
  BlendOperationAdd = 0,
  BlendOperationSubtract = 1,
  BlendOperationReverseSubtract = 2,
  BlendOperationMin = 3,
  BlendOperationMax = 4,
};

using ColorWriteMask = NS::UInteger;
enum : ColorWriteMask {
  ColorWriteMaskNone = 0,
  ColorWriteMaskRed = 8,
  ColorWriteMaskGreen = 4,
  ColorWriteMaskBlue = 2,
  ColorWriteMaskAlpha = 1,
  ColorWriteMaskAll = 15,
};

enum PrimitiveTopologyClass : NS::UInteger {
  PrimitiveTopologyClassUnspecified = 0,
  PrimitiveTopologyClassPoint = 1,
  PrimitiveTopologyClassLine = 2,
  PrimitiveTopologyClassTriangle = 3,
};

enum Winding : NS::UInteger { WindingClockwise = 0, WindingCounterClockwise = 1 };

enum TessellationPartitionMode : NS::UInteger {
  TessellationPartitionModePow2 = 0,
  TessellationPartitionModeInteger = 1,
  TessellationPartitionModeFractionalOdd = 2,
  TessellationPartitionModeFractionalEven = 3,
};

class RenderPipelineColorAttachmentDescriptor : public NS::Copying<RenderPipelineColorAttachmentDescriptor> {
  GNOMON_PROPERTY(PixelFormat, pixelFormat, setPixelFormat, PixelFormatInvalid);
  GNOMON_PROPERTY(bool, blendingEnabled, setBlendingEnabled, false);
  GNOMON_PROPERTY(BlendFactor, sourceRGBBlendFactor, setSourceRGBBlendFactor, BlendFactorOne);
  GNOMON_PROPERTY(BlendFactor, destinationRGBBlendFactor, setDestinationRGBBlendFactor, BlendFactorZero);
  GNOMON_PROPERTY(BlendOperation, rgbBlendOperation, setRgbBlendOperation, BlendOperationAdd);
  GNOMON_PROPERTY(BlendFactor, sourceAlphaBlendFactor, setSourceAlphaBlendFactor, BlendFactorOne);
  GNOMON_PROPERTY(BlendFactor, destinationAlphaBlendFactor, setDestinationAlphaBlendFactor, BlendFactorZero);
  GNOMON_PROPERTY(BlendOperation, alphaBlendOperation, setAlphaBlendOperation, BlendOperationAdd);
  GNOMON_PROPERTY(ColorWriteMask, writeMask, setWriteMask, ColorWriteMaskAll);
};

using RenderPipelineColorAttachmentDescriptorArray = NS::detail::ChildArray<RenderPipelineColorAttachmentDescriptor, 8>;

class RenderPipelineDescriptor : public NS::Copying<RenderPipelineDescriptor, detail::Labelled> {
 public:
  void reset() { *this = RenderPipelineDescriptor(); }
  NS::UInteger sampleCount() const { return rasterSampleCount(); }
  void setSampleCount(NS::UInteger count) { setRasterSampleCount(count); }

  GNOMON_OBJECT_PROPERTY(Function, vertexFunction, setVertexFunction);
  GNOMON_OBJECT_PROPERTY(Function, fragmentFunction, setFragmentFunction);
  GNOMON_CHILD_PROPERTY(VertexDescriptor, vertexDescriptor, setVertexDescriptor);
  GNOMON_CHILD_PROPERTY(RenderPipelineColorAttachmentDescriptorArray, colorAttachments, setColorAttachments);
  GNOMON_CHILD_PROPERTY(PipelineBufferDescriptorArray, vertexBuffers, setVertexBuffers);
  GNOMON_CHILD_PROPERTY(PipelineBufferDescriptorArray, fragmentBuffers, setFragmentBuffers);
  GNOMON_PROPERTY(PixelFormat, depthAttachmentPixelFormat, setDepthAttachmentPixelFormat, PixelFormatInvalid);
  GNOMON_PROPERTY(PixelFormat, stencilAttachmentPixelFormat, setStencilAttachmentPixelFormat, PixelFormatInvalid);
  GNOMON_PROPERTY(NS::UInteger, rasterSampleCount, setRasterSampleCount, 1);
  GNOMON_PROPERTY(bool, alphaToCoverageEnabled, setAlphaToCoverageEnabled, false);
  GNOMON_PROPERTY(bool, alphaToOneEnabled, setAlphaToOneEnabled, false);
  GNOMON_PROPERTY(bool, rasterizationEnabled, setRasterizationEnabled, true);
  GNOMON_PROPERTY(PrimitiveTopologyClass, inputPrimitiveTopology, setInputPrimitiveTopology,
                  PrimitiveTopologyClassUnspecified);

  // As in Metal, these matter only to patch functions and indirect command buffers. Neither can be made here.
  GNOMON_PROPERTY(Winding, tessellationOutputWindingOrder, setTessellationOutputWindingOrder, WindingClockwise);
  GNOMON_PROPERTY(TessellationPartitionMode, tessellationPartitionMode, setTessellationPartitionMode,
                  TessellationPartitionModePow2);
  GNOMON_PROPERTY(NS::UInteger, maxTessellationFactor, setMaxTessellationFactor, 16);
  GNOMON_PROPERTY(bool, tessellationFactorScaleEnabled, setTessellationFactorScaleEnabled, false);
  GNOMON_PROPERTY(bool, supportIndirectCommandBuffers, setSupportIndirectCommandBuffers, false);
};

class RenderPipelineReflection : public NS::Allocating<RenderPipelineReflection> {
  GNOMON_OBJECT_PROPERTY(NS::Array, vertexBindings, setVertexBindings);
  GNOMON_OBJECT_PROPERTY(NS::Array, fragmentBindings, setFragmentBindings);
};
using AutoreleasedRenderPipelineReflection = RenderPipelineReflection*;

class RenderPipelineState : public NS::Referencing<RenderPipelineState, detail::DeviceObject> {};

}  // namespace MTL
