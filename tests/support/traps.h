// Seeded scenes that provoke the faults of shadow maps. Each has one camera and one light.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gnomon/scene.h"

namespace gnomon::testing {

std::vector<std::string> trapNames();
// Empty for an unknown name.
std::optional<Scene> makeTrap(const std::string& name, uint32_t seed = 1);

}  // namespace gnomon::testing
