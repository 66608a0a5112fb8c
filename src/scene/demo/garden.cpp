// The demo scene: a sundial on a round terrace, before a pergola and trees. North is -z, and the dial tells
// the solar time at latitude 45.
#include "gnomon/staging.h"
#include "scene/demo/shapes.h"

namespace gnomon {
namespace demo {
namespace {

constexpr double kLatitude = 45;
constexpr double kFacing = -33;  // The garden is seen from the south-west.
constexpr double kTerraceTop = 0.06;
constexpr float kTerraceRadius = 5.1F;

// Where a thing stands: turned about y, moved out along its own z and up, in that order from the terrace's centre.
struct Spot {
  double degrees = 0;
  double distance = 0;
  double height = 0;
  double scale = 1;
  double spin = 0;  // About its own axis, in degrees.
};

class Garden {
 public:
  Scene build() {
    addMaterials();
    addSundial();
    facing_ = kFacing;
    addTerrace();
    addPergola();
    addShrubs();
    addTrees();
    addLawn();

    Light& sun = scene_.lights.emplace_back(sunAt({kLatitude, 0}, parseTime("2026-06-21T16:30Z")));
    sun.color = {1, 0.9F, 0.72F};
    const Camera view{.eye = {-0.45, 2.25, 3.9}, .target = {-0.6, 1.2, 0}, .verticalFov = 45 * kDegree};
    scene_.cameras.push_back(orbit(view, {}, kFacing * kDegree));
    return std::move(scene_);
  }

 private:
  enum Surface : uint8_t {
    kMarble,
    kPaving,
    kWarmPaving,
    kDarkPaving,
    kBrass,
    kEnamel,
    kWood,
    kClay,
    kLawn,
    kBlades,
    kLeaves,
    kDarkLeaves,
    kFarLeaves,
    kBlossom,
    kRoses,
    kShade
  };

  TextureRef texture(Image image, float metres = 1) {
    scene_.images.push_back(std::move(image));
    return {.image = static_cast<int>(scene_.images.size() - 1), .uvTransform = {1 / metres, 0, 0, 1 / metres, 0, 0}};
  }

  void addMaterials() {
    const TextureRef stone = texture(mottled(simd_float3{0.91F, 0.89F, 0.85F}, simd_float3{1, 1, 1}, 6), 1.3F);
    const TextureRef turf = texture(mottled(simd_float3{0.52F, 0.6F, 0.62F}, simd_float3{0.64F, 0.69F, 0.72F}, 8), 7);
    const TextureRef pits = texture(pitted(), 0.6F);
    const TextureRef spray = texture(leaves());
    const auto rough = [&](const char* name, Float4 color, float roughness) {
      return Material{.name = name,
                      .baseColor = color,
                      .roughness = roughness,
                      .normalScale = 0.5F,
                      .baseColorTexture = stone,
                      .normalTexture = pits};
    };
    const auto leafy = [&](const char* name, Float4 color) {
      return Material{.name = name,
                      .baseColor = color,
                      .roughness = 0.7F,
                      .alphaMode = AlphaMode::Mask,
                      .doubleSided = true,
                      .baseColorTexture = spray};
    };
    scene_.materials = {
        rough("marble", {0.9F, 0.85F, 0.75F, 1}, 0.6F),
        rough("paving", {0.8F, 0.66F, 0.48F, 1}, 0.85F),
        rough("warm paving", {0.78F, 0.59F, 0.41F, 1}, 0.85F),
        rough("dark paving", {0.68F, 0.57F, 0.43F, 1}, 0.85F),
        {.name = "brass", .baseColor = {0.72F, 0.38F, 0.09F, 1}, .metallic = 0.6F, .roughness = 0.38F},
        {.name = "enamel", .baseColor = {0.92F, 0.84F, 0.62F, 1}, .roughness = 0.6F},
        rough("wood", {0.26F, 0.15F, 0.08F, 1}, 0.7F),
        rough("clay", {0.6F, 0.22F, 0.1F, 1}, 0.8F),
        {.name = "lawn", .baseColorTexture = turf},
        {.name = "blades", .baseColor = {0.24F, 0.36F, 0.07F, 1}, .roughness = 0.7F, .doubleSided = true},
        leafy("leaves", {0.32F, 0.48F, 0.09F, 1}),
        leafy("dark leaves", {0.13F, 0.27F, 0.07F, 1}),
        leafy("far leaves", {0.27F, 0.4F, 0.22F, 1}),
        leafy("blossom", {0.68F, 0.46F, 0.95F, 1}),
        leafy("roses", {1, 0.3F, 0.38F, 1}),
        {.name = "shade", .baseColor = {0.025F, 0.05F, 0.018F, 1}},
    };
  }

  uint32_t add(Mesh mesh, Surface surface) {
    mesh.material = surface;
    mesh.name = scene_.materials[surface].name;
    scene_.meshes.push_back(std::move(mesh));
    return scene_.meshes.size() - 1;
  }

  void place(uint32_t mesh, const Spot& spot = {}) {
    const double angle = (facing_ + spot.degrees) * kDegree;
    const simd_double3 position{spot.distance * std::sin(angle), spot.height, spot.distance * std::cos(angle)};
    const simd_double4 turn = rotationAbout(simd_double3{0, 1, 0}, angle + spot.spin * kDegree);
    scene_.instances.push_back({mesh, toMatrix(composeTransform(position, turn, simd_double3{1, 1, 1} * spot.scale))});
  }

  void addTerrace() {
    place(add(lathe({{kTerraceRadius, 0}, {kTerraceRadius, 0.045F}, {0, 0.045F}}, 96), kDarkPaving));
    constexpr int kRings = 7;
    constexpr float kWidth = (kTerraceRadius - 0.9F) / kRings;
    for (int ring = 0; ring < kRings; ++ring) {
      const float inner = 0.9F + kWidth * ring;
      const int stones = 10 + 5 * ring;
      const Mesh stone = flagstone(inner, inner + kWidth, static_cast<float>(2 * kPi) / stones, 0.05F);
      const std::array kinds{add(stone, kPaving), add(stone, kWarmPaving), add(stone, kDarkPaving)};
      for (int i = 0; i < stones; ++i) {
        const auto kind = static_cast<size_t>(std::max(random_(-1, 3), 0.0F));
        place(kinds[kind], {360.0 * (i + 0.37 * ring) / stones, 0, kTerraceTop + random_(0, 0.004F)});
      }
    }
  }

  void addSundial() {
    place(
        add(lathe({{1, 0}, {1, 0.15F}, {0.98F, 0.17F}, {0.72F, 0.17F}, {0.72F, 0.27F}, {0.7F, 0.29F}, {0, 0.29F}}, 96),
            kMarble));
    place(add(lathe({{0.4F, 0.29F},
                     {0.4F, 0.35F},
                     {0.36F, 0.36F},
                     {0.37F, 0.38F},
                     {0.36F, 0.4F},
                     {0.3F, 0.42F},
                     {0.24F, 0.46F},
                     {0, 0.46F}},
                    64),
              kMarble));
    place(add(lathe({{0.19F, 0.45F},
                     {0.245F, 0.52F},
                     {0.265F, 0.59F},
                     {0.25F, 0.67F},
                     {0.2F, 0.78F},
                     {0.165F, 0.88F},
                     {0.16F, 0.95F}},
                    96, 16),
              kMarble));
    place(add(lathe({{0, 0.93F},
                     {0.2F, 0.93F},
                     {0.21F, 0.955F},
                     {0.2F, 0.98F},
                     {0.3F, 1.0F},
                     {0.48F, 1.03F},
                     {0.6F, 1.07F},
                     {0.66F, 1.08F},
                     {0.66F, 1.13F},
                     {0.645F, 1.145F},
                     {0, 1.145F}},
                    96),
              kMarble));

    constexpr float kFace = 1.16F;
    place(add(lathe({{0.58F, 1.14F}, {0.58F, kFace}, {0, kFace}}, 96), kEnamel));
    for (const float radius : {0.575F, 0.42F}) {
      place(add(lathe({{radius + 0.012F, 1.14F},
                       {radius + 0.012F, kFace + 0.005F},
                       {radius - 0.008F, kFace + 0.005F},
                       {radius - 0.008F, 1.14F}},
                      96),
                kBrass));
    }
    // The style points at the pole, and the hour lines lie where its shadow falls at this latitude.
    const double latitude = kLatitude * kDegree;
    const uint32_t mark = add(block({0.016F, 0.005F, 0.15F}, 0.001F), kBrass);
    for (int hour = -8; hour <= 8; ++hour) {
      const double hourAngle = hour * 15 * kDegree;
      place(mark,
            {180 + std::atan2(std::sin(latitude) * std::sin(hourAngle), std::cos(hourAngle)) / kDegree, 0.495, kFace});
    }
    const std::vector<Float2> gnomon{{0, 0},          {0.39F, 0},     {0.39F, 0.03F}, {0.33F, 0.06F}, {0.3F, 0.11F},
                                     {0.295F, 0.17F}, {0.32F, 0.24F}, {0.38F, 0.32F}, {0.47F, 0.42F}, {0.47F, 0.47F}};
    place(add(slab(gnomon, 0.022F, 0.003F), kBrass), {.height = kFace, .spin = 90});
  }

  void addPergola() {
    constexpr double kRadius = 4.5;
    constexpr double kStep = 22;
    constexpr double kFirst = 140;
    constexpr int kColumns = 8;
    const std::array column{add(block({0.46F, 0.1F, 0.46F}, 0.008F), kMarble),
                            add(lathe({{0.2F, 0.1F},
                                       {0.215F, 0.125F},
                                       {0.2F, 0.16F},
                                       {0.17F, 0.17F},
                                       {0.18F, 0.19F},
                                       {0.16F, 0.22F},
                                       {0, 0.22F}},
                                      32),
                                kMarble),
                            add(lathe({{0.16F, 0.2F}, {0.157F, 0.9F}, {0.13F, 2.2F}}, 80, 16), kMarble),
                            add(lathe({{0, 2.18F},
                                       {0.145F, 2.18F},
                                       {0.145F, 2.21F},
                                       {0.135F, 2.24F},
                                       {0.18F, 2.28F},
                                       {0.2F, 2.32F},
                                       {0, 2.32F}},
                                      32),
                                kMarble)};
    for (int i = 0; i < kColumns; ++i) {
      for (const uint32_t part : column) place(part, {kFirst + kStep * i, kRadius, kTerraceTop});
      place(column[0], {kFirst + kStep * i, kRadius, kTerraceTop + 2.32, 0.92});
    }
    const uint32_t beam = add(flagstone(kRadius - 0.13, kRadius + 0.13, kStep * kDegree, 0.2F), kMarble);
    for (int i = 0; i + 1 < kColumns; ++i) place(beam, {kFirst + kStep * (i + 0.5), 0, kTerraceTop + 2.61});

    const uint32_t rafter =
        add(slab({{-0.55F, 0}, {0.55F, 0}, {0.75F, 0.08F}, {0.75F, 0.13F}, {-0.75F, 0.13F}, {-0.75F, 0.08F}}, 0.06F,
                 0.004F),
            kWood);
    for (int i = 0; i <= 4 * (kColumns - 1); ++i)
      place(rafter, {kFirst + kStep * i / 4, kRadius, kTerraceTop + 2.61, 1, 90});

    const uint32_t vine = add(foliage({{0.3F, -0.1F}, {0.42F, 0.05F}, {0, 0.2F}}, 40, 0.4F, random_), kLeaves);
    const uint32_t raceme =
        add(foliage({{0, -0.42F}, {0.05F, -0.2F}, {0.07F, -0.05F}, {0, 0}}, 24, 0.11F, random_), kBlossom);
    for (const double middle : {146, 158, 200, 212, 236, 272}) {
      for (int i = 0; i < 3; ++i)
        place(vine,
              {middle + random_(-6, 6), kRadius + random_(-0.4F, 0.3F), 2.85, random_(0.8F, 1.2F), random_(0, 360)});
      for (int i = 0; i < 7; ++i)
        place(raceme,
              {middle + random_(-7, 7), kRadius - random_(0.2F, 0.65F), 2.75, random_(0.8F, 1.3F), random_(0, 360)});
    }
  }

  // Leaves over a dark core, which stands in for all the leaves within.
  std::array<uint32_t, 2> addCrown(std::vector<Float2> profile, uint32_t cards, float cardSize, Surface surface) {
    const uint32_t outside = add(foliage(profile, cards, cardSize, random_), surface);
    const float middle = (profile.front()[1] + profile.back()[1]) / 2;
    for (auto& [radius, height] : profile) {
      radius = std::max(radius - 0.4F * cardSize, 0.0F);
      height += std::clamp(middle - height, -0.4F * cardSize, 0.4F * cardSize);
    }
    return {outside, add(lathe(profile, 12), kShade)};
  }

  void place(const std::array<uint32_t, 2>& crown, const Spot& spot) {
    for (const uint32_t part : crown) place(part, spot);
  }

  static std::vector<Float2> globe(float radius) {
    std::vector<Float2> profile;
    for (int i = 0; i <= 8; ++i)
      profile.push_back({i % 8 == 0 ? 0 : radius * std::sin(i * 0.3927F), -radius * std::cos(i * 0.3927F)});
    return profile;
  }

  void addShrubs() {
    const uint32_t pot = add(lathe({{0.17F, 0},
                                    {0.25F, 0.2F},
                                    {0.28F, 0.38F},
                                    {0.31F, 0.39F},
                                    {0.31F, 0.45F},
                                    {0.26F, 0.45F},
                                    {0.26F, 0.4F},
                                    {0, 0.4F}},
                                   40),
                             kClay);
    const auto box = addCrown(globe(0.33F), 420, 0.15F, kLeaves);
    for (const double degrees : {151, 195, 217}) {
      place(pot, {degrees, 4.2, kTerraceTop});
      place(box, {degrees, 4.2, kTerraceTop + 0.72, 1, random_(0, 360)});
    }
    const auto rose = addCrown(globe(0.4F), 220, 0.2F, kLeaves);
    const uint32_t blooms = add(foliage(globe(0.47F), 170, 0.1F, random_), kRoses);
    for (int degrees = 118; degrees < 260; degrees += 6) {
      if (std::abs(degrees - 173) < 12) continue;
      const Spot spot{degrees * 1.0, 6 + random_(-0.15F, 0.15F), 0.2, random_(0.8F, 1.15F), random_(0, 360)};
      place(rose, spot);
      place(blooms, spot);
    }
    const auto bush = addCrown(globe(0.6F), 300, 0.32F, kDarkLeaves);
    for (int degrees = 100; degrees < 320; degrees += 7) {
      if (std::abs(degrees - 173) > 10)
        place(bush, {degrees * 1.0, 7.4 + random_(-0.2F, 0.2F), 0.35, random_(0.9F, 1.25F), random_(0, 360)});
    }
  }

  void addTrees() {
    const auto cypress =
        addCrown({{0, 0.1F}, {0.45F, 0.5F}, {0.6F, 1.4F}, {0.55F, 2.6F}, {0.35F, 4}, {0.15F, 5}, {0, 5.6F}}, 1100,
                 0.36F, kDarkLeaves);
    for (int i = 0; i < 6; ++i) {
      for (const double side : {-1, 1}) {
        const double along = 11 + 6.5 * i;
        place(cypress, {170 + std::atan2(3.2 * side, along) / kDegree, std::hypot(3.2, along), 0, random_(0.85F, 1.1F),
                        random_(0, 360)});
      }
    }
    const uint32_t trunk = add(lathe({{0.3F, 0}, {0.19F, 0.4F}, {0.15F, 2}, {0.1F, 4}}, 12), kWood);
    const auto bough = addCrown(globe(1.1F), 260, 0.7F, kLeaves);
    for (const Spot& tree : {Spot{214, 17}, {203, 28}, {228, 24}, {143, 22}, {126, 16}}) {
      place(trunk, tree);
      for (int i = 0; i < 8; ++i) {
        const double rise = random_(0, 2.2F);
        const double spread = 1.7 - 0.55 * rise;
        place(bough, {tree.degrees + spread * std::sin(i * 2.4) / tree.distance / kDegree,
                      tree.distance + spread * std::cos(i * 2.4), 3.1 + rise, random_(0.85F, 1.2F), random_(0, 360)});
      }
    }
    const auto distant = addCrown(globe(2), 160, 1.2F, kFarLeaves);
    for (int i = 0; i < 90; ++i) {
      place(distant, {random_(120, 240), random_(55, 70), random_(0.5F, 1.3F), random_(0.5F, 1.1F), random_(0, 360)});
    }
  }

  void addLawn() {
    place(add(meadow(60, 600), kLawn));
    const uint32_t tuft = add(grassTuft(120, 0.3F, 0.13F, random_), kBlades);
    for (int degrees = 0; degrees < 360; degrees += 3) {
      place(tuft, {degrees * 1.0, kTerraceRadius + random_(0.25F, 0.4F), 0, random_(0.9F, 1.3F), random_(0, 360)});
    }
  }

  Scene scene_;
  Random random_;
  double facing_ = 0;  // Added to the degrees of every spot.
};

}  // namespace
}  // namespace demo

Scene demoScene() { return demo::Garden().build(); }

}  // namespace gnomon
