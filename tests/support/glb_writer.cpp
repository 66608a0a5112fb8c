#include "support/glb_writer.h"

#include "support/files.h"
#include "support/vectors.h"

namespace gnomon::testing {
namespace {

using Json = nlohmann::json;

size_t append(Json& list, Json item) {
  list.push_back(std::move(item));
  return list.size() - 1;
}

std::string word(size_t value) { return {char(value), char(value >> 8), char(value >> 16), char(value >> 24)}; }

std::string chunk(const std::string& tag, std::string data, char padding) {
  data.resize((data.size() + 3) / 4 * 4, padding);
  return word(data.size()) + tag + data;
}

// Cameras and lights look along their node's -z.
Matrix aim(const Vector& position, const Vec3& forward, const Vec3& up) {
  const Vec3 back = -glm::normalize(forward);
  const Vec3 right = glm::normalize(glm::cross(up, back));
  return toMatrix(Mat4({right, 0}, {glm::cross(back, right), 0}, {back, 0}, {toVec(position), 1}));
}

}  // namespace

GlbWriter::GlbWriter(const Scene& scene) : document{{"asset", {{"version", "2.0"}}}, {"scene", 0}} {
  for (const Image& image : scene.images) addImage(image);
  for (const Material& material : scene.materials) addMaterial(material);
  for (const Mesh& mesh : scene.meshes) addMesh(mesh);
  for (const Instance& instance : scene.instances) addNode({{"mesh", instance.mesh}, {"matrix", instance.transform}});
  for (const Camera& camera : scene.cameras) addCamera(camera);
  for (const Light& light : scene.lights) addLight(light);
}

size_t GlbWriter::addView(std::span<const std::byte> bytes) {
  const size_t offset = binary_.size();
  binary_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  binary_.resize((binary_.size() + 3) / 4 * 4);
  document["buffers"][0]["byteLength"] = binary_.size();
  return append(document["bufferViews"], {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
}

size_t GlbWriter::addAccessor(std::span<const std::byte> bytes, size_t count, int componentType, size_t components) {
  const std::string type = components == 1 ? "SCALAR" : components == 16 ? "MAT4" : "VEC" + std::to_string(components);
  const size_t view = addView(bytes);
  return append(document["accessors"],
                {{"bufferView", view}, {"count", count}, {"componentType", componentType}, {"type", type}});
}

size_t GlbWriter::addNode(Json node, bool root) {
  const size_t index = append(document["nodes"], std::move(node));
  if (root) document["scenes"][0]["nodes"].push_back(index);
  return index;
}

void GlbWriter::animate(size_t node, const std::string& path, const std::vector<float>& times, size_t values) {
  const size_t input = addAccessor(std::as_bytes(std::span(times)), times.size(), 5126, 1);
  document["accessors"][input].update({{"min", {times.front()}}, {"max", {times.back()}}});
  Json& animation = document["animations"][0];
  const size_t sampler = append(animation["samplers"], {{"input", input}, {"output", values}});
  animation["channels"].push_back({{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
}

void GlbWriter::addImage(const Image& image) {
  const ScratchFolder folder;
  writeImage(folder / "image.png", image);
  const std::string png = readText(folder / "image.png");
  const size_t view = addView(std::as_bytes(std::span(png)));
  const size_t source = append(document["images"], {{"bufferView", view}, {"mimeType", "image/png"}});
  document["textures"].push_back({{"source", source}});
}

void GlbWriter::addMaterial(const Material& material) {
  Json surface{{"baseColorFactor", material.baseColor},
               {"metallicFactor", material.metallic},
               {"roughnessFactor", material.roughness}};
  if (material.baseColorTexture.image >= 0) surface["baseColorTexture"]["index"] = material.baseColorTexture.image;
  document["materials"].push_back({{"pbrMetallicRoughness", surface},
                                   {"alphaMode", std::array{"OPAQUE", "MASK", "BLEND"}[size_t(material.alphaMode)]},
                                   {"doubleSided", material.doubleSided}});
}

void GlbWriter::addMesh(const Mesh& mesh) {
  const size_t positions = addAccessor(mesh.positions);
  Vec3 least = toVec(mesh.positions.front());
  Vec3 most = least;
  for (const Float3& position : mesh.positions) {
    least = glm::min(least, toVec(position));
    most = glm::max(most, toVec(position));
  }
  document["accessors"][positions].update({{"min", toVector(least)}, {"max", toVector(most)}});
  Json attributes{{"POSITION", positions}};
  if (!mesh.normals.empty()) attributes["NORMAL"] = addAccessor(mesh.normals);
  if (!mesh.uvs[0].empty()) attributes["TEXCOORD_0"] = addAccessor(mesh.uvs[0]);
  const size_t indices = addAccessor(std::as_bytes(std::span(mesh.indices)), mesh.indices.size(), 5125, 1);
  const Json primitive{{"attributes", attributes}, {"indices", indices}, {"material", mesh.material}};
  document["meshes"].push_back({{"primitives", Json::array({primitive})}});
}

void GlbWriter::addCamera(const Camera& camera) {
  const bool orthographic = camera.orthographicHeight > 0;
  const Vec3 forward = toVec(camera.target) - toVec(camera.eye);
  const double half = camera.orthographicHeight / 2;
  Json lens = orthographic ? Json{{"xmag", half * 16 / 9}, {"ymag", half}, {"zfar", 100 * glm::length(forward)}}
                           : Json{{"yfov", camera.verticalFov}};
  lens["znear"] = camera.nearPlane;
  const char* type = orthographic ? "orthographic" : "perspective";
  const size_t index = append(document["cameras"], {{"type", type}, {type, lens}});
  addNode({{"camera", index}, {"matrix", aim(camera.eye, forward, toVec(camera.up))}});
}

void GlbWriter::addLight(const Light& light) {
  constexpr const char* kExtension = "KHR_lights_punctual";
  Json description{{"type", std::array{"directional", "spot", "point"}[size_t(light.type)]},
                   {"color", light.color},
                   {"intensity", light.intensity}};
  if (light.type == LightType::Spot) {
    description["spot"] = {{"innerConeAngle", light.innerCone}, {"outerConeAngle", light.outerCone}};
  }
  document["extensionsUsed"] = Json::array({kExtension});
  const size_t index = append(document["extensions"][kExtension]["lights"], description);
  const Vec3 direction = toVec(light.direction);
  addNode({{"extensions", {{kExtension, {{"light", index}}}}},
           {"matrix", aim(light.position, direction, perpendicular(direction))}});
}

void GlbWriter::save(const std::filesystem::path& path) const {
  const std::string chunks = chunk("JSON", document.dump(), ' ') + chunk({"BIN\0", 4}, binary_, '\0');
  writeText(path, "glTF" + word(2) + word(12 + chunks.size()) + chunks);
}

}  // namespace gnomon::testing
