#pragma once

#include "MTLTypes.hpp"

namespace MTL {

enum Mutability : NS::UInteger { MutabilityDefault = 0, MutabilityMutable = 1, MutabilityImmutable = 2 };

enum : NS::UInteger { PipelineOptionNone = 0, PipelineOptionArgumentInfo = 1, PipelineOptionBufferTypeInfo = 2 };
using PipelineOption = NS::UInteger;

class PipelineBufferDescriptor : public NS::Copying<PipelineBufferDescriptor> {
  GNOMON_PROPERTY(Mutability, mutability, setMutability, MutabilityDefault);
};

using PipelineBufferDescriptorArray = NS::detail::ChildArray<PipelineBufferDescriptor, 31>;

}  // namespace MTL
