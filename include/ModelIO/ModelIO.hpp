// Meshes, materials and textures from files. metal-cpp has no Model I/O, so the names follow its conventions.
#pragma once

#include "MDLAsset.hpp"
#include "MDLMaterial.hpp"
#include "MDLMesh.hpp"
#include "MDLMeshBuffer.hpp"
#include "MDLVertexDescriptor.hpp"
