#include <MetalKit/MTKModel.hpp>

namespace MDL {
namespace {

class MeshBufferData : public MeshBuffer {
 public:
  MeshBufferData(MeshBufferAllocator* allocator, void* bytes, NS::UInteger length, MeshBufferType type) {
    allocator_ = NS::RetainPtr(allocator);
    bytes_ = bytes;
    length_ = length;
    type_ = type;
  }
  ~MeshBufferData() override { std::free(bytes_); }
};

}  // namespace

MeshBufferMap* MeshBuffer::map() {
  auto* map = new MeshBufferMap;
  map->owner_ = NS::RetainPtr(this);
  map->bytes_ = bytes_;
  return map->autorelease();
}

MeshBuffer* MeshBufferAllocator::newBuffer(const void* bytes, NS::UInteger length, MeshBufferType type) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  MeshBuffer* buffer = newBuffer(length, type);
  if (buffer && length) std::memcpy(buffer->map()->bytes(), bytes, length);
  return buffer;
}

MeshBuffer* MeshBufferDataAllocator::newBuffer(NS::UInteger length, MeshBufferType type) {
  void* bytes = std::calloc(std::max<size_t>(length, 1), 1);
  return bytes ? new MeshBufferData(this, bytes, length, type) : nullptr;
}

}  // namespace MDL

MTK::MeshBuffer* MTK::MeshBufferAllocator::newBuffer(NS::UInteger length, MDL::MeshBufferType type) {
  // Metal has no empty buffers.
  MTL::Buffer* storage =
      device_ ? device_->newBuffer(std::max<size_t>(length, 4), MTL::ResourceStorageModeShared) : nullptr;
  if (!storage) return nullptr;
  auto* buffer = new MeshBuffer;
  buffer->buffer_ = NS::TransferPtr(storage);
  buffer->allocator_ = NS::RetainPtr(this);
  buffer->bytes_ = storage->contents();
  buffer->length_ = length;
  buffer->type_ = type;
  return buffer;
}
