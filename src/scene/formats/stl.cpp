// STL, binary or text. Its stored normals are often wrong or zero, so they are made afresh.

#include <algorithm>
#include <cstring>

#include "image/parallel.h"
#include "scene/formats/text.h"
#include "scene/load_context.h"
#include "scene/welder.h"

namespace gnomon {
namespace {

constexpr size_t kHeaderBytes = 84;
constexpr size_t kTriangleBytes = 50;

uint64_t statedTriangles(ByteSpan file) {
  uint32_t count = 0;
  if (file.size() >= kHeaderBytes) std::memcpy(&count, &file[kHeaderBytes - sizeof count], sizeof count);
  return count;
}

// Binary files often start with "solid" too, but the top byte of their count is never text.
bool isText(const Bytes& file) {
  const Bytes header = plainText(file.slice(0, std::min(file.size(), kHeaderBytes)));
  const std::string_view start = asText(header);
  return lowerCase(Words(start).next()).starts_with("solid") && !start.contains('\0');
}

bool is(std::string_view word, std::string_view keyword) {
  constexpr char kLowerCaseBit = 0x20;
  return std::ranges::equal(word, keyword, [](char a, char b) { return (a | kLowerCaseBit) == b; });
}

template <class CornerAt>
Mesh weld(size_t corners, const CornerAt& cornerAt, LoadContext& context) {
  context.geometry.charge(corners, sizeof(uint32_t) + sizeof(Float3));
  Mesh mesh{.name = context.scenePath().stem(), .indices = makeVector<uint32_t>(corners)};
  Welder welder(corners / 5);
  for (size_t i = 0; i < corners; ++i) mesh.indices[i] = welder.vertexFor(Welder::keyOf(cornerAt(i)));
  mesh.positions = makeVector<Float3>(welder.vertices().size());
  std::ranges::transform(welder.vertices(), mesh.positions.begin(),
                         [](const Welder::Key& key) { return std::bit_cast<Float3>(key); });
  return mesh;
}

Mesh readBinary(ByteSpan file, LoadContext& context) {
  if (file.size() < kHeaderBytes) throw Error("the STL is truncated, or is no STL at all");
  const uint64_t room = (file.size() - kHeaderBytes) / kTriangleBytes;
  const uint64_t stated = statedTriangles(file);
  if (stated > room) throw Error(fmt::format("the STL is truncated: it has {} of {} triangles", room, stated));
  const auto cornerAt = [&](size_t i) {
    Float3 position;
    std::memcpy(&position, &file[kHeaderBytes + i / 3 * kTriangleBytes + (i % 3 + 1) * sizeof position],
                sizeof position);
    return position;
  };
  return weld(3 * (stated == 0 ? room : stated), cornerAt, context);  // A writer that streams leaves the count at zero.
}

std::vector<Vector> readCorners(std::string_view text) {
  const std::vector<std::string_view> chunks = splitIntoChunks(text);
  std::vector<std::vector<Vector>> parts(chunks.size());
  forEachIndex(chunks.size(), 1, [&](size_t index) {
    forEachLine(text, chunks[index], [&](Words words) {
      // Some files are all on one line, and a solid's name can be any word.
      bool inName = false;
      for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
        inName = is(word, "solid") || is(word, "endsolid") || (inName && !is(word, "loop"));
        if (!inName && is(word, "vertex")) parts[index].push_back({words.number(), words.number(), words.number()});
      }
    });
  });
  std::vector<Vector> corners;
  size_t count = 0;
  for (const auto& part : parts) count += part.size();
  corners.reserve(count);
  prefault(corners.data(), count * sizeof(Vector));
  for (const auto& part : parts) corners.append_range(part);

  constexpr size_t kTail = 4096;
  const std::string tail = lowerCase(text.substr(text.size() - std::min(text.size(), kTail)));
  const size_t end = std::min(tail.rfind("endsolid"), tail.rfind("end solid"));
  if (end == std::string::npos || tail.find("endloop", end) != std::string::npos)
    throw Error("the STL is truncated: it has no endsolid");
  if (count % 3 != 0) throw Error("a facet does not have three vertices");
  return corners;
}

}  // namespace

Scene readStl(const Bytes& file, LoadContext& context) {
  const bool exact = file.size() == kHeaderBytes + statedTriangles(file) * kTriangleBytes;
  Vector origin{};
  Mesh mesh;
  if (!exact && isText(file)) {
    const std::vector<Vector> corners = readCorners(asText(plainText(file)));
    origin = localOrigin(corners);
    mesh = weld(corners.size(), [&](size_t i) { return measuredFrom(origin, corners[i]); }, context);
  } else {
    mesh = readBinary(file, context);
  }
  generateNormals(mesh);
  Scene scene{.materials = {plainMaterial()}};
  addMesh(scene, std::move(mesh), origin, context);
  return scene;
}

}  // namespace gnomon
