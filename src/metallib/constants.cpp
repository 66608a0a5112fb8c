// Function constants: the conditions that depend on them and the words that specialise a function.
#include <cstring>

#include "metallib/library.h"

namespace gnomon::metallib {
namespace {

uint64_t componentBits(const std::array<std::byte, 32>& bytes, Scalar scalar, uint32_t component) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + component * sizeOf(scalar), sizeOf(scalar));
  return bits;
}

int64_t integerValue(const ConstantValues& values, uint32_t index, uint32_t component, uint32_t scalarCode) {
  if (component > 3 || scalarCode > static_cast<uint32_t>(Scalar::ULong)) throw FormatError("damaged condition");
  const auto found = values.find(index);
  if (found == values.end()) return 0;
  const auto scalar = static_cast<Scalar>(scalarCode);
  const uint64_t bits = componentBits(found->second, scalar, component);
  if (scalar == Scalar::Bool) return bits != 0;
  if (scalar != Scalar::Char && scalar != Scalar::Short && scalar != Scalar::Int) return static_cast<int64_t>(bits);
  const uint32_t spare = 64 - 8 * sizeOf(scalar);
  return static_cast<int64_t>(bits << spare) >> spare;
}

int64_t apply(uint32_t op, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const bool divisible = b != 0 && (b != -1 || a != INT64_MIN);
  // clang-format off
  switch (op) {
    case Condition::And: return a && b;
    case Condition::Or: return a || b;
    case Condition::Equal: return a == b;
    case Condition::NotEqual: return a != b;
    case Condition::Less: return a < b;
    case Condition::LessEqual: return a <= b;
    case Condition::Greater: return a > b;
    case Condition::GreaterEqual: return a >= b;
    case Condition::Add: return static_cast<int64_t>(x + y);
    case Condition::Subtract: return static_cast<int64_t>(x - y);
    case Condition::Multiply: return static_cast<int64_t>(x * y);
    case Condition::Divide: return divisible ? a / b : 0;
    case Condition::Remainder: return divisible ? a % b : 0;
    case Condition::BitAnd: return a & b;
    case Condition::BitOr: return a | b;
    case Condition::BitXor: return a ^ b;
    case Condition::ShiftLeft: return static_cast<int64_t>(x << (y & 63));
    case Condition::ShiftRight: return a >> (y & 63);
    default: throw FormatError("damaged condition");
  }
  // clang-format on
}

}  // namespace

bool holds(const Condition& condition, const ConstantValues& values) {
  if (condition.code.empty()) return true;
  std::vector<int64_t> stack;
  size_t position = 0;
  const auto next = [&] {
    if (position == condition.code.size()) throw FormatError("damaged condition");
    return condition.code[position++];
  };
  const auto pop = [&] {
    if (stack.empty()) throw FormatError("damaged condition");
    const int64_t top = stack.back();
    stack.pop_back();
    return top;
  };
  while (position < condition.code.size()) {
    const uint32_t op = next();
    if (op == Condition::Literal) {
      const uint64_t low = next();
      stack.push_back(static_cast<int64_t>(low | uint64_t{next()} << 32));
    } else if (op == Condition::Constant) {
      const uint32_t index = next();
      const uint32_t component = next();
      stack.push_back(integerValue(values, index, component, next()));
    } else if (op == Condition::Defined) {
      stack.push_back(values.contains(next()));
    } else if (op == Condition::Not) {
      stack.push_back(!pop());
    } else {
      const int64_t b = pop();
      const int64_t a = pop();
      stack.push_back(op != Condition::Select ? apply(op, a, b) : pop() ? a : b);
    }
  }
  return pop() != 0;
}

std::map<uint32_t, uint32_t> specialisationWords(const Function& function, const ConstantValues& values) {
  std::map<uint32_t, uint32_t> words;
  for (const FunctionConstant& constant : function.constants) {
    const auto found = values.find(constant.index);
    if (found == values.end()) continue;
    uint32_t id = spec::functionConstant(constant.index);
    words[id++] = 1;
    for (uint32_t component = 0; component < constant.type.components; ++component) {
      const uint64_t bits = componentBits(found->second, constant.type.scalar, component);
      words[id++] = static_cast<uint32_t>(bits);
      if (sizeOf(constant.type.scalar) == 8) words[id++] = static_cast<uint32_t>(bits >> 32);
    }
  }
  return words;
}

}  // namespace gnomon::metallib
