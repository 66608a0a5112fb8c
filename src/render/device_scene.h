#pragma once

#include "render/geometry.h"

namespace gnomon::render {

struct DeviceScene {
  DeviceScene(const Gpu& gpu, Commands& commands, const Scene& scene, const std::function<void(int image)>& doneWith)
      : materials(gpu, commands, scene, doneWith), geometry(gpu, scene, materials) {}

  uint32_t features() const { return materials.features() | geometry.features(); }

  void bind(Commands& commands) const {
    materials.bind(commands);
    geometry.bind(commands);
  }

  Materials materials;
  Geometry geometry;
};

}  // namespace gnomon::render
