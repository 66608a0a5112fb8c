#include "msl/reflection.h"

#include <llvm/Support/JSON.h>

namespace gnomon::msl {
namespace {

using namespace metallib;
using llvm::json::OStream;

constexpr const char* kStages[] = {"vertex", "fragment", "kernel"};
constexpr const char* kScalars[] = {"bool", "char", "uchar", "short", "ushort", "int",
                                    "uint", "long", "ulong", "half",  "float"};
constexpr const char* kKinds[] = {"buffer", "buffer", "texture", "texture", "sampler"};
constexpr const char* kMembers[] = {"data", "pointer", "texture", "sampler"};
constexpr const char* kShapes[] = {"1d",          "1d_array", "2d",         "2d_array", "2d_ms",
                                   "2d_ms_array", "cube",     "cube_array", "3d",       "_buffer"};

template <class Enum, size_t count>
std::string nameOf(Enum value, const char* const (&names)[count]) {
  return names[static_cast<size_t>(value)];
}

std::string nameOf(ValueType type) {
  return nameOf(type.scalar, kScalars) + (type.components > 1 ? std::to_string(type.components) : "");
}

template <class Item>
void list(OStream& json, const char* key, const std::vector<Item>& items, void (*describe)(OStream&, const Item&)) {
  json.attributeArray(key, [&] {
    for (const Item& item : items) {
      json.object([&] {
        json.attribute("name", llvm::json::fixUTF8(item.name));
        describe(json, item);
      });
    }
  });
}

void describe(OStream& json, const Varying& varying) {
  json.attribute("location", varying.location);
  json.attribute("type", nameOf(varying.type));
  json.attribute("optional", !varying.condition.code.empty());
}

void describe(OStream& json, const FunctionConstant& constant) {
  json.attribute("index", constant.index);
  json.attribute("type", nameOf(constant.type));
  json.attribute("required", constant.required);
}

void describe(OStream& json, const ArgumentMember& member) {
  json.attribute("kind", nameOf(member.kind, kMembers));
  json.attribute("id", member.id);
  json.attribute("offset", member.offset);
}

void describe(OStream& json, const Binding& binding) {
  const std::string kind = nameOf(binding.kind, kKinds);
  json.attribute("kind", kind);
  json.attribute("index", binding.index);
  json.attribute("count", binding.arrayLength);
  json.attribute("used", binding.used);
  json.attribute("written", binding.written);
  json.attribute("optional", !binding.condition.code.empty());
  if (kind == "texture") {
    json.attribute("type", (binding.isDepth ? "depth" : "texture") + nameOf(binding.textureType, kShapes) + "<" +
                               nameOf(binding.texelScalar, kScalars) + ">");
  } else if (kind == "buffer") {
    json.attribute("type", llvm::json::fixUTF8(binding.typeName));
    json.attribute("size", binding.size);
    json.attribute("alignment", binding.alignment);
    if (!binding.members.empty()) list(json, "members", binding.members, describe);
  }
}

void describe(OStream& json, const Function& function) {
  json.attribute("stage", nameOf(function.stage, kStages));
  std::vector<Binding> arguments = function.bindings;
  std::erase_if(arguments, [](const Binding& binding) { return binding.kind == Binding::Kind::ConstexprSampler; });
  list(json, "arguments", arguments, describe);
  list(json, "inputs", function.inputs, describe);
  list(json, "outputs", function.outputs, describe);
  list(json, "constants", function.constants, describe);
  if (function.stage != Stage::Kernel) return;
  json.attribute("threadgroup_memory", function.staticThreadgroupMemory);
  json.attribute("threadgroup_indices", function.threadgroupMemoryIndices);
  if (function.maxThreadsPerThreadgroup) json.attribute("max_threads", function.maxThreadsPerThreadgroup);
}

}  // namespace

std::string reflectAsJson(const Library& library) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  OStream json(stream, 2);
  json.object([&] { list(json, "functions", library.functions, describe); });
  return text + "\n";
}

}  // namespace gnomon::msl
