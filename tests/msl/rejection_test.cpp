// What Metal rejects, what Gnomon lacks, and what the messages say.
#include <gtest/gtest.h>

#include "msl/compile.h"

namespace gnomon::testing {
namespace {

struct Case {
  std::string source;
  std::string message;
};

void expectRejected(const Case& mistake) {
  const Outcome outcome = tryCompiling(mistake.source);
  EXPECT_EQ(outcome.code, 1) << mistake.source;
  EXPECT_TRUE(outcome.output.empty()) << mistake.source;
  EXPECT_NE(outcome.errors.find("a.metal:"), std::string::npos) << outcome.errors;
  // The quoted source line must not be what matches.
  const size_t found = outcome.errors.find(mistake.message);
  ASSERT_NE(found, std::string::npos) << mistake.source << "\n" << outcome.errors;
  const size_t lineStart = outcome.errors.rfind('\n', found) + 1;
  EXPECT_NE(outcome.errors[lineStart], ' ') << outcome.errors;
}

std::string inKernel(const std::string& statement) {
  return "struct S { float3 v; float a[2]; float m() { return 1; } }; void g(thread float& x); void h(device float& x);"
         "void pair(thread float2& x); kernel void f(constant S& c, device S* d, texture2d<float> t, depth2d<float> "
         "map,"
         "texture2d<float, access::write> out, sampler s, device atomic_uint* n) { S l; float3 x; float2 w; " +
         statement + " }";
}

TEST(Rejection, OfStatements) {
  EXPECT_NO_THROW(compile(inKernel("")));
  const Case cases[] = {
      {"c.v.xy = 1;", "cannot be written"},
      {"c.v = 1;", "cannot be written"},
      {"c.a[0] = 1;", "cannot assign"},
      {"x.xx = 1;", "repeats a component"},
      {"x.xyx.xy += 1;", "repeats a component"},
      {"w.z = 1;", "exceeds type 'float2'"},
      {"w = x.xg;", "illegal vector component name 'xg'"},
      {"x.xy = float3(1);", "no viable overloaded '='"},
      {"pair(x.xy);", "cannot bind to a swizzle"},
      {"thread float2& r = x.xy;", "cannot bind to a swizzle"},
      {"thread float2* p = &x.xy;", "a swizzle has no address"},
      {"g(d->a[0]);", "this is in the device address space"},
      {"h(l.a[0]);", "no matching function"},
      {"d->m();", "this is in the device address space"},
      {"thread float* p = d->a;", "this is in the device address space"},
      {"auto p = (thread float*)d;", "this is in the device address space"},
      {"float* p = l.a;", "a pointer must have an address space"},
      {"float& r = l.a[0];", "a reference must have an address space"},
      {"float3 z = int3(1);", "no viable conversion from 'int3' to 'float3'"},
      {"float4 z = float4(1, 2, 3);", "needs 4 components, and is given 3"},
      {"float3 z = float3(1, 2);", "needs 3 components, and is given 2"},
      {"float2x2 m = float2x2(1, 2, 3);", "no matching constructor"},
      {"float2x2 m(1); w = m[2];", "no column 2"},
      {"float4 z = as_type<float4>(half4(1));", "two types of one size"},
      {"x = x > 0 ? 1 : 2;", "value of type 'bool3' is not"},
      {"double z = 1;", "'double' is not supported"},
      {"long long z = 1;", "'long long' is not supported"},
      {"goto end; end:;", "'goto' is not supported"},
      {"static int z = 0;", "must be constant"},
      {"threadgroup int z = 0;", "cannot have an initialiser"},
      {"t.write(1, uint2(0));", "can be written"},
      {"out.read(uint2(0));", "cannot be read"},
      {"out.sample(s, w);", "can be sampled"},
      {"atomic_store_explicit(n, 1, memory_order_seq_cst);", "only memory_order_relaxed"},
      {"d->v.x = dfdx(w.x);", "only be used in a fragment function"},
      {"discard_fragment();", "only be used in a fragment function"},
      {"g(l.a[0]);", "no file of the library defines 'g'"},
  };
  for (const Case& mistake : cases) expectRejected({inKernel(mistake.source), mistake.message});
}

TEST(Rejection, OfDeclarations) {
  const Case cases[] = {
      {"struct V { float4 p; }; vertex V f() { return {}; }", "needs a float4 member with [[position]]"},
      {"struct V { float3 p [[position]]; }; vertex V f() { return {}; }", "which needs float4"},
      {"struct V { float4 p [[position]], q [[position]]; }; vertex V f() { return {}; }", "'p' already has it"},
      {"struct V { float4 p [[position]]; float2x2 m; }; vertex V f() { return {}; }", "cannot pass between stages"},
      {"struct I { float4 p; }; vertex float4 f(I i [[stage_in]]) { return i.p; }", "needs an [[attribute(n)]]"},
      {"struct I { float a [[attribute(0)]], b [[attribute(0)]]; }; vertex void f(I i [[stage_in]]) {}",
       "'a' already has it"},
      {"struct O { half4 a [[color(1)]], b [[color(1)]]; }; fragment O f() { return {}; }", "'a' already has it"},
      {"struct O { float d [[depth(some)]]; }; fragment O f() { return {}; }", "any, greater or less"},
      {"kernel void f(device int* a [[buffer(2)]], constant int& b [[buffer(2)]]) {}", "'a' already has it"},
      {"kernel void f(array<texture2d<float>, 3> a [[texture(0)]], texture2d<float> b [[texture(2)]]) {}",
       "'a' already has it"},
      {"kernel void f(device int* a [[buffer(31)]]) {}", "must be from 0 to 30"},
      {"kernel void f(device int* a [[texture(0)]]) {}", "not valid for [[texture]]"},
      {"kernel void f(thread int* a [[buffer(0)]]) {}", "device or constant address space"},
      {"kernel void f(int a [[buffer(0)]]) {}", "must be a pointer"},
      {"kernel void f(uint v [[vertex_id]]) {}", "not valid on an argument of a kernel function"},
      {"kernel void f(int i [[thread_position_in_grid]]) {}", "which needs uint"},
      {"kernel void f(device int* a [[buffer]]) {}", "needs an argument"},
      {"kernel void f(uint2 a [[thread_position_in_grid]], uint b [[threads_per_grid]]) {}", "as many components"},
      {"kernel int f() { return 0; }", "must return void"},
      {"kernel void f() {} kernel void f(device int* a) {}", "already has a function named 'f'"},
      {"fragment float4 f() { threadgroup float t; t = 1; return t; }", "only a kernel can have threadgroup memory"},
      {"float scale = 2;", "must be in the constant address space"},
      {"constant int a [[function_constant(0)]]; constant int b [[function_constant(0)]];", "'a' already has"},
      {"constant float2x2 a [[function_constant(0)]];", "a scalar or a vector"},
      {"struct B { virtual void f(); };", "'virtual' is not supported"},
      {"int main() { return 0; }", "cannot be named 'main'"},
  };
  for (const Case& mistake : cases) expectRejected(mistake);
}

TEST(Rejection, NamesMissingFeatures) {
  const Case cases[] = {
      {"[[patch(quad, 4)]] vertex float4 f() { return 0; }", "support tessellation"},
      {"struct P { patch_control_point<int> points; };", "support tessellation"},
      {"[[mesh]] void f() {}", "support mesh shaders"},
      {"kernel void f(raytracing::instance_acceleration_structure scene) {}", "support ray tracing"},
      {"using namespace raytracing; kernel void f() { ray r; }", "support ray tracing"},
      {"struct T { half4 c; }; kernel void f(imageblock<T> block) {}", "support imageblocks"},
      {"fragment half4 f(half4 old [[color(0)]]) { return old; }", "support programmable blending"},
      {"fragment void f(device int* a [[raster_order_group(0)]]) { ++*a; }", "support raster order groups"},

      {"constant sampler s [[sampler(0)]];", "support [[sampler]] at program scope"},
      {"int g(int n) { return n ? g(n - 1) + g(n / 2) : 1; } kernel void f(device int* a) { *a = g(*a); }",
       "support recursion"},
      {"kernel void f(visible_function_table<int()> table) {}", "support function tables"},
      {"struct [[gnu::packed]] P { char c; int i; }; kernel void f(device P* p) {}", "support packed structs"},
  };
  for (const Case& mistake : cases) expectRejected(mistake);
  EXPECT_NO_THROW(compile("struct ray { float3 origin; }; kernel void f(device ray* mesh) { mesh->origin = 0; }"));
}

TEST(Rejection, SaysWhatToWrite) {
  const std::string flags = "-fdiagnostics-parseable-fixits";
  const Outcome sampler = tryCompiling("\nvoid f(sampler_comparison s) {}", flags);
  EXPECT_NE(sampler.errors.find("a.metal:2:8: error: Metal has no 'sampler_comparison'; did you mean 'sampler'?"),
            std::string::npos)
      << sampler.errors;
  EXPECT_NE(sampler.errors.find(R"(fix-it:"a.metal":{2:8-2:26}:"sampler")"), std::string::npos) << sampler.errors;

  const Outcome depth = tryCompiling("float f(depth2d<float> map, sampler s) {\nreturn map.sample(s, 0.5).r; }", flags);
  EXPECT_NE(depth.errors.find("a.metal:2:27: error: a depth texture returns a scalar"), std::string::npos)
      << depth.errors;
  EXPECT_NE(depth.errors.find(R"(fix-it:"a.metal":{2:26-2:28}:"")"), std::string::npos) << depth.errors;
}

TEST(Rejection, OfInputsPastTheLimits) {
  std::string doubling = "void f0(device int* a) { ++*a; }";
  std::string macros = "\n#define M0 ; ; ; ; ; ; ; ; ; ; ; ; ; ; ; ;\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string own = std::to_string(level);
    const std::string below = std::to_string(level - 1);
    doubling.append("void f")
        .append(own)
        .append("(device int* a) { f")
        .append(below)
        .append("(a); f")
        .append(below)
        .append("(a); }");
    macros.append("#define M").append(own).append(" M").append(below).append(" M").append(below).append("\n");
  }
  expectRejected({doubling + "\nkernel void f(device int* a) { f40(a); }", "once"});
  std::string ladder;
  for (int step = 0; step < 1100; ++step) ladder += "if (*a == " + std::to_string(step) + ") ++a[1]; else\n";
  expectRejected({"kernel void f(device int* a) {" + ladder + "; }", "1,000 deep"});
  expectRejected({macros + "M40", "tokens"});
  expectRejected({"kernel void f(device int* a) { int big[100000000]; big[*a] = 1; }", "the limit is"});
  expectRejected({"int x = " + std::string(5000, '(') + "1" + std::string(5000, ')') + ";", "nesting"});
}

}  // namespace
}  // namespace gnomon::testing
