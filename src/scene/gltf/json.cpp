#include "scene/gltf/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "scene/geometry.h"

namespace gnomon::gltf {
namespace {

// Paths are searched for only when something fails, so reading a good file builds no strings.
bool findPath(const nlohmann::json& from, const nlohmann::json* wanted, int depthLeft, std::string& path) {
  if (&from == wanted) return true;
  if (depthLeft == 0 || !from.is_structured()) return false;
  size_t index = 0;
  for (auto item = from.begin(); item != from.end(); ++item, ++index) {
    if (!findPath(*item, wanted, depthLeft - 1, path)) continue;
    path.insert(0, from.is_array() ? fmt::format("[{}]", index) : "." + item.key());
    return true;
  }
  return false;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  if (text.size() > kMaxJsonValues) {
    const auto startsValue = [](char c) { return c == ',' || c == '[' || c == '{'; };
    Budget("JSON values", kMaxJsonValues).charge(std::ranges::count_if(text, startsValue));
  }
  try {
    root_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    std::string_view message = error.what();
    message = message.substr(message.find(' ') + 1);  // After the library's own code for it.
    throw Error("the JSON is malformed or truncated: " + printable(message.substr(0, message.find("; last read"))));
  }
}

Json Json::child(const nlohmann::json& value) const {
  Json result = *this;
  result.value_ = result.nearest_ = &value;
  return result;
}

Json Json::operator[](const char* key) const {
  if (value_ == nullptr) return *this;
  if (!value_->is_object()) failAsNot("an object");
  const auto found = value_->find(key);
  if (found != value_->end() && !found->is_null()) return child(*found);
  Json absent = *this;
  absent.value_ = nullptr;
  absent.missingKey_ = key;
  return absent;
}

size_t Json::size() const {
  if (value_ != nullptr && !value_->is_array()) failAsNot("an array");
  return value_ != nullptr ? value_->size() : 0;
}

Json Json::at(size_t index) const {
  if (index >= size()) fail(fmt::format("has no item {}", index));
  return child((*value_)[index]);
}

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  result.reserve(size());
  for (size_t i = 0; i < size(); ++i) result.push_back(at(i));
  return result;
}

bool Json::isNumber() const { return value_ != nullptr && value_->is_number(); }

double Json::number() const {
  if (!isNumber()) failAsNot("a number");
  return value_->get<double>();
}

uint64_t Json::whole() const {
  // Products of two of these with a small factor must not overflow.
  constexpr double kLargest = 0x1p48;
  const double value = number();
  if (value < 0 || value > kLargest || value != std::floor(value)) {
    fail(fmt::format("is {}, but must be a whole number from 0 to 2^48", value));
  }
  return static_cast<uint64_t>(value);
}

std::string_view Json::text() const {
  if (value_ == nullptr || !value_->is_string()) failAsNot("a string");
  return value_->get_ref<const std::string&>();
}

bool Json::flag() const {
  if (value_ != nullptr && !value_->is_boolean()) failAsNot("true or false");
  return value_ != nullptr && value_->get<bool>();
}

uint32_t Json::indexInto(const Json& array) const {
  const uint64_t index = whole();
  if (index >= array.size()) fail(fmt::format("is {}, out of range for {} {}", index, array.size(), array.path()));
  return index;
}

size_t Json::choice(std::initializer_list<std::string_view> names) const {
  const auto* found = std::ranges::find(names, text());
  if (found == names.end()) fail(fmt::format("is \"{}\", not one of {}", printable(text()), fmt::join(names, ", ")));
  return found - names.begin();
}

std::string Json::path() const {
  constexpr int kDeepestInGltf = 12;
  std::string path;
  findPath(*root_, nearest_, kDeepestInGltf, path);
  if (missingKey_ != nullptr) path += std::string(".") + missingKey_;
  return path.empty() ? "the JSON" : printable(path.substr(1));
}

void Json::fail(std::string_view complaint) const { throw Error(fmt::format("{} {}", path(), complaint)); }

void Json::failAsNot(const char* kind) const {
  fail(value_ != nullptr ? fmt::format("must be {}", kind) : "is missing");
}

}  // namespace gnomon::gltf
