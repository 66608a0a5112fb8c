#include "msl/lower/buffer.h"

#include <algorithm>

namespace gnomon::msl {
namespace {

// The integer type that moves a whole leaf in one access, or its scalar if the leaf may be misaligned for that.
// Narrow vectors move as words, which software devices load much faster.
// Shaders that load a float4 from any float's address work on Apple's GPUs, so the type alone is no proof.
Type unitOf(const Layout& leaf, Offset offset) {
  const Type type = leaf.type.asInt();
  if (offset.alignment() < Layout::number(type).size || (leaf.isPacked && type.bits < 32)) return type.scalar();
  return type.bits < 32 && type.count != 3 && leaf.size >= 4 ? kUint.withCount(leaf.size / 4) : type;
}

// Only a vector's own type says how the address before the offset is aligned.
Type unitAtAddress(const Layout& leaf, int32_t offset) {
  return leaf.isPacked ? leaf.type.asInt().scalar() : unitOf(leaf, {.constant = offset});
}

bool isWhole(const Layout& leaf, Type unit) { return Layout::number(unit, leaf.isPacked).size == leaf.size; }

Id loadLeaf(Builder& b, const Layout& leaf, Type unit, llvm::function_ref<Id(uint32_t offset)> loadUnit) {
  if (isWhole(leaf, unit)) return b.bitcast(loadUnit(0), leaf.type);
  llvm::SmallVector<Id, 4> scalars;
  for (uint32_t lane = 0; lane < leaf.type.count; ++lane) scalars.push_back(loadUnit(lane * unit.scalarBytes()));
  return b.bitcast(b.compose(scalars), leaf.type);
}

void storeLeaf(Builder& b, const Layout& leaf, Type unit, Id value, llvm::function_ref<void(uint32_t, Id)> storeUnit) {
  if (isWhole(leaf, unit)) return storeUnit(0, b.bitcast(value, unit));
  for (uint32_t lane = 0; lane < leaf.type.count; ++lane) {
    storeUnit(lane * unit.scalarBytes(), b.bitcast(b.extract(value, lane), unit));
  }
}

void requireNarrowAccess(Builder& b, Id user, Type unit) {
  if (unit.bits == 8) b.require(user, spv::CapabilityStorageBuffer8BitAccess);
  if (unit.bits == 16) b.require(user, spv::CapabilityStorageBuffer16BitAccess);
}

}  // namespace

Id blockOfArray(Builder& b, spv::StorageClass storage, Type unit, ArrayShape shape) {
  const auto [length, stride, start] = shape;
  const Id array = length ? b.declareUnique(spv::OpTypeArray, {}, {b.type(unit), b.word(length)})
                          : b.declareUnique(spv::OpTypeRuntimeArray, {}, {b.type(unit)});
  b.decorate(array, spv::DecorationArrayStride, {stride ? stride : Layout::number(unit).size});
  const Id block = b.declareUnique(spv::OpTypeStruct, {}, {array});
  b.decorate(block, spv::DecorationBlock);
  b.decorateMember(block, spv::DecorationOffset, {start});
  return b.variable(storage, block);
}

Id loadFromWords(Builder& b, Offset offset, Type scalar, llvm::function_ref<Id(Offset)> loadWord) {
  Id bits = loadWord(offset);
  if (scalar.bits == 64) bits = b.compose({bits, loadWord(offset.plus(4))});
  if (scalar.bits < 32) {
    const Id shift = b.binary(spv::OpIMul, offset.remainder(b, 4), b.word(8));
    bits = b.binary(spv::OpShiftRightLogical, bits, shift);
    if (scalar.kind == Type::Bool) return b.convert(b.binary(spv::OpBitwiseAnd, bits, b.word(0xff)), false, scalar);
    bits = b.convert(bits, false, scalar.asInt());
  }
  return b.bitcast(bits, scalar);
}

void Buffer::beginPass() {
  views_.clear();
  isWritten_ = false;
}

Id Buffer::pointer(Builder& b, Offset offset, Type unit) {
  const spv::StorageClass storage = isUniform_ ? spv::StorageClassUniform : spv::StorageClassStorageBuffer;
  const uint32_t size = Layout::number(unit).size;
  // Drivers unroll a loop whose counter subscripts an array of known length, so such an array keeps its shape.
  const bool keepsShape = isUniform_ && offset.index && offset.indexLimit > 1 && offset.constant >= 0 &&
                          offset.scale % size == 0 && offset.constant % size == 0;
  const ArrayShape shape = keepsShape
                               ? ArrayShape{offset.indexLimit, offset.scale, static_cast<uint32_t>(offset.constant)}
                               : ArrayShape{isUniform_ ? kMaxUniformBytes / size : 0};
  const Id element = b.type(unit);
  Id& view = views_[{element.word, shape}];
  if (!view) {
    view = blockOfArray(b, storage, unit, shape);
    b.decorate(view, spv::DecorationDescriptorSet, {0U});
    b.decorate(view, spv::DecorationBinding, {binding_});
    requireNarrowAccess(b, view, unit);
  }
  return b.accessChain(storage, element, {view, b.word(0), keepsShape ? offset.index : offset.quotient(b, size)});
}

Id Buffer::load(Builder& b, Offset offset, const Layout& leaf) {
  const auto read = [&](Offset at, Type unit) {
    return b.emit(spv::OpLoad,
                  isUniform_    ? Effect::LocalRead
                  : isVolatile_ ? Effect::Write
                                : Effect::Read,
                  unit, {pointer(b, at, unit)});
  };
  const Type unit = unitOf(leaf, offset);
  if (!isUniform_ || unit.bits >= 32) {
    return loadLeaf(b, leaf, unit, [&](uint32_t part) { return read(offset.plus(part), unit); });
  }
  llvm::SmallVector<Id, 4> scalars;
  for (uint32_t lane = 0; lane < leaf.type.count; ++lane) {
    scalars.push_back(loadFromWords(b, offset.plus(lane * leaf.type.scalarBytes()), leaf.type.scalar(),
                                    [&](Offset at) { return read(at, kUint); }));
  }
  return b.compose(scalars);
}

void Buffer::store(Builder& b, Offset offset, const Layout& leaf, Id value) {
  if (isUniform_) throw LoweringError("memory in the constant address space cannot be written");
  isWritten_ = true;
  const Type unit = unitOf(leaf, offset);
  storeLeaf(b, leaf, unit, value, [&](uint32_t part, Id bits) {
    b.emit(spv::OpStore, Effect::Write, Id{}, {pointer(b, offset.plus(part), unit), bits});
  });
}

Id Buffer::atomicPointer(Builder& b, Offset offset, Type type) {
  if (isUniform_) throw LoweringError("atomic operations need device or threadgroup memory");
  isWritten_ = true;
  return pointer(b, offset, type);
}

void Buffer::decorate(Builder& b, bool isCoherent) const {
  if (isUniform_) return;
  for (const auto& [unit, view] : views_) {
    if (!isWritten_) b.decorate(view, spv::DecorationNonWritable);
    if (isVolatile_) b.decorate(view, spv::DecorationVolatile);
    if (isWritten_ && views_.size() > 1) b.decorate(view, spv::DecorationAliased);
    if (isVolatile_ || (isWritten_ && isCoherent)) b.decorate(view, spv::DecorationCoherent);
  }
}

bool Buffer::isUsed(const std::vector<bool>& used) const {
  return std::ranges::any_of(views_, [&](const auto& view) { return used[view.second.word]; });
}

Id addressPointer(Builder& b, Id address, int32_t offset, Type unit) {
  const Id type = b.pointerType(spv::StorageClassPhysicalStorageBuffer, b.type(unit));
  requireNarrowAccess(b, type, unit);
  return b.emit(spv::OpConvertUToPtr, Effect::Read, type, {b.binary(spv::OpIAdd, address, b.constant(kUlong, offset))});
}

Id loadFromAddress(Builder& b, Id address, int32_t offset, const Layout& leaf) {
  const Type unit = unitAtAddress(leaf, offset);
  return loadLeaf(b, leaf, unit, [&](uint32_t part) {
    const Id pointer = addressPointer(b, address, offset + part, unit);
    return b.emit(spv::OpLoad, Effect::Read, unit, {pointer, spv::MemoryAccessAlignedMask, Layout::number(unit).size});
  });
}

void storeToAddress(Builder& b, Id address, int32_t offset, const Layout& leaf, Id value) {
  const Type unit = unitAtAddress(leaf, offset);
  storeLeaf(b, leaf, unit, value, [&](uint32_t part, Id bits) {
    const Id pointer = addressPointer(b, address, offset + part, unit);
    b.emit(spv::OpStore, Effect::Write, Id{}, {pointer, bits, spv::MemoryAccessAlignedMask, Layout::number(unit).size});
  });
}

}  // namespace gnomon::msl
