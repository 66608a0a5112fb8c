#include "scene/animation.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "gnomon/error.h"
#include "image/parallel.h"

namespace gnomon {
namespace {

using Transforms = std::vector<simd_double4x4>;

constexpr simd_double4 kNoRotation{0, 0, 0, 1};

// A channel at one moment, between two keys.
class Sample {
 public:
  Sample(const Channel& channel, double time) : channel_(channel) {
    const std::vector<float>& times = channel.times;
    // Keys are floats: compared in doubles, a step at 0.1 would come a frame late.
    const size_t after = std::ranges::upper_bound(times, static_cast<float>(time)) - times.begin();
    first_ = after == 0 ? 0 : after - 1;
    second_ = std::min(after, times.size() - 1);
    span_ = double{times[second_]} - times[first_];
    const bool holds = span_ == 0 || channel.interpolation == Interpolation::Step;
    share_ = holds ? 0 : std::clamp((time - times[first_]) / span_, 0.0, 1.0);
    stride_ = channel.values.size() / times.size();
  }

  size_t width() const { return channel_.interpolation == Interpolation::CubicSpline ? stride_ / 3 : stride_; }

  double operator[](size_t component) const {
    const auto at = [&](size_t key, size_t part) -> double {
      return channel_.values[key * stride_ + part * width() + component];
    };
    const double t = share_;
    if (channel_.interpolation != Interpolation::CubicSpline) return std::lerp(at(first_, 0), at(second_, 0), t);
    return std::lerp(at(first_, 1), at(second_, 1), t * t * (3 - 2 * t)) +
           span_ * t * (1 - t) * ((1 - t) * at(first_, 2) - t * at(second_, 0));
  }

  simd_double3 vector() const { return simd_double3{(*this)[0], (*this)[1], (*this)[2]}; }

  simd_double4 rotation() const {
    if (channel_.interpolation != Interpolation::Linear) {
      return normalizeOr(simd_double4{(*this)[0], (*this)[1], (*this)[2], (*this)[3]}, kNoRotation);
    }
    const auto key = [&](size_t index) {
      const float* q = &channel_.values[index * 4];
      return simd_quaternion(normalizeOr(simd_double4{q[0], q[1], q[2], q[3]}, kNoRotation));
    };
    return simd_slerp(key(first_), key(second_), share_).vector;
  }

 private:
  const Channel& channel_;
  size_t first_, second_, stride_;
  double span_, share_;
};

void applyChannel(const Channel& channel, double time, NodeState& state) {
  const Sample sample(channel, time);
  switch (channel.property) {
    case Property::Translation:
      state.translation = sample.vector();
      break;
    case Property::Rotation:
      state.rotation = sample.rotation();
      break;
    case Property::Scale:
      state.scale = sample.vector();
      break;
    case Property::Weights:
      state.weights.resize(sample.width());
      for (size_t i = 0; i < state.weights.size(); ++i) state.weights[i] = sample[i];
  }
}

// Skinned vertices are floats, so they are measured from the first joint, however far out that is. The mesh's own node
// does not move them, but it does decide which side is the front.
simd_double4x4 skinFrame(const Skin& skin, const Transforms& world, uint32_t node) {
  const double handedness = volumeScale(world[node]) < 0 ? -1 : 1;
  return composeTransform(world[skin.joints[0]].columns[3].xyz, kNoRotation, simd_double3{handedness, 1, 1});
}

using Affine = std::array<simd_float3, 4>;

std::vector<Affine> jointTransforms(const Skin& skin, const Transforms& world, uint32_t node) {
  const simd_double4x4 toFrame = simd_inverse(skinFrame(skin, world, node));
  std::vector<Affine> joints(skin.joints.size());
  for (size_t j = 0; j < joints.size(); ++j) {
    const simd_double4x4 joint = simd_mul(toFrame, simd_mul(world[skin.joints[j]], toSimd(skin.inverseBinds[j])));
    for (size_t c = 0; c < 4; ++c) joints[j][c] = __builtin_convertvector(joint.columns[c].xyz, simd_float3);
  }
  return joints;
}

struct Vertex {
  simd_float3 position, normal, tangent;
};

void skinVertex(Vertex& vertex, std::span<const Influence> influences, const std::vector<Affine>& joints) {
  Affine m{};
  for (const Influence& influence : influences) {
    for (size_t c = 0; c < 4; ++c) m[c] += joints[influence.joint][c] * influence.weight;
  }
  const auto combine = [](simd_float3 x, simd_float3 y, simd_float3 z, simd_float3 v) {
    return x * v.x + y * v.y + z * v.z;
  };
  vertex.position = combine(m[0], m[1], m[2], vertex.position) + m[3];
  vertex.tangent = combine(m[0], m[1], m[2], vertex.tangent);
  // The cofactors are the inverse transpose, times the determinant.
  const simd_float3 yz = simd_cross(m[1], m[2]);
  vertex.normal = combine(yz, simd_cross(m[2], m[0]), simd_cross(m[0], m[1]), vertex.normal);
  if (simd_dot(m[0], yz) < 0) vertex.normal = -vertex.normal;
}

void deform(Mesh& mesh, const RestShape& shape, std::span<const double> weights, const std::vector<Affine>& joints) {
  std::vector<std::pair<const MorphTarget*, float>> active;
  for (size_t i = 0; i < std::min(weights.size(), shape.targets.size()); ++i) {
    if (weights[i] != 0) active.emplace_back(&shape.targets[i], weights[i]);
  }
  const size_t count = shape.positions.size();
  const size_t perVertex = shape.influences.size() / count;
  mesh.positions.resize(count);
  mesh.normals.resize(shape.normals.size());
  mesh.tangents.resize(shape.tangents.size());

  forEachIndex(count, kFineGrain, [&](size_t i) {
    const auto at = [i](const auto& values) { return values.empty() ? simd_float3{} : toSimd(values[i]).xyz; };
    Vertex vertex{at(shape.positions), at(shape.normals), at(shape.tangents)};
    for (const auto& [target, weight] : active) {
      vertex.position += at(target->positions) * weight;
      vertex.normal += at(target->normals) * weight;
      vertex.tangent += at(target->tangents) * weight;
    }
    if (!joints.empty()) skinVertex(vertex, std::span(shape.influences).subspan(i * perVertex, perVertex), joints);

    mesh.positions[i] = toFloat3(vertex.position);
    if (!shape.normals.empty()) mesh.normals[i] = toFloat3(normalizeOr(vertex.normal, at(shape.normals)));
    if (shape.tangents.empty()) return;
    const simd_float3 tangent = normalizeOr(vertex.tangent, at(shape.tangents));
    mesh.tangents[i] = {tangent.x, tangent.y, tangent.z, shape.tangents[i][3]};
  });
}

// Lights and cameras look along -z, and ignore scale.
simd_double3 forwardOf(const simd_double4x4& transform) {
  return normalizeOr(-transform.columns[2].xyz, simd_double3{0, 0, -1});
}

void placeLightsAndCameras(Scene& scene, const Transforms& world) {
  const auto anchored = [&](int anchor) { return anchor >= 0 && std::cmp_less(anchor, world.size()); };
  for (Light& light : scene.lights) {
    if (!anchored(light.anchor)) continue;
    light.position = toVector(world[light.anchor].columns[3].xyz);
    light.direction = toVector(forwardOf(world[light.anchor]));
  }
  for (Camera& camera : scene.cameras) {
    if (!anchored(camera.anchor)) continue;
    const simd_double4x4& transform = world[camera.anchor];
    camera.eye = toVector(transform.columns[3].xyz);
    camera.target = toVector(transform.columns[3].xyz + forwardOf(transform));
    camera.up = toVector(normalizeOr(transform.columns[1].xyz, simd_double3{0, 1, 0}));
  }
}

}  // namespace

void Animation::apply(Scene& scene, const Track* track, double time) const {
  std::unordered_map<uint32_t, NodeState> moved;
  for (const Channel& channel : track != nullptr ? std::span(track->channels) : std::span<const Channel>()) {
    applyChannel(channel, time, moved.try_emplace(channel.node, nodes[channel.node].rest).first->second);
  }
  const auto stateOf = [&](uint32_t node) -> const NodeState& {
    const auto found = moved.find(node);
    return found != moved.end() ? found->second : nodes[node].rest;
  };

  Transforms world(nodes.size());
  forEachIndex(nodes.size(), kFineGrain, [&](size_t node) {
    const NodeState& state = stateOf(node);
    const std::optional<Matrix>& matrix = nodes[node].matrix;
    world[node] = matrix ? toSimd(*matrix) : composeTransform(state.translation, state.rotation, state.scale);
  });
  for (const uint32_t node : order) {
    const uint32_t parent = nodes[node].parent;
    world[node] = simd_mul(parent == kNoNode ? toSimd(root) : world[parent], world[node]);
  }

  forEachIndex(placements.size(), kFineGrain, [&](size_t index) {
    const Placement& at = placements[index];
    const simd_double4x4 frame = at.skin >= 0 ? skinFrame(skins[at.skin], world, at.node) : world[at.node];
    scene.instances[at.instance].transform =
        toMatrix(at.offset >= 0 ? simd_mul(frame, toSimd(offsets[at.offset])) : frame);
  });
  forEachIndex(deformers.size(), 1, [&](size_t index) {
    const Deformer& deformer = deformers[index];
    const auto joints =
        deformer.skin >= 0 ? jointTransforms(skins[deformer.skin], world, deformer.node) : std::vector<Affine>();
    deform(scene.meshes[deformer.mesh], *deformer.shape, stateOf(deformer.node).weights, joints);
  });
  placeLightsAndCameras(scene, world);
}

void pose(Scene& scene, double time, size_t clip) {
  if (std::isnan(time)) throw Error("the time is not a number");
  const size_t count = scene.animation ? scene.animation->tracks.size() : 0;
  if (clip > 0 && clip >= count)
    throw Error(fmt::format("there is no clip {}: the scene has {}, counted from 0", clip, count));
  if (count == 0) return;

  const Animation& animation = *scene.animation;
  // Both lists are in rising order.
  if ((!animation.placements.empty() && animation.placements.back().instance >= scene.instances.size()) ||
      (!animation.deformers.empty() && animation.deformers.back().mesh >= scene.meshes.size())) {
    throw Error("cannot pose a scene from which animated meshes or instances have been removed");
  }
  animation.apply(scene, &animation.tracks[clip], time);
}

std::vector<Clip> clips(const Scene& scene) {
  std::vector<Clip> result;
  if (!scene.animation) return result;
  for (const Animation::Track& track : scene.animation->tracks) result.push_back(track.clip);
  return result;
}

}  // namespace gnomon
