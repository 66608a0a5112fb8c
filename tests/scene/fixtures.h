#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "gnomon/staging.h"
#include "support/files.h"

namespace gnomon::testing {

inline const std::filesystem::path kModels = ASSIMP_TEST_MODELS;

template <class Value>
std::string bytesOf(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Builds a GLB. Views and accessors are numbered in the order of their adding, from a triangle's positions at 0.
class Glb {
 public:
  Glb() { floats({0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3"); }

  Glb& view(const std::string& bytes, const std::string& more = "") {
    views_ += fmt::format(R"(,{{"buffer":0,"byteOffset":{},"byteLength":{}{}}})", binary_.size(), bytes.size(), more);
    binary_ += bytes + std::string(-bytes.size() % 4, '\0');
    ++viewCount_;
    return *this;
  }

  Glb& accessor(const std::string& members) {
    accessors_ += ",{" + members + "}";
    return *this;
  }

  template <class Value>
  Glb& data(const std::vector<Value>& values, int component, const std::string& type, const std::string& more = "") {
    const size_t width = type == "SCALAR" ? 1 : (type == "MAT4" ? 16 : type.back() - '0');
    accessor(fmt::format(R"("bufferView":{},"componentType":{},"type":"{}","count":{}{})", viewCount_, component, type,
                         values.size() / width, more));
    return view(bytesOf(values));
  }

  Glb& floats(const std::vector<float>& values, const std::string& type = "SCALAR") { return data(values, 5126, type); }

  size_t binarySize() const { return binary_.size(); }

  std::string file(const std::string& members) const {
    std::string json = fmt::format(
        R"({{"asset":{{"version":"2.0"}},"buffers":[{{"byteLength":{}}}],"bufferViews":[{}],"accessors":[{}],{}}})",
        binary_.size(), views_.substr(1), accessors_.substr(1), members);
    json.append(-json.size() % 4, ' ');
    const auto word = [](size_t value) { return bytesOf<uint32_t>({static_cast<uint32_t>(value)}); };
    return "glTF" + word(2) + word(28 + json.size() + binary_.size()) + word(json.size()) + "JSON" + json +
           word(binary_.size()) + std::string("BIN\0", 4) + binary_;
  }

 private:
  std::string binary_, views_, accessors_;
  int viewCount_ = 0;
};

inline const std::string kTriangleMesh = R"("meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],)";

// One node with one primitive that has these members.
inline std::string onePrimitive(const std::string& members) {
  return R"("nodes":[{"mesh":0}],"meshes":[{"primitives":[{)" + members + "}]}]";
}

// A triangle whose one material has a base colour texture.
inline std::string texturedBy(const std::string& uri) {
  return Glb().file(
      onePrimitive(R"("attributes":{"POSITION":0},"material":0)") +
      R"(,"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}],"textures":[{"source":0}],"images":[{"uri":")" +
      uri + "\"}]");
}

inline Vector worldPosition(const Scene& scene, size_t instance, size_t vertex) {
  const Matrix& m = scene.instances.at(instance).transform;
  const Float3& p = scene.meshes[scene.instances[instance].mesh].positions.at(vertex);
  Vector result{};
  for (size_t c = 0; c < 3; ++c) result[c] = m[c] * p[0] + m[4 + c] * p[1] + m[8 + c] * p[2] + m[12 + c];
  return result;
}

template <class Number, size_t N>
::testing::AssertionResult near(const std::array<Number, N>& actual, const std::array<double, N>& expected,
                                double tolerance = 1e-5) {
  for (size_t i = 0; i < N; ++i) {
    if (!(std::abs(actual[i] - expected[i]) <= tolerance))
      return ::testing::AssertionFailure() << ::testing::PrintToString(actual);
  }
  return ::testing::AssertionSuccess();
}

template <class Work>
::testing::AssertionResult failsWith(const std::string& cause, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (message.contains(cause) && !message.contains('\n')) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "expected '" << cause << "' in: " << message;
  }
  return ::testing::AssertionFailure() << "no error, but expected: " << cause;
}

class FileTest : public ::testing::Test {
 protected:
  std::filesystem::path put(const std::string& name, const std::string& contents = "") {
    std::filesystem::create_directories((folder / name).parent_path());
    writeText(folder / name, contents);
    return folder / name;
  }

  void putTexel(const std::string& name, std::vector<uint8_t> rgba) {
    writeImage(put(name), {1, 1, 4, std::move(rgba)});
  }

  Scene load(const std::string& contents, const std::string& name = "scene.glb") {
    warnings.clear();
    return loadScene(put(name, contents), options);
  }

  ::testing::AssertionResult refuses(const std::string& contents, const std::string& cause,
                                     const std::string& name = "scene.glb") {
    return failsWith(cause, [&] { load(contents, name); });
  }

  ScratchFolder folder;
  std::string warnings;
  LoadOptions options{.warn = [this](const std::string& message) { warnings += message; }};
};

}  // namespace gnomon::testing
