// Programs include this for IndexType, which metal-cpp declares here.
#pragma once

#include "MTLRenderCommandEncoder.hpp"
