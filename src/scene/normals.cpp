
#include <algorithm>

#include "image/parallel.h"
#include "scene/fans.h"
#include "scene/geometry.h"
#include "scene/math.h"

namespace gnomon {
namespace {

struct SplitVertex {
  uint32_t source;
  Float3 normal;
};

// Works through a run of fans, and numbers the vertices that it makes from zero.
class Smoother {
 public:
  Smoother(const Mesh& mesh, double creaseDegrees)
      : mesh_(mesh), leastCosine_(std::cos(creaseDegrees * kDegree) - 1e-9) {}

  void smooth(std::span<const uint32_t> fan, std::span<uint32_t> newIndices, std::vector<SplitVertex>& vertices) {
    faces_.clear();
    for (const uint32_t corner : fan) faces_.push_back(faceAt(corner));

    // Looking at only the nearest in the list keeps the hub of a huge fan from taking quadratic time.
    constexpr size_t kReach = 64;
    const size_t first = vertices.size();
    for (size_t i = 0; i < fan.size(); ++i) {
      simd_double3 sum{};
      for (size_t j = i - std::min(i, kReach); j < std::min(fan.size(), i + kReach); ++j) {
        if (faces_[i].weight == 0 || simd_dot(faces_[i].normal, faces_[j].normal) >= leastCosine_) {
          sum += faces_[j].normal * faces_[j].weight;
        }
      }
      const SplitVertex vertex{mesh_.indices[fan[i]], toFloat3(normalizeOr(sum, simd_double3{0, 1, 0}))};
      size_t match = std::max(first, vertices.size() - std::min(vertices.size(), kReach));
      while (match < vertices.size() &&
             (vertices[match].source != vertex.source || vertices[match].normal != vertex.normal))
        ++match;
      if (match == vertices.size()) vertices.push_back(vertex);
      newIndices[fan[i]] = match;
    }
  }

 private:
  struct Face {
    simd_double3 normal;
    double weight;
  };

  // Weighting by area keeps the large faces of machined parts flat beside their bevels.
  Face faceAt(uint32_t corner) const {
    const auto point = [&](uint32_t k) { return widen(mesh_.positions[mesh_.indices[corner - corner % 3 + k]]); };
    const simd_double3 cross = simd_cross(point(1) - point(0), point(2) - point(0));
    const double length = simd_length(cross);
    return length > 0 ? Face{cross / length, length} : Face{};
  }

  const Mesh& mesh_;
  double leastCosine_;
  std::vector<Face> faces_;
};

}  // namespace

void generateNormals(Mesh& mesh, double creaseDegrees) {
  mesh.normals.clear();
  if (mesh.topology != Topology::Triangles || mesh.indices.empty()) return;
  const Fans fans(mesh);
  constexpr size_t kRun = 4096;
  std::vector<std::vector<SplitVertex>> runs((fans.size() + kRun - 1) / kRun);
  const auto forEachFan = [&](size_t run, const auto& visit) {
    for (size_t fan = run * kRun; fan < std::min(fans.size(), (run + 1) * kRun); ++fan) visit(fans[fan]);
  };

  std::vector<uint32_t> indices = makeVector<uint32_t>(mesh.indices.size());
  forEachIndex(runs.size(), 1, [&](size_t run) {
    Smoother smoother(mesh, creaseDegrees);
    forEachFan(run, [&](std::span<const uint32_t> fan) { smoother.smooth(fan, indices, runs[run]); });
  });

  std::vector<size_t> starts{0};
  for (const auto& run : runs) starts.push_back(starts.back() + run.size());
  std::vector<uint32_t> sources = makeVector<uint32_t>(starts.back());
  std::vector<Float3> normals = makeVector<Float3>(starts.back());
  forEachIndex(runs.size(), 1, [&](size_t run) {
    forEachFan(run, [&](std::span<const uint32_t> fan) {
      for (const uint32_t corner : fan) indices[corner] += starts[run];
    });
    for (size_t i = 0; i < runs[run].size(); ++i) {
      sources[starts[run] + i] = runs[run][i].source;
      normals[starts[run] + i] = runs[run][i].normal;
    }
  });
  gatherVertices(mesh, sources, mesh);
  mesh.indices = std::move(indices);
  mesh.normals = std::move(normals);
}

}  // namespace gnomon
