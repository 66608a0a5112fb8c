#include <gtest/gtest.h>
#include <simd/simd.h>

#include <array>
#include <numbers>
#include <random>

namespace {

using simd::double3;
using simd::double4;
using simd::float2;
using simd::float3;
using simd::float4;
constexpr double kPi = std::numbers::pi;

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(simd::half3) == 8 && sizeof(simd::uchar3) == 4);
static_assert(sizeof(simd::float3x3) == 48 && sizeof(simd::float2x3) == 32 && sizeof(simd::float3x2) == 24);
static_assert(sizeof(simd::double4x4) == 128 && alignof(simd::packed::float4) == 4);
static_assert(std::is_trivially_copyable_v<simd::float4x4> && std::is_aggregate_v<simd_float4x4>);

template <class V, class Expected = std::array<double, 4>>
testing::AssertionResult near(V actual, Expected expected, double tolerance = 1e-6) {
  for (size_t i = 0; i < __builtin_vectorelements(V); ++i) {
    const double have = actual[i], want = expected[i];
    if (!(std::abs(have - want) <= tolerance)) {
      return testing::AssertionFailure() << "lane " << i << " is " << have << ", not " << want;
    }
  }
  return testing::AssertionSuccess();
}

class Simd : public testing::Test {
 protected:
  double random() { return std::uniform_real_distribution<double>(-1, 1)(engine_); }
  double3 direction() { return simd_normalize(double3{random(), random(), random()}); }

  // Triangular factors have a known determinant.
  template <class Matrix, int N>
  void checkInverse() {
    Matrix lower(1.0), upper;
    double determinant = 1;
    for (int c = 0; c < N; ++c) {
      for (int r = 0; r < N; ++r) (r > c ? lower : upper).columns[c][r] = random() + (r == c ? 2 : 0);
      determinant *= upper.columns[c][c];
    }
    const Matrix m = lower * upper;
    EXPECT_NEAR(simd_determinant(m), determinant, 1e-10);
    EXPECT_TRUE(simd_almost_equal_elements(simd_mul(simd_inverse(m), m), Matrix(1.0), 1e-10));
  }

 private:
  std::mt19937 engine_{1};
};

TEST_F(Simd, MakesVectorsFromParts) {
  constexpr float3 kConstant = simd_make_float3(1, 2.0, 3.F);
  EXPECT_TRUE(near(simd_make_float4(kConstant, 4), {1, 2, 3, 4}));
  EXPECT_TRUE(near(simd::make_float4(0, kConstant.zy, 9), {0, 3, 2, 9}));
  EXPECT_TRUE(near(simd_make_float4(kConstant), {1, 2, 3, 0}));
  EXPECT_TRUE(near(simd_make_float2(kConstant), {1, 2}));
  EXPECT_TRUE(near(simd_make_uint3(7), {7, 0, 0}));
  EXPECT_TRUE(near(vector4(kConstant, 1), {1, 2, 3, 1}));
}

TEST_F(Simd, CommonFunctionsSpreadScalars) {
  const float4 v{-1.5F, 0, 0.25F, 3};
  EXPECT_TRUE(near(simd_clamp(v, 0, 1), {0, 0, 0.25F, 1}));
  EXPECT_TRUE(near(simd_max(0.1, v), {0.1F, 0.1F, 0.25F, 3}));
  EXPECT_TRUE(near(simd::min(v, float4{0, NAN, 0, 0}), {-1.5F, 0, 0, 0}));
  EXPECT_TRUE(near(simd_sign(v), {-1, 0, 1, 1}));
  EXPECT_TRUE(near(simd_fract(v), {0.5F, 0, 0.25F, 0}));
  EXPECT_LT(simd_fract(-1e-20F), 1.F);
  EXPECT_TRUE(near(simd_step(0.25F, v), {0, 0, 1, 1}));
  EXPECT_TRUE(near(simd_smoothstep(0, 1, v), {0, 0, 0.15625F, 1}));
  EXPECT_TRUE(near(simd_mix(v, float4(1), 0.5), {-0.25F, 0.5F, 0.625F, 2}));
  EXPECT_TRUE(near(simd_abs(simd_int3{-4, 0, 5}), {4, 0, 5}));
  EXPECT_TRUE(near(simd_min(simd_uchar2{200, 3}, 100), {100, 3}));
  EXPECT_TRUE(near(simd_fast_rsqrt(float2{4, 16}), {0.5F, 0.25F}));
  EXPECT_EQ(simd_reduce_add(v), 1.75F);
  EXPECT_EQ(simd_reduce_min(v.yzw), 0);
  EXPECT_EQ(simd::reduce_max(v.xyz), 0.25F);
}

TEST_F(Simd, MathWorksLaneByLane) {
  EXPECT_TRUE(near(simd::sin(double3{0, kPi / 6, kPi / 2}), {0, 0.5, 1}, 1e-15));
  EXPECT_TRUE(near(simd::pow(float2{2, 9}, float2{3, 0.5F}), {8, 3}));
  EXPECT_TRUE(near(simd::floor(simd::half2{1.5, -1.5}), {1, -2}));
  EXPECT_TRUE(near(simd::sinpi(double4{1e9, 0.5, -2.5, 7. / 6}), {0, 1, -1, -0.5}, 1e-15));
  EXPECT_TRUE(near(simd::cospi(double3{0.5, 3, -1. / 3}), {0, -1, 0.5}, 1e-15));
  EXPECT_TRUE(near(simd::isfinite(float3{1, INFINITY, NAN}), {-1, 0, 0}));
}

TEST_F(Simd, MasksUseTheHighBit) {
  const float3 v{1, 2, 3};
  EXPECT_TRUE(simd_all(v > 0) && simd_any(v > 2) && !simd_all(v > 2) && !simd_any(v > 3));
  EXPECT_FALSE(simd_any(simd_int2{1, 1}));
  EXPECT_TRUE(near(simd_select(v, -v, v > 1), {1, -2, -3}));
  EXPECT_TRUE(near(simd_bitselect(simd_uint2{0xF0, 0}, simd_uint2{0x0F, 7}, simd_int2{0x3C, 1}), {0xCC, 1}));
  EXPECT_TRUE(simd_equal(v, v) && !simd_equal(v, v.xyx));
}

TEST_F(Simd, Converts) {
  EXPECT_TRUE(near(simd_double(simd_int(float3{1.9F, -1.9F, 0})), {1, -1, 0}));
  EXPECT_TRUE(near(simd_uchar_sat(float4{-3, 300, 7.9F, NAN}), {0, 255, 7, 0}));
  EXPECT_TRUE(near(simd_int_sat(float2{3e9F, -3e9F}), {INT32_MAX, INT32_MIN}));
  EXPECT_TRUE(near(simd_int_rte(float3{0.5F, 1.5F, -2.6F}), {0, 2, -3}));
  EXPECT_TRUE(near(simd_float(simd_half(float2{0.1F, 2049})), {0.0999755859375F, 2048}, 0));
}

TEST_F(Simd, Geometry) {
  EXPECT_EQ(simd_length(float3{2, 3, 6}), 7);
  EXPECT_EQ(simd_distance_squared(float2{1, 1}, float2{4, 5}), 25);
  EXPECT_EQ(simd_norm_one(float2{-1, 2}) + simd_norm_inf(float2{-10, 2}), 13);
  EXPECT_TRUE(near(simd_cross(float3{1, 2, 3}, float3{4, 5, 6}), {-3, 6, -3}));
  EXPECT_TRUE(near(simd::cross(float2{1, 0}, float2{0, 2}), {0, 0, 2}));
  EXPECT_TRUE(near(simd_project(float2{3, 4}, float2{2, 0}), {3, 0}));
  EXPECT_TRUE(near(simd_reflect(float2{1, -1}, float2{0, 1}), {1, 1}));
  EXPECT_TRUE(near(simd_refract(float2{0.8F, -0.6F}, float2{0, 1}, 0.75), {0.6F, -0.8F}));
  EXPECT_TRUE(near(simd_refract(float2{0.8F, -0.6F}, float2{0, 1}, 1.5), {0, 0}));
}

TEST_F(Simd, MatricesAreColumnMajor) {
  const simd_float3x2 m = simd_matrix_from_rows(float3{1, 2, 3}, float3{4, 5, 6});
  EXPECT_TRUE(near(m.columns[2], {3, 6}));
  EXPECT_TRUE(near(simd_mul(m, float3{1, 0, -1}), {-2, -2}));
  EXPECT_TRUE(near(float2{1, 1} * m, {5, 7, 9}));
  simd::float2x2 square = m * transpose(m);
  EXPECT_TRUE(square == simd::float2x2(float2{14, 32}, float2{32, 77}));
  square -= 2 * matrix_identity_float2x2;
  square *= simd_diagonal_matrix(float2{1, 2});
  EXPECT_TRUE(simd_equal(square, simd_matrix(float2{12, 32}, float2{64, 150})));
  EXPECT_EQ(simd_trace(square), 162);
  EXPECT_FALSE(simd_almost_equal_elements_relative(square, square * 1.1, 0.05));
  EXPECT_TRUE(simd::float4x4(1) == matrix_identity_float4x4 && simd::float4x4() != matrix_identity_float4x4);
}

TEST_F(Simd, InvertsRandomMatrices) {
  for (int i = 0; i < 100; ++i) {
    checkInverse<simd::double2x2, 2>();
    checkInverse<simd::double3x3, 3>();
    checkInverse<simd::double4x4, 4>();
  }
}

TEST_F(Simd, QuaternionsFollowRodrigues) {
  for (int i = 0; i < 200; ++i) {
    const double3 axis = direction(), v = direction();
    const double angle = (random() + 1) * kPi;
    const double3 turned =
        v * cos(angle) + simd_cross(axis, v) * sin(angle) + axis * simd_dot(axis, v) * (1 - cos(angle));
    const simd_quatd q = simd_quaternion(angle, axis);
    EXPECT_TRUE(near(simd_act(q, v), turned));
    EXPECT_TRUE(near(simd_matrix3x3(q) * v, turned));
    EXPECT_TRUE(near(simd_act(simd_quaternion(simd_matrix4x4(q)), v), turned));
    EXPECT_TRUE(near(simd_act(simd_inverse(q), turned), v));
    EXPECT_TRUE(near(simd_axis(q) * simd_angle(q), axis * angle));
    EXPECT_TRUE(near(simd::exp(simd::log(q)).vector, q.vector));
    EXPECT_TRUE(near(simd_act(simd_quaternion(v, axis), v), axis));
    EXPECT_TRUE(near(simd_act(simd_quaternion(v, -v), v), -v));
    const simd::quatd p(random(), direction());
    EXPECT_TRUE(near(simd_mul(p, q)(v), p(turned)));
  }
}

TEST_F(Simd, QuaternionsInterpolate) {
  const auto aboutZ = [](float angle) { return simd_quaternion(angle, float3{0, 0, 1}); };
  EXPECT_TRUE(near(simd_slerp(aboutZ(0), simd_negate(aboutZ(2)), 0.25).vector, aboutZ(0.5F).vector));
  EXPECT_TRUE(near(simd_slerp(aboutZ(1), aboutZ(1), 0.5).vector, aboutZ(1).vector));
  EXPECT_TRUE(near(simd_slerp_longest(aboutZ(0), aboutZ(2), 0.5).vector, aboutZ(1 - kPi).vector));
  EXPECT_TRUE(near(simd_spline(aboutZ(0), aboutZ(1), aboutZ(2), aboutZ(3), 0.25).vector, aboutZ(1.25F).vector));
  EXPECT_TRUE(near(simd_bezier(aboutZ(0), aboutZ(0), aboutZ(0), aboutZ(2), 0.5).vector, aboutZ(0.25F).vector));
  EXPECT_TRUE(near(simd_normalize(simd_quaternion(0, 0, 3, 4)).vector, {0, 0, 0.6F, 0.8F}));
}

}  // namespace
