// From a command line to settings, file names, a camera and lights. Nothing here draws.
#include <gtest/gtest.h>

#include <sstream>

#include "cli/command_line.h"
#include "cli/output_names.h"
#include "cli/shot.h"
#include "cli/values.h"
#include "support/scene_builder.h"

namespace gnomon::testing {
namespace {

using cli::Options;
using cli::OutputNames;

Options parse(const std::string& line) {
  std::istringstream stream("gnomon " + line);
  std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  std::vector<char*> arguments(words.size());
  std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
  Options options;
  cli::Command command{"gnomon", "", cli::Command::Inputs::Many, cli::drawingOptions(options), [] { return 0; }};
  command.groups.insert(command.groups.end(), {cli::qualityOptions(options), cli::sequenceOptions(options)});
  EXPECT_EQ(cli::runProgram(command, {}, options, int(arguments.size()), arguments.data()), 0) << line;
  return options;
}

Scene loneBox() {
  SceneBuilder b;
  b.box({10, 1, 0}, Vec3(2));
  return b.scene;
}

TEST(Options, EveryShadowSettingIsReachable) {
  const ShadowSettings shadows =
      parse(
          "--bias back-faces --constant-bias 0.25 --slope-bias .5 --filter Poisson --filter-size 5 --splits "
          "logarithmic --cascades 7 --map-size 512 --blend-band 0 --no-snap --no-reuse-maps")
          .settings.shadows;
  EXPECT_EQ(shadows.bias, ShadowBias::BackFaces);
  EXPECT_EQ(shadows.constantBias, 0.25F);
  EXPECT_EQ(shadows.slopeBias, 0.5F);
  EXPECT_EQ(shadows.filter, ShadowFilter::Poisson);
  EXPECT_EQ(shadows.filterSize, 5);
  EXPECT_EQ(shadows.splits, CascadeSplits::Logarithmic);
  EXPECT_EQ(shadows.cascadeCount, 7);
  EXPECT_EQ(shadows.mapSize, 512);
  EXPECT_EQ(shadows.blendBand, 0);
  EXPECT_FALSE(shadows.snap || shadows.reuseMaps);
}

TEST(Options, ValuesMayStartWithAMinusSignWhereverTheyStand) {
  const Options options =
      parse("--eye -8,2,-.3 a.glb --exposure -1.5 --sun -.5,-1e0,+0 b.glb --target=-1,0,0 --time -2");
  EXPECT_EQ(options.camera.eye, (Vector{-8, 2, -0.3}));
  EXPECT_EQ(options.camera.target, (Vector{-1, 0, 0}));
  EXPECT_EQ(options.settings.exposure, -1.5F);
  EXPECT_EQ(options.motion.time, -2);
  EXPECT_LT(glm::distance(toVec(options.lighting.lights.at(0).direction), glm::normalize(Vec3(-1, -2, 0))), 1e-12);
  EXPECT_EQ(options.inputs, (std::vector<std::filesystem::path>{"a.glb", "b.glb"}));
}

TEST(OutputNames, NoTwoPicturesShareOne) {
  EXPECT_EQ(OutputNames("", {"a.glb"}, false).path(0, 0), "render.png");
  EXPECT_EQ(OutputNames("#1 100%d.png", {"a.glb"}, false).path(0, 0), "#1 100%d.png");
  EXPECT_EQ(OutputNames("x.JPG", {"a.glb"}, true).path(0, 7), "x-0007.JPG");
  EXPECT_EQ(OutputNames("x##.png", {"a.glb"}, true).path(0, 123), "x123.png");
  EXPECT_EQ(OutputNames("{name}_%03d.exr", {"m/a#{name}.glb"}, true).path(0, 7), "a#{name}_007.exr");
  const OutputNames many("{name}.png", {"a.obj", "a.stl", "p/scene.gltf", "q/scene.gltf", "b.glb"}, false);
  const char* expected[] = {"a-obj.png", "a-stl.png", "p-scene.png", "q-scene.png", "b.png"};
  for (size_t i = 0; i < std::size(expected); ++i) EXPECT_EQ(many.path(i, 0), expected[i]);
  EXPECT_EQ(OutputNames("x.png", {"a.glb", "b.glb"}, true).path(1, 2), "x-b-0002.png");
  EXPECT_THROW(OutputNames("", {"a.glb", "./a.glb"}, false), cli::UsageError);
}

TEST(Shot, ABareModelGetsACameraASunAndAGround) {
  const Options options;
  const cli::Shot shot(options, loneBox());
  EXPECT_EQ(shot.scene.lights.size(), 1);
  EXPECT_TRUE(shot.scene.materials.back().shadowCatcher);
  const Vec3 forward = toVec(shot.camera.target) - toVec(shot.camera.eye);
  EXPECT_GT(glm::dot(glm::normalize(forward), glm::normalize(Vec3(10, 1, 0) - toVec(shot.camera.eye))), 0.99);
  EXPECT_EQ(cli::Shot(parse("--no-ground"), loneBox()).scene.instances.size(), 1);
  EXPECT_EQ(cli::Shot(parse("--eye 1,2,3"), loneBox()).scene.instances.size(), 1);
}

TEST(Shot, OptionsReplaceOnlyTheirPartOfTheFilesCameraAndAllItsLights) {
  Scene scene = loneBox();
  scene.cameras = {{.eye = {1, 2, 3}, .target = {4, 5, 6}, .verticalFov = 0.5}, {.eye = {7, 8, 9}}};
  scene.lights = {pointLight({0, 5, 0}), pointLight({1, 5, 0})};
  const Options narrow = parse("--fov 90 --lamp-size 0.5");
  const cli::Shot own(narrow, scene);
  EXPECT_EQ(own.camera.eye, scene.cameras[0].eye);
  EXPECT_DOUBLE_EQ(own.camera.verticalFov, kPi / 2);
  EXPECT_EQ(own.scene.lights.at(1).size, 0.5F);
  EXPECT_EQ(cli::Shot(parse("--camera 1"), scene).camera.eye, scene.cameras[1].eye);
  EXPECT_THROW(cli::Shot(parse("--camera 2"), scene), Error);

  const Options overhead = parse("--eye 10,9,0 --sun 0,-2,0 --sun-angle 180e-1");
  const cli::Shot replaced(overhead, scene);
  EXPECT_EQ(replaced.camera.target, (Vector{10, 1, 0}));
  EXPECT_EQ(replaced.camera.up, (Vector{0, 0, -1}));
  EXPECT_EQ(replaced.camera.verticalFov, 0.5);
  ASSERT_EQ(replaced.scene.lights.size(), 1);
  EXPECT_EQ(replaced.scene.lights[0].direction, (Vector{0, -1, 0}));
  EXPECT_FLOAT_EQ(replaced.scene.lights[0].size, float(kPi / 10));
}

TEST(Shot, TheNoonSunAtAnEquinoxShinesNorthFromTheLatitude) {
  const Options options = parse("--place 51.48,0 --date 2026-03-20T12:07Z");
  const Vec3 direction = toVec(cli::Shot(options, loneBox()).scene.lights.at(0).direction);
  EXPECT_LT(glm::distance(direction, Vec3(0, -std::cos(radians(51.48)), -std::sin(radians(51.48)))), 0.005);
}

}  // namespace
}  // namespace gnomon::testing
