// Buffer addresses on a CPU device, where a stray pointer would reach the host's own memory.
//
// An address there is the index of an entry above an offset. Shaders look each one up: see confineAddresses().
#pragma once

#include "metal/vulkan/memory.h"

namespace gnomon::metal {

class AddressTable {
 public:
  struct Entry {
    uint64_t start;
    uint64_t size;  // Zero for null, and once the buffer is gone.
  };

  static constexpr uint64_t kOffsetBits = 40;
  static constexpr uint64_t kEntries = 1 << 18;
  // Stray accesses go to the bytes after the entries, which hold the widest vector.
  static constexpr uint64_t kSinkOffset = kEntries * sizeof(Entry);
  static constexpr uint64_t kSinkSize = 4 * sizeof(uint64_t);

  explicit AddressTable(Allocator& allocator);

  uint64_t deviceAddress() const { return storage_->deviceAddress(); }

  uint64_t add(const GpuBuffer& buffer);
  void remove(uint64_t address);

 private:
  Entry& entry(uint64_t index) const { return reinterpret_cast<Entry*>(storage_->mapped())[index]; }

  NS::SharedPtr<GpuBuffer> storage_;
  std::mutex mutex_;
  uint64_t count_ = 1;
  std::vector<uint64_t> free_;
};

}  // namespace gnomon::metal
