// The geometric, matrix and packing functions against GLM, and what MSL adds to C++ for vectors.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/packing.hpp>
#include <random>

#include "msl_device/evaluate.h"

namespace gnomon::testing {
namespace {

using Vector = glm::dvec4;

// A narrower vector is one whose last components are zero. Operands are from -2 to 2.
struct Function {
  std::string code;
  size_t width;
  std::function<Vector(Vector, Vector, Vector)> reference;
};
#define OF(...) \
  [=]([[maybe_unused]] Vector a, [[maybe_unused]] Vector b, [[maybe_unused]] Vector c) { return Vector(__VA_ARGS__); }

Vector toVector(const Lanes& lanes) { return {lanes[0], lanes[1], lanes[2], lanes[3]}; }

// Operands are multiples of 1/8, so that sums of products are exact and fall on the same side of zero everywhere.
void check(const ScalarType& type, const std::vector<Function>& functions, double tolerance) {
  std::mt19937 random(1);
  std::vector<Row> rows;
  for (const Function& function : functions) {
    for (auto& [a, b, c] : rows.emplace_back(function.code, function.width).operands) {
      for (Lanes* lanes : {&a, &b, &c}) {
        std::generate_n(lanes->begin(), function.width,
                        [&] { return (static_cast<int>(random() % 16) * 2 - 15) / 8.0; });
      }
    }
  }
  evaluate(type, rows);
  for (size_t n = 0; const Row& row : rows) {
    const Function& function = functions[n++];
    for (size_t i = 0; i < kSamples; ++i) {
      const auto& [a, b, c] = row.operands[i];
      const Vector expected = function.reference(toVector(a), toVector(b), toVector(c));
      Vector error = toVector(row.results[i]) - expected;
      for (auto k = static_cast<int>(row.width); k < 4; ++k) error[k] = 0;
      if (glm::length(error) <= tolerance * std::max(1.0, glm::length(expected))) continue;
      ADD_FAILURE() << fmt::format("{} on {} {} {} {} gives {}, not [{}, {}, {}, {}]", row.code, type.vector(row.width),
                                   a, b, c, row.results[i], expected.x, expected.y, expected.z, expected.w);
      break;
    }
  }
}

class Vectors : public ::testing::TestWithParam<ScalarType> {
 protected:
  static double tolerance() { return GetParam().bits == 16 ? 0.01 : 2e-6; }
};

TEST_P(Vectors, GeometricFunctions) {
  std::vector<Function> functions = {{"cross(a, b)", 3, OF(glm::cross(glm::dvec3(a), glm::dvec3(b)), 0)}};
  for (size_t width = 2; width <= 4; ++width) {
    functions.insert(functions.end(),
                     {{"dot(a, b)", width, OF(glm::dot(a, b))},
                      {"length(a)", width, OF(glm::length(a))},
                      {"length_squared(a)", width, OF(glm::dot(a, a))},
                      {"distance(a, b)", width, OF(glm::distance(a, b))},
                      {"distance_squared(a, b)", width, OF(glm::dot(a - b, a - b))},
                      {"normalize(a)", width, OF(glm::normalize(a))},
                      {"precise::normalize(a) * fast::length(b)", width, OF(glm::normalize(a) * glm::length(b))},
                      {"faceforward(a, b, c)", width, OF(glm::faceforward(a, b, c))},
                      {"reflect(a, normalize(b))", width, OF(glm::reflect(a, glm::normalize(b)))},
                      {"refract(a / S(2), b / S(2), c.x)", width, OF(glm::refract(a / 2.0, b / 2.0, c.x))}});
  }
  check(GetParam(), functions, tolerance());
}

// The matrix with the first rows of the first columns of (a, b, c, a mixture of them), and zeros elsewhere.
glm::dmat4 matrixOf(Vector a, Vector b, Vector c, int columns, int rows) {
  glm::dmat4 matrix(a, b, c, Vector(b.w, a.z, c.y, b.x));
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] *= i / 4 < columns && i % 4 < rows;
  return matrix;
}

std::string matrixText(int columns, int rows) {
  std::vector<std::string> parts = {"a", "b", "c", "T(b.w, a.z, c.y, b.x)"};
  parts.resize(columns);
  for (std::string& part : parts) part += "." + std::string("xyzw", rows);
  return fmt::format("matrix<S, {}, {}>({})", columns, rows, fmt::join(parts, ", "));
}

TEST_P(Vectors, MatricesOfEveryShape) {
  std::vector<Function> functions;
  for (int shape = 0; shape < 9; ++shape) {
    const int columns = 2 + shape / 3;
    const int rows = 2 + shape % 3;
    const int other = 2 + (shape / 3 + shape) % 3;
    const auto add = [&](const std::string& code, int width, const auto& reference) {
      functions.push_back(
          {fmt::format("auto m = {}; const auto n = {}; const auto u = c.{}; const auto v = b.{}; T r = 0; r.{} = "
                       "({}); return r;",
                       matrixText(columns, rows), matrixText(other, columns), std::string("wzyx", columns),
                       std::string("wzyx", rows), std::string("xyzw", width), code),
           4, [=](Vector a, Vector b, Vector c) {
             return reference(matrixOf(a, b, c, columns, rows), matrixOf(a, b, c, other, columns),
                              Vector(c.w, c.z, c.y, c.x), Vector(b.w, b.z, b.y, b.x));
           }});
    };
#define WITH(...)                                                                           \
  [=](const glm::dmat4& m, [[maybe_unused]] const glm::dmat4& n, [[maybe_unused]] Vector u, \
      [[maybe_unused]] Vector v) { return __VA_ARGS__; }
    add("m * u", rows, WITH(m * u));
    add("v * m", columns, WITH(v * m));
    add("transpose(m) * v", columns, WITH(glm::transpose(m) * v));
    add(fmt::format("(m * n)[a.x > 0 ? 0 : {}]", other - 1), rows, WITH((m * n)[m[0].x > 0 ? 0 : other - 1]));
    add("m += m * S(0.5), m -= S(3) * m, m *= u.x, (m + m - m * S(4)) * u", rows, WITH(m * u * (6 * u.x)));
    if (columns != rows) continue;
    add("determinant(m)", 1,
        WITH(Vector(glm::determinant(m + glm::dmat4(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, rows < 3, 0, 0, 0, 0, rows < 4)), 0,
                    0, 0)));
    add("m *= transpose(m), m * u", rows, WITH(m * glm::transpose(m) * u));
  }
  check(GetParam(), functions, 3 * tolerance());
}

INSTANTIATE_TEST_SUITE_P(Library, Vectors, ::testing::Values(kFloat, kHalf), ::testing::PrintToStringParamName());

// Packing is seen as four bytes. The bytes to unpack come from the operands.
Vector bytesOf(uint32_t word) { return {word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24}; }
uint32_t wordOf(Vector a) {
  return static_cast<uint32_t>(glm::dot(a * 8.0 + 15.0, Vector(1, 31, 961, 29791))) * 2654435761U;
}
glm::vec4 toSrgb(glm::vec4 linear) { return {glm::convertLinearToSRGB(glm::vec3(linear), 2.4F), linear.a}; }

TEST(Library, Packing) {
  struct Format {
    const char* name;
    int width;
    uint32_t (*pack)(glm::vec4);
    glm::vec4 (*unpack)(uint32_t);
  };
  using V = glm::vec4;
  const Format formats[] = {{"unorm4x8", 4, [](V v) { return glm::packUnorm4x8(v); }, glm::unpackUnorm4x8},
                            {"snorm4x8", 4, [](V v) { return glm::packSnorm4x8(v); }, glm::unpackSnorm4x8},
                            {"unorm2x16", 2, [](V v) { return glm::packUnorm2x16(v); },
                             [](uint32_t w) { return V(glm::unpackUnorm2x16(w), 0, 0); }},
                            {"snorm2x16", 2, [](V v) { return glm::packSnorm2x16(v); },
                             [](uint32_t w) { return V(glm::unpackSnorm2x16(w), 0, 0); }},
                            {"unorm10a2", 4, [](V v) { return glm::packUnorm3x10_1x2(v); }, glm::unpackUnorm3x10_1x2},
                            {"snorm10a2", 4, [](V v) { return glm::packSnorm3x10_1x2(v); }, glm::unpackSnorm3x10_1x2},
                            {"unorm565", 3, [](V v) -> uint32_t { return glm::packUnorm1x5_1x6_1x5(v); },
                             [](uint32_t w) { return V(glm::unpackUnorm1x5_1x6_1x5(w), 0); }},
                            {"srgb_unorm4x8", 4, [](V v) { return glm::packUnorm4x8(toSrgb(v)); },
                             [](uint32_t w) { return glm::convertSRGBToLinear(glm::unpackUnorm4x8(w)); }}};
  std::vector<Function> exact;
  std::vector<Function> toFloat;
  std::vector<Function> toHalf;
  for (const Format& format : formats) {
    const std::string lanes("xyzw", format.width);
    for (const std::string type : {"float", "half"}) {
      exact.push_back(
          {fmt::format("T(as_type<uchar4>(uint(pack_{0}_to_{1}({0}4(a + b / 16).{2}))))", type, format.name, lanes), 4,
           OF(bytesOf(format.pack(a + b / 16.0)))});
      (type == "half" ? toHalf : toFloat)
          .push_back({fmt::format("T r = 0; r.{} = float{}(unpack_{}_to_{}(uint(dot(a * 8 + 15, T(1, 31, 961, 29791))) "
                                  "* 2654435761u)); return r;",
                                  lanes, format.width, format.name, type),
                      4, OF(format.unpack(wordOf(a)))});
    }
  }
  check(kFloat, exact, 0);
  check(kFloat, toFloat, 1e-5);
  check(kFloat, toHalf, 1e-3);
}

TEST(Library, PixelTypesConvertInMemory) {
  expectClaims({
      {"rgba8unorm<half4> p = half4(0, 0.2, 1, 7) * half(one); return as_type<uchar4>(*(thread uint*)&p);",
       {0, 51, 255, 255}},
      {"rg16snorm<float2> p = float2(-3, 0.25) * one; return *(thread short2*)&p;", {-32767, 8192}},
      {"char byte = -128 * one; return float(*(thread r8snorm<float>*)&byte);", {-1}},
      {"srgba8unorm<float4> p = float4(0.2158605 * one); return *(thread uchar4*)&p;", {128, 128, 128, 55}},
      {"rgb10a2<float4> p = float4(0, 1, 0.5, 0.7) * one; return float4(p);", {0, 1, 512 / 1023.0, 2 / 3.0}, 1e-6},
      {"rg11b10f<float3> p = float3(1, -2, 0.75) * one; return *(thread ushort2*)&p;", {15 << 6, (14 << 5 | 16) << 6}},
      {"rg11b10f<float3> p = float3(1 + 0.6 / 64, 65024, 0x1p-16) * one; return float3(p);",
       {1 + 1 / 64.0, 65024, 0x1p-16}},
      {"rgb9e5<float3> p = float3(1, 0.5, -1) * one; return *(thread ushort2*)&p;", {256, 1 | 16 << 11}},
      {"rgb9e5<float3> p = float3(511.9, 3.2, 0.9) * one; return float3(p);", {512, 4, 0}},
  });
}

TEST(Library, VectorSyntax) {
  expectClaims({
      {"int4 v = int4(1, 2, 3, 4) * one; v.wx = v.xw; return v;", {4, 2, 3, 1}},
      {"int4 v = int4(1, 2, 3, 4) * one; v.zyx.xy += int2(10, 20); return v.abgr.wzyx;", {1, 22, 13, 4}},
      {"float3 v = one; v[one] = 5; v.zx[one] *= 3; v.yz++; return v;", {3, 6, 2}},
      {"float4 v = float4(float2(one, 2), int2(3, 4).y, true); return v.xxwz;", {1, 1, 1, 4}},
      {"float4 v = {1, float(one + 1)}; return v;", {1, 2, 0, 0}},
      {"packed_half3 p = half3(1, 2, 3); p[one] = 7; p.z += p.x; return half3(p) * 2;", {2, 14, 8}},
      {"uchar2 v = uchar2(200, 3) * uchar(one); return v + v;", {144, 6}},
      {"char2(-128, 100) * char(one) >> char2(1, 2)", {-64, 25}},
      {"uint2(1, 256) << uint2(33 * one, 32)", {2, 256}},
      {"ushort4(char4(-1, 2, -128, 0) * char(one))", {65535, 2, 65408, 0}},
      {"bool3(float3(0, -0.5, 2) * one)", {0, 1, 1}},
      {"!bool2(one, zero) || bool2(zero)", {0, 1}},
      {"long2 v = long2(1L << 40, -1) * one; return as_type<int4>(v);", {0, 256, -1, -1}},
      {"as_type<half2>(0x40003c00 * one)", {1, 2}},
      {"as_type<short3>(long(0x300020001) * one)", {1, 2, 3}},
      {"float2x3 m = float2x3(1, 2, 3, 4, 5, 6); m[one][2 * one] = 9; m[0].yx = m[1].xz; return m[0];", {9, 4, 3}},
      {"half3x3(float3x3(2.0f * one))[one]", {0, 2, 0}},
      {"float2x2 m[2] = {}; m[one] = float2x2(1, 2, 3, 4); float2 v = 1; v *= m[1]; return v;", {3, 7}},
      {"array<float2, 3> a = {float2(1), float2(2, 3)}; float2 sum = 0; for (auto v : a) sum += v; return sum + "
       "a[one];",
       {5, 7}},
      {"constexpr float3 k = float3(1, 2, 3) * 2 + float3(float2(1), 0); return k[one];", {5}},
      {"float2 v = one; const auto bump = [&] { v += 1; return v.y; }; v.x = bump(); return v;", {2, 2}},
  });
}

}  // namespace
}  // namespace gnomon::testing
