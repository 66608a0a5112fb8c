#include "render/materials.h"

#include <algorithm>

#include "render/mask_atlas.h"
#include "scene/math.h"

namespace gnomon::render {
namespace {

// A blended surface is drawn as an opaque one where its alpha reaches the first, and casts where it reaches the second.
constexpr float kOpaqueAlpha = 0.99F;
constexpr float kCastingAlpha = 0.5F;
// Leaves room in the device's argument buffers for other renderers of the process.
constexpr size_t kMostTableTextures = 4096;

struct RoleRow {
  TextureRef Material::* reference;
  TexelLayout layout;
};

// In the order of gpu::TextureRole.
constexpr std::array<RoleRow, gpu::kTextureRoles> kRoles{{
    {&Material::baseColorTexture, TexelLayout::Color},
    {&Material::metallicRoughnessTexture, TexelLayout::GreenBlue},
    {&Material::normalTexture, TexelLayout::RedGreen},
    {&Material::occlusionTexture, TexelLayout::Red},
    {&Material::emissiveTexture, TexelLayout::Color},
}};

// Both are in the order of Wrap.
constexpr std::array<float, 3> kRepeatsPerUnit = {1, 0, 0.5F};
constexpr std::array<MTL::SamplerAddressMode, 3> kAddressModes = {
    MTL::SamplerAddressModeRepeat, MTL::SamplerAddressModeClampToEdge, MTL::SamplerAddressModeMirrorRepeat};

gpu::UvMapping mappingOf(const TextureRef& reference) {
  const auto& t = reference.uvTransform;
  return {{t[0], t[1]}, {t[2], t[3]}, {t[4], t[5]}, reference.image < 0 ? uint32_t{gpu::kNone} : reference.uvSet};
}

auto lookupOf(const TextureRef& r) { return std::tuple(r.uvSet, r.wrapU, r.wrapV, r.nearest, r.uvTransform); }

// Equal for materials that can share a texture set.
auto textureSetKey(const Material& material) {
  std::array<std::pair<int, decltype(lookupOf({}))>, gpu::kTextureRoles> key;
  for (size_t role = 0; role < key.size(); ++role) {
    const TextureRef& reference = material.*kRoles[role].reference;
    key[role] = {reference.image, lookupOf(reference)};
  }
  return key;
}

std::vector<AlphaRange> vertexAlphaByMaterial(const Scene& scene) {
  std::vector<AlphaRange> ranges(scene.materials.size());
  for (const Mesh& mesh : scene.meshes) {
    for (const Float4& color : mesh.colors)
      ranges[mesh.material].least = std::min(ranges[mesh.material].least, color[3]);
  }
  return ranges;
}

// Leaves out the work that the material's range of alpha makes needless.
void applyAlphaMode(const Material& material, const MaskAtlas::Entry& texels, AlphaRange vertexAlpha,
                    gpu::MaskRecord& mask, MaterialUse& use) {
  const TextureRef& texture = material.baseColorTexture;
  const bool blended = material.alphaMode == AlphaMode::Blend;
  mask = {mappingOf(texture),
          texels.size,
          {kRepeatsPerUnit[static_cast<size_t>(texture.wrapU)], kRepeatsPerUnit[static_cast<size_t>(texture.wrapV)]},
          texels.first,
          texture.nearest,
          blended ? kOpaqueAlpha : material.alphaCutoff,
          blended ? kCastingAlpha : material.alphaCutoff};
  const float least = material.baseColor[3] * texels.alpha.least * vertexAlpha.least;
  const float most = material.baseColor[3] * texels.alpha.most * vertexAlpha.most;
  if (most < mask.cameraCutoff) use.flags |= gpu::kSkipsCamera;
  if (most < mask.shadowCutoff) use.flags |= gpu::kSkipsShadows;
  const auto cuts = [&](float cutoff) { return least < cutoff && most >= cutoff; };
  if (cuts(mask.cameraCutoff) || cuts(mask.shadowCutoff)) use.flags |= gpu::kMasked;
  use.blends = blended && least < kOpaqueAlpha && most > 0;
}

}  // namespace

Materials::Materials(const Gpu& gpu, Commands& commands, const Scene& scene, const std::function<void(int)>& doneWith) {
  const std::vector<AlphaRange> vertexAlpha = vertexAlphaByMaterial(scene);
  std::map<decltype(textureSetKey({})), uint32_t> setIndices;
  std::vector<gpu::MaterialRecord> records;
  MaskAtlas masks;
  for (const Material& material : scene.materials) {
    const auto [set, isNew] = setIndices.try_emplace(textureSetKey(material), textureSetCount());
    if (isNew) addTextureSet(gpu, scene.images, material);

    MaterialUse use{.textureSet = set->second};
    if (material.doubleSided) use.flags |= gpu::kDoubleSided;
    if (material.unlit) use.flags |= gpu::kUnlit;
    if (material.shadowCatcher) use.flags |= gpu::kShadowCatcher;
    gpu::MaterialRecord record{toSimd(material.baseColor),
                               toSimd(material.emissive),
                               material.metallic,
                               material.roughness,
                               material.normalScale,
                               material.occlusionStrength,
                               {}};
    if (material.alphaMode != AlphaMode::Opaque) {
      applyAlphaMode(material, masks.add(scene, material.baseColorTexture), vertexAlpha[uses_.size()], record.mask,
                     use);
    }
    if ((use.flags & gpu::kMasked) != 0) features_ |= gpu::kFeatureMasks;
    if (material.emissive != Float3{}) features_ |= gpu::kFeatureEmission;
    records.push_back(record);
    uses_.push_back(use);
  }
  if (sets_.empty()) addTextureSet(gpu, scene.images, {});
  records_ = gpu.upload<gpu::MaterialRecord>(records, "the materials");
  maskQuads_ = masks.upload(gpu);
  uploadTextures(gpu, commands, scene.images, textures_, doneWith);
  const bool fits =
      gpu.device()->argumentBuffersSupport() == MTL::ArgumentBuffersTier2 && textures_.size() <= kMostTableTextures;
  if (fits && sets_.size() > 1) makeTable(gpu);
}

void Materials::makeTable(const Gpu& gpu) {
  std::vector<TableEntry> entries;
  for (const TextureSet& set : sets_) {
    TableEntry& entry = entries.emplace_back(TableEntry{.record = set.record});
    for (size_t role = 0; role < gpu::kTextureRoles; ++role) {
      if (set.textures[role] == nullptr) continue;
      entry.textures[role] = (*set.textures[role])->gpuResourceID();
      entry.samplers[role] = set.samplers[role]->gpuResourceID();
      // The process has used up its ids.
      if (entry.textures[role]._impl == 0) return;
    }
  }
  for (const auto& [key, texture] : textures_) tableTextures_.push_back(texture.get());
  table_ = gpu.upload<TableEntry>(entries, "the texture sets");
}

// One sample can read both the normal map and the metallic-roughness map if they line up. An image keeps to its first
// partner, so that many pairings do not multiply the memory.
bool Materials::joinMaps(const std::vector<Image>& images, const Material& material) {
  const TextureRef& normals = material.normalTexture;
  const TextureRef& finish = material.metallicRoughnessTexture;
  if (normals.image < 0 || finish.image < 0 || lookupOf(normals) != lookupOf(finish)) return false;
  const auto sizeOf = [&](const TextureRef& map) {
    return std::pair(images[map.image].width, images[map.image].height);
  };
  return sizeOf(normals) == sizeOf(finish) &&
         partners_.try_emplace(normals.image, finish.image).first->second == finish.image &&
         partners_.try_emplace(finish.image, normals.image).first->second == normals.image;
}

void Materials::addTextureSet(const Gpu& gpu, const std::vector<Image>& images, const Material& material) {
  TextureSet set{};
  set.record.index = textureSetCount();
  set.record.joinsMaps = joinMaps(images, material) ? 1 : 0;
  for (size_t role = 0; role < kRoles.size(); ++role) {
    const TextureRef& reference = material.*kRoles[role].reference;
    set.record.mappings[role] = mappingOf(reference);
    if (reference.image < 0) continue;
    TextureKey key{reference.image, kRoles[role].layout};
    if (set.record.joinsMaps != 0 && (role == gpu::kNormalMap || role == gpu::kMetallicRoughness)) {
      key = {material.normalTexture.image, TexelLayout::Joined, material.metallicRoughnessTexture.image};
    }
    set.textures[role] = &textures_[key];
    set.samplers[role] = sampler(gpu, reference, kRoles[role].layout == TexelLayout::Color || !gpu.isCpu());
    features_ |= 1U << role;
  }
  sets_.push_back(set);
}

MTL::SamplerState* Materials::sampler(const Gpu& gpu, const TextureRef& reference, bool blendsLevels) {
  Ref<MTL::SamplerState>& state = samplers_[{reference.wrapU, reference.wrapV, reference.nearest, blendsLevels}];
  if (!state) {
    const auto descriptor = make<MTL::SamplerDescriptor>();
    const auto filter = reference.nearest ? MTL::SamplerMinMagFilterNearest : MTL::SamplerMinMagFilterLinear;
    descriptor->setSupportArgumentBuffers(true);
    descriptor->setMinFilter(filter);
    descriptor->setMagFilter(filter);
    // On a CPU, each further sample costs as much as the first, so there only colours blend two levels.
    descriptor->setMipFilter(blendsLevels ? MTL::SamplerMipFilterLinear : MTL::SamplerMipFilterNearest);
    descriptor->setMaxAnisotropy(gpu.isCpu() || reference.nearest ? 1 : 8);
    descriptor->setSAddressMode(kAddressModes[static_cast<size_t>(reference.wrapU)]);
    descriptor->setTAddressMode(kAddressModes[static_cast<size_t>(reference.wrapV)]);
    state = NS::TransferPtr(gpu.device()->newSamplerState(descriptor.get()));
  }
  return state.get();
}

void Materials::bind(Commands& commands) const {
  commands.bind(gpu::kSlotMaterials, records_);
  commands.bind(gpu::kSlotMaskQuads, maskQuads_);
}

void Materials::bindTable(Commands& commands) const {
  commands.bind(gpu::kSlotPass, table_);
  commands.read(tableTextures_);
}

void Materials::bindTextureSet(Commands& commands, uint32_t index) const {
  const TextureSet& set = sets_[index];
  commands.bindValue(gpu::kSlotPass, set.record);
  for (uint32_t role = 0; role < gpu::kTextureRoles; ++role) {
    commands.bindTexture(role, set.textures[role] != nullptr ? set.textures[role]->get() : nullptr);
    commands.bindSampler(role, set.samplers[role]);
  }
}

}  // namespace gnomon::render
