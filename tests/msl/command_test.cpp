// The command line, as build scripts use it.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "msl/compile.h"

namespace gnomon::testing {
namespace {

constexpr const char* kCaller =
    "#include <shared.h>\nkernel void first(device float* a) { *a = twice(*a) * FACTOR + kOffset; }\n";
constexpr const char* kCallee =
    "#import \"my headers/shared.h\"\nconstant float kOffset = 4;\nfloat twice(float x) { return 2 * x; }\n"
    "kernel void second(device float* a) { *a = 1; }\n";

class Command : public ::testing::Test {
 protected:
  Command() {
    project.add("a.metal", kCaller);
    project.add("b.metal", kCallee);
    project.add("my headers/shared.h", "float twice(float x);\nextern constant float kOffset;\n");
  }

  std::string succeed(const std::string& arguments) const {
    const Outcome outcome = project.run("-I 'my headers' -DFACTOR=7 " + arguments);
    EXPECT_EQ(outcome.code, 0) << outcome.errors;
    EXPECT_EQ(outcome.errors, "");
    return outcome.output;
  }

  void expectFailure(const std::string& arguments, int code, const std::string& message) const {
    const Outcome outcome = project.run(arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_NE(outcome.errors.find(message), std::string::npos) << outcome.errors;
  }

  Project project;
};

TEST_F(Command, LinksFilesIntoOneLibrary) {
  succeed("a.metal b.metal --emit-spirv spv");
  const metallib::Library library = project.load();
  ASSERT_EQ(library.functions.size(), 2);
  const std::string code = disassemble(library.functions[0]);
  for (const char* constant : {"%float_2", "%float_7", "%float_4"})
    EXPECT_NE(code.find(constant), std::string::npos) << code;
  EXPECT_EQ(readText(project / "spv/second.spv").size(), library.functions[1].spirv.size() * 4);
}

TEST_F(Command, CompilesInStepsToTheSameLibrary) {
  for (const std::string mode : {"-ffast-math", "-fno-fast-math"}) {
    const std::string atOnce = succeed("a.metal b.metal -o - " + mode);
    succeed("-c a.metal b.metal " + mode);
    EXPECT_EQ(project.run("a.air b.air -o -").output, atOnce);
  }
}

TEST_F(Command, MergesLibraries) {
  project.add("c.metal", "kernel void third() {}");
  succeed("b.metal -o b.metallib");
  succeed("b.metallib c.metal");
  EXPECT_EQ(project.load().functions.size(), 2);
  expectFailure("b.metallib b.metal", 1, "two inputs have a function named 'second'");
  project.add("apple.metallib", "MTLB" + std::string(100, '\1'));
  expectFailure("apple.metallib", 1, "built by Apple's tools");
}

TEST_F(Command, ReportsErrorsInTheFileThatHasThem) {
  project.add("b.metal",
              "constant float kOffset = 4;\nextern constant float kOffset;\nfloat twice(float x) {\n  return "
              "metal::dfdx(x);\n}");
  project.add("a.metal", "float twice(float);\nkernel void first(device float* a) { *a = twice(*a); }");
  expectFailure("a.metal b.metal", 1, "b.metal:4:10: error: 'dfdx'");
  project.add("c.metal", "float twice(float x) { return x; }");
  expectFailure("b.metal c.metal", 1, "c.metal:1:7: error: another file also defines 'twice'");
}

TEST_F(Command, WritesDependencies) {
  succeed("-c a.metal -MD");
  EXPECT_EQ(readText(project / "a.d"), "a.air: \\\n  a.metal \\\n  my\\ headers/shared.h\n");
  succeed("a.metal b.metal -MF all.d -MT all");
  const std::string text = readText(project / "all.d");
  EXPECT_TRUE(text.starts_with("all:"));
  EXPECT_NE(text.find("b.metal"), std::string::npos);
}

TEST_F(Command, PrefersItsOwnSimdHeaderToTheHosts) {
  project.add("c.metal", "#include <simd/simd.h>\nconstant simd_float2 k = 1;");
  succeed("-fsyntax-only -I '" SHADERS "/../../../include' c.metal");
}

TEST_F(Command, ChecksAndPreprocessesWithoutALibrary) {
  succeed("-fsyntax-only a.metal");
  EXPECT_NE(succeed("-E a.metal").find("twice(*a) * 7"), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(project / "default.metallib"));
  project.add("bad.metal", "kernel void f(device float* a) { *a = metal::dfdx(*a); }");
  expectFailure("-fsyntax-only bad.metal", 1, "only be used in a fragment function");
}

TEST_F(Command, ReflectsAsJson) {
  project.add("c.metal", R"(constant bool lit [[function_constant(4)]];
    struct Light { float3 colour; float range; };
    [[host_name("say \"hi\"")]] fragment half4 f(constant Light& light [[buffer(2), function_constant(lit)]]) {
      return light.range;
    })");
  const auto function = nlohmann::json::parse(succeed("c.metal --reflect -")).at("functions").at(0);
  EXPECT_EQ(function, nlohmann::json::parse(R"({"name": "say \"hi\"", "stage": "fragment", "inputs": [],
    "arguments": [{"name": "light", "kind": "buffer", "index": 2, "count": 1, "used": true, "written": false,
                   "optional": true, "type": "Light", "size": 32, "alignment": 16}],
    "outputs": [{"name": "f", "location": 0, "type": "half4", "optional": false}],
    "constants": [{"name": "lit", "index": 4, "type": "bool", "required": true}]})"));
}

TEST_F(Command, FollowsWarningFlagsAndTheStandard) {
  project.add("c.metal", "kernel void f() { int unused; }\nstatic_assert(__METAL_VERSION__ == VERSION);");
  succeed("c.metal -DVERSION=310 -Werror");
  succeed(
      "c.metal -DVERSION=240 -std=macos-metal2.4 -O2 -gline-tables-only -frecord-sources -target air64-apple-macos13");
  expectFailure("c.metal -DVERSION=310 -Wall", 0, "warning: unused variable");
  expectFailure("c.metal -DVERSION=310 -Wall -Werror", 1, "error: unused variable");
}

TEST_F(Command, ReadsFilesAsEditorsSaveThem) {
  const std::string plain = "#define TWO \\\n  2\n// caf\xc3\xa9\nkernel void f(device int* a) {\n  *a = TWO;\n}";
  std::string windows = "\xef\xbb\xbf";
  for (const char c : plain) windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  project.add("plain.metal", plain);
  project.add("Caf\xc3\xa9 $1.METAL", windows);
  const std::string expected = succeed("plain.metal -o -");
  EXPECT_EQ(succeed("'Caf\xc3\xa9 $1.METAL' -o -"), expected);
  EXPECT_EQ(succeed("- -o - <plain.metal"), expected);
}

TEST_F(Command, FailsCleanly) {
  project.add("default.metallib", "old");
  expectFailure("a.metal", 1, "'shared.h' file not found");
  EXPECT_EQ(readText(project / "default.metallib"), "old");
  expectFailure("missing.metal", 1, "cannot read 'missing.metal'");
  expectFailure("'my headers'", 1, "cannot read 'my headers'");
  expectFailure("b.metal -o nowhere/a.metallib", 1, "cannot write 'nowhere/a.metallib'");
  expectFailure("b.metal -o - >/dev/full", 1, "No space left");
  expectFailure("b.metal -o b.metal", 2, "is also an input");
  expectFailure("", 2, "no input files");
  expectFailure("a.metal --frobnicate", 2, "unknown option '--frobnicate'");
  expectFailure("a.metal -o", 2, "needs a value");
  expectFailure("a.metal -std=c++20", 2, "unknown language standard");
  EXPECT_NE(succeed("--help").find("--emit-spirv"), std::string::npos);
}

}  // namespace
}  // namespace gnomon::testing
