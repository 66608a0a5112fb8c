// The gnomon program, run as a user runs it.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <regex>
#include <set>

#include "support/files.h"
#include "support/glb_writer.h"
#include "support/pictures.h"
#include "support/scene_builder.h"
#include "support/score.h"
#include "support/traps.h"

namespace gnomon::testing {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

struct Outcome {
  int code = 0;
  std::string output;
  std::string errors;
};

class Command : public ::testing::Test {
 protected:
  void SetUp() override { GlbWriter(*makeTrap("yard")).save(folder / "yard.glb"); }

  // `arguments` is shell text.
  Outcome gnomon(const std::string& arguments) const {
    const ScratchFolder logs;
    const std::string line = fmt::format("cd '{0}' && '{1}' >'{3}/out' 2>'{3}/err' {2}", folder.path().string(),
                                         GNOMON_PROGRAM, arguments, logs.path().string());
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readText(logs / "out"), readText(logs / "err")};
  }

  // Small and quick, unless the arguments say otherwise.
  void render(const std::string& arguments) const {
    const Outcome outcome = gnomon("render --quiet --size 160x90 --samples 1 " + arguments);
    EXPECT_EQ(outcome.code, 0) << arguments;
    EXPECT_EQ(outcome.output + outcome.errors, "") << arguments;
  }

  void expectFailure(const std::string& arguments, int code, const std::string& cause) {
    const Names before = files();
    const Outcome outcome = gnomon(arguments);
    SCOPED_TRACE(arguments + " -> " + outcome.errors);
    EXPECT_EQ(outcome.code, code);
    EXPECT_NE(outcome.errors.find(cause), std::string::npos);
    EXPECT_EQ(std::count(outcome.errors.begin(), outcome.errors.end(), '\n'), 1);
    EXPECT_EQ(files(), before);
  }

  Image picture(const fs::path& name) const { return readImage(folder / name); }

  Names files(const fs::path& subfolder = ".") const {
    Names names;
    for (const auto& entry : fs::directory_iterator(folder / subfolder)) names.insert(entry.path().filename());
    return names;
  }

  // A box that slides from x = -2 to x = 2 in one second. With `staged`, it has a ground, a camera and a sun.
  void writeSlidingBox(const fs::path& name, bool staged) const {
    SceneBuilder b;
    b.box(Vec3(0), Vec3(1));
    if (staged) {
      b.ground(20);
      b.look({0, 4, 6}, Vec3(0));
      b.light(sunLight(40, 100));
    }
    GlbWriter file(b.scene);
    file.document["nodes"][0].erase("matrix");
    file.animate(0, "translation", {0, 1}, file.addAccessor(std::vector<Float3>{{-2, 1, 0}, {2, 1, 0}}));
    file.save(folder / name);
  }

  ScratchFolder folder;
};

TEST_F(Command, WithNoSceneRenderWritesTheDemo) {
  const Outcome outcome = gnomon("render --size 320x180");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.output + outcome.errors, "Wrote render.png\n");
  const Image image = picture("render.png");
  EXPECT_EQ(image.width, 320);
  EXPECT_GT(shareBetween(image, 0, 100, 1), 0.03);
  EXPECT_GT(shareBetween(image, 150, 254, 1), 0.1);
}

TEST_F(Command, ShowShadowMatchesRayTracingOfTheViewThatTheOptionsGive) {
  const Scene scene = *makeTrap("point-light");
  GlbWriter(scene).save(folder / "a scène.GLB");
  render(
      "'a scène.GLB' --show shadow --size 640x360 --eye -6,4,-5 --target -1,0,1 --fov 40 --sun -0.5,-1,0.4 -o s.png");
  const Camera camera{.eye = {-6, 4, -5}, .target = {-1, 0, 1}, .verticalFov = radians(40)};
  const Score score =
      scoreShadows(traceTruth(scene, camera, {.direction = {-0.5, -1, 0.4}}, 640, 360), picture("s.png"));
  EXPECT_GT(score.shadowed, 2000);
  EXPECT_LE(score.falseShadowPercent(), 0.1);
  EXPECT_LE(score.leakPercent(), 2);
  EXPECT_EQ(readText(folder / "s.png").substr(24, 2), std::string("\x08\x00", 2)) << "8-bit grey";
}

TEST_F(Command, BenchPrintsOneObjectAndDrawsWhatRenderDraws) {
  const Outcome outcome = gnomon("bench yard.glb --frames 3 --size 160x90 --raster compute -o bench.png");
  ASSERT_EQ(outcome.code, 0) << outcome.errors;
  const auto result = nlohmann::json::parse(outcome.output);
  EXPECT_GT(result["frame_ms"], 0);
  EXPECT_EQ(result["raster"], "compute");
  EXPECT_GT(result["shadow_texels_drawn"], 0);
  EXPECT_GE(result["passes_ms"].size(), 3);
  EXPECT_NE(gnomon("devices").output.find(result["device"].get<std::string>() + "  (default)"), std::string::npos);
  render("yard.glb --raster compute");
  EXPECT_EQ(shareThatDiffers(picture("bench.png"), picture("render.png")), 0);
}

TEST_F(Command, AFrameIsTheSameHoweverTheRangeIsSplit) {
  writeSlidingBox("box.glb", false);
  const std::string sequence = "box.glb --samples 2 --fps 4 --turntable 8 ";
  render(sequence + "--frames 0:3 -o all/");
  render(sequence + "--frames 2 -o 'one-##.png'");
  EXPECT_EQ(files("all"), (Names{"box-0000.png", "box-0001.png", "box-0002.png", "box-0003.png"}));
  EXPECT_EQ(readText(folder / "one-02.png"), readText(folder / "all/box-0002.png"));
  EXPECT_GT(shareThatDiffers(picture("all/box-0001.png"), picture("all/box-0002.png"), 20), 0.01);
}

TEST_F(Command, ShadowsFollowAnAnimation) {
  writeSlidingBox("box.glb", true);
  render("box.glb --show shadow --fps 4 --frames 0:3 -o f.png");
  render("box.glb --show shadow --time 1.75 --loop -o t.png");
  EXPECT_EQ(shareThatDiffers(picture("t.png"), picture("f-0003.png")), 0);
  Scene scene = loadScene(folder / "box.glb");
  scene.instances[0].transform = toMatrix(placement({1, 1, 0}));
  const Truth truth = traceTruth(scene, scene.cameras[0], scene.lights[0], 160, 90);
  EXPECT_LT(scoreShadows(truth, picture("f-0003.png")).leakPercent(), 2);
  EXPECT_GT(scoreShadows(truth, picture("f-0000.png")).leakPercent(), 90);
}

TEST_F(Command, ATurntableGoesOnceRoundAndReportsProgress) {
  const Outcome outcome =
      gnomon("render yard.glb --size 160x90 --samples 1 --turntable 4 --eye 0,3,8 --target 0,0,0 -o t/");
  EXPECT_NE(outcome.errors.find("4/4 frames"), std::string::npos) << outcome.errors;
  EXPECT_EQ(files("t").size(), 4);
  render("yard.glb --eye 8,3,0 --target 0,0,0");
  EXPECT_LT(meanDifference(picture("t/yard-0001.png"), picture("render.png")), 0.2);
}

TEST_F(Command, OneBadInputDoesNotStopTheOthers) {
  writeText(folder / "b.glb", readText(folder / "yard.glb").substr(0, 2000));
  writeText(folder / "c.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const Outcome outcome = gnomon("render yard.glb b.glb c.obj --size 160x90 --samples 1 -o out/");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_NE(outcome.errors.find("b.glb"), std::string::npos);
  EXPECT_EQ(files("out"), (Names{"yard.png", "c.png"}));
  render("c.obj");
  EXPECT_EQ(shareThatDiffers(picture("out/c.png"), picture("render.png")), 0);
}

TEST_F(Command, WritesEachFormatAndKeepsTheShadowOnATransparentBackground) {
  writeSlidingBox("box.glb", false);
  for (const char* name : {"a.png", "a.jpg", "a.exr"}) render(std::string("box.glb -o ") + name);
  EXPECT_LT(meanDifference(picture("a.png"), picture("a.jpg")), 2);
  EXPECT_EQ(readHdrImage(folder / "a.exr").width, 160);
  render("box.glb --transparent");
  const Image cutOut = picture("render.png");
  EXPECT_GT(shareBetween(cutOut, 0, 0, 3), 0.5);
  EXPECT_GT(shareBetween(cutOut, 50, 240, 3), 0.002);
  EXPECT_GT(shareBetween(cutOut, 255, 255, 3), 0.005);
}

TEST_F(Command, AnEnvironmentFileAndTheUpAxisReachThePicture) {
  writeText(folder / "green.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x02\x80\x02\x81\x02\x80\x02\x81");
  writeText(folder / "y.obj", "v 0 0 0\nv 1 0 0\nv 0 2 -1\nf 1 2 3\n");
  writeText(folder / "z.obj", "v 0 0 0\nv 1 0 0\nv 0 1 2\nf 1 2 3\n");
  render("y.obj --environment green.hdr --no-ground -o y.png");
  render("z.obj --environment green.hdr --no-ground -o z.png --up z");
  EXPECT_GT(meanOf(picture("y.png"), 1), meanOf(picture("y.png"), 0) + 60);
  EXPECT_LT(meanDifference(picture("y.png"), picture("z.png")), 0.1);
}

TEST_F(Command, AFileMayReferOnlyToAllowedFolders) {
  const ScratchFolder elsewhere;
  const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
  writeText(elsewhere / "data.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  auto document = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36}]})");
  document["buffers"][0]["uri"] = fs::relative(elsewhere / "data.bin", folder.path()).string();
  writeText(folder / "a.gltf", document.dump());
  expectFailure("render a.gltf", 1, "--asset-root");
  render("a.gltf --asset-root " + elsewhere.path().string());
}

TEST_F(Command, AFailureIsOneLineAndExitCodeOne) {
  writeText(folder / "empty.glb", "");
  writeText(folder / "text.gltf", "{\"asset\":");
  expectFailure("render missing.glb", 1, "missing.glb");
  expectFailure("render 'two\nlines.glb'", 1, "lines.glb");
  expectFailure("render empty.glb", 1, "empty.glb");
  expectFailure("bench text.gltf --frames 1", 1, "text.gltf");
  expectFailure("render --environment missing.hdr", 1, "missing.hdr");
  expectFailure("render -o nowhere/a.png", 1, "nowhere");
  expectFailure("render --clip walk", 1, "walk");
  expectFailure("render --device abacus", 1, "abacus");
  expectFailure("devices >/dev/full", 1, "standard output");
  expectFailure("render empty.glb text.gltf --device abacus", 1, "abacus");
}

TEST_F(Command, BadUsageIsOneLineAndExitCodeTwo) {
  const std::pair<const char*, const char*> cases[] = {
      {"paint", "paint"},
      {"render --colour red", "--colour"},
      {"render --size 100", "--size"},
      {"render --size 0x10", "--size"},
      {"render --size 99999x99999", "--size"},
      {"render --eye 1,2", "--eye"},
      {"render --eye nan,0,0", "nan"},
      {"render --eye 1,2,3 --target 1,2,3", "same point"},
      {"render --sun 0,0,0", "--sun"},
      {"render --fov 180", "--fov"},
      {"render --samples 1.5", "whole"},
      {"render --filter box", "hard|hardware|pcf|poisson"},
      {"render --frames 5:2", "--frames"},
      {"render --place 50,0", "--date"},
      {"render --place 50,0 --date tomorrow", "--date"},
      {"render -o a.tiff", "a.tiff"},
      {"render --sun", "--sun"},
      {"render ''", "empty"},
      {"render -o ''", "empty"},
      {"render --constant-bias 0.1", "--bias"},
      {"render --cascades 2", "--splits"},
      {"render --filter hard --filter-size 3", "pcf"},
      {"bench", "--frames"},
      {"bench a.glb b.glb --frames 1", "b.glb"},
  };
  for (const auto& [arguments, cause] : cases) expectFailure(arguments, 2, cause);
  EXPECT_EQ(gnomon("").code, 2);
}

TEST_F(Command, AFrameThatCannotBeWrittenFailsTheRun) {
  fs::create_directories(folder / "out/yard-0001.png/in the way");
  expectFailure("render yard.glb --quiet --size 160x90 --samples 1 --frames 0:1 -o out/", 1, "yard-0001.png");
  EXPECT_EQ(files("out"), (Names{"yard-0000.png", "yard-0001.png"}));
}

TEST_F(Command, CompileIsTheCompiler) {
  writeText(folder / "good.metal", "kernel void fill(device int* out [[buffer(0)]]) { *out = VALUE; }\n");
  EXPECT_EQ(gnomon("compile good.metal -D VALUE=3 -o good.metallib").code, 0);
  EXPECT_TRUE(files().contains("good.metallib"));
  const Outcome outcome = gnomon("compile good.metal");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_NE(outcome.errors.find("good.metal:1:"), std::string::npos);
}

TEST_F(Command, TheManualNamesEveryOption) {
  const std::string manual = readText(GNOMON_SOURCE_DIR "/docs/cli.md");
  const std::string help = gnomon("render --help").output + gnomon("bench --help").output;
  const std::regex option("--[a-z-]+");
  size_t count = 0;
  for (std::sregex_iterator found(help.begin(), help.end(), option); found != std::sregex_iterator();
       ++found, ++count) {
    EXPECT_NE(manual.find(found->str()), std::string::npos) << found->str();
  }
  EXPECT_GT(count, 50);
}

}  // namespace
}  // namespace gnomon::testing
