#include "scene/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "image/codecs.h"
#include "image/parallel.h"
#include "scene/math.h"

namespace gnomon {
namespace {

// The texel of `image` at the same place as (x, y) of `grid`. No image reads as white.
const uint8_t* texelAt(const Image* image, const Image& grid, uint32_t x, uint32_t y) {
  static constexpr std::array<uint8_t, 4> kWhite{255, 255, 255, 255};
  if (image == nullptr) return kWhite.data();
  return image->at(x * image->width / grid.width, y * image->height / grid.height);
}

using Texel = std::array<uint8_t, 4>;

// Adds an image as large as the larger of two, made from both, and returns a reference that maps as they do.
TextureRef bake(Scene& scene, const TextureRef& first, const TextureRef& second, LoadContext& context,
                const std::function<Texel(const uint8_t*, const uint8_t*)>& combine) {
  const Image* a = imageOf(scene, first);
  const Image* b = imageOf(scene, second);
  const Image& larger = b == nullptr || (a != nullptr && a->pixels.size() >= b->pixels.size()) ? *a : *b;
  context.textures.charge(larger.pixels.size());
  Image baked = makeRaster<uint8_t>({larger.width, larger.height});
  forEachIndex(baked.height, 32, [&](uint32_t y) {
    for (uint32_t x = 0; x < baked.width; ++x) {
      const Texel texel = combine(texelAt(a, baked, x, y), texelAt(b, baked, x, y));
      std::memcpy(&baked.pixels[(size_t{y} * baked.width + x) * 4], texel.data(), texel.size());
    }
  });
  TextureRef result = a != nullptr ? first : second;
  result.image = static_cast<int>(scene.images.size());
  scene.images.push_back(std::move(baked));
  return result;
}

simd_float3 linearColor(const uint8_t* texel) {
  static const auto kTable = [] {
    std::array<float, 256> table{};
    for (size_t i = 0; i < table.size(); ++i) table[i] = srgbToLinear(static_cast<float>(i) / 255);
    return table;
  }();
  return simd_float3{kTable[texel[0]], kTable[texel[1]], kTable[texel[2]]};
}

// The base colour and, in w, the metalness that reflect as much diffuse and specular light as given. They solve
// diffuse (1 - max specular) = base (1 - F0) (1 - metalness) and specular = mix(F0, base, metalness).
simd_float4 solveMetallic(simd_float3 diffuse, simd_float3 specular) {
  constexpr float kF0 = 0.04F;
  const auto luminance = [](simd_float3 color) { return simd_dot(color, simd_float3{0.2126F, 0.7152F, 0.0722F}); };
  const simd_float3 matte = diffuse * (1 - simd_reduce_max(specular)) / (1 - kF0);  // base (1 - metalness)
  const float b = luminance(matte) + luminance(specular) - 2 * kF0;
  const float c = kF0 - luminance(specular);
  const float metallic = c >= 0 ? 0 : std::min((std::sqrt(b * b - 4 * kF0 * c) - b) / (2 * kF0), 1.0F);
  const simd_float3 shiny = metallic > 0 ? specular - kF0 * (1 - metallic) : simd_float3{};  // base metalness
  const simd_float3 base = simd_clamp(matte + shiny, simd_float3{}, simd_float3{1, 1, 1});
  return simd_float4{base.x, base.y, base.z, metallic};
}

template <class Predicate>
double shareOfTexels(const Image& image, Predicate holds) {
  size_t count = 0;
  for (size_t at = 0; at < image.pixels.size(); at += 4) count += holds(&image.pixels[at]) ? 1 : 0;
  return static_cast<double>(count) / image.width / image.height;
}

}  // namespace

int ImageQueue::addFile(const std::string& reference, const std::filesystem::path& folder) {
  const auto path = context_.find(reference, folder);
  if (!path) {
    context_.warn(fmt::format("texture {} is missing", printable(reference)));
    return -1;
  }
  const auto [entry, fresh] = indexOfFile_.try_emplace(*path, requests_.size());
  if (fresh) requests_.push_back({reference, *path, {}});
  return entry->second;
}

int ImageQueue::addBytes(std::string name, Bytes bytes) {
  requests_.push_back({std::move(name), {}, std::move(bytes)});
  return static_cast<int>(requests_.size() - 1);
}

std::vector<Image> ImageQueue::decode() {
  std::vector<size_t> order(requests_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto forEachRequest = [&](const auto& work) {
    forEachIndex(order.size(), 1, [&](size_t turn) {
      const size_t index = order[turn];
      try {
        work(requests_[index], index);
      } catch (const Error& error) {
        context_.warn(fmt::format("texture {} is left out: {}", printable(requests_[index].name), error.what()));
      }
    });
  };

  // Every header comes first, so that a scene over the limit is refused before any decoding.
  std::vector<ImageSize> sizes(requests_.size());
  forEachRequest([&](Request& request, size_t index) {
    if (!request.path.empty()) request.bytes = readFile(request.path);
    sizes[index] = measureImage(request.bytes);
  });
  for (const ImageSize& size : sizes) context_.textures.charge(size.width * size.height, 4);

  // The longest jobs go first, or one of them would run on alone at the end.
  std::ranges::sort(order, std::greater(), [&](size_t index) { return requests_[index].bytes.size(); });
  std::vector<Image> images(requests_.size());
  forEachRequest([&](Request& request, size_t index) {
    if (sizes[index].width > 0) images[index] = decodeImage(std::exchange(request.bytes, {}));
  });
  return images;
}

const Image* imageOf(const Scene& scene, const TextureRef& texture) {
  return texture.image < 0 || scene.images[texture.image].pixels.empty() ? nullptr : &scene.images[texture.image];
}

void applyOpacity(Scene& scene, Material& material, const OpacityMap& opacity, LoadContext& context) {
  if (imageOf(scene, opacity.texture) == nullptr) {
    material.baseColor[3] *= opacity.bias + opacity.scale;
    return;
  }
  material.baseColorTexture =
      bake(scene, material.baseColorTexture, opacity.texture, context, [&](const uint8_t* color, const uint8_t* map) {
        const float factor = opacity.bias + opacity.scale * map[opacity.channel] / 255;
        return Texel{color[0], color[1], color[2], toByte(factor * color[3] / 255)};
      });
}

void convertSpecularGlossiness(Scene& scene, Material& material, const SpecularGlossiness& source,
                               LoadContext& context) {
  const simd_float3 diffuse = toSimd(material.baseColor).xyz;
  const simd_float3 specular = toSimd(source.specular);
  const float alpha = material.baseColor[3];
  if (imageOf(scene, source.texture) == nullptr) {
    const simd_float4 solved = solveMetallic(diffuse, specular);
    material.baseColor = {solved.x, solved.y, solved.z, alpha};
    material.metallic = solved.w;
    material.roughness = 1 - source.glossiness;
    return;
  }

  const auto solve = [&](const uint8_t* color, const uint8_t* shine) {
    return solveMetallic(diffuse * linearColor(color), specular * linearColor(shine));
  };
  material.metallicRoughnessTexture =
      bake(scene, material.baseColorTexture, source.texture, context, [&](const uint8_t* color, const uint8_t* shine) {
        return Texel{255, toByte(1 - source.glossiness * shine[3] / 255), toByte(solve(color, shine).w), 255};
      });
  material.baseColorTexture =
      bake(scene, material.baseColorTexture, source.texture, context, [&](const uint8_t* color, const uint8_t* shine) {
        const simd_float4 base = solve(color, shine);
        return Texel{toByte(linearToSrgb(base.x)), toByte(linearToSrgb(base.y)), toByte(linearToSrgb(base.z)),
                     color[3]};
      });
  material.baseColor = {1, 1, 1, alpha};
  material.metallic = material.roughness = 1;
}

void finishLooseMaterial(Scene& scene, Material& material, const LooseMaps& maps, LoadContext& context) {
  // Exporters write black for a colour that a map gives.
  Float4& base = material.baseColor;
  if (material.baseColorTexture.image >= 0 && base[0] + base[1] + base[2] == 0) base = {1, 1, 1, base[3]};
  if (material.emissiveTexture.image >= 0 && material.emissive == Float3{}) material.emissive = {1, 1, 1};
  if (material.emissiveTexture.image >= 0 && imageOf(scene, material.emissiveTexture) == nullptr)
    material.emissive = {};

  const Image* opacity = imageOf(scene, maps.opacity);
  if (opacity != nullptr && maps.opacity.image != material.baseColorTexture.image) {
    applyOpacity(scene, material, {.texture = maps.opacity, .channel = isOpaque(*opacity) ? 0 : 3}, context);
  }
  const bool rough = imageOf(scene, maps.roughness) != nullptr;
  const bool metal = imageOf(scene, maps.metalness) != nullptr;
  if (rough || metal) {
    const auto pack = [](const uint8_t* roughness, const uint8_t* metalness) {
      return Texel{255, roughness[1], metalness[2], 255};
    };
    material.metallicRoughnessTexture = bake(scene, maps.roughness, maps.metalness, context, pack);
    if (rough) material.roughness = 1;
    if (metal) material.metallic = 1;
  }

  const Image* color = imageOf(scene, material.baseColorTexture);
  if (material.baseColor[3] < 1) {
    material.alphaMode = AlphaMode::Blend;
  } else if (color != nullptr && !isOpaque(*color)) {
    // A cut-out is partly clear only along its edges.
    const double partial = shareOfTexels(*color, [](const uint8_t* texel) { return texel[3] > 24 && texel[3] < 232; });
    material.alphaMode = partial < 0.2 ? AlphaMode::Mask : AlphaMode::Blend;
  }

  const Image* normals = imageOf(scene, material.normalTexture);
  const auto blue = [](const uint8_t* texel) { return texel[2] > texel[0] + 24 || texel[2] > texel[1] + 24; };
  if (normals != nullptr && shareOfTexels(*normals, blue) < 0.25) material.normalTexture = {};
}

void dropUnusedImages(Scene& scene) {
  std::vector<Image> kept;
  std::vector<int> renumbered(scene.images.size(), -1);
  for (Material& material : scene.materials) {
    for (const auto slot : kTextureSlots) {
      int& image = (material.*slot).image;
      if (image < 0) continue;
      if (renumbered[image] < 0 && !scene.images[image].pixels.empty()) {
        renumbered[image] = static_cast<int>(kept.size());
        kept.push_back(std::move(scene.images[image]));
      }
      image = renumbered[image];
    }
  }
  scene.images = std::move(kept);
}

}  // namespace gnomon
