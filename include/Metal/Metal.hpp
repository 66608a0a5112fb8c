// Metal, spelled as metal-cpp spells it, on Vulkan. MTL_PRIVATE_IMPLEMENTATION may be defined, and has no effect.
#pragma once

#include "MTLCaptureManager.hpp"
#include "MTLDevice.hpp"
