#include <sys/stat.h>

#include <random>

#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

using BadInput = FileTest;

const std::string kOneNode = kTriangleMesh + R"("nodes":[{"mesh":0}])";

TEST_F(BadInput, WhatIsNotAModel) {
  EXPECT_TRUE(failsWith("No such file", [&] { loadScene(folder / "gone.glb"); }));
  EXPECT_TRUE(failsWith("it is a folder", [&] { loadScene(folder.path()); }));
  ASSERT_EQ(mkfifo((folder / "pipe.obj").c_str(), 0600), 0);
  EXPECT_TRUE(failsWith("not a regular file", [&] { loadScene(folder / "pipe.obj"); }));
  std::filesystem::resize_file(put("huge.stl"), uint64_t{5} << 30);
  EXPECT_TRUE(failsWith("limit of 4 GiB", [&] { loadScene(folder / "huge.stl"); }));
  EXPECT_TRUE(refuses("", "empty"));
  EXPECT_TRUE(refuses("hello", "not a glTF, GLB, OBJ, PLY, STL or FBX", "a.blend"));
  EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1", "Git LFS"));
  EXPECT_TRUE(refuses(R"({"asset":{"version":"1.0"},"buffers":{}})", "only glTF 2"));
  EXPECT_TRUE(refuses(std::string(1'000'000, '['), "JSON is malformed"));
}

TEST_F(BadInput, GltfFaultsAreNamed) {
  const auto withNodes = [](const std::string& nodes) { return Glb().file(kTriangleMesh + R"("nodes":)" + nodes); };
  EXPECT_TRUE(refuses(withNodes(R"([{"mesh":0,"children":[1]},{"children":[0]}])"), "cycle"));
  EXPECT_TRUE(refuses(withNodes(R"([{"mesh":0},{"children":[0,0]}])"), "has a parent already"));
  EXPECT_TRUE(refuses(withNodes(R"([{"mesh":7}])"), "nodes[0].mesh is 7, out of range"));
  EXPECT_TRUE(refuses(withNodes(R"([{"mesh":0,"scale":[1e300,1,1]}])"), "not a finite number"));
  EXPECT_TRUE(refuses(withNodes("[]"), "the scene is empty"));
  EXPECT_TRUE(refuses(Glb().file(kOneNode + R"(,"extensionsRequired":["KHR_texture_basisu"])"), "KHR_texture_basisu"));
  EXPECT_TRUE(refuses(
      Glb().data<uint8_t>({0, 1, 3}, 5121, "SCALAR").file(onePrimitive(R"("attributes":{"POSITION":0},"indices":1)")),
      "index 3 is out of range"));
  EXPECT_TRUE(refuses(
      Glb().floats({0, 0, 0, NAN, 0, 0, 0, 0, 0}, "VEC3").file(onePrimitive(R"("attributes":{"POSITION":1})")), "NaN"));
}

TEST_F(BadInput, AbsurdCountsAreRefusedBeforeMemoryIsTaken) {
  const auto withAccessor = [](const std::string& members) {
    return Glb().accessor(R"("componentType":5126,"type":"VEC3",)" + members);
  };
  const std::string mesh = onePrimitive(R"("attributes":{"POSITION":1})");
  EXPECT_TRUE(refuses(withAccessor(R"("bufferView":0,"count":6)").file(mesh), "past the 36 of its buffer view"));
  EXPECT_TRUE(refuses(withAccessor(R"("bufferView":0,"count":4000000000)").file(mesh), "over the limit"));
  EXPECT_TRUE(refuses(withAccessor(R"("count":100000000)").file(mesh), "over the limit"));
  EXPECT_TRUE(refuses(withAccessor(R"("count":1e19)").file(mesh), "whole number"));
  EXPECT_TRUE(refuses(withAccessor(R"("count":15000000)").file(kTriangleMesh + R"("nodes":[{"mesh":0,"extensions":
      {"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":1}}}}])"),
                      "limit of 10000000 instances"));
}

TEST_F(BadInput, DracoCountsAreCheckedToo) {
  const std::string twoBillionPoints =
      "DRACO" + bytesOf<uint8_t>({2, 3, 0, 0, 0, 0, 0, 0, 0, 0x7F, 1, 1, 0, 9, 3, 0, 0, 0});
  EXPECT_TRUE(refuses(Glb().view(twoBillionPoints).file(onePrimitive(R"("attributes":{"POSITION":0},
      "extensions":{"KHR_draco_mesh_compression":{"bufferView":1,"attributes":{"POSITION":0}}})")),
                      "over the limit"));
}

TEST_F(BadInput, EveryTruncationOfAGlbIsRefused) {
  const std::string whole = Glb().file(kOneNode);
  for (size_t size = 1; size < whole.size(); ++size) EXPECT_TRUE(refuses(whole.substr(0, size), "truncated")) << size;
}

TEST_F(BadInput, ATruncatedFbxIsRefused) {
  const std::string whole = readText(kModels / "FBX/box.fbx");
  EXPECT_TRUE(refuses(whole.substr(0, whole.size() / 2), "FBX", "a.fbx"));
}

TEST_F(BadInput, ReferencesStayWithinTheAllowedFolders) {
  putTexel("model-private/secret.png", {1, 2, 3, 255});
  put("model-private/secret.mtl", "newmtl a\n");
  put("model/scene.glb");
  std::filesystem::create_symlink("../model-private/secret.png", folder / "model/link.png");
  const std::vector<std::string> routes{
      "../model-private/secret.png",       "%2e%2e%2fmodel-private/secret.png",
      R"(..\\model-private\\secret.png)",  "link.png",
      folder / "model-private/secret.png", "file://" + (folder / "model-private/secret.png").string()};
  for (const std::string& uri : routes) EXPECT_TRUE(refuses(texturedBy(uri), "--asset-root", "model/scene.glb")) << uri;
  EXPECT_TRUE(refuses("mtllib ../model-private/secret.mtl\nv 0 0 0\n", "--asset-root", "model/a.obj"));
  EXPECT_TRUE(refuses(texturedBy("https://example.invalid/a.png"), "network"));

  const std::filesystem::path earlier = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  EXPECT_EQ(load(texturedBy(routes[0]), "model/scene.glb").images.size(), 1);
  std::filesystem::current_path(earlier);
  options.assetRoots = {folder / "model-private"};
  for (const std::string& uri : routes) EXPECT_EQ(load(texturedBy(uri), "model/scene.glb").images.size(), 1) << uri;
}

TEST_F(BadInput, DamagedFilesAreRefusedOrGiveAValidScene) {
  std::mt19937 random(1);
  for (const char* name :
       {"glTF2/BoxTextured-glTF-Binary/BoxTextured.glb", "glTF2/simple_skin/simple_skin.gltf",
        "OBJ/concave_polygon.obj", "PLY/cube_binary.ply", "PLY/cube_uv.ply", "STL/triangle_with_two_solids.stl"}) {
    const std::string whole = readText(kModels / name);
    int loaded = 0;
    constexpr int kRounds = 200;
    for (int round = 0; round < kRounds; ++round) {
      std::string damaged = whole;
      for (int edit = 0; edit < 2; ++edit) damaged[random() % whole.size()] = "0123456789-e \xFF"[random() % 14];
      loaded += failsWith("",
                          [&] {
                            Scene scene = load(damaged, std::filesystem::path(name).filename());
                            EXPECT_NO_THROW(pose(scene, 0.5); addGround(scene); scene.cameras = {framingCamera(scene)};
                                            validate(scene))
                                << name << round;
                          })
                    ? 0
                    : 1;
    }
    EXPECT_TRUE(loaded > 0 && loaded < kRounds) << name;
  }
}

TEST_F(BadInput, ValidateCatchesMistakesInABuiltScene) {
  const Scene good = load(Glb().file(kOneNode));
  const auto broken = [&](const std::string& cause, void (*change)(Scene&)) {
    Scene scene = good;
    change(scene);
    return failsWith(cause, [&] { validate(scene); });
  };
  EXPECT_TRUE(broken("mesh 0: index 9", [](Scene& s) { s.meshes[0].indices[0] = 9; }));
  EXPECT_TRUE(broken("1 values for 3", [](Scene& s) { s.meshes[0].normals.resize(1); }));
  EXPECT_TRUE(broken("instance 0", [](Scene& s) { s.instances[0].mesh = 1; }));
  EXPECT_TRUE(broken("material 0", [](Scene& s) { s.materials[0].normalTexture.image = 0; }));
  EXPECT_TRUE(broken("light 0", [](Scene& s) { s.lights.push_back({.direction = {}}); }));
  EXPECT_TRUE(broken("camera 0", [](Scene& s) { s.cameras.push_back({.eye = {}}); }));
}

}  // namespace
}  // namespace gnomon::testing
