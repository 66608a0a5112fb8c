// Builds a Module. It folds constants and shares equal instructions as it goes.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <optional>

#include "msl/spirv/module.h"

namespace gnomon::msl::spirv {

// A scalar or vector type. Code works on unsigned integers, as SPIR-V's opcodes carry the sign: Signed is only for
// interfaces that demand it. Brain is bfloat, which is kept as a 16-bit integer and computed as a float.
struct Type {
  enum Kind : uint8_t { Bool, Int, Signed, Float, Brain };
  Kind kind = Int;
  uint8_t bits = 32;
  uint8_t count = 1;

  bool operator==(const Type&) const = default;
  constexpr Type withCount(uint32_t n) const { return {kind, bits, static_cast<uint8_t>(n)}; }
  Type scalar() const { return withCount(1); }
  Type asInt() const { return {Int, bits, count}; }
  Type asFloat() const { return {Float, 32, count}; }
  bool isFloating() const { return kind >= Float; }
  Type asBool() const { return {Bool, 8, count}; }
  uint32_t scalarBytes() const { return bits / 8U; }
};
constexpr Type kBool{Type::Bool, 8};
constexpr Type kUint{Type::Int, 32};
constexpr Type kUlong{Type::Int, 64};
constexpr Type kFloat{Type::Float, 32};

struct Constant {
  Type type;
  std::array<uint64_t, 4> bits{};
};

// The result of an instruction on constants, where the compiler can work it out.
std::optional<Constant> fold(spv::Op op, Type result, llvm::ArrayRef<Constant> operands);

// A stretch of code. While it is open, whatever it has computed is available.
struct Region {
  uint32_t depth = 0;
  uint32_t serial = 0;
};

class Builder {
 public:
  using Code = llvm::function_ref<void()>;

  explicit Builder(bool isFast);
  bool fastMath;  // Whether drivers may fuse and reorder the float arithmetic that is emitted now.
  Module& module() { return module_; }

  // Declarations.
  Id declare(spv::Op op, Id type, const Operands& operands);
  Id declareUnique(spv::Op op, Id type, const Operands& operands);
  Id type(Type type);
  Id pointerType(spv::StorageClass storage, Id pointee);
  Id arrayType(Id element, Id length) { return declare(spv::OpTypeArray, {}, {element, length}); }
  Id variable(spv::StorageClass storage, Id pointee, Id initialiser = {});
  Id specConstant(uint32_t specId, uint32_t defaultValue);
  void decorate(Id target, spv::Decoration decoration, const Operands& operands = {});
  void decorateMember(Id target, spv::Decoration decoration, const Operands& operands = {});
  void require(Id user, spv::Capability capability) { module_.capabilities.emplace_back(user, capability); }

  // Constants.
  Id constant(const Constant& value);
  Id constant(Type type, uint64_t bits) { return constant({type, {bits, bits, bits, bits}}); }
  Id word(uint32_t value) { return constant(kUint, value); }
  std::optional<Constant> constantOf(Id id) const;
  std::optional<uint64_t> scalarOf(Id id) const;

  // Instructions.
  Type typeOf(Id id) const { return facts_[id.word].type; }
  Id op(spv::Op op, Type result, const Operands& operands);
  Id binary(spv::Op code, Id a, Id b) { return op(code, typeOf(a), {a, b}); }
  Id compare(spv::Op code, Id a, Id b) { return op(code, typeOf(a).asBool(), {a, b}); }
  Id glsl(GLSLstd450 function, Type result, llvm::ArrayRef<Id> arguments);
  Id emit(spv::Op op, Effect effect, Id type, const Operands& operands);
  Id emit(spv::Op op, Effect effect, Type result, const Operands& operands);
  Id accessChain(spv::StorageClass storage, Id pointee, const Operands& path);
  void storeLocal(Id variable, Id pointer, Id value);

  // Vectors and conversions.
  Id extract(Id vector, uint32_t lane);
  Id shuffle(Id vector, llvm::ArrayRef<uint8_t> lanes);
  Id compose(llvm::ArrayRef<Id> scalars);
  Id splat(Id scalar, uint32_t count);
  llvm::SmallVector<Id, 4> components(Id vector);
  Id select(Id condition, Id whenTrue, Id whenFalse);
  Id bitcast(Id value, Type to);
  Id convert(Id value, bool fromSigned, Type to, bool toSigned = false);

  // Structured control flow.
  void branch(Id condition, Code whenTrue, Code whenFalse);
  Id choose(Id condition, llvm::function_ref<Id()> whenTrue, llvm::function_ref<Id()> whenFalse);
  void loop(uint32_t control, Code body, Code continuing);
  void switchOn(const Operands& operands, size_t blockCount, llvm::function_ref<void(size_t)> block);
  void jump(Jump jump) { emit(spv::OpBranch, Effect::Control, Id{}, {jump}); }
  void breakUnless(Id condition);
  bool hasJumped() const;
  // Emits code at the start of the function, so that what it computes is available everywhere.
  void inPrologue(Code code);

  Region region() const { return {static_cast<uint32_t>(open_.size() - 1), open_.back().serial}; }
  bool isOpen(Region region) const {
    return region.depth < open_.size() && open_[region.depth].serial == region.serial;
  }
  // The outermost loop that began inside an open region and is still open.
  std::optional<Region> loopInside(Region region) const;

 private:
  struct Facts {
    Type type;
    bool isConstant = false;
    uint64_t bits = 0;          // Of a scalar constant.
    std::array<Id, 4> lanes{};  // Of a vector that was made from scalars.
  };
  struct OpenRegion {
    Block* block;
    uint32_t serial;
    bool isLoop;
  };
  struct Shared {
    Id id;
    Region region;
  };

  Id newId();
  Id simplify(spv::Op op, Type result, const Operands& operands);
  Id toBrain(Id floats);
  Id roundedToHalf(Id floats);
  Block record(Code code);
  void addConstruct(spv::Op op, const Operands& operands, std::vector<Block> blocks);

  Module module_;
  std::vector<Facts> facts_;
  std::vector<OpenRegion> open_;
  uint32_t serial_ = 2;
  llvm::StringMap<Shared> shared_;
  std::array<Id, 4 * 9 * 5> types_{};
};

}  // namespace gnomon::msl::spirv
