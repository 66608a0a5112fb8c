#include <random>

#include "scene/fixtures.h"
#include "scene/math.h"

namespace gnomon::testing {
namespace {

Scene meshOf(std::vector<Float3> corners, const simd_double4x4& transform = toSimd(kIdentity)) {
  Scene scene{
      .materials = {{}}, .meshes = {{.positions = std::move(corners)}}, .instances = {{0, toMatrix(transform)}}};
  for (uint32_t i = 0; i < scene.meshes[0].positions.size(); ++i) scene.meshes[0].indices.push_back(i);
  return scene;
}

// How far out the furthest vertex is in the picture, where 1 is its edge.
double extentInView(const Scene& scene, const Camera& camera, double aspect) {
  const simd_double3 forward = simd_normalize(toSimd(camera.target) - toSimd(camera.eye));
  const simd_double3 right = simd_normalize(simd_cross(forward, toSimd(camera.up)));
  double extent = 0;
  for (size_t i = 0; i < scene.meshes[0].positions.size(); ++i) {
    const simd_double3 p = toSimd(worldPosition(scene, 0, i)) - toSimd(camera.eye);
    const double half = simd_dot(p, forward) * std::tan(camera.verticalFov / 2);
    EXPECT_GT(half, 0);
    extent = std::max({extent, std::abs(simd_dot(p, right)) / half / aspect,
                       std::abs(simd_dot(p, simd_cross(right, forward))) / half});
  }
  return extent;
}

TEST(Staging, AnySubjectFillsThePictureAndStaysInsideIt) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int round = 0; round < 100; ++round) {
    std::vector<Float3> corners(30);
    for (Float3& corner : corners) corner = toFloat3(simd_double3{between(-1, 1), between(-1, 1), between(-1, 1)});
    const double unit = std::pow(10, between(-4, 4));
    Scene scene = meshOf(corners, composeTransform(simd_double3{1e5, -1e4, 0} * unit,
                                                   rotationAbout(simd_double3{0.6, 0, 0.8}, between(0, 6)),
                                                   simd_double3{between(0.1, 5), -1, 1} * unit));
    addGround(scene);
    Framing framing{.aspect = between(0.4, 3), .verticalFov = between(0.2, 1), .turn = between(0, 6)};
    EXPECT_NEAR(extentInView(scene, framingCamera(scene, framing), framing.aspect), 0.8, 1e-3) << round;

    framing.turntable = true;
    const Camera camera = framingCamera(scene, framing);
    for (int step = 0; step < 12; ++step) {
      EXPECT_LT(
          extentInView(scene, orbit(camera, toVector(centerOf(subjectBounds(scene))), step * 0.5), framing.aspect), 1);
    }
  }
}

TEST(Staging, NothingAndASinglePointStillGetACamera) {
  for (Scene scene : {Scene{}, meshOf({{1, 2, 3}, {1, 2, 3}, {1, 2, 3}})}) {
    EXPECT_FALSE(addGround(scene));
    scene.cameras = {framingCamera(scene)};
    EXPECT_NO_THROW(validate(scene));
  }
}

TEST(Staging, OrbitIsAnticlockwiseFromAbove) {
  EXPECT_TRUE(near(orbit({.eye = {1, 5, 2}}, {1, 0, 0}, kPi / 2).eye, {3, 5, 0}));
}

TEST(Staging, TheGroundTouchesATurnedObject) {
  // Its box, once turned, would reach down to -1.41.
  Scene scene =
      meshOf({{-1, 0, 0}, {0, -1, 0}, {0, 1, 1}}, composeTransform({}, rotationAbout(simd_double3{0, 0, 1}, kPi / 4)));
  const Bounds before = subjectBounds(scene);
  ASSERT_TRUE(addGround(scene));
  EXPECT_NEAR(worldPosition(scene, 1, 0)[1], -std::sqrt(0.5), 1e-3);
  EXPECT_TRUE(scene.materials[1].shadowCatcher);
  EXPECT_EQ(subjectBounds(scene).max, before.max);
  EXPECT_FALSE(addGround(scene));
}

TEST(Staging, TheGroundWaitsBelowAFallButNotBelowADip) {
  for (const auto& [lowest, expected] : {std::pair(-3.0, -3.0), {-0.02, 0.0}}) {
    Scene scene = meshOf({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    ASSERT_TRUE(addGround(scene, {{0, lowest, 0}, {1, 1, 0}}));
    EXPECT_NEAR(worldPosition(scene, 1, 0)[1], expected, 1e-3);
  }
}

TEST(Staging, ASceneWithAFloorOrACameraGetsNoGround) {
  Scene floored =
      meshOf({{-5, 0, -5}, {-5, 0, 5}, {5, 0, 5}, {-5, 0, -5}, {5, 0, 5}, {5, 0, -5}, {0, 0, 0}, {1, 0, 0}, {0, 2, 0}});
  EXPECT_FALSE(addGround(floored));
  Scene filmed = meshOf({{0, 0, 0}, {1, 0, 0}, {0, 2, 0}});
  filmed.cameras.emplace_back();
  EXPECT_FALSE(addGround(filmed));
}

TEST(Staging, TheDemoIsValidAndBringsItsOwnView) {
  const Scene scene = demoScene();
  EXPECT_NO_THROW(validate(scene));
  EXPECT_EQ(scene.cameras.size(), 1);
  EXPECT_LT(scene.lights.at(0).direction[1], 0);
}

TEST(Sun, MatchesReferencePositions) {
  struct Case {
    const char* time;
    Place place;
    std::array<double, 2> azimuthAndElevation;
  };
  // The worked example of NREL's Solar Position Algorithm (TP-560-34302), then values from PyEphem 4.1.4.
  for (const Case& reference : {Case{"2003-10-17T12:30:30-07:00", {39.742476, -105.1786}, {194.34024, 90 - 50.11162}},
                                {"2026-06-21T12:00Z", {51.4779, 0}, {179.1134, 61.9652}},
                                {"2026-12-21T22:30Z", {-33.8688, 151.2093}, {90.6050, 44.6439}},
                                {"2030-06-21T22:45Z", {69.6492, 18.9553}, {359.7441, 3.3034}},
                                {"1965-03-20T22:50Z", {-0.1807, -78.4678}, {270.0707, 7.9275}},
                                {"2088-02-29T03:00Z", {35.6762, 139.6503}, {182.2741, 46.6864}}}) {
    const SolarPosition sun = solarPosition(reference.place, parseTime(reference.time));
    EXPECT_TRUE(near(std::array{sun.azimuth, sun.elevation}, reference.azimuthAndElevation, 0.012)) << reference.time;
  }
  EXPECT_TRUE(failsWith("latitude", [] { solarPosition({151, -33}, {}); }));
}

TEST(Sun, ShinesNorthAtNoonEastAtDuskAndNotAtNight) {
  const Light noon = sunAt({45, 0}, parseTime("2026-03-20T12:07Z"));
  EXPECT_TRUE(near(noon.direction, {0, -std::sqrt(0.5), -std::sqrt(0.5)}, 0.01));
  const Light dusk = sunAt({45, 0}, parseTime("2026-03-20T17:50Z"));
  EXPECT_GT(dusk.direction[0], 0.99);
  EXPECT_TRUE(dusk.color[2] < noon.color[2] / 2 && dusk.intensity < noon.intensity);
  EXPECT_EQ(sunAt({45, 0}, parseTime("2026-03-20T23:00Z")).intensity, 0);
}

TEST(Sun, TimesNeedAZoneAndARealDate) {
  for (const char* text : {"2001-09-09T01:46:40Z", "2001-09-09 03:46:40.25+02:00", "2001-09-08t20:16:40-0530",
                           "2001-09-09 02:46:40 +01"}) {
    EXPECT_EQ(parseTime(text).time_since_epoch().count(), 1'000'000'000) << text;
  }
  EXPECT_TRUE(failsWith("no zone", [] { parseTime("2026-06-21T12:00"); }));
  for (const char* text :
       {"", "2026-02-29T12:00Z", "2026-06-21T24:00Z", "21/06/2026 12:00Z", "2026-06-21", "2026-06-21T12:00Zulu"}) {
    EXPECT_TRUE(failsWith("not a date and time", [&] { parseTime(text); })) << text;
  }
}

}  // namespace
}  // namespace gnomon::testing
