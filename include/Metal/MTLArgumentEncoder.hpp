#pragma once

#include "MTLArgument.hpp"
#include "MTLBuffer.hpp"
#include "MTLSampler.hpp"
#include "MTLTexture.hpp"

namespace MTL {

class ArgumentDescriptor : public NS::Copying<ArgumentDescriptor> {
 public:
  static ArgumentDescriptor* argumentDescriptor() { return alloc()->autorelease(); }

  GNOMON_PROPERTY(DataType, dataType, setDataType, DataTypeNone);
  GNOMON_PROPERTY(NS::UInteger, index, setIndex, 0);
  GNOMON_PROPERTY(NS::UInteger, arrayLength, setArrayLength, 0);
  GNOMON_PROPERTY(BindingAccess, access, setAccess, BindingAccessReadOnly);
  GNOMON_PROPERTY(TextureType, textureType, setTextureType, TextureType2D);
  GNOMON_PROPERTY(NS::UInteger, constantBlockAlignment, setConstantBlockAlignment, 0);
};

// Writes the members of an argument buffer, by their [[id(n)]].
class ArgumentEncoder : public NS::Referencing<ArgumentEncoder, detail::DeviceObject> {
 public:
  virtual NS::UInteger encodedLength() const = 0;
  virtual NS::UInteger alignment() const = 0;
  virtual void setArgumentBuffer(const Buffer* buffer, NS::UInteger offset) = 0;
  void setArgumentBuffer(const Buffer* buffer, NS::UInteger startOffset, NS::UInteger arrayElement) {
    setArgumentBuffer(buffer, startOffset + arrayElement * encodedLength());
  }

  virtual void setBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger index) = 0;
  virtual void setTexture(const Texture* texture, NS::UInteger index) = 0;
  virtual void setSamplerState(const SamplerState* sampler, NS::UInteger index) = 0;
  virtual void* constantData(NS::UInteger index) = 0;

  void setBuffers(const Buffer* const buffers[], const NS::UInteger offsets[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setBuffer(buffers[i], offsets[i], range.location + i);
  }
  void setTextures(const Texture* const textures[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setTexture(textures[i], range.location + i);
  }
  void setSamplerStates(const SamplerState* const samplers[], NS::Range range) {
    for (NS::UInteger i = 0; i < range.length; ++i) setSamplerState(samplers[i], range.location + i);
  }
};

}  // namespace MTL
