#include "scene/demo/patterns.h"

#include <algorithm>

namespace gnomon::demo {
namespace {

constexpr uint32_t kSide = 256;

float hashed(uint32_t value) {
  for (int round = 0; round < 3; ++round) value = (value ^ value >> 15) * 0x9E3779B1U + 1;
  return static_cast<float>(value >> 8) / (1 << 24);
}

template <class Texel>
Image paint(const Texel& texel) {
  Image image{kSide, kSide, 4, std::vector<uint8_t>(size_t{kSide} * kSide * 4)};
  for (uint32_t y = 0, at = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const simd_float4 color = texel((x + 0.5F) / kSide, (y + 0.5F) / kSide);
      for (int c = 0; c < 4; ++c) image.pixels[at++] = toByte(color[c]);
    }
  }
  return image;
}

simd_float4 opaque(simd_float3 color) { return simd_float4{color.x, color.y, color.z, 1}; }

}  // namespace

float Random::operator()(float low, float high) { return low + (high - low) * hashed(++counter_); }

float noise(float x, float y, uint32_t cells, int octaves) {
  float sum = 0;
  float total = 0;
  float weight = 1;
  for (int octave = 0; octave < octaves; ++octave, cells *= 2, weight *= 0.7F) {
    const simd_float2 at = simd_float2{x - std::floor(x), y - std::floor(y)} * static_cast<float>(cells);
    const auto i = static_cast<uint32_t>(at.x);
    const auto j = static_cast<uint32_t>(at.y);
    const simd_float2 part = at - simd_float2{static_cast<float>(i), static_cast<float>(j)};
    const simd_float2 t = part * part * (3 - 2 * part);
    const auto corner = [&](uint32_t a, uint32_t b) { return hashed((cells << 20) + (b % cells << 10) + a % cells); };
    const auto row = [&](uint32_t b) { return corner(i, b) * (1 - t.x) + corner(i + 1, b) * t.x; };
    sum += weight * (row(j) * (1 - t.y) + row(j + 1) * t.y);
    total += weight;
  }
  return sum / total;
}

Image mottled(simd_float3 dark, simd_float3 light, uint32_t cells) {
  return paint([&](float x, float y) { return opaque(dark + (light - dark) * (2.4F * noise(x, y, cells, 5) - 0.7F)); });
}

Image pitted() {
  return paint([](float x, float y) {
    constexpr float kStep = 1.0F / kSide;
    const auto height = [](float u, float v) { return noise(u, v, 32, 2); };
    const float here = height(x, y);
    return opaque(simd_normalize(simd_float3{here - height(x + kStep, y), height(x, y + kStep) - here, 0.7F}) * 0.5F +
                  0.5F);
  });
}

Image leaves() {
  struct Leaf {
    simd_float2 center, axis;
    float shade;
  };
  Random random;
  std::vector<Leaf> spray;
  constexpr int kLeaves = 26;
  constexpr float kGoldenAngle = 2.39996F;
  for (int i = 0; i < kLeaves; ++i) {
    const auto heading = [](float angle) { return simd_float2{std::cos(angle), std::sin(angle)}; };
    const float angle = kGoldenAngle * i;
    spray.push_back({0.5F + heading(angle) * 0.39F * std::sqrt((i + 0.5F) / kLeaves),
                     heading(angle + random(-0.7F, 0.7F)), random(0.72F, 1)});
  }
  return paint([&](float x, float y) {
    for (const Leaf& leaf : spray) {
      const simd_float2 offset = simd_float2{x, y} - leaf.center;
      const float along = simd_dot(offset, leaf.axis) / 0.105F;
      const float across = (offset.x * leaf.axis.y - offset.y * leaf.axis.x) / 0.052F;
      const float shade = leaf.shade * (across > 0 ? 1 : 0.9F);
      if (std::abs(across) < 1 - along * along) return simd_float4{shade, shade, shade * shade, 1};
    }
    return simd_float4{0.8F, 0.8F, 0.7F, 0};
  });
}

}  // namespace gnomon::demo
