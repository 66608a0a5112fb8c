#pragma once

#include <cstddef>
#include <span>

namespace gnomon::render {

// The .metallib that the build compiles from shaders/.
std::span<const std::byte> shaderLibrary();

}  // namespace gnomon::render
