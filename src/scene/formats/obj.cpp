// Wavefront OBJ. Chunks of lines are counted, then parsed side by side. Their faces become one mesh for each material.

#include <algorithm>
#include <numeric>

#include "image/parallel.h"
#include "scene/formats/mtl.h"
#include "scene/geometry.h"
#include "scene/math.h"
#include "scene/welder.h"

namespace gnomon {
namespace {

constexpr uint32_t kAbsent = UINT32_MAX;

enum List : uint8_t { kPositions, kUvs, kNormals };
using Corner = std::array<uint32_t, 3>;  // An index into each list.
using Counts = std::array<size_t, 3>;

enum class Shading : uint8_t { Unstated, Flat, Smooth, Given };

// Elements in a row with the same state. What is unset carries over from the run before.
struct Run {
  std::optional<std::string_view> material;
  std::optional<Shading> smoothing;
  Topology topology = Topology::Triangles;
  bool hasNormals = false;
  std::vector<Corner> corners;
  std::vector<uint32_t> faceSizes;
};

struct Chunk {
  std::string_view text;
  Counts seen{};  // In the file so far.
  bool continued = false;
  std::vector<Run> runs;
  std::vector<std::string_view> libraries;
};

struct Group {
  uint32_t material = 0;
  Topology topology = Topology::Triangles;
  Shading shading = Shading::Unstated;
  auto operator<=>(const Group&) const = default;
};

// A backslash at the end of a statement continues it. One at the end of a comment or a name is part of a path.
Bytes joinContinuedLines(const Bytes& source) {
  Bytes joined = Bytes::copyOf(source);
  bool continuing = false;
  for (std::string_view rest = asText(joined); !rest.empty();) {
    const std::string_view line = Words(takeLine(rest)).rest();
    continuing = line.ends_with('\\') && (continuing || std::string_view("vflp").contains(line[0]));
    if (continuing) std::fill(const_cast<char*>(&line.back()), const_cast<char*>(rest.data()), ' ');
  }
  return joined;
}

class ObjReader {
 public:
  ObjReader(const Bytes& file, LoadContext& context)
      : text_(plainText(file)), context_(context), materials_(context, scene_) {}

  Scene read() {
    survey();
    if (std::ranges::any_of(chunks_, &Chunk::continued)) {
      text_ = joinContinuedLines(text_);
      survey();
    }
    allocate();
    forEachIndex(chunks_.size(), 1, [&](size_t index) {
      forEachLine(asText(text_), chunks_[index].text, [&](Words words) { readStatement(words, chunks_[index]); });
    });
    decodeColors(colors_);
    origin_ = localOrigin(positions_);

    const auto groups = gather();
    std::vector<Mesh> meshes(groups.size());
    const auto build = [&](size_t index) { meshes[index] = buildMesh(groups[index].first, groups[index].second); };
    together({[&] { materials_.decodeImages(); }, [&] { forEachIndex(groups.size(), 1, build); }});
    for (Mesh& mesh : meshes) addMesh(scene_, std::move(mesh), origin_, context_);
    return std::move(scene_);
  }

 private:
  void survey() {
    chunks_.clear();
    for (const std::string_view text : splitIntoChunks(asText(text_))) chunks_.push_back({.text = text});
    forEachIndex(chunks_.size(), 1, [&](size_t index) {
      Chunk& chunk = chunks_[index];
      for (std::string_view rest = chunk.text; !rest.empty();) {
        Words words(takeLine(rest));
        const std::string_view key = words.next();
        chunk.seen[kPositions] += key == "v" ? 1 : 0;
        chunk.seen[kUvs] += key == "vt" ? 1 : 0;
        chunk.seen[kNormals] += key == "vn" ? 1 : 0;
        chunk.continued |= words.rest().ends_with('\\');
      }
    });
  }

  void allocate() {
    for (Chunk& chunk : chunks_) {
      for (size_t list = 0; list < totals_.size(); ++list)
        totals_[list] += std::exchange(chunk.seen[list], totals_[list]);
    }
    context_.geometry.charge(totals_[kPositions] * sizeof(Vector) +
                             (totals_[kUvs] + totals_[kNormals]) * sizeof(Float3));
    positions_ = makeVector<Vector>(totals_[kPositions]);
    uvs_ = makeVector<Float2>(totals_[kUvs]);
    normals_ = makeVector<Float3>(totals_[kNormals]);
  }

  void readStatement(Words& words, Chunk& chunk) {
    const std::string_view key = words.next();
    const auto single = [&] { return static_cast<float>(words.number()); };
    if (key == "v") {
      readVertex(words, chunk);
    } else if (key == "f") {
      readElement(words, chunk, Topology::Triangles);
    } else if (key == "vt") {
      uvs_[chunk.seen[kUvs]++] = {single(), words.ended() ? 1 : 1 - single()};
    } else if (key == "vn") {
      normals_[chunk.seen[kNormals]++] = {single(), single(), single()};
    } else if (key == "l" || key == "p") {
      readElement(words, chunk, key == "l" ? Topology::Lines : Topology::Points);
    } else if (key == "usemtl") {
      startRun(chunk).material = words.rest();
    } else if (key == "s") {
      const std::string_view group = words.next();
      startRun(chunk).smoothing = group == "off" || group == "0" ? Shading::Flat : Shading::Smooth;
    } else if (key == "mtllib") {
      chunk.libraries.push_back(words.rest());
    } else if (key == "surf" || key == "curv") {
      context_.warn("free-form curves and surfaces are left out");
    }
  }

  Run& startRun(Chunk& chunk) {
    if (!chunk.runs.empty() && chunk.runs.back().corners.empty()) return chunk.runs.back();
    context_.geometry.charge(sizeof(Run));
    return chunk.runs.emplace_back();
  }

  void readVertex(Words& words, Chunk& chunk) {
    const size_t index = chunk.seen[kPositions]++;
    positions_[index] = {words.number(), words.number(), words.number()};
    Float4 color{1, 1, 1, 1};
    size_t extra = 0;
    while (extra < 3 && !words.ended()) color[extra++] = static_cast<float>(words.number());
    if (extra < 3) return;  // One more is a weight for curves.
    std::call_once(colorsMade_, [&] { colors_.assign(positions_.size(), {1, 1, 1, 1}); });
    colors_[index] = color;
  }

  Corner readCorner(std::string_view word, const Counts& seen) const {
    Corner corner{kAbsent, kAbsent, kAbsent};
    const char* at = word.data();
    const char* end = at + word.size();
    for (size_t list = 0; list < corner.size() && at != end; ++list, at += at != end ? 1 : 0) {
      if (*at == '/' && list != kPositions) continue;
      int64_t number = 0;
      const auto [stop, error] = std::from_chars(at + (*at == '+' ? 1 : 0), end, number);
      at = stop;
      if (error != std::errc() || (at != end && *at != '/'))
        throw Error(fmt::format("'{}' is not a vertex index", printable(word, 40)));
      // Exporters refer to lists that they did not write, or put zero for none.
      if (list != kPositions && (totals_[list] == 0 || number == 0)) continue;
      const int64_t index = number < 0 ? static_cast<int64_t>(seen[list]) + number : number - 1;
      if (index < 0 || std::cmp_greater_equal(index, totals_[list])) {
        constexpr std::array kNames{"vertices", "texture coordinates", "normals"};
        throw Error(fmt::format("index {} is out of range for {} {}", number, (number < 0 ? seen : totals_)[list],
                                kNames[list]));
      }
      corner[list] = index;
    }
    return corner;
  }

  void readElement(Words& words, Chunk& chunk, Topology topology) {
    if (words.ended()) throw Error("a face, line or point has no vertices");
    const Corner first = readCorner(words.next(), chunk.seen);
    const bool hasNormals = first[kNormals] != kAbsent;
    if (chunk.runs.empty() || chunk.runs.back().topology != topology || chunk.runs.back().hasNormals != hasNormals) {
      startRun(chunk).topology = topology;
      chunk.runs.back().hasNormals = hasNormals;
    }
    Run& run = chunk.runs.back();
    uint32_t size = 1;
    for (run.corners.push_back(first); !words.ended(); ++size)
      run.corners.push_back(readCorner(words.next(), chunk.seen));
    run.faceSizes.push_back(size);
    if (topology != Topology::Triangles || size >= 3) return;
    if (words.rest().data() == asText(text_).end()) throw Error("the file is truncated in the middle of a face");
    context_.warn("faces with fewer than three vertices are left out");
  }

  std::vector<std::pair<Group, std::vector<Run*>>> gather() {
    for (const Chunk& chunk : chunks_) {
      for (const std::string_view names : chunk.libraries) materials_.addLibraries(names);
    }
    std::map<Group, std::vector<Run*>> groups;
    std::optional<std::string_view> material;
    Shading smoothing = Shading::Unstated;
    for (Chunk& chunk : chunks_) {
      for (Run& run : chunk.runs) {
        if (run.material) material = run.material;
        smoothing = run.smoothing.value_or(smoothing);
        if (run.corners.empty()) continue;
        context_.geometry.charge(run.corners.size(), sizeof(Corner));
        groups[{materials_.use(material), run.topology, run.hasNormals ? Shading::Given : smoothing}].push_back(&run);
      }
    }
    if (groups.empty() && !positions_.empty()) {  // Vertices alone are a point cloud.
      const bool hasNormals = normals_.size() == positions_.size();
      Run& run = chunks_[0].runs.emplace_back();
      for (uint32_t i = 0; i < positions_.size(); ++i) run.corners.push_back({i, kAbsent, hasNormals ? i : kAbsent});
      run.faceSizes = {static_cast<uint32_t>(positions_.size())};
      groups[{materials_.use({}), Topology::Points, hasNormals ? Shading::Given : Shading::Flat}].push_back(&run);
    }
    if (!colors_.empty()) {
      for (Material& used : scene_.materials) used.baseColor = used.name.empty() ? Float4{1, 1, 1, 1} : used.baseColor;
    }
    return {groups.begin(), groups.end()};
  }

  Mesh buildMesh(const Group& group, const std::vector<Run*>& runs) const {
    Mesh mesh{.name = context_.scenePath().stem(), .topology = group.topology, .material = group.material};
    size_t cornerCount = 0;
    for (const Run* run : runs) cornerCount += run->corners.size();
    Welder welder(std::min(positions_.size(), cornerCount));
    std::vector<Vector> points;
    std::vector<uint32_t> face;
    mesh.indices.reserve(cornerCount);
    prefault(mesh.indices.data(), cornerCount * sizeof(uint32_t));
    for (Run* run : runs) {
      const Corner* corner = run->corners.data();
      for (const uint32_t size : run->faceSizes) {
        face.clear();
        for (const Corner* end = corner + size; corner != end; ++corner) {
          face.push_back(welder.vertexFor(*corner));
          if (face.back() == points.size()) points.push_back(positions_[(*corner)[kPositions]]);
        }
        if (group.topology == Topology::Triangles) triangulate(face, points, mesh.indices);
        if (group.topology == Topology::Points) mesh.indices.insert(mesh.indices.end(), face.begin(), face.end());
        for (size_t i = 1; group.topology == Topology::Lines && i < size; ++i)
          mesh.indices.insert(mesh.indices.end(), {face[i - 1], face[i]});
      }
      *run = {};
    }

    mesh.positions = measuredFrom(origin_, points);
    const auto pick = [&]<class Value>(const std::vector<Value>& values, List list) {
      std::vector<Value> picked = makeVector<Value>(values.empty() ? 0 : points.size());
      for (size_t i = 0; i < picked.size(); ++i) {
        if (const uint32_t index = welder.vertices()[i][list]; index != kAbsent) picked[i] = values[index];
      }
      return picked;
    };
    mesh.uvs[0] = pick(uvs_, kUvs);
    mesh.colors = pick(colors_, kPositions);
    if (group.shading == Shading::Given) mesh.normals = pick(normals_, kNormals);
    constexpr double kSmoothGroupCreaseDegrees = 70;
    if (group.shading == Shading::Smooth) generateNormals(mesh, kSmoothGroupCreaseDegrees);
    if (group.shading == Shading::Unstated) generateNormals(mesh);
    return mesh;
  }

  Bytes text_;
  LoadContext& context_;
  Scene scene_;
  MtlReader materials_;
  std::vector<Chunk> chunks_;
  Counts totals_{};
  std::vector<Vector> positions_;
  std::vector<Float2> uvs_;
  std::vector<Float3> normals_;
  std::vector<Float4> colors_;
  std::once_flag colorsMade_;
  Vector origin_{};
};

}  // namespace

Scene readObj(const Bytes& file, LoadContext& context) { return ObjReader(file, context).read(); }

}  // namespace gnomon
