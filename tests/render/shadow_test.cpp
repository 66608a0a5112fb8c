// Shadows against ray tracing: the defaults on every generated trap, then each technique and each artefact.
#include <fmt/core.h>

#include <set>

#include "render/fixture.h"

namespace gnomon::testing {
namespace {

class Trap : public ::testing::TestWithParam<std::string> {};

TEST_P(Trap, DefaultsMatchRayTracingOnBothPaths) {
  // Shadow maps do well on these without any special care, so they are held to a tenth of the usual leak.
  const std::set<std::string> easy{"yard",   "mirrored",      "overhead-sun",    "millimetres",
                                   "leaves", "caster-behind", "far-from-origin", "grazing-sun"};
  const Scene scene = *makeTrap(GetParam());
  RenderSettings settings{.show = Show::Shadow};
  const Truth truth = traceTruth(scene, scene.cameras[0], scene.lights[0], settings.width, settings.height);
  Renderer& renderer = Renderers::underSky();
  renderer.setScene(scene);
  for (const RasterPath path : {RasterPath::Hardware, RasterPath::Compute}) {
    SCOPED_TRACE(path == RasterPath::Compute ? "compute" : "hardware");
    settings.raster = path;
    const Score score = scoreShadows(truth, renderer.render(scene.cameras[0], settings));
    EXPECT_EQ(renderer.stats().raster, path);
    EXPECT_LE(score.falseShadowPercent(), 0.1);
    EXPECT_LE(score.leakPercent(), easy.contains(GetParam()) ? 0.2 : 2);
  }
}

INSTANTIATE_TEST_SUITE_P(, Trap, ::testing::ValuesIn(trapNames()), [](const auto& test) {
  std::string name = test.param;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
});

class Shadows : public OnEachPath {
 protected:
  void SetUp() override {
    resize(640, 360);
    settings.show = Show::Shadow;
  }
  Score score(const Scene& scene) { return scoreShadows(trace(scene), draw(scene)); }
  void useFixedCascades(uint32_t count, uint32_t mapSize, CascadeSplits splits = CascadeSplits::Practical) {
    shadows.splits = splits;
    shadows.cascadeCount = count;
    shadows.mapSize = mapSize;
  }

  ShadowSettings& shadows = settings.shadows;
};
RUN_ON_EACH_PATH(Shadows);

// The casters float high enough for any sensible bias, and are wide enough for any filter.
Scene floatingSlabs(const Light& light = sunLight(55, 70)) {
  SceneBuilder b;
  b.ground(24);
  for (int i = 0; i < 4; ++i) b.box({i % 2 ? 3.5 : -1.5, 2.5, 1.5 - 2.5 * i}, {2.5, 0.3, 2}, {0, 20 + 30 * i, 0});
  b.look({0, 6, 10}, {0, 0, 0});
  b.light(light);
  return b.scene;
}

TEST_P(Shadows, NoBiasGivesAcneAndTooMuchLeaks) {
  const Scene scene = *makeTrap("yard");
  shadows.bias = ShadowBias::None;
  const Score acne = score(scene);
  EXPECT_GT(acne.falseShadowPercent(), 10);
  EXPECT_LT(acne.leakPercent(), 2);
  shadows.bias = ShadowBias::Constant;
  shadows.constantBias = 0.03F;
  const Score leak = score(scene);
  EXPECT_LT(leak.falseShadowPercent(), 0.1);
  EXPECT_GT(leak.leakPercent(), 20);
}

TEST_P(Shadows, SlopeBiasCuresTheAcneThatAConstantOneLeavesAtALowSun) {
  const Scene scene = floatingSlabs(sunLight(15, 70));
  useFixedCascades(1, 512);
  shadows.constantBias = 0.0002F;
  shadows.bias = ShadowBias::Constant;
  EXPECT_GT(score(scene).falseShadowPercent(), 10);
  shadows.bias = ShadowBias::Slope;
  EXPECT_LT(score(scene).falseShadowPercent(), 0.5);
}

TEST_P(Shadows, BackFacesNeedNoBiasOnClosedMeshesAndKeepTheShadowsOfCards) {
  SceneBuilder b;
  b.box({0, -1, 0}, {24, 2, 24});
  b.ball({-2, 2.5, 0}, 3);
  b.look({0, 6, 10}, {0, 0, 0});
  b.light(sunLight(50, 40));
  shadows.constantBias = shadows.slopeBias = 0;
  shadows.bias = ShadowBias::Slope;
  EXPECT_GT(score(b.scene).falseShadowPercent(), 10);
  shadows.bias = ShadowBias::BackFaces;
  EXPECT_LT(score(b.scene).falseShadowPercent(), 0.5);

  b.place(b.addMesh(quadMesh()), placement({4, 3, 2}, Vec3(4)));
  shadows = {.bias = ShadowBias::BackFaces};
  const Score withCard = score(b.scene);
  EXPECT_LT(withCard.falseShadowPercent(), 0.5);
  EXPECT_LT(withCard.leakPercent(), 2);
}

// Maps leave out the back faces of solids. In these scenes, only back faces stand between the light and the ground.
class BackFaces : public Shadows {
 protected:
  void SetUp() override {
    Shadows::SetUp();
    b.ground(24);
    b.look({0, 6, 10}, {0, 0, 0});
  }
  void expectShadowsOfRays() {
    const Score score = scoreShadows(trace(b.scene), renderer.render(b.scene.cameras[0], settings));
    EXPECT_GT(score.shadowed, 10000);
    EXPECT_LT(score.falseShadowPercent(), 0.1);
    EXPECT_LT(score.leakPercent(), 2);
  }
  static void turnInsideOut(Mesh& mesh) {
    for (Float3& position : mesh.positions) position[0] = -position[0];
  }

  SceneBuilder b;
};
RUN_ON_EACH_PATH(BackFaces);

TEST_P(BackFaces, KeepALightInsideASolid) {
  b.box({0, 3, 0}, {2, 2, 2});
  b.light(pointLight({0.2, 3, 0.1}));
  renderer.setScene(b.scene);
  expectShadowsOfRays();
}

TEST_P(BackFaces, CastWhereAPartOfAClosedMeshIsInsideOut) {
  Mesh room = boxMesh();
  turnInsideOut(room);
  b.place(b.addMesh(room), Mat4(1));
  b.light(sunLight(60, 40));
  // The larger part lies apart from the room, then shares a corner with it, then an edge.
  const Mat4 blocks[] = {placement({0, 0, -12}, {8, 6, 8}), placement({7, 7, -7}, Vec3(8)),
                         placement({7, 0, -7}, {8, 6, 8})};
  for (const Mat4& block : blocks) {
    SCOPED_TRACE(&block - blocks);
    Mesh& both = b.scene.meshes.back() = {};
    appendMesh(both, room, placement(Vec3(0), Vec3(6)));
    appendMesh(both, boxMesh(), block);
    renderer.setScene(b.scene);
    expectShadowsOfRays();
  }
}

TEST_P(BackFaces, CastAfterAMeshDeformsInsideOut) {
  const uint32_t room = b.addMesh(boxMesh());
  b.scene.meshes[room].deforms = true;
  b.place(room, placement(Vec3(0), Vec3(6)));
  b.light(sunLight(60, 40));
  renderer.setScene(b.scene);
  turnInsideOut(b.scene.meshes[room]);
  renderer.updateScene(b.scene);
  expectShadowsOfRays();
}

TEST_P(Shadows, EveryModeGivesRightShadowsFromEveryKindOfLight) {
  using enum ShadowFilter;
  const ShadowSettings modes[] = {
      {.filter = Hard},
      {.filter = Hardware},
      {.filter = Pcf, .filterSize = 3},
      {.filter = Poisson},
      {.bias = ShadowBias::Constant, .constantBias = 0.02F},
      {.bias = ShadowBias::Slope, .filter = Hardware},
      {.bias = ShadowBias::BackFaces},
      {.splits = CascadeSplits::Uniform, .cascadeCount = 2},
      {.splits = CascadeSplits::Logarithmic, .cascadeCount = 6, .mapSize = 1024, .blendBand = 0},
      {.filter = Hardware, .splits = CascadeSplits::Practical, .snap = false},
  };
  for (const Light& light : {sunLight(55, 70), pointLight({1, 7, 0}), spotLight({3, 9, 2}, {0, 0, -1}, 45)}) {
    const Scene scene = floatingSlabs(light);
    const Truth truth = trace(scene);
    for (const ShadowSettings& mode : modes) {
      SCOPED_TRACE(fmt::format("light type {}, mode {}", int(light.type), &mode - modes));
      shadows = mode;
      const Score score = scoreShadows(truth, draw(scene));
      EXPECT_LT(score.falseShadowPercent(), 0.5);
      EXPECT_LT(score.leakPercent(), 3);
    }
  }
}

TEST_P(Shadows, WiderFiltersBlurTheEdgeWithoutMovingIt) {
  const Scene scene = floatingSlabs();
  useFixedCascades(1, 512);
  const auto drawWith = [&](ShadowFilter filter, uint32_t size) {
    shadows.filter = filter;
    shadows.filterSize = size;
    return draw(scene);
  };
  const auto blurred = [](const Image& picture) { return shareBetween(picture, 1, 254); };
  const Image hard = drawWith(ShadowFilter::Hard, 1);
  const Image compared = drawWith(ShadowFilter::Hardware, 1);
  EXPECT_EQ(blurred(hard), 0);
  EXPECT_GT(blurred(compared), 0.002);
  // The default filter is the same comparison, sharpened by an S-curve.
  Image sharpened = compared;
  for (uint8_t& level : sharpened.pixels) level = uint8_t(255 * glm::smoothstep(0.0, 255.0, double(level)));
  EXPECT_EQ(shareThatDiffers(sharpened, drawWith(ShadowFilter::Pcf, 1), 4), 0);
  // N x N bilinear comparisons spread an edge over N texels, and a little more where it runs across the grid.
  for (const uint32_t size : {2, 3, 5}) {
    const Image picture = drawWith(ShadowFilter::Pcf, size);
    EXPECT_NEAR(blurred(picture) / blurred(compared), size, 0.25 * size);
    EXPECT_NEAR(meanOf(picture), meanOf(hard), 0.3);
  }
  const Image poisson = drawWith(ShadowFilter::Poisson, 3);
  EXPECT_GT(blurred(poisson), 2 * blurred(compared));
  EXPECT_NEAR(meanOf(poisson), meanOf(hard), 0.3);
}

TEST_P(Shadows, CascadesDivideTheViewAsTheirSchemeSays) {
  SceneBuilder b;
  b.ground(400);
  b.look({0, 5, 0}, {0, 0, -10});
  b.scene.cameras[0].farPlane = 100;
  b.light(sunLight(50, 40));
  const Truth truth = trace(b.scene);
  const Lens lens = lensOf(b.scene);
  settings.show = Show::Cascades;
  // The view depths at which the tint changes, going up the middle of the picture.
  const auto changes = [&] {
    const Image picture = draw(b.scene);
    std::vector<double> depths;
    const uint32_t x = settings.width / 2;
    for (uint32_t y = settings.height - 1; y > 1 && truth.at(x, y - 2)->hit; --y) {
      if (!std::equal(picture.at(x, y), picture.at(x + 1, y), picture.at(x, y - 1))) {
        depths.push_back(lens.depth(truth.at(x, y)->hit->point));
      }
    }
    return depths;
  };
  shadows.blendBand = 0;
  // Where the first cascade starts is the renderer's choice. Two logarithmic splits give it away.
  useFixedCascades(3, 256, CascadeSplits::Logarithmic);
  const std::vector<double> logarithmic = changes();
  const double start = std::pow(logarithmic.at(0) / 100, 1.5) * 100;
  EXPECT_LT(start, lens.depth(truth.at(0, settings.height - 1)->hit->point));
  for (const auto& [splits, logarithmicShare] :
       {std::pair{CascadeSplits::Uniform, 0.0}, {CascadeSplits::Practical, 0.5}, {CascadeSplits::Logarithmic, 1.0}}) {
    useFixedCascades(3, 256, splits);
    const std::vector<double> depths = changes();
    ASSERT_EQ(depths.size(), 2);
    for (size_t i = 0; i < 2; ++i) {
      const double share = double(i + 1) / 3;
      const double expected =
          glm::mix(glm::mix(start, 100.0, share), start * std::pow(100 / start, share), logarithmicShare);
      EXPECT_NEAR(depths[i], expected, 0.05 * expected) << logarithmicShare;
    }
  }
  shadows.blendBand = 0.3F;
  EXPECT_GT(changes().size(), 12);
}

TEST_P(Shadows, NothingShowsWhereCascadesOrCubeFacesMeet) {
  for (const CascadeSplits splits : {CascadeSplits::Auto, CascadeSplits::Practical}) {
    shadows = {.filterSize = 3, .splits = splits};
    for (const Light& light : {sunLight(40, 30), pointLight({0.3, 3, -5}), spotLight({0, 3, -5}, {0, 0, -5}, 89.5)}) {
      SCOPED_TRACE(fmt::format("light type {}, splits {}", int(light.type), int(splits)));
      SceneBuilder b;
      b.ground(200);
      b.look({0, 1.5, 0}, {0, 0, -2.7});
      b.light(light);
      EXPECT_EQ(shareBetween(draw(b.scene), 255, 255), 1);
      b.box({0, 2.5, 0}, {400, 0.1, 400});
      EXPECT_EQ(shareBetween(draw(b.scene), 0, 0), 1);
    }
  }
}

TEST_P(Shadows, AStraightEdgeStaysStraightFromNearToFar) {
  for (const Light& light : {sunLight(50, 100), pointLight({4, 5, -6})}) {
    // The shadow of a roof that is out of view, with its edge near x = 0.
    SceneBuilder b;
    b.ground(400);
    const double edge = light.type == LightType::Point ? 2.4 : 2.48;
    b.box({edge - 100, 3, 0}, {200, 0.001, 400});
    b.look({0.4, 2, 0}, {0, 0, -4});
    b.light(light);
    const Truth truth = trace(b.scene);
    const Image picture = draw(b.scene);
    for (uint32_t y = 20; y < settings.height; ++y) {
      double excess = 0;  // Pixels.
      for (uint32_t x = 200; x < 440; ++x) excess += *picture.at(x, y) / 255.0 - truth.at(x, y)->visibility;
      ASSERT_NE(truth.at(200, y)->visibility, truth.at(439, y)->visibility);
      ASSERT_LT(std::abs(excess), 1.5) << "row " << y << ", light type " << int(light.type);
    }
  }
}

TEST_P(Shadows, EdgesSwimOnlyWithSnappingOff) {
  const Scene scene = *makeTrap("leaves");
  renderer.setScene(scene);
  const auto measure = [&](bool snap) {
    shadows.snap = snap;
    const MeanError change = swimming(scene, scene.cameras[0], scene.lights[0],
                                      [&](const Camera& camera) { return renderer.render(camera, settings); });
    EXPECT_GT(change.count, 300);
    return change.mean();
  };
  constexpr double kLimit = 0.01;
  for (const CascadeSplits splits : {CascadeSplits::Auto, CascadeSplits::Practical}) {
    shadows.splits = splits;
    EXPECT_LT(measure(true), kLimit) << int(splits);
    EXPECT_GT(measure(false), 2 * kLimit) << int(splits);
  }
}

TEST_P(Shadows, SoftShadowsMatchAnAreaLight) {
  resize(480, 270);
  const std::pair<const char*, double> lights[] = {
      {"yard", radians(3)}, {"overhead-sun", radians(10)}, {"point-light", 0.3}, {"torch", 0.2}};
  for (const auto& [name, size] : lights) {
    Scene scene = *makeTrap(name);
    // The middle of a picture of 1280 x 720, the whole of which would take long to trace.
    double& fov = scene.cameras[0].verticalFov;
    fov = 2 * std::atan(std::tan(fov / 2) * settings.height / 720);
    const Image hard = draw(scene);
    scene.lights[0].size = float(size);
    const Truth truth = trace(scene, 48);
    const MeanError error = penumbraError(truth, draw(scene));
    EXPECT_GT(error.count, 500) << name;
    EXPECT_LE(error.mean(), 0.05) << name;
    EXPECT_GT(penumbraError(truth, hard).mean(), 0.1) << name;
  }
}

TEST_P(Shadows, EachOfSeveralLightsCastsItsOwn) {
  Scene scene = floatingSlabs();
  scene.lights = {sunLight(55, 70), spotLight({-3, 9, 2}, {0, 0, -1}, 45), pointLight({1, 7, 0})};
  for (size_t i = 0; i < 3; ++i) scene.lights[i].color = {float(i == 0), float(i == 1), float(i == 2)};
  settings.show = Show::Color;
  const FloatImage shadowed = drawLinear(scene).color;
  for (Light& light : scene.lights) light.castsShadows = false;
  const FloatImage unshadowed = drawLinear(scene).color;
  for (size_t i = 0; i < 3; ++i) {
    Image visibility{settings.width, settings.height, 1, {}};
    for (size_t at = i; at < shadowed.pixels.size(); at += 4) {
      const float full = unshadowed.pixels[at];
      visibility.pixels.push_back(uint8_t(255 * (full > 0 ? std::min(shadowed.pixels[at] / full, 1.0F) : 1)));
    }
    const Score score = scoreShadows(trace(scene, 1, i), visibility);
    EXPECT_GT(score.shadowed, 2000) << i;
    EXPECT_LE(score.falseShadowPercent(), 0.1) << i;
    EXPECT_LE(score.leakPercent(), 2) << i;
  }
}

TEST_P(Shadows, TheSunsMapsFitIn128MebibytesAt1080p) {
  resize(1920, 1080);
  for (const char* name : {"field", "grazing-sun", "foliage"}) {
    draw(*makeTrap(name));
    EXPECT_GT(renderer.stats().shadowMapBytes, 0) << name;
    EXPECT_LE(renderer.stats().shadowMapBytes, 128 << 20) << name;
  }
}

}  // namespace
}  // namespace gnomon::testing
