#pragma once

#include "metal/vulkan/adapter.h"
#include "metal/vulkan/spirv_edit.h"

namespace gnomon::metal {

// Refuses code that needs a feature which the device lacks, and which its driver might silently get wrong.
void requireCapabilities(const Adapter& adapter, const Spirv& code);

}  // namespace gnomon::metal
