#pragma once

#include "MTLCommandEncoder.hpp"

namespace MTL {

using BlitOption = NS::UInteger;
enum : BlitOption { BlitOptionNone = 0, BlitOptionDepthFromDepthStencil = 1, BlitOptionStencilFromDepthStencil = 2 };

class BlitPassDescriptor : public NS::Copying<BlitPassDescriptor> {
 public:
  static BlitPassDescriptor* blitPassDescriptor() { return alloc()->autorelease(); }
};

class BlitCommandEncoder : public NS::Referencing<BlitCommandEncoder, CommandEncoder> {
 public:
  virtual void fillBuffer(const Buffer* buffer, NS::Range range, uint8_t value) = 0;
  virtual void generateMipmaps(const Texture* texture) = 0;

  virtual void copyFromBuffer(const Buffer* source, NS::UInteger sourceOffset, const Buffer* destination,
                              NS::UInteger destinationOffset, NS::UInteger size) = 0;
  virtual void copyFromBuffer(const Buffer* source, NS::UInteger offset, NS::UInteger bytesPerRow,
                              NS::UInteger bytesPerImage, Size size, const Texture* destination, NS::UInteger slice,
                              NS::UInteger level, Origin origin, BlitOption options = BlitOptionNone) = 0;
  virtual void copyFromTexture(const Texture* source, NS::UInteger slice, NS::UInteger level, Origin origin, Size size,
                               const Buffer* destination, NS::UInteger offset, NS::UInteger bytesPerRow,
                               NS::UInteger bytesPerImage, BlitOption options = BlitOptionNone) = 0;
  virtual void copyFromTexture(const Texture* source, NS::UInteger sourceSlice, NS::UInteger sourceLevel,
                               Origin sourceOrigin, Size size, const Texture* destination,
                               NS::UInteger destinationSlice, NS::UInteger destinationLevel,
                               Origin destinationOrigin) = 0;
  virtual void copyFromTexture(const Texture* source, NS::UInteger sourceSlice, NS::UInteger sourceLevel,
                               const Texture* destination, NS::UInteger destinationSlice, NS::UInteger destinationLevel,
                               NS::UInteger sliceCount, NS::UInteger levelCount) = 0;
  // Copies the slices, and the levels of equal size, that both have.
  virtual void copyFromTexture(const Texture* source, const Texture* destination) = 0;

  // A managed resource has one copy, which the CPU and the GPU both see, so there is nothing to bring up to date.
  void synchronizeResource(const Resource*) {}
  void synchronizeTexture(const Texture*, NS::UInteger /*slice*/, NS::UInteger /*level*/) {}
  void optimizeContentsForGPUAccess(const Texture*, NS::UInteger /*slice*/ = 0, NS::UInteger /*level*/ = 0) {}
  void optimizeContentsForCPUAccess(const Texture*, NS::UInteger /*slice*/ = 0, NS::UInteger /*level*/ = 0) {}
  void updateFence(const Fence*) {}
  void waitForFence(const Fence*) {}
};

}  // namespace MTL
