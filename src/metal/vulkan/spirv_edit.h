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

// Makes every access through a pointer look its address up in the AddressTable that lies at `table`.
void confineAddresses(Spirv& code, uint64_t table);

// Moves the loads of uniforms at constant offsets to the start of the function. Inside any branch, Mesa 22's lavapipe
// loads them once for each lane.
void hoistUniformLoads(Spirv& code);

// Reads read-only storage buffers through RGBA32Uint texel buffers, whose bindings are given by the buffers' own.
// Mesa 22's lavapipe stalls for each lane and word of a storage buffer, but fetches texels for all lanes at once.
void loadThroughTexels(Spirv& code, const Renumbering& viewBindings);

// Wraps every index into the ResourceTable around the table's size.
void confineResourceIndices(Spirv& code);

}  // namespace gnomon::metal
