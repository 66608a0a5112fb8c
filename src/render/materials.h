// A scene's materials on the device.
#pragma once

#include "render/textures.h"

namespace gnomon::render {

// How the meshes of one material are drawn.
struct MaterialUse {
  uint32_t flags = 0;  // Of gpu::InstanceFlag.
  uint32_t textureSet = 0;
  bool blends = false;
};

class Materials {
 public:
  Materials(const Gpu& gpu, Commands& commands, const Scene& scene, const std::function<void(int image)>& doneWith);

  const MaterialUse& use(uint32_t material) const { return uses_[material]; }
  uint32_t features() const { return features_; }
  uint32_t textureSetCount() const { return static_cast<uint32_t>(sets_.size()); }

  void bind(Commands& commands) const;
  void bindTextureSet(Commands& commands, uint32_t set) const;
  // An argument buffer of all the sets.
  bool hasTable() const { return static_cast<bool>(table_); }
  void bindTable(Commands& commands) const;

 private:
  struct TextureSet {
    gpu::TextureSetRecord record;
    std::array<const Ref<MTL::Texture>*, gpu::kTextureRoles> textures;
    std::array<MTL::SamplerState*, gpu::kTextureRoles> samplers;
  };

  struct TableEntry {
    gpu::TextureSetRecord record;
    std::array<MTL::ResourceID, gpu::kTextureRoles> textures, samplers;
  };

  void makeTable(const Gpu& gpu);
  bool joinMaps(const std::vector<Image>& images, const Material& material);
  void addTextureSet(const Gpu& gpu, const std::vector<Image>& images, const Material& material);
  MTL::SamplerState* sampler(const Gpu& gpu, const TextureRef& reference, bool blendsLevels);

  std::vector<MaterialUse> uses_;
  std::vector<TextureSet> sets_;
  Textures textures_;
  std::map<int, int> partners_;  // Of the images in joined textures.
  std::map<std::tuple<Wrap, Wrap, bool, bool>, Ref<MTL::SamplerState>> samplers_;
  Ref<MTL::Buffer> records_;
  Ref<MTL::Buffer> maskQuads_;
  Ref<MTL::Buffer> table_;
  std::vector<const MTL::Resource*> tableTextures_;
  uint32_t features_ = 0;
};

}  // namespace gnomon::render
