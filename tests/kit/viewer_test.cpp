// gnomon view in a real window. What it shows is compared with gnomon render, and its moves with their geometry.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "cli/viewer/navigation.h"
#include "kit/desktop.h"
#include "support/glb_writer.h"
#include "support/scene_builder.h"

namespace gnomon::testing {
namespace {

using simd::double2;
using simd::double3;
using viewer::Navigation;

const std::string kGnomon = "'" GNOMON_BUILD_DIR "/bin/gnomon' ";

// In heights of the picture from its centre, to the right and down.
double2 project(const Camera& camera, double3 point) {
  const double3 ahead = simd::normalize(toSimd(camera.target) - toSimd(camera.eye)),
                offset = point - toSimd(camera.eye);
  const double3 right = simd::normalize(simd::cross(ahead, toSimd(camera.up))), down = simd::cross(ahead, right);
  const double height = camera.orthographicHeight > 0 ? camera.orthographicHeight
                                                      : 2 * simd::dot(offset, ahead) * std::tan(camera.verticalFov / 2);
  return double2{simd::dot(offset, right), simd::dot(offset, down)} / height;
}

double hundredths(int least, int most) { return *rc::gen::inRange(least, most) / 100.0; }

RC_GTEST_PROP(Navigation, TheSceneFollowsThePointer, ()) {
  const double3 target{25000, hundredths(-900, 900), 3},
      back{hundredths(-900, 900), hundredths(-200, 200), hundredths(200, 900)};
  const Camera start{.eye = gnomon::toVector(target + back),
                     .target = gnomon::toVector(target),
                     .orthographicHeight = *rc::gen::element(0, 7) * 1.0};
  const double2 drag{hundredths(1, 10), hundredths(-10, -1)};
  Navigation panned(start), orbited(start), looked(start), zoomed(start);
  panned.pan(drag);
  RC_ASSERT(simd::distance(project(panned.camera(), target), drag) < 1e-9);

  orbited.orbit(drag);
  const double2 nearSide = project(orbited.camera(), target + back / 4);
  RC_ASSERT(nearSide.x > 0 && nearSide.y < 0 && orbited.camera().target == start.target);
  RC_ASSERT(std::abs(simd::distance(toSimd(orbited.camera().eye), target) - simd::length(back)) < 1e-9);

  looked.look(drag);
  const double2 left = project(looked.camera(), target);
  RC_ASSERT(left.x < 0 && left.y > 0 && looked.camera().eye == start.eye);

  const double3 beside = target + simd::cross(double3{0, 1, 0}, back) / 10;
  zoomed.zoom(2);
  RC_ASSERT(std::abs(project(zoomed.camera(), beside).x * 0.85 * 0.85 - project(start, beside).x) < 1e-9);
}

TEST(Navigation, StaysUsableAtTheExtremes) {
  Navigation above({.eye = {0, 5, 0}, .up = {1, 0, 0}});
  above.orbit(double2{0, -0.01});
  EXPECT_LT(project(above.camera(), double3{1, 0, 0}).y, -0.1);
  above.orbit(double2{0, 100});
  for (int step = 0; step < 10000; ++step) above.zoom(1);
  above.zoom(-100);
  above.fly(double3{1, 0, 0});
  EXPECT_TRUE(std::isfinite(simd::length(project(above.camera(), double3{1, 0, 0}))));
}

class Viewer : public ::testing::Test {
 protected:
  // A box that slides over a ground, under the file's own camera and sun. Maps kept from another view would
  // round a few pixels differently.
  void open(const std::string& options) {
    SceneBuilder builder;
    builder.box({0, 1, 0}, Vec3(1));
    builder.ground(20);
    builder.look({0, 4, 6}, Vec3(0));
    builder.light(sunLight(40, 60));
    GlbWriter writer(builder.scene);
    writer.document["nodes"][0].erase("matrix");
    writer.animate(0, "translation", {0, 4}, writer.addAccessor(std::vector<Float3>{{-2, 1, 0}, {2, 1, 0}}));
    writer.save(folder / "box.glb");
    viewer.emplace(fmt::format("{}{}view {} --no-reuse-maps {}", desktop.variable(), kGnomon, scene, options));
    ASSERT_TRUE(eventually([&] { return desktop.picture().at(desktop.picture().width - 9, 199)[1] != 0; }))
        << viewer->errors();
  }

  void TearDown() override {
    desktop.xdotool("key ctrl+q");
    EXPECT_EQ(viewer->wait(), 0);
    EXPECT_EQ(viewer->errors(), expectedErrors);
  }

  std::string printedView() {
    const size_t before = viewer->output().size();
    desktop.xdotool("key p");
    EXPECT_TRUE(eventually([&] { return viewer->output().size() > before; }));
    const std::string line = viewer->output().substr(before);
    return line.substr(0, line.size() - 1);
  }

  static double3 vectorAfter(const std::string& option, const std::string& line) {
    std::istringstream text(line.substr(line.find(option) + option.size()));
    double x = 0, y = 0, z = 0;
    char comma = 0;
    text >> x >> comma >> y >> comma >> z;
    return {x, y, z};
  }

  // To the right of `left`, the window comes to show what gnomon render draws.
  void expectPictureOf(const std::string& options, uint32_t left = 0) {
    Program render(fmt::format("{}render {} --quiet -o out.png {}", kGnomon, scene, options));
    ASSERT_EQ(render.wait(), 0) << render.errors();
    const Image expected = readImage(render.folder / "out.png");
    EXPECT_TRUE(eventually([&] {
      const Image shown = desktop.picture();
      if (shown.pixels.size() != expected.pixels.size()) return false;
      size_t wrong = 0;
      for (size_t i = 0; i < shown.pixels.size(); ++i)
        wrong += i / 4 % shown.width >= left && std::abs(shown.pixels[i] - expected.pixels[i]) > 4;
      return wrong < shown.pixels.size() / 5000;
    })) << options;
  }

  ScratchFolder folder;
  std::string scene = "'" + (folder / "box.glb").string() + "'";
  std::string expectedErrors;
  Desktop desktop;
  std::optional<Program> viewer;
};

TEST_F(Viewer, OrbitsDragsTheSunAndResizes) {
  const std::string options = "--size 320x200 --time 1 --samples 2 --sun -1,-1,0";
  ASSERT_NO_FATAL_FAILURE(open(options));
  EXPECT_EQ(desktop.title(), "box.glb - Gnomon");
  desktop.xdotool("mousemove 100 100 key h");
  expectPictureOf(options);
  const std::string before = printedView();

  // Half the height is a quarter turn.
  desktop.xdotool(
      "mousedown 1 mousemove 200 100 mouseup 1 keydown ctrl mousedown 1 mousemove 200 60 mouseup 1 keyup ctrl");
  const std::string after = printedView();
  desktop.resize(250, 330);
  const double3 from = vectorAfter("--eye", before) - vectorAfter("--target", before);
  EXPECT_LT(
      simd::distance(vectorAfter("--eye", after) - vectorAfter("--target", after), double3{-from.z, from.y, from.x}),
      1e-4);
  EXPECT_NEAR(vectorAfter("--sun", after).y, -std::sin(63 * kDegree), 1e-4);
  expectPictureOf(after + " --size 250x330 --samples 2");
}

TEST_F(Viewer, FliesAndPlays) {
  ASSERT_NO_FATAL_FAILURE(open("--size 320x200 --time 1 --samples 1"));
  desktop.xdotool("mousemove 100 100 key h");
  const std::string before = printedView();
  desktop.xdotool("key space keydown e sleep 0.2 keyup e key space");
  const std::string after = printedView();
  const double3 way = vectorAfter("--eye", after) - vectorAfter("--eye", before);
  EXPECT_LT(simd::distance(simd::normalize(way), double3{0, 1, 0}), 1e-4);
  EXPECT_NE(vectorAfter("--time", after).x, 1);
  expectPictureOf(after + " --samples 1");
}

TEST_F(Viewer, ThePanelTakesClicksAndChangesThePicture) {
  const std::string options = "--size 560x300 --time 1 --samples 1";
  ASSERT_NO_FATAL_FAILURE(open(options));
  const std::string before = printedView();
  desktop.xdotool("mousemove 24 44 click 1");
  expectPictureOf(options + " --show cascades", 320);
  // Tints off, and then None from the list of biases.
  desktop.xdotool("click 1 mousemove 60 90 click 1 mousemove 60 131 click 1");
  expectPictureOf(options + " --bias none", 320);
  EXPECT_EQ(printedView(), before);

  const Image plain = desktop.picture();
  desktop.xdotool("mousemove 90 44 click 1 mousemove 149 44 click 1");
  EXPECT_TRUE(eventually([&] { return desktop.picture().at(400, 150)[0] != plain.at(400, 150)[0]; }))
      << "the maps' window";
}

TEST_F(Viewer, OutlivesSettingsThatTheRendererRefuses) {
  const std::string options = "--size 560x300 --time 1 --samples 1";
  ASSERT_NO_FATAL_FAILURE(open(options));
  // Closes three sections, opens Picture, and types into its exposure.
  for (const int y : {67, 90, 113, 136}) desktop.xdotool(fmt::format("mousemove 100 {} click 1", y));
  desktop.xdotool("mousemove 100 205 keydown ctrl click 1 keyup ctrl key 9 9 Return");
  ASSERT_TRUE(eventually([&] { return viewer->errors().ends_with('\n'); }));
  expectedErrors = viewer->errors();
  EXPECT_NE(expectedErrors.find("exposure is 99"), std::string::npos);
  desktop.xdotool("keydown ctrl click 1 keyup ctrl key minus 1 5 BackSpace Return");
  expectPictureOf(options + " --exposure -1", 320);
}

}  // namespace
}  // namespace gnomon::testing
