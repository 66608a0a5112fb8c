// Blobs on disk, one file each, which many processes may share. A cache that cannot be used is an empty one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>

namespace gnomon::metal {

class DiskCache {
 public:
  // An empty folder name turns the cache off.
  explicit DiskCache(std::filesystem::path folder, uint64_t capacity = 256 << 20)
      : folder_(std::move(folder)), capacity_(capacity) {}

  // GNOMON_CACHE_DIR, or gnomon in the user's cache folder.
  static std::filesystem::path defaultFolder();

  // Empty when the blob is missing or damaged.
  std::string load(uint64_t key) const;
  // The first store of a process removes the oldest files of a cache that is over its capacity.
  void store(uint64_t key, const std::string& blob);

 private:
  std::filesystem::path pathOf(uint64_t key) const;
  void trim() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
  std::once_flag trimmed_;
};

}  // namespace gnomon::metal
