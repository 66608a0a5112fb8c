// Materials and light, against the formulas of the glTF specification.
#include "render/fixture.h"

namespace gnomon::testing {
namespace {

class Shading : public OnEachPath {
 protected:
  // A card that fills the middle 100 x 100 pixels, with u to the right and v upwards.
  Scene cardOf(const Material& material, std::vector<Image> images = {}) {
    SceneBuilder b;
    b.scene.images = std::move(images);
    b.place(b.addMesh(quadMesh(), b.addMaterial(material)), placement(Vec3(0), Vec3(10)));
    b.scene.cameras = {fromAbove(18)};
    b.light({});
    return b.scene;
  }
};
RUN_ON_EACH_PATH(Shading);

Vec3 colourAt(const Image& image, uint32_t x, uint32_t y) { return glm::make_vec3(image.at(x, y)); }
Vec3 colourAt(const FloatImage& image, uint32_t x, uint32_t y) { return glm::make_vec3(image.at(x, y)); }

// Appendix B of glTF 2.0, times the cosine.
Vec3 reflected(const Material& material, const Vec3& n, const Vec3& v, const Vec3& l) {
  const Vec3 h = glm::normalize(v + l);
  const double a2 = std::pow(material.roughness, 4);
  const double nl = glm::dot(n, l);
  const double nv = glm::dot(n, v);
  const double distribution = a2 / (kPi * std::pow(std::pow(glm::dot(n, h), 2) * (a2 - 1) + 1, 2));
  const double visibility = 0.5 / (nl * std::sqrt(a2 + (1 - a2) * nv * nv) + nv * std::sqrt(a2 + (1 - a2) * nl * nl));
  const Vec3 specular(distribution * visibility);
  const Vec3 base = glm::make_vec3(material.baseColor.data());
  const double grazing = std::pow(1 - glm::dot(v, h), 5);
  const Vec3 dielectric = glm::mix(base / kPi, specular, 0.04 + 0.96 * grazing);
  const Vec3 metal = specular * glm::mix(base, Vec3(1), grazing);
  return glm::mix(dielectric, metal, double(material.metallic)) * nl;
}

TEST_P(Shading, DirectLightFollowsTheMetallicRoughnessModel) {
  const Material materials[] = {{.baseColor = {0.8F, 0.4F, 0.2F, 1}, .roughness = 1},
                                {.baseColor = {0.2F, 0.5F, 0.9F, 1}, .roughness = 0.45F},
                                {.baseColor = {1, 0.7F, 0.3F, 1}, .metallic = 1, .roughness = 0.6F}};
  for (const Light& light : {sunLight(35, 160), pointLight({0.5, 2, 0}), spotLight({0, 3, 1}, Vec3(0), 40)}) {
    SceneBuilder b;
    for (int i = 0; i < 3; ++i) {
      b.place(b.addMesh(quadMesh(), b.addMaterial(materials[i])), placement({1.5 * (i - 1), 0, 0}, {1.5, 1, 6}));
    }
    b.look({0, 3, 4}, Vec3(0));
    b.light(light);
    b.scene.lights[0].innerCone = 0.2F;
    const FloatImage picture = drawLinear(b.scene).color;
    const Truth truth = trace(b.scene);
    std::vector<double> ratios;
    for (uint32_t y = 2; y < settings.height; y += 7) {
      for (uint32_t x = 2; x < settings.width; x += 7) {
        if (!truth.at(x, y)->facesLight) continue;
        const Vec3 toEye = -truth.at(x, y)->hit->point;
        const Vec3 point = toVec(b.scene.cameras[0].eye) - toEye;
        const bool sun = light.type == LightType::Directional;
        const Vec3 toLight = sun ? -toVec(light.direction) : toVec(light.position) - point;
        const Vec3 l = glm::normalize(toLight);
        const double cone = (glm::dot(-l, toVec(light.direction)) - std::cos(light.outerCone)) /
                            (std::cos(0.2) - std::cos(light.outerCone));
        const double share = light.type == LightType::Spot ? std::pow(std::min(cone, 1.0), 2) : 1;
        if (share < 0.05 || std::abs(std::remainder(point.x, 1.5)) > 0.7) continue;
        const Vec3 expected =
            reflected(materials[std::lround(point.x / 1.5) + 1], {0, 1, 0}, glm::normalize(toEye), l) *
            (share / glm::dot(toLight, toLight));
        for (int c = 0; c < 3; ++c) ratios.push_back(picture.at(x, y)[c] / expected[c]);
      }
    }
    // The exposure scales them all alike.
    ASSERT_GT(ratios.size(), 300);
    const auto [least, most] = std::minmax_element(ratios.begin(), ratios.end());
    EXPECT_GT(*least, 0);
    EXPECT_LT(*most / *least, 1.05) << "light type " << int(light.type);
  }
}

TEST_P(Shading, AStopOfExposureDoublesTheLight) {
  const Scene scene = cardOf({.baseColor = {0.2F, 0.2F, 0.2F, 1}});
  const float before = *drawLinear(scene).color.at(160, 90);
  const uint8_t level = *draw(scene).at(160, 90);
  settings.exposure = 1;
  EXPECT_NEAR(*drawLinear(scene).color.at(160, 90) / before, 2, 0.01);
  EXPECT_GT(*draw(scene).at(160, 90), level + 20);
}

TEST_P(Shading, UnlitColoursComeOutAsTheyGoIn) {
  Scene scene = cardOf({.baseColor = {0.5F, 0.2F, 1, 1}, .unlit = true});
  scene.meshes[0].colors.assign(4, {1, 0.5F, 0.01F, 1});
  const Vec3 expected(srgbLevel(0.5), srgbLevel(0.1), srgbLevel(0.01));
  EXPECT_LT(glm::distance(colourAt(draw(scene), 160, 90), expected), 2);
}

TEST_P(Shading, TexturesFollowTheirCoordinatesTransformAndWrap) {
  const Image corners{2, 2, 4, {200, 0, 0, 255, 0, 100, 0, 255, 0, 0, 50, 255, 30, 30, 30, 255}};
  const Vec3 red(200, 0, 0);
  const Vec3 green(0, 100, 0);
  const auto expectAlongBottom = [&](const TextureRef& texture, const std::array<Vec3, 4>& expected) {
    Scene scene = cardOf({.unlit = true, .baseColorTexture = texture}, {corners});
    scene.meshes[0].uvs[1] = {{1, 0}, {0, 0}, {1, 1}, {0, 1}};
    const Image picture = draw(scene);
    for (uint32_t i = 0; i < 4; ++i)
      EXPECT_LT(glm::distance(colourAt(picture, 122 + 25 * i, 130), expected[i]), 2) << i;
  };
  const std::array<float, 6> twice{2, 0, 0, 1, 0, 0};
  expectAlongBottom({.image = 0, .nearest = true}, {red, red, green, green});
  expectAlongBottom({.image = 0, .uvSet = 1, .nearest = true}, {green, green, red, red});
  expectAlongBottom({.image = 0, .nearest = true, .uvTransform = twice}, {red, green, red, green});
  expectAlongBottom({.image = 0, .wrapU = Wrap::Clamp, .nearest = true, .uvTransform = twice},
                    {red, green, green, green});
  expectAlongBottom({.image = 0, .wrapU = Wrap::Mirror, .nearest = true, .uvTransform = twice},
                    {red, green, green, red});
}

TEST_P(Shading, EachOfManyMaterialsShowsItsOwnTexture) {
  // Stripes 2.5 pixels wide, so that every block and SIMD group holds several. The last has no texture.
  constexpr int kStripes = 40;
  SceneBuilder b;
  const auto colourOf = [](int i) { return i + 1 == kStripes ? Vec3(255) : Vec3(6 * i, 250 - 6 * i, i % 2 * 200); };
  for (int i = 0; i < kStripes; ++i) {
    const glm::u8vec3 texel(colourOf(i));
    b.scene.images.push_back({1, 1, 4, {texel.r, texel.g, texel.b, 255}});
    const uint32_t material = b.addMaterial({.unlit = true, .baseColorTexture = {.image = i + 1 == kStripes ? -1 : i}});
    b.place(b.addMesh(quadMesh(), material), placement({0.25 * i - 4.875, 0, 0}, {0.25, 1, 10}));
  }
  b.scene.cameras = {fromAbove(18)};
  const Image picture = draw(b.scene);
  for (int i = 0; i < kStripes; ++i)
    EXPECT_LT(glm::distance(colourAt(picture, 111 + 5 * i / 2, 90), colourOf(i)), 2) << i;
}

TEST_P(Shading, MipmapsAverageLinearLight) {
  Image checks{64, 64, 4, {}};
  for (uint32_t i = 0; i < 64 * 64; ++i) {
    const uint8_t level = (i + i / 64) % 2 ? 255 : 0;
    checks.pixels.insert(checks.pixels.end(), {level, level, level, 255});
  }
  const Image picture =
      draw(cardOf({.unlit = true, .baseColorTexture = {.image = 0, .uvTransform = {13, 0, 0, 13, 0, 0}}}, {checks}));
  for (uint32_t x = 115; x < 205; ++x) ASSERT_NEAR(*picture.at(x, 90), srgbLevel(0.5), 2) << x;
}

TEST_P(Shading, ANormalMapTiltsTheNormalWithOrWithoutTangents) {
  // Red is towards larger u. Green is up in the image, which is towards smaller v.
  Scene scene = cardOf({.normalTexture = {.image = 0}}, {{1, 1, 4, {189, 173, 230, 255}}});
  const Vec3 expected = glm::normalize(Vec3(189, 230, 173) / 127.5 - 1.0);
  EXPECT_LT(glm::distance(colourAt(drawLinear(scene).normal, 160, 90), expected), 0.015);
  scene.meshes[0].tangents.assign(4, {1, 0, 0, -1});
  EXPECT_LT(glm::distance(colourAt(drawLinear(scene).normal, 160, 90), expected), 0.015);
}

TEST_P(Shading, AMetallicRoughnessMapScalesTheFactorsWhateverItsNormalMapsSize) {
  const auto even = [](uint32_t side, std::array<uint8_t, 4> texel) {
    Image image{side, side, 4, {}};
    for (uint32_t i = 0; i < side * side; ++i) image.pixels.insert(image.pixels.end(), texel.begin(), texel.end());
    return image;
  };
  // Repeated, so that a mipmap is read.
  const TextureRef normals{.image = 0, .uvTransform = {40, 0, 0, 40, 0, 0}};
  const Image tilted = even(8, {150, 110, 250, 255});
  Material material{.baseColor = {0.8F, 0.4F, 0.2F, 1}, .metallic = 0.8F, .roughness = 0.4F, .normalTexture = normals};
  const Vec3 expected = colourAt(drawLinear(cardOf(material, {tilted})).color, 160, 90);

  material.metallic = material.roughness = 1;
  material.metallicRoughnessTexture = normals;
  material.metallicRoughnessTexture.image = 1;
  for (const uint32_t side : {8, 4}) {
    const Scene scene = cardOf(material, {tilted, even(side, {17, 102, 204, 255})});
    EXPECT_LT(glm::distance(colourAt(drawLinear(scene).color, 160, 90), expected), 0.01 * glm::length(expected))
        << side;
  }
}

TEST_P(Shading, BlendedSurfacesMixFromBackToFront) {
  SceneBuilder b;
  const auto layer = [&](const Float4& colour, double height, AlphaMode mode) {
    const uint32_t material = b.addMaterial({.baseColor = colour, .alphaMode = mode, .unlit = true});
    b.place(b.addMesh(quadMesh(), material), placement({0, height, 0}, Vec3(10)));
  };
  layer({0, 0, 1, 0.25F}, 2, AlphaMode::Blend);
  layer({1, 0, 0, 1}, 0, AlphaMode::Opaque);
  layer({1, 1, 1, 0.9F}, -1, AlphaMode::Blend);
  layer({0, 1, 0, 0.5F}, 1, AlphaMode::Blend);
  layer({1, 1, 1, 0.4F}, 3, AlphaMode::Mask);
  b.scene.cameras = {fromAbove(18)};
  const Vec3 expected(srgbLevel(0.375), srgbLevel(0.375), srgbLevel(0.25));
  EXPECT_LT(glm::distance(colourAt(draw(b.scene), 160, 90), expected), 3);
}

TEST_P(Shading, EmissionNeedsNoLight) {
  Scene scene = cardOf({.emissive = {0.1F, 0.2F, 0.4F}});
  scene.lights[0].direction = {0, 1, 0};
  const Vec3 colour = colourAt(drawLinear(scene).color, 160, 90);
  EXPECT_GT(colour.r, 0);
  EXPECT_LT(glm::distance(colour / colour.r, Vec3(1, 2, 4)), 0.1);
}

TEST_P(Shading, AnEnvironmentIsTheBackgroundAndTheAmbientLight) {
  Renderer own(renderer.device());
  own.setEnvironment(evenEnvironment(5));
  Scene scene = cardOf({.baseColor = {0.5F, 0.5F, 0.5F, 1}}, {{1, 1, 4, {64, 64, 64, 255}}});
  scene.lights.clear();
  const FloatImage open = drawLinear(scene, own).color;
  EXPECT_NEAR(*open.at(160, 90) / *open.at(5, 5), 0.52, 0.03);
  scene.materials[1].occlusionTexture.image = 0;
  EXPECT_NEAR(*drawLinear(scene, own).color.at(160, 90) / *open.at(160, 90), 0.25, 0.02);

  FloatImage redAbove{32, 16, 3, {}};
  for (uint32_t i = 0; i < 32 * 16; ++i)
    redAbove.pixels.insert(redAbove.pixels.end(), {float(i < 256), 0, float(i >= 256)});
  own.setEnvironment(redAbove);
  const FloatImage picture = drawLinear(scene, own).color;
  EXPECT_GT(picture.at(160, 90)[0], 10 * picture.at(160, 90)[2]);
  EXPECT_GT(picture.at(5, 5)[2], 10 * picture.at(5, 5)[0]);
}

TEST_P(Shading, AmbientOcclusionDarkensCreasesOnly) {
  SceneBuilder b;
  b.ground(40);
  b.box({0, 2, -2}, {30, 4, 4});
  b.look({0, 4, 4}, Vec3(0));
  settings.samples = 16;
  settings.ambientOcclusion = false;
  const Image plain = draw(b.scene);
  settings.ambientOcclusion = true;
  const Image occluded = draw(b.scene);
  EXPECT_LT(*occluded.at(160, 91), *plain.at(160, 91) - 5);
  EXPECT_NEAR(*occluded.at(160, 170), *plain.at(160, 170), 1);
}

TEST_P(Shading, ATransparentBackgroundKeepsTheShadowOnACatcher) {
  SceneBuilder b;
  b.place(b.addMesh(quadMesh(), b.addMaterial({.shadowCatcher = true})), placement(Vec3(0), Vec3(16)));
  b.box({0, 3, 0}, {2, 0.1, 2});
  b.scene.cameras = {fromAbove(18)};
  b.light({.direction = {1, -1, 0}});
  settings.transparentBackground = true;
  const Image picture = draw(b.scene);
  EXPECT_EQ(picture.at(160, 90)[3], 255);
  EXPECT_GT(picture.at(190, 90)[3], 100);
  EXPECT_LT(picture.at(190, 90)[0], 30);
  EXPECT_EQ(picture.at(120, 90)[3], 0);
  EXPECT_EQ(picture.at(5, 5)[3], 0);
}

}  // namespace
}  // namespace gnomon::testing
