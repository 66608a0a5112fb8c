#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

using Motion = FileTest;

const float kHalfRoot = std::sqrt(0.5F);

// Accessor 1 holds the times, and accessor 2 the values.
std::string clipOf(const std::string& path, const std::string& interpolation = "LINEAR", int node = 0) {
  return fmt::format(R"(,"animations":[{{"name":"clip","samplers":[{{"input":1,"output":2,"interpolation":"{}"}}],
      "channels":[{{"sampler":0,"target":{{"node":{},"path":"{}"}}}}]}}])",
                     interpolation, node, path);
}

Vector at(Scene& scene, double time, size_t vertex = 0) {
  pose(scene, time);
  return worldPosition(scene, 0, vertex);
}

const std::string kOneNode = kTriangleMesh + R"("nodes":[{"mesh":0}])";

TEST_F(Motion, LinearKeysHoldAtBothEnds) {
  Scene scene = load(Glb().floats({1, 3}).floats({2, 0, 0, 6, 0, 0}, "VEC3").file(kOneNode + clipOf("translation")));
  EXPECT_TRUE(near(worldPosition(scene, 0, 0), {2, 0, 0}));
  EXPECT_TRUE(near(at(scene, 9), {6, 0, 0}));
  EXPECT_TRUE(near(at(scene, 1.5), {3, 0, 0}));
  EXPECT_TRUE(near(at(scene, -1), {2, 0, 0}));
  EXPECT_EQ(clips(scene).at(0).name, "clip");
  EXPECT_EQ(clips(scene)[0].duration, 3);
  EXPECT_TRUE(failsWith("no clip 1", [&] { pose(scene, 0, 1); }));
}

TEST_F(Motion, AStepFallsOnItsKey) {
  Scene scene =
      load(Glb().floats({0, 0.1F}).floats({0, 0, 0, 5, 0, 0}, "VEC3").file(kOneNode + clipOf("translation", "STEP")));
  EXPECT_TRUE(near(at(scene, 0.099), {0, 0, 0}));
  EXPECT_TRUE(near(at(scene, 0.1), {5, 0, 0}));
}

TEST_F(Motion, ASplineReproducesACubic) {
  // x = t^3, with its slopes at t = 1 and t = 3.
  Scene scene = load(Glb()
                         .floats({1, 3})
                         .floats({99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0}, "VEC3")
                         .file(kOneNode + clipOf("translation", "CUBICSPLINE")));
  for (const double t : {1.25, 2.0, 2.9}) EXPECT_TRUE(near(at(scene, t), {t * t * t, 0, 0}));
}

TEST_F(Motion, RotationTakesTheShortWayAtASteadyRate) {
  Scene scene = load(Glb()
                         .floats({0, 3})
                         .floats({0, 0, 0, 1, 0, 0, -kHalfRoot, -kHalfRoot}, "VEC4")
                         .file(kOneNode + clipOf("rotation")));
  EXPECT_TRUE(near(at(scene, 1, 1), {std::sqrt(0.75), 0.5, 0}));
}

TEST_F(Motion, LightsAndCamerasFollowTheirParentAndAppendedOnesStay) {
  Scene scene = load(Glb()
                         .floats({0, 1})
                         .floats({0, 0, 0, 4, 0, 0}, "VEC3")
                         .file(kTriangleMesh + R"("nodes":[{"children":[1]},
      {"mesh":0,"camera":0,"extensions":{"KHR_lights_punctual":{"light":0}}}],"cameras":[{"type":"perspective","perspective":{"yfov":1}}],
      "extensions":{"KHR_lights_punctual":{"lights":[{"type":"point"}]}})" +
                               clipOf("translation")));
  scene.lights.emplace_back();
  scene.instances.emplace_back();
  pose(scene, 0.5);
  EXPECT_TRUE(near(scene.lights[0].position, {2, 0, 0}));
  EXPECT_TRUE(near(scene.cameras[0].eye, {2, 0, 0}));
  EXPECT_TRUE(near(scene.lights[1].position, {0, 0, 0}));
  EXPECT_EQ(scene.instances[1].transform, kIdentity);
}

TEST_F(Motion, MorphsAddUpAndDoNotDependOnTheEarlierPose) {
  Scene scene =
      load(Glb()
               .floats({0, 1})
               .floats({0, 1, 1, 0})
               .floats({4, 0, 0, 0, 0, 0, 0, 0, 0}, "VEC3")
               .floats({0, 8, 0, 0, 0, 0, 0, 0, 0}, "VEC3")
               .file(onePrimitive(R"("attributes":{"POSITION":0},"targets":[{"POSITION":3},{"POSITION":4}])") +
                     clipOf("weights")));
  EXPECT_TRUE(scene.meshes[0].deforms);
  for (const double t : {0.25, 1.0, 0.25}) EXPECT_TRUE(near(at(scene, t), {4 * t, 8 * (1 - t), 0}));
}

TEST_F(Motion, ASkinBlendsJointsAndIgnoresItsOwnNode) {
  // The second joint stands at x = 1, and turns a quarter about z.
  Scene scene = load(
      Glb()
          .floats({0, 1})
          .floats({0, 0, 0, 1, 0, 0, kHalfRoot, kHalfRoot}, "VEC4")
          .data<uint8_t>({0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 5121, "VEC4")
          .floats({0.5F, 0.5F, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, "VEC4")
          .floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1},
                  "MAT4")
          .floats({1, 0, 0, 1, 0, 0, 1, 0, 0}, "VEC3")
          .file(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":3,"WEIGHTS_0":4,"NORMAL":6}}]}],
      "nodes":[{"mesh":0,"skin":0,"translation":[50,0,0]},{"children":[2]},{"translation":[1,0,0]}],
      "skins":[{"joints":[1,2],"inverseBindMatrices":5}])" +
                clipOf("rotation", "LINEAR", 2)));
  EXPECT_TRUE(near(at(scene, 1, 0), {0.5, -0.5, 0}));
  EXPECT_TRUE(near(at(scene, 1, 2), {0, -1, 0}));
  EXPECT_TRUE(near(scene.meshes[0].normals[2], {0, 1, 0}));
}

// A triangle in a z-up file in metres. Over one second its node moves 2 along x, a bone that holds the second vertex
// moves 3 along y, and a blend shape lifts the third vertex by 4.
constexpr const char* kFbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",2
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",100
    P: "TimeMode", "enum", "", "",6
  }
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,0,0,1,0,0,0,0,1 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 { a: 0,0,1,0,0,0.25 }
    }
    Layer: 0 {
      LayerElement: {
        Type: "LayerElementUV"
        TypedIndex: 0
      }
    }
  }
  Model: 2, "Model::sail", "Mesh" { }
  Model: 3, "Model::bone", "LimbNode" { }
  Deformer: 4, "Deformer::", "Skin" { }
  Deformer: 5, "SubDeformer::", "Cluster" {
    Indexes: *1 { a: 1 }
    Weights: *1 { a: 1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
  }
  Deformer: 6, "Deformer::", "BlendShape" { }
  Deformer: 7, "SubDeformer::lift", "BlendShapeChannel" { }
  Geometry: 8, "Geometry::lift", "Shape" {
    Indexes: *1 { a: 2 }
    Vertices: *3 { a: 0,0,4 }
    Normals: *3 { a: 0,0,0 }
  }
  AnimationStack: 10, "AnimStack::take", "" { }
  AnimationLayer: 11, "AnimLayer::", "" { }
  AnimationCurveNode: 12, "AnimCurveNode::T", "" { }
  AnimationCurveNode: 13, "AnimCurveNode::T", "" { }
  AnimationCurveNode: 14, "AnimCurveNode::DeformPercent", "" { }
  AnimationCurve: 15, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,2 }
  }
  AnimationCurve: 16, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,3 }
  }
  AnimationCurve: 17, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,100 }
  }
}
Connections: {
)";

TEST_F(Motion, FbxNodesBonesAndBlendShapes) {
  std::string file = kFbx;
  for (const char* link :
       {"2,0", "3,0", "1,2", "4,1", "5,4", "3,5", "6,1", "7,6", "8,7", "11,10", "12,11", "13,11", "14,11"}) {
    file += fmt::format("C: \"OO\",{}\n", link);
  }
  for (const char* link : {R"(12,2, "Lcl Translation")", R"(13,3, "Lcl Translation")", R"(14,7, "DeformPercent")",
                           R"(15,12, "d|X")", R"(16,13, "d|Y")", R"(17,14, "d|DeformPercent")"}) {
    file += fmt::format("C: \"OP\",{}\n", link);
  }
  Scene scene = load(file + "}\n", "sail.fbx");
  EXPECT_NEAR(clips(scene).at(0).duration, 1, 1e-6);
  EXPECT_TRUE(near(at(scene, 0.5, 0), {1, 0, 0}));
  EXPECT_TRUE(near(at(scene, 0.5, 1), {1, 0, -1.5}));
  EXPECT_TRUE(near(at(scene, 0.5, 2), {1, 3, 0}));
  EXPECT_TRUE(near(scene.meshes[0].uvs[0].at(2), {0, 0.75}));
}

}  // namespace
}  // namespace gnomon::testing
