#include <meshoptimizer.h>

#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

using Gltf = FileTest;
using Indices = std::vector<uint32_t>;

TEST_F(Gltf, ChildrenComposeScaleThenRotationThenTranslation) {
  const Scene scene = load(Glb().file(kTriangleMesh + R"("nodes":[
      {"mesh":0,"translation":[0,0,5],"rotation":[0,0,0.70710678,0.70710678],"scale":[2,3,1]},
      {"children":[0],"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 25000000.125,0,0,1]}])"));
  EXPECT_TRUE(near(worldPosition(scene, 0, 1), {25000000.125, 2, 5}));
  EXPECT_TRUE(near(worldPosition(scene, 0, 2), {24999997.125, 0, 5}));
  EXPECT_FALSE(scene.animation);
}

TEST_F(Gltf, OnlyTheDefaultSceneIsLoadedAndNodesShareMeshes) {
  const Scene scene = load(
      Glb().file(kTriangleMesh +
                 R"("nodes":[{"mesh":0},{"mesh":0},{"mesh":0}],"scene":1,"scenes":[{"nodes":[0]},{"nodes":[1,2]}])"));
  EXPECT_EQ(scene.instances.size(), 2);
  EXPECT_EQ(scene.meshes.size(), 1);
}

TEST_F(Gltf, ZUpTurnsZToY) {
  options.up = UpAxis::Z;
  const Scene scene = load(Glb().file(kTriangleMesh + R"("nodes":[{"mesh":0,"translation":[1,2,3]}])"));
  EXPECT_TRUE(near(worldPosition(scene, 0, 0), {1, 3, -2}));
}

TEST_F(Gltf, EveryPrimitiveModeBecomesAList) {
  const std::vector<std::pair<Topology, Indices>> expected{{Topology::Points, {0, 1, 2, 3}},
                                                           {Topology::Lines, {0, 1, 2, 3}},
                                                           {Topology::Lines, {0, 1, 1, 2, 2, 3, 3, 0}},
                                                           {Topology::Lines, {0, 1, 1, 2, 2, 3}},
                                                           {Topology::Triangles, {0, 1, 2}},
                                                           {Topology::Triangles, {0, 1, 2, 1, 3, 2}},
                                                           {Topology::Triangles, {1, 2, 0, 2, 3, 0}}};
  for (size_t mode = 0; mode < expected.size(); ++mode) {
    const Scene scene = load(Glb()
                                 .floats(std::vector<float>(12), "VEC3")
                                 .file(onePrimitive(fmt::format(R"("attributes":{{"POSITION":1}},"mode":{})", mode))));
    EXPECT_EQ(std::pair(scene.meshes[0].topology, scene.meshes[0].indices), expected[mode]) << mode;
  }
}

TEST_F(Gltf, InterleavedAndQuantisedAttributes) {
  const Mesh mesh =
      load(Glb()
               .view(bytesOf<int16_t>({-32768, 0, 32767, 0, 1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 5, 6}),
                     R"(,"byteStride":12)")
               .accessor(R"("bufferView":1,"componentType":5122,"normalized":true,"count":3,"type":"VEC3")")
               .accessor(R"("bufferView":1,"byteOffset":8,"componentType":5123,"count":3,"type":"VEC2")")
               .data<uint8_t>({255, 51, 0, 0, 0, 0, 0, 0, 0}, 5121, "VEC3", R"(,"normalized":true)")
               .file(onePrimitive(R"("attributes":{"POSITION":1,"TEXCOORD_1":2,"COLOR_0":3})")))
          .meshes[0];
  EXPECT_TRUE(near(mesh.positions[0], {-1, 0, 1}, 0));
  EXPECT_TRUE(near(mesh.uvs[1].at(2), {5, 6}));
  EXPECT_TRUE(near(mesh.colors.at(0), {1, 0.2, 0, 1}));
}

TEST_F(Gltf, SparseAccessorsWithAndWithoutData) {
  for (const bool backed : {false, true}) {
    const Scene scene = load(
        Glb()
            .view(bytesOf<uint8_t>({2}))
            .view(bytesOf<float>({7, 8, 9}))
            .accessor(std::string(backed ? R"("bufferView":0,)" : "") + R"("componentType":5126,"count":3,"type":"VEC3",
            "sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":2}})")
            .file(onePrimitive(R"("attributes":{"POSITION":1})")));
    EXPECT_EQ(scene.meshes[0].positions, (std::vector<Float3>{{0, 0, 0}, {backed ? 1.0F : 0, 0, 0}, {7, 8, 9}}));
  }
}

TEST_F(Gltf, MeshoptGivesBackWhatWasEncoded) {
  const std::vector<Float3> positions{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};
  std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(3, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), positions.data(), 3, 12));
  Glb glb;
  glb.view(bytesOf(packed),
           fmt::format(R"(,"extensions":{{"EXT_meshopt_compression":{{"buffer":0,"byteOffset":{},"byteLength":{},
      "byteStride":12,"count":3,"mode":"ATTRIBUTES"}}}})",
                       glb.binarySize(), packed.size()));
  glb.accessor(R"("bufferView":1,"componentType":5126,"count":3,"type":"VEC3")");
  EXPECT_EQ(load(glb.file(onePrimitive(R"("attributes":{"POSITION":1})"))).meshes[0].positions, positions);
}

TEST_F(Gltf, DracoMatchesTheUncompressedModel) {
  const Scene plain = loadScene(kModels / "glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb");
  const Scene packed = loadScene(kModels / "glTF2/draco/2CylinderEngine.gltf");
  EXPECT_EQ(packed.instances.size(), plain.instances.size());
  EXPECT_TRUE(near(subjectBounds(packed).min, subjectBounds(plain).min, 0.5));
  EXPECT_TRUE(near(subjectBounds(packed).max, subjectBounds(plain).max, 0.5));
}

TEST_F(Gltf, GpuInstancesSitWithinTheirNode) {
  const Scene scene =
      load(Glb().floats({1, 0, 0, 0, 0, 3}, "VEC3").file(kTriangleMesh + R"("nodes":[{"mesh":0,"scale":[2,2,2],
      "extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}}}])"));
  EXPECT_TRUE(near(worldPosition(scene, 0, 1), {4, 0, 0}));
  EXPECT_TRUE(near(worldPosition(scene, 1, 1), {2, 0, 6}));
}

TEST_F(Gltf, ALongChainOfNodesLoads) {
  constexpr int kDepth = 100'000;
  std::string nodes;
  for (int i = 1; i <= kDepth; ++i) nodes += fmt::format(R"({{"children":[{}],"translation":[1,0,0]}},)", i);
  EXPECT_TRUE(near(worldPosition(load(Glb().file(kTriangleMesh + R"("nodes":[)" + nodes + R"({"mesh":0}])")), 0, 0),
                   {kDepth, 0, 0}));
}

TEST_F(Gltf, MembersOfALargeObjectAreFound) {
  std::string node = R"("mesh":0)";
  for (char key = 'z'; key >= 'a'; --key) node += fmt::format(R"(,"{}":1)", key);
  EXPECT_TRUE(near(
      worldPosition(
          load(Glb().file(kTriangleMesh + R"("nodes":[{)" + node + R"(,"translation":[1e-400,2E0,-0.3e1]}])")), 0, 0),
      {0, 2, -3}));
}

TEST_F(Gltf, LightsAndCamerasLookDownMinusZ) {
  const Scene scene = load(Glb().file(kTriangleMesh + R"("nodes":[{"mesh":0},{"camera":1},
      {"camera":0,"translation":[1,2,3],"rotation":[-0.70710678,0,0,0.70710678],"scale":[5,5,5],"extensions":{"KHR_lights_punctual":{"light":0}}}],
      "cameras":[{"type":"perspective","perspective":{"yfov":0.5,"znear":0.25}},{"type":"orthographic","orthographic":{"xmag":1,"ymag":4,"znear":0,"zfar":9}}],
      "extensions":{"KHR_lights_punctual":{"lights":[{"type":"spot","intensity":7,"range":20,"spot":{"outerConeAngle":0.5}}]}})"));
  const Light& light = scene.lights.at(0);
  EXPECT_EQ(light.type, LightType::Spot);
  EXPECT_TRUE(near(light.direction, {0, -1, 0}));
  EXPECT_TRUE(near(std::array{light.intensity, light.range, light.innerCone, light.outerCone}, {7, 20, 0, 0.5}));
  EXPECT_EQ(scene.cameras.at(0).orthographicHeight, 8);
  EXPECT_TRUE(near(scene.cameras.at(1).target, {1, 1, 3}));
  EXPECT_TRUE(near(scene.cameras[1].up, {0, 0, -1}));
  EXPECT_EQ(scene.cameras[1].verticalFov, 0.5);
}

TEST_F(Gltf, MaterialsSamplersAndTextureTransforms) {
  const Scene scene = load(Glb().file(onePrimitive(R"("attributes":{"POSITION":0},"material":0)") + R"(,
      "materials":[{"alphaMode":"MASK","alphaCutoff":0.25,"doubleSided":true,"emissiveFactor":[1,0.5,0],
        "extensions":{"KHR_materials_emissive_strength":{"emissiveStrength":4}},
        "pbrMetallicRoughness":{"baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":
          {"offset":[0,1],"rotation":1.57079632679,"scale":[0.5,2],"texCoord":1}}}}}],
      "samplers":[{"wrapS":33071,"wrapT":33648,"magFilter":9728}],
      "textures":[{"sampler":0,"extensions":{"EXT_texture_webp":{"source":0}}}],
      "images":[{"uri":"data:image/webp;base64,UklGRh4AAABXRUJQVlA4TBEAAAAvAQAAAAdQ5CrUo/+BiOh/AAA="}])"));
  const Material& material = scene.materials.at(0);
  EXPECT_TRUE(material.alphaMode == AlphaMode::Mask && material.doubleSided);
  EXPECT_TRUE(near(std::array{material.metallic, material.roughness, material.alphaCutoff}, {1, 1, 0.25}));
  EXPECT_TRUE(near(material.emissive, {4, 2, 0}));
  const TextureRef& texture = material.baseColorTexture;
  EXPECT_TRUE(texture.uvSet == 1 && texture.wrapU == Wrap::Clamp && texture.wrapV == Wrap::Mirror && texture.nearest);
  EXPECT_TRUE(near(texture.uvTransform, {0, -0.5, 2, 0, 0, 1}));
  EXPECT_EQ(scene.images.at(texture.image).pixels, (std::vector<uint8_t>{10, 200, 30, 255, 10, 200, 30, 255}));
}

TEST_F(Gltf, SpecularGlossinessBecomesMetalOrPlastic) {
  const auto convert = [&](const std::string& factors) {
    const Material m =
        load(Glb().file(
                 onePrimitive(R"("attributes":{"POSITION":0},"material":0)") +
                 R"(,"materials":[{"extensions":{"KHR_materials_pbrSpecularGlossiness":{"glossinessFactor":0.75,)" +
                 factors + "}}}]"))
            .materials[0];
    return std::array{m.baseColor[0], m.baseColor[2], m.metallic, m.roughness};
  };
  EXPECT_TRUE(near(convert(R"("diffuseFactor":[0,0,0,1],"specularFactor":[1,0.8,0.3])"), {1, 0.3, 1, 0.25}, 1e-3));
  EXPECT_TRUE(
      near(convert(R"("diffuseFactor":[0.5,0,0,1],"specularFactor":[0.04,0.04,0.04])"), {0.5, 0, 0, 0.25}, 1e-3));
}

TEST_F(Gltf, ZeroNormalsComeFromTheFaces) {
  const Scene scene = load(Glb()
                               .floats({0, 0, 0, NAN, 0, 0, 0, 3, 4}, "VEC3")
                               .file(onePrimitive(R"("attributes":{"POSITION":0,"NORMAL":1})")));
  EXPECT_EQ(scene.meshes[0].normals, (std::vector<Float3>{{0, 0, 1}, {0, 0, 1}, {0, 0.6F, 0.8F}}));
}

TEST_F(Gltf, TexturesAreFoundInEverySpelling) {
  putTexel("my maps/café 100%.png", {1, 2, 3, 255});
  putTexel("textures/moved.png", {1, 2, 3, 255});
  for (const char* uri : {"my maps/café 100%.png", "my%20maps/caf%C3%A9%20100%25.png",
                          R"(.\\my maps\\caf\u00e9 100%.png)", "my maps/caf\xE9 100%.png", "My Maps/Café 100%.PNG",
                          R"(C:\\Users\\me\\moved.png)", "file:///D:/art/moved.png"}) {
    EXPECT_EQ(load(texturedBy(uri), "SCENE.GLB").images.size(), 1) << uri;
    EXPECT_EQ(warnings, "");
  }
}

TEST_F(Gltf, AMissingOrDamagedTextureWarns) {
  put("damaged.png", "\x89PNG and no more");
  for (const char* uri : {"missing.png", "damaged.png"}) {
    EXPECT_EQ(load(texturedBy(uri)).materials.at(0).baseColorTexture.image, -1);
    EXPECT_NE(warnings.find(uri), std::string::npos);
  }
}

}  // namespace
}  // namespace gnomon::testing
