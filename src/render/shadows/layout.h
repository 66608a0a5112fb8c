// Decides which shadow maps a frame may read: their projections, sizes and places in the page table. Needs no device.
#pragma once

#include "gnomon/settings.h"
#include "render/lens.h"

namespace gnomon::render {

// While lights and casters stand still, two maps with the same key show the same things on the same grid.
struct MapIdentity {
  struct Key {
    uint32_t light = 0;
    uint32_t face = 0;
    double texelSize = 0;
    auto operator<=>(const Key&) const = default;
  } key;
  simd_double2 firstTexel{};  // On that grid.
  simd_int2 size{};
};

struct ShadowLayout {
  std::vector<gpu::LightRecord> lights;
  // The first of each stands for the camera.
  std::vector<gpu::View> views = std::vector<gpu::View>(1);
  std::vector<MapIdentity> identities = std::vector<MapIdentity>(1);
  size_t tableEntries = 0;
  gpu::ShadowTuning tuning{};
  uint32_t features = 0;

  bool hasMaps() const { return views.size() > 1; }
};

struct ShadowJob {
  std::span<const Light> lights;
  const Lens& lens;
  const Bounds& scene;
  const ShadowSettings& settings;
  double coarseness = 1;  // Enlarges every texel, for a frame that would not fit in the pool otherwise.
};

// Throw unless every value is usable.
void check(const ShadowSettings& settings);
void check(std::span<const Light> lights);

ShadowLayout layOutShadows(const ShadowJob& job);

}  // namespace gnomon::render
