// The C++ in MSL means what it means to the host's compiler.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <regex>

#include "msl_device/grammar.h"
#include "msl_device/program.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

constexpr size_t kThreads = 64;
constexpr size_t kWords = 4;
using Data = std::array<uint64_t, kWords>;

// An entry point for each side. `call` uses `device ulong* data`, which is its thread's own.
std::string hostEntry(const std::string& name, const std::string& call) {
  return fmt::format("extern \"C\" void run_{}(ulong* data) {{ {}; }}\n", name, call);
}
std::string deviceEntry(const std::string& call) {
  return fmt::format(
      "kernel void entry(device ulong* all, uint id [[thread_position_in_grid]]) {{\n"
      "  device ulong* data = all + id * {}; {};\n}}\n",
      kWords, call);
}

// Threads get different data, so they diverge.
void expectSameResults(void (*host)(uint64_t*), const Kernel& kernel) {
  std::mt19937_64 random(1);
  std::vector<Data> expected(kThreads);
  for (Data& data : expected) std::ranges::generate(data, std::ref(random));
  const Buffer buffer(expected);
  kernel.run({{buffer}}, {kThreads, 1, 1}, {kThreads, 1, 1});
  for (size_t thread = 0; thread < kThreads; ++thread) {
    host(expected[thread].data());
    using Words = std::array<uint32_t, 2 * kWords>;
    ASSERT_EQ(buffer.as<Words>()[thread], std::bit_cast<Words>(expected[thread])) << "in thread " << thread;
  }
}

std::vector<std::string> caseNames() {
  const std::string source = readSource("cases.inc");
  const std::regex pattern(R"(\nCASE\((\w+)\))");
  return {std::sregex_token_iterator(source.begin(), source.end(), pattern, 1), {}};
}

std::string callOf(const std::string& name) { return name + "((device uint*)data, data[0], data[0] >> 32)"; }

class WrittenCase : public ::testing::TestWithParam<std::string> {};

TEST_P(WrittenCase, MatchesTheHost) {
  static const HostProgram host([] {
    std::string source = readSource("cases.inc");
    for (const std::string& name : caseNames()) source += hostEntry(name, callOf(name));
    return source;
  }());
  expectSameResults(host.find<void(uint64_t*)>("run_" + GetParam()),
                    Program(readSource("cases.inc") + deviceEntry(callOf(GetParam()))).kernel("entry"));
}

INSTANTIATE_TEST_SUITE_P(Language, WrittenCase, ::testing::ValuesIn(caseNames()),
                         [](const auto& info) { return info.param; });

class GeneratedProgram : public ::testing::TestWithParam<uint32_t> {};

TEST_P(GeneratedProgram, MatchesTheHost) {
  if (driverMiscompiles()) GTEST_SKIP() << "the driver miscompiles loops";
  const std::string source = Grammar(readSource("integers.grammar"), GetParam()).fill(readSource("generated.inc"));
  SCOPED_TRACE(source);
  const HostProgram host(source + hostEntry("program", "run(data)"));
  expectSameResults(host.find<void(uint64_t*)>("run_program"),
                    Program(source + deviceEntry("run(data)")).kernel("entry"));
}

INSTANTIATE_TEST_SUITE_P(Language, GeneratedProgram, ::testing::Range(0U, seedCount(16)));

}  // namespace
}  // namespace gnomon::testing
