#pragma once

#include "scene/gltf/primitives.h"
#include "scene/textures.h"

namespace gnomon::gltf {

// Reads the materials in use into a scene, and the images that they use.
class MaterialReader {
 public:
  MaterialReader(Document& document, Scene& scene) : document_(document), scene_(scene), queue_(document.context()) {}

  // Takes a primitive's material index, which may be absent, and gives one into Scene::materials.
  uint32_t use(const Json& index);
  const UvSets& uvSets(uint32_t material) const { return extras_[material].uvSets; }

  // After the last use(). It touches only the scene's images and materials.
  void decodeImages();

 private:
  struct Extras {
    UvSets uvSets{0, 1};
    std::array<bool, 2> uvSetTaken{};
    std::optional<SpecularGlossiness> specularGlossiness;
    std::optional<OpacityMap> transmission;
    std::optional<LooseMaps> looseMaps;
    bool emissionIsMapped = false;
  };

  Material readMaterial(const Json& json, Extras& extras);
  TextureRef readTexture(const Json& info, Extras& extras);
  uint8_t slotForUvSet(uint64_t set, Extras& extras);
  int readImage(const Json& index);

  Document& document_;
  Scene& scene_;
  ImageQueue queue_;
  std::map<int64_t, uint32_t> materials_;
  std::map<uint32_t, int> images_;
  std::vector<Extras> extras_;
};

}  // namespace gnomon::gltf
