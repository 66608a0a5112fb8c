#include <fmt/core.h>

#include <MetalKit/MTKTextureLoader.hpp>

#include "gnomon/image.h"
#include "modelio/objects.h"

using namespace gnomon::modelio;
using NS::detail::constantString;

namespace MTK {

const NS::ErrorDomain TextureLoaderErrorDomain = constantString("MTKTextureLoaderErrorDomain");
NS::String* const TextureLoaderOptionAllocateMipmaps = constantString("MTKTextureLoaderOptionAllocateMipmaps");
NS::String* const TextureLoaderOptionGenerateMipmaps = constantString("MTKTextureLoaderOptionGenerateMipmaps");
NS::String* const TextureLoaderOptionSRGB = constantString("MTKTextureLoaderOptionSRGB");
NS::String* const TextureLoaderOptionTextureUsage = constantString("MTKTextureLoaderOptionTextureUsage");
NS::String* const TextureLoaderOptionTextureCPUCacheMode = constantString("MTKTextureLoaderOptionTextureCPUCacheMode");
NS::String* const TextureLoaderOptionTextureStorageMode = constantString("MTKTextureLoaderOptionTextureStorageMode");
NS::String* const TextureLoaderOptionCubeLayout = constantString("MTKTextureLoaderOptionCubeLayout");
NS::String* const TextureLoaderCubeLayoutVertical = constantString("MTKTextureLoaderCubeLayoutVertical");
NS::String* const TextureLoaderOptionOrigin = constantString("MTKTextureLoaderOptionOrigin");
NS::String* const TextureLoaderOriginTopLeft = constantString("MTKTextureLoaderOriginTopLeft");
NS::String* const TextureLoaderOriginBottomLeft = constantString("MTKTextureLoaderOriginBottomLeft");
NS::String* const TextureLoaderOriginFlippedVertically = constantString("MTKTextureLoaderOriginFlippedVertically");

namespace {

struct Options {
  const NS::Dictionary* entries;

  NS::Object* find(const NS::String* key) const { return entries ? entries->object(key) : nullptr; }

  NS::UInteger number(const NS::String* key, NS::UInteger unset = 0) const {
    const auto* value = dynamic_cast<NS::Number*>(find(key));
    if (find(key) && !value) throw gnomon::Error(fmt::format("{} takes an NS::Number", toText(key)));
    return value ? value->unsignedIntegerValue() : unset;
  }

  // Counts from 1. Zero when the option is not set.
  size_t choice(const NS::String* key, std::initializer_list<const NS::String*> values) const {
    if (!find(key)) return 0;
    const auto* chosen =
        std::ranges::find_if(values, [&](const NS::String* value) { return value->isEqual(find(key)); });
    if (chosen == values.end())
      throw gnomon::Error(fmt::format("{} cannot be '{}'", toText(key), toText(find(key)->description())));
    return chosen - values.begin() + 1;
  }

  MTL::PixelFormat colorFormat() const {
    return number(TextureLoaderOptionSRGB, true) ? MTL::PixelFormatRGBA8Unorm_sRGB : MTL::PixelFormatRGBA8Unorm;
  }
};

struct Texels {
  const void* bytes;
  size_t width, height, texelBytes;
  MTL::PixelFormat format;
};

MTL::TextureDescriptor* describe(const Texels& texels, const Options& options) {
  const bool cube = options.choice(TextureLoaderOptionCubeLayout, {TextureLoaderCubeLayoutVertical});
  if (cube && texels.height != 6 * texels.width) {
    throw gnomon::Error(
        fmt::format("a picture of {}x{} is not six square faces in a column", texels.width, texels.height));
  }
  const bool mipmapped =
      options.number(TextureLoaderOptionGenerateMipmaps) || options.number(TextureLoaderOptionAllocateMipmaps);
  auto* descriptor =
      cube ? MTL::TextureDescriptor::textureCubeDescriptor(texels.format, texels.width, mipmapped)
           : MTL::TextureDescriptor::texture2DDescriptor(texels.format, texels.width, texels.height, mipmapped);
  descriptor->setUsage(options.number(TextureLoaderOptionTextureUsage, descriptor->usage()));
  descriptor->setStorageMode(
      MTL::StorageMode(options.number(TextureLoaderOptionTextureStorageMode, descriptor->storageMode())));
  descriptor->setCpuCacheMode(MTL::CPUCacheMode(options.number(TextureLoaderOptionTextureCPUCacheMode)));
  return descriptor;
}

MTL::Texture* upload(MTL::Device* device, const Texels& texels, const Options& options) {
  if (!device) throw gnomon::Error("the loader has no device");
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const bool flip =
      options.choice(TextureLoaderOptionOrigin, {TextureLoaderOriginTopLeft, TextureLoaderOriginBottomLeft,
                                                 TextureLoaderOriginFlippedVertically}) > 1;
  const size_t rowBytes = texels.width * texels.texelBytes;
  const auto texture = NS::TransferPtr(device->newTexture(describe(texels, options)));
  const auto staging =
      NS::TransferPtr(texture ? device->newBuffer(rowBytes * texels.height, MTL::ResourceStorageModeShared) : nullptr);
  if (!staging)
    throw gnomon::Error(fmt::format("the device cannot make a texture of {}x{}", texels.width, texels.height));

  const size_t rows = texture->height();  // Of one face.
  for (size_t row = 0; row < texels.height; ++row) {
    const size_t source = flip ? row / rows * rows + rows - 1 - row % rows : row;
    std::memcpy(static_cast<std::byte*>(staging->contents()) + row * rowBytes,
                static_cast<const std::byte*>(texels.bytes) + source * rowBytes, rowBytes);
  }
  const auto queue = NS::TransferPtr(device->newCommandQueue());
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  for (size_t face = 0; face < texels.height / rows; ++face) {
    blit->copyFromBuffer(staging.get(), face * rows * rowBytes, rowBytes, 0, {texels.width, rows, 1}, texture.get(),
                         face, 0, {0, 0, 0});
  }
  if (options.number(TextureLoaderOptionGenerateMipmaps) && texture->mipmapLevelCount() > 1)
    blit->generateMipmaps(texture.get());
  blit->endEncoding();
  commands->commit();
  commands->waitUntilCompleted();
  if (commands->error()) throw gnomon::Error(toText(commands->error()->localizedDescription()));
  return texture->retain();
}

MTL::Texture* upload(MTL::Device* device, const gnomon::Image& image, const Options& options) {
  return upload(device, {image.pixels.data(), image.width, image.height, 4, options.colorFormat()}, options);
}

MTL::Texture* upload(MTL::Device* device, const gnomon::FloatImage& image, const Options& options) {
  constexpr float kLargestHalf = 65504;
  std::vector<_Float16> halves(4 * size_t{image.width} * image.height, 1);
  for (size_t i = 0; i < image.pixels.size(); ++i) halves[i / 3 * 4 + i % 3] = std::min(image.pixels[i], kLargestHalf);
  return upload(device, {halves.data(), image.width, image.height, 8, MTL::PixelFormatRGBA16Float}, options);
}

}  // namespace

MTL::Texture* TextureLoader::newTexture(const NS::URL* url, const NS::Dictionary* options, NS::Error** error) {
  const auto load = [&] {
    const std::filesystem::path path = toPath(url);
    const auto is = [&](const char* extension) { return strcasecmp(path.extension().c_str(), extension) == 0; };
    if (is(".hdr") || is(".exr")) return upload(device(), gnomon::readHdrImage(path), {options});
    return upload(device(), gnomon::readImage(path), {options});
  };
  return attempt("newTexture", load, error, TextureLoaderErrorDomain);
}

MTL::Texture* TextureLoader::newTexture(dispatch_data_t data, const NS::Dictionary* options, NS::Error** error) {
  const auto load = [&] {
    if (!data) throw gnomon::Error("the data is null");
    const void* bytes = nullptr;
    size_t size = 0;
    const std::shared_ptr<dispatch_data_s> map(dispatch_data_create_map(data, &bytes, &size), dispatch_release);
    return upload(device(), gnomon::decodeImage({static_cast<const std::byte*>(bytes), size}), {options});
  };
  return attempt("newTexture", load, error, TextureLoaderErrorDomain);
}

MTL::Texture* TextureLoader::newTexture(const MDL::Texture* texture, const NS::Dictionary* options, NS::Error** error) {
  const auto load = [&] {
    const size_t channels = texture ? texture->channelCount() : 0;
    if (channels != 1 && channels != 4)
      throw gnomon::Error(fmt::format("the texture has {} channels, not 1 or 4", channels));
    const MTL::PixelFormat format = channels == 1 ? MTL::PixelFormatR8Unorm : Options{options}.colorFormat();
    const simd::ulong2 size = simd_ulong(texture->dimensions());
    return upload(device(), {texture->texelDataWithTopLeftOrigin(), size.x, size.y, channels, format}, {options});
  };
  return attempt("newTexture", load, error, TextureLoaderErrorDomain);
}

}  // namespace MTK
