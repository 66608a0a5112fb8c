#pragma once

#include "MTLPixelFormat.hpp"
#include "MTLResource.hpp"

namespace MTL {

enum TextureType : NS::UInteger {
  TextureType1D = 0,
  TextureType1DArray = 1,
  TextureType2D = 2,
  TextureType2DArray = 3,
  TextureType2DMultisample = 4,
  TextureTypeCube = 5,
  TextureTypeCubeArray = 6,
  TextureType3D = 7,
  TextureType2DMultisampleArray = 8,
  TextureTypeTextureBuffer = 9,
};

enum TextureSwizzle : uint8_t {
  TextureSwizzleZero = 0,
  TextureSwizzleOne = 1,
  TextureSwizzleRed = 2,
  TextureSwizzleGreen = 3,
  TextureSwizzleBlue = 4,
  TextureSwizzleAlpha = 5,
};

using TextureUsage = NS::UInteger;
enum : TextureUsage {
  TextureUsageUnknown = 0,
  TextureUsageShaderRead = 1,
  TextureUsageShaderWrite = 2,
  TextureUsageRenderTarget = 4,
  TextureUsagePixelFormatView = 16,
  TextureUsageShaderAtomic = 32,
};

struct TextureSwizzleChannels {
  TextureSwizzle red, green, blue, alpha;
};

class TextureDescriptor : public NS::Copying<TextureDescriptor, detail::ResourceDescriptor> {
 public:
  static TextureDescriptor* texture2DDescriptor(PixelFormat format, NS::UInteger width, NS::UInteger height,
                                                bool mipmapped);
  static TextureDescriptor* textureCubeDescriptor(PixelFormat format, NS::UInteger size, bool mipmapped);

  TextureDescriptor() { setStorageMode(StorageModeManaged); }

  GNOMON_PROPERTY(TextureType, textureType, setTextureType, TextureType2D);
  GNOMON_PROPERTY(PixelFormat, pixelFormat, setPixelFormat, PixelFormatRGBA8Unorm);
  GNOMON_PROPERTY(NS::UInteger, width, setWidth, 1);
  GNOMON_PROPERTY(NS::UInteger, height, setHeight, 1);
  GNOMON_PROPERTY(NS::UInteger, depth, setDepth, 1);
  GNOMON_PROPERTY(NS::UInteger, mipmapLevelCount, setMipmapLevelCount, 1);
  GNOMON_PROPERTY(NS::UInteger, sampleCount, setSampleCount, 1);
  GNOMON_PROPERTY(NS::UInteger, arrayLength, setArrayLength, 1);
  GNOMON_PROPERTY(TextureUsage, usage, setUsage, TextureUsageShaderRead);
  GNOMON_PROPERTY(bool, allowGPUOptimizedContents, setAllowGPUOptimizedContents, true);
  GNOMON_PROPERTY(TextureSwizzleChannels, swizzle, setSwizzle,
                  {TextureSwizzleRed, TextureSwizzleGreen, TextureSwizzleBlue, TextureSwizzleAlpha});
};

class Texture : public NS::Referencing<Texture, Resource> {
 public:
  TextureType textureType() const { return shape_.textureType(); }
  PixelFormat pixelFormat() const { return shape_.pixelFormat(); }
  NS::UInteger width() const { return shape_.width(); }
  NS::UInteger height() const { return shape_.height(); }
  NS::UInteger depth() const { return shape_.depth(); }
  NS::UInteger mipmapLevelCount() const { return shape_.mipmapLevelCount(); }
  NS::UInteger sampleCount() const { return shape_.sampleCount(); }
  NS::UInteger arrayLength() const { return shape_.arrayLength(); }
  TextureUsage usage() const { return shape_.usage(); }
  TextureSwizzleChannels swizzle() const { return shape_.swizzle(); }
  bool allowGPUOptimizedContents() const { return shape_.allowGPUOptimizedContents(); }
  bool framebufferOnly() const { return false; }
  bool shareable() const { return false; }

  virtual Texture* parentTexture() const = 0;
  virtual NS::UInteger parentRelativeLevel() const = 0;
  virtual NS::UInteger parentRelativeSlice() const = 0;
  virtual ResourceID gpuResourceID() const = 0;

  // The destination is const in metal-cpp too.
  virtual void getBytes(const void* destination, NS::UInteger bytesPerRow, NS::UInteger bytesPerImage, Region region,
                        NS::UInteger level, NS::UInteger slice) = 0;
  void getBytes(const void* destination, NS::UInteger bytesPerRow, Region region, NS::UInteger level) {
    getBytes(destination, bytesPerRow, 0, region, level, 0);
  }
  virtual void replaceRegion(Region region, NS::UInteger level, NS::UInteger slice, const void* source,
                             NS::UInteger bytesPerRow, NS::UInteger bytesPerImage) = 0;
  void replaceRegion(Region region, NS::UInteger level, const void* source, NS::UInteger bytesPerRow) {
    replaceRegion(region, level, 0, source, bytesPerRow, 0);
  }

  Texture* newTextureView(PixelFormat format);
  Texture* newTextureView(PixelFormat format, TextureType type, NS::Range levels, NS::Range slices);
  virtual Texture* newTextureView(PixelFormat format, TextureType type, NS::Range levels, NS::Range slices,
                                  TextureSwizzleChannels swizzle) = 0;

 protected:
  TextureDescriptor shape_;
};

}  // namespace MTL
