// The alpha channels that masks read, in one buffer, laid out as gpu::MaskRecord describes.
#pragma once

#include <simd/simd.h>

#include <map>

#include "gnomon/scene.h"
#include "render/gpu.h"

namespace gnomon::render {

struct AlphaRange {
  float least = 1, most = 1;
};

class MaskAtlas {
 public:
  // By default, one opaque texel.
  struct Entry {
    uint32_t first = 0;
    simd_float2 size = {1, 1};
    AlphaRange alpha;
  };

  // The scene's images must last until upload().
  Entry add(const Scene& scene, const TextureRef& texture);
  Ref<MTL::Buffer> upload(const Gpu& gpu) const;

 private:
  static constexpr size_t kOpaqueQuads = 4;

  // An image, and whether it repeats in u and in v.
  std::map<std::tuple<const Image*, bool, bool>, Entry> entries_;
  size_t quads_ = kOpaqueQuads;
};

}  // namespace gnomon::render
