#include "metal/vulkan/disk_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tuple>
#include <vector>

namespace gnomon::metal {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChecksumLength = 16;
constexpr const char* kExtension = ".pipeline";

// Drivers trust the blobs that they are given, so each file starts with this.
std::string checksum(std::string_view blob) { return fmt::format("{:016x}", std::hash<std::string_view>()(blob)); }

}  // namespace

fs::path DiskCache::defaultFolder() {
  if (const char* chosen = std::getenv("GNOMON_CACHE_DIR")) return chosen;
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return fs::path(cache) / "gnomon";
  const char* home = std::getenv("HOME");
  return home && *home ? fs::path(home) / ".cache/gnomon" : fs::path();
}

fs::path DiskCache::pathOf(uint64_t key) const { return folder_ / fmt::format("{:016x}{}", key, kExtension); }

std::string DiskCache::load(uint64_t key) const {
  if (folder_.empty()) return {};
  std::ostringstream content;
  content << std::ifstream(pathOf(key), std::ios::binary).rdbuf();
  if (content.view().size() < kChecksumLength) return {};
  const std::string_view blob = content.view().substr(kChecksumLength);
  return content.view().starts_with(checksum(blob)) ? std::string(blob) : std::string();
}

void DiskCache::store(uint64_t key, const std::string& blob) {
  if (folder_.empty()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  std::call_once(trimmed_, [&] { trim(); });

  const fs::path draft = folder_ / fmt::format("{:016x}-{}{}", key, gettid(), kExtension);
  std::ofstream file(draft, std::ios::binary);
  file << checksum(blob) << blob;
  file.close();
  if (file) fs::rename(draft, pathOf(key), error);
  fs::remove(draft, error);
}

void DiskCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const uint64_t size = entry->file_size(error);
    if (!error && entry->path().extension() == kExtension)
      files.emplace_back(entry->last_write_time(error), size, *entry);
  }
  std::ranges::sort(files, std::greater());
  uint64_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > capacity_) fs::remove(path, error);
  }
}

}  // namespace gnomon::metal
