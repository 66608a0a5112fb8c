// The references and measures, against analytic answers.
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/glb_writer.h"
#include "support/scene_builder.h"
#include "support/score.h"
#include "support/traps.h"

namespace gnomon::testing {
namespace {

constexpr uint32_t kSide = 100;

// A plate 2 wide at a height of 1, which faces down and so is hidden from a camera that sees 10 x 10 from above.
SceneBuilder plateOverGround() {
  SceneBuilder b;
  b.ground(20);
  b.place(b.addMesh(quadMesh()), placement({0, 1, 0}, Vec3(2), {180, 0, 0}));
  b.scene.cameras = {{.eye = {0, 5, 0}, .up = {0, 0, -1}, .orthographicHeight = 10}};
  return b;
}

Truth trace(const Scene& scene, uint32_t samples = 1, uint32_t width = kSide, uint32_t height = kSide) {
  return traceTruth(scene, scene.cameras[0], scene.lights[0], width, height, samples);
}

Image pictureOf(const Truth& truth) {
  Image image{truth.width, truth.height, 1, {}};
  for (const TruthPixel& pixel : truth.pixels) image.pixels.push_back(uint8_t(std::lround(255 * pixel.visibility)));
  return image;
}

size_t countShadowed(const Truth& truth) {
  return std::count_if(truth.pixels.begin(), truth.pixels.end(),
                       [](const TruthPixel& pixel) { return pixel.facesLight && pixel.visibility == 0; });
}

TEST(Truth, SunShadowIsWhereGeometryPutsItAtAnyOriginAndScale) {
  for (const auto& [scale, offset] : {std::pair{1.0, 0.0}, {1e-3, 0.0}, {1e3, 0.0}, {1.0, 6e6}}) {
    SceneBuilder b = plateOverGround();
    b.light({.direction = {2, -1, 1}});
    rescale(b.scene, scale, Vec3(offset));
    const Truth truth = trace(b.scene);
    for (uint32_t y = 0; y < kSide; ++y) {
      for (uint32_t x = 0; x < kSide; ++x) {
        ASSERT_EQ(truth.at(x, y)->visibility == 0, x >= 60 && x < 80 && y >= 50 && y < 70) << x << " " << y;
      }
    }
  }
}

TEST(Truth, PointLightDoublesTheShadowAndIgnoresWhatIsBeyondIt) {
  SceneBuilder b = plateOverGround();
  b.box({0, 8, 0}, {30, 1, 30});
  b.light(pointLight({0, 2, 0}));
  EXPECT_EQ(countShadowed(trace(b.scene)), 40 * 40);
}

TEST(Truth, OnlyTheInsideOfASpotsConeIsScored) {
  SceneBuilder b = plateOverGround();
  b.light(spotLight({0, 4, 0}, Vec3(0), 45));
  const Truth truth = trace(b.scene);
  EXPECT_NEAR(std::count_if(truth.pixels.begin(), truth.pixels.end(), [](const auto& p) { return p.facesLight; }),
              kPi * 40 * 40, 20);
}

TEST(Truth, MirroringKeepsTheFrontAndDoubleSidedShowsTheBack) {
  SceneBuilder b = plateOverGround();
  b.light({});
  b.scene.instances[1].transform = toMatrix(placement({0, 1, 0}, {-2, 1, 2}));
  EXPECT_DOUBLE_EQ(trace(b.scene).at(50, 50)->hit->point.y, -4);
  b.scene.instances[1].transform = toMatrix(placement({0, 1, 0}, {2, -1, 2}));
  EXPECT_DOUBLE_EQ(trace(b.scene).at(50, 50)->hit->point.y, -5);
  b.scene.materials[0].doubleSided = true;
  EXPECT_EQ(trace(b.scene).at(50, 50)->hit->normal, Vec3(0, 1, 0));
  EXPECT_DOUBLE_EQ(trace(b.scene).at(50, 50)->hit->point.y, -4);
}

TEST(Truth, BothRaysHonourAlphaMasks) {
  SceneBuilder b = plateOverGround();
  b.light({.direction = {3, -1, 0}});
  b.scene.images.push_back({2, 1, 4, {0, 0, 0, 255, 0, 0, 0, 0}});
  b.scene.meshes[1].material =
      b.addMaterial({.alphaMode = AlphaMode::Mask, .doubleSided = true, .baseColorTexture = {.image = 0}});
  const Truth truth = trace(b.scene);
  EXPECT_EQ(countShadowed(truth), 10 * 20);
  EXPECT_DOUBLE_EQ(truth.at(45, 50)->hit->point.y, -4);
  EXPECT_DOUBLE_EQ(truth.at(55, 50)->hit->point.y, -5);
}

TEST(Truth, AConvexBodyNeverShadowsItself) {
  SceneBuilder b;
  b.place(b.addMesh(sphereMesh(200)), placement({0, 0, -300}, {3, 2, 1}, {10, 20, 30}));
  b.look({0, 0, 0}, {0, 0, -1}, 0.6);
  b.light(sunLight(20, 70));
  const Truth truth = trace(b.scene);
  EXPECT_GT(scoreShadows(truth, pictureOf(truth)).lit, 1000);
  EXPECT_EQ(countShadowed(truth), 0);
}

TEST(Truth, PenumbraOfAStraightEdgeIsACircularSegment) {
  SceneBuilder b = plateOverGround();
  b.light({.size = float(2 * std::atan(0.5))});
  const Truth truth = trace(b.scene, 256);
  for (uint32_t x = 55; x < 65; ++x) {
    const double t = (x + 0.5 - 60) / 5;
    EXPECT_NEAR(truth.at(x, 50)->visibility, 0.5 + (std::asin(t) + t * std::sqrt(1 - t * t)) / kPi, 0.012);
  }
  EXPECT_LT(penumbraError(truth, pictureOf(truth)).mean(), 0.002);
  EXPECT_GT(penumbraError(truth, pictureOf(trace(b.scene))).mean(), 0.15);
}

TEST(Score, CountsOnlyEvenPixelsThatAreWrongByMoreThanAQuarter) {
  SceneBuilder b = plateOverGround();
  b.light({});
  const Truth truth = trace(b.scene);
  Image picture = pictureOf(truth);
  const auto set = [&](uint32_t x, uint8_t value) { picture.pixels[50 * kSide + x] = value; };
  set(0, 0);  // On the border.
  set(10, 192);
  set(11, 191);
  set(39, 0);  // These two are at the shadow's edge.
  set(40, 255);
  set(50, 63);
  set(51, 64);
  set(52, 255);
  const Score score = scoreShadows(truth, picture);
  EXPECT_EQ(score.lit, 98 * 98 - 22 * 22);
  EXPECT_EQ(score.shadowed, 18 * 18);
  EXPECT_EQ(score.litWrong, 1);
  EXPECT_EQ(score.shadowedWrong, 2);
  EXPECT_DOUBLE_EQ(score.leakPercent(), 200.0 / (18 * 18));
}

TEST(Swimming, IsNearZeroForFixedShadowsAndLargeForTremblingOnes) {
  const Scene scene = *makeTrap("leaves");
  const auto measure = [&](double tremor) {
    Light light = scene.lights[0];
    return swimming(scene, scene.cameras[0], light, [&](const Camera& camera) {
      Light shaken = light;
      shaken.direction[0] += tremor = -tremor;
      return pictureOf(traceTruth(scene, camera, shaken, 480, 270));
    });
  };
  const MeanError still = measure(0);
  EXPECT_GT(still.count, 100);
  EXPECT_LT(still.mean(), 0.02);
  EXPECT_GT(measure(0.02).mean(), 0.1);
}

TEST(Traps, EachHasLightAndShadowToScoreAndSurvivesAFile) {
  const ScratchFolder folder;
  for (const std::string& name : trapNames()) {
    SCOPED_TRACE(name);
    const Scene scene = *makeTrap(name);
    const Truth truth = trace(scene, 1, 480, 270);
    GlbWriter(scene).save(folder / "trap.glb");
    const Score score = scoreShadows(truth, pictureOf(trace(loadScene(folder / "trap.glb"), 1, 480, 270)));
    EXPECT_GT(score.lit, 200);
    EXPECT_GT(score.shadowed, 50);
    EXPECT_EQ(score.litWrong + score.shadowedWrong, 0);
  }
}

}  // namespace
}  // namespace gnomon::testing
