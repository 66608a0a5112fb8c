#include "metal/buffer.h"

namespace gnomon::metal {

BufferImpl::BufferImpl(Context& context, uint64_t length, MTL::ResourceOptions options, const void* bytes)
    : ResourceImpl(context, options), length_(length) {
  checkLength();
  const MemoryKind mappedKind =
      cpuCacheMode() == MTL::CPUCacheModeWriteCombined ? MemoryKind::Upload : MemoryKind::Host;
  storage_ = NS::TransferPtr(new GpuBuffer(context.allocator, length, isPrivate() ? MemoryKind::Device : mappedKind));

  const auto fill = [&](const GpuBuffer& target) {
    const uint64_t copied = bytes ? length : 0;
    if (bytes) std::memcpy(target.mapped(), bytes, length);
    if (!context.allocator.usesOwnPages()) std::memset(target.mapped() + copied, 0, target.size() - copied);
  };
  if (storage_->mapped()) {
    fill(*storage_.get());
    return;
  }

  NS::SharedPtr<GpuBuffer> staging;
  if (bytes) {
    staging = NS::TransferPtr(new GpuBuffer(context.allocator, length, MemoryKind::Host));
    fill(*staging.get());
  }
  context.recordSetup(length, [&](Recorder& recorder) {
    recorder.keep(storage_.get());
    recorder.keep(staging.get());
    const VkBufferCopy whole{0, 0, storage_->size()};
    if (staging) {
      vkCmdCopyBuffer(recorder.commands(), staging->handle(), handle(), 1, &whole);
    } else {
      vkCmdFillBuffer(recorder.commands(), handle(), 0, whole.size, 0);
    }
  });
}

BufferImpl::BufferImpl(Context& context, uint64_t length, MTL::ResourceOptions options, void* pages,
                       Deallocator deallocator)
    : ResourceImpl(context, options), length_(length), deallocator_(std::move(deallocator)) {
  checkLength();
  const uint64_t page = context.adapter.hostImportAlignment;
  if (page == 0) fail(Rule::Unsupported, "a buffer on the caller's pages");
  requireMultiple("the address", reinterpret_cast<uintptr_t>(required(pages, "the address")), page);
  requireMultiple("the length", length, page);
  storage_ = NS::TransferPtr(new GpuBuffer(context.allocator, length, MemoryKind::Host, pages));
}

BufferImpl::~BufferImpl() {
  if (tableAddress_ != 0) context_.addressTable().remove(tableAddress_);
  void* pages = storage_->mapped();
  storage_.reset();
  if (deallocator_) deallocator_(pages, length_);
}

void BufferImpl::checkLength() const {
  if (length_ == 0) fail(Rule::ZeroSize, "the length");
  requireAtMost("the length", length_, context_.adapter.maxBufferLength);
}

// Mapped memory is coherent, so there is nothing to flush.
void BufferImpl::didModifyRange(NS::Range range) {
  guard({"didModifyRange", this}, [&] { requireRange("the range", range.location, range.length); });
}

uint64_t BufferImpl::gpuAddress() const {
  return guard({"gpuAddress", this}, [&] {
    if (!context_.adapter.isCpu()) return storage_->deviceAddress();
    std::call_once(entered_, [&] { tableAddress_ = context_.addressTable().add(*storage_.get()); });
    return tableAddress_;
  });
}

}  // namespace gnomon::metal
