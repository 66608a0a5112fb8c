#include "scene/formats/mtl.h"

#include <algorithm>

#include "scene/geometry.h"
#include "scene/phong.h"

namespace gnomon {
namespace {

std::string unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

// NaN gives zero.
float bounded(double value, double most) { return static_cast<float>(value > 0 ? std::min(value, most) : 0); }

// One value stands for all three.
Float3 readColor(Words& words, double most) {
  Float3 color{};
  color.fill(bounded(words.number(), most));
  for (size_t c = 1; c < 3 && !words.ended(); ++c) color[c] = bounded(words.number(), most);
  return color;
}

}  // namespace

void MtlReader::addLibraries(std::string_view names) {
  if (!statementsSeen_.insert(names).second || addLibrary(unquoted(names))) return;
  bool found = false;
  for (Words words(names); !words.ended();) found |= addLibrary(unquoted(words.next()));
  // A model and its library are often renamed together, and the reference left as it was.
  if (!found && !addLibrary(context_.scenePath().stem().native() + ".mtl")) {
    context_.warn(fmt::format("material library {} is missing", printable(names)));
  }
}

bool MtlReader::addLibrary(const std::string& reference) {
  const auto path = context_.find(reference);
  if (!path) return false;
  if (libraries_.contains(*path)) return true;
  const std::string_view text = asText(libraries_[*path] = plainText(readFile(*path)));
  context_.geometry.charge(text.size());
  std::string name = reference;
  std::ranges::replace(name, '\\', '/');

  Definition* open = nullptr;
  for (std::string_view rest = text; !rest.empty();) {
    Words words(takeLine(rest));
    if (lowerCase(words.next()) == "newmtl") {
      context_.geometry.charge(sizeof(Definition) + name.size());
      open = &(definitions_[words.rest()] = {text, rest.substr(0, 0), name});
    } else if (open != nullptr) {
      open->statements = {open->statements.begin(), rest.begin()};
    }
  }
  return true;
}

uint32_t MtlReader::use(std::optional<std::string_view> name) {
  const auto definition = name ? definitions_.find(*name) : definitions_.end();
  if (name && definition == definitions_.end()) {
    if (!libraries_.empty()) context_.warn(fmt::format("material '{}' is not defined", printable(*name)));
    name.reset();
  }
  const auto [entry, fresh] = used_.try_emplace(name, scene_.materials.size());
  if (!fresh) return entry->second;
  LooseMaps& maps = maps_.emplace_back();
  scene_.materials.push_back(name ? readMaterial(definition->second, maps) : plainMaterial());
  scene_.materials.back().name = name.value_or("");
  return entry->second;
}

Material MtlReader::readMaterial(const Definition& definition, LooseMaps& maps) {
  Material material = plainMaterial();
  const std::map<std::string_view, TextureRef*> slots{{"map_kd", &material.baseColorTexture},
                                                      {"map_ke", &material.emissiveTexture},
                                                      {"norm", &material.normalTexture},
                                                      {"bump", &material.normalTexture},
                                                      {"map_bump", &material.normalTexture},
                                                      {"map_d", &maps.opacity},
                                                      {"map_pr", &maps.roughness},
                                                      {"map_pm", &maps.metalness}};
  std::map<std::string, Float3> values;
  const auto readStatement = [&](Words words) {
    const std::string key = lowerCase(words.next());
    constexpr std::array<std::string_view, 8> kNumeric{"kd", "ks", "ke", "ns", "d", "tr", "pr", "pm"};
    if (const auto slot = slots.find(key); slot != slots.end()) {
      *slot->second =
          readMap(words, definition, slot->second == &material.normalTexture ? &material.normalScale : nullptr);
    } else if (std::ranges::contains(kNumeric, key) && words.nextIsNumber()) {
      values[key] = readColor(words, key == "ke" || key == "ns" ? 1e6 : 1);
    }
  };
  naming(definition.name.native(), [&] { forEachLine(definition.library, definition.statements, readStatement); });

  const auto value = [&](const char* key, float fallback) {
    return values.contains(key) ? values[key] : Float3{fallback, fallback, fallback};
  };
  const Float3 diffuse = value("kd", material.baseColorTexture.image >= 0 ? 1 : material.baseColor[0]);
  // Some exporters write Tr 1 for opaque, and none means a surface that cannot be seen.
  const float transparency = value("tr", 0)[0];
  material.baseColor = {diffuse[0], diffuse[1], diffuse[2], value("d", transparency == 1 ? 1 : 1 - transparency)[0]};
  material.emissive = value("ke", 0);
  if (values.contains("ns")) material.roughness = roughnessOfExponent(values["ns"][0]);
  material.roughness = value("pr", value("ks", 1) == Float3{} ? 1 : material.roughness)[0];
  material.metallic = value("pm", 0)[0];
  return material;
}

TextureRef MtlReader::readMap(Words words, const Definition& definition, float* bumpScale) {
  constexpr std::array<std::string_view, 13> kOptions{
      "-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-imfchan", "-mm", "-o", "-s", "-t", "-texres", "-type"};
  Float3 offset{};
  Float3 scale{1, 1, 1};
  TextureRef texture;
  while (std::ranges::contains(kOptions, Words(words).next())) {
    const std::string_view option = words.next();
    Float3 ignored{};
    Float3& numbers = option == "-o" ? offset : (option == "-s" ? scale : ignored);
    size_t count = 0;
    while (count < numbers.size() && words.nextIsNumber()) numbers[count++] = static_cast<float>(words.number());
    const std::string_view word = count == 0 ? words.next() : "";
    if (option == "-clamp" && word == "on") texture.wrapU = texture.wrapV = Wrap::Clamp;
    if (option == "-bm" && bumpScale != nullptr) *bumpScale = numbers[0];
  }
  // The file's v runs up, and ours runs down.
  texture.uvTransform = {scale[0], 0, 0, scale[1], offset[0], 1 - scale[1] - offset[1]};
  std::string_view name = words.rest();
  if (const size_t late = name.rfind(" -bm "); late != std::string_view::npos)
    name = Words(name.substr(0, late)).rest();
  if (!name.empty()) texture.image = queue_.addFile(unquoted(name), definition.name.parent_path());
  return texture;
}

void MtlReader::decodeImages() {
  scene_.images = queue_.decode();
  for (size_t i = 0; i < maps_.size(); ++i) finishLooseMaterial(scene_, scene_.materials[i], maps_[i], context_);
}

}  // namespace gnomon
