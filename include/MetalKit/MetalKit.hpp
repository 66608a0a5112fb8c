// Views, meshes and texture loading. MTK_PRIVATE_IMPLEMENTATION may be defined, and has no effect.
#pragma once

#include "MTKModel.hpp"
#include "MTKTextureLoader.hpp"
#include "MTKView.hpp"
