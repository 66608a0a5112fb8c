// Reading a scene's images, and baking into them what our material model lacks.
#pragma once

#include <map>

#include "scene/load_context.h"

namespace gnomon {

constexpr std::array kTextureSlots{&Material::baseColorTexture, &Material::metallicRoughnessTexture,
                                   &Material::normalTexture, &Material::occlusionTexture, &Material::emissiveTexture};

// Gathers the images that materials ask for, then decodes them all at once.
class ImageQueue {
 public:
  explicit ImageQueue(LoadContext& context) : context_(context) {}

  // Each returns the index that the image will have. A missing file warns and gives -1.
  int addFile(const std::string& reference, const std::filesystem::path& folder = {});
  int addBytes(std::string name, Bytes bytes);

  // One that cannot be read warns and comes out empty.
  std::vector<Image> decode();

 private:
  struct Request {
    std::string name;
    std::filesystem::path path;
    Bytes bytes;
  };

  LoadContext& context_;
  std::vector<Request> requests_;
  std::map<std::filesystem::path, int> indexOfFile_;
};

// Null if there is none, or it could not be read.
const Image* imageOf(const Scene& scene, const TextureRef& texture);

// Multiplies a material's alpha by bias + scale * one channel of a texture.
struct OpacityMap {
  TextureRef texture;
  int channel = 0;
  float scale = 1;
  float bias = 0;
};
void applyOpacity(Scene& scene, Material& material, const OpacityMap& opacity, LoadContext& context);

// The material's base colour and its texture hold the diffuse colour until this converts them.
struct SpecularGlossiness {
  Float3 specular{1, 1, 1};
  float glossiness = 1;
  TextureRef texture;
};
void convertSpecularGlossiness(Scene& scene, Material& material, const SpecularGlossiness& source,
                               LoadContext& context);

// OBJ and FBX keep these in images of their own.
struct LooseMaps {
  TextureRef opacity, roughness, metalness;
};

// Bakes the maps in, and infers what those formats do not state: the alpha mode that the colours call for, and whether
// a bump map holds normals. One that holds heights is dropped.
void finishLooseMaterial(Scene& scene, Material& material, const LooseMaps& maps, LoadContext& context);

// Also clears references to images that could not be read.
void dropUnusedImages(Scene& scene);

}  // namespace gnomon
