// The changes to a function's SPIR-V that depend on the pipeline it is part of.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace gnomon::metal {

using Spirv = std::vector<uint32_t>;
using Renumbering = std::map<uint32_t, uint32_t>;

// Of descriptor set 0.
void renumberBindings(Spirv& code, const Renumbering& numbers);
void renumberInputLocations(Spirv& code, const Renumbering& numbers);

// Vulkan needs a vertex shader that draws points to give their size. This one's are one pixel.
void addPointSize(Spirv& code);

// Lavapipe runs short branches even when no thread takes them, and then loads from an address that all threads share
// without asking whether any is active, so `p ? *p : 0` would crash the process. This hides that addresses are shared.
void makeAddressesDiverge(Spirv& code);

}  // namespace gnomon::metal
