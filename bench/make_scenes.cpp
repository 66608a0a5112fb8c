// Writes the generated scenes of `bench/run wide` as .glb files. Those that come in two sizes show how costs grow.
#include <fmt/core.h>

#include "support/glb_writer.h"
#include "support/scene_builder.h"

namespace {

using namespace gnomon;
using namespace gnomon::testing;

// A square plot with room for `count` things at this spacing, seen from its front edge under a sun.
class Plot : public SceneBuilder {
 public:
  Plot(int count, double spacing) : columns_(int(std::ceil(std::sqrt(count)))), spacing_(spacing) {
    const double side = columns_ * spacing;
    ground(2 * side + 10);
    look({0, 0.2 * side + 2, 0.6 * side + 2}, {0, 0, 0.1 * side});
    light(sunLight(40, 60));
  }

  Vec3 spot(int index) const {
    const int row = index / columns_;
    return (Vec3(index % columns_, 0, row) - Vec3(columns_ - 1, 0, columns_ - 1) / 2.0) * spacing_;
  }

  void fill(uint32_t mesh, int count) {
    for (int i = 0; i < count; ++i) {
      place(mesh, placement(spot(i) + Vec3(0, 0.5, 0), Vec3(1), random({-30, 0, -30}, {30, 360, 30})));
    }
  }

 private:
  int columns_;
  double spacing_;
};

GlbWriter boxes(int count) {
  Plot plot(count, 2);
  plot.fill(plot.addMesh(boxMesh()), count);
  return GlbWriter(plot.scene);
}

// Each has 100,000 triangles.
GlbWriter knots(int count) {
  Plot plot(count, 1.2);
  plot.fill(plot.addMesh(knotMesh(633), plot.addColour({0.8, 0.5, 0.3}, 0.4F)), count);
  return GlbWriter(plot.scene);
}

// Each tree has 2,000 alpha-masked leaves.
GlbWriter forest(int trees) {
  Plot plot(trees, 3);
  Mesh crown;
  for (int leaf = 0; leaf < 2000; ++leaf) {
    const Vec3 centre = plot.random({-1.6, 2, -1.6}, {1.6, 4.5, 1.6});
    appendMesh(crown, quadMesh(), placement(centre, Vec3(0.3), plot.random(Vec3(0), Vec3(360))));
  }
  const uint32_t mesh = plot.addMesh(std::move(crown), plot.addLeafMaterial());
  for (int i = 0; i < trees; ++i) {
    plot.rod(plot.spot(i), plot.spot(i) + Vec3(0, 3, 0), 0.25);
    plot.place(mesh, placement(plot.spot(i), Vec3(1), {0, plot.random(0, 360), 0}));
  }
  return GlbWriter(plot.scene);
}

// Each has 10,000 triangles, and two joints of its own that bend it.
GlbWriter dancers(int count) {
  Plot plot(count, 1.2);
  const Mesh body = knotMesh(200);
  const uint32_t mesh = plot.addMesh(body);
  GlbWriter file(plot.scene);
  std::vector<Float4> weights;
  weights.reserve(body.positions.size());
  for (const Float3& position : body.positions) weights.push_back({0.5F - position[0], 0.5F + position[0], 0, 0});
  const size_t joints = file.addAccessor(std::vector<std::array<uint16_t, 4>>(weights.size(), {0, 1, 0, 0}));
  const size_t shares = file.addAccessor(weights);
  file.document["meshes"][mesh]["primitives"][0]["attributes"].update({{"JOINTS_0", joints}, {"WEIGHTS_0", shares}});
  const size_t bend = file.addAccessor(std::vector<Float4>{{0, 0, 0, 1}, {0, 0, 0.6F, 0.8F}, {0, 0, 0, 1}});
  for (int i = 0; i < count; ++i) {
    const size_t tip = file.addNode(nlohmann::json::object(), false);
    const size_t root = file.addNode({{"translation", toVector(plot.spot(i) + Vec3(0, 0.5, 0))}, {"children", {tip}}});
    file.document["skins"].push_back({{"joints", {root, tip}}});
    file.addNode({{"mesh", mesh}, {"skin", i}});
    file.animate(tip, "rotation", {0, float(plot.random(0.5, 1.5)), 2}, bend);
  }
  return file;
}

GlbWriter lamps(int count) {
  constexpr int kThings = 144;
  Plot plot(kThings, 1.6);
  plot.fill(plot.addMesh(knotMesh(100)), kThings);
  plot.scene.lights.clear();
  for (int i = 0; i < count; ++i) plot.light(pointLight(plot.random({-8, 2, -8}, {8, 3, 8}), 20));
  return GlbWriter(plot.scene);
}

struct Recipe {
  const char* name;
  GlbWriter (*make)(int);
  int count;
};

constexpr Recipe kRecipes[] = {
    {"cube", boxes, 1},
    {"instances-10k", boxes, 10000},
    {"instances-100k", boxes, 100000},
    {"triangles-10m", knots, 100},
    {"triangles-100m", knots, 1000},
    {"leaves-50k", forest, 25},
    {"leaves-500k", forest, 250},
    {"skinned-10", dancers, 10},
    {"skinned-100", dancers, 100},
    {"point-lights-1", lamps, 1},
    {"point-lights-16", lamps, 16},
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    fmt::print(stderr, "usage: gnomon-bench-scenes FOLDER\n");
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  for (const Recipe& recipe : kRecipes) {
    recipe.make(recipe.count).save(folder / fmt::format("{}.glb", recipe.name));
    fmt::print("{}\n", recipe.name);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "gnomon-bench-scenes: {}\n", error.what());
  return 1;
}
