// Layers and drawables. CA_PRIVATE_IMPLEMENTATION may be defined, and has no effect.
#pragma once

#include "CAMetalLayer.hpp"
