#include "metal/vulkan/address_table.h"

#include <cstring>

namespace gnomon::metal {

AddressTable::AddressTable(Allocator& allocator)
    : storage_(NS::TransferPtr(new GpuBuffer(allocator, kSinkOffset + kSinkSize, MemoryKind::Host))) {
  std::memset(storage_->mapped(), 0, storage_->size());
}

uint64_t AddressTable::add(const GpuBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    requireAtMost("the number of buffers in argument buffers", count_, kEntries - 1);
    free_.push_back(count_++);
  }
  const uint64_t index = free_.back();
  free_.pop_back();
  entry(index) = {buffer.deviceAddress(), buffer.size()};
  return index << kOffsetBits;
}

void AddressTable::remove(uint64_t address) {
  const std::lock_guard lock(mutex_);
  entry(free_.emplace_back(address >> kOffsetBits)) = {};
}

}  // namespace gnomon::metal
