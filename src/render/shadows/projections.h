// The maps of each kind of light. Each function appends them to the layout and completes its last light.
#pragma once

#include "render/shadows/layout.h"

namespace gnomon::render {

void addSunMaps(ShadowLayout& layout, const ShadowJob& job, const Light& light, const Axes& axes);
void addLocalMaps(ShadowLayout& layout, const ShadowJob& job, const Light& light, const Axes& axes);

// The view's rows give x and y in texels from its centre. This derives the rest from them.
void addMap(ShadowLayout& layout, gpu::View view, const MapIdentity& identity);

// Sets the tuning's splits, which every sun shares.
void chooseSplits(gpu::ShadowTuning& tuning, const ShadowJob& job);

}  // namespace gnomon::render
