#pragma once

#include <cmath>

namespace gnomon {

// The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
inline float roughnessOfExponent(float exponent) { return exponent > 0 ? std::pow(2 / (exponent + 2), 0.25F) : 1; }

}  // namespace gnomon
