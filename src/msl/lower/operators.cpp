#include "msl/lower/operators.h"

#include <algorithm>

namespace gnomon::msl {
namespace {

using namespace spv;

struct Operator {
  llvm::StringLiteral spelling;
  Op onFloat;
  Op onSigned;
  Op onUnsigned;
  Op onBool = OpNop;
};

constexpr Operator kArithmetic[] = {
    {"+", OpFAdd, OpIAdd, OpIAdd},
    {"-", OpFSub, OpISub, OpISub},
    {"*", OpFMul, OpIMul, OpIMul},
    {"/", OpFDiv, OpSDiv, OpUDiv},
    {"%", OpNop, OpSRem, OpUMod},
    {"&", OpNop, OpBitwiseAnd, OpBitwiseAnd, OpLogicalAnd},
    {"|", OpNop, OpBitwiseOr, OpBitwiseOr, OpLogicalOr},
    {"^", OpNop, OpBitwiseXor, OpBitwiseXor, OpLogicalNotEqual},
    {"<<", OpNop, OpShiftLeftLogical, OpShiftLeftLogical},
    {">>", OpNop, OpShiftRightArithmetic, OpShiftRightLogical},
    {"&&", OpNop, OpNop, OpNop, OpLogicalAnd},
    {"||", OpNop, OpNop, OpNop, OpLogicalOr},
};

constexpr Operator kComparisons[] = {
    {"==", OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual},
    {"!=", OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual},
    {"<", OpFOrdLessThan, OpSLessThan, OpULessThan},
    {"<=", OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual},
    {">", OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan},
    {">=", OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual},
};

Id toBool(Builder& b, Id value) { return b.convert(value, false, b.typeOf(value).asBool()); }
Id toWord(Builder& b, Id value) { return b.convert(value, false, kUint.withCount(b.typeOf(value).count)); }

}  // namespace

Id applyBinary(Builder& b, llvm::StringRef spelling, Id left, Id right, bool isSigned) {
  if (spelling == "&&" || spelling == "||") {
    left = toBool(b, left);
    right = toBool(b, right);
  }
  const auto* entry = std::ranges::find(kArithmetic, spelling, &Operator::spelling);
  const bool compares = entry == std::end(kArithmetic);
  if (compares) entry = std::ranges::find(kComparisons, spelling, &Operator::spelling);

  const Type type = b.typeOf(left);
  if (type.kind == Type::Brain) {
    const Id result = applyBinary(b, spelling, b.convert(left, false, type.asFloat()),
                                  b.convert(right, false, type.asFloat()), false);
    return compares ? result : b.convert(result, false, type);
  }
  if (type.kind == Type::Bool && entry->onBool == OpNop) {
    return toBool(b, applyBinary(b, spelling, toWord(b, left), toWord(b, right), true));
  }
  const Op integer = isSigned ? entry->onSigned : entry->onUnsigned;
  const Op op = type.kind == Type::Float ? entry->onFloat : type.kind == Type::Bool ? entry->onBool : integer;
  if (op == OpNop) throw LoweringError("the operator '" + spelling.str() + "' needs integer operands");
  // Vulkan leaves the remainder of a negative number undefined, and some GPUs give the modulus.
  if (op == OpSRem) return b.binary(OpISub, left, b.binary(OpIMul, b.binary(OpSDiv, left, right), right));
  if (op == OpFDiv && type.bits == 16) {  // A GPU's own division of halves may be two ulps off.
    const Type wide = kFloat.withCount(type.count);
    return b.convert(b.binary(op, b.convert(left, false, wide), b.convert(right, false, wide)), false, type);
  }
  if (spelling == "<<" || spelling == ">>") {  // Metal takes the count modulo the width.
    right = toWord(b, right);
    right = b.binary(OpBitwiseAnd, right, b.constant(b.typeOf(right), type.bits - 1));
  }
  return compares ? b.compare(op, left, right) : b.binary(op, left, right);
}

Id applyUnary(Builder& b, llvm::StringRef spelling, Id operand) {
  const Type type = b.typeOf(operand);
  if (spelling == "+") return operand;
  if (spelling == "!") return b.op(OpLogicalNot, type.asBool(), {toBool(b, operand)});
  if (type.kind == Type::Brain)
    return b.convert(applyUnary(b, spelling, b.convert(operand, false, type.asFloat())), false, type);
  if (spelling.size() == 2) {
    return applyBinary(b, spelling.take_front(), operand, b.convert(b.constant(type.asInt(), 1), false, type), false);
  }
  if (type.kind == Type::Bool) return spelling == "~" ? applyUnary(b, "!", operand) : operand;
  if (spelling == "-") return b.op(type.kind == Type::Float ? OpFNegate : OpSNegate, type, {operand});
  if (type.kind == Type::Float) throw LoweringError("the operator '~' needs an integer operand");
  return b.op(OpNot, type, {operand});
}

}  // namespace gnomon::msl
