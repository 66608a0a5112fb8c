#pragma once

#include <Metal/Metal.hpp>
#include <string>
#include <string_view>

namespace gnomon::metal {

// Runs the compiler in a process of its own, so that programs which never compile never load Clang.
// Returns the bytes of a library.
std::string compile(std::string_view source, const MTL::CompileOptions* options);

}  // namespace gnomon::metal
