#include "scene/gltf/json.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <cstring>

#include "scene/formats/text.h"
#include "scene/geometry.h"

namespace gnomon::gltf {

// A file can have millions of nodes, so values are small and share one arena.
struct JsonValue {
  enum Kind : uint8_t { kNull, kFlag, kNumber, kText, kArray, kObject };

  const char* key = nullptr;
  union {
    double number = 0;
    const char* text;
    const JsonValue* first;
  };
  uint32_t size = 0;
  Kind kind = kNull;

  std::span<const JsonValue> children() const {
    return kind >= kArray ? std::span(first, size) : std::span<const JsonValue>();
  }
};

namespace {

// Larger objects are sorted by key.
constexpr size_t kMaxUnsorted = 16;

bool keyBefore(const char* a, const char* b) { return std::strcmp(a, b) < 0; }

// Takes RapidJSON's events. Values wait on a stack until their array or object closes.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  explicit Builder(std::pmr::memory_resource& storage) : storage_(&storage) {}

  bool Null() { return push({}); }
  bool Bool(bool value) { return push({.number = value ? 1.0 : 0.0, .kind = JsonValue::kFlag}); }
  bool RawNumber(const char* text, uint32_t size, bool /*copy*/) {
    return push({.number = Words({text, size}).number(), .kind = JsonValue::kNumber});
  }
  bool String(const char* text, uint32_t size, bool /*copy*/) {
    return push({.text = text, .size = size, .kind = JsonValue::kText});
  }
  bool Key(const char* text, uint32_t /*size*/, bool /*copy*/) {
    key_ = text;
    return true;
  }
  bool StartArray() { return push({.kind = JsonValue::kArray}); }
  bool StartObject() { return push({.kind = JsonValue::kObject}); }
  bool EndArray(uint32_t count) {
    const JsonValue* first = store(count);
    stack_.back().first = first;
    stack_.back().size = count;
    return true;
  }
  bool EndObject(uint32_t count) {
    if (count > kMaxUnsorted) std::ranges::stable_sort(stack_.end() - count, stack_.end(), keyBefore, &JsonValue::key);
    return EndArray(count);
  }

  // Moves values from the top of the stack to the arena.
  const JsonValue* store(size_t count) {
    JsonValue* stored = storage_.allocate(count);
    std::uninitialized_copy(stack_.end() - count, stack_.end(), stored);
    stack_.resize(stack_.size() - count);
    return stored;
  }

 private:
  bool push(JsonValue value) {
    value.key = key_;
    stack_.push_back(value);
    return true;
  }

  std::pmr::polymorphic_allocator<JsonValue> storage_;
  std::vector<JsonValue> stack_;
  const char* key_ = nullptr;
};

// RapidJSON's own allocator would hand it a null pointer when memory runs out.
struct ThrowingAllocator : rapidjson::CrtAllocator {
  void* Realloc(void* memory, size_t size, size_t newSize) {
    void* grown = CrtAllocator::Realloc(memory, size, newSize);
    if (grown == nullptr && newSize > 0) throw std::bad_alloc();
    return grown;
  }
};

// Paths are searched for only when something fails, so reading a good file builds no strings.
bool findPath(const JsonValue& from, const JsonValue* wanted, int depthLeft, std::string& path) {
  if (&from == wanted) return true;
  if (depthLeft == 0) return false;
  for (const JsonValue& item : from.children()) {
    if (!findPath(item, wanted, depthLeft - 1, path)) continue;
    path.insert(
        0, from.kind == JsonValue::kArray ? fmt::format("[{}]", &item - from.first) : fmt::format(".{}", item.key));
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
  auto* copy = static_cast<char*>(storage_.allocate(text.size() + 1));
  prefault(copy, text.size());
  *std::ranges::copy(text, copy).out = '\0';

  using namespace rapidjson;
  InsituStringStream stream(copy);
  Builder builder(storage_);
  const ParseResult result =
      GenericReader<UTF8<>, UTF8<>, ThrowingAllocator>()
          .Parse<kParseInsituFlag | kParseIterativeFlag | kParseNumbersAsStringsFlag>(stream, builder);
  if (result.IsError()) {
    const size_t offset = std::min(result.Offset(), text.size());
    throw Error(fmt::format("the JSON is malformed or truncated at line {}, byte {}: {}",
                            lineNumber(text, text.data() + offset), offset, GetParseError_En(result.Code())));
  }
  root_ = builder.store(1);
}

Json Json::child(const JsonValue& value) const {
  Json result = *this;
  result.value_ = result.nearest_ = &value;
  return result;
}

const JsonValue& Json::as(int kind) const {
  constexpr std::array kNames{"null", "true or false", "a number", "a string", "an array", "an object"};
  if (value_ == nullptr) fail("is missing");
  if (value_->kind != kind) fail(fmt::format("must be {}", kNames[kind]));
  return *value_;
}

Json Json::operator[](const char* key) const {
  if (value_ == nullptr) return *this;
  std::span<const JsonValue> members = as(JsonValue::kObject).children();
  if (members.size() > kMaxUnsorted) members = std::ranges::equal_range(members, key, keyBefore, &JsonValue::key);
  for (const JsonValue& member : members) {
    if (member.key[0] != key[0] || std::strcmp(member.key, key) != 0) continue;
    if (member.kind != JsonValue::kNull) return child(member);
    break;
  }
  Json absent = *this;
  absent.value_ = nullptr;
  absent.missingKey_ = key;
  return absent;
}

size_t Json::size() const { return value_ != nullptr ? as(JsonValue::kArray).size : 0; }

Json Json::at(size_t index) const {
  if (index >= size()) fail(fmt::format("has no item {}", index));
  return child(value_->first[index]);
}

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  result.reserve(size());
  for (size_t i = 0; i < size(); ++i) result.push_back(at(i));
  return result;
}

bool Json::isNumber() const { return value_ != nullptr && value_->kind == JsonValue::kNumber; }

double Json::number() const { return as(JsonValue::kNumber).number; }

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
  const JsonValue& value = as(JsonValue::kText);
  return {value.text, value.size};
}

bool Json::flag() const { return value_ != nullptr && as(JsonValue::kFlag).number != 0; }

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

}  // namespace gnomon::gltf
