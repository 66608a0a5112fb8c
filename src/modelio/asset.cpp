#include <ModelIO/MDLAsset.hpp>

#include "modelio/material.h"
#include "modelio/objects.h"
#include "modelio/packing.h"

namespace gnomon::modelio {
namespace {

template <size_t Size>
void addChannel(Geometry& geometry, const char* name, const std::vector<std::array<float, Size>>& values, double w) {
  if (values.empty()) return;
  Channel& channel = geometry.channels[name] = Channel(values.size(), Value{0, 0, 0, w});
  for (size_t vertex = 0; vertex < values.size(); ++vertex) {
    for (size_t i = 0; i < Size; ++i) channel[vertex][i] = values[vertex][i];
  }
}

void addTangents(Geometry& geometry) {
  const Channel& normals = geometry.channels.at(kNormal);
  if (geometry.channels.contains(kTangent)) {
    Channel& bitangents = geometry.channels[kBitangent] = geometry.channels.at(kTangent);
    for (size_t i = 0; Value& value : bitangents)
      value = simd_make_double4(value.w * simd::cross(normals[i++].xyz, value.xyz), 0);
  } else if (geometry.channels.contains(kUv)) {
    TangentBasis basis = tangentBasis(geometry, geometry.channels.at(kUv), normals);
    geometry.channels[kTangent] = std::move(basis.tangents);
    geometry.channels[kBitangent] = std::move(basis.bitangents);
  }
}

// Derives the normals and tangents that the descriptor asks for and the file lacks.
Geometry toGeometry(const Mesh& mesh, const MDL::VertexDescriptor* descriptor) {
  Geometry geometry{.vertexCount = mesh.positions.size(),
                    .parts = {{mesh.topology == Topology::Triangles, mesh.indices}}};
  geometry.channels[kPosition];
  addChannel(geometry, kPosition, mesh.positions, 1);
  addChannel(geometry, kNormal, mesh.normals, 0);
  addChannel(geometry, kTangent, mesh.tangents, 1);
  addChannel(geometry, kColor, mesh.colors, 1);
  for (size_t set = 0; const char* name : {kUv, kSecondUv}) {
    addChannel(geometry, name, mesh.uvs[set++], 1);
    // A scene's texture coordinates start at the top left, and Model I/O's at the bottom left.
    if (!geometry.channels.contains(name)) continue;
    for (Value& uv : geometry.channels.at(name)) uv.y = 1 - uv.y;
  }
  const auto wants = [&](const NS::String* name) { return descriptor && descriptor->attributeNamed(name); };
  const bool tangents = wants(MDL::VertexAttributeTangent) || wants(MDL::VertexAttributeBitangent);
  if (mesh.normals.empty() && (tangents || wants(MDL::VertexAttributeNormal))) addNormals(geometry, kNormal, 1);
  if (tangents) addTangents(geometry);
  return geometry;
}

void append(Geometry& whole, Geometry piece) {
  const auto absent = [](const std::string& name) { return name == kColor ? Value(1) : Value{0, 0, 0, 1}; };
  for (auto& [name, values] : piece.channels) {
    Channel& channel = whole.channels[name];
    channel.resize(whole.vertexCount, absent(name));
    channel.append_range(values);
  }
  for (uint32_t& index : whole.parts.emplace_back(std::move(piece.parts[0])).indices) index += whole.vertexCount;
  whole.vertexCount += piece.vertexCount;
  for (auto& [name, channel] : whole.channels) channel.resize(whole.vertexCount, absent(name));
}

struct MeshMaker {
  const Scene& scene;
  const MDL::VertexDescriptor* descriptor;
  MDL::MeshBufferAllocator* allocator;
  std::vector<NS::SharedPtr<MDL::Material>> materials;

  // Each of the scene's meshes becomes a submesh.
  NS::SharedPtr<MDL::Mesh> make(const std::vector<uint32_t>& pieces) const {
    constexpr std::array kTypes{MDL::GeometryTypeTriangles, MDL::GeometryTypeLines, MDL::GeometryTypePoints};
    Geometry whole;
    std::vector<NS::SharedPtr<MDL::Submesh>> submeshes;
    for (const uint32_t index : pieces) {
      const Mesh& piece = scene.meshes[index];
      append(whole, toGeometry(piece, descriptor));
      const auto& submesh =
          submeshes.emplace_back(packIndices(whole.parts.back().indices, kTypes[size_t(piece.topology)], allocator));
      submesh->setName(toString(piece.name).get());
      submesh->setMaterial(materials[piece.material].get());
    }
    const auto layout = descriptor ? NS::detail::hold(descriptor) : interleavedLayout(whole);
    const auto buffers = packVertices(whole, *layout.get(), allocator);
    auto mesh = NS::TransferPtr(
        MDL::Mesh::alloc()->init(buffers.get(), whole.vertexCount, layout.get(), toArray(submeshes).get()));
    mesh->setName(submeshes[0]->name());
    return mesh;
  }
};

simd::float4x4 toFloats(const Matrix& matrix) {
  simd::float4x4 result;
  for (size_t i = 0; i < matrix.size(); ++i) result.columns[i / 4][i % 4] = matrix[i];
  return result;
}

}  // namespace
}  // namespace gnomon::modelio

using namespace gnomon::modelio;

namespace MDL {

const NS::ErrorDomain ErrorDomain = NS::detail::constantString("MDLErrorDomain");

bool Asset::canImportFileExtension(const NS::String* extension) {
  return std::ranges::any_of(std::array{"gltf", "glb", "obj", "ply", "stl", "fbx"}, [&](const char* known) {
    return toString(known)->caseInsensitiveCompare(extension) == NS::OrderedSame;
  });
}

void Asset::load(const NS::URL* url, const VertexDescriptor* descriptor, MeshBufferAllocator* allocator) {
  url_ = NS::detail::hold(url);
  if (descriptor) {
    checkLayout(*descriptor);
    warnOfUnnamedAttributes("MDL::Asset::init", *descriptor);
  }
  gnomon::Scene scene =
      gnomon::loadScene(toPath(url), {.warn = [](const std::string& message) { warn("MDL::Asset::init", message); }});
  const MeshMaker maker{scene, descriptor, allocator, convertMaterials(scene)};
  std::map<std::vector<uint32_t>, NS::SharedPtr<Mesh>> made;
  std::vector<NS::SharedPtr<Mesh>> meshes;
  for (auto instance = scene.instances.begin(); instance != scene.instances.end();) {
    // Neighbours with one transform are the materials of one object.
    const gnomon::Matrix& transform = instance->transform;
    std::vector<uint32_t> pieces;
    for (; instance != scene.instances.end() && instance->transform == transform; ++instance)
      pieces.push_back(instance->mesh);
    NS::SharedPtr<Mesh>& original = made[pieces];
    if (!original) original = maker.make(pieces);
    meshes.emplace_back(NS::TransferPtr(original->copy()))->transform()->setMatrix(toFloats(transform));
  }
  meshes_ = std::move(meshes);
}

Asset* Asset::init(const NS::URL* url, const VertexDescriptor* descriptor, MeshBufferAllocator* allocator, bool,
                   NS::Error** error) {
  const auto self = NS::TransferPtr(this);
  const auto loaded = [&] {
    load(url, descriptor, allocator);
    return retain();
  };
  return attempt("MDL::Asset::init", loaded, error, ErrorDomain);
}

Asset* Asset::init(const NS::URL* url, const VertexDescriptor* descriptor, MeshBufferAllocator* allocator) {
  attempt("MDL::Asset::init", [&] { load(url, descriptor, allocator); });
  return this;
}

NS::Array* Asset::childObjects() const { return toArray(meshes_)->retain()->autorelease(); }

AxisAlignedBoundingBox Asset::boundingBox() const {
  AxisAlignedBoundingBox whole{-INFINITY, INFINITY};
  std::map<const NS::Array*, AxisAlignedBoundingBox> boxes;  // Instances share their buffers.
  for (const NS::SharedPtr<Mesh>& mesh : meshes_) {
    const auto [entry, fresh] = boxes.try_emplace(mesh->vertexBuffers());
    if (fresh) entry->second = mesh->boundingBox();
    const auto [high, low] = entry->second;
    for (int corner = 0; corner < 8 && low.x <= high.x; ++corner) {
      const simd::float4 local{corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z,
                               1};
      const simd::float3 point = (mesh->transform()->matrix() * local).xyz;
      whole = {simd::max(whole.maxBounds, point), simd::min(whole.minBounds, point)};
    }
  }
  return whole;
}

}  // namespace MDL
