#pragma once

#include <ModelIO/MDLMaterial.hpp>

#include "gnomon/scene.h"

namespace gnomon::modelio {

// One for each of the scene's. Materials that share a picture share its texture.
std::vector<NS::SharedPtr<MDL::Material>> convertMaterials(const Scene& scene);

}  // namespace gnomon::modelio
