#include "msl/lower/value.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gnomon::msl {
namespace {

int64_t floorDivide(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

}  // namespace

Type typeOf(metallib::Scalar scalar) {
  using metallib::Scalar;
  const Type::Kind kind = scalar == Scalar::Bool ? Type::Bool : scalar >= Scalar::Half ? Type::Float : Type::Int;
  return {kind, static_cast<uint8_t>(8 * metallib::sizeOf(scalar))};
}

metallib::ValueType Layout::valueType() const {
  using metallib::Scalar;
  if (type.kind == Type::Bool) return {Scalar::Bool, type.count};
  if (type.kind == Type::Float) return {type.bits == 16 ? Scalar::Half : Scalar::Float, type.count};
  return {static_cast<Scalar>(1 + 2 * std::countr_zero(type.scalarBytes()) + !isSigned), type.count};
}

Layout Layout::number(Type type, bool isPacked) {
  const uint32_t slots = type.count == 3 && !isPacked ? 4 : type.count;
  return {.size = slots * type.scalarBytes(), .type = type, .isPacked = isPacked};
}

const Layout& Layout::flag() {
  static const Layout kFlag = number(kBool);
  return kFlag;
}

bool Layout::holdsHandles() const {
  return isHandle() || (element && element->holdsHandles()) ||
         std::ranges::any_of(fields, [](const Field& field) { return field.layout->holdsHandles(); });
}

void Layout::forEachLeaf(llvm::function_ref<void(uint32_t, const Layout&)> visit, uint32_t start) const {
  if (isLeaf()) return visit(start, *this);
  if (kind == Union) {
    static const Layout kWord = number(kUint);
    static const Layout kByte = number({Type::Int, 8});
    const Layout& unit = size % 4 == 0 && start % 4 == 0 ? kWord : kByte;
    for (uint32_t offset = 0; offset < size; offset += unit.size) visit(start + offset, unit);
    return;
  }
  for (uint32_t index = 0; index < length; ++index) element->forEachLeaf(visit, start + index * element->size);
  for (const Field& field : fields) field.layout->forEachLeaf(visit, start + field.offset);
}

Offset Offset::plus(Builder& b, Id count, uint32_t stride) const {
  if (const auto known = b.scalarOf(count)) return plus(int64_t{static_cast<int32_t>(*known)} * stride);
  if (stride == 0) return *this;
  if (!index) return {count, stride, constant};
  const uint32_t common = std::gcd(scale, stride);
  const Id mine = b.binary(spv::OpIMul, index, b.word(scale / common));
  return {b.binary(spv::OpIAdd, mine, b.binary(spv::OpIMul, count, b.word(stride / common))), common, constant};
}

Id Offset::quotient(Builder& b, uint32_t divisor) const {
  if (scale % divisor != 0) {
    if (!std::has_single_bit(divisor)) return b.binary(spv::OpUDiv, bytes(b), b.word(divisor));
    // Dividing out the common factor first keeps the product from overflowing.
    const uint32_t common = std::gcd(scale, divisor);
    return b.binary(spv::OpShiftRightLogical, quotient(b, common), b.word(std::countr_zero(divisor / common)));
  }
  const Id fixed = b.word(floorDivide(constant, divisor));
  return index ? b.binary(spv::OpIAdd, b.binary(spv::OpIMul, index, b.word(scale / divisor)), fixed) : fixed;
}

Id Offset::remainder(Builder& b, uint32_t divisor) const {
  if (scale % divisor == 0) return b.word(constant - floorDivide(constant, divisor) * divisor);
  return b.binary(spv::OpUMod, bytes(b), b.word(divisor));
}

bool Handle::mayBe(Root::Kind kind) const {
  return std::ranges::any_of(targets, [&](const Target& target) { return target.root->kind == kind; });
}

Handle Handle::member(uint32_t bytes) const {
  Handle result = *this;
  result.offset = offset.plus(bytes);
  for (Target& target : result.targets) target.anchor += target.root->isObject() ? bytes : 0;
  return result;
}

}  // namespace gnomon::msl
