// Typed access to JSON, with errors that say where: "meshes[2].primitives[0].mode must be a whole number".
#pragma once

#include <array>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gnomon::gltf {

struct JsonValue;

// A value, or the absence of one. It is valid while its JsonDocument lives.
class Json {
 public:
  explicit operator bool() const { return value_ != nullptr; }

  // A member of an absent object is absent, and an absent array is empty.
  Json operator[](const char* key) const;
  Json extension(const char* name) const { return (*this)["extensions"][name]; }
  size_t size() const;
  Json at(size_t index) const;
  std::vector<Json> items() const;

  bool isNumber() const;

  // With no fallback, these require a value.
  double number() const;
  double number(double fallback) const { return *this ? number() : fallback; }
  uint64_t whole() const;
  uint64_t whole(uint64_t fallback) const { return *this ? whole() : fallback; }
  std::string_view text() const;
  std::string_view text(std::string_view fallback) const { return *this ? text() : fallback; }
  bool flag() const;  // False if absent.

  template <class Number, size_t N>
  std::array<Number, N> numbers(std::array<Number, N> fallback) const {
    if (*this && size() != N) fail("must have " + std::to_string(N) + " numbers");
    for (size_t i = 0; *this && i < N; ++i) fallback[i] = static_cast<Number>(at(i).number());
    return fallback;
  }

  // This value as an index into an array, and the item that it picks.
  uint32_t indexInto(const Json& array) const;
  Json pick(const Json& array) const { return array.at(indexInto(array)); }

  // The position of this text among `names`.
  size_t choice(std::initializer_list<std::string_view> names) const;

  std::string path() const;
  [[noreturn]] void fail(std::string_view complaint) const;

 private:
  friend class JsonDocument;
  explicit Json(const JsonValue* root) : root_(root), value_(root), nearest_(root) {}
  Json child(const JsonValue& value) const;
  const JsonValue& as(int kind) const;

  const JsonValue* root_;
  const JsonValue* value_;
  const JsonValue* nearest_;  // The value, or else the object that lacks missingKey_.
  const char* missingKey_ = nullptr;
};

class JsonDocument {
 public:
  explicit JsonDocument(std::string_view text);
  Json root() const { return Json(root_); }

 private:
  std::pmr::monotonic_buffer_resource storage_;
  const JsonValue* root_ = nullptr;
};

}  // namespace gnomon::gltf
