// What threads do together: SIMD-group and quad functions, atomics and barriers.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "msl_device/evaluate.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

// One component of the operands, as one thread of a SIMD group or quad sees them.
struct Group {
  std::vector<Number> a, b;
  std::vector<bool> isActive;
  size_t lane = 0;
  size_t size = 0;

  template <class Combine>
  Number fold(Number start, size_t end, Combine combine) const {
    for (size_t i = 0; i < end; ++i) start = isActive[i] ? combine(start, a[i]) : start;
    return start;
  }
  template <class Combine>
  Number foldBits(int start, Combine combine) const {
    return fold(start, size,
                [&](Number x, Number y) { return combine(static_cast<int64_t>(x), static_cast<int64_t>(y)); });
  }
  size_t first() const { return std::ranges::find(isActive, true) - isActive.begin(); }
  // Of the first seven lanes, which every type can hold.
  Number ballot(Number above) const {
    int bits = 0;
    for (size_t i = 0; i < std::min<size_t>(size, 7); ++i) bits |= (isActive[i] && a[i] > above) << i;
    return bits;
  }
};

enum Needs : uint8_t { kNothing, kAllActive = 1, kIntegersOnly = 2, kScalarsOnly = 4 };

// @ stands for simd or quad.
struct Function {
  const char* code;
  Number (*reference)(const Group&);
  int needs = kNothing;
};
#define OF(...) [](const Group& g) -> Number { return __VA_ARGS__; }
constexpr auto kMin = [](Number x, Number y) { return std::min(x, y); };
constexpr auto kMax = [](Number x, Number y) { return std::max(x, y); };

const Function kFunctions[] = {
    {"@_sum(a)", OF(g.fold(0, g.size, std::plus()))},
    {"@_product(a)", OF(g.fold(1, g.size, std::multiplies()))},
    {"@_min(a)", OF(g.fold(INFINITY, g.size, kMin))},
    {"@_max(a)", OF(g.fold(-INFINITY, g.size, kMax))},
    {"@_and(a)", OF(g.foldBits(-1, std::bit_and())), kIntegersOnly},
    {"@_or(a)", OF(g.foldBits(0, std::bit_or())), kIntegersOnly},
    {"@_xor(a)", OF(g.foldBits(0, std::bit_xor())), kIntegersOnly},
    {"@_prefix_inclusive_sum(a)", OF(g.fold(0, g.lane + 1, std::plus()))},
    {"@_prefix_exclusive_sum(a)", OF(g.fold(0, g.lane, std::plus()))},
    {"@_prefix_inclusive_product(a)", OF(g.fold(1, g.lane + 1, std::multiplies()))},
    {"@_prefix_exclusive_product(a)", OF(g.fold(1, g.lane, std::multiplies()))},
    {"@_broadcast_first(b)", OF(g.b[g.first()])},
    {"@_is_first()", OF(g.lane == g.first()), kScalarsOnly},
    {"@_all(a > 0)", OF(g.fold(INFINITY, g.size, kMin) > 0), kScalarsOnly},
    {"@_any(a > 1)", OF(g.fold(-INFINITY, g.size, kMax) > 1), kScalarsOnly},
    {"@_vote::vote_t(@_ballot(a > 0)) & 127", OF(g.ballot(0)), kScalarsOnly},
    {"@_vote::vote_t(@_active_threads_mask()) & 127", OF(g.ballot(-INFINITY)), kScalarsOnly},
    {"@_ballot(a > 1).any()", OF(g.fold(-INFINITY, g.size, kMax) > 1), kScalarsOnly},
    {"@_ballot(a < 2).all()", OF(g.fold(-INFINITY, g.size, kMax) < 2), kScalarsOnly | kAllActive},
    {"@_broadcast(b, 2)", OF(g.b[2]), kAllActive},
    {"@_shuffle(b, lane * 3 % 4)", OF(g.b[g.lane * 3 % 4]), kAllActive},
    {"@_shuffle_xor(b, 3)", OF(g.b[g.lane ^ 3]), kAllActive},
    {"@_shuffle_down(b, 2)", OF(g.b[g.lane + 2 < g.size ? g.lane + 2 : g.lane]), kAllActive},
    {"@_shuffle_up(b, 3)", OF(g.b[g.lane >= 3 ? g.lane - 3 : g.lane]), kAllActive},
    {"@_shuffle_rotate_down(b, 3)", OF(g.b[(g.lane + 3) % g.size]), kAllActive},
    {"@_shuffle_rotate_up(b, 1)", OF(g.b[(g.lane + g.size - 1) % g.size]), kAllActive},
    {"@_shuffle_and_fill_down(b, a, 3)", OF(g.lane + 3 < g.size ? g.b[g.lane + 3] : g.a[g.lane + 3 - g.size]),
     kAllActive},
    {"@_shuffle_and_fill_up(b, a, 1)", OF(g.lane >= 1 ? g.b[g.lane - 1] : g.a[g.size - 1]), kAllActive},
    {"@_shuffle_and_fill_down(b, a, 1, 2)", OF(g.lane % 2 ? g.a[g.lane - 1] : g.b[g.lane + 1]), kAllActive},
    {"@_shuffle_and_fill_up(b, a, 1, 2)", OF(g.lane % 2 ? g.b[g.lane - 1] : g.a[g.lane + 1]), kAllActive},
};

// A thread is active if c is not 0. Most of a's are 1 or -1, so that products stay exact.
Row rowFor(const Function& function, const char* prefix, size_t width, std::mt19937& random) {
  std::string code = function.code;
  for (size_t at = 0; (at = code.find('@')) != std::string::npos;) code.replace(at, 1, prefix);
  Row row{fmt::format("if (all(c == T(0))) return 0; return {};", code), width};
  for (auto& [a, b, c] : row.operands) {
    std::ranges::generate(a, [&] { return random() % 8 == 0 ? 2 : random() % 6 == 0 ? -1 : 1; });
    std::ranges::generate(b, [&] { return random() % 100; });
    c.fill((function.needs & kAllActive) || random() % 3 > 0);
  }
  return row;
}

void expectMatches(const Function& function, const Row& row, const ScalarType& type, size_t size) {
  for (size_t i = 0; i < kSamples * row.width; ++i) {
    const size_t thread = i / row.width;
    const size_t k = i % row.width;
    Group group{{}, {}, {}, thread % size, size};
    for (const auto& [a, b, c] : std::span(row.operands).subspan(thread - group.lane, size)) {
      group.a.push_back(a[k]);
      group.b.push_back(b[k]);
      group.isActive.push_back(c[0] != 0);
    }
    if (!group.isActive[group.lane]) continue;
    ASSERT_EQ(row.results[thread][k], type.represent(function.reference(group)))
        << fmt::format("{} on {} in lane {} of {} {} {}", row.code, type.vector(row.width), group.lane, group.a,
                       group.b, group.isActive);
  }
}

class GroupFunctions : public ::testing::TestWithParam<ScalarType> {};

TEST_P(GroupFunctions, AcrossSimdGroupsAndQuads) {
  const ScalarType& type = GetParam();
  std::mt19937 random(1);
  std::vector<Row> rows;
  std::vector<const Function*> functions;
  for (size_t turn = type.bits / 8; const Function& function : kFunctions) {
    if ((function.needs & kIntegersOnly) && type.kind == ScalarType::Real) continue;
    functions.push_back(&function);
    ++turn;
    for (const char* prefix : {"simd", "quad"}) {
      rows.push_back(rowFor(function, prefix, function.needs & kScalarsOnly ? 1 : 1 + turn++ % 4, random));
    }
  }
  const size_t size = evaluate(type, rows);
  for (size_t i = 0; i < rows.size(); ++i) expectMatches(*functions[i / 2], rows[i], type, i % 2 ? 4 : size);
}

INSTANTIATE_TEST_SUITE_P(Library, GroupFunctions, ::testing::Values(kFloat, kHalf, kIntegers[0], kIntegers[4]),
                         ::testing::PrintToStringParamName());

const Program& groups() {
  static const Program program(readSource("groups.inc"));
  return program;
}

TEST(Library, SimdGroupMatricesMultiply) {
  std::vector<float> source(16 * 16);
  for (size_t i = 0; i < source.size(); ++i) source[i] = static_cast<float>(i * 7 % 11) - 5;
  const Buffer result(64 * sizeof(float));
  const Kernel kernel = groups().kernel("multiplyTiles");
  const MTL::Size threads{kernel.pipeline->threadExecutionWidth(), 1, 1};
  kernel.run({{Buffer(source), result}}, threads, threads);
  std::vector<float> expected(64, 0.5);
  for (size_t i = 0; i < 64; ++i) {
    for (size_t k = 0; k < 8; ++k) expected[i] += 2 * source[i / 8 * 16 + k] * source[(3 + i % 8) * 16 + 8 + k];
  }
  EXPECT_EQ(result.copy<float>(), expected);
}

TEST(Library, AtomicsReturnTheOldValue) {
  std::vector<Claim> claims;
  for (const char* place : {"ints[one]", "shared[one]"}) {
    const auto add = [&](const char* call, double result, double after) {
      claims.push_back({fmt::format("auto p = &{}; int e = -6, wrong = 1; atomic_store_explicit(p, -6, kRelaxed); "
                                    "const int result = {}; return int2(result, atomic_load_explicit(p, kRelaxed));",
                                    place, call),
                        {result, after}});
    };
    add("atomic_exchange_explicit(p, 3, kRelaxed)", -6, 3);
    add("atomic_fetch_add_explicit(p, 3, kRelaxed)", -6, -3);
    add("atomic_fetch_sub_explicit(p, 3, kRelaxed)", -6, -9);
    add("atomic_fetch_min_explicit(p, 3, kRelaxed)", -6, -6);
    add("atomic_fetch_max_explicit(p, 3, kRelaxed)", -6, 3);
    add("atomic_fetch_and_explicit(p, 3, kRelaxed)", -6, -6 & 3);
    add("atomic_fetch_or_explicit(p, 3, kRelaxed)", -6, -6 | 3);
    add("atomic_fetch_xor_explicit(p, 3, kRelaxed)", -6, -6 ^ 3);
    add("atomic_compare_exchange_weak_explicit(p, &e, 3, kRelaxed, kRelaxed)", 1, 3);
    add("atomic_compare_exchange_weak_explicit(p, &wrong, 3, kRelaxed, kRelaxed) ? 0 : wrong", -6, -6);
  }
  claims.push_back(
      {"auto p = (device atomic_bool*)ints; atomic_store_explicit(p, true, kRelaxed); "
       "return bool2(atomic_exchange_explicit(p, false, kRelaxed), atomic_load_explicit(p, kRelaxed));",
       {1, 0}});
  expectClaims(claims, {.declarations = "#define kRelaxed memory_order_relaxed",
                        .parameters = ", device atomic_int* ints [[buffer(1)]], threadgroup atomic_int* shared",
                        .arguments = {{Buffer(8)}, {}, {}, {16}}});
}

TEST(Library, AtomicsHoldUnderContention) {
  constexpr uint32_t kThreads = 4096;
  std::vector<uint32_t> values(kThreads);
  std::ranges::generate(values, std::mt19937(1));
  const Buffer words(std::vector<uint32_t>{0, UINT32_MAX, 0, 0, 0, 0});
  groups().kernel("contend").run({{Buffer(values), words}}, {kThreads, 1, 1}, {64, 1, 1});
  const uint32_t sum = std::reduce(values.begin(), values.end());
  EXPECT_EQ(words.copy<uint32_t>(),
            (std::vector{sum, std::ranges::min(values), std::ranges::max(values),
                         std::reduce(values.begin(), values.end(), 0U, std::bit_xor()), sum, sum}));
}

TEST(Library, WideAndRealAtomics) {
  constexpr uint32_t kThreads = 1024;
  std::vector<uint64_t> values(kThreads);
  std::ranges::generate(values, std::mt19937_64(1));
  const Buffer ends(std::vector<uint64_t>{UINT64_MAX, 0});
  const Buffer sum(std::vector<float>{0.5});
  groups().kernel("contendWidely").run({{Buffer(values), ends, sum}}, {kThreads, 1, 1}, {64, 1, 1});
  EXPECT_EQ(ends.copy<uint64_t>(), (std::vector{std::ranges::min(values), std::ranges::max(values)}));
  EXPECT_EQ(sum.as<float>()[0], 0.5 + kThreads * 1.75);
}

TEST(Library, BarriersOrderAScanOfNarrowValues) {
  constexpr size_t kGroup = 128;
  std::vector<uint8_t> values(3 * kGroup);
  std::ranges::generate(values, std::mt19937(1));
  const Buffer buffer(values);
  groups().kernel("scanAndReverse").run({{buffer}, {}, {}, {2 * kGroup}}, {values.size(), 1, 1}, {kGroup, 1, 1});
  for (auto group = values.begin(); group != values.end(); group += kGroup) {
    std::partial_sum(group, group + kGroup, group);
    std::reverse(group, group + kGroup);
  }
  EXPECT_EQ(buffer.copy<uint8_t>(), values);
}

}  // namespace
}  // namespace gnomon::testing
