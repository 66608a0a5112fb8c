#include "msl/spirv/builder.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gnomon::msl::spirv {
namespace {

constexpr uint32_t kMaxIds = 2'000'000;
constexpr size_t kMaxDepth = 1000;  // SPIR-V allows 1,023.

// The bytes that tell one instruction from another.
class Key {
 public:
  Key(spv::Op op, Id type, const Operands& operands) : words_{op, type.word} {
    for (const Operand& operand : operands) words_.push_back(operand.word);
  }
  operator llvm::StringRef() const { return {reinterpret_cast<const char*>(words_.data()), words_.size_in_bytes()}; }

 private:
  llvm::SmallVector<uint32_t, 8> words_;
};

bool within(spv::Op op, spv::Op first, spv::Op last) { return op >= first && op <= last; }

Effect effectOf(spv::Op op) {
  if (within(op, spv::OpDPdx, spv::OpFwidthCoarse) || op == spv::OpIsHelperInvocationEXT ||
      within(op, spv::OpGroupNonUniformElect, spv::OpGroupNonUniformQuadSwap)) {
    return Effect::Read;
  }
  return within(op, spv::OpUDiv, spv::OpFMod) ? Effect::Costly : Effect::Cheap;
}

std::optional<spv::Capability> capabilityOf(spv::Op op) {
  struct Range {
    spv::Op first;
    spv::Op last;
    spv::Capability capability;
  };
  static constexpr Range kRanges[] = {
      {spv::OpImageQuerySizeLod, spv::OpImageQuerySamples, spv::CapabilityImageQuery},
      {spv::OpDPdxFine, spv::OpFwidthCoarse, spv::CapabilityDerivativeControl},
      {spv::OpConvertUToPtr, spv::OpConvertUToPtr, spv::CapabilityPhysicalStorageBufferAddresses},
      {spv::OpGroupNonUniformElect, spv::OpGroupNonUniformElect, spv::CapabilityGroupNonUniform},
      {spv::OpGroupNonUniformAll, spv::OpGroupNonUniformAllEqual, spv::CapabilityGroupNonUniformVote},
      {spv::OpGroupNonUniformBroadcast, spv::OpGroupNonUniformBallotFindMSB, spv::CapabilityGroupNonUniformBallot},
      {spv::OpGroupNonUniformShuffle, spv::OpGroupNonUniformShuffleXor, spv::CapabilityGroupNonUniformShuffle},
      {spv::OpGroupNonUniformShuffleUp, spv::OpGroupNonUniformShuffleDown,
       spv::CapabilityGroupNonUniformShuffleRelative},
      {spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformLogicalXor, spv::CapabilityGroupNonUniformArithmetic},
      {spv::OpGroupNonUniformQuadBroadcast, spv::OpGroupNonUniformQuadSwap, spv::CapabilityGroupNonUniformQuad},
      {spv::OpDemoteToHelperInvocation, spv::OpIsHelperInvocationEXT, spv::CapabilityDemoteToHelperInvocation},
      {spv::OpAtomicFAddEXT, spv::OpAtomicFAddEXT, spv::CapabilityAtomicFloat32AddEXT},
  };
  for (const Range& range : kRanges) {
    if (within(op, range.first, range.last)) return range.capability;
  }
  return std::nullopt;
}

}  // namespace

Builder::Builder(bool isFast)
    : fastMath(isFast), facts_(module_.bound), open_{{&module_.prologue, 1, false}, {&module_.body, 2, false}} {}

Id Builder::newId() {
  if (module_.bound == kMaxIds) throw std::length_error("this function is too large once its calls are inlined");
  facts_.emplace_back();
  return {module_.bound++};
}

Id Builder::declareUnique(spv::Op op, Id type, const Operands& operands) {
  const Id id = newId();
  module_.declarations.push_back({.op = op, .type = type, .result = id, .operands = operands});
  return id;
}

Id Builder::declare(spv::Op op, Id type, const Operands& operands) {
  Shared& shared = shared_[Key(op, type, operands)];
  if (!shared.id) shared.id = declareUnique(op, type, operands);
  return shared.id;
}

Id Builder::type(Type type) {
  if (type.kind == Type::Brain) type = type.asInt();
  Id& id = types_.at((type.kind * 9 + type.scalarBytes()) * 5 + type.count);
  if (id) return id;
  if (type.count > 1) {
    id = declare(spv::OpTypeVector, {}, {this->type(type.scalar()), type.count});
  } else if (type.kind == Type::Bool) {
    id = declare(spv::OpTypeBool, {}, {});
  } else if (type.kind == Type::Float) {
    id = declare(spv::OpTypeFloat, {}, {type.bits});
    if (type.bits == 16) require(id, spv::CapabilityFloat16);
  } else {
    id = declare(spv::OpTypeInt, {}, {type.bits, type.kind == Type::Signed});
    if (type.bits == 8) require(id, spv::CapabilityInt8);
    if (type.bits == 16) require(id, spv::CapabilityInt16);
    if (type.bits == 64) require(id, spv::CapabilityInt64);
  }
  return id;
}

Id Builder::pointerType(spv::StorageClass storage, Id pointee) {
  return declare(spv::OpTypePointer, {}, {storage, pointee});
}

Id Builder::variable(spv::StorageClass storage, Id pointee, Id initialiser) {
  Operands operands{storage};
  if (initialiser) operands.emplace_back(initialiser);
  const Id pointer = pointerType(storage, pointee);
  if (storage != spv::StorageClassFunction) return declareUnique(spv::OpVariable, pointer, operands);
  const Id id = newId();
  module_.locals.push_back({.op = spv::OpVariable, .type = pointer, .result = id, .operands = operands});
  return id;
}

Id Builder::specConstant(uint32_t specId, uint32_t defaultValue) {
  Id& id = shared_[Key(spv::OpSpecConstant, {}, {specId})].id;
  if (!id) {
    id = declareUnique(spv::OpSpecConstant, type(kUint), {defaultValue});
    facts_[id.word].type = kUint;
    decorate(id, spv::DecorationSpecId, {specId});
  }
  return id;
}

void Builder::decorate(Id target, spv::Decoration decoration, const Operands& operands) {
  Operands all{target, decoration};
  all.append(operands);
  if (!shared_.try_emplace(Key(spv::OpDecorate, {}, all)).second) return;
  module_.decorations.push_back({.op = spv::OpDecorate, .operands = all});
}

void Builder::decorateMember(Id target, spv::Decoration decoration, const Operands& operands) {
  Operands all{target, 0U, decoration};
  all.append(operands);
  module_.decorations.push_back({.op = spv::OpMemberDecorate, .operands = all});
}

Id Builder::constant(const Constant& value) {
  if (value.type.kind == Type::Brain) return bitcast(constant({value.type.asInt(), value.bits}), value.type);
  Facts facts{.type = value.type, .isConstant = true};
  Operands operands;
  spv::Op op = spv::OpConstant;
  if (value.type.count > 1) {
    op = spv::OpConstantComposite;
    for (uint32_t lane = 0; lane < value.type.count; ++lane) {
      facts.lanes[lane] = constant(value.type.scalar(), value.bits[lane]);
      operands.emplace_back(facts.lanes[lane]);
    }
  } else if (value.type.kind == Type::Bool) {
    facts.bits = value.bits[0] != 0;
    op = facts.bits ? spv::OpConstantTrue : spv::OpConstantFalse;
  } else {
    facts.bits = value.bits[0] & (UINT64_MAX >> (64 - value.type.bits));
    operands.emplace_back(static_cast<uint32_t>(facts.bits));
    if (value.type.bits == 64) operands.emplace_back(static_cast<uint32_t>(facts.bits >> 32));
  }
  const Id id = declare(op, type(value.type), operands);
  facts_[id.word] = facts;
  return id;
}

std::optional<Constant> Builder::constantOf(Id id) const {
  const Facts& facts = facts_[id.word];
  if (!facts.isConstant) return std::nullopt;
  Constant value{facts.type, {facts.bits}};
  if (facts.type.count > 1) {
    for (uint32_t lane = 0; lane < facts.type.count; ++lane) value.bits[lane] = facts_[facts.lanes[lane].word].bits;
  }
  return value;
}

std::optional<uint64_t> Builder::scalarOf(Id id) const {
  const Facts& facts = facts_[id.word];
  return facts.isConstant && facts.type.count == 1 ? std::optional(facts.bits) : std::nullopt;
}

Id Builder::simplify(spv::Op op, Type result, const Operands& operands) {
  llvm::SmallVector<Constant, 3> constants;
  for (const Operand& operand : operands) {
    if (operand.isId && facts_[operand.word].isConstant) constants.push_back(*constantOf({operand.word}));
  }
  if (constants.empty()) return {};
  if (constants.size() == operands.size()) {
    if (const auto folded = fold(op, result, constants)) return constant(*folded);
  }
  if (operands.size() != 2) return {};
  const Id a{operands[0].word};
  const Id b{operands[1].word};
  if (op == spv::OpIAdd || op == spv::OpBitwiseOr || op == spv::OpIMul) {
    const uint64_t neutral = op == spv::OpIMul;
    if (scalarOf(a) == neutral) return b;
    if (scalarOf(b) == neutral) return a;
  }
  const bool isShift = within(op, spv::OpShiftRightLogical, spv::OpShiftLeftLogical);
  return isShift && scalarOf(b) == 0 ? a : Id{};
}

Id Builder::op(spv::Op op, Type result, const Operands& operands) {
  if (const Id simpler = simplify(op, result, operands)) return simpler;
  const Id id = emit(op, effectOf(op), result, operands);
  const bool contracts =
      op == spv::OpFAdd || op == spv::OpFSub || op == spv::OpFMul || op == spv::OpFDiv || op == spv::OpDot;
  if (contracts && !fastMath) decorate(id, spv::DecorationNoContraction);
  return id;
}

Id Builder::glsl(GLSLstd450 function, Type result, llvm::ArrayRef<Id> arguments) {
  Operands operands{module_.glsl, function};
  operands.append(arguments.begin(), arguments.end());
  const bool isCheap = function <= GLSLstd450Fract || (function >= GLSLstd450FMin && function <= GLSLstd450Step) ||
                       function >= GLSLstd450NMin;
  return emit(spv::OpExtInst, isCheap ? Effect::Cheap : Effect::Costly, result, operands);
}

Id Builder::emit(spv::Op op, Effect effect, Id type, const Operands& operands) {
  Shared* shared = effect <= Effect::Costly ? &shared_[Key(op, type, operands)] : nullptr;
  if (shared && isOpen(shared->region)) return shared->id;
  const Id id = type ? newId() : Id{};
  if (shared) *shared = {id, region()};
  if (const auto capability = capabilityOf(op)) require(id, *capability);
  open_.back().block->push_back({.op = op, .effect = effect, .type = type, .result = id, .operands = operands});
  return id;
}

Id Builder::emit(spv::Op op, Effect effect, Type result, const Operands& operands) {
  const Id id = emit(op, effect, type(result), operands);
  facts_[id.word].type = result;
  return id;
}

Id Builder::accessChain(spv::StorageClass storage, Id pointee, const Operands& path) {
  // Some drivers want a pointer made in the block that uses it, so these are never shared.
  return emit(spv::OpAccessChain, Effect::LocalRead, pointerType(storage, pointee), path);
}

void Builder::storeLocal(Id variable, Id pointer, Id value) {
  emit(spv::OpStore, Effect::LocalWrite, Id{}, {pointer, value});
  open_.back().block->back().variable = variable;
}

Id Builder::extract(Id vector, uint32_t lane) {
  const Facts& facts = facts_[vector.word];
  if (facts.type.count == 1) return vector;
  if (facts.lanes.at(lane)) return facts.lanes[lane];
  return emit(spv::OpCompositeExtract, Effect::Cheap, facts.type.scalar(), {vector, lane});
}

llvm::SmallVector<Id, 4> Builder::components(Id vector) {
  llvm::SmallVector<Id, 4> scalars;
  for (uint32_t lane = 0; lane < typeOf(vector).count; ++lane) scalars.push_back(extract(vector, lane));
  return scalars;
}

Id Builder::shuffle(Id vector, llvm::ArrayRef<uint8_t> lanes) {
  const Type from = typeOf(vector);
  if (lanes == llvm::ArrayRef<uint8_t>({0, 1, 2, 3}).take_front(from.count)) return vector;
  if (lanes.size() > 1 && from.count > 1 && !facts_[vector.word].lanes[0]) {
    Operands operands{vector, vector};
    operands.append(lanes.begin(), lanes.end());
    return emit(spv::OpVectorShuffle, Effect::Cheap, from.withCount(lanes.size()), operands);
  }
  llvm::SmallVector<Id, 4> scalars;
  for (const uint8_t lane : lanes) scalars.push_back(extract(vector, lane));
  return compose(scalars);
}

Id Builder::compose(llvm::ArrayRef<Id> scalars) {
  if (scalars.size() == 1) return scalars[0];
  const Type result = typeOf(scalars[0]).withCount(scalars.size());
  if (std::ranges::all_of(scalars, [&](Id id) { return facts_[id.word].isConstant; })) {
    Constant value{result};
    std::ranges::transform(scalars, value.bits.begin(), [&](Id id) { return facts_[id.word].bits; });
    return constant(value);
  }
  const Id id = emit(spv::OpCompositeConstruct, Effect::Cheap, result, Operands(scalars.begin(), scalars.end()));
  std::ranges::copy(scalars, facts_[id.word].lanes.begin());
  return id;
}

Id Builder::splat(Id scalar, uint32_t count) { return compose(llvm::SmallVector<Id, 4>(count, scalar)); }

Id Builder::select(Id condition, Id whenTrue, Id whenFalse) {
  if (const auto known = scalarOf(condition)) return *known ? whenTrue : whenFalse;
  if (whenTrue == whenFalse) return whenTrue;
  const Type result = typeOf(whenTrue);
  if (typeOf(condition).count == 1) condition = splat(condition, result.count);
  return op(spv::OpSelect, result, {condition, whenTrue, whenFalse});
}

// A bool counts as the byte that stores it.
Id Builder::bitcast(Id value, Type to) {
  const Type from = typeOf(value);
  if (from == to) return value;
  if (from.kind == Type::Brain) return bitcast(emit(spv::OpCopyObject, Effect::Cheap, from.asInt(), {value}), to);
  if (to.kind == Type::Brain) return emit(spv::OpCopyObject, Effect::Cheap, to, {bitcast(value, to.asInt())});
  if (from.kind == Type::Bool) return bitcast(convert(value, false, from.asInt()), to);
  if (to.kind == Type::Bool) return convert(bitcast(value, to.asInt()), false, to);
  return op(spv::OpBitcast, to, {value});
}

// Rounds to nearest even, and keeps a NaN from carrying into infinity.
Id Builder::toBrain(Id floats) {
  const Type words = typeOf(floats).asInt();
  const Id bits = bitcast(floats, words);
  const auto with = [&](spv::Op code, Id value, uint32_t number) {
    return binary(code, value, constant(words, number));
  };
  const Id bias = with(spv::OpIAdd, with(spv::OpBitwiseAnd, with(spv::OpShiftRightLogical, bits, 16), 1), 0x7fff);
  const Id isNan = compare(spv::OpUGreaterThan, with(spv::OpBitwiseAnd, bits, 0x7fffffff), constant(words, 0x7f800000));
  const Id rounded = select(isNan, with(spv::OpBitwiseOr, bits, 0x400000), binary(spv::OpIAdd, bits, bias));
  const Type brain{Type::Brain, 16, words.count};
  return bitcast(convert(with(spv::OpShiftRightLogical, rounded, 16), false, brain.asInt()), brain);
}

// NVIDIA's driver drops the rounding of any conversion to half that is widened again. Quantising flushes denormals.
Id Builder::roundedToHalf(Id floats) {
  const Type type = typeOf(floats);
  const Id leastNormal = constant(type, std::bit_cast<uint32_t>(0x1p-14F));
  const Id isNormal = compare(spv::OpFOrdGreaterThanEqual, glsl(GLSLstd450FAbs, type, {floats}), leastNormal);
  return select(isNormal, emit(spv::OpQuantizeToF16, Effect::Cheap, type, {floats}), floats);
}

Id Builder::convert(Id value, bool fromSigned, Type to, bool toSigned) {
  const Type from = typeOf(value);
  if (from == to) return value;
  if (to.kind == Type::Brain) return toBrain(convert(value, fromSigned, to.asFloat()));
  if (from.kind == Type::Brain) {
    const Type words = from.asFloat().asInt();
    const Id bits =
        binary(spv::OpShiftLeftLogical, convert(bitcast(value, from.asInt()), false, words), constant(words, 16));
    return convert(bitcast(bits, from.asFloat()), false, to, toSigned);
  }
  if (to.kind == Type::Bool) {
    return compare(from.kind == Type::Float ? spv::OpFUnordNotEqual : spv::OpINotEqual, value, constant(from, 0));
  }
  if (from.kind == Type::Bool) return select(value, convert(constant(to.asInt(), 1), false, to), constant(to, 0));
  if (from.kind == Type::Float) {
    if (to.kind == Type::Float && to.bits < from.bits && !fastMath && !constantOf(value)) value = roundedToHalf(value);
    const Id converted = op(to.kind == Type::Float ? spv::OpFConvert
                            : toSigned             ? spv::OpConvertFToS
                                                   : spv::OpConvertFToU,
                            to, {value});
    if (constantOf(converted)) return converted;
    // Mesa would otherwise drop the rounding when the half is widened again.
    if (to.kind == Type::Float && to.bits < from.bits) decorate(converted, spv::DecorationNoContraction);
    if (to.kind == Type::Float || fastMath) return converted;
    return select(op(spv::OpIsNan, from.asBool(), {value}), constant(to, 0), converted);
  }
  if (to.kind == Type::Float) return op(fromSigned ? spv::OpConvertSToF : spv::OpConvertUToF, to, {value});
  if (from.bits != to.bits) value = op(fromSigned ? spv::OpSConvert : spv::OpUConvert, to.asInt(), {value});
  return bitcast(value, to);
}

Block Builder::record(Code code) {
  if (open_.size() > kMaxDepth)
    throw std::length_error("branches and loops nest more than 1,000 deep here, once calls are inlined");
  Block block;
  open_.push_back({&block, ++serial_, false});
  code();
  open_.pop_back();
  return block;
}

void Builder::addConstruct(spv::Op op, const Operands& operands, std::vector<Block> blocks) {
  open_.back().block->push_back(
      {.op = op, .effect = Effect::Control, .operands = operands, .blocks = std::move(blocks)});
}

void Builder::branch(Id condition, Code whenTrue, Code whenFalse) {
  if (const auto known = scalarOf(condition)) return *known ? whenTrue() : whenFalse();
  std::vector<Block> arms;
  int jumps = 0;
  for (const Code arm : {whenTrue, whenFalse}) {
    arms.push_back(record([&] {
      arm();
      jumps += hasJumped();
    }));
  }
  addConstruct(spv::OpSelectionMerge, {condition}, std::move(arms));
  if (jumps == 2) emit(spv::OpUnreachable, Effect::Control, Id{}, {});
}

Id Builder::choose(Id condition, llvm::function_ref<Id()> whenTrue, llvm::function_ref<Id()> whenFalse) {
  Id a;
  Id b;
  branch(condition, [&] { a = whenTrue(); }, [&] { b = whenFalse(); });
  if (const auto known = scalarOf(condition)) return *known ? a : b;
  return a ? emit(spv::OpPhi, Effect::LocalRead, typeOf(a), {a, b}) : Id{};
}

void Builder::loop(uint32_t control, Code body, Code continuing) {
  std::vector<Block> blocks;
  open_.push_back({nullptr, ++serial_, true});
  blocks.push_back(record(body));
  blocks.push_back(record(continuing));
  open_.pop_back();
  addConstruct(spv::OpLoopMerge, {control}, std::move(blocks));
}

void Builder::switchOn(const Operands& operands, size_t blockCount, llvm::function_ref<void(size_t)> block) {
  std::vector<Block> blocks;
  blocks.reserve(blockCount);
  for (size_t index = 0; index < blockCount; ++index) blocks.push_back(record([&] { block(index); }));
  addConstruct(spv::OpSwitch, operands, std::move(blocks));
}

void Builder::breakUnless(Id condition) {
  if (scalarOf(condition) == 1) return;
  std::vector<Block> arms(1);
  arms.push_back(record([&] { jump(kBreak); }));
  addConstruct(spv::OpSelectionMerge, {condition}, std::move(arms));
}

void Builder::inPrologue(Code code) {
  std::vector<OpenRegion> suspended = std::exchange(open_, {open_[0]});
  code();
  open_ = std::move(suspended);
}

bool Builder::hasJumped() const {
  const Block& block = *open_.back().block;
  return !block.empty() && within(block.back().op, spv::OpBranch, spv::OpUnreachable) &&
         block.back().op != spv::OpSwitch;
}

std::optional<Region> Builder::loopInside(Region region) const {
  for (uint32_t depth = region.depth + 1; depth < open_.size(); ++depth) {
    if (open_[depth].isLoop) return Region{depth, open_[depth].serial};
  }
  return std::nullopt;
}

}  // namespace gnomon::msl::spirv
