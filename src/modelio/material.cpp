#include "modelio/material.h"

#include <map>

#include "modelio/objects.h"

using gnomon::modelio::toText;

namespace MDL {

Texture* Texture::init(std::vector<uint8_t> texels, simd::int2 dimensions, NS::UInteger channelCount) {
  texels_ = std::move(texels);
  dimensions_ = simd::max(dimensions, simd::int2{});
  channelCount_ = channelCount;
  texels_.resize(rowStride() * dimensions_.y);
  return this;
}

void Material::setProperty(const MaterialProperty* property) {
  auto kept = NS::detail::hold(property);
  std::erase_if(properties_, [&](const auto& other) { return toText(other->name()) == toText(property->name()); });
  properties_.push_back(std::move(kept));
}

MaterialProperty* Material::propertyNamed(const NS::String* name) const {
  const auto found =
      std::ranges::find_if(properties_, [&](const auto& other) { return toText(other->name()) == toText(name); });
  return found == properties_.end() ? nullptr : found->get();
}

MaterialProperty* Material::propertyWithSemantic(MaterialSemantic semantic) const {
  const auto found =
      std::ranges::find_if(properties_, [&](const auto& other) { return other->semantic() == semantic; });
  return found == properties_.end() ? nullptr : found->get();
}

}  // namespace MDL

namespace gnomon::modelio {
namespace {

constexpr int kAllChannels = 4;

struct Source {
  const char* name;
  MDL::MaterialSemantic semantic;
  MDL::MaterialPropertyType type;  // Without a texture. None leaves the property out.
  simd::float4 value;
  int image;
  int channel;  // glTF packs several maps into one picture, where Model I/O has a grey one for each.
};

std::array<Source, 7> sourcesOf(const Material& material) {
  using namespace MDL;
  const auto [red, green, blue, alpha] = material.baseColor;
  const Float3& glow = material.emissive;
  const int packed = material.metallicRoughnessTexture.image;
  return {{
      {"baseColor",
       MaterialSemanticBaseColor,
       MaterialPropertyTypeFloat3,
       {red, green, blue, alpha},
       material.baseColorTexture.image,
       kAllChannels},
      {"metallic", MaterialSemanticMetallic, MaterialPropertyTypeFloat, material.metallic, packed, 2},
      {"roughness", MaterialSemanticRoughness, MaterialPropertyTypeFloat, material.roughness, packed, 1},
      {"emission",
       MaterialSemanticEmission,
       MaterialPropertyTypeFloat3,
       {glow[0], glow[1], glow[2], 1},
       material.emissiveTexture.image,
       kAllChannels},
      {"opacity", MaterialSemanticOpacity, MaterialPropertyTypeFloat,
       material.alphaMode == AlphaMode::Opaque ? 1 : alpha, -1, 0},
      {"normal", MaterialSemanticTangentSpaceNormal, MaterialPropertyTypeNone, material.normalScale,
       material.normalTexture.image, kAllChannels},
      {"ambientOcclusion", MaterialSemanticAmbientOcclusion, MaterialPropertyTypeNone, material.occlusionStrength,
       material.occlusionTexture.image, 0},
  }};
}

NS::SharedPtr<MDL::TextureSampler> makeSampler(Image& image, int channel) {
  std::vector<uint8_t> texels =
      channel == kAllChannels ? std::move(image.pixels) : std::vector<uint8_t>(image.pixels.size() / 4);
  for (size_t i = 0; channel != kAllChannels && i < texels.size(); ++i) texels[i] = image.pixels[4 * i + channel];
  const simd::int2 size{int(image.width), int(image.height)};
  auto sampler = NS::TransferPtr(MDL::TextureSampler::alloc());
  sampler->setTexture(
      NS::TransferPtr(MDL::Texture::alloc()->init(std::move(texels), size, channel == kAllChannels ? 4 : 1)).get());
  return sampler;
}

// By picture and channel. Each picture is given up as soon as its textures are made, which halves the peak of memory.
auto makeSamplers(Scene& scene) {
  std::map<std::pair<int, int>, NS::SharedPtr<MDL::TextureSampler>> samplers;
  for (const Material& material : scene.materials) {
    for (const Source& source : sourcesOf(material)) {
      if (source.image >= 0) samplers[{source.image, source.channel}];
    }
  }
  for (auto& [key, sampler] : samplers) {
    sampler = makeSampler(scene.images[key.first], key.second);
    const auto next = samplers.upper_bound(key);
    if (next == samplers.end() || next->first.first != key.first) scene.images[key.first] = {};
  }
  return samplers;
}

}  // namespace

std::vector<NS::SharedPtr<MDL::Material>> convertMaterials(Scene& scene) {
  const auto samplers = makeSamplers(scene);
  std::vector<NS::SharedPtr<MDL::Material>> materials;
  for (const Material& material : scene.materials) {
    MDL::Material* converted = materials.emplace_back(NS::TransferPtr(MDL::Material::alloc())).get();
    converted->setName(toString(material.name).get());
    converted->setMaterialFace(material.doubleSided ? MDL::MaterialFaceDoubleSided : MDL::MaterialFaceFront);
    for (const Source& source : sourcesOf(material)) {
      const auto property = NS::TransferPtr(MDL::MaterialProperty::alloc());
      property->setName(toString(source.name).get());
      property->setSemantic(source.semantic);
      property->setFloat4Value(source.value);
      property->setType(source.image < 0 ? source.type : MDL::MaterialPropertyTypeTexture);
      if (source.image >= 0) property->setTextureSamplerValue(samplers.at({source.image, source.channel}).get());
      if (property->type() != MDL::MaterialPropertyTypeNone) converted->setProperty(property.get());
    }
  }
  return materials;
}

}  // namespace gnomon::modelio
