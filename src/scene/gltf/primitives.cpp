#include "scene/gltf/primitives.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "scene/modules/draco.h"

namespace gnomon::gltf {
namespace {

enum Mode : uint8_t { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

Mode modeOf(const Json& primitive) {
  const uint64_t mode = primitive["mode"].whole(kTriangles);
  if (mode > kTriangleFan) primitive["mode"].fail(fmt::format("is {}, but must be from 0 to 6", mode));
  return static_cast<Mode>(mode);
}

bool isList(Mode mode) { return mode == kPoints || mode == kLines || mode == kTriangles; }

std::vector<uint32_t> asList(std::vector<uint32_t> in, Mode mode) {
  if (isList(mode)) return in;
  if (mode == kLineLoop && in.size() > 1) in.push_back(in.front());
  std::vector<uint32_t> out;
  if (mode == kLineLoop || mode == kLineStrip) {
    for (size_t i = 0; i + 1 < in.size(); ++i) out.insert(out.end(), {in[i], in[i + 1]});
    return out;
  }
  for (size_t i = 0; i + 2 < in.size(); ++i) {
    const auto [a, b, c] = mode == kTriangleFan ? std::array{in[i + 1], in[i + 2], in[0]}
                                                : std::array{in[i], in[i + 1 + i % 2], in[i + 2 - i % 2]};
    if (a != b && b != c && c != a) out.insert(out.end(), {a, b, c});  // Repeats only join strips.
  }
  return out;
}

class PrimitiveReader {
 public:
  PrimitiveReader(Document& document, const Json& primitive)
      : document_(document),
        primitive_(primitive),
        attributes_(primitive["attributes"]),
        compression_(primitive.extension("KHR_draco_mesh_compression")) {
    if (!compression_) return;
    const Bytes packed = document.view(compression_["bufferView"]);
    const auto decode = GNOMON_FROM_MODULE("draco", gnomonDecodeDraco);
    const auto measure = GNOMON_FROM_MODULE("draco", gnomonMeasureDraco);
    try {
      constexpr uint64_t kWorkingBytesEach = 64;
      document.context().geometry.charge(measure(asText(packed)), kWorkingBytesEach);
      decode(asText(packed), draco_);
    } catch (const std::exception& error) {
      compression_.fail("cannot be decoded: " + printable(error.what()));
    }
  }

  Primitive read(const UvSets& uvSets) {
    Primitive result;
    Mesh& mesh = result.mesh;
    const Accessor positions = accessor(attributes_, "POSITION", 3, 3);
    vertexCount_ = positions.count;
    readIndices(mesh);
    if (mesh.indices.empty()) return result;

    mesh.positions = positions.read<Float3>(used_);
    mesh.normals = attribute<Float3>(attributes_, "NORMAL");
    mesh.tangents = attribute<Float4>(attributes_, "TANGENT");
    for (size_t set = 0; set < uvSets.size(); ++set) {
      mesh.uvs[set] = attribute<Float2>(attributes_, fmt::format("TEXCOORD_{}", uvSets[set]));
    }
    mesh.colors = attribute<Float4>(attributes_, "COLOR_0", 3);
    if (!mesh.colors.empty() && document_.describe(attributes_["COLOR_0"], 3, 4).components == 3) {
      for (Float4& color : mesh.colors) color[3] = 1;
    }
    blaming([&] { repairAttributes(mesh, document_.context()); });

    RestShape shape{.targets = readTargets(), .influences = readInfluences(mesh.positions.size())};
    if (shape.targets.empty() && shape.influences.empty()) return result;
    for (const Influence& influence : shape.influences) {
      result.jointsNeeded = std::max(result.jointsNeeded, uint64_t{influence.joint} + 1);
    }
    shape.positions = mesh.positions;
    shape.normals = mesh.normals;
    shape.tangents = mesh.tangents;
    result.shape = std::make_shared<const RestShape>(std::move(shape));
    return result;
  }

 private:
  template <class Work>
  void blaming(const Work& work) const {
    try {
      work();
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", primitive_.path(), error.what()));
    }
  }

  Accessor accessor(const Json& owner, const char* name, size_t least, size_t most) {
    const Json id = compression_["attributes"][name];
    if (!id || &owner != &attributes_) return document_.accessor(owner[name], least, most);

    Accessor described = document_.describe(owner[name], least, most);
    const auto found = draco_.attributes.find(id.whole());
    if (found == draco_.attributes.end()) id.fail("is not in the compressed data");
    if (found->second.components != described.components) id.fail("does not match its accessor");
    described.type = static_cast<ComponentType>(found->second.componentType);
    described.count = draco_.points;
    described.stride = described.elementSize();
    described.data = Bytes::copyOf(found->second.values);
    return described;
  }

  template <class Element>
  std::vector<Element> attribute(const Json& owner, const std::string& name,
                                 size_t least = std::tuple_size_v<Element>) {
    if (!owner[name.c_str()]) return {};
    const Accessor values = accessor(owner, name.c_str(), least, std::tuple_size_v<Element>);
    if (values.count != vertexCount_) {
      owner[name.c_str()].fail(fmt::format("has {} values for {} positions", values.count, vertexCount_));
    }
    return values.read<Element>(used_);
  }

  void readIndices(Mesh& mesh) {
    Mode mode = modeOf(primitive_);
    if (!draco_.indices.empty()) {
      mesh.indices = std::move(draco_.indices);
      mode = kTriangles;
    } else if (primitive_["indices"]) {
      mesh.indices = document_.accessor(primitive_["indices"], 1).read<uint32_t>();
    } else {
      mesh.indices = makeVector<uint32_t>(vertexCount_);
      std::iota(mesh.indices.begin(), mesh.indices.end(), 0);
    }
    mesh.topology = mode == kPoints ? Topology::Points : (mode < kTriangles ? Topology::Lines : Topology::Triangles);
    mesh.indices = asList(std::move(mesh.indices), mode);
    if (const size_t extra = mesh.indices.size() % cornersOf(mesh.topology); extra != 0) {
      document_.context().warn("a primitive ends in the middle of a triangle or line, which is left out");
      mesh.indices.resize(mesh.indices.size() - extra);
    }
    blaming([&] { used_ = compactIndices(mesh.indices, vertexCount_); });
  }

  std::vector<MorphTarget> readTargets() {
    std::vector<MorphTarget> targets;
    for (const Json& json : primitive_["targets"].items()) {
      MorphTarget target{attribute<Float3>(json, "POSITION"), attribute<Float3>(json, "NORMAL"),
                         attribute<Float3>(json, "TANGENT")};
      if (!allUsable(target.positions)) json.fail("has a position that is NaN or infinite");
      targets.push_back(std::move(target));
    }
    return targets;
  }

  std::vector<Influence> readInfluences(size_t count) {
    size_t sets = 0;
    while (attributes_[fmt::format("JOINTS_{}", sets).c_str()]) ++sets;
    document_.context().geometry.charge(count * sets, 4 * sizeof(Influence));
    std::vector<Influence> influences(count * sets * 4);
    for (size_t set = 0; set < sets; ++set) {
      const auto joints = attribute<std::array<uint32_t, 4>>(attributes_, fmt::format("JOINTS_{}", set));
      const auto weights = attribute<Float4>(attributes_, fmt::format("WEIGHTS_{}", set));
      if (weights.empty()) attributes_.fail(fmt::format("has JOINTS_{0} but no WEIGHTS_{0}", set));
      if (!allUsable(weights)) attributes_.fail("has a joint weight that is NaN or infinite");
      for (size_t i = 0; i < count * 4; ++i) {
        // Exporters leave anything in a joint that has no weight.
        const float weight = weights[i / 4][i % 4];
        if (weight > 0) influences[(i / 4 * sets + set) * 4 + i % 4] = {joints[i / 4][i % 4], weight};
      }
    }
    for (size_t at = 0; at < influences.size(); at += sets * 4) {
      const std::span<Influence> vertex(&influences[at], sets * 4);
      float sum = 0;
      for (const Influence& influence : vertex) sum += influence.weight;
      if (sum == 0) sum = vertex[0].weight = 1;
      for (Influence& influence : vertex) influence.weight /= sum;
    }
    return influences;
  }

  Document& document_;
  Json primitive_;
  Json attributes_;
  Json compression_;
  DracoGeometry draco_;
  size_t vertexCount_ = 0;
  std::vector<uint32_t> used_;
};

}  // namespace

void chargePrimitive(Document& document, const Json& primitive) {
  const Json attributes = primitive["attributes"];
  if (!attributes["POSITION"]) return;
  const uint64_t positions = document.describe(attributes["POSITION"], 3).count;
  const uint64_t indices = primitive["indices"] ? document.describe(primitive["indices"], 1).count : positions;

  constexpr std::array<std::pair<const char*, size_t>, 6> kSizes{
      {{"POSITION", 12}, {"NORMAL", 12}, {"TANGENT", 16}, {"TEXCOORD_0", 8}, {"TEXCOORD_1", 8}, {"COLOR_0", 16}}};
  std::vector<Json> owners = primitive["targets"].items();
  owners.push_back(attributes);
  uint64_t vertexBytes = 0;
  for (const Json& owner : owners) {
    for (const auto& [name, size] : kSizes) vertexBytes += owner[name] ? size : 0;
  }
  const bool list = isList(modeOf(primitive));
  try {
    document.context().geometry.charge(indices, sizeof(uint32_t) * (list ? 1 : 3));
    document.context().geometry.charge(std::min(positions, indices), vertexBytes);
  } catch (const Error& error) {
    primitive.fail(fmt::format("has a count of {} vertices and {} indices: {}", positions, indices, error.what()));
  }
}

Primitive readPrimitive(Document& document, const Json& primitive, const UvSets& uvSets) {
  if (!primitive["attributes"]) primitive["attributes"].fail("is missing");
  return primitive["attributes"]["POSITION"] ? PrimitiveReader(document, primitive).read(uvSets) : Primitive{};
}

}  // namespace gnomon::gltf
