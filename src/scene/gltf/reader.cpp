// Puts a glTF file's meshes, lights and cameras where its nodes say.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "image/parallel.h"
#include "scene/gltf/materials.h"
#include "scene/gltf/nodes.h"

namespace gnomon {
namespace gltf {
namespace {

constexpr std::array<std::string_view, 11> kExtensions{
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
    "EXT_texture_webp",           "KHR_draco_mesh_compression",
    "KHR_lights_punctual",        "KHR_materials_emissive_strength",
    "KHR_materials_transmission", "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",        "KHR_mesh_quantization",
    "KHR_texture_transform"};

void checkSupported(const Document& document) {
  for (const Json& name : document["extensionsRequired"].items()) {
    if (std::ranges::count(kExtensions, name.text()) == 0) {
      throw Error(fmt::format("it requires the extension {}, which is not supported", printable(name.text())));
    }
  }
}

uint64_t bytesOf(const Mesh& mesh) {
  const auto bytes = [](const auto& values) { return std::span(values).size_bytes(); };
  return bytes(mesh.indices) + bytes(mesh.positions) + bytes(mesh.normals) + bytes(mesh.tangents) + bytes(mesh.uvs[0]) +
         bytes(mesh.uvs[1]) + bytes(mesh.colors);
}

class Reader {
 public:
  Reader(const Bytes& file, LoadContext& context) : document_(file, context), materials_(document_, scene_) {}

  Scene read() {
    checkSupported(document_);
    animation_.root = document_.context().rootTransform();
    readNodes(document_, animation_);
    const std::vector<uint32_t> visible = visibleNodes(document_, animation_);
    partsOfMesh_.resize(document_["meshes"].size());
    for (const uint32_t node : visible) plan(document_["nodes"].at(node));

    together({[&] { materials_.decodeImages(); }, [&] { readParts(); }, [&] { readTracks(document_, animation_); }});

    findMovingNodes();
    for (const uint32_t node : visible) place(node);
    animation_.apply(scene_, animation_.tracks.empty() ? nullptr : animation_.tracks.data(), 0);
    keepWhatMoves();
    return std::move(scene_);
  }

 private:
  // A primitive, and the meshes made from it.
  struct Part {
    Json json;
    std::string name;
    uint32_t material = 0;
    Primitive primitive;
    std::optional<uint32_t> sharedMesh;
  };

  struct Range {
    size_t first = 0;
    size_t count = 0;
  };

  static Json instancing(const Json& node) { return node.extension("EXT_mesh_gpu_instancing")["attributes"]; }

  // Finds what a node needs and charges for it, before any of it is read.
  void plan(const Json& node) {
    if (!node["mesh"]) return;
    std::optional<Range>& range = partsOfMesh_[node["mesh"].indexInto(document_["meshes"])];
    if (!range) {
      const Json mesh = node["mesh"].pick(document_["meshes"]);
      range = {parts_.size(), mesh["primitives"].size()};
      for (const Json& primitive : mesh["primitives"].items()) {
        chargePrimitive(document_, primitive);
        parts_.push_back({.json = primitive,
                          .name = std::string(mesh["name"].text("")),
                          .material = materials_.use(primitive["material"])});
      }
    }
    document_.context().instances.charge(countInstances(document_, instancing(node)),
                                         std::max<size_t>(range->count, 1));
  }

  void readParts() {
    forEachIndex(parts_.size(), 1, [&](size_t index) {
      Part& part = parts_[index];
      part.primitive = readPrimitive(document_, part.json, materials_.uvSets(part.material));
      part.primitive.mesh.name = std::move(part.name);
      part.primitive.mesh.material = part.material;
    });
  }

  void findMovingNodes() {
    moves_.resize(animation_.nodes.size());
    morphs_.resize(animation_.nodes.size());
    for (const Animation::Track& track : animation_.tracks) {
      for (const Channel& channel : track.channels)
        (channel.property == Property::Weights ? morphs_ : moves_)[channel.node] = true;
    }
    for (const uint32_t node : animation_.order) {
      const uint32_t parent = animation_.nodes[node].parent;
      if (parent != kNoNode && moves_[parent]) moves_[node] = true;
    }
  }

  int skinFor(const Json& node, const Part& part) {
    if (!node["skin"] || part.primitive.jointsNeeded == 0) return -1;
    const auto [entry, fresh] = skins_.try_emplace(node["skin"].indexInto(document_["skins"]), animation_.skins.size());
    if (fresh) animation_.skins.push_back(readSkin(document_, node["skin"].pick(document_["skins"])));
    const size_t joints = animation_.skins[entry->second].joints.size();
    if (part.primitive.jointsNeeded > joints) {
      part.json.fail(
          fmt::format("uses joint {}, out of range for its skin's {}", part.primitive.jointsNeeded - 1, joints));
    }
    document_.context().geometry.charge(joints, sizeof(Matrix));  // Each use of a skin poses all of it.
    return entry->second;
  }

  // Nodes share a mesh unless they deform it in their own way.
  uint32_t meshFor(uint32_t node, Part& part, int skin) {
    const std::shared_ptr<const RestShape>& shape = part.primitive.shape;
    const bool morphed = shape && !shape->targets.empty();
    const bool own = skin >= 0 || (morphed && (morphs_[node] || document_["nodes"].at(node)["weights"]));
    if (!own && part.sharedMesh) return *part.sharedMesh;

    const auto index = static_cast<uint32_t>(scene_.meshes.size());
    if (!own) part.sharedMesh = index;
    if (shape) document_.context().geometry.charge(bytesOf(part.primitive.mesh));
    scene_.meshes.push_back(shape ? Mesh(part.primitive.mesh) : std::move(part.primitive.mesh));
    scene_.meshes.back().deforms = skin >= 0 ? !animation_.tracks.empty() : morphed && morphs_[node];
    if (skin >= 0 || morphed) animation_.deformers.push_back({index, node, skin, shape});
    return index;
  }

  void placeMesh(uint32_t node, const Json& json) {
    const int firstOffset = static_cast<int>(animation_.offsets.size());
    const Json attributes = instancing(json);
    if (attributes) readInstances(document_, attributes, animation_.offsets);
    const int copies = attributes ? static_cast<int>(animation_.offsets.size()) - firstOffset : 1;

    const Range range = *partsOfMesh_[json["mesh"].whole()];
    for (Part& part : std::span(parts_).subspan(range.first, range.count)) {
      if (!part.sharedMesh && part.primitive.mesh.indices.empty()) continue;
      const int skin = skinFor(json, part);
      const uint32_t mesh = meshFor(node, part, skin);
      for (int copy = 0; copy < copies; ++copy) {
        animation_.placements.push_back(
            {static_cast<uint32_t>(scene_.instances.size()), node, attributes ? firstOffset + copy : -1, skin});
        scene_.instances.push_back({mesh});
      }
    }
  }

  void place(uint32_t node) {
    const Json json = document_["nodes"].at(node);
    if (json["mesh"]) placeMesh(node, json);
    if (const Json light = json.extension("KHR_lights_punctual")["light"]) {
      scene_.lights.push_back(readLight(light.pick(document_["extensions"]["KHR_lights_punctual"]["lights"])));
      scene_.lights.back().anchor = static_cast<int>(node);
    }
    if (json["camera"]) {
      scene_.cameras.push_back(readCamera(json["camera"].pick(document_["cameras"])));
      scene_.cameras.back().anchor = static_cast<int>(node);
    }
  }

  // All is placed by now, so pose() need only know of what a clip can change.
  void keepWhatMoves() {
    const bool animated = !animation_.tracks.empty();
    std::erase_if(animation_.placements,
                  [&](const auto& at) { return !animated || (at.skin < 0 && !moves_[at.node]); });
    std::erase_if(animation_.deformers, [&](const auto& deformer) { return !scene_.meshes[deformer.mesh].deforms; });
    for (Light& light : scene_.lights) light.anchor = moves_[light.anchor] ? light.anchor : -1;
    for (Camera& camera : scene_.cameras) camera.anchor = moves_[camera.anchor] ? camera.anchor : -1;
    if (animated) scene_.animation = std::make_shared<const Animation>(std::move(animation_));
  }

  Document document_;
  Scene scene_;
  Animation animation_;
  MaterialReader materials_;
  std::vector<Part> parts_;
  std::vector<std::optional<Range>> partsOfMesh_;
  std::map<uint32_t, int> skins_;
  std::vector<bool> moves_;   // For each node: whether a clip changes its place in the world,
  std::vector<bool> morphs_;  // and whether one changes its weights.
};

}  // namespace
}  // namespace gltf

Scene readGltf(const Bytes& file, LoadContext& context) { return gltf::Reader(file, context).read(); }

}  // namespace gnomon
