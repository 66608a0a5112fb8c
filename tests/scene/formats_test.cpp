#include <algorithm>
#include <numbers>
#include <random>
#include <set>

#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

using Formats = FileTest;

std::vector<Vector> cornersOf(const Scene& scene) {
  std::vector<Vector> corners;
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    for (const uint32_t index : scene.meshes[scene.instances[i].mesh].indices)
      corners.push_back(worldPosition(scene, i, index));
  }
  return corners;
}

// The sums of the triangles' areas in x and y, with their signs and without.
std::array<double, 2> areasOf(const Scene& scene) {
  const std::vector<Vector> p = cornersOf(scene);
  std::array<double, 2> sums{};
  for (size_t i = 0; i < p.size(); i += 3) {
    const double area =
        ((p[i + 1][0] - p[i][0]) * (p[i + 2][1] - p[i][1]) - (p[i + 1][1] - p[i][1]) * (p[i + 2][0] - p[i][0])) / 2;
    sums = {sums[0] + area, sums[1] + std::abs(area)};
  }
  return sums;
}

std::string utf16(const std::string& ascii) {
  std::string result = "\xFF\xFE";
  for (const char c : ascii) result += {c, '\0'};
  return result;
}

const std::vector<Vector> kCorners{{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}};
const std::string kObj = "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n";
const std::string kStl =
    "solid vertex\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 2 "
    "0\nendloop\nendfacet\nendsolid\n";
const std::string kPlyHeader =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
const std::string kPly = kPlyHeader + "0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2\n";

TEST_F(Formats, MessyTextReadsAsCleanText) {
  for (const auto& [name, clean] : {std::pair("a.OBJ", kObj), {"a.Stl", kStl}, {"a.ply", kPly}}) {
    for (const std::string& text :
         {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), replaced(clean, "\n", "\r\r\n"),
          replaced(clean, "\n", " \n\n\t"), replaced(clean, " ", "\t "), replaced(clean, "1.5", "1,5"),
          replaced(clean, "1.5", "+15E-1"), "\xEF\xBB\xBF" + clean, utf16(clean), clean.substr(0, clean.size() - 1),
          clean + "\x1A"}) {
      EXPECT_EQ(cornersOf(load(text, name)), kCorners) << text;
    }
  }
}

TEST_F(Formats, SiteCoordinatesKeepTheirMillimetres) {
  for (const auto& [name, clean] : {std::pair("a.obj", kObj), {"a.stl", kStl}, {"a.ply", kPly}}) {
    const std::string text = replaced(
        replaced(replaced(clean, "1.5 0 0", "1.5 0 6500000.001"), "0 2 0", "0 2 6500000.002"), "0 0 0", "0 0 6500000");
    EXPECT_TRUE(near(cornersOf(load(text, name)).at(2), {0, 2, 6500000.002})) << name;
  }
}

TEST_F(Formats, ObjIndexFormsAndContinuedLines) {
  const Scene scene = load(
      "# C:\\\nv 0 0 0\nv 1.5 0 0 1\nv 0 2 0 # note\nvt 0.25 0.25\nvn 0 0 2\nf -3/1/1 2//1 \\\r\n -1/-1/-1\n", "a.obj");
  EXPECT_EQ(cornersOf(scene), kCorners);
  EXPECT_TRUE(near(scene.meshes[0].uvs[0].at(2), {0.25, 0.75}));
  EXPECT_TRUE(near(scene.meshes[0].normals.at(1), {0, 0, 1}));
}

TEST_F(Formats, ObjStateCarriesAcrossALargeFile) {
  put("a.mtl", "newmtl odd\nKd 1 0 0\nnewmtl even\nKd 0 1 0\n");
  constexpr int kTriangles = 80'000;
  std::string text = "mtllib a.mtl\nusemtl odd\n";
  for (int i = 0; i < kTriangles; ++i) {
    text +=
        fmt::format("{1}v {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf -3 -2 -1\n", i, i == kTriangles / 2 ? "usemtl even\n" : "");
  }
  const Scene scene = load(text, "a.obj");
  ASSERT_EQ(scene.meshes.size(), 2);
  EXPECT_EQ(scene.materials[scene.meshes[1].material].name, "even");
  EXPECT_EQ(scene.meshes[1].indices.size(), 3 * kTriangles / 2);
  const std::vector<Vector> corners = cornersOf(scene);
  for (int i = 0; i < kTriangles; ++i) ASSERT_EQ(corners[3 * i + 1], (Vector{1.0 * i, 1, 0}));
  EXPECT_TRUE(refuses(text + "f 1 2 x\n", fmt::format("line {}:", 4 * kTriangles + 4), "a.obj"));
}

TEST_F(Formats, ConcavePolygonsAreCoveredOnce) {
  std::mt19937 random(1);
  for (int corners = 4; corners < 60; ++corners) {
    const double step = 2 * std::numbers::pi / corners;
    std::vector<double> radii(corners);
    for (double& radius : radii) radius = 0.1 + static_cast<double>(random() % 100) / 100;
    std::string vertices;
    std::string face = "f";
    double area = 0;
    for (int i = 0; i < corners; ++i) {
      vertices += fmt::format("v {} {} 0\n", radii[i] * std::cos(i * step), radii[i] * std::sin(i * step));
      face += fmt::format(" {}", i + 1);
      area += radii[i] * radii[(i + 1) % corners] * std::sin(step) / 2;
    }
    EXPECT_TRUE(near(areasOf(load(vertices + face, "star.obj")), {area, area})) << corners;
  }
}

TEST_F(Formats, MissingNormalsAreSmoothOnlyAcrossGentleEdges) {
  // A ridge along z, with sides that slope by `drop`.
  const auto normalsOf = [&](double drop, const char* smoothing) {
    const Scene scene = load(
        fmt::format("v 0 0 0\nv 0 0 1\nv 1 -{0} 0\nv -1 -{0} 0\n{1}\nf 1 2 3\nf 2 1 4\n", drop, smoothing), "a.obj");
    return scene.meshes[0].normals;
  };
  EXPECT_EQ(std::ranges::count(normalsOf(0.1, ""), Float3{0, 1, 0}), 2);
  EXPECT_EQ(normalsOf(0.5, "").size(), 6);
  EXPECT_EQ(normalsOf(0.5, "s 1").size(), 4);
  EXPECT_EQ(normalsOf(0.1, "s off").size(), 0);
}

TEST_F(Formats, MtlColoursAndMaps) {
  putTexel("lib/maps/red leaf.png", {200, 0, 0, 255});
  putTexel("lib/mask.png", {0, 0, 0, 255});
  putTexel("lib/grey.png", {90, 90, 90, 255});
  put("lib/my library.mtl",
      "newmtl a leaf\r\nKd 0 0 0\r\nmap_Kd -s 2 3 1 -clamp on maps\\red leaf.png\r\nmap_d mask.png\r\nmap_Pr "
      "grey.png\r\n"
      "bump -bm 2 grey.png\r\nnewmtl glass\r\nKd 0.1 0.2 0.3\r\nTr 0.25\r\nNs 30\r\nKe 2 0 0\r\n");
  const Scene scene = load("mtllib lib\\my library.mtl\nusemtl a leaf\n" + kObj + "usemtl glass\nf 1 2 3\n", "a.obj");
  EXPECT_EQ(warnings, "");
  const Material& leaf = scene.materials.at(0);
  EXPECT_TRUE(near(leaf.baseColor, {1, 1, 1, 1}));
  EXPECT_EQ(scene.images.at(leaf.baseColorTexture.image).pixels, (std::vector<uint8_t>{200, 0, 0, 0}));
  EXPECT_EQ(scene.images.at(leaf.metallicRoughnessTexture.image).pixels[1], 90);
  EXPECT_TRUE(near(leaf.baseColorTexture.uvTransform, {2, 0, 0, 3, 0, -2}));
  EXPECT_TRUE(leaf.alphaMode == AlphaMode::Mask && leaf.baseColorTexture.wrapU == Wrap::Clamp &&
              leaf.normalTexture.image < 0);
  const Material& glass = scene.materials.at(1);
  EXPECT_TRUE(near(glass.baseColor, {0.1, 0.2, 0.3, 0.75}));
  EXPECT_TRUE(near(std::array{glass.roughness, glass.emissive[0]}, {0.5, 2}));
  EXPECT_EQ(glass.alphaMode, AlphaMode::Blend);

  load("mtllib gone.mtl\n" + kObj, "a.obj");
  EXPECT_NE(warnings.find("gone.mtl is missing"), std::string::npos);
}

TEST_F(Formats, BinaryPlyInBothByteOrders) {
  for (const bool big : {false, true}) {
    std::string body = bytesOf<float>({0, 0, 0, 1.5F, 0, 0, 0, 2, 0}) + bytesOf<int>({0, 1, 2});
    for (auto word = body.begin(); big && word != body.end(); word += 4) std::reverse(word, word + 4);
    const std::string file =
        replaced(kPlyHeader, "ascii", big ? "binary_big_endian" : "binary_little_endian") + body.insert(36, "\3");
    EXPECT_EQ(cornersOf(load(file, "a.ply")), kCorners);
    EXPECT_TRUE(refuses(file.substr(0, file.size() - 1), "truncated", "a.ply"));
  }
}

TEST_F(Formats, PlyPointsHaveSrgbColoursAndSkipNan) {
  const Scene scene = load(
      "ply\nformat ascii 1.0\nelement vertex 2\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
      "property double z\nproperty double y\nproperty double x\nend_header\n0 0 0 nan nan nan\n255 188 0 3 2 1\n",
      "a.ply");
  EXPECT_EQ(scene.meshes[0].topology, Topology::Points);
  EXPECT_EQ(cornersOf(scene), (std::vector<Vector>{{1, 2, 3}}));
  EXPECT_TRUE(near(scene.meshes[0].colors.at(0), {1, 0.5029, 0, 1}, 1e-4));
}

TEST_F(Formats, PlyFacesCarryTextureCoordinatesAndPages) {
  putTexel("one.png", {1, 1, 1, 255});
  putTexel("two.png", {2, 2, 2, 255});
  const std::string header = replaced(kPlyHeader, "end_header",
                                      "property list uchar float texcoord\nproperty int texnumber\n"
                                      "comment TextureFile one.png\ncomment TextureFile two.png\nend_header");
  const Scene scene = load(header + "0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2 6 0 0 1 0 0.5 0.25 1\n", "a.ply");
  const Mesh& mesh = scene.meshes.at(0);
  EXPECT_TRUE(near(mesh.uvs[0].at(mesh.indices[2]), {0.5, 0.75}));
  EXPECT_EQ(scene.images.at(scene.materials[mesh.material].baseColorTexture.image).pixels[0], 2);
}

TEST_F(Formats, PlyStripsKeepTheirWinding) {
  const std::string header =
      replaced(replaced(replaced(kPlyHeader, "face", "tristrips"), "uchar", "int"), "vertex 3", "vertex 4");
  EXPECT_TRUE(near(areasOf(load(header + "0 0 0\n1 0 0\n0 1 0\n1 1 0\n8 0 1 2 3 -1 0 1 2\n", "a.ply")), {1.5, 1.5}));
}

TEST_F(Formats, BinaryStlMayStartWithSolid) {
  const std::string file = "solid" + std::string(75, ' ') + bytesOf<int>({1}) +
                           bytesOf<float>({0, 0, 0, 0, 0, 0, 1.5F, 0, 0, 0, 2, 0}) + "  ";
  EXPECT_EQ(cornersOf(load(file, "a.stl")), kCorners);
  EXPECT_EQ(cornersOf(load(file + "\n", "a.stl")), kCorners);
  EXPECT_TRUE(refuses(file.substr(0, 100), "truncated: it has 0 of 1 triangles", "a.stl"));
}

TEST_F(Formats, CutTextIsRefused) {
  EXPECT_TRUE(refuses(kStl.substr(0, kStl.size() - 12), "truncated", "a.stl"));
  EXPECT_TRUE(refuses(kPly.substr(0, kPly.size() - 8), "truncated", "a.ply"));
  EXPECT_TRUE(refuses(kObj + "f 1 2", "truncated", "a.obj"));
  EXPECT_TRUE(refuses(kObj + "v 1 2", "line 5: a number is missing", "a.obj"));
}

TEST_F(Formats, BadIndicesNumbersAndCountsAreRefused) {
  EXPECT_TRUE(refuses(kObj + "f 1 2 4\n", "line 5: index 4 is out of range for 3 vertices", "a.obj"));
  EXPECT_TRUE(refuses(kObj + "f 0 1 2\n", "index 0", "a.obj"));
  EXPECT_TRUE(refuses(replaced(kPly, "0 1 2", "0 1 -1"), "line 13: index -1 is out of range", "a.ply"));
  EXPECT_TRUE(refuses(replaced(kPly, "vertex 3", "vertex 4000000000"), "no room for 4000000000 rows", "a.ply"));
  for (const auto& [name, clean] : {std::pair("a.obj", kObj), {"a.stl", kStl}, {"a.ply", kPly}}) {
    for (const char* bad : {"nan", "-1.#IND", "1e999", "1e30"})
      EXPECT_TRUE(refuses(replaced(clean, "1.5", bad), "NaN, infinite or beyond", name));
    EXPECT_TRUE(refuses(replaced(clean, "1.5", "1.5m"), "'1.5m' is not a number", name));
  }
}

TEST_F(Formats, OneModelInThreeFormatsAgrees) {
  const Scene obj = loadScene(kModels / "OBJ/WusonOBJ.obj");
  for (const char* name : {"PLY/Wuson.ply", "STL/Wuson.stl"}) {
    const Scene other = loadScene(kModels / name);
    EXPECT_EQ(cornersOf(other).size(), cornersOf(obj).size());
    EXPECT_NEAR(areasOf(other)[1], areasOf(obj)[1], 1e-3) << name;
  }
}

TEST_F(Formats, FbxEmbedsTextures) {
  const Scene scene = loadScene(kModels / "FBX/embedded_ascii/box.FBX");
  EXPECT_EQ(cornersOf(scene).size(), 36);
  EXPECT_GT(scene.images.at(scene.materials.at(0).baseColorTexture.image).width, 1);
}

TEST_F(Formats, FbxKeepsItsDiffuseColour) {
  const std::string file =
      replaced(readText(kModels / "FBX/cubes_with_names.fbx"), R"("DiffuseColor", "Color", "", "A",)",
               R"("DiffuseColor", "Color", "", "A",0.25,0.5,1,)");
  const Float4 color = load(file, "a.fbx").materials.at(0).baseColor;
  EXPECT_TRUE(color[0] > 0.1 && color[1] == 2 * color[0] && color[2] == 4 * color[0]);
}

TEST_F(Formats, AssimpsModelsLoadUnlessTheyAreMalformedOrEmpty) {
  const std::set<std::string> bad{"AllIndicesOutOfRange.gltf",
                                  "BoxTextured-glTF-techniqueWebGL",
                                  "BoxWithInfinites.glb",
                                  "IndexOutOfRange.gltf",
                                  "MissingBin",
                                  "RecursiveNodes",
                                  "SchemaFailures",
                                  "TestNoRootNode",
                                  "badArray.gltf",
                                  "badExtension.gltf",
                                  "badNumber.gltf",
                                  "badObject.gltf",
                                  "badUint.gltf",
                                  "invalid",
                                  "number_formats.obj",
                                  "pond.0.ply",
                                  "transparentTest.fbx"};
  const std::set<std::string> extensions{".gltf", ".glb", ".obj", ".ply", ".stl", ".STL", ".fbx", ".FBX"};
  int count = 0;
  for (const char* kind : {"glTF2", "OBJ", "PLY", "STL", "FBX", "invalid"}) {
    for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(kModels / kind)) {
      if (!extensions.contains(path.extension())) continue;
      const bool malformed = bad.contains(path.filename()) || bad.contains(path.parent_path().filename());
      EXPECT_EQ(static_cast<bool>(failsWith(path.filename(), [&] { loadScene(path); })), malformed) << path;
      ++count;
    }
  }
  EXPECT_GT(count, 100);
}

}  // namespace
}  // namespace gnomon::testing
