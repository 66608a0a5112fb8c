#include "msl/lower/intrinsics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <functional>

#include "msl/lower/operators.h"

namespace gnomon::msl {
namespace {

using namespace spv;
using metallib::Stage;

struct Context {
  Interface& interface;
  Builder& b;
  const IntrinsicCall& call;

  Type result() const { return call.result->type; }
  const Layout& first() const { return *call.arguments[0].layout; }
  void require(Stage stage, const char* kind) const {
    if (interface.stage() != stage)
      throw LoweringError("'" + call.name.str() + "' can only be used in a " + kind + " function");
  }
};

using Intrinsic = std::function<Value(const Context&)>;

template <class Code>
struct ByType {
  Code onFloat;
  Code onSigned = onFloat;
  Code onUnsigned = onSigned;
  Code pick(const Layout& layout) const {
    return layout.type.isFloating() ? onFloat : layout.isSigned ? onSigned : onUnsigned;
  }
};

// Runs code on 32-bit copies of narrower arguments. Few drivers have accurate 16-bit versions, and some have none.
Id inWords(const Context& c, llvm::function_ref<Id(Type, llvm::ArrayRef<Id>)> code) {
  const auto widen = [](Type type) {
    return type.bits >= 32 ? type : Type{type.isFloating() ? Type::Float : Type::Int, 32, type.count};
  };
  llvm::SmallVector<Id, 4> values;
  for (const Argument& argument : c.call.arguments) {
    values.push_back(c.b.convert(argument.value.id, argument.layout->isSigned, widen(argument.layout->type)));
  }
  return c.b.convert(code(widen(c.result()), values), false, c.result());
}

Intrinsic glsl(ByType<GLSLstd450> function) {
  return [=](const Context& c) {
    return inWords(
        c, [&](Type type, llvm::ArrayRef<Id> values) { return c.b.glsl(function.pick(c.first()), type, values); });
  };
}

// Fast math need not order NaNs.
Intrinsic ordering(ByType<GLSLstd450> function, GLSLstd450 withNans) {
  return [=](const Context& c) {
    const bool isExact = !c.b.fastMath && c.result().kind == Type::Float;
    return (isExact ? glsl({withNans}) : glsl(function))(c);
  };
}

Intrinsic plain(ByType<Op> op) {
  return [=](const Context& c) {
    return inWords(c, [&](Type type, llvm::ArrayRef<Id> values) {
      return c.b.op(op.pick(c.first()), type, spirv::Operands(values.begin(), values.end()));
    });
  };
}

Intrinsic reduction(Op op) {
  return [=](const Context& c) { return c.first().type.count == 1 ? c.call[0] : c.b.op(op, c.result(), {c.call[0]}); };
}

Intrinsic derivative(Op op) {
  return [=](const Context& c) {
    c.require(Stage::Fragment, "fragment");
    return plain({op})(c);
  };
}

Intrinsic acrossLanes(ByType<Op> op, std::optional<GroupOperation> operation = {}) {
  return [=](const Context& c) {
    return inWords(c, [&](Type type, llvm::ArrayRef<Id> values) {
      spirv::Operands operands{c.b.word(ScopeSubgroup)};
      if (operation) operands.emplace_back(*operation);
      operands.append(values.begin(), values.end());
      return c.b.op(op.pick(c.first()), type, operands);
    });
  };
}

Intrinsic vote(Op op) {
  return [=](const Context& c) {
    spirv::Operands operands{c.b.word(ScopeSubgroup)};
    if (!c.call.arguments.empty()) operands.emplace_back(c.call[0]);
    return c.b.op(op, c.result(), operands);
  };
}

Intrinsic builtin(const char* attribute) {
  return [=](const Context& c) { return c.interface.builtin(attribute); };
}

Id memorySemantics(const Context& c, Id flags) {
  const uint64_t known = c.b.scalarOf(flags).value_or(UINT64_MAX);
  uint32_t semantics = 0;
  if (known & 1) semantics |= MemorySemanticsUniformMemoryMask;
  if ((known & 2) && c.interface.stage() == Stage::Kernel) semantics |= MemorySemanticsWorkgroupMemoryMask;
  if (known & 4) semantics |= MemorySemanticsImageMemoryMask;
  if (known & 5) c.interface.makeCoherent();
  return c.b.word(semantics ? semantics | MemorySemanticsAcquireReleaseMask : 0);
}

Intrinsic barrier(Scope scope) {
  return [=](const Context& c) {
    if (scope == ScopeWorkgroup) c.require(Stage::Kernel, "kernel");
    return c.b.emit(OpControlBarrier, Effect::Write, Id{},
                    {c.b.word(scope), c.b.word(scope), memorySemantics(c, c.call[0])});
  };
}

Value fence(const Context& c) {
  const Id semantics = memorySemantics(c, c.call[0]);
  if (c.b.scalarOf(semantics) != 0) c.b.emit(OpMemoryBarrier, Effect::Write, Id{}, {c.b.word(ScopeDevice), semantics});
  return {};
}

Value reinterpretBits(const Context& c) {
  Builder& b = c.b;
  Memory& memory = c.interface.memory();
  Id bits = c.first().isHandle() ? memory.toInteger(c.call.arguments[0].value.handle) : c.call[0];
  if (c.call.result->isHandle()) return memory.fromInteger(b.bitcast(bits, kUlong));
  const Type to = c.result();
  if (b.typeOf(bits).count == to.count && b.typeOf(bits).bits == to.bits) return b.bitcast(bits, to);
  // A vector of three is as large as one of four.
  if (b.typeOf(bits).count == 3) bits = b.shuffle(bits, {0, 1, 2, 2});
  return to.count == 3 ? b.shuffle(b.bitcast(bits, to.withCount(4)), {0, 1, 2}) : b.bitcast(bits, to);
}

Value highProduct(const Context& c) {
  const Id half = c.b.type(c.result());
  const Id pair = c.b.declare(OpTypeStruct, {}, {half, half});
  const Id product =
      c.b.emit(c.first().isSigned ? OpSMulExtended : OpUMulExtended, Effect::Cheap, pair, {c.call[0], c.call[1]});
  return c.b.emit(OpCompositeExtract, Effect::Cheap, c.result(), {product, 1U});
}

Value atomic(const Context& c) {
  const Argument& object = c.call.arguments[0];
  const Layout& value = *object.pointee;
  const Op op = atomicOperation(c.call.name.drop_front(6), value);
  // Only addition cares that the bits are a float's.
  const Type type = op == OpAtomicFAddEXT ? value.type : value.type.asInt();
  llvm::SmallVector<Id, 2> operands;
  for (const Argument& argument : llvm::drop_begin(c.call.arguments))
    operands.push_back(c.b.bitcast(argument.value.id, type));
  if (op == OpAtomicFAddEXT && c.call.name.ends_with("sub")) operands[0] = applyUnary(c.b, "-", operands[0]);
  const Id old = c.interface.memory().atomic(op, object.value.handle, type, operands);
  return c.call.result ? c.b.bitcast(old, value.type) : Id{};
}

Intrinsic interpolation(GLSLstd450 function) {
  return [=](const Context& c) {
    const auto port = c.b.scalarOf(c.call[0]);
    if (!port) throw LoweringError("an interpolant cannot be chosen at run time");
    spirv::Operands operands{c.b.module().glsl, function, c.interface.interpolantVariable(*port)};
    if (c.call.arguments.size() > 1) operands.emplace_back(c.call[1]);
    const Id value = c.b.emit(OpExtInst, Effect::Read, kFloat.withCount(c.result().count), operands);
    c.b.require(value, CapabilityInterpolationFunction);
    return c.b.convert(value, false, c.result());
  };
}

void addMaths(llvm::StringMap<Intrinsic>& table) {
  static constexpr std::pair<const char*, ByType<GLSLstd450>> kFunctions[] = {
      {"abs", {GLSLstd450FAbs, GLSLstd450SAbs}},
      {"fabs", {GLSLstd450FAbs}},
      {"ceil", {GLSLstd450Ceil}},
      {"floor", {GLSLstd450Floor}},
      {"trunc", {GLSLstd450Trunc}},
      {"rint", {GLSLstd450RoundEven}},
      {"__fract", {GLSLstd450Fract}},
      {"sin", {GLSLstd450Sin}},
      {"cos", {GLSLstd450Cos}},
      {"tan", {GLSLstd450Tan}},
      {"exp", {GLSLstd450Exp}},
      {"exp2", {GLSLstd450Exp2}},
      {"log", {GLSLstd450Log}},
      {"log2", {GLSLstd450Log2}},
      {"powr", {GLSLstd450Pow}},
      {"sqrt", {GLSLstd450Sqrt}},
      {"rsqrt", {GLSLstd450InverseSqrt}},
      {"fma", {GLSLstd450Fma}},
      {"fmin", {GLSLstd450NMin}},
      {"fmax", {GLSLstd450NMax}},
      {"ldexp", {GLSLstd450Ldexp}},
      {"mix", {GLSLstd450FMix}},
      {"step", {GLSLstd450Step}},
      {"smoothstep", {GLSLstd450SmoothStep}},
      {"length", {GLSLstd450Length}},
      {"distance", {GLSLstd450Distance}},
      {"cross", {GLSLstd450Cross}},
      {"normalize", {GLSLstd450Normalize}},
      {"reflect", {GLSLstd450Reflect}},
      {"refract", {GLSLstd450Refract}},
      {"faceforward", {GLSLstd450FaceForward}},
      {"__lowest_bit", {GLSLstd450FindILsb}},
      {"__highest_bit", {GLSLstd450FindUMsb}},
      {"pack_float_to_unorm4x8", {GLSLstd450PackUnorm4x8}},
      {"pack_float_to_snorm4x8", {GLSLstd450PackSnorm4x8}},
      {"pack_float_to_unorm2x16", {GLSLstd450PackUnorm2x16}},
      {"pack_float_to_snorm2x16", {GLSLstd450PackSnorm2x16}},
      {"unpack_unorm4x8_to_float", {GLSLstd450UnpackUnorm4x8}},
      {"unpack_snorm4x8_to_float", {GLSLstd450UnpackSnorm4x8}},
      {"unpack_unorm2x16_to_float", {GLSLstd450UnpackUnorm2x16}},
      {"unpack_snorm2x16_to_float", {GLSLstd450UnpackSnorm2x16}},
  };
  for (const auto& [name, function] : kFunctions) table[name] = glsl(function);
  table["min"] = ordering({GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin}, GLSLstd450NMin);
  table["max"] = ordering({GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax}, GLSLstd450NMax);
  table["clamp"] = ordering({GLSLstd450FClamp, GLSLstd450SClamp, GLSLstd450UClamp}, GLSLstd450NClamp);
  table["dot"] = plain({OpDot});
  table["__count_bits"] = plain({OpBitCount});
  table["__reverse_bits"] = plain({OpBitReverse});
  table["__high_product"] = highProduct;
  table["any"] = reduction(OpAny);
  table["all"] = reduction(OpAll);
  table["select"] = [](const Context& c) { return c.b.select(c.call[2], c.call[1], c.call[0]); };
  table["as_type"] = reinterpretBits;
}

void addLanes(llvm::StringMap<Intrinsic>& table) {
  static constexpr std::pair<const char*, ByType<Op>> kReductions[] = {
      {"sum", {OpGroupNonUniformFAdd, OpGroupNonUniformIAdd}},
      {"product", {OpGroupNonUniformFMul, OpGroupNonUniformIMul}},
      {"min", {OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin}},
      {"max", {OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax}},
      {"and", {OpGroupNonUniformBitwiseAnd}},
      {"or", {OpGroupNonUniformBitwiseOr}},
      {"xor", {OpGroupNonUniformBitwiseXor}},
  };
  for (const auto& [name, op] : kReductions) {
    table[std::string("simd_") + name] = acrossLanes(op, GroupOperationReduce);
    table[std::string("simd_prefix_inclusive_") + name] = acrossLanes(op, GroupOperationInclusiveScan);
    table[std::string("simd_prefix_exclusive_") + name] = acrossLanes(op, GroupOperationExclusiveScan);
  }
  table["simd_broadcast_first"] = acrossLanes({OpGroupNonUniformBroadcastFirst});
  table["simd_shuffle"] = table["simd_broadcast"] = acrossLanes({OpGroupNonUniformShuffle});
  table["simd_shuffle_xor"] = acrossLanes({OpGroupNonUniformShuffleXor});
  table["__quad_swap"] = acrossLanes({OpGroupNonUniformQuadSwap});
  table["simd_all"] = vote(OpGroupNonUniformAll);
  table["simd_any"] = vote(OpGroupNonUniformAny);
  table["simd_is_first"] = vote(OpGroupNonUniformElect);
  table["__ballot"] = vote(OpGroupNonUniformBallot);
  table["__simd_lane"] = builtin("thread_index_in_simdgroup");
  table["__simd_size"] = builtin("threads_per_simdgroup");
  table["threadgroup_barrier"] = barrier(ScopeWorkgroup);
  table["simdgroup_barrier"] = barrier(ScopeSubgroup);
  table["atomic_thread_fence"] = fence;
}

void addFragment(llvm::StringMap<Intrinsic>& table) {
  table["dfdx"] = derivative(OpDPdx);
  table["dfdy"] = derivative(OpDPdy);
  table["fwidth"] = derivative(OpFwidth);
  table["discard_fragment"] = [](const Context& c) {
    c.require(Stage::Fragment, "fragment");
    return c.b.emit(OpDemoteToHelperInvocation, Effect::Write, Id{}, {});
  };
  table["simd_is_helper_thread"] = table["quad_is_helper_thread"] = [](const Context& c) {
    return c.interface.stage() == Stage::Fragment ? c.b.op(OpIsHelperInvocationEXT, kBool, {}) : c.b.constant(kBool, 0);
  };
  table["get_sample_position"] = [](const Context& c) {
    c.require(Stage::Fragment, "fragment");
    if (c.call[0] != c.interface.builtin("sample_id")) {
      throw LoweringError(
          "Gnomon does not support the positions of other samples yet: pass the [[sample_id]] argument");
    }
    return c.interface.builtin("__sample_position");
  };
  table["__at_centroid"] = interpolation(GLSLstd450InterpolateAtCentroid);
  table["__at_sample"] = interpolation(GLSLstd450InterpolateAtSample);
  table["__at_offset"] = interpolation(GLSLstd450InterpolateAtOffset);
}

}  // namespace

Id IntrinsicCall::find(llvm::StringRef parameter, size_t leaf) const {
  const auto* found = std::ranges::find(arguments, parameter, &Argument::name);
  return found == arguments.end() ? Id{} : found[leaf].value.id;
}

Op atomicOperation(llvm::StringRef name, const Layout& operand) {
  static const llvm::StringMap<ByType<Op>> kOperations = {
      {"atomic_load", {OpAtomicLoad}},
      {"atomic_store", {OpAtomicStore}},
      {"atomic_exchange", {OpAtomicExchange}},
      {"atomic_compare_exchange", {OpAtomicCompareExchange}},
      {"atomic_fetch_add", {OpAtomicFAddEXT, OpAtomicIAdd}},
      {"atomic_fetch_sub", {OpAtomicFAddEXT, OpAtomicISub}},
      {"atomic_fetch_min", {OpNop, OpAtomicSMin, OpAtomicUMin}},
      {"atomic_fetch_max", {OpNop, OpAtomicSMax, OpAtomicUMax}},
      {"atomic_fetch_and", {OpNop, OpAtomicAnd}},
      {"atomic_fetch_or", {OpNop, OpAtomicOr}},
      {"atomic_fetch_xor", {OpNop, OpAtomicXor}},
  };
  const Op op = kOperations.at(name).pick(operand);
  if (op == OpNop) throw LoweringError("'" + name.str() + "' needs an integer");
  return op;
}

Value callIntrinsic(Interface& interface, const IntrinsicCall& call) {
  static const llvm::StringMap<Intrinsic> kIntrinsics = [] {
    llvm::StringMap<Intrinsic> table;
    addMaths(table);
    addLanes(table);
    addFragment(table);
    return table;
  }();
  const Context context{interface, interface.memory().builder(), call};
  if (const auto found = kIntrinsics.find(call.name); found != kIntrinsics.end()) return found->second(context);
  if (!call.arguments.empty() && context.first().kind == Layout::Texture) return callTextureMethod(interface, call);
  if (call.name.starts_with("__msl_atomic_")) return atomic(context);
  throw LoweringError("Gnomon does not support '" + call.name.str() + "' yet");
}

}  // namespace gnomon::msl
