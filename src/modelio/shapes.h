// Shapes about the origin, with normals and texture coordinates. Indices list quads, anticlockwise from outside.
// Functions throw gnomon::Error.
#pragma once

#include "modelio/geometry.h"

namespace gnomon::modelio {

Geometry plane(simd::double2 size, simd::ulong2 segments);
Geometry box(simd::double3 size, simd::ulong3 segments);
Geometry ellipsoid(simd::double3 radii, simd::ulong2 segments, bool hemisphere);
// Along y, with flat ends. The top's radii are `taper` times the base's: 1 for a cylinder and 0 for a cone.
Geometry frustum(double height, simd::double2 radii, double taper, simd::ulong2 segments);

void turnInsideOut(Geometry& quads);

}  // namespace gnomon::modelio
