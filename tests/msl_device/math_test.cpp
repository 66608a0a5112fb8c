// The componentwise floating-point functions, within the accuracy that chapter 8 of the MSL specification asks.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "msl_device/evaluate.h"

namespace gnomon::testing {
namespace {

constexpr Number kPi = std::numbers::pi_v<Number>;
constexpr Number kInfinity = INFINITY;
constexpr Number kNan = NAN;

// Operands lie between the ends, at all scales. Special ones are for precise math, unless the domain is `exotic`.
struct Domain {
  Number low = -1000;
  Number high = 1000;
  bool exotic = false;
};
constexpr Domain kWide{-1e30, 1e30};
constexpr Domain kUnit{-1, 1};
constexpr Domain kPositive{1e-30, 1e30};
constexpr Domain kTurn{-kPi, kPi};
constexpr Domain kAnyBits{-1e30, 1e30, true};

// The error allowed is the larger of the two. Half an ulp means correctly rounded.
struct Accuracy {
  double ulps = 0;
  double absolute = 0;
};
constexpr Accuracy kRounded{0.5};
constexpr Accuracy kFastSine{0, 0x1p-13};
constexpr Accuracy kFastLog{3, 0x1p-21};

using Reference = Number (*)(Number, Number, Number);
#define OF(...) \
  []([[maybe_unused]] Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c) -> Number { return __VA_ARGS__; }

struct Function {
  const char* code;
  Reference reference;
  std::array<Domain, 3> domains{};
  Accuracy precise{};
  Accuracy fast = precise;
  Accuracy half = {std::min(precise.ulps, 1.0), precise.absolute * 0x1p13};
  // Whether precise math must also be right for zeros, infinities, NaN and operands outside the domain.
  bool isTotal = false;
};

Function total(Function function) {
  function.isTotal = true;
  return function;
}

// The argument is reduced first, so that whole numbers give exact results.
Number sinPi(Number x) {
  const Number turn = std::remainder(x, 2.0L);
  return std::sin(kPi * (std::abs(turn) > 0.5 ? std::copysign(1.0L, turn) - turn : turn));
}
Number cosPi(Number x) { return sinPi(0.5 - std::abs(std::remainder(x, 2.0L))); }
Number median(Number a, Number b, Number c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }
Number smooth(Number t) { return t * t * (3 - 2 * t); }
Number mantissa(Number x) { return x == 0 ? x : std::ldexp(x, -1 - std::ilogb(x)); }

// Where the specification gives a fast function as a formula, the bound is that formula's over the domain.
const Function kTranscendental[] = {
    total({"acos(a)", OF(std::acos(a)), {kUnit}, {4}, {5}}),
    total({"asin(a)", OF(std::asin(a)), {kUnit}, {4}, {5}}),
    total({"atan(a)", OF(std::atan(a)), {kWide}, {5}}),
    total({"atan2(a, b)", OF(std::atan2(a, b)), {}, {6}}),
    total({"acosh(a)", OF(std::acosh(a)), {{{1, 1e18}}}, {4}, {6, 0x1p-20}}),
    total({"asinh(a)", OF(std::asinh(a)), {{{-1e18, 1e18}}}, {4}, {6, 0x1p-20}}),
    total({"atanh(a)", OF(std::atanh(a)), {{{-0.999, 0.999}}}, {5}, {6, 0x1p-20}}),
    total({"cosh(a)", OF(std::cosh(a)), {{{-80, 80}}}, {4}, {164}}),
    total({"sinh(a)", OF(std::sinh(a)), {{{-80, 80}}}, {4}, {164, 0x1p-21}}),
    total({"tanh(a)", OF(std::tanh(a)), {{{-40, 40}}}, {5}, {8, 0x1p-21}}),
    total({"cos(a)", OF(std::cos(a)), {kTurn}, {4}, kFastSine}),
    total({"sin(a)", OF(std::sin(a)), {kTurn}, {4}, kFastSine}),
    total({"tan(a)", OF(std::tan(a)), {{{-1.3, 1.3}}}, {6}, {0, 0x1p-9}}),
    {"T cosine; return sincos(a, cosine);", OF(std::sin(a)), {kTurn}, {4}, kFastSine},
    {"T cosine; sincos(a, cosine); return cosine;", OF(std::cos(a)), {kTurn}, {4}, kFastSine},
    {"precise::sin(a)", OF(std::sin(a)), {kWide}, {4}},
    {"precise::cos(a)", OF(std::cos(a)), {{{-1e5, 1e5}}}, {4}},
    {"precise::tan(a)", OF(std::tan(a)), {}, {6}},
    {"fast::sin(a)", OF(std::sin(a)), {kTurn}, kFastSine, kFastSine, {1}},
    total({"cospi(a)", OF(cosPi(a)), {}, {4}, kFastSine}),
    total({"sinpi(a)", OF(sinPi(a)), {}, {4}, kFastSine}),
    {"tanpi(a)", OF(sinPi(a) / cosPi(a)), {{{-0.45, 0.45}}}, {6}, {0, 0x1p-7}},
    total({"exp(a)", OF(std::exp(a)), {{{-80, 80}}}, {4}, {163}}),
    {"exp(a)", OF(std::exp(a)), {{{-2, 2}}}, {4}, {7}},
    total({"exp2(a)", OF(std::exp2(a)), {{{-120, 120}}}, {4}, {243}}),
    total({"exp10(a)", OF(std::pow(10.0L, a)), {{{-30, 30}}}, {4}, {300}}),
    total({"log(a)", OF(std::log(a)), {kPositive}, {4}, kFastLog}),
    {"log(a)", OF(std::log(a)), {{{0.5, 2}}}, {4}, kFastLog},
    total({"log2(a)", OF(std::log2(a)), {kPositive}, {4}, {2, 0x1p-22}}),
    total({"log10(a)", OF(std::log10(a)), {kPositive}, {4}, kFastLog}),
    total({"pow(a, b)", OF(std::pow(a, b)), {{{0.01, 100}, {-16, 16}}}, {16}, {400}}),
    {"pow(a, rint(b))", OF(std::pow(a, std::rint(b))), {{{-9, -0.1}, {-4, 4}}}, {16}, {64}},
    {"powr(a, b)", OF(std::pow(a, b)), {{{0.01, 100}, {-16, 16}}}, {16}, {400}},
    {"precise::powr(a, b)", OF(std::pow(a, b)), {{{0.95, 1.05}, {-1500, 1500}}}, {16}},
};

const Function kArithmetic[] = {
    total({"a + b", OF(a + b), {}, kRounded}),
    total({"a - b", OF(a - b), {}, kRounded}),
    total({"a * b", OF(a * b), {}, kRounded}),
    total({"-a", OF(-a)}),
    total({"a / b", OF(a / b), {{{}, {0.001, 1000}}}, kRounded, {2.5}}),
    {"divide(a, b)", OF(a / b), {{{}, {-1000, -0.001}}}, kRounded, {2.5}},
    total({"sqrt(a)", OF(std::sqrt(a)), {kPositive}, kRounded, {3}}),
    total({"rsqrt(a)", OF(1 / std::sqrt(a)), {kPositive}, {2}, {2}, {0.501}}),  // Metal rounds it correctly. Vulkan
                                                                                // need not.
    // Vulkan lets a driver round the product too, and Mesa 22 does.
    {"fma(a, b, c)", OF((a * b) + c), {{{-1000, 0}, {0, 1000}, {-1000, 0}}}, {1}},
    total({"abs(a)", OF(std::abs(a)), {kWide}}),
    total({"fabs(a)", OF(std::abs(a)), {kWide}}),
    total({"ceil(a)", OF(std::ceil(a))}),
    total({"floor(a)", OF(std::floor(a))}),
    total({"trunc(a)", OF(std::trunc(a))}),
    total({"rint(a)", OF(std::rint(a))}),
    total({"round(a)", OF(std::round(a))}),
    {"round(a)", OF(std::round(a)), {{{-2e7, 2e7}}}},
    {"fract(a)", OF(a - std::floor(a)), {}, {1}},
    total({"copysign(a, b)", OF(std::copysign(a, b))}),
    total({"fdim(a, b)", OF(std::fdim(a, b)), {}, kRounded}),
    total({"fmod(a, b)", OF(std::fmod(a, b)), {{{}, {0.01, 100}}}, {}, {0, 0x1p-13}}),
    {"precise::fmod(a, b)", OF(std::fmod(a, b)), {{kWide, {-100, -0.001}}}},
    total({"T whole; return modf(a, whole);", OF(std::modf(a, &b))}),
    total({"T whole; modf(a, whole); return whole;", OF(std::trunc(a))}),
    {"decltype(ilogb(a)) e; return frexp(a, e);", OF(mantissa(a)), {kWide}},
    {"decltype(ilogb(a)) e; frexp(a, e); return T(e);", OF(a == 0 ? 0 : std::ilogb(a) + 1), {kWide}},
    {"T(ilogb(a))", OF(std::ilogb(a)), {kPositive}},
    {"ldexp(a, decltype(ilogb(a))(b))", OF(std::ldexp(a, static_cast<int>(b))), {{{}, {-60, 60}}}, kRounded},
    total({"fmin(a, b)", OF(std::fmin(a, b))}),
    total({"fmax(a, b)", OF(std::fmax(a, b))}),
    total({"min(a, b)", OF(std::fmin(a, b))}),
    total({"max(a, b)", OF(std::fmax(a, b))}),
    total({"fmin3(a, b, c)", OF(std::fmin(a, std::fmin(b, c)))}),
    total({"fmax3(a, b, c)", OF(std::fmax(a, std::fmax(b, c)))}),
    total({"min3(a, b, c)", OF(std::fmin(a, std::fmin(b, c)))}),
    total({"max3(a, b, c)", OF(std::fmax(a, std::fmax(b, c)))}),
    {"fmedian3(a, b, c)", OF(median(a, b, c))},
    {"median3(a, b, c)", OF(median(a, b, c))},
};

const Function kCommonAndRelational[] = {
    {"clamp(a, b, c)", OF(std::clamp(a, b, c)), {{{}, {-100, 0}, {0, 100}}}},
    total({"clamp(a, S(-2), S(3))", OF(std::fmin(std::fmax(a, -2), 3))}),
    total({"saturate(a)", OF(std::fmin(std::fmax(a, 0), 1))}),
    {"mix(a, b, c)", OF(a + (b - a) * c), {{kUnit, kUnit, {0, 1}}}, {1, 0x1p-22}},
    total({"sign(a)", OF((a > 0) - (a < 0))}),
    {"step(a, b)", OF(b >= a)},
    {"smoothstep(a, b, c)",
     OF(smooth(std::clamp((c - a) / (b - a), 0.0L, 1.0L))),
     {{{-2, -1}, {1, 2}, {-3, 3}}},
     {1, 0x1p-21}},
    {"select(a, b, c > 0)", OF(c > 0 ? b : a)},
    {"T(isfinite(a))", OF(std::isfinite(a)), {kAnyBits}},
    {"T(isinf(a))", OF(std::isinf(a)), {kAnyBits}},
    {"T(isnan(a))", OF(std::isnan(a)), {kAnyBits}},
    {"T(isnormal(a))", OF(std::isnormal(a)), {kAnyBits}},
    {"T(signbit(a))", OF(std::signbit(a)), {kAnyBits}},
    {"T(isordered(a, b))", OF(!std::isunordered(a, b)), {kAnyBits, kAnyBits}},
    {"T(isunordered(a, b))", OF(std::isunordered(a, b)), {kAnyBits, kAnyBits}},
    total({"T(a < b)", OF(a < b)}),
    total({"T(a <= b)", OF(a <= b)}),
    total({"T(a > b)", OF(a > b)}),
    total({"T(a >= b)", OF(a >= b)}),
    total({"T(a == b)", OF(a == b)}),
    total({"T(a != b)", OF(a != b)}),
    total({"T(not(a < b))", OF(!(a < b))}),
};

struct Mode {
  const char* name;
  ScalarType type;
  Math math;

  friend std::ostream& operator<<(std::ostream& out, const Mode& mode) { return out << mode.name; }
  bool isHalf() const { return type.bits == 16; }
  Number smallest() const { return isHalf() ? 0x1p-14 : 0x1p-126; }
  Number largest() const { return isHalf() ? 65504 : 0x1.fffffep127; }
  Number ulp(Number value) const {
    return std::ldexp(1.0L, std::ilogb(std::max(std::abs(value), smallest())) - (isHalf() ? 10 : 23));
  }
};

// A normal number or zero. Whole numbers, halves and their neighbours come often: that is where rounding goes wrong.
Number draw(const Domain& domain, const Mode& mode, bool wantsSpecial, std::mt19937& random) {
  constexpr Number kSpecial[] = {0, -0.0, 1, -1, 2, -3, 0.5, -0.5, kInfinity, -kInfinity, kNan, 200, -200};
  if (wantsSpecial) return kSpecial[random() % std::size(kSpecial)];
  const auto between = [&](Number low, Number high) { return low + (high - low) * (random() / 0x1p32L); };
  const Number low = std::max(domain.low, -mode.largest());
  const Number high = std::min(domain.high, mode.largest());
  while (true) {
    Number value = between(low, high);
    if (random() % 2) value *= std::exp2(-between(0, std::max<Number>(12, 2 * std::log2(high - low))));
    if (random() % 4 == 0) {
      value = std::round(2 * value) / 2;
      if (random() % 3 == 0) value -= mode.ulp(value * 0.99);
    }
    value = mode.type.represent(value);
    if (value >= low && value <= high && (value == 0 || std::abs(value) >= mode.smallest())) return value;
  }
}

// The error as a share of what is allowed.
Number excess(Number found, Number expected, Accuracy accuracy, const Mode& mode) {
  const Number nearest = mode.type.represent(expected);
  if (found == nearest || (std::isnan(found) && std::isnan(expected))) return 0;
  if (found == 0 && std::abs(expected) < mode.smallest()) return 0;  // Denormals may be flushed.
  if (std::isinf(nearest) && mode.math == Math::Fast) return 0;
  if (!std::isfinite(found) || !std::isfinite(expected)) return kInfinity;
  return std::abs(found - expected) / std::max<Number>(accuracy.ulps * mode.ulp(expected), accuracy.absolute);
}

void expectAccurate(const Function& function, const Row& row, const Mode& mode) {
  const Accuracy accuracy = mode.isHalf() ? function.half : mode.math == Math::Fast ? function.fast : function.precise;
  Number worst = 1;
  std::string message;
  for (size_t i = 0; i < kSamples; ++i) {
    const auto& [a, b, c] = row.operands[i];
    for (size_t k = 0; k < row.width; ++k) {
      const Number found = row.results[i][k];
      const Number expected = function.reference(a[k], b[k], c[k]);
      const Number error = excess(found, expected, accuracy, mode);
      if (error <= worst) continue;
      worst = error;
      message = fmt::format("{} on {} ({:.9g}, {:.9g}, {:.9g}) gives {:.9g}, not {:.9g}: {:.3g} ulps", row.code,
                            mode.type.vector(row.width), a[k], b[k], c[k], found, expected,
                            std::isfinite(expected) ? std::abs(found - expected) / mode.ulp(expected) : kInfinity);
    }
  }
  EXPECT_TRUE(message.empty()) << message;
}

class RealFunctions : public ::testing::TestWithParam<Mode> {
 protected:
  // Each function runs on a scalar, and on a vector whose width changes with the row and the mode.
  static void check(std::span<const Function> functions) {
    const Mode& mode = GetParam();
    std::mt19937 random(1);
    std::vector<Row> rows;
    for (size_t turn = mode.isHalf() + 2 * (mode.math == Math::Precise); const Function& function : functions) {
      const bool isTotal = function.isTotal && mode.math == Math::Precise;
      for (const size_t width : {size_t{1}, 2 + turn++ % 3}) {
        Row& row = rows.emplace_back(function.code, width);
        for (size_t i = 0; i < kSamples * width; ++i) {
          auto& [a, b, c] = row.operands[i / width];
          for (size_t n = 0; Lanes* lanes : {&a, &b, &c}) {
            const Domain& domain = function.domains[n++];
            (*lanes)[i % width] = draw(domain, mode, (isTotal || domain.exotic) && i % 2 == 0, random);
          }
        }
      }
    }
    evaluate(mode.type, rows, mode.math);
    for (size_t i = 0; i < rows.size(); ++i) expectAccurate(functions[i / 2], rows[i], mode);
  }
};

TEST_P(RealFunctions, Transcendental) { check(kTranscendental); }
TEST_P(RealFunctions, Arithmetic) { check(kArithmetic); }
TEST_P(RealFunctions, CommonAndRelational) { check(kCommonAndRelational); }

INSTANTIATE_TEST_SUITE_P(Math, RealFunctions,
                         ::testing::Values(Mode{"fast", kFloat, Math::Fast}, Mode{"precise", kFloat, Math::Precise},
                                           Mode{"half", kHalf, Math::Fast}, Mode{"precise_half", kHalf, Math::Precise}),
                         ::testing::PrintToStringParamName());

TEST(Math, EdgesThatRandomOperandsMiss) {
  expectClaims({
      {"fract(-1e-10f * one) < 1 && fract(-0.0001h * half(one)) < 1", {1}},
      {"nextafter(float4(1, 1, -2, 3) * float(one), float4(2, 0, 0, 3))", {1 + 0x1p-23, 1 - 0x1p-24, -2 + 0x1p-23, 3}},
      {"nextafter(half2(1, -1) * half(one), half2(2))", {1 + 0x1p-10, -1 + 0x1p-11}},
      {"as_type<uint>(nextafter(float(zero), 1.0f))", {1}},
      {"ilogb(float(zero)) == FP_ILOGB0", {1}},
      {"pow(float4(0, 0, -2, -2) * float(one), float4(2, 0, 3, 2))", {0, 1, -8, 4}, 1e-5},
      {"fmod(float4(-7, 7, -7, 6) * float(one), float4(3, -3, -3, 3))", {-1, 1, -1, 0}},
      {"int2(any(int3(0, 1, 0) == one), any(int4(2) == one))", {1, 0}},
      {"int3(all(int2(1) == one), all(int3(1, 1, 0) == one), all(one == 1))", {1, 0, 1}},
  });
}

TEST(Math, PreciseMathRoundsAndKeepsSigns) {
  expectClaims(
      {
          {"signbit(sign(as_type<float2>(int2(one << 31, zero))))", {1, 0}},
          {"signbit(round(float2(-0.25f, 0.25f) * float(one)))", {1, 0}},
          {"int4(float4(1.9, -1.9, 0.5, -2.5) * float(one))", {1, -1, 0, -2}},
          {"half3(float3(2049, 2051, 70000) * float(one))", {2048, 2052, INFINITY}},
          {"as_type<ushort>(half(0x1p-20f * one))", {16}},
          {"int2(int(as_type<float>(0x7fc00000 + zero)), uint(as_type<float>(0x7fc00000 + zero)))", {0, 0}},
          {"float2(int2(16777217, 16777219) * one)", {16777216, 16777220}},
      },
      {.math = Math::Precise});
}

TEST(Math, Constants) {
  namespace n = std::numbers;
  const std::pair<const char*, double> constants[] = {
      {"E", n::e},         {"LOG2E", n::log2e}, {"LOG10E", n::log10e},     {"LN2", n::ln2},
      {"LN10", n::ln10},   {"PI", n::pi},       {"PI_2", n::pi / 2},       {"PI_4", n::pi / 4},
      {"1_PI", n::inv_pi}, {"2_PI", 2 / n::pi}, {"SQRT1_2", 1 / n::sqrt2}, {"2_SQRTPI", 2 * n::inv_sqrtpi},
      {"SQRT2", n::sqrt2}};
  std::vector<Claim> claims = {
      {"float4(MAXFLOAT, HUGE_VALF, FLT_MIN, FLT_EPSILON)", {FLT_MAX, INFINITY, FLT_MIN, FLT_EPSILON}},
      {"half4(MAXHALF, HUGE_VALH, HALF_MIN, HALF_EPSILON)", {65504, INFINITY, 0x1p-14, 0x1p-10}},
      {"typedef numeric_limits<float> L; return float4(L::lowest(), L::min(), L::epsilon(), L::infinity());",
       {-FLT_MAX, FLT_MIN, FLT_EPSILON, INFINITY}},
      {"typedef numeric_limits<half> L; return half3(L::max(), L::min(), L::epsilon());", {65504, 0x1p-14, 0x1p-10}},
      {"int3(numeric_limits<char>::min(), numeric_limits<short>::max(), numeric_limits<ushort>::max())",
       {-128, 32767, 65535}}};
  for (const auto& [name, value] : constants) {
    claims.push_back(
        {fmt::format("float2(M_{0}_F, M_{0}_H)", name), {value, static_cast<double>(kHalf.represent(value))}});
  }
  expectClaims(claims);
}

}  // namespace
}  // namespace gnomon::testing
