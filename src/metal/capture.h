#pragma once

#include <Metal/Metal.hpp>
#include <string>

namespace gnomon::metal {

bool isCapturing();
// Appends to the trace document.
void capture(const std::string& text);

}  // namespace gnomon::metal
