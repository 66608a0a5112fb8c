#include "msl/lower/resource.h"

#include <algorithm>

namespace gnomon::msl {

void Resource::beginPass() {
  views_.clear();
  isWritten = false;
}

Id Resource::pointer(Builder& b, Id type, Id index, spv::Capability nonUniformIndexing) {
  Id& view = views_[type.word];
  if (!view) {
    Id whole = type;
    if (arrayLength_ > 1) whole = b.arrayType(type, b.word(arrayLength_));
    if (arrayLength_ == kUnbounded) whole = b.declare(spv::OpTypeRuntimeArray, {}, {type});
    view = b.variable(spv::StorageClassUniformConstant, whole);
    b.decorate(view, spv::DecorationDescriptorSet, {set_});
    b.decorate(view, spv::DecorationBinding, {binding_});
    if (arrayLength_ == kUnbounded) b.require(view, spv::CapabilityRuntimeDescriptorArray);
  }
  if (arrayLength_ == 1) return view;
  if (b.scalarOf(index)) return b.accessChain(spv::StorageClassUniformConstant, type, {view, index});

  if (arrayLength_ != kUnbounded) index = b.glsl(GLSLstd450UMin, kUint, {index, b.word(arrayLength_ - 1)});
  const Id element = b.accessChain(spv::StorageClassUniformConstant, type, {view, index});
  b.decorate(element, spv::DecorationNonUniform);
  b.require(element, spv::CapabilityShaderNonUniform);
  b.require(element, nonUniformIndexing);
  return element;
}

bool Resource::isUsed(const std::vector<bool>& used) const {
  return std::ranges::any_of(views_, [&](const auto& view) { return used[view.second.word]; });
}

void Resource::decorate(Builder& b, spv::Decoration decoration) const {
  for (const auto& [type, view] : views_) b.decorate(view, decoration);
}

metallib::SamplerState unpackSampler(uint64_t bits) {
  const auto take = [&](uint32_t width) {
    const uint32_t field = bits & ((1U << width) - 1);
    bits >>= width;
    return field;
  };
  constexpr uint32_t kLevelBits = 13;  // Five whole and eight fractional.
  metallib::SamplerState state;
  for (uint8_t* field : {&state.minFilter, &state.magFilter, &state.mipFilter, &state.addressModes[0],
                         &state.addressModes[1], &state.addressModes[2], &state.borderColor, &state.compareFunction}) {
    *field = take(4);
  }
  state.normalizedCoordinates = take(1) == 0;
  state.maxAnisotropy = take(5) + 1;
  state.lodMin = static_cast<float>(take(kLevelBits)) / 256;
  // The upper bound counts down, so that zero is the default for everything.
  if (const uint32_t below = take(kLevelBits)) state.lodMax = static_cast<float>((1U << kLevelBits) - below) / 256;
  return state;
}

}  // namespace gnomon::msl
