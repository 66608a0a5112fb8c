#pragma once

#include "metal/object.h"

namespace gnomon::metal {

class BufferImpl final : public ResourceImpl<MTL::Buffer> {
 public:
  using Deallocator = std::function<void(void*, NS::UInteger)>;

  // Holds a copy of the bytes, or zeros.
  BufferImpl(Context& context, uint64_t length, MTL::ResourceOptions options, const void* bytes);
  // Uses the caller's pages.
  BufferImpl(Context& context, uint64_t length, MTL::ResourceOptions options, void* pages, Deallocator deallocator);
  ~BufferImpl() override;

  NS::UInteger length() const override { return length_; }
  void* contents() override { return isPrivate() ? nullptr : storage_->mapped(); }
  void didModifyRange(NS::Range range) override;
  uint64_t gpuAddress() const override;
  NS::UInteger allocatedSize() const override { return storage_->allocatedSize(); }

  VkBuffer handle() const { return storage_->handle(); }
  const std::byte* mapped() const { return storage_->mapped(); }

  void requireRange(const char* what, uint64_t offset, uint64_t size) const {
    if (offset > length_ || size > length_ - offset) {
      fail(Rule::BufferOverrun, what, size, offset, describe("buffer", this), length_);
    }
  }

  // Kept under GNOMON_CHECK_WRITES, which cannot tell the GPU's writes from the CPU's.
  mutable std::atomic<bool> writtenByGpu = false;

 private:
  void checkLength() const;

  uint64_t length_;
  NS::SharedPtr<GpuBuffer> storage_;
  Deallocator deallocator_;
  mutable std::once_flag entered_;
  mutable uint64_t tableAddress_ = 0;
};

inline const BufferImpl& implOf(const MTL::Buffer* buffer, const char* what = "the buffer") {
  return *static_cast<const BufferImpl*>(required(buffer, what));
}

}  // namespace gnomon::metal
