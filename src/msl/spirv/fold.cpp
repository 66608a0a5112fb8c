// Constant folding. It lets tables, texel offsets and the like be written as expressions and still be constants.
#include <bit>
#include <cmath>
#include <cstring>

#include "msl/spirv/builder.h"

namespace gnomon::msl::spirv {
namespace {

struct Lane {
  Type type;
  uint64_t bits = 0;

  int64_t asSigned() const { return static_cast<int64_t>(bits << (64 - type.bits)) >> (64 - type.bits); }
  float asFloat() const {
    if (type.bits == 16) return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  }
};

uint64_t floatBits(float value, Type type) {
  return type.bits == 16 ? std::bit_cast<uint16_t>(static_cast<_Float16>(value)) : std::bit_cast<uint32_t>(value);
}

std::optional<uint64_t> foldFloat(spv::Op op, Type result, float a, float b) {
  const bool fitsInteger = std::abs(a) < 0x1p63F;
  // clang-format off
  switch (op) {
    case spv::OpFNegate: return floatBits(-a, result);
    case spv::OpFConvert: return floatBits(a, result);
    case spv::OpFAdd: return floatBits(a + b, result);
    case spv::OpFSub: return floatBits(a - b, result);
    case spv::OpFMul: return floatBits(a * b, result);
    case spv::OpFDiv: return floatBits(a / b, result);
    case spv::OpFOrdEqual: return a == b;
    case spv::OpFUnordNotEqual: return a != b;
    case spv::OpFOrdLessThan: return a < b;
    case spv::OpFOrdLessThanEqual: return a <= b;
    case spv::OpFOrdGreaterThan: return a > b;
    case spv::OpFOrdGreaterThanEqual: return a >= b;
    case spv::OpConvertFToS:
    case spv::OpConvertFToU: return fitsInteger ? std::optional<uint64_t>(static_cast<int64_t>(a)) : std::nullopt;
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<uint64_t> foldInteger(spv::Op op, Type result, Lane first, Lane second) {
  const uint64_t a = first.bits;
  const uint64_t b = second.bits;
  const int64_t x = first.asSigned();
  const int64_t y = second.asSigned();
  const bool divides = op == spv::OpUDiv || op == spv::OpSDiv || op == spv::OpUMod;
  if (divides && (b == 0 || (x == INT64_MIN && y == -1))) return std::nullopt;
  // clang-format off
  switch (op) {
    case spv::OpUConvert: return a;
    case spv::OpSConvert: return x;
    case spv::OpConvertUToF: return floatBits(static_cast<float>(a), result);
    case spv::OpConvertSToF: return floatBits(static_cast<float>(x), result);
    case spv::OpSNegate: return -a;
    case spv::OpNot: return ~a;
    case spv::OpLogicalNot: return !a;
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpUDiv: return a / b;
    case spv::OpSDiv: return x / y;
    case spv::OpUMod: return a % b;
    case spv::OpShiftLeftLogical: return a << (b & 63);
    case spv::OpShiftRightLogical: return a >> (b & 63);
    case spv::OpShiftRightArithmetic: return x >> (b & 63);
    case spv::OpBitwiseAnd: case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr: case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpIEqual: case spv::OpLogicalEqual: return a == b;
    case spv::OpINotEqual: case spv::OpLogicalNotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpULessThanEqual: return a <= b;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpUGreaterThanEqual: return a >= b;
    case spv::OpSLessThan: return x < y;
    case spv::OpSLessThanEqual: return x <= y;
    case spv::OpSGreaterThan: return x > y;
    case spv::OpSGreaterThanEqual: return x >= y;
    default: return std::nullopt;
  }
  // clang-format on
}

Constant foldBitcast(Type result, const Constant& from) {
  std::array<std::byte, 32> bytes{};
  for (uint32_t lane = 0; lane < from.type.count; ++lane) {
    std::memcpy(&bytes[lane * from.type.scalarBytes()], &from.bits[lane], from.type.scalarBytes());
  }
  Constant value{result};
  for (uint32_t lane = 0; lane < result.count; ++lane) {
    std::memcpy(&value.bits[lane], &bytes[lane * result.scalarBytes()], result.scalarBytes());
  }
  return value;
}

}  // namespace

std::optional<Constant> fold(spv::Op op, Type result, llvm::ArrayRef<Constant> operands) {
  if (op == spv::OpBitcast) return foldBitcast(result, operands[0]);
  Constant value{result};
  for (uint32_t lane = 0; lane < result.count; ++lane) {
    const Lane a{operands.front().type, operands.front().bits[lane]};
    const Lane b{operands.back().type, operands.back().bits[lane]};
    std::optional<uint64_t> bits;
    if (op == spv::OpSelect) {
      bits = operands[a.bits ? 1 : 2].bits[lane];
    } else if (a.type.kind == Type::Float) {
      bits = foldFloat(op, result, a.asFloat(), b.asFloat());
    } else {
      bits = foldInteger(op, result, a, b);
    }
    if (!bits) return std::nullopt;
    value.bits[lane] = *bits;
  }
  return value;
}

}  // namespace gnomon::msl::spirv
