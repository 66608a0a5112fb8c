// The integer functions and operators at every width, against 128-bit arithmetic.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "msl_device/evaluate.h"

namespace gnomon::testing {
namespace {

using Wide = __int128;

// One set of operands, with the helpers that references need.
struct Sample {
  Wide a, b, c;
  ScalarType type;
  int bits = type.bits;
  bool isSigned = type.kind == ScalarType::Signed;
  Wide all = (Wide{1} << bits) - 1;
  uint64_t raw = a & all;

  Wide wrap(Wide value) const { return isSigned && (value >> (bits - 1) & 1) ? value | ~all : value & all; }
  Wide saturate(Wide value) const {
    return isSigned ? std::clamp(value, ~(all / 2), all / 2) : std::clamp<Wide>(value, 0, all);
  }
  // Only the product of two ulongs can overflow, and that keeps its bits.
  Wide product() const { return static_cast<Wide>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b)); }
  int count() const { return static_cast<int>(b & (bits - 1)); }
  Wide divisor() const { return b == 0 || b == wrap(-1) ? 1 : b; }
};

struct Function {
  const char* code;
  Wide (*reference)(const Sample&);
  bool isOnly32Bits = false;
};
#define OF(...) [](const Sample& s) -> Wide { return __VA_ARGS__; }

const Function kFunctions[] = {
    {"abs(a)", OF(s.a < 0 ? -s.a : s.a)},
    {"T(absdiff(a, b))", OF(s.a < s.b ? s.b - s.a : s.a - s.b)},
    {"addsat(a, b)", OF(s.saturate(s.a + s.b))},
    {"subsat(a, b)", OF(s.saturate(s.a - s.b))},
    {"madsat(a, b, c)", OF(!s.isSigned && s.product() >> s.bits != 0 ? s.all : s.saturate(s.product() + s.c))},
    {"clamp(a, min(b, c), max(b, c))", OF(std::clamp(s.a, std::min(s.b, s.c), std::max(s.b, s.c)))},
    {"clz(a)", OF(s.bits - std::bit_width(s.raw))},
    {"ctz(a)", OF(std::min(std::countr_zero(s.raw), s.bits))},
    {"popcount(a)", OF(std::popcount(s.raw))},
    {"reverse_bits(a)", OF(__builtin_bitreverse64(s.raw) >> (64 - s.bits))},
    {"rotate(a, b)", OF(Wide{s.raw} << s.count() | Wide{s.raw} >> (s.bits - s.count()))},
    {"extract_bits(a, 2, 5)", OF((s.a >> 2 & 31) - (s.isSigned ? s.a >> 1 & 32 : 0))},
    {"extract_bits(a, 0, 8 * sizeof(S)) + extract_bits(a, 3, 0)", OF(s.a)},
    {"insert_bits(a, b, 3, 4)", OF((s.a & ~Wide{0x78}) | (s.b << 3 & 0x78))},
    {"insert_bits(a, b, 0, 8 * sizeof(S)) - insert_bits(a, b, 5, 0)", OF(s.b - s.a)},
    {"hadd(a, b)", OF((s.a + s.b) >> 1)},
    {"rhadd(a, b)", OF((s.a + s.b + 1) >> 1)},
    {"mulhi(a, b)", OF(s.product() >> s.bits)},
    {"madhi(a, b, c)", OF((s.product() >> s.bits) + s.c)},
    {"mul24(a >> 8, b >> 8)", OF((s.a >> 8) * (s.b >> 8)), true},
    {"mad24(a >> 8, b >> 8, c)", OF((s.a >> 8) * (s.b >> 8) + s.c), true},
    {"min(a, b)", OF(std::min(s.a, s.b))},
    {"max(a, b)", OF(std::max(s.a, s.b))},
    {"min3(a, b, c)", OF(std::min({s.a, s.b, s.c}))},
    {"max3(a, b, c)", OF(std::max({s.a, s.b, s.c}))},
    {"median3(a, b, c)", OF(s.a + s.b + s.c - std::min({s.a, s.b, s.c}) - std::max({s.a, s.b, s.c}))},
    {"select(a, b, c > a)", OF(s.c > s.a ? s.b : s.a)},
    {"a * b - c", OF((s.product() & s.all) - s.c)},
    {"-a + (~b ^ (c | (a & b)))", OF(-s.a + (~s.b ^ (s.c | (s.a & s.b))))},
    {"a / select(b, T(1), b == T(0) || b == T(S(-1)))", OF(s.a / s.divisor())},
    {"a % select(b, T(1), b == T(0) || b == T(S(-1)))", OF(s.a % s.divisor())},
    {"a << (b & S(8 * sizeof(S) - 1))", OF(s.a << s.count())},
    {"a >> (b & S(8 * sizeof(S) - 1))", OF(s.a >> s.count())},
    {"T(a < b) + T(a <= c) * S(2) + T(b >= c) * S(4) + T(a != c) * S(8) + T(!b) * S(16)",
     OF((s.a < s.b) + (s.a <= s.c) * 2 + (s.b >= s.c) * 4 + (s.a != s.c) * 8 + !s.b * 16)},
    {"a++; --b; a *= b; return a--;", OF(((s.a + 1) & s.all) * static_cast<__uint128_t>(s.b - 1))},
};

// Random bits of any length, their complements, and the ends of the range.
Number draw(const ScalarType& type, std::mt19937_64& random) {
  const uint64_t top = uint64_t{1} << (type.bits - 1);
  const uint64_t bits = random();
  const uint64_t choices[] = {
      bits, bits, bits >> random() % 64, ~(bits >> random() % 64), bits << random() % 64, bits % 5 - 2, top - bits % 2};
  return type.represent(choices[random() % std::size(choices)]);
}

class IntegerFunctions : public ::testing::TestWithParam<ScalarType> {};

TEST_P(IntegerFunctions, AreExact) {
  const ScalarType& type = GetParam();
  std::mt19937_64 random(1);
  std::vector<Row> rows;
  std::vector<const Function*> functions;
  for (size_t turn = type.bits / 8 + type.kind; const Function& function : kFunctions) {
    if (function.isOnly32Bits && type.bits != 32) continue;
    for (const size_t width : {size_t{1}, 2 + turn++ % 3}) {
      functions.push_back(&function);
      for (auto& [a, b, c] : rows.emplace_back(function.code, width).operands) {
        for (Lanes* lanes : {&a, &b, &c}) std::ranges::generate(*lanes, [&] { return draw(type, random); });
      }
    }
  }
  evaluate(type, rows);

  for (size_t n = 0; const Row& row : rows) {
    const Function& function = *functions[n++];
    for (size_t i = 0; i < kSamples * row.width; ++i) {
      const auto& [a, b, c] = row.operands[i / row.width];
      const size_t k = i % row.width;
      const Sample sample{static_cast<Wide>(a[k]), static_cast<Wide>(b[k]), static_cast<Wide>(c[k]), type};
      const auto found = static_cast<Wide>(row.results[i / row.width][k]);
      const Wide expected = sample.wrap(function.reference(sample));
      if (found == expected) continue;
      ADD_FAILURE() << fmt::format("{} on {} ({}, {}, {}) gives {}, not {}", row.code, type.vector(row.width), sample.a,
                                   sample.b, sample.c, found, expected);
      break;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Integers, IntegerFunctions, ::testing::ValuesIn(kIntegers),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace gnomon::testing
