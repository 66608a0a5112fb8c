#pragma once

#include <ModelIO/MDLMaterial.hpp>

#include "gnomon/scene.h"

namespace gnomon::modelio {

// One for each of the scene's. Materials that share a picture share its texture. Empties the scene's pictures.
std::vector<NS::SharedPtr<MDL::Material>> convertMaterials(Scene& scene);

}  // namespace gnomon::modelio
