// What carries over from one frame to the next, and what must not.
#include "gnomon/error.h"
#include "render/fixture.h"

namespace gnomon::testing {
namespace {

class Frames : public OnEachPath {
 protected:
  Image next(const Scene& scene) { return renderer.render(scene.cameras[0], settings); }
};
RUN_ON_EACH_PATH(Frames);

void move(Instance& instance, const Vec3& by) {
  instance.transform = toMatrix(placement(by) * toMat(instance.transform));
}

TEST_P(Frames, MapsAreReusedUntilALightOrACasterMoves) {
  settings.show = Show::Shadow;
  for (const char* name : {"yard", "point-light"}) {
    SCOPED_TRACE(name);
    Scene scene = *makeTrap(name);
    scene.meshes[1].deforms = true;
    Image last = draw(scene);
    const auto expectRedrawThenReuse = [&] {
      EXPECT_GT(renderer.stats().shadowTexelsDrawn, 0);
      EXPECT_EQ(shareThatDiffers(last, next(scene)), 0);
      EXPECT_EQ(renderer.stats().shadowTexelsDrawn, 0);
      const Score score = scoreShadows(trace(scene), last);
      EXPECT_LT(score.falseShadowPercent(), 0.2);
      EXPECT_LT(score.leakPercent(), 2);
    };
    const auto update = [&] {
      renderer.updateScene(scene);
      last = next(scene);
      expectRedrawThenReuse();
    };
    expectRedrawThenReuse();
    for (size_t i = 1; i < scene.instances.size(); ++i) move(scene.instances[i], {0.7, 0, 0});
    update();
    for (Float3& position : scene.meshes[1].positions) position[0] += position[1] + 0.5F;
    update();
    scene.lights[0].direction[2] += 0.5;
    scene.lights[0].position[0] += 1;
    renderer.setLights(scene.lights);
    last = next(scene);
    expectRedrawThenReuse();

    settings.shadows.reuseMaps = false;
    EXPECT_EQ(shareThatDiffers(last, next(scene)), 0);
    EXPECT_GT(renderer.stats().shadowTexelsDrawn, 0);
    settings.shadows.reuseMaps = true;
  }
}

TEST_P(Frames, MapsThatAreNotKeptHoldEveryTexelThatIsRead) {
  const ShadowSettings filters[] = {
      {}, {.filter = ShadowFilter::Pcf, .filterSize = 15}, {.filter = ShadowFilter::Poisson, .filterSize = 9}};
  for (const char* name : {"leaves", "lantern"}) {
    for (const float lightSize : {0.0F, 0.05F}) {
      Scene scene = *makeTrap(name);
      scene.lights[0].size = lightSize;
      for (const ShadowSettings& shadows : std::span(filters).first(lightSize > 0 ? 1 : 3)) {
        settings.shadows = shadows;
        settings.show = Show::Shadow;
        const Image kept = draw(scene);
        settings.shadows.reuseMaps = false;
        EXPECT_EQ(draw(scene).pixels, kept.pixels)
            << name << ", filter " << shadows.filterSize << ", size " << lightSize;
      }
    }
  }
}

TEST_P(Frames, APictureDoesNotDependOnWhatWasDrawnBefore) {
  settings.samples = 3;
  settings.shadows.reuseMaps = false;
  for (const char* name : {"field", "lantern"}) {
    Scene scene = *makeTrap(name);
    Renderer fresh(renderer.device());
    fresh.setScene(scene);
    const Image first = fresh.render(scene.cameras[0], settings);

    draw(*makeTrap("city"));
    renderer.setScene(scene);
    renderer.render(fromAbove(8), {.width = 100, .height = 300, .show = Show::Shadow, .raster = GetParam()});
    Camera camera = scene.cameras[0];
    for (const double aside : {3.0, 0.5, 0.01}) {
      camera.eye[0] = scene.cameras[0].eye[0] + aside;
      renderer.render(camera, settings);
    }
    EXPECT_EQ(shareThatDiffers(first, next(scene)), 0) << name;
  }
}

TEST_P(Frames, PicturesInFlightDoNotMix) {
  const Scene scene = *makeTrap("yard");
  renderer.setScene(scene);
  const auto camera = [&](int frame) { return Camera{.eye = {frame * 1.0, 4, 9}}; };
  std::vector<std::future<Image>> pending(8);
  for (int frame = 0; frame < 8; ++frame) pending[frame] = renderer.renderAsync(camera(frame), settings);
  for (int frame = 7; frame >= 0; --frame) {
    EXPECT_EQ(shareThatDiffers(pending[frame].get(), renderer.render(camera(frame), settings)), 0) << frame;
  }
}

TEST_P(Frames, TemporalAaRemovesPoissonNoiseWhileTheCameraMoves) {
  SceneBuilder b;
  b.ground(20);
  const uint32_t strip = b.addMesh(quadMesh());
  // They face down, so only their shadows are seen.
  for (int i = -5; i <= 5; ++i) b.place(strip, placement({i * 1.5, 1, 0}, {0.7, 1, 18}, {180, 20, 0}));
  b.light(sunLight(70, 30));
  settings.ambientOcclusion = false;
  settings.shadows = {.filter = ShadowFilter::Poisson, .filterSize = 13};
  const auto lookAt = [&](int frame) { b.look({0.013 * frame, 6, 2 - 0.007 * frame}, {0.015 * frame, 0, 0}); };
  constexpr int kLast = 24;
  lookAt(kLast);
  const Image noisy = draw(b.scene);
  settings.samples = 48;
  const Image converged = next(b.scene);
  settings.temporalAa = true;
  Image blended;
  for (int frame = 0; frame <= kLast; ++frame) {
    lookAt(frame);
    blended = next(b.scene);
  }
  EXPECT_GT(meanDifference(noisy, converged), 0.3);
  EXPECT_LT(meanDifference(blended, converged), 0.5 * meanDifference(noisy, converged));
}

TEST_P(Frames, TemporalAaLeavesNoTrailBehindAThingOrItsShadow) {
  SceneBuilder b;
  b.ground(40);
  b.place(b.addMesh(boxMesh(), b.addColour({0.9, 0.05, 0.05})), placement({-8, 2, -3}, Vec3(2)));
  b.scene.cameras = {fromAbove(18)};
  b.light({.direction = {0, -1, 2}});
  settings.ambientOcclusion = false;
  settings.temporalAa = true;
  Image blended = draw(b.scene);
  for (int frame = 0; frame < 16; ++frame) {
    move(b.scene.instances[1], {0.5, 0, 0});
    renderer.updateScene(b.scene);
    blended = next(b.scene);
  }
  settings.temporalAa = false;
  const Image still = next(b.scene);
  // The box and its shadow now span columns 150 to 170, and have crossed everything from column 70.
  EXPECT_GT(*still.at(100, 100) - *still.at(160, 100), 40);
  for (uint32_t y = 40; y < 140; ++y) {
    for (uint32_t x = 60; x < 147; ++x) ASSERT_NEAR(blended.at(x, y)[1], still.at(x, y)[1], 2) << x << " " << y;
  }
}

TEST_P(Frames, PassesAreTimedOnlyOnRequest) {
  const Scene scene = *makeTrap("yard");
  draw(scene);
  EXPECT_TRUE(renderer.stats().passes.empty());
  renderer.setProfiling(true);
  renderer.draw(scene.cameras[0], settings);
  renderer.setProfiling(false);
  EXPECT_GE(renderer.stats().passes.size(), 3);
  EXPECT_GT(shareBetween(renderer.shadowMaps(), 1, 254), 0.01);
}

TEST(Renderer, RefusesWhatItCannotDrawAndCarriesOn) {
  Renderer& renderer = Renderers::underSky();
  const Scene scene = *makeTrap("yard");
  const RenderSettings small{.width = 64, .height = 36, .samples = 1};
  renderer.setScene(scene);
  const Image before = renderer.render(scene.cameras[0], small);

  const RenderSettings unusable[] = {
      {.width = 0},
      {.width = 1 << 20, .height = 1 << 20},
      {.samples = 0},
      {.shadows = {.splits = CascadeSplits::Uniform, .cascadeCount = 0}},
      {.shadows = {.splits = CascadeSplits::Uniform, .mapSize = 1 << 20}},
      {.exposure = NAN},
  };
  for (const RenderSettings& settings : unusable) {
    EXPECT_THROW(renderer.render(scene.cameras[0], settings), Error) << &settings - unusable;
  }
  const Camera blind[] = {{.eye = {}}, {.eye = {NAN, 0, 0}}, {.verticalFov = 0}, {.nearPlane = 2, .farPlane = 1}};
  for (const Camera& camera : blind) EXPECT_THROW(renderer.render(camera, small), Error) << &camera - blind;
  EXPECT_THROW(renderer.setLights({{.direction = {0, 0, 0}}}), Error);
  EXPECT_THROW(renderer.setEnvironment({4, 2, 3, {1, 2, 3}}), Error);
  EXPECT_THROW(renderer.updateScene(*makeTrap("city")), Error);
  Scene broken = scene;
  broken.meshes[0].indices[0] = 1000;
  EXPECT_THROW(renderer.setScene(broken), Error);
  EXPECT_THROW(Renderer("no such device").deviceName(), Error);

  renderer.setScene(scene);
  EXPECT_EQ(shareThatDiffers(before, renderer.render(scene.cameras[0], small)), 0);
}

}  // namespace
}  // namespace gnomon::testing
