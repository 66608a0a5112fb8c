// What the renderer's tests share.
#pragma once

#include <gtest/gtest.h>

#include "gnomon/renderer.h"
#include "support/pictures.h"
#include "support/scene_builder.h"
#include "support/score.h"
#include "support/traps.h"

namespace gnomon::testing {

inline FloatImage evenEnvironment(float radiance) { return {8, 4, 3, std::vector<float>(8 * 4 * 3, radiance)}; }

// Tests share renderers, and so their pipelines. That also shows that one scene leaves nothing behind for the next.
class Renderers : public ::testing::Environment {
 public:
  static Renderer& underSky() {
    if (!underSky_) underSky_.emplace();
    return *underSky_;
  }
  // With a black environment, so that only the scene's lights count.
  static Renderer& inTheDark() {
    if (!inTheDark_) inTheDark_.emplace(underSky().device()).setEnvironment(evenEnvironment(0));
    return *inTheDark_;
  }
  void TearDown() override {
    inTheDark_.reset();
    underSky_.reset();
  }

 private:
  static inline std::optional<Renderer> underSky_;
  static inline std::optional<Renderer> inTheDark_;
};
inline const auto* const kRenderers = ::testing::AddGlobalTestEnvironment(new Renderers);

// Runs each test on both raster paths. Scenes are seen through their first camera.
class OnEachPath : public ::testing::TestWithParam<RasterPath> {
 protected:
  Image draw(const Scene& scene) {
    renderer.setScene(scene);
    return renderer.render(scene.cameras[0], settings);
  }
  LinearPicture drawLinear(const Scene& scene, Renderer& with = Renderers::inTheDark()) const {
    with.setScene(scene);
    return with.renderLinear(scene.cameras[0], settings);
  }
  Truth trace(const Scene& scene, uint32_t lightSamples = 1, size_t light = 0) const {
    return traceTruth(scene, scene.cameras[0], scene.lights[light], settings.width, settings.height, lightSamples);
  }
  Lens lensOf(const Scene& scene) const { return {scene.cameras[0], settings.width, settings.height}; }
  void resize(uint32_t width, uint32_t height) {
    settings.width = width;
    settings.height = height;
  }

  Renderer& renderer = Renderers::underSky();
  RenderSettings settings{.width = 320, .height = 180, .samples = 1, .raster = GetParam()};
};

#define RUN_ON_EACH_PATH(Suite)                                                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(RasterPath::Hardware, RasterPath::Compute), \
                           [](const auto& test) { return test.index ? "compute" : "hardware"; })

// Looks straight down on a square of this side about the origin, with +x to the right and +z down.
inline Camera fromAbove(double side) { return {.eye = {0, 10, 0}, .up = {0, 0, -1}, .orthographicHeight = side}; }

}  // namespace gnomon::testing
