#include "render/shader_library.h"

asm(".pushsection .rodata\n"
    "gnomonShadersBegin: .incbin \"" GNOMON_SHADER_LIBRARY
    "\"\n"
    "gnomonShadersEnd:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const std::byte gnomonShadersBegin[], gnomonShadersEnd[];

namespace gnomon::render {

std::span<const std::byte> shaderLibrary() { return {gnomonShadersBegin, gnomonShadersEnd}; }

}  // namespace gnomon::render
