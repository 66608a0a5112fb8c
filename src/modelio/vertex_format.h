// Values to and from the bytes of a vertex format.
#pragma once

#include <ModelIO/MDLVertexDescriptor.hpp>

#include "modelio/geometry.h"

namespace gnomon::modelio {

// Zero for what is not a format. The other functions need a real one.
size_t sizeOf(MDL::VertexFormat format);
// Values are rounded and clamped to fit.
void encode(const Channel& values, MDL::VertexFormat format, std::byte* first, size_t stride);
// Components that the format lacks come from (0, 0, 0, 1).
Channel decode(size_t count, MDL::VertexFormat format, const std::byte* first, size_t stride);

}  // namespace gnomon::modelio
