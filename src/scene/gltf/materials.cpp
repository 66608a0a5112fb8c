#include "scene/gltf/materials.h"

#include <fmt/core.h>

#include <algorithm>

namespace gnomon::gltf {
namespace {

float unitFactor(const Json& json, double fallback) { return std::clamp(json.number(fallback), 0.0, 1.0); }

template <size_t N>
std::array<float, N> colorFactor(const Json& json, float fallback) {
  std::array<float, N> color{};
  color.fill(fallback);
  color = json.numbers(color);
  for (float& value : color) value = std::max(value, 0.0F);
  return color;
}

Wrap wrapOf(const Json& json) {
  constexpr uint64_t kClampToEdge = 33071;
  constexpr uint64_t kMirroredRepeat = 33648;
  const uint64_t mode = json.whole(0);
  return mode == kClampToEdge ? Wrap::Clamp : (mode == kMirroredRepeat ? Wrap::Mirror : Wrap::Repeat);
}

// Scales, then turns anticlockwise as the picture is seen, where v points down, then offsets.
std::array<float, 6> uvTransformOf(const Json& transform) {
  const Float2 offset = transform["offset"].numbers(Float2{0, 0});
  const Float2 scale = transform["scale"].numbers(Float2{1, 1});
  const auto angle = static_cast<float>(transform["rotation"].number(0));
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  return {cosine * scale[0], -sine * scale[0], sine * scale[1], cosine * scale[1], offset[0], offset[1]};
}

}  // namespace

uint32_t MaterialReader::use(const Json& index) {
  const int64_t number = index ? int64_t{index.indexInto(document_["materials"])} : -1;
  const auto [entry, fresh] = materials_.try_emplace(number, scene_.materials.size());
  if (fresh)
    scene_.materials.push_back(
        readMaterial(index ? index.pick(document_["materials"]) : index, extras_.emplace_back()));
  return entry->second;
}

Material MaterialReader::readMaterial(const Json& json, Extras& extras) {
  Material material{.name = std::string(json["name"].text(""))};
  if (const Json old = json.extension("KHR_materials_pbrSpecularGlossiness")) {
    material.baseColor = colorFactor<4>(old["diffuseFactor"], 1);
    material.baseColorTexture = readTexture(old["diffuseTexture"], extras);
    extras.specularGlossiness = {colorFactor<3>(old["specularFactor"], 1), unitFactor(old["glossinessFactor"], 1),
                                 readTexture(old["specularGlossinessTexture"], extras)};
  } else {
    const Json pbr = json["pbrMetallicRoughness"];
    material.baseColor = colorFactor<4>(pbr["baseColorFactor"], 1);
    material.metallic = unitFactor(pbr["metallicFactor"], 1);
    material.roughness = unitFactor(pbr["roughnessFactor"], 1);
    material.baseColorTexture = readTexture(pbr["baseColorTexture"], extras);
    material.metallicRoughnessTexture = readTexture(pbr["metallicRoughnessTexture"], extras);
  }
  material.baseColor[3] = std::min(material.baseColor[3], 1.0F);
  material.normalTexture = readTexture(json["normalTexture"], extras);
  material.normalScale = json["normalTexture"]["scale"].number(1);
  material.occlusionTexture = readTexture(json["occlusionTexture"], extras);
  material.occlusionStrength = unitFactor(json["occlusionTexture"]["strength"], 1);

  const double strength =
      std::max(json.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1), 0.0);
  material.emissive = toFloat3(widen(colorFactor<3>(json["emissiveFactor"], 0)) * strength);
  if (material.emissive != Float3{} || json.extension("GNOMON_loose_maps"))
    material.emissiveTexture = readTexture(json["emissiveTexture"], extras);
  extras.emissionIsMapped = static_cast<bool>(json["emissiveTexture"]);

  if (json["alphaMode"])
    material.alphaMode = static_cast<AlphaMode>(json["alphaMode"].choice({"OPAQUE", "MASK", "BLEND"}));
  material.alphaCutoff = json["alphaCutoff"].number(0.5);
  material.doubleSided = json["doubleSided"].flag();
  material.unlit = static_cast<bool>(json.extension("KHR_materials_unlit"));

  if (const Json maps = json.extension("GNOMON_loose_maps")) {  // From the FBX converter.
    extras.looseMaps = {readTexture(maps["opacity"], extras), readTexture(maps["roughness"], extras),
                        readTexture(maps["metalness"], extras)};
  }

  // Glass keeps a little cover, or its reflections would go too. Metal lets nothing through.
  constexpr float kClearest = 0.8F;
  const Json transmission = json.extension("KHR_materials_transmission");
  const float clear = unitFactor(transmission["transmissionFactor"], 0) *
                      (material.metallicRoughnessTexture.image < 0 ? 1 - material.metallic : 1);
  if (clear > 0 && material.alphaMode != AlphaMode::Mask) {
    extras.transmission = {readTexture(transmission["transmissionTexture"], extras), 0, -kClearest * clear, 1};
    material.alphaMode = AlphaMode::Blend;
  }
  return material;
}

TextureRef MaterialReader::readTexture(const Json& info, Extras& extras) {
  TextureRef result;
  if (!info) return result;
  const Json texture = info["index"].pick(document_["textures"]);
  const Json webp = texture.extension("EXT_texture_webp")["source"];
  if (!webp && !texture["source"]) {
    document_.context().warn(fmt::format("texture {} has no PNG, JPEG or WebP image", info["index"].whole()));
    return result;
  }
  result.image = readImage(webp ? webp : texture["source"]);

  if (texture["sampler"]) {
    const Json sampler = texture["sampler"].pick(document_["samplers"]);
    constexpr uint64_t kNearest = 9728;
    result.wrapU = wrapOf(sampler["wrapS"]);
    result.wrapV = wrapOf(sampler["wrapT"]);
    result.nearest = sampler["magFilter"].whole(0) == kNearest;
  }
  const Json transform = info.extension("KHR_texture_transform");
  if (transform) result.uvTransform = uvTransformOf(transform);
  result.uvSet = slotForUvSet(transform["texCoord"].whole(info["texCoord"].whole(0)), extras);
  return result;
}

// Sets 0 and 1 keep their numbers where they can. A higher one takes a slot that is still free.
uint8_t MaterialReader::slotForUvSet(uint64_t set, Extras& extras) {
  size_t slot = std::ranges::find(extras.uvSets, set) - extras.uvSets.begin();
  if (slot == extras.uvSets.size()) {
    slot = extras.uvSetTaken[1] ? 0 : 1;
    if (extras.uvSetTaken[slot]) {
      document_.context().warn("a material uses more than two UV sets, so some of its textures use the first");
    } else {
      extras.uvSets[slot] = set;
    }
  }
  extras.uvSetTaken[slot] = true;
  return slot;
}

int MaterialReader::readImage(const Json& index) {
  const auto [entry, fresh] = images_.try_emplace(index.indexInto(document_["images"]), -1);
  if (!fresh) return entry->second;
  const Json image = index.pick(document_["images"]);
  const std::optional<Bytes> embedded =
      image["bufferView"] ? document_.view(image["bufferView"]) : decodeDataUri(image["uri"]);
  entry->second = embedded ? queue_.addBytes(fmt::format("images[{}]", entry->first), *embedded)
                           : queue_.addFile(std::string(image["uri"].text()));
  return entry->second;
}

void MaterialReader::decodeImages() {
  scene_.images = queue_.decode();
  for (size_t i = 0; i < extras_.size(); ++i) {
    const Extras& extras = extras_[i];
    Material& material = scene_.materials[i];
    if (extras.specularGlossiness)
      convertSpecularGlossiness(scene_, material, *extras.specularGlossiness, document_.context());
    if (extras.transmission) applyOpacity(scene_, material, *extras.transmission, document_.context());
    if (extras.looseMaps) finishLooseMaterial(scene_, material, *extras.looseMaps, document_.context());
    // Without the map that picks out its lamps, the whole surface would glow.
    if (extras.emissionIsMapped && imageOf(scene_, material.emissiveTexture) == nullptr) material.emissive = {};
  }
}

}  // namespace gnomon::gltf
