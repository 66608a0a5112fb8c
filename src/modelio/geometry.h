// A mesh apart from any layout: what files and shapes produce, and what buffers are packed from and unpacked to.
#pragma once

#include <simd/simd.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gnomon::modelio {

constexpr char kPosition[] = "position";
constexpr char kNormal[] = "normal";
constexpr char kUv[] = "textureCoordinate";
constexpr char kSecondUv[] = "textureCoordinate_1";
constexpr char kTangent[] = "tangent";
constexpr char kBitangent[] = "bitangent";
constexpr char kColor[] = "color";

using Value = simd::double4;  // Holds every vertex format exactly.
using Channel = std::vector<Value>;

struct Part {
  bool triangles = true;  // A list of them, and so a surface.
  std::vector<uint32_t> indices;
};

struct Geometry {
  size_t vertexCount = 0;
  std::map<std::string, Channel> channels;
  std::vector<Part> parts;
};

std::vector<uint32_t> trianglesOfQuads(const std::vector<uint32_t>& quads);
std::vector<uint32_t> trianglesOfStrip(const std::vector<uint32_t>& strip);
// Each edge once.
std::vector<uint32_t> linesOfQuads(const std::vector<uint32_t>& quads);

// Averages the faces around each position, leaving out those whose normals' dot product with the corner's own face
// is below the threshold. Vertices on a crease are split.
void addNormals(Geometry& geometry, const std::string& name, double creaseThreshold);

// The directions in which the texture coordinates grow, at right angles to the normal. A tangent's w is the sign of
// dot(cross(normal, tangent), bitangent).
struct TangentBasis {
  Channel tangents;
  Channel bitangents;
};
TangentBasis tangentBasis(const Geometry& geometry, const Channel& uvs, const Channel& normals);

}  // namespace gnomon::modelio
