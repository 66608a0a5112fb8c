#pragma once

#include <numeric>

#include "scene/welder.h"

namespace gnomon {

// The triangle corners that meet at each position.
class Fans {
 public:
  explicit Fans(const Mesh& mesh)
      : places_(makeVector<uint32_t>(mesh.positions.size())), corners_(makeVector<uint32_t>(mesh.indices.size())) {
    Welder welder(places_.size());
    for (size_t i = 0; i < places_.size(); ++i) places_[i] = welder.vertexFor(Welder::keyOf(mesh.positions[i]));
    starts_ = makeVector<uint32_t>(welder.vertices().size() + 1);
    for (const uint32_t index : mesh.indices) ++starts_[places_[index]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t corner = corners_.size(); corner-- > 0;) corners_[--starts_[places_[mesh.indices[corner]]]] = corner;
  }

  size_t size() const { return starts_.size() - 1; }
  std::span<const uint32_t> operator[](size_t fan) const {
    return std::span(corners_).subspan(starts_[fan], starts_[fan + 1] - starts_[fan]);
  }
  uint32_t fanOf(uint32_t vertex) const { return places_[vertex]; }

 private:
  std::vector<uint32_t> places_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> corners_;
};

}  // namespace gnomon
