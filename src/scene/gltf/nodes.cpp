#include "scene/gltf/nodes.h"

#include <fmt/core.h>

#include <algorithm>

namespace gnomon::gltf {
namespace {

template <class Number>
simd_double4 unitQuaternion(const std::array<Number, 4>& q) {
  return normalizeOr(simd_double4{q[0], q[1], q[2], q[3]}, simd_double4{0, 0, 0, 1});
}

// Exporters that invert matrices leave rounding errors in the last row.
Matrix affine(Matrix m, const Json& source) {
  constexpr double kRounding = 1e-3;
  if (!isUsable(m)) source.fail("has a number that is NaN, infinite or too large");
  if (std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) + std::abs(m[15] - 1) > kRounding) {
    source.fail("is not affine: its last row must be 0, 0, 0, 1");
  }
  m[3] = m[7] = m[11] = 0;
  m[15] = 1;
  return m;
}

Node readNode(const Document& document, const Json& json) {
  Node node;
  if (json["matrix"]) {
    const Matrix matrix = affine(json["matrix"].numbers(kIdentity), json["matrix"]);
    if (matrix != kIdentity) node.matrix = matrix;
  }
  node.rest.translation = toSimd(json["translation"].numbers(Vector{}));
  node.rest.rotation = unitQuaternion(json["rotation"].numbers(std::array<double, 4>{0, 0, 0, 1}));
  node.rest.scale = toSimd(json["scale"].numbers(Vector{1, 1, 1}));
  if (json["mesh"]) {
    const Json weights = json["weights"] ? json["weights"] : json["mesh"].pick(document["meshes"])["weights"];
    document.context().geometry.charge(weights.size(), sizeof(double));
    for (const Json& weight : weights.items()) node.rest.weights.push_back(weight.number());
  }
  return node;
}

std::vector<float> readNumbers(Document& document, const Json& index, size_t components) {
  const Accessor accessor = document.accessor(index, components);
  document.context().geometry.charge(accessor.count, components * sizeof(float));
  std::vector<float> numbers(accessor.count * components);
  accessor.read(numbers.data(), components, {});
  if (!allUsable(numbers)) index.fail("has a value that is NaN, infinite or too large");
  return numbers;
}

Channel readChannel(Document& document, const Json& sampler, uint32_t node, Property property) {
  Channel channel{.node = node, .property = property};
  if (const Json name = sampler["interpolation"]) {
    channel.interpolation = static_cast<Interpolation>(name.choice({"STEP", "LINEAR", "CUBICSPLINE"}));
  }
  channel.times = readNumbers(document, sampler["input"], 1);
  if (channel.times.empty() || !std::ranges::is_sorted(channel.times)) sampler["input"].fail("must hold rising times");

  constexpr std::array<size_t, 4> kComponents{3, 4, 3, 1};
  const size_t components = kComponents[static_cast<size_t>(property)];
  channel.values = readNumbers(document, sampler["output"], components);
  const size_t needed =
      channel.times.size() * components * (channel.interpolation == Interpolation::CubicSpline ? 3 : 1);
  if (property == Property::Weights ? channel.values.size() % needed != 0 : channel.values.size() != needed) {
    sampler["output"].fail(
        fmt::format("has {} values for {} times", channel.values.size() / components, channel.times.size()));
  }
  return channel;
}

constexpr std::array kInstanceAttributes{"TRANSLATION", "ROTATION", "SCALE"};

}  // namespace

void readNodes(const Document& document, Animation& animation) {
  const Json nodes = document["nodes"];
  document.context().geometry.charge(nodes.size(), sizeof(Node));
  animation.nodes.reserve(nodes.size());
  for (const Json& json : nodes.items()) animation.nodes.push_back(readNode(document, json));

  for (uint32_t parent = 0; parent < nodes.size(); ++parent) {
    for (const Json& child : nodes.at(parent)["children"].items()) {
      Node& node = animation.nodes[child.indexInto(nodes)];
      if (node.parent != kNoNode) {
        child.fail(
            fmt::format("is node {}, which has a parent already: nodes must form trees, with no cycle", child.whole()));
      }
      node.parent = parent;
    }
  }

  // Depth first, with a stack of our own, since a chain of nodes can be longer than the call stack.
  std::vector<uint32_t> pending;
  std::vector<bool> reached(nodes.size());
  for (uint32_t node = nodes.size(); node-- > 0;) {
    if (animation.nodes[node].parent == kNoNode) pending.push_back(node);
  }
  while (!pending.empty()) {
    const uint32_t node = pending.back();
    pending.pop_back();
    animation.order.push_back(node);
    reached[node] = true;
    const Json children = nodes.at(node)["children"];
    for (size_t i = children.size(); i-- > 0;) pending.push_back(children.at(i).whole());
  }
  if (animation.order.size() < nodes.size()) {
    nodes.at(std::find(reached.begin(), reached.end(), false) - reached.begin())
        .fail("is in or under a cycle of nodes");
  }
}

std::vector<uint32_t> visibleNodes(const Document& document, const Animation& animation) {
  const Json scenes = document["scenes"];
  if (scenes.size() == 0 && !document["scene"]) return animation.order;
  const Json scene = document["scene"] ? document["scene"].pick(scenes) : scenes.at(0);
  std::vector<bool> visible(animation.nodes.size());
  for (const Json& root : scene["nodes"].items()) visible[root.indexInto(document["nodes"])] = true;

  std::vector<uint32_t> result;
  for (const uint32_t node : animation.order) {
    const uint32_t parent = animation.nodes[node].parent;
    if (parent != kNoNode && visible[parent]) visible[node] = true;
    if (visible[node]) result.push_back(node);
  }
  return result;
}

void readTracks(Document& document, Animation& animation) {
  constexpr std::array<std::string_view, 4> kProperties{"translation", "rotation", "scale", "weights"};
  for (const Json& json : document["animations"].items()) {
    Animation::Track& track = animation.tracks.emplace_back();
    track.clip.name = json["name"].text("");
    for (const Json& channel : json["channels"].items()) {
      const Json target = channel["target"];
      const size_t property = std::ranges::find(kProperties, target["path"].text()) - kProperties.begin();
      if (!target["node"] || property == kProperties.size()) {
        document.context().warn("only the translation, rotation, scale and weights of nodes are animated");
        continue;
      }
      const uint32_t node = target["node"].indexInto(document["nodes"]);
      track.channels.push_back(
          readChannel(document, channel["sampler"].pick(json["samplers"]), node, static_cast<Property>(property)));
      track.clip.duration = std::max<double>(track.clip.duration, track.channels.back().times.back());
      if (animation.nodes[node].matrix && track.channels.back().property != Property::Weights) {
        document.context().warn("a node that has a matrix cannot be animated, and stands still");
      }
    }
  }
}

Skin readSkin(Document& document, const Json& skin) {
  Skin result;
  for (const Json& joint : skin["joints"].items()) result.joints.push_back(joint.indexInto(document["nodes"]));
  result.inverseBinds.assign(result.joints.size(), kIdentity);
  if (const Json index = skin["inverseBindMatrices"]) {
    constexpr size_t kSize = kIdentity.size();
    const std::vector<float> numbers = readNumbers(document, index, kSize);
    if (numbers.size() < result.joints.size() * kSize) index.fail("has fewer matrices than the skin has joints");
    for (size_t joint = 0; joint < result.joints.size(); ++joint) {
      Matrix matrix;
      std::copy_n(&numbers[joint * kSize], kSize, matrix.begin());
      result.inverseBinds[joint] = affine(matrix, index);
    }
  }
  return result;
}

size_t countInstances(const Document& document, const Json& attributes) {
  std::optional<size_t> count;
  for (const char* name : kInstanceAttributes) {
    if (!attributes[name]) continue;
    const size_t values = document.describe(attributes[name], 3, 4).count;
    if (values != count.value_or(values)) attributes.fail("have different counts");
    count = values;
  }
  return count.value_or(1);
}

void readInstances(Document& document, const Json& attributes, std::vector<Matrix>& transforms) {
  const auto read = [&](const char* name, size_t components) {
    return attributes[name] ? readNumbers(document, attributes[name], components) : std::vector<float>();
  };
  const auto [translations, rotations, scales] =
      std::array{read(kInstanceAttributes[0], 3), read(kInstanceAttributes[1], 4), read(kInstanceAttributes[2], 3)};
  const size_t count = countInstances(document, attributes);
  for (size_t i = 0; i < count; ++i) {
    const auto element = [i](const std::vector<float>& numbers, auto fallback) {
      if (!numbers.empty()) std::copy_n(&numbers[i * fallback.size()], fallback.size(), fallback.begin());
      return fallback;
    };
    transforms.push_back(toMatrix(composeTransform(widen(element(translations, Float3{})),
                                                   unitQuaternion(element(rotations, Float4{0, 0, 0, 1})),
                                                   widen(element(scales, Float3{1, 1, 1})))));
  }
}

Light readLight(const Json& light) {
  Light result{.type = static_cast<LightType>(light["type"].choice({"directional", "spot", "point"}))};
  result.color = light["color"].numbers(result.color);
  result.intensity = light["intensity"].number(1);
  if (light["range"].number(0) > 0) result.range = light["range"].number();
  result.outerCone = std::min(light["spot"]["outerConeAngle"].number(kPi / 4), kPi / 2);
  result.innerCone = std::min<float>(light["spot"]["innerConeAngle"].number(0), result.outerCone);
  return result;
}

Camera readCamera(const Json& camera) {
  const bool orthographic = camera["type"].choice({"perspective", "orthographic"}) == 1;
  const Json lens = camera[orthographic ? "orthographic" : "perspective"];
  Camera result;
  if (orthographic) {
    result.orthographicHeight = 2 * std::abs(lens["ymag"].number());
    if (result.orthographicHeight == 0) lens["ymag"].fail("must not be zero");
  } else {
    result.verticalFov = lens["yfov"].number();
  }
  result.nearPlane = lens["znear"].number(0);
  result.farPlane = lens["zfar"].number(result.farPlane);
  return result;
}

}  // namespace gnomon::gltf
