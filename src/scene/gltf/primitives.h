#pragma once

#include "scene/animation.h"
#include "scene/gltf/document.h"

namespace gnomon::gltf {

// The numbers of the TEXCOORD attributes that become a mesh's two sets.
using UvSets = std::array<uint64_t, 2>;

struct Primitive {
  Mesh mesh;                               // With no indices if there is nothing to draw.
  std::shared_ptr<const RestShape> shape;  // Null unless it has morph targets or joints.
  uint64_t jointsNeeded = 0;
};

// Charges the budget for a primitive from its JSON alone.
void chargePrimitive(Document& document, const Json& primitive);

Primitive readPrimitive(Document& document, const Json& primitive, const UvSets& uvSets);

}  // namespace gnomon::gltf
