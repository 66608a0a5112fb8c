// The material libraries of an OBJ file.
#pragma once

#include "scene/formats/text.h"
#include "scene/textures.h"

namespace gnomon {

class MtlReader {
 public:
  MtlReader(LoadContext& context, Scene& scene) : context_(context), scene_(scene), queue_(context) {}

  // Takes what follows `mtllib`: one name that may have spaces, or several names.
  void addLibraries(std::string_view names);

  // After the last library. Gives an index into Scene::materials. No name gives the plain material.
  uint32_t use(std::optional<std::string_view> name);

  // After the last use(). It touches only the scene's images and materials.
  void decodeImages();

 private:
  struct Definition {
    std::string_view library;
    std::string_view statements;
    std::filesystem::path name;  // Of the library, as the model gives it.
  };

  bool addLibrary(const std::string& reference);
  Material readMaterial(const Definition& definition, LooseMaps& maps);
  TextureRef readMap(Words words, const Definition& definition, float* bumpScale);

  LoadContext& context_;
  Scene& scene_;
  ImageQueue queue_;
  std::set<std::string_view> statementsSeen_;
  std::map<std::filesystem::path, Bytes> libraries_;
  std::map<std::string_view, Definition> definitions_;
  std::map<std::optional<std::string_view>, uint32_t> used_;
  std::vector<LooseMaps> maps_;
};

}  // namespace gnomon
