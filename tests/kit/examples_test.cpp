// Each example's picture against the one that its geometry implies.
#include <gtest/gtest.h>

#include <optional>

#include "kit/desktop.h"
#include "scene/math.h"

namespace gnomon::testing {
namespace {

using simd::double2;
using simd::double3;

Image run(const std::string& example, int frames) {
  Program program("GNOMON_FRAMES=" + std::to_string(frames) +
                  " GNOMON_FRAME_FILE=last.png '" GNOMON_BUILD_DIR "/examples'/" + example);
  EXPECT_EQ(program.wait(), 0);
  EXPECT_EQ(program.errors(), "");
  return readImage(program.folder / "last.png");
}

// `truth` gives the linear colour at a point from -1 to 1 with y up, or none near an edge.
void expectPicture(const Image& image, const std::function<std::optional<double3>(double2)>& truth) {
  ASSERT_EQ(image.width, 640);
  ASSERT_EQ(image.height, 320);
  size_t scored = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const auto colour = truth(double2{(x + 0.5) / 320 - 1, 1 - (y + 0.5) / 160});
      scored += colour.has_value();
      for (int i = 0; colour && i < 3; ++i)
        ASSERT_NEAR(image.at(x, y)[i], 255 * linearToSrgb((*colour)[i]), 2) << x << "," << y;
    }
  }
  EXPECT_GT(scored, 0.8 * image.width * image.height);
}

std::optional<double3> twoTriangles(double2 point) {
  const double x = 2 * (point.x < 0 ? point.x + 1 : point.x) - 1, top = (point.y + 1) / 2;
  const double3 weights{(1 - top - x) / 2, (1 - top + x) / 2, top};
  if (std::abs(simd::reduce_min(weights)) < 0.01) return {};
  return simd::reduce_min(weights) > 0 ? weights : 0;
}

double3 shade(double3 colour, double3 normal, double3 toLight, double visibility = 1) {
  return colour * (0.1 + 0.9 * std::max(0.0, simd::dot(simd::normalize(normal), toLight)) * visibility);
}

TEST(Examples, BothVertexLayoutsGiveTheSameTriangle) { expectPicture(run("vertex_layouts", 1), twoTriangles); }

TEST(Examples, RunInARealWindow) {
  const Desktop desktop;
  Program program(desktop.variable() + "'" GNOMON_BUILD_DIR "/examples/vertex_layouts'");
  ASSERT_TRUE(eventually([&] { return desktop.picture().at(480, 300)[0] != 0; })) << program.errors();
  expectPicture(desktop.picture(), twoTriangles);
  desktop.requestClose();
  EXPECT_EQ(program.wait(), 0);
  EXPECT_EQ(program.errors(), "");
}

TEST(Examples, UniformsReachTheFrameThatTheyWereWrittenFor) {
  constexpr int kFrame = 10;
  expectPicture(run("uniforms", kFrame + 1), [](double2 point) -> std::optional<double3> {
    const double2 grid{8 * (point.x + 1), 4 * (point.y < 0 ? point.y + 1 : point.y)}, cell = simd::floor(grid);
    const double size = 0.6 + 0.3 * std::sin(0.1 * kFrame + 0.5 * (cell.x + cell.y));
    const double outside = simd::reduce_max(simd::abs(grid - cell - 0.5)) - size / 2;
    if (std::abs(outside) < 0.005) return {};
    return outside > 0 ? double3(0) : point.y < 0 ? double3(1) : double3{cell.x / 15, cell.y / 3, 1};
  });
}

TEST(Examples, AStretchedModelIsLitByItsTrueNormals) {
  expectPicture(run("model_io '" GNOMON_SOURCE_DIR "/examples/octahedron.obj'", 1),
                [](double2 point) -> std::optional<double3> {
                  // The faces are |x| / 1.5 + |y| + z = 1.
                  const double outside = std::abs(2.5 * point.x) / 1.5 + std::abs(1.25 * point.y) - 1;
                  if (std::abs(outside) < 0.01) return {};
                  if (outside > 0) return 0;
                  return shade(double3{1, 0.5, 0.2}, double3{simd::sign(point.x) / 1.5, simd::sign(point.y), 1},
                               double3{-2, 3, 6} / 7);
                });
}

TEST(Examples, ShadowsMatchRayTracing) {
  const double3 back{0, 0.6, 0.8}, up{0, 0.8, -0.6}, centre{0, 1.5, 0}, toLight{-0.6, 0.8, 0};
  const auto missBy = [&](double3 from, double3 along) { return simd::length(simd::cross(centre - from, along)); };
  size_t shadowed = 0;
  expectPicture(run("shadows", 1), [&](double2 point) -> std::optional<double3> {
    const double3 ray = double3{5 * point.x, 0, 0} + 2.5 * point.y * up;
    const double miss = missBy(ray, back);
    if (std::abs(miss - 1) < 0.03) return {};
    if (miss < 1) {
      const double3 normal = ray - centre + back * (simd::dot(centre - ray, back) + std::sqrt(1 - miss * miss));
      if (std::abs(simd::dot(normal, toLight) - 0.1) < 0.3) return {};
      return shade(double3{0.9, 0.2, 0.1}, normal, toLight);
    }
    const double3 ground = ray - back * ray.y / back.y;
    const double outside = std::max(std::abs(ground.x) - 4, std::abs(ground.z) - 3),
                 clear = missBy(ground, toLight) - 1;
    if (std::abs(outside) < 0.03 || std::abs(clear) < 0.03) return {};
    shadowed += clear < 0;
    return outside > 0 ? 0 : shade(0.8, double3{0, 1, 0}, toLight, clear > 0);
  });
  EXPECT_GT(shadowed, 5000);
}

}  // namespace
}  // namespace gnomon::testing
