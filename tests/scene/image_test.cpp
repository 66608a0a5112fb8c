#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

using Images = FileTest;

// Runs of one value, and between them steps of which the small are far more common, so that codes grow long.
Image randomImage(uint32_t width, uint32_t height, uint32_t channels, std::mt19937& random) {
  Image image{width, height, channels, {}};
  const size_t size = size_t{width} * height * channels;
  const bool noise = random() % 2 == 0;
  while (image.pixels.size() < size) {
    image.pixels.insert(image.pixels.end(), random() % 500 == 0 ? random() % 3000 : 1,
                        noise ? random() : std::countr_zero(random()));
  }
  image.pixels.resize(size);
  return image;
}

TEST_F(Images, LibspngReadsBackEveryPngExactly) {
  std::mt19937 random(1);
  for (int round = 0; round < 90; ++round) {
    const uint32_t most = round < 12 ? 500 : 40;
    Image image = randomImage(1 + random() % most, 1 + random() % most, std::array{1, 3, 4}[round % 3], random);
    for (size_t at = 3; round % 6 == 2 && at < image.pixels.size(); at += 4) image.pixels[at] = 255;
    std::vector<uint8_t> expected;
    for (size_t at = 0; at < image.pixels.size(); at += image.channels) {
      for (size_t c = 0; c < 3; ++c) expected.push_back(image.pixels[at + c % image.channels]);
      expected.push_back(image.channels == 4 ? image.pixels[at + 3] : 255);
    }
    writeImage(folder / "a.PNG", image);
    const Image read = readImage(folder / "a.PNG");
    ASSERT_TRUE(read.width == image.width && read.pixels == expected) << round;
  }
}

TEST_F(Images, AFlatPngIsSmall) {
  const Image flat{1000, 1000, 3, std::vector<uint8_t>(3'000'000, 77)};
  writeImage(folder / "a.png", flat);
  EXPECT_LT(std::filesystem::file_size(folder / "a.png"), 30'000);
  EXPECT_EQ(readImage(folder / "a.png").at(999, 999)[2], 77);
}

TEST_F(Images, JpegPutsWhiteBehindAlpha) {
  writeImage(folder / "a.jpg", {1, 1, 4, {255, 0, 0, 128}});
  const Image read = readImage(folder / "a.jpg");
  EXPECT_TRUE(
      near(std::array{read.pixels[0], read.pixels[1], read.pixels[2], read.pixels[3]}, {255, 127, 127, 255}, 2));
}

TEST_F(Images, TgaRunsFromTheBottomUp) {
  const std::string file = bytesOf<uint8_t>({0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0, 1, 2, 3, 4, 5, 6});
  EXPECT_EQ(readImage(put("a.tga", file)).pixels, (std::vector<uint8_t>{6, 5, 4, 255, 3, 2, 1, 255}));
}

TEST_F(Images, RadianceIsLinear) {
  const std::string file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" + bytesOf<uint8_t>({128, 64, 0, 131});
  EXPECT_EQ(readHdrImage(put("a.hdr", file)).pixels, (std::vector<float>{4, 2, 0}));
}

TEST_F(Images, ExrKeepsColourDepthAndNormalsExactly) {
  writeExr(folder / "a.exr", {{1, 1, 4, {0.1F, 2, 70000, 0.5F}}, {1, 1, 1, {1234.567F}}, {1, 1, 3, {0, -0.6F, 0.8F}}});
  EXPECT_EQ(readHdrImage(folder / "a.exr").pixels, (std::vector<float>{0.1F, 2, 70000}));
  Imf::InputFile file((folder / "a.exr").c_str());
  Float3 values{};
  Imf::FrameBuffer frame;
  for (size_t i = 0; i < 3; ++i)
    frame.insert(std::array{"A", "Z", "N.Y"}[i], Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&values[i]), 4, 4));
  file.setFrameBuffer(frame);
  file.readPixels(0);
  EXPECT_EQ(values, (Float3{0.5F, 1234.567F, -0.6F}));
}

TEST_F(Images, TruncatedAndOversizedFilesAreRefused) {
  std::mt19937 random(1);
  for (const char* name : {"a.png", "a.jpg"}) {
    writeImage(folder / name, randomImage(200, 200, 3, random));
    std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) / 2);
    EXPECT_TRUE(failsWith("truncated", [&] { readImage(folder / name); }));
  }
  writeImage(folder / "wide.png", randomImage(20000, 1, 1, random));
  EXPECT_TRUE(failsWith("limit of 16384", [&] { readImage(folder / "wide.png"); }));
  EXPECT_TRUE(failsWith("OpenEXR", [&] { readHdrImage(put("a.exr", "v/1\x01\x02")); }));
  EXPECT_TRUE(failsWith("must end in", [&] { writeImage(folder / "a.gif", {1, 1, 1, {0}}); }));
  EXPECT_TRUE(failsWith("1 values as 2x2", [&] { writeImage(folder / "a.png", {2, 2, 1, {0}}); }));
}

// A limit on the size of files stands in for a full disk.
TEST_F(Images, AFailedWriteKeepsTheOldFileAndLeavesNothingElse) {
  std::mt19937 random(1);
  const Image image = randomImage(200, 200, 3, random);
  const std::filesystem::path path = put("a.png", "old");
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1000, limit.rlim_max};
  const auto earlier = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto failed = failsWith("cannot write", [&] { writeImage(path, image); });
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, earlier);
  EXPECT_TRUE(failed);
  EXPECT_EQ(readText(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Images, WritingKeepsLinksAndPermissions) {
  const auto ownerOnly = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::filesystem::permissions(put("real.png", "old"), ownerOnly);
  std::filesystem::create_symlink("real.png", folder / "link.png");
  writeImage(folder / "link.png", {1, 1, 1, {9}});
  EXPECT_EQ(readImage(folder / "real.png").pixels[0], 9);
  EXPECT_EQ(std::filesystem::status(folder / "real.png").permissions(), ownerOnly);
}

}  // namespace
}  // namespace gnomon::testing
