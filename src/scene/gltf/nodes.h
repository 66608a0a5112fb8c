// The parts of a glTF file that make up its Animation.
#pragma once

#include "scene/animation.h"
#include "scene/gltf/document.h"

namespace gnomon::gltf {

// Fills nodes and order. Throws unless the nodes form trees.
void readNodes(const Document& document, Animation& animation);

// The nodes of the default scene, each after its parent.
std::vector<uint32_t> visibleNodes(const Document& document, const Animation& animation);

void readTracks(Document& document, Animation& animation);

Skin readSkin(Document& document, const Json& skin);

// The transforms of EXT_mesh_gpu_instancing's attributes.
size_t countInstances(const Document& document, const Json& attributes);
void readInstances(Document& document, const Json& attributes, std::vector<Matrix>& transforms);

Light readLight(const Json& light);
Camera readCamera(const Json& camera);

}  // namespace gnomon::gltf
