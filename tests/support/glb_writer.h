// Writes generated scenes as binary glTF, for the tests of the command and for benchmarks.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "gnomon/scene.h"

namespace gnomon::testing {

// Covers what SceneBuilder makes. Instance i is node i, and mesh i is mesh i.
class GlbWriter {
 public:
  explicit GlbWriter(const Scene& scene);

  // An accessor of floats or 16- or 32-bit unsigned integers, with 1, 2, 3, 4 or 16 components to an element.
  template <class Component, size_t kCount>
  size_t addAccessor(const std::vector<std::array<Component, kCount>>& elements) {
    const int type = std::is_floating_point_v<Component> ? 5126 : sizeof(Component) == 2 ? 5123 : 5125;
    return addAccessor(std::as_bytes(std::span(elements)), elements.size(), type, kCount);
  }
  size_t addNode(nlohmann::json node, bool root = true);
  // Adds a channel with linear interpolation to the first animation.
  void animate(size_t node, const std::string& path, const std::vector<float>& times, size_t values);

  void save(const std::filesystem::path& path) const;

  nlohmann::json document;

 private:
  size_t addView(std::span<const std::byte> bytes);
  size_t addAccessor(std::span<const std::byte> bytes, size_t count, int componentType, size_t components);
  void addImage(const Image& image);
  void addMaterial(const Material& material);
  void addMesh(const Mesh& mesh);
  void addCamera(const Camera& camera);
  void addLight(const Light& light);

  std::string binary_;
};

}  // namespace gnomon::testing
