// What covers each pixel: depth, normals, clipping and cracks.
#include "gnomon/staging.h"
#include "render/fixture.h"

namespace gnomon::testing {
namespace {

class Geometry : public OnEachPath {
 protected:
  // The share of pixels whose depth is not that of the ray through their centre.
  double shareWithWrongDepth(const Scene& scene) {
    const Truth truth = trace(scene);
    const FloatImage depth = drawLinear(scene).depth;
    const Lens lens = lensOf(scene);
    size_t wrong = 0;
    for (size_t i = 0; i < truth.pixels.size(); ++i) {
      const std::optional<Hit>& hit = truth.pixels[i].hit;
      wrong += hit ? !(std::abs(depth.pixels[i] / lens.depth(hit->point) - 1) < 5e-3) : !std::isinf(depth.pixels[i]);
    }
    return double(wrong) / double(truth.pixels.size());
  }
};
RUN_ON_EACH_PATH(Geometry);

TEST_P(Geometry, DepthIsThatOfRaysThroughPixelCentres) {
  for (const char* name : {"mirrored", "millimetres", "map-coordinates", "orthographic", "wide-lens", "thin-walls",
                           "leaves", "knots", "macro"}) {
    EXPECT_LT(shareWithWrongDepth(*makeTrap(name)), name == std::string("leaves") ? 0.01 : 0.002) << name;
  }
}

TEST_P(Geometry, NearAndFarPlanesCutThroughTriangles) {
  Scene scene = *makeTrap("yard");
  scene.cameras[0].nearPlane = 7;
  scene.cameras[0].farPlane = 12;
  EXPECT_LT(shareWithWrongDepth(scene), 0.002);
}

TEST_P(Geometry, AnySizeOfPictureIsWhole) {
  for (const auto& [width, height] : {std::pair{1, 1}, {3, 50}, {67, 9}, {5000, 2}}) {
    resize(width, height);
    Scene scene = *makeTrap("yard");
    scene.cameras[0].verticalFov = std::min(0.8, 2.0 * height / width);
    EXPECT_LT(shareWithWrongDepth(scene), 0.01) << width;
    const Image picture = draw(scene);
    EXPECT_EQ(picture.pixels.size(), 4 * width * height);
    EXPECT_EQ(shareBetween(picture, 255, 255, 3), 1);
  }
}

// From triangles that reach behind the camera to ones far smaller than a pixel.
TEST_P(Geometry, AClosedMeshHasNoCrackForTheCameraOrTheSun) {
  for (const uint32_t segments : {4, 10, 60, 700}) {
    SceneBuilder b(segments);
    b.scene.materials[0].doubleSided = true;
    b.place(b.addMesh(sphereMesh(segments)), placement(Vec3(0), {9, 6, 14}, b.random(Vec3(0), Vec3(360))));
    b.light(sunLight(40, 10));
    for (int view = 0; view < 4; ++view) {
      const Vec3 eye = b.random(Vec3(-0.6), Vec3(0.6));
      b.look(eye, eye + b.random({-1, -0.5, -1}, {1, 0.5, 1}), b.random(40, 120));
      const std::vector<float> depths = drawLinear(b.scene).depth.pixels;
      EXPECT_EQ(std::count(depths.begin(), depths.end(), INFINITY), 0) << segments;
    }
    // Round the floor is a wall that faces away from the sun or is in shadow.
    b.ground(1);
    b.look({0, 0.5, 0.3}, Vec3(0), 30);
    settings.show = Show::Shadow;
    EXPECT_EQ(shareBetween(draw(b.scene), 0, 0), 1) << segments;
    settings.show = Show::Color;
  }
}

TEST_P(Geometry, ThousandsOfLargeLayersLoseNoTriangle) {
  SceneBuilder b;
  const uint32_t sheet = b.addMesh(quadMesh());
  // Each sheet shows only a narrow strip beyond the next one.
  for (int i = 0; i < 2000; ++i) b.place(sheet, placement({0.005 * i, 0.004 * i, 0}, {10, 1, 0.4}));
  b.scene.cameras = {fromAbove(0.3)};
  b.light(sunLight(60, 80));
  resize(2000, 60);
  b.scene.cameras[0].eye[0] = b.scene.cameras[0].target[0] = -0.001;
  const FloatImage depth = drawLinear(b.scene).depth;
  for (uint32_t x = 1; x < 2000; ++x) ASSERT_NEAR(*depth.at(x, 30), 10 - 0.004 * x, 0.001) << x;
}

TEST_P(Geometry, NormalsFollowTheInverseTransposeUnderAnyScale) {
  for (const Vec3& size : {Vec3(4, 1, 2), Vec3(-1, 3, 0.5)}) {
    const Mat4 transform = placement({0.2, 0, 0}, size, {20, 30, 40});
    SceneBuilder b;
    b.place(b.addMesh(sphereMesh(128)), transform);
    b.look({0, 1, 5}, Vec3(0));
    b.light(sunLight(40, 10));
    const Truth truth = trace(b.scene);
    const FloatImage normals = drawLinear(b.scene).normal;
    const Mat4 inverse = glm::inverse(transform);
    MeanError error;
    for (size_t i = 0; i < truth.pixels.size(); ++i) {
      const Vec3 drawn = glm::make_vec3(&normals.pixels[3 * i]);
      if (!truth.pixels[i].hit || drawn == Vec3(0)) continue;
      // The gradient of |inverse * p|^2.
      const Vec3 onSphere = inverse * glm::dvec4(truth.pixels[i].hit->point + toVec(b.scene.cameras[0].eye), 1);
      error.sum += glm::distance(drawn, glm::normalize(glm::transpose(glm::dmat3(inverse)) * onSphere));
      ++error.count;
    }
    EXPECT_GT(error.count, 1000);
    EXPECT_LT(error.mean(), 0.01);
  }
}

TEST_P(Geometry, AMeshWithoutNormalsIsFlatAndABackFaceLooksAtTheCamera) {
  SceneBuilder b;
  Mesh card = quadMesh();
  card.normals.clear();
  b.scene.materials[0].doubleSided = true;
  b.place(b.addMesh(card), placement(Vec3(0), Vec3(4), {210, 0, 0}));
  b.scene.cameras = {fromAbove(10)};
  const Vec3 normal = glm::make_vec3(drawLinear(b.scene).normal.at(160, 90));
  EXPECT_LT(glm::distance(normal, Vec3(0, std::sqrt(0.75), 0.5)), 0.01);
}

TEST_P(Geometry, SamplesMeasureTheCoverageOfAnEdge) {
  SceneBuilder b;
  b.place(b.addMesh(quadMesh(), b.addMaterial({.unlit = true})), placement({-4.97, 0, 0}, {10, 1, 30}));
  b.scene.cameras = {fromAbove(18)};
  settings.transparentBackground = true;
  EXPECT_EQ(draw(b.scene).at(160, 90)[3], 0);
  settings.samples = 64;
  const Image picture = draw(b.scene);
  EXPECT_EQ(picture.at(158, 90)[3], 255);
  EXPECT_NEAR(picture.at(160, 90)[3], 0.3 * 255, 12);
  EXPECT_NEAR(picture.at(160, 90)[0], 255, 2) << "alpha is straight, not premultiplied";
  EXPECT_EQ(picture.at(162, 90)[3], 0);
}

TEST_P(Geometry, LinesAndPointsAreDrawn) {
  SceneBuilder b;
  b.place(b.addMesh({.topology = Topology::Lines, .indices = {0, 1}, .positions = {{-5, 0, 0.05F}, {5, 0, 0.05F}}}),
          Mat4(1));
  b.place(b.addMesh({.topology = Topology::Points, .indices = {0}, .positions = {{2.05F, 0, 4.05F}}}), Mat4(1));
  b.scene.cameras = {fromAbove(18)};
  settings.transparentBackground = true;
  const Image picture = draw(b.scene);
  EXPECT_EQ(picture.at(130, 90)[3], 255);
  EXPECT_EQ(picture.at(180, 130)[3], 255);
  EXPECT_LT(shareBetween(picture, 1, 255, 3), 0.01);
}

TEST_P(Geometry, AnEmptySceneShowsOnlyTheBackground) {
  settings.transparentBackground = true;
  EXPECT_EQ(shareBetween(draw({.lights = {Light()}, .cameras = {Camera()}}), 0, 0, 3), 1);
}

TEST(BothPaths, GiveTheSamePictureUpToEdgePixels) {
  Renderer& renderer = Renderers::underSky();
  for (const Scene& scene : {demoScene(), *makeTrap("leaves"), *makeTrap("lantern"), *makeTrap("terrain")}) {
    renderer.setScene(scene);
    const auto draw = [&](RasterPath path) {
      return renderer.render(scene.cameras[0], {.width = 640, .height = 360, .samples = 1, .raster = path});
    };
    const Image hardware = draw(RasterPath::Hardware);
    const Image compute = draw(RasterPath::Compute);
    EXPECT_LT(shareThatDiffers(hardware, compute, 12), 0.005);
    EXPECT_LT(meanDifference(hardware, compute), 0.5);
  }
}

}  // namespace
}  // namespace gnomon::testing
