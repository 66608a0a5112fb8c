#include "support/traps.h"

#include "support/scene_builder.h"

namespace gnomon::testing {
namespace {

using Builder = SceneBuilder;

Light anySun(Builder& b, double lowest = 25, double highest = 55) {
  const double elevation = b.random(lowest, highest);
  const double bearing = b.random(50, 130);  // From one side, so that the camera sees the shadows.
  return sunLight(elevation, b.random(0, 1) < 0.5 ? bearing : -bearing);
}

struct Clutter {
  int count = 24;
  double spread = 7;
  double lift = 0;
  double mirror = 1;
};

void scatter(Builder& b, const Clutter& clutter = {}) {
  for (int i = 0; i < clutter.count; ++i) {
    const Vec3 size = b.random({0.15, 0.4, 0.15}, {1.2, 1.5, 1.2});
    const Vec3 centre = b.random({-1, 0, -1}, {1, 0, 0.6}) * clutter.spread + Vec3(0, size.y / 2 + clutter.lift, 0);
    if (i % 4 == 3) {
      b.ball(centre, size.y);
    } else {
      b.box(centre, size * Vec3(clutter.mirror, 1, 1), {0, b.random(0, 360), 0});
    }
  }
}

void unlitYard(Builder& b, const Clutter& clutter = {}) {
  b.ground(40);
  scatter(b, clutter);
  b.look({b.random(-1, 1), 3.5, 9}, {0, 0, 0});
}

void yard(Builder& b) {
  unlitYard(b);
  b.light(anySun(b));
}

void mirrored(Builder& b) {
  unlitYard(b, {.mirror = -1});
  b.light(anySun(b));
}

void overheadSun(Builder& b) {
  unlitYard(b, {.lift = 0.6});
  b.light({.direction = {0, -1, 0}});
}

void grazingSun(Builder& b) {
  unlitYard(b, {.count = 14});
  b.light(anySun(b, 3.5, 5));
}

void sunBehindEye(Builder& b) {
  unlitYard(b);
  b.light(sunLight(b.random(35, 45), b.random(-12, 12)));
}

void intoTheSun(Builder& b) {
  unlitYard(b);
  b.light(sunLight(b.random(8, 14), b.random(175, 185)));
}

void millimetres(Builder& b) {
  yard(b);
  rescale(b.scene, 1000);
}

void miniature(Builder& b) {
  yard(b);
  rescale(b.scene, 1e-3);
}

void farFromOrigin(Builder& b) {
  yard(b);
  rescale(b.scene, 1, b.random({15000, 100, -25000}, {25000, 400, -15000}));
}

void mapCoordinates(Builder& b) {
  yard(b);
  rescale(b.scene, 1, b.random({4e5, 0, 5e6}, {6e5, 900, 6e6}));
}

void telephoto(Builder& b) {
  yard(b);
  b.look({b.random(-40, 40), 90, 300}, {0, 0, -1}, 1.6);
}

void wideLens(Builder& b) {
  yard(b);
  b.look({b.random(-1, 1), 1.9, 2}, {0, 0, -2}, 115);
}

void orthographic(Builder& b) {
  yard(b);
  b.look({b.random(10, 30), 18, 20}, {0, 0, -1});
  b.scene.cameras[0].orthographicHeight = 9;
}

void macro(Builder& b) {
  b.ground(400);
  b.box({0, 15, -60}, {20, 30, 20});
  for (int i = 0; i < 30; ++i) {
    const Vec3 foot = b.random({-0.05, 0, -0.08}, {0.05, 0, 0.02});
    b.rod(foot, foot + b.random({-0.004, 0.006, -0.004}, {0.004, 0.02, 0.004}), b.random(0.001, 0.004));
  }
  b.look({0, 0.04, 0.08}, {0, 0.005, 0});
  b.scene.cameras[0].nearPlane = 0.002;
  b.light(anySun(b));
}

void leaves(Builder& b) {
  b.ground(40);
  const uint32_t card = b.addMesh(quadMesh(), b.addLeafMaterial());
  for (int i = 0; i < 40; ++i) {
    const Vec3 centre = b.random({-4, 0.3, -4}, {4, 1.6, 3});
    b.place(card, placement(centre, Vec3(1.5), b.random({-20, 0, -20}, {20, 360, 20})));
  }
  b.look({0, 4, 7}, {0, 0, 0});
  b.light(anySun(b, 40, 65));
}

void foliage(Builder& b) {
  b.ground(80);
  const uint32_t card = b.addMesh(quadMesh(), b.addLeafMaterial());
  for (int tree = 0; tree < 9; ++tree) {
    const Vec3 foot = b.random({-9, 0, -16}, {9, 0, 2});
    b.rod(foot, foot + Vec3(0, 3.5, 0), 0.25);
    for (int i = 0; i < 150; ++i) {
      const Vec3 centre = foot + b.random({-1.6, 2.5, -1.6}, {1.6, 4.5, 1.6});
      b.place(card, placement(centre, Vec3(0.6), b.random(Vec3(0), Vec3(360))));
    }
  }
  b.look({0, 1.8, 9}, {0, 0.8, 0});
  b.light(anySun(b, 40, 65));
}

void casterBehind(Builder& b) {
  b.ground(1200);
  for (int i = -2; i <= 2; ++i) b.box({i * 5 + b.random(-1, 1), 130, 400}, {2, 260, 2});
  b.look({0, 2, 0}, {0, 0, -8});
  b.light(sunLight(b.random(20, 28), b.random(-0.3, 0.3)));
}

void thinWalls(Builder& b) {
  b.ground(40);
  const uint32_t wall = b.addMesh(quadMesh());
  for (int i = 0; i < 8; ++i) {
    const Vec3 centre(i * 1.7 - 6, 1, b.random(-2, 1));
    b.place(wall, placement(centre, {1.5, 1, 2}, {90, i * 180 + b.random(-25, 25), 0}));
  }
  b.look({0, 2.5, 7}, {0, 0, 0});
  b.light(sunLight(b.random(25, 40), b.random(130, 160)));
}

void longBeam(Builder& b) {
  b.ground(900);
  b.box({b.random(1, 2), 3, 0}, {1, 1, 700}, {0, b.random(1, 4), 0});
  b.look({0, 1.7, 0}, {0, 0.5, -10});
  b.light(anySun(b, 40, 55));
}

void field(Builder& b) {
  b.ground(600);
  for (int i = 0; i < 700; ++i) {
    // As many at each doubling of the distance, and about as large in the picture.
    const double distance = 2.5 * std::pow(90, b.random(0, 1));
    const double height = distance * b.random(0.02, 0.05);
    const Vec3 centre(distance * b.random(-0.8, 0.8), height / 2, -distance);
    b.box(centre, Vec3(0.35, 1, 0.35) * height, {0, b.random(0, 90), 0});
  }
  b.look({0, 1.7, 0}, {0, 0.5, -10});
  b.light(anySun(b, 25, 35));
}

Mesh hills(Builder& b, uint32_t cells, int octaves) {
  std::vector<Vec3> waves;
  waves.reserve(3 * size_t(octaves));
  for (int i = 0; i < 3 * octaves; ++i) waves.push_back(b.random({-1, -1, 0}, {1, 1, 2 * kPi}));
  return surfaceMesh(cells, cells, [&](double u, double v) {
    double height = 0;
    for (size_t i = 0; i < waves.size(); ++i) {
      const double frequency = std::ldexp(20, int(i / 3));
      height += std::sin(frequency * (waves[i].x * u + waves[i].y * v) + waves[i].z) / frequency;
    }
    return Vec3(u - 0.5, height / 4, 0.5 - v);
  });
}

void terrain(Builder& b) {
  b.place(b.addMesh(hills(b, 160, 4)), placement(Vec3(0), Vec3(800)));
  b.look({0, 90, 330}, {0, -20, 80});
  b.light(anySun(b, 10, 18));
}

void facets(Builder& b) {
  Mesh mesh = hills(b, 40, 3);
  mesh.normals.clear();
  b.place(b.addMesh(std::move(mesh)), placement(Vec3(0), {30, 50, 30}));
  b.look({0, 7, 12}, {0, -1, 3});
  b.light(anySun(b, 15, 30));
}

void knots(Builder& b) {
  b.ground(40);
  const uint32_t knot = b.addMesh(knotMesh(400));
  for (int i = 0; i < 4; ++i) {
    b.place(knot, placement({i * 2.2 - 3.3, 1, b.random(-1.5, 1)}, Vec3(2.4), b.random({0, 0, -40}, {60, 360, 40})));
  }
  b.look({0, 3, 5}, {0, 0.7, 0});
  b.light(anySun(b));
}

void wires(Builder& b) {
  b.ground(60);
  for (int i = -15; i <= 15; ++i) {
    b.rod({i * 0.3, 0, -1}, {i * 0.3 + b.random(-0.1, 0.1), 2, -1}, b.random(0.01, 0.08));
  }
  for (int i = 0; i < 10; ++i) {
    const Vec3 from = b.random({-20, 1, -4}, {-20, 5, 3});
    b.rod(from, b.random({20, 1, -4}, {20, 5, 3}), b.random(0.02, 0.08));
  }
  b.look({0, 2.2, 4}, {0, 0, 0.5});
  b.light(sunLight(b.random(30, 45), b.random(145, 165)));
}

void stairs(Builder& b) {
  b.ground(40);
  for (int i = 0; i < 14; ++i) {
    const Vec3 tread(0, 0.09 + i * 0.18, -i * 0.3);
    b.box(tread, {4, 0.04, 0.34});
    for (const double side : {-1.9, 1.9}) b.rod(tread + Vec3(side, 0, 0), tread + Vec3(side, 1, 0), 0.06);
  }
  // Sheets that lie just above the ground.
  for (int i = 0; i < 6; ++i) b.box({i * 0.9 - 2.2, 0.02 + 0.015 * i, 1.2}, {0.6, 0.004, 0.6}, {0, b.random(0, 90), 0});
  b.look({b.random(-2, 2), 2.6, 4}, {0, 0.6, -0.5});
  b.light(anySun(b, 20, 35));
}

void city(Builder& b) {
  b.ground(3000);
  for (int row = 0; row < 24; ++row) {
    for (int column = -10; column < 10; ++column) {
      const Vec3 size = b.random({14, 8, 14}, {30, 60, 30});
      b.box({column * 50 + 25, size.y / 2, row * -50}, size);
    }
  }
  b.look({b.random(-30, 30), 140, 120}, {0, 0, -160});
  b.light(anySun(b, 20, 40));
}

// Ten metres square and three high, with three windows in the wall at -x.
void room(Builder& b) {
  constexpr double kWall = 0.06;
  b.ground(10);
  b.box({0, 3, 0}, {10.1, kWall, 10.1});
  b.box({5, 1.5, 0}, {kWall, 3, 10});
  for (const double z : {-5.0, 5.0}) b.box({0, 1.5, z}, {10, 3, kWall});
  for (const double y : {0.4, 2.8}) b.box({-5, y, 0}, {kWall, y < 1 ? 0.8 : 0.4, 10});
  for (const double z : {-4.5, -1.5, 1.5, 4.5}) b.box({-5, 1.5, z}, {kWall, 3, 1});
  scatter(b, {.count = 10, .spread = 3.5});
  b.look({3.5, 1.8, 4.5}, {-1, 0.8, -1}, 65);
}

void interior(Builder& b) {
  room(b);
  const double elevation = b.random(15, 28);
  b.light(sunLight(elevation, b.random(-110, -70)));
}

void lampByWall(Builder& b) {
  room(b);
  b.light(pointLight(b.random({-2, 1.8, -4.85}, {2, 2.6, -4.75})));
}

void pointInYard(Builder& b) {
  unlitYard(b);
  b.light(pointLight(b.random({-1, 2.2, -1.5}, {1, 2.8, 0})));
}

void lantern(Builder& b) {
  unlitYard(b, {.count = 8});
  const Vec3 flame = b.random({-1, 1.7, -1}, {1, 2, 1});
  for (int i = 0; i < 10; ++i) {
    const Vec3 out = 0.15 * Vec3(std::cos(i * kPi / 5), 0, std::sin(i * kPi / 5));
    b.rod(flame + out - Vec3(0, 0.25, 0), flame + out + Vec3(0, 0.2, 0), 0.02);
  }
  b.box(flame - Vec3(0, 0.25, 0), {0.3, 0.01, 0.3});
  b.light(pointLight(flame));
}

void wideSpot(Builder& b) {
  unlitYard(b);
  const Vec3 position(b.random(-1, 1), 3, 0);
  b.light(spotLight(position, position - Vec3(0, 1, 0), 88));
}

void narrowSpot(Builder& b) {
  unlitYard(b);
  b.light(spotLight({b.random(50, 70), 45, b.random(-30, 30)}, {0, 0, 0}, 4, 20000));
}

void torch(Builder& b) {
  unlitYard(b);
  b.light(spotLight({b.random(2, 4), 1.8, 7}, {0, 0, 0}, 35));
}

void endlessGround(Builder& b) {
  b.ground(1e5);
  scatter(b);
  b.look({b.random(-1, 1), 1.7, 9}, {0, 0.3, 0});
  b.light(anySun(b));
}

void strayObject(Builder& b) {
  yard(b);
  b.box(b.random({-9e4, 0, 5e4}, {9e4, 3e4, 9e4}), Vec3(1));
}

// A ridge five kilometres away puts half of the yard in shadow.
void distantRidge(Builder& b) {
  unlitYard(b);
  const double elevation = b.random(10, 16);
  b.box({5000, 5000 * std::tan(radians(elevation)) - 2000, 0}, {1, 4000, 9000});
  b.light(sunLight(elevation, 90));
}

void wormsEye(Builder& b) {
  yard(b);
  b.look({b.random(-1, 1), 0.12, 6}, {0, 0, 3}, 60);
  b.scene.cameras[0].nearPlane = 0.01;
}

void lampOnFloor(Builder& b) {
  unlitYard(b);
  b.light(pointLight(b.random({-1, 0.25, 1}, {1, 0.4, 3})));
}

// The sun grazes a wall with ledges.
void facade(Builder& b) {
  b.ground(200);
  b.box({0, 15, -5}, {40, 30, 10});
  for (int i = 0; i < 120; ++i) {
    b.box(b.random({-12, 1, 0}, {12, 14, 0}), b.random({0.3, 0.05, 0.05}, {1.5, 0.5, 0.4}));
  }
  b.look({b.random(-5, 5), 1.7, 14}, {0, 6, 0});
  const double elevation = b.random(30, 50);
  b.light(sunLight(elevation, b.random(78, 83)));
}

// The gallery's scene: closed bodies, a card, and a fence whose shadow runs into the distance.
void stillLife(Builder& b) {
  const auto put = [&](Mesh mesh, const Vec3& colour, const Mat4& transform) {
    b.place(b.addMesh(std::move(mesh), b.addColour(colour, 0.7F)), transform);
  };
  put(boxMesh(), {0.6, 0.53, 0.42}, placement({0, -0.5, -15}, {30, 1, 50}));
  put(boxMesh(), {0.7, 0.2, 0.12}, placement({-1.5, 0.5, 0}, Vec3(1), {0, 25, 0}));
  put(sphereMesh(64), {0.15, 0.35, 0.65}, placement({0.9, 0.55, -0.6}, Vec3(1.1)));
  put(cylinderMesh(24), {0.8, 0.6, 0.15}, placement({-0.4, 0.9, 1}, {0.12, 1.8, 0.12}));
  b.place(b.addMesh(quadMesh(), b.addLeafMaterial()), placement({1, 0.5, 1.1}, Vec3(0.9), {30, -50, 0}));
  for (int i = 0; i < 70; ++i) b.box({-3, 0.9, 2 - 0.5 * i}, {0.1, 1.8, 0.2});
  b.look({0.6, 2.8, 4.6}, {0, 0.3, 0}, 40);
  b.light(sunLight(38, b.random(-108, -102)));
}

struct Trap {
  const char* name;
  void (*build)(Builder&);
};

constexpr Trap kTraps[] = {
    {"yard", yard},
    {"mirrored", mirrored},
    {"overhead-sun", overheadSun},
    {"grazing-sun", grazingSun},
    {"sun-behind-eye", sunBehindEye},
    {"into-the-sun", intoTheSun},
    {"millimetres", millimetres},
    {"miniature", miniature},
    {"far-from-origin", farFromOrigin},
    {"map-coordinates", mapCoordinates},
    {"telephoto", telephoto},
    {"wide-lens", wideLens},
    {"orthographic", orthographic},
    {"macro", macro},
    {"leaves", leaves},
    {"foliage", foliage},
    {"caster-behind", casterBehind},
    {"thin-walls", thinWalls},
    {"long-beam", longBeam},
    {"field", field},
    {"terrain", terrain},
    {"facets", facets},
    {"knots", knots},
    {"wires", wires},
    {"stairs", stairs},
    {"city", city},
    {"interior", interior},
    {"lamp-by-wall", lampByWall},
    {"point-light", pointInYard},
    {"lantern", lantern},
    {"wide-spot", wideSpot},
    {"narrow-spot", narrowSpot},
    {"torch", torch},
    {"still-life", stillLife},
    {"endless-ground", endlessGround},
    {"stray-object", strayObject},
    {"distant-ridge", distantRidge},
    {"worms-eye", wormsEye},
    {"lamp-on-floor", lampOnFloor},
    {"facade", facade},
};

}  // namespace

std::vector<std::string> trapNames() {
  std::vector<std::string> names;
  for (const Trap& trap : kTraps) names.emplace_back(trap.name);
  return names;
}

std::optional<Scene> makeTrap(const std::string& name, uint32_t seed) {
  uint32_t kind = 0;
  for (const Trap& trap : kTraps) {
    if (name == trap.name) {
      Builder builder(seed * 1000 + kind);
      trap.build(builder);
      return std::move(builder.scene);
    }
    ++kind;
  }
  return std::nullopt;
}

}  // namespace gnomon::testing
