// The header of a .metallib file. The fields of the Library follow it in order, little-endian.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gnomon::metallib {

struct FileHeader {
  static constexpr std::array<char, 4> kMagic = {'G', 'N', 'M', 'L'};
  static constexpr uint32_t kVersion = 1;

  std::array<char, 4> magic = kMagic;
  uint32_t version = kVersion;
  uint64_t bodySize = 0;
  uint64_t checksum = 0;
};

uint64_t checksumOf(std::span<const std::byte> body);

}  // namespace gnomon::metallib
