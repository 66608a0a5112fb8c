// What a file may ask for. docs/files.md lists the same figures.
#pragma once

#include <atomic>
#include <cstdint>

namespace gnomon {

constexpr uint64_t kMaxGeometryBytes = uint64_t{4} << 30;
constexpr uint64_t kMaxTextureBytes = uint64_t{4} << 30;
constexpr uint64_t kMaxInstances = 10'000'000;
constexpr uint64_t kMaxDrawnIndices = 30'000'000'000;
constexpr uint64_t kMaxJsonValues = 50'000'000;
constexpr uint64_t kMaxUnbackedElements = 16'000'000;  // Of a glTF accessor with no buffer view.
constexpr uint64_t kMaxConcaveCorners = 10'000;
constexpr double kMaxCoordinate = 1e18;  // Its square is still a float.

// Charged before memory is taken, so that a small file with huge claims is refused at once.
class Budget {
 public:
  Budget(const char* what, uint64_t limit) : what_(what), limit_(limit) {}

  // Throws past the limit. Any thread may call it.
  void charge(uint64_t count, uint64_t each = 1);

 private:
  const char* what_;
  uint64_t limit_;
  std::atomic<uint64_t> spent_ = 0;
};

}  // namespace gnomon
