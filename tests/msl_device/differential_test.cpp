// Generated GLSL gives the same results straight from glslang as through SPIRV-Cross's MSL and our compiler.
#include <gtest/gtest.h>

#include "msl_device/grammar.h"
#include "msl_device/program.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

using metallib::Binding;

constexpr size_t kThreads = 64;
constexpr size_t kCellWords = 24;
constexpr size_t kHashWord = 20;
constexpr size_t kSettingsWords = 44;

// Each thread ends with a hash of all its values.
std::vector<uint32_t> hashes(const Kernel& kernel) {
  std::mt19937 random(1);
  const auto quarters = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random() % 63) / 4 - 7.75F;
    return Buffer(values);
  };
  const Buffer settings = quarters(kSettingsWords);
  const Buffer cells = quarters(kThreads * kCellWords);
  using Cell = std::array<uint32_t, kCellWords>;
  for (Cell& cell : cells.as<Cell>()) std::generate(cell.begin() + kHashWord, cell.end(), std::ref(random));
  kernel.run({{settings, cells}}, {kThreads, 1, 1}, {kThreads, 1, 1});
  std::vector<uint32_t> result;
  for (const Cell& cell : cells.as<Cell>()) result.push_back(cell[kHashWord]);
  return result;
}

class GeneratedGlsl : public ::testing::TestWithParam<uint32_t> {};

TEST_P(GeneratedGlsl, GivesTheSameThroughMsl) {
  if (driverMiscompiles()) GTEST_SKIP() << "the driver miscompiles loops";
  const std::string glsl = Grammar(readSource("vectors.grammar"), GetParam()).fill(readSource("differential.inc"));
  SCOPED_TRACE(glsl);
  const std::string spirv = compileGlsl(glsl);
  const std::string msl =
      convert(spirv, "spirv-cross in --msl --msl-version 20400 --msl-decoration-binding --output out");
  const Kernel direct = kernelOf(spirv, {{.kind = Binding::Kind::UniformBuffer, .size = kSettingsWords * 4},
                                         {.written = true, .isPointer = true}});
  EXPECT_EQ(hashes(Program(msl).kernel("main0")), hashes(direct));
}

INSTANTIATE_TEST_SUITE_P(Differential, GeneratedGlsl, ::testing::Range(0U, seedCount(12)));

}  // namespace
}  // namespace gnomon::testing
