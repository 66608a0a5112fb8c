#pragma once

#include <cfloat>

#include "MTLDepthStencil.hpp"

namespace MTL {

enum SamplerMinMagFilter : NS::UInteger { SamplerMinMagFilterNearest = 0, SamplerMinMagFilterLinear = 1 };

enum SamplerMipFilter : NS::UInteger {
  SamplerMipFilterNotMipmapped = 0,
  SamplerMipFilterNearest = 1,
  SamplerMipFilterLinear = 2
};

enum SamplerAddressMode : NS::UInteger {
  SamplerAddressModeClampToEdge = 0,
  SamplerAddressModeMirrorClampToEdge = 1,
  SamplerAddressModeRepeat = 2,
  SamplerAddressModeMirrorRepeat = 3,
  SamplerAddressModeClampToZero = 4,
  SamplerAddressModeClampToBorderColor = 5,
};

enum SamplerBorderColor : NS::UInteger {
  SamplerBorderColorTransparentBlack = 0,
  SamplerBorderColorOpaqueBlack = 1,
  SamplerBorderColorOpaqueWhite = 2
};

class SamplerDescriptor : public NS::Copying<SamplerDescriptor, detail::Labelled> {
  GNOMON_PROPERTY(SamplerMinMagFilter, minFilter, setMinFilter, SamplerMinMagFilterNearest);
  GNOMON_PROPERTY(SamplerMinMagFilter, magFilter, setMagFilter, SamplerMinMagFilterNearest);
  GNOMON_PROPERTY(SamplerMipFilter, mipFilter, setMipFilter, SamplerMipFilterNotMipmapped);
  GNOMON_PROPERTY(NS::UInteger, maxAnisotropy, setMaxAnisotropy, 1);
  GNOMON_PROPERTY(SamplerAddressMode, sAddressMode, setSAddressMode, SamplerAddressModeClampToEdge);
  GNOMON_PROPERTY(SamplerAddressMode, tAddressMode, setTAddressMode, SamplerAddressModeClampToEdge);
  GNOMON_PROPERTY(SamplerAddressMode, rAddressMode, setRAddressMode, SamplerAddressModeClampToEdge);
  GNOMON_PROPERTY(SamplerBorderColor, borderColor, setBorderColor, SamplerBorderColorTransparentBlack);
  GNOMON_PROPERTY(bool, normalizedCoordinates, setNormalizedCoordinates, true);
  GNOMON_PROPERTY(float, lodMinClamp, setLodMinClamp, 0);
  GNOMON_PROPERTY(float, lodMaxClamp, setLodMaxClamp, FLT_MAX);
  GNOMON_PROPERTY(bool, lodAverage, setLodAverage, false);
  GNOMON_PROPERTY(CompareFunction, compareFunction, setCompareFunction, CompareFunctionNever);
  GNOMON_PROPERTY(bool, supportArgumentBuffers, setSupportArgumentBuffers, false);
};

class SamplerState : public NS::Referencing<SamplerState, detail::DeviceObject> {
 public:
  virtual ResourceID gpuResourceID() const = 0;
};

}  // namespace MTL
