#pragma once

#include <span>

#include "gnomon/image.h"
#include "render/shaders/types.h"

namespace gnomon::render {

// Each map that has pages, shrunk to a square, in rows. Nearer the light is brighter, and absent pages are black.
Image drawMaps(std::span<const gpu::Page> pages, const float* texels);

}  // namespace gnomon::render
