// The node hierarchy behind a scene, and the clips that move it.
#pragma once

#include <span>

#include "scene/math.h"

namespace gnomon {

constexpr uint32_t kNoNode = UINT32_MAX;

struct NodeState {
  simd_double3 translation{};
  simd_double4 rotation{0, 0, 0, 1};
  simd_double3 scale{1, 1, 1};
  std::vector<double> weights;  // Of morph targets.
};

struct Node {
  uint32_t parent = kNoNode;
  NodeState rest;
  std::optional<Matrix> matrix;  // Takes the place of translation, rotation and scale.
};

enum class Property : uint8_t { Translation, Rotation, Scale, Weights };
enum class Interpolation : uint8_t { Step, Linear, CubicSpline };

struct Channel {
  uint32_t node = 0;
  Property property = Property::Translation;
  Interpolation interpolation = Interpolation::Linear;
  std::vector<float> times;   // Never falling, and at least one.
  std::vector<float> values;  // For each key: its value, or with CubicSpline its in-tangent, value and out-tangent.
};

struct Skin {
  std::vector<uint32_t> joints;  // Nodes.
  std::vector<Matrix> inverseBinds;
};

struct Influence {
  uint32_t joint = 0;  // Into the skin's.
  float weight = 0;    // A vertex's weights sum to one.
};

// Offsets, each empty or one for each vertex.
struct MorphTarget {
  std::vector<Float3> positions, normals, tangents;
};

// A mesh before it deforms.
struct RestShape {
  std::vector<Float3> positions, normals;
  std::vector<Float4> tangents;
  std::vector<MorphTarget> targets;
  std::vector<Influence> influences;  // The same number for each vertex.
};

class Animation {
 public:
  struct Placement {
    uint32_t instance = 0;
    uint32_t node = 0;
    int offset = -1;  // Into offsets: a transform within the node.
    int skin = -1;
  };

  struct Deformer {
    uint32_t mesh = 0;
    uint32_t node = 0;
    int skin = -1;
    std::shared_ptr<const RestShape> shape;
  };

  struct Track {
    Clip clip;
    std::vector<Channel> channels;
  };

  // With no track, gives the rest pose.
  void apply(Scene& scene, const Track* track, double time) const;

  Matrix root = kIdentity;
  std::vector<Node> nodes;
  std::vector<uint32_t> order;  // Every node, after its parent.
  std::vector<Skin> skins;
  std::vector<Matrix> offsets;
  std::vector<Placement> placements;
  std::vector<Deformer> deformers;
  std::vector<Track> tracks;
};

}  // namespace gnomon
