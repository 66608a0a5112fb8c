// The reflection and the shape of the code. tests/msl_device checks the values that the code computes.
#include <gtest/gtest.h>

#include "msl/compile.h"

namespace gnomon::testing {
namespace {

using metallib::Binding;

metallib::Function compileOne(const std::string& source, const std::string& flags = "") {
  return compile(source, flags).functions.at(0);
}

size_t count(const metallib::Function& function, const std::string& text) {
  const std::string code = disassemble(function);
  size_t found = 0;
  for (size_t at = code.find(text); at != std::string::npos; at = code.find(text, at + 1)) ++found;
  return found;
}

TEST(Output, IsValidForTheWholeLanguage) {
  const metallib::Library library = loadLibrary(TEST_LIBRARY);
  EXPECT_GE(library.functions.size(), 15);
  for (const metallib::Function& function : library.functions) EXPECT_EQ(complaintsAbout(function), "");
  EXPECT_NO_THROW(compile(readText(SHADERS "/language.metal"), "-DSCALE=1 -fno-fast-math"));
}

TEST(Reflection, GivesIndicesAndUse) {
  const auto bindings = compileOne(R"(
    struct Set { texture2d<half> unused; device float* out; };
    kernel void f(constant float4& uniform, Set set, constant float* table [[buffer(1)]], array<sampler, 2> samplers,
                  sampler last) { *set.out = uniform.x + *table; })")
                            .bindings;
  ASSERT_EQ(bindings.size(), 6);
  const std::tuple<std::string, Binding::Kind, uint32_t, bool, bool> expected[] = {
      {"uniform", Binding::Kind::UniformBuffer, 0, true, false},
      {"set.unused", Binding::Kind::SampledTexture, 0, false, false},
      {"set.out", Binding::Kind::StorageBuffer, 2, true, true},
      {"table", Binding::Kind::StorageBuffer, 1, true, false},
      {"samplers", Binding::Kind::Sampler, 0, false, false},
      {"last", Binding::Kind::Sampler, 2, false, false}};
  for (size_t i = 0; i < bindings.size(); ++i) {
    EXPECT_EQ(std::tie(bindings[i].name, bindings[i].kind, bindings[i].index, bindings[i].used, bindings[i].written),
              expected[i]);
  }
}

TEST(Reflection, GivesTheStateOfConstexprSamplers) {
  const auto bindings = compileOne(R"(
    constexpr sampler s(min_filter::linear, mip_filter::nearest, address::repeat, t_address::clamp_to_border,
                        border_color::opaque_white, compare_func::less_equal, max_anisotropy(8), lod_clamp(0.5, 3));
    fragment float f(depth2d<float> map) { return map.sample_compare(s, 0.5, 0.5); })")
                            .bindings;
  EXPECT_EQ(bindings.at(1).sampler, (metallib::SamplerState{1, 0, 1, {2, 5, 2}, 2, 3, 8, true, 0.5F, 3}));
}

TEST(Reflection, NumbersTheMembersOfArgumentBuffers) {
  const auto members = compileOne(R"(
    struct Material { float roughness; array<texture2d<float>, 2> maps [[id(4)]]; sampler filter; device int* counter [[id(9)]]; };
    kernel void f(constant Material& material) {})")
                           .bindings.at(0)
                           .members;
  std::vector<std::pair<uint32_t, uint32_t>> idsAndOffsets;
  idsAndOffsets.reserve(members.size());
  for (const metallib::ArgumentMember& member : members) idsAndOffsets.emplace_back(member.id, member.offset);
  EXPECT_EQ(idsAndOffsets, (decltype(idsAndOffsets){{0, 0}, {4, 8}, {5, 16}, {6, 24}, {9, 32}}));
}

TEST(Reflection, ConditionsFollowTheirExpressions) {
  const metallib::Function function = compileOne(R"(
    constant char grade [[function_constant(3)]];
    constant bool wanted = is_function_constant_defined(grade) ? uchar(grade - 1) / 2 > 100 || grade % 3 == 1 : true;
    kernel void f(device int* a [[function_constant(wanted)]]) {})");
  const metallib::Condition& condition = function.bindings.at(0).condition;
  EXPECT_TRUE(metallib::holds(condition, {}));
  EXPECT_FALSE(function.constants.at(0).required);
  for (int level = -128; level < 128; ++level) {
    const metallib::ConstantValues values = {{3, {static_cast<std::byte>(level)}}};
    EXPECT_EQ(metallib::holds(condition, values), static_cast<uint8_t>(level - 1) / 2 > 100 || level % 3 == 1) << level;
  }
}

TEST(Code, KeepsStructsAndCallsOutOfMemory) {
  const metallib::Function function = compileOne(R"(
    struct Box { float3 low, high; void grow(float by) { low -= by; high += by; } };
    Box grown(Box box, float by) { box.grow(by); return box; }
    kernel void f(device Box* boxes, constant float& by) { *boxes = grown(*boxes, by); })");
  EXPECT_EQ(count(function, "_ptr_Function"), 0);
  EXPECT_EQ(count(function, "OpLoad %v3uint"), 2);
  EXPECT_EQ(count(function, "OpStore"), 2);
}

TEST(Code, LoadsWideOnlyWhereAlignmentIsCertain) {
  const auto wideLoads = [](const std::string& type, const std::string& loop) {
    return count(compileOne("kernel void f(device " + type + "* p, device float4* out) { for (int i = 0; i < 9; ++i) " +
                            loop + " }"),
                 "OpLoad %v4uint");
  };
  EXPECT_EQ(wideLoads("float4", "out[i] = *p++;"), 1);
  EXPECT_EQ(wideLoads("float", "out[i] = *(device float4*)(p + i);"), 0);
}

TEST(Code, CopiesLargeArraysInLoops) {
  const metallib::Function function = compileOne(R"(
    struct Big { int count; float2 values[1000000]; };
    kernel void f(device Big* big) { int local[4000] = {1}; ++local[big->count]; big[1] = big[local[2]]; })");
  EXPECT_EQ(count(function, "OpLoopMerge"), 2);
  EXPECT_LT(function.spirv.size(), 2000);
}

TEST(Code, SelectsWhereBranchingCostsMore) {
  EXPECT_EQ(count(compileOne("fragment float f(float4 p [[position]]) { return p.x > 1 && p.y < 2 ? p.z * 2 : p.w; }"),
                  "OpBranch"),
            0);
  EXPECT_EQ(count(compileOne("fragment float f(float4 p [[position]], device float* a) { return p.x > 1 ? *a : 0; }"),
                  "OpBranchConditional"),
            1);
}

TEST(Code, ReturnsEarlyWithoutLoopsOrFlags) {
  const metallib::Function function = compileOne(R"(
    float g(float x) { if (x < 0) return 0; if (x > 9) return 1; return sqrt(x); }
    kernel void f(device float* a) { if (a[0] == 0) return; a[1] = g(a[0]); })");
  EXPECT_EQ(count(function, "OpLoopMerge"), 0);
  EXPECT_EQ(count(function, "_ptr_Function_bool"), 0);
}

TEST(Code, HonoursPragmas) {
  const auto withPragma = [](const std::string& pragma) {
    return compileOne("kernel void f(device float* a) {\n" + pragma +
                      "\nfor (int i = 0; i < 4; ++i) a[i] = a[i] * 3 + 1; }");
  };
  EXPECT_EQ(count(withPragma(""), "Unroll"), 0);
  EXPECT_EQ(count(withPragma("#pragma unroll"), " Unroll"), 1);
  EXPECT_EQ(count(withPragma("#pragma clang loop unroll(full)"), " Unroll"), 1);
  EXPECT_EQ(count(withPragma("#pragma nounroll"), "DontUnroll"), 1);
  EXPECT_EQ(count(withPragma(""), "NoContraction"), 0);
  EXPECT_EQ(count(withPragma("#pragma METAL fp contract(off)"), "NoContraction"), 2);
}

}  // namespace
}  // namespace gnomon::testing
