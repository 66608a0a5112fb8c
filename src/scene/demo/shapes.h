// Meshes for the demo scene. Lengths and texture coordinates are in metres.
#pragma once

#include "scene/demo/patterns.h"

namespace gnomon::demo {

// Spins (radius, height) pairs, listed from the bottom up, about y. `flutes` cuts grooves down the sides.
Mesh lathe(const std::vector<Float2>& profile, uint32_t segments, uint32_t flutes = 0);

// Thickens an anticlockwise outline in x and y equally to both sides, with a bevel that catches the light.
Mesh slab(const std::vector<Float2>& outline, float thickness, float bevel);

// Stands on y = 0.
Mesh block(Float3 size, float bevel);

// A flat stone between two radii that spans an angle about y, with its top at y = 0.
Mesh flagstone(float inner, float outer, float radians, float thickness);

Mesh ball(float radius, uint32_t segments);

// Cards of leaves over the surface of a lathe profile. Their normals lean outwards, so the crown shades as one body.
Mesh foliage(const std::vector<Float2>& profile, uint32_t cards, float cardSize, Random& random);

// Blades scattered over a disc.
Mesh grassTuft(uint32_t blades, float radius, float height, Random& random);

// Rolling land that is flat within a radius. Its colours run from grass to haze.
Mesh meadow(float flatRadius, float radius);

}  // namespace gnomon::demo
