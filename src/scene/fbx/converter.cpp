#include "scene/fbx/converter.h"

#include <assimp/scene.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <span>

#include "scene/phong.h"

namespace gnomon::fbx {
namespace {

using nlohmann::json;

template <class Item>
std::span<Item> all(Item* items, size_t count) {
  return {items, items != nullptr ? count : 0};
}

void append(std::vector<float>& out, const aiVector3D& v) { out.insert(out.end(), {v.x, v.y, v.z}); }
void append(std::vector<float>& out, const aiQuaternion& q) { out.insert(out.end(), {q.x, q.y, q.z, q.w}); }

void append(std::vector<float>& out, const aiMatrix4x4& m) {
  for (unsigned i = 0; i < 16; ++i) out.push_back(m[i % 4][i / 4]);
}

template <class Value>
std::vector<float> flat(const Value& value) {
  std::vector<float> numbers;
  append(numbers, value);
  return numbers;
}

template <class Value>
Value property(const aiMaterial& material, const char* key, unsigned type, unsigned index, const Value& fallback) {
  Value value = fallback;
  return material.Get(key, type, index, value) == AI_SUCCESS ? value : fallback;  // A failure clears a colour.
}

// The file states its unit in centimetres, and which of its axes point right, up and to the front.
aiMatrix4x4 toMetresYUp(const aiScene& scene) {
  const auto setting = [&](const std::string& key, auto fallback) {
    if (scene.mMetaData != nullptr) scene.mMetaData->Get(key, fallback);
    return fallback;
  };
  const auto unit = static_cast<float>(setting("UnitScaleFactor", double{setting("UnitScaleFactor", 1.0F)}) / 100);
  aiMatrix4x4 m(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
  int row = 0;
  for (const std::string axis : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    m[row][std::clamp(setting(axis, row), 0, 2)] = setting(axis + "Sign", 1) < 0 ? -1 : 1;
    ++row;
  }
  aiMatrix4x4 scale;
  return aiMatrix4x4::Scaling(aiVector3D(unit > 0 ? unit : 1), scale) * (m.Determinant() != 0 ? m : aiMatrix4x4());
}

// The values of one vertex attribute. One with no `target` is not a morph target's.
struct Column {
  std::string name;
  size_t width = 0;
  std::vector<float> values;
  int target = -1;
};

void addInfluences(const aiMesh& mesh, std::vector<Column>& columns) {
  std::vector<unsigned> filled(mesh.mNumVertices);
  const size_t first = columns.size();
  const auto add = [&](unsigned vertex, unsigned joint, float weight) {
    const size_t slot = filled.at(vertex)++;
    const size_t at = first + slot / 4 * 2;
    for (const char* kind : {"JOINTS_", "WEIGHTS_"}) {
      if (columns.size() < at + 2)
        columns.push_back({kind + std::to_string(slot / 4), 4, std::vector<float>(filled.size() * 4)});
    }
    columns[at].values[size_t{vertex} * 4 + slot % 4] = static_cast<float>(joint);
    columns[at + 1].values[size_t{vertex} * 4 + slot % 4] = weight;
  };
  for (unsigned bone = 0; bone < mesh.mNumBones; ++bone) {
    for (const aiVertexWeight& weight : all(mesh.mBones[bone]->mWeights, mesh.mBones[bone]->mNumWeights)) {
      if (weight.mWeight > 0) add(weight.mVertexId, bone, weight.mWeight);
    }
  }
  // A vertex that no bone holds follows its node, which is the skin's last joint.
  for (unsigned vertex = 0; mesh.HasBones() && vertex < filled.size(); ++vertex) {
    if (filled[vertex] == 0) add(vertex, mesh.mNumBones, 1);
  }
}

std::vector<Column> columnsOf(const aiMesh& mesh, bool withColors) {
  std::vector<Column> columns;
  const auto add = [&](const char* name, size_t width, const auto* values, const aiVector3D* base = nullptr,
                       int target = -1) {
    if (values == nullptr) return;
    Column& column = columns.emplace_back(Column{.name = name, .width = width, .target = target});
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
      for (unsigned c = 0; c < width; ++c) column.values.push_back(values[i][c] - (base != nullptr ? base[i][c] : 0));
    }
  };
  add("POSITION", 3, mesh.mVertices);
  add("NORMAL", 3, mesh.mNormals);
  add("TEXCOORD_0", 2, mesh.mTextureCoords[0]);
  add("TEXCOORD_1", 2, mesh.mTextureCoords[1]);
  if (withColors) add("COLOR_0", 3, mesh.mColors[0]);
  for (int target = 0; std::cmp_less(target, mesh.mNumAnimMeshes); ++target) {
    const aiAnimMesh& shape = *mesh.mAnimMeshes[target];
    if (shape.mNumVertices != mesh.mNumVertices) throw std::runtime_error("a blend shape does not match its mesh");
    add("POSITION", 3, shape.mVertices, mesh.mVertices, target);
    if (mesh.HasNormals()) add("NORMAL", 3, shape.mNormals, mesh.mNormals, target);
  }
  addInfluences(mesh, columns);
  return columns;
}

// assimp gives every corner a vertex of its own.
void weld(std::vector<Column>& columns, std::vector<uint32_t>& indices, size_t count) {
  std::vector<uint32_t> classes(count);
  std::vector<uint32_t> refined(count);
  std::vector<uint32_t> everyVertex((count + 2) / 3 * 3);  // The library takes only whole triangles.
  std::iota(everyVertex.begin(), everyVertex.begin() + count, 0);
  size_t distinct = 0;
  for (const Column& column : columns) {
    const size_t size = column.width * sizeof(float);
    const std::array<meshopt_Stream, 2> streams{
        {{classes.data(), sizeof(uint32_t), sizeof(uint32_t)}, {column.values.data(), size, size}}};
    distinct = meshopt_generateVertexRemapMulti(refined.data(), everyVertex.data(), everyVertex.size(), count,
                                                streams.data(), streams.size());
    std::swap(classes, refined);
  }
  for (Column& column : columns) {
    meshopt_remapVertexBuffer(column.values.data(), column.values.data(), count, column.width * sizeof(float),
                              classes.data());
    column.values.resize(distinct * column.width);
  }
  for (uint32_t& index : indices) index = classes.at(index);
}

class Converter {
 public:
  explicit Converter(const aiScene& scene) : scene_(scene) {}

  std::string convert() {
    for (const aiMaterial* material : all(scene_.mMaterials, scene_.mNumMaterials))
      push("materials", materialJson(*material));
    push("nodes", {{"matrix", flat(toMetresYUp(scene_))}, {"children", json::array({1})}});
    addNode(*scene_.mRootNode);
    for (const auto& [node, index] : owners_) attachMeshes(*node, index);
    for (const aiAnimation* animation : all(scene_.mAnimations, scene_.mNumAnimations)) addAnimation(*animation);
    root_["asset"]["version"] = "2.0";
    push("buffers", {{"byteLength", binary_.size()}});

    std::string text = root_.dump(-1, ' ', false, json::error_handler_t::replace);
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](size_t value) {
      if (value > UINT32_MAX) throw std::runtime_error("it is over the limit of 4 GiB, once unpacked");
      return std::string(reinterpret_cast<const char*>(&value), 4);
    };
    constexpr size_t kFraming = 28;
    return "glTF" + word(2) + word(kFraming + text.size() + binary_.size()) + word(text.size()) + "JSON" + text +
           word(binary_.size()) + std::string("BIN\0", 4) + binary_;
  }

 private:
  size_t push(const char* list, json item) {
    root_[list].push_back(std::move(item));
    return root_[list].size() - 1;
  }

  size_t addView(const void* data, size_t size) {
    const size_t view = push("bufferViews", {{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", size}});
    binary_.append(static_cast<const char*>(data), size).append(-size % 4, '\0');
    return view;
  }

  template <class Number>
  size_t addAccessor(const std::vector<Number>& values, size_t width) {
    const std::string type = width == 1 ? "SCALAR" : (width == 16 ? "MAT4" : "VEC" + std::to_string(width));
    return push("accessors", {{"bufferView", addView(values.data(), values.size() * sizeof(Number))},
                              {"componentType", std::is_integral_v<Number> ? 5125 : 5126},
                              {"count", values.size() / width},
                              {"type", type}});
  }

  // The first of these that the material has, or null.
  json textureJson(const aiMaterial& material, std::initializer_list<aiTextureType> types) {
    aiString path;
    const auto* type = std::ranges::find_if(
        types, [&](aiTextureType t) { return material.GetTexture(t, 0, &path) == AI_SUCCESS && path.length > 0; });
    if (type == types.end()) return nullptr;
    const auto [entry, fresh] = textures_.try_emplace(path.C_Str(), textures_.size());
    if (fresh) {
      const aiTexture* embedded = scene_.GetEmbeddedTexture(path.C_Str());
      const json image = embedded != nullptr ? json{{"bufferView", addView(embedded->pcData, embedded->mWidth)}}
                                             : json{{"uri", path.C_Str()}};
      push("textures", {{"source", push("images", image)}});
    }
    // The FlipUVs step has turned the offset round, but not allowed for the scale.
    const auto uv = property(material, AI_MATKEY_UVTRANSFORM(*type, 0), aiUVTransform());
    json info{{"index", entry->second},
              {"texCoord", std::clamp(property(material, AI_MATKEY_UVWSRC(*type, 0), 0), 0, 1)}};
    info["extensions"]["KHR_texture_transform"] = {
        {"scale", {uv.mScaling.x, uv.mScaling.y}},
        {"offset", {uv.mTranslation.x, 1 - uv.mScaling.y + uv.mTranslation.y}}};
    return info;
  }

  json materialJson(const aiMaterial& material) {
    const json colorMap = textureJson(material, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
    const aiColor3D diffuse = property(material, AI_MATKEY_COLOR_DIFFUSE, aiColor3D(0.62F));
    const aiColor3D color =
        colorMap.is_null() ? property(material, AI_MATKEY_BASE_COLOR, diffuse) : aiColor3D(1);  // A map replaces it.
    const aiColor3D glow = property(material, AI_MATKEY_COLOR_EMISSIVE, aiColor3D());
    // Exporters disagree on the sense of transparency, and none means a surface that cannot be seen.
    const float opacity = property(material, AI_MATKEY_OPACITY, 1.0F);
    const bool modern = property(material, AI_MATKEY_METALLIC_FACTOR, -1.0F) >= 0;
    const float roughness = roughnessOfExponent(property(material, AI_MATKEY_SHININESS, 0.0F));
    json result{{"name", material.GetName().C_Str()},
                {"doubleSided", true},
                {"emissiveFactor", {glow.r, glow.g, glow.b}},
                {"emissiveTexture", textureJson(material, {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE})},
                {"normalTexture",
                 textureJson(material, {aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS, aiTextureType_HEIGHT})},
                {"occlusionTexture", textureJson(material, {aiTextureType_AMBIENT_OCCLUSION})}};
    result["pbrMetallicRoughness"] = {
        {"baseColorFactor", {color.r, color.g, color.b, opacity > 0 ? opacity : 1}},
        {"baseColorTexture", colorMap},
        {"metallicFactor", property(material, AI_MATKEY_METALLIC_FACTOR, 0.0F)},
        {"roughnessFactor", modern ? property(material, AI_MATKEY_ROUGHNESS_FACTOR, roughness) : roughness}};
    result["extensions"]["GNOMON_loose_maps"] = {
        {"opacity", textureJson(material, {aiTextureType_OPACITY})},
        {"roughness", textureJson(material, {aiTextureType_DIFFUSE_ROUGHNESS})},
        {"metalness", textureJson(material, {aiTextureType_METALNESS})}};
    return result;
  }

  size_t addNode(const aiNode& node) {
    const size_t index = push("nodes", {{"matrix", flat(node.mTransformation)}});
    nodes_.try_emplace(node.mName.C_Str(), &node, index);
    if (node.mNumMeshes > 0) owners_.emplace_back(&node, index);
    for (const aiNode* child : all(node.mChildren, node.mNumChildren)) {
      const size_t childIndex = addNode(*child);
      root_["nodes"][index]["children"].push_back(childIndex);
    }
    return index;
  }

  size_t addMesh(const aiMesh& mesh) {
    std::vector<uint32_t> indices;
    for (const aiFace& face : all(mesh.mFaces, mesh.mNumFaces))
      indices.insert(indices.end(), face.mIndices, face.mIndices + face.mNumIndices);
    // Beside a texture, vertex colours are masks for some game's shader.
    const bool textured =
        !root_["materials"].at(mesh.mMaterialIndex)["pbrMetallicRoughness"]["baseColorTexture"].is_null();
    std::vector<Column> columns = columnsOf(mesh, !textured);
    weld(columns, indices, mesh.mNumVertices);

    const unsigned corners = mesh.mNumFaces > 0 ? mesh.mFaces[0].mNumIndices : 3;
    json primitive{{"indices", addAccessor(indices, 1)},
                   {"material", mesh.mMaterialIndex},
                   {"mode", corners < 3 ? corners - 1 : 4}};
    for (const Column& column : columns) {
      (column.target < 0 ? primitive["attributes"] : primitive["targets"][column.target])[column.name] =
          addAccessor(column.values, column.width);
    }
    return push("meshes", {{"name", mesh.mName.C_Str()}, {"primitives", json::array({primitive})}});
  }

  size_t addSkin(const aiMesh& mesh, size_t owner) {
    std::vector<size_t> joints;
    std::vector<float> inverseBinds;
    for (const aiBone* bone : all(mesh.mBones, mesh.mNumBones)) {
      const auto node = nodes_.find(bone->mName.C_Str());
      joints.push_back(node != nodes_.end() ? node->second.second : owner);
      append(inverseBinds, node != nodes_.end() ? bone->mOffsetMatrix : aiMatrix4x4());
    }
    joints.push_back(owner);
    append(inverseBinds, aiMatrix4x4());
    return push("skins", {{"joints", joints}, {"inverseBindMatrices", addAccessor(inverseBinds, 16)}});
  }

  // Each mesh has bones of its own, so each gets a node of its own.
  void attachMeshes(const aiNode& node, size_t owner) {
    for (const unsigned number : all(node.mMeshes, node.mNumMeshes)) {
      const aiMesh& mesh = *scene_.mMeshes[number];
      if (!meshes_.contains(number)) meshes_[number] = addMesh(mesh);
      const json skin = mesh.HasBones() ? json(addSkin(mesh, owner)) : json();
      const size_t child = push("nodes", {{"mesh", meshes_[number]}, {"skin", skin}});
      root_["nodes"][owner]["children"].push_back(child);
      if (mesh.mNumAnimMeshes > 0) morphed_[node.mName.C_Str()].emplace_back(child, mesh.mNumAnimMeshes);
    }
  }

  void addChannel(json& animation, size_t node, const char* path, const std::vector<float>& times,
                  const std::vector<float>& values, size_t width) {
    if (times.empty()) return;
    animation["channels"].push_back(
        {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
    animation["samplers"].push_back({{"input", addAccessor(times, 1)}, {"output", addAccessor(values, width)}});
  }

  // Each shape has keys at its own times. These are all shapes' weights at all of those times.
  static std::vector<float> weightsAtEveryKey(std::span<const aiMeshMorphKey> keys, size_t shapes) {
    std::vector<float> weights(keys.size() * shapes);
    std::vector<size_t> unfilled(shapes);
    for (size_t k = 0; k < keys.size(); ++k) {
      for (unsigned i = 0; i < keys[k].mNumValuesAndWeights; ++i) {
        const size_t shape = keys[k].mValues[i];
        if (shape >= shapes) continue;
        const size_t from = std::exchange(unfilled[shape], k + 1);
        for (size_t at = from; at <= k; ++at) {
          const double share =
              from == 0 ? 1 : (keys[at].mTime - keys[from - 1].mTime) / (keys[k].mTime - keys[from - 1].mTime);
          weights[at * shapes + shape] =
              std::lerp(from == 0 ? 0 : weights[(from - 1) * shapes + shape], keys[k].mWeights[i], share);
        }
      }
    }
    for (size_t shape = 0; shape < shapes; ++shape) {
      for (size_t at = unfilled[shape]; at > 0 && at < keys.size(); ++at)
        weights[at * shapes + shape] = weights[(at - 1) * shapes + shape];
    }
    return weights;
  }

  void addAnimation(const aiAnimation& source) {
    json animation{{"name", source.mName.C_Str()}};
    const auto timesOf = [&](const auto& keys) {
      std::vector<float> times;
      for (const auto& key : keys)
        times.push_back(key.mTime / (source.mTicksPerSecond > 0 ? source.mTicksPerSecond : 1));
      return times;
    };
    for (const aiNodeAnim* channel : all(source.mChannels, source.mNumChannels)) {
      const auto found = nodes_.find(channel->mNodeName.C_Str());
      if (found == nodes_.end()) continue;
      const auto [node, index] = found->second;
      aiVector3D scale;
      aiVector3D translation;
      aiQuaternion rotation;
      node->mTransformation.Decompose(scale, rotation, translation);
      root_["nodes"][index].update({{"matrix", nullptr},
                                    {"translation", flat(translation)},
                                    {"rotation", flat(rotation)},
                                    {"scale", flat(scale)}});
      const auto add = [&, target = index](const char* path, const auto& keys, size_t width) {
        std::vector<float> values;
        for (const auto& key : keys) append(values, key.mValue);
        addChannel(animation, target, path, timesOf(keys), values, width);
      };
      add("translation", all(channel->mPositionKeys, channel->mNumPositionKeys), 3);
      add("rotation", all(channel->mRotationKeys, channel->mNumRotationKeys), 4);
      add("scale", all(channel->mScalingKeys, channel->mNumScalingKeys), 3);
    }
    for (const aiMeshMorphAnim* channel : all(source.mMorphMeshChannels, source.mNumMorphMeshChannels)) {
      const std::string name = channel->mName.C_Str();  // The node's, then a star and a number.
      const auto keys = all(channel->mKeys, channel->mNumKeys);
      for (const auto& [node, shapes] : morphed_[name.substr(0, name.rfind('*'))]) {
        addChannel(animation, node, "weights", timesOf(keys), weightsAtEveryKey(keys, shapes), 1);
      }
    }
    if (animation.contains("channels")) push("animations", std::move(animation));
  }

  const aiScene& scene_;
  json root_;
  std::string binary_;
  std::map<std::string, size_t> textures_;
  std::map<unsigned, size_t> meshes_;
  std::map<std::string, std::pair<const aiNode*, size_t>> nodes_;
  std::vector<std::pair<const aiNode*, size_t>> owners_;
  std::map<std::string, std::vector<std::pair<size_t, size_t>>> morphed_;  // Nodes, and their numbers of shapes.
};

}  // namespace

std::string toGlb(const aiScene& scene) { return Converter(scene).convert(); }

}  // namespace gnomon::fbx
