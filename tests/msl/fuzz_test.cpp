// Seeded mutations of good input. They find most under the sanitizers, and GNOMON_FUZZ_ROUNDS makes them run longer.
#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "metallib/format.h"
#include "msl/compile.h"
#include "msl/front/rewriter.h"

namespace gnomon::testing {
namespace {

size_t rounds(size_t usual) {
  const char* factor = std::getenv("GNOMON_FUZZ_ROUNDS");
  return usual * (factor ? std::stoul(factor) : 1);
}

std::string rewritten(const std::vector<std::string_view>& tokens) {
  std::string text;
  for (const auto& piece : msl::rewrite(tokens).tokens)
    text.append(piece.text.empty() ? tokens.at(piece.origin) : piece.text).append(" ");
  return text;
}

TEST(Rewriter, GivesLiteralsTheirMetalTypes) {
  EXPECT_EQ(rewritten({"1.", "2e3", ".5h", "3h", "0x1p4", "0x1e", "1.0F", "7u"}),
            "1.f 2e3f .5f16 3.f16 0x1p4f 0x1e 1.0F 7u ");
}

TEST(Rewriter, LeavesMembersAndPlainCodeAlone) {
  EXPECT_EQ(rewritten({"a", ".", "device", "+", "vertex", "[", "b", "[", "0", "]", "]"}),
            "a . device + vertex [ b [ 0 ] ] ");
}

TEST(Fuzz, Rewriter) {
  const std::vector<std::string_view> vocabulary = {
      "[",      "[",        "[",     "]",      "]",        "]",    "(",      ")",    ",",    ";",     "{",     "}",
      "::",     "->",       ".",     "=",      ":",        "",     "buffer", "user", "flat", "patch", "other", "device",
      "thread", "constant", "const", "kernel", "coherent", "long", "1.0",    "2h",   "0x",   "x"};
  std::mt19937 random(1);
  for (size_t round = 0; round < rounds(20000); ++round) {
    std::vector<std::string_view> tokens(random() % 16);
    for (std::string_view& token : tokens) token = vocabulary[random() % vocabulary.size()];
    if (round % 2 && tokens.size() > 5) {
      tokens[0] = tokens[1] = "[";
      std::fill_n(tokens.begin() + 2 + random() % (tokens.size() - 3), 2, "]");
    }
    const msl::Rewritten result = msl::rewrite(tokens);
    ASSERT_LE(result.tokens.size(), 20 * tokens.size());
    for (const auto* pieces : {&result.tokens, &result.errors}) {
      for (const auto& piece : *pieces) ASSERT_LT(piece.origin, tokens.size());
    }
  }
}

std::string refusalOf(const std::vector<std::byte>& bytes) {
  try {
    metallib::deserialise(bytes);
    return "";
  } catch (const metallib::FormatError& error) {
    return error.what();
  }
}

// With little code, so that mutations land in the reflection.
std::vector<std::byte> smallLibrary() {
  metallib::Library library = loadLibrary(TEST_LIBRARY);
  for (metallib::Function& function : library.functions) function.spirv.resize(5);
  return metallib::serialise(library);
}

TEST(Reader, SaysWhatIsWrong) {
  const std::vector<std::byte> good = smallLibrary();
  EXPECT_EQ(metallib::serialise(metallib::deserialise(good)), good);
  for (size_t size = 0; size < good.size(); size += 1 + size / 16) {
    EXPECT_NE(refusalOf({good.begin(), good.begin() + size}).find("truncated"), std::string::npos) << size;
  }
  const auto changed = [&](size_t offset, std::string_view text) {
    std::vector<std::byte> bytes = good;
    std::memcpy(&bytes[offset], text.data(), text.size());
    return refusalOf(bytes);
  };
  EXPECT_NE(changed(0, "MTLB").find("Apple's tools"), std::string::npos);
  EXPECT_NE(changed(0, "\x7f").find("not a Metal library"), std::string::npos);
  EXPECT_NE(changed(offsetof(metallib::FileHeader, version), "\x7f").find("a newer release"), std::string::npos);
  EXPECT_NE(changed(100, "junk").find("checksum"), std::string::npos);
}

TEST(Fuzz, Reader) {
  const std::vector<std::byte> good = smallLibrary();
  std::mt19937 random(1);
  size_t accepted = 0;
  for (size_t round = 0; round < rounds(3000); ++round) {
    std::vector<std::byte> bytes = good;
    const auto body = std::span(bytes).subspan(sizeof(metallib::FileHeader));
    for (size_t left = 1 + random() % 3; left > 0; --left)
      body[random() % body.size()] = static_cast<std::byte>(random() >> random() % 32);
    const uint64_t checksum = metallib::checksumOf(body);
    std::memcpy(&bytes[offsetof(metallib::FileHeader, checksum)], &checksum, sizeof checksum);
    if (!refusalOf(bytes).empty()) continue;
    ++accepted;
    for (const metallib::Function& function : metallib::deserialise(bytes).functions) {
      for (const metallib::Binding& binding : function.bindings)
        ASSERT_LT(binding.index, metallib::indexLimit(binding.kind));
      metallib::specialisationWords(function, {{0, {}}, {1, {}}});
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, rounds(3000));
}

// Swaps words of a shader for others of it. What still compiles must be valid.
TEST(Fuzz, Compiler) {
  const auto isWordPart = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; };
  std::mt19937 random(1);
  for (const char* name : {"/language.metal", "/stages.metal", "/textures.metal"}) {
    const std::string good = readText(SHADERS + std::string(name));
    std::vector<std::pair<size_t, size_t>> words;
    for (size_t first = 0, end = 0; first < good.size(); first = end + 1) {
      end = std::find_if_not(good.begin() + first, good.end(), isWordPart) - good.begin();
      if (end > first) words.emplace_back(first, end - first);
    }
    for (size_t round = 0; round < rounds(15); ++round) {
      const size_t index = random() % words.size();
      const auto [first, length] = words[index];
      const auto [other, otherLength] = words[(index + words.size() - 20 + random() % 40) % words.size()];
      const std::string source = std::string(good).replace(first, length, good, other, otherLength);
      SCOPED_TRACE(source.substr(source.rfind('\n', first) + 1, 160));
      const Outcome outcome = tryCompiling(source, "-DSCALE=2");
      EXPECT_TRUE(outcome.code == 0 || outcome.code == 1) << outcome.code << outcome.errors;
      if (outcome.code != 0) continue;
      for (const auto& function : metallib::deserialise(std::as_bytes(std::span(outcome.output))).functions) {
        EXPECT_EQ(complaintsAbout(function), "");
      }
    }
  }
}

}  // namespace
}  // namespace gnomon::testing
