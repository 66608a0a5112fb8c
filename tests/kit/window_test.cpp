// The window layer, through window-probe.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <Metal/MTLPixelFormat.hpp>
#include <set>

#include "kit/desktop.h"

namespace gnomon::testing {
namespace {

const std::string kProbe = " '" GNOMON_BUILD_DIR "/tests/bin/window-probe' ";

using Colour = std::array<int, 3>;
constexpr Colour kLinear{255, 102, 204};   // The probe's colour from its sixth frame on: 1, 0.4 and 0.8.
constexpr Colour kEncoded{255, 170, 231};  // The same through sRGB's curve.

bool isFilledWith(const Image& image, Colour colour) {
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (std::abs(image.pixels[i] - (i % 4 < 3 ? colour[i % 4] : 255)) > 1) return false;
  }
  return !image.pixels.empty();
}

std::set<std::string> files(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

void expectCleanExit(Program& program) {
  EXPECT_EQ(program.wait(), 0);
  EXPECT_EQ(program.errors(), "");
}

TEST(Recording, DrawsAndSavesExactlyTheFramesAskedFor) {
  Program probe("GNOMON_FRAMES=3" + kProbe);
  expectCleanExit(probe);
  EXPECT_EQ(probe.output(),
            "size 200x100\nwill launch\ndid launch\nmain queue\nframe 0 200x100\nframe 1 200x100\nframe 2 "
            "200x100\nwill terminate\n");
  EXPECT_EQ(files(probe.folder.path()), (std::set<std::string>{"frame-0000.png", "frame-0001.png", "frame-0002.png"}));
  for (int frame = 0; frame < 3; ++frame) {
    const Image image = readImage(probe.folder / fmt::format("frame-000{}.png", frame));
    EXPECT_EQ(image.width, 200);
    EXPECT_EQ(image.height, 100);
    EXPECT_TRUE(isFilledWith(image, {51 * frame, 102, 204})) << frame;
  }
}

TEST(Recording, SavesWhatAWindowShowsInEveryFormat) {
  const Desktop desktop;
  for (const MTL::PixelFormat format :
       {MTL::PixelFormatBGRA8Unorm, MTL::PixelFormatBGRA8Unorm_sRGB, MTL::PixelFormatRGBA8Unorm,
        MTL::PixelFormatRGB10A2Unorm, MTL::PixelFormatBGR10A2Unorm, MTL::PixelFormatRGBA16Float}) {
    SCOPED_TRACE(format);
    const int samples = format == MTL::PixelFormatBGRA8Unorm ? 4 : 1;
    Program probe(
        fmt::format("GNOMON_FRAMES=6 GNOMON_FRAME_FILE=last.png{}on-demand {} {}", kProbe, int(format), samples));
    expectCleanExit(probe);
    EXPECT_EQ(files(probe.folder.path()).size(), 1);
    const bool encodes = format == MTL::PixelFormatBGRA8Unorm_sRGB || format == MTL::PixelFormatRGBA16Float;
    EXPECT_TRUE(isFilledWith(readImage(probe.folder / "last.png"), encodes ? kEncoded : kLinear));

    Program shown(fmt::format("{}{}view {} {}", desktop.variable(), kProbe, int(format), samples));
    EXPECT_TRUE(eventually([&] { return isFilledWith(desktop.picture(), encodes ? kEncoded : kLinear); }));
    desktop.requestClose();
    expectCleanExit(shown);
  }
}

TEST(Recording, EndsAProgramWithALoopOfItsOwn) {
  Program probe("GNOMON_FRAMES=11 GNOMON_FRAME_FILE='new #1/{}#.png'" + kProbe + "layer");
  expectCleanExit(probe);
  EXPECT_EQ(files(probe.folder / "new #1").size(), 11);
  EXPECT_TRUE(isFilledWith(readImage(probe.folder / "new #1/{}2.png"), {102, 102, 204}));
  EXPECT_TRUE(isFilledWith(readImage(probe.folder / "new #1/{}10.png"), kLinear));
  EXPECT_NE(probe.output().find("presented 10\n"), std::string::npos);
}

TEST(Recording, SavesAFramePresentedJustBeforeMainReturns) {
  Program probe("GNOMON_FRAMES=5" + kProbe + "once");
  expectCleanExit(probe);
  EXPECT_EQ(readImage(probe.folder / "frame-0000.png").width, 2000);
}

TEST(Recording, TenThousandFramesLeakNothing) {
  Program probe("-u GNOMON_VULKAN_VALIDATION GNOMON_FRAMES=10000 GNOMON_FRAME_FILE=last.png" + kProbe);
  expectCleanExit(probe);
  const std::string output = probe.output();
  std::vector<long> heap;
  for (size_t at = output.find("heap "); at != std::string::npos; at = output.find("heap ", at + 1))
    heap.push_back(std::stol(output.substr(at + 5, 20)));
  ASSERT_EQ(heap.size(), 10);
  // Frames in flight come and go. The smallest allocation in each frame would put 160,000 bytes between these.
  EXPECT_LT(std::min({heap[7], heap[8], heap[9]}) - std::max({heap[0], heap[1], heap[2]}), 80000);
}

TEST(Recording, FailuresNameTheirCause) {
  const std::pair<std::string, std::string> kCases[] = {
      {kProbe, "set GNOMON_FRAMES=N"},
      {"GNOMON_FRAMES=0" + kProbe, "GNOMON_FRAMES is '0'"},
      {"GNOMON_FRAMES=-1" + kProbe, "GNOMON_FRAMES is '-1'"},
      {"GNOMON_FRAMES=3x" + kProbe, "GNOMON_FRAMES is '3x'"},
      {"GNOMON_FRAMES=1 GNOMON_FRAME_FILE=frame.doc" + kProbe, "frame.doc"},
      {"GNOMON_FRAMES=1" + kProbe + "view 10", "pixel format 10"},
  };
  for (const auto& [command, cause] : kCases) {
    Program probe(command);
    EXPECT_EQ(probe.wait(), 1) << command;
    EXPECT_NE(probe.errors().find(cause), std::string::npos) << probe.errors();
  }
}

TEST(Window, ShowsFramesFollowsItsSizeAndCloses) {
  const Desktop desktop;
  Program probe(desktop.variable() + kProbe + "view 81");
  ASSERT_TRUE(eventually([&] { return isFilledWith(desktop.picture(), kEncoded); })) << probe.errors();
  EXPECT_EQ(desktop.title(), "Probe");
  for (const auto [width, height] : {std::pair{333, 257}, {1, 1}, {64, 700}}) {
    desktop.resize(width, height);
    EXPECT_TRUE(probe.prints(fmt::format("size {0}x{1}\n", width, height)));
    EXPECT_TRUE(probe.prints(fmt::format(" {0}x{1}\nframe", width, height)));
    EXPECT_TRUE(eventually([&] { return isFilledWith(desktop.picture(), kEncoded); }));
  }
  desktop.requestClose();
  expectCleanExit(probe);
  EXPECT_TRUE(probe.output().ends_with("will terminate\n"));
}

TEST(Window, ALayerFillsAnotherLibrarysWindow) {
  const Desktop desktop;
  // Mesa does not free the X error that tells it that the window is gone.
  Program probe(desktop.variable() + "ASAN_OPTIONS=detect_leaks=0" + kProbe + "glfw");
  ASSERT_TRUE(probe.prints("frame 0 120x80")) << probe.errors();
  desktop.resize(300, 50);
  EXPECT_TRUE(probe.prints(" 300x50"));
  EXPECT_TRUE(eventually([&] { return isFilledWith(desktop.picture(), kLinear); }));
  desktop.requestClose();
  expectCleanExit(probe);
}

TEST(Window, ReportsInputAndRunsKeyEquivalents) {
  const Desktop desktop;
  Program probe(desktop.variable() + kProbe + "on-demand");
  ASSERT_TRUE(probe.prints("frame 0")) << probe.errors();
  desktop.xdotool(
      "mousemove 20 30 mousedown 3 mousemove 25 40 mouseup 3 click 4 key w shift+a Left s ctrl+alt+s ctrl+s "
      "ctrl+shift+s super+s ctrl+w");
  expectCleanExit(probe);
  const std::string output = probe.output();
  size_t at = 0;
  for (const char* line : {"event 3 at 20,70 ", "event 7 at 25,60 by 5,10\n", "event 4 at 25,60 ",
                           "event 22 at 25,60 by 0,1\n", "event 10 key 13 'w' flags 0\n", "event 11 key 13 ",
                           "event 10 key 0 'A' flags 20000\n", "event 10 key 123 '\uF702' flags 0\n",
                           "flags 40000\nmenu Save\n", "flags 60000\nmenu Save As\n", "flags 100000\nmenu Save\n"}) {
    at = output.find(line, at);
    ASSERT_NE(at, std::string::npos) << line << " in\n" << output;
  }
  EXPECT_EQ(output.find("flags 0\nmenu"), std::string::npos);
  EXPECT_EQ(output.find("flags c0000\nmenu"), std::string::npos);
  EXPECT_EQ(output.find("frame 3"), std::string::npos) << "a view that draws on demand stands still";
}

}  // namespace
}  // namespace gnomon::testing
