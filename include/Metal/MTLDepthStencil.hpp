#pragma once

#include "MTLTypes.hpp"

namespace MTL {

enum CompareFunction : NS::UInteger {
  CompareFunctionNever = 0,
  CompareFunctionLess = 1,
  CompareFunctionEqual = 2,
  CompareFunctionLessEqual = 3,
  CompareFunctionGreater = 4,
  CompareFunctionNotEqual = 5,
  CompareFunctionGreaterEqual = 6,
  CompareFunctionAlways = 7,
};

enum StencilOperation : NS::UInteger {
  StencilOperationKeep = 0,
  StencilOperationZero = 1,
  StencilOperationReplace = 2,
  StencilOperationIncrementClamp = 3,
  StencilOperationDecrementClamp = 4,
  StencilOperationInvert = 5,
  StencilOperationIncrementWrap = 6,
  StencilOperationDecrementWrap = 7,
};

class StencilDescriptor : public NS::Copying<StencilDescriptor> {
  GNOMON_PROPERTY(CompareFunction, stencilCompareFunction, setStencilCompareFunction, CompareFunctionAlways);
  GNOMON_PROPERTY(StencilOperation, stencilFailureOperation, setStencilFailureOperation, StencilOperationKeep);
  GNOMON_PROPERTY(StencilOperation, depthFailureOperation, setDepthFailureOperation, StencilOperationKeep);
  GNOMON_PROPERTY(StencilOperation, depthStencilPassOperation, setDepthStencilPassOperation, StencilOperationKeep);
  GNOMON_PROPERTY(uint32_t, readMask, setReadMask, UINT32_MAX);
  GNOMON_PROPERTY(uint32_t, writeMask, setWriteMask, UINT32_MAX);
};

class DepthStencilDescriptor : public NS::Copying<DepthStencilDescriptor, detail::Labelled> {
  GNOMON_PROPERTY(CompareFunction, depthCompareFunction, setDepthCompareFunction, CompareFunctionAlways);
  GNOMON_PROPERTY(bool, depthWriteEnabled, setDepthWriteEnabled, false);
  GNOMON_CHILD_PROPERTY(StencilDescriptor, frontFaceStencil, setFrontFaceStencil);
  GNOMON_CHILD_PROPERTY(StencilDescriptor, backFaceStencil, setBackFaceStencil);
};

class DepthStencilState : public NS::Referencing<DepthStencilState, detail::DeviceObject> {};

}  // namespace MTL
