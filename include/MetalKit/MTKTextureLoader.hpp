#pragma once

#include <Metal/Metal.hpp>
#include <ModelIO/MDLMaterial.hpp>

namespace MTK {

extern const NS::ErrorDomain TextureLoaderErrorDomain;

// Keys of the options, with NS::Number values.
extern NS::String* const TextureLoaderOptionAllocateMipmaps;
extern NS::String* const TextureLoaderOptionGenerateMipmaps;
extern NS::String* const TextureLoaderOptionSRGB;  // True by default.
extern NS::String* const TextureLoaderOptionTextureUsage;
extern NS::String* const TextureLoaderOptionTextureCPUCacheMode;
extern NS::String* const TextureLoaderOptionTextureStorageMode;

// Keys, each with its values.
extern NS::String* const TextureLoaderOptionCubeLayout;
extern NS::String* const TextureLoaderCubeLayoutVertical;
extern NS::String* const TextureLoaderOptionOrigin;
extern NS::String* const TextureLoaderOriginTopLeft;
extern NS::String* const TextureLoaderOriginBottomLeft;
extern NS::String* const TextureLoaderOriginFlippedVertically;

// Options may be null. A texture is complete when the call returns.
class TextureLoader : public NS::Allocating<TextureLoader> {
 public:
  TextureLoader* init(MTL::Device* device) {
    device_ = NS::RetainPtr(device);
    return this;
  }
  MTL::Device* device() const { return device_.get(); }

  // PNG, JPEG, WebP, BMP or TGA to RGBA8, and .hdr or .exr to RGBA16Float.
  MTL::Texture* newTexture(const NS::URL* url, const NS::Dictionary* options, NS::Error** error);
  // The bytes of an 8-bit picture file.
  MTL::Texture* newTexture(dispatch_data_t data, const NS::Dictionary* options, NS::Error** error);
  // One channel gives R8Unorm.
  MTL::Texture* newTexture(const MDL::Texture* texture, const NS::Dictionary* options, NS::Error** error);

 private:
  NS::SharedPtr<MTL::Device> device_;
};

}  // namespace MTK
