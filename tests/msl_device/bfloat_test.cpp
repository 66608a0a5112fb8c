// bfloat, which the compiler keeps as an integer.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "msl_device/program.h"

namespace gnomon::testing {
namespace {

// To eight significant bits, with ties to even.
float rounded(float x) {
  int exponent = 0;
  const float mantissa = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(mantissa * 256), exponent - 8);
}

TEST(Bfloat, RoundsEachResultToNearestEven) {
  const Program program(R"(
    uint id [[thread_position_in_grid]];
    kernel void entry(device float4* values, device bfloat* stored) {
      const bfloat2 x = bfloat2(values[id].xy);
      stored[id] = x.x;
      values[id] = float4(x.x * x.y, (x + 1.5bf).y, -x.x, x.x < x.y);
    })");
  std::mt19937 random(1);
  std::vector<std::array<float, 4>> inputs = {{257, 259}, {0, -1}, {3.4e38F, 1}};
  while (inputs.size() < 256) inputs.push_back({static_cast<int>(random() % 4000) / 4.0F - 500, random() / 1e9F});
  const Buffer values(inputs);
  const Buffer stored(2 * inputs.size());
  program.kernel("entry").run({{values, stored}}, {inputs.size(), 1, 1}, {32, 1, 1});
  for (size_t i = 0; i < inputs.size(); ++i) {
    const float x = rounded(inputs[i][0]);
    const float y = rounded(inputs[i][1]);
    const std::array<float, 4> expected = {rounded(x * y), rounded(y + 1.5F), -x, x < y ? 1.0F : 0.0F};
    EXPECT_EQ((values.as<std::array<float, 4>>()[i]), expected) << i;
    EXPECT_EQ(stored.as<uint16_t>()[i], std::bit_cast<uint32_t>(x) >> 16) << i;
  }
}

}  // namespace
}  // namespace gnomon::testing
