#pragma once

#include <bit>

#include "scene/geometry.h"

namespace gnomon {

// Numbers the distinct triples of words that it is shown, in order of first sight.
class Welder {
 public:
  using Key = std::array<uint32_t, 3>;

  explicit Welder(size_t expected) {
    keys_.reserve(expected);
    prefault(keys_.data(), expected * sizeof(Key));
    rehash(std::bit_ceil(2 * expected + 2));
  }

  static Key keyOf(const Float3& p) {
    return std::bit_cast<Key>(Float3{p[0] + 0.0F, p[1] + 0.0F, p[2] + 0.0F});
  }  // -0 is 0.

  uint32_t vertexFor(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) rehash(2 * slots_.size());
    // A corner nearly always repeats a recent one, and this table fits in the cache where the full one does not.
    const uint64_t hash = hashOf(key);
    Recent& recent = recent_[hash >> 32 & (recent_.size() - 1)];
    if (recent.number == 0 || !same(recent.key, key)) {
      uint32_t& slot = slotFor(key, hash);
      if (slot == 0) {
        keys_.push_back(key);
        slot = keys_.size();
      }
      recent = {key, slot};
    }
    return recent.number - 1;
  }

  const std::vector<Key>& vertices() const { return keys_; }

 private:
  struct Recent {
    Key key;
    uint32_t number;  // From one, as in the slots. Zero is empty.
  };

  static bool same(const Key& a, const Key& b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

  static uint64_t hashOf(const Key& key) {
    uint64_t hash = 0;
    for (const uint32_t word : key) {
      hash = (hash ^ word) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 29;
    }
    return hash;
  }

  uint32_t& slotFor(const Key& key, uint64_t hash) {
    for (;; ++hash) {
      uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == 0 || same(keys_[slot - 1], key)) return slot;
    }
  }

  void rehash(size_t size) {
    constexpr size_t kRecent = 16384;
    recent_.resize(std::min(size, kRecent));
    slots_ = makeVector<uint32_t>(size);
    for (uint32_t i = 0; i < keys_.size(); ++i) slotFor(keys_[i], hashOf(keys_[i])) = i + 1;
  }

  std::vector<Key> keys_;
  std::vector<uint32_t> slots_;
  std::vector<Recent> recent_;
};

}  // namespace gnomon
