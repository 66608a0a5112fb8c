// Meshes, edges and point clouds from PLY files.
#include <algorithm>
#include <numeric>

#include "scene/formats/ply_parser.h"
#include "scene/geometry.h"
#include "scene/math.h"
#include "scene/textures.h"

namespace gnomon {
namespace ply {
namespace {

// An element's sRGB colours, where it has them.
class Colors {
 public:
  explicit Colors(const Element& element)
      : columns_{element.find({"red", "r", "diffuse_red"}), element.find({"green", "g", "diffuse_green"}),
                 element.find({"blue", "b", "diffuse_blue"})} {
    if (*this) full_ = element.properties[columns_[0]].type->full;
  }

  explicit operator bool() const { return std::ranges::min(columns_) >= 0; }

  Float4 encodedIn(const Row& row) const {
    const auto at = [&](size_t c) { return static_cast<float>(row.scalars[columns_[c]] / full_); };
    return {at(0), at(1), at(2), 1};
  }

 private:
  std::array<int, 3> columns_;
  double full_ = 1;
};

class Reader {
 public:
  Reader(const Bytes& file, LoadContext& context) : parser_(file), context_(context) {}

  Scene read() {
    const auto vertices = std::ranges::find(parser_.elements, "vertex", &Element::name);
    vertexCount_ = vertices != parser_.elements.end() ? vertices->count : 0;
    context_.geometry.charge(vertexCount_, sizeof(Vector) + 2 * sizeof(Float3));
    try {
      for (const Element& element : parser_.elements) {
        if (element.name == "vertex" && &element == &*vertices) {
          readVertices(element);
        } else {
          readOthers(element);
        }
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", parser_.place(), error.what()));
    }
    origin_ = localOrigin(points_);
    mesh_.name = context_.scenePath().stem();
    mesh_.positions = measuredFrom(origin_, points_);
    return assemble();
  }

 private:
  void readVertices(const Element& element) {
    const std::array position{element.find({"x"}), element.find({"y"}), element.find({"z"})};
    const std::array normal{element.find({"nx", "normal_x"}), element.find({"ny", "normal_y"}),
                            element.find({"nz", "normal_z"})};
    const std::array uv{element.find({"s", "u", "texture_u", "texture_s"}),
                        element.find({"t", "v", "texture_v", "texture_t"})};
    if (std::ranges::min(position) < 0) throw Error("the vertices lack x, y or z");
    const Colors colors(element);
    points_ = makeVector<Vector>(element.count);
    if (std::ranges::min(normal) >= 0) mesh_.normals = makeVector<Float3>(element.count);
    if (std::ranges::min(uv) >= 0) mesh_.uvs[0] = makeVector<Float2>(element.count);
    if (colors) mesh_.colors = makeVector<Float4>(element.count);

    for (size_t i = 0; i < element.count; ++i) {
      const Row& row = parser_.readRow(element);
      const auto at = [&](int column) { return static_cast<float>(row.scalars[column]); };
      points_[i] = {row.scalars[position[0]], row.scalars[position[1]], row.scalars[position[2]]};
      if (!mesh_.normals.empty()) mesh_.normals[i] = {at(normal[0]), at(normal[1]), at(normal[2])};
      if (!mesh_.uvs[0].empty()) mesh_.uvs[0][i] = {at(uv[0]), 1 - at(uv[1])};
      if (colors) mesh_.colors[i] = colors.encodedIn(row);
    }
  }

  uint32_t asIndex(double value) const {
    if (!(value >= 0 && value < static_cast<double>(vertexCount_))) {
      throw Error(fmt::format("index {} is out of range for {} vertices", value, vertexCount_));
    }
    return static_cast<uint32_t>(value);
  }

  void readOthers(const Element& element) {
    const int corners = element.find({"vertex_indices", "vertex_index"}, true);
    const std::array ends{element.find({"vertex1"}), element.find({"vertex2"})};
    if (element.name == "face" && element.count > 0 && faceSizes_.empty()) {
      if (corners < 0) throw Error("the faces have no vertex_indices");
      return readFaces(element, corners);
    }
    for (size_t i = 0; i < element.count; ++i) {
      const Row& row = parser_.readRow(element);
      if (element.name == "tristrips" && corners >= 0) readStrips(row.lists[corners]);
      if (element.name != "edge" || std::ranges::min(ends) < 0) continue;
      for (const int end : ends) edges_.push_back(asIndex(row.scalars[end]));
    }
  }

  void readStrips(const std::vector<double>& list) {
    context_.geometry.charge(list.size(), 3 * sizeof(uint32_t));
    for (size_t i = 0, length = 0; i < list.size(); ++i) {
      length = list[i] == -1 ? 0 : length + 1;
      if (length < 3) continue;
      for (const size_t back : {1 + length % 2, 2 - length % 2, size_t{0}})
        mesh_.indices.push_back(asIndex(list[i - back]));
    }
  }

  void readFaces(const Element& element, int corners) {
    const int uvs = element.find({"texcoord"}, true);
    const int page = element.find({"texnumber"});
    const Colors colors(element);
    context_.geometry.charge(element.count, 4 * sizeof(uint32_t));
    faceSizes_ = makeVector<uint32_t>(element.count);
    corners_.reserve(3 * element.count);
    for (uint32_t& size : faceSizes_) {
      const Row& row = parser_.readRow(element);
      size = row.lists[corners].size();
      if (size > 3 || uvs >= 0 || colors)
        context_.geometry.charge(size, sizeof(Float4) + sizeof(Float2) + sizeof(Float3));
      for (const double value : row.lists[corners]) corners_.push_back(asIndex(value));
      if (colors) cornerColors_.resize(corners_.size(), colors.encodedIn(row));
      if (page >= 0) cornerPages_.resize(corners_.size(), row.scalars[page] > 0 ? std::min(row.scalars[page], 1e6) : 0);
      for (size_t k = 0; uvs >= 0 && k < size; ++k) {
        const std::vector<double>& list = row.lists[uvs];
        cornerUvs_.push_back(2 * k + 1 < list.size()
                                 ? Float2{static_cast<float>(list[2 * k]), static_cast<float>(1 - list[2 * k + 1])}
                                 : Float2{});
      }
    }
  }

  // Fills the indices. Where faces carry values of their own, each corner becomes a vertex.
  void triangulateFaces() {
    if (!mesh_.colors.empty()) cornerColors_.clear();
    const bool split = !cornerUvs_.empty() || !cornerColors_.empty();
    if (split) {
      mesh_.indices.clear();
      gatherVertices(mesh_, corners_, mesh_);
      if (!cornerUvs_.empty()) mesh_.uvs[0] = std::move(cornerUvs_);
      if (!cornerColors_.empty()) mesh_.colors = std::move(cornerColors_);
      std::vector<Vector> points = makeVector<Vector>(corners_.size());
      for (size_t i = 0; i < points.size(); ++i) points[i] = points_[std::exchange(corners_[i], i)];
      points_ = std::move(points);
    } else {
      cornerPages_.clear();
    }
    if (mesh_.indices.empty() && std::ranges::all_of(faceSizes_, [](uint32_t size) { return size == 3; })) {
      mesh_.indices = std::move(corners_);
      return;
    }
    size_t at = 0;
    for (const uint32_t size : faceSizes_)
      triangulate(std::span(corners_).subspan(std::exchange(at, at + size), size), points_, mesh_.indices);
  }

  // Scanners mark the points that they missed with NaN.
  void listPoints() {
    mesh_.topology = Topology::Points;
    for (uint32_t i = 0; i < points_.size(); ++i) {
      if (isUsable(points_[i])) mesh_.indices.push_back(i);
    }
    if (mesh_.indices.size() < points_.size()) context_.warn("points that are NaN or infinite are left out");
  }

  void addPart(Scene& scene, std::vector<uint32_t> indices, uint32_t page) {
    const std::vector<uint32_t> used = compactIndices(indices, mesh_.positions.size());
    Mesh part{.name = mesh_.name, .topology = mesh_.topology};
    if (used.empty()) {
      part = std::move(mesh_);  // It has every vertex, so it is the only part.
    } else {
      gatherVertices(mesh_, used, part);
    }
    part.indices = std::move(indices);
    part.material = page;
    if (part.normals.empty()) generateNormals(part);
    addMesh(scene, std::move(part), origin_, context_);
  }

  Scene assemble() {
    triangulateFaces();
    if (mesh_.indices.empty() && !edges_.empty()) {
      mesh_.topology = Topology::Lines;
      mesh_.indices = std::move(edges_);
    }
    if (mesh_.indices.empty()) listPoints();
    points_ = {};
    decodeColors(mesh_.colors);

    Scene scene;
    ImageQueue queue(context_);
    scene.materials.resize(std::max<size_t>(parser_.textureFiles.size(), 1), plainMaterial());
    for (size_t page = 0; page < parser_.textureFiles.size() && !mesh_.uvs[0].empty(); ++page) {
      scene.materials[page].baseColorTexture.image = queue.addFile(std::string(parser_.textureFiles[page]));
    }
    scene.images = queue.decode();
    for (Material& material : scene.materials) {
      const bool textured = imageOf(scene, material.baseColorTexture) != nullptr;
      if (textured || !mesh_.colors.empty()) material.baseColor = {1, 1, 1, 1};
      if (textured) mesh_.colors.clear();  // A scan has the same colours in both.
    }

    std::vector<uint32_t> indices = std::move(mesh_.indices);
    if (cornerPages_.empty() || scene.materials.size() == 1 || mesh_.topology != Topology::Triangles) {
      addPart(scene, std::move(indices), 0);
      return scene;
    }
    std::vector<std::vector<uint32_t>> pages(scene.materials.size());
    for (const uint32_t corner : indices)
      pages[std::min<size_t>(cornerPages_[corner], pages.size() - 1)].push_back(corner);
    for (uint32_t page = 0; page < pages.size(); ++page) {
      if (!pages[page].empty()) addPart(scene, std::move(pages[page]), page);
    }
    return scene;
  }

  Parser parser_;
  LoadContext& context_;
  size_t vertexCount_ = 0;
  Mesh mesh_;
  Vector origin_{};
  std::vector<Vector> points_;
  std::vector<uint32_t> faceSizes_, corners_, cornerPages_, edges_;
  std::vector<Float2> cornerUvs_;
  std::vector<Float4> cornerColors_;
};

}  // namespace
}  // namespace ply

Scene readPly(const Bytes& file, LoadContext& context) { return ply::Reader(file, context).read(); }

}  // namespace gnomon
