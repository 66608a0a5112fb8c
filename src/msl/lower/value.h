// What the lowering computes with: numbers, and handles to memory, textures and samplers.
#pragma once

#include <bit>
#include <stdexcept>

#include "metallib/library.h"
#include "msl/spirv/builder.h"

namespace gnomon::msl {

using spirv::Builder;
using spirv::Effect;
using spirv::Id;
using spirv::kBool;
using spirv::kFloat;
using spirv::kUint;
using spirv::kUlong;
using spirv::Type;

// Something that cannot be compiled. The lowering adds the source location.
class LoweringError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Type typeOf(metallib::Scalar scalar);

struct ImageType {
  enum Access : uint8_t { Sample, Read, Write, ReadWrite };
  metallib::TextureType shape = metallib::TextureType::D2;
  metallib::Scalar texel = metallib::Scalar::Float;
  Access access = Sample;
  bool isDepth = false;

  bool operator==(const ImageType&) const = default;
  bool isStorage() const { return access >= Write; }
};

// How a type lies in memory. Its leaves are numbers (scalars and vectors) and handles.
struct Layout {
  enum Kind : uint8_t { Number, Pointer, Texture, Sampler, Array, Struct, Union };
  struct Field {
    uint32_t offset;
    const Layout* layout;
  };

  Kind kind = Number;
  uint32_t size = 0;
  Type type;
  bool isSigned = false;
  bool isPacked = false;
  ImageType image;
  const Layout* element = nullptr;
  uint32_t length = 0;
  std::vector<Field> fields;

  static Layout number(Type type, bool isPacked = false);
  static const Layout& flag();
  metallib::ValueType valueType() const;
  bool isLeaf() const { return kind <= Sampler; }
  bool isHandle() const { return isLeaf() && kind != Number; }
  bool holdsHandles() const;
  // A union's leaves are the words that it spans.
  void forEachLeaf(llvm::function_ref<void(uint32_t offset, const Layout& leaf)> visit, uint32_t start = 0) const;
};

// Something that a handle can refer to. Vulkan has no pointers that could choose between these at run time, so the
// lowering tracks which of them each handle may hold.
struct Root {
  enum Kind : uint8_t {
    Null,
    Address,  // A handle read from a buffer: a device address or an index into the heap.
    Thread,
    Threadgroup,
    Buffer,
    Resource,  // A texture or sampler.
    Function
  };

  explicit Root(Kind kind) : kind(kind) {}
  virtual ~Root() = default;
  // Forgets the ids of the last pass, but not what it learnt.
  virtual void beginPass() {}
  bool isObject() const { return kind == Thread || kind == Threadgroup; }

  Kind kind;
  uint32_t number = 0;
};

struct Target {
  Root* root = nullptr;
  uint32_t anchor = 0;  // A byte of the object's member that the pointer was taken from.
  bool operator==(const Target&) const = default;
};
using Targets = llvm::SmallVector<Target, 1>;

// index * scale + constant bytes. Keeping the factors apart lets most accesses go without a division.
struct Offset {
  static constexpr uint32_t kMaxAlignment = 32;

  Id index;
  uint32_t scale = 0;
  int32_t constant = 0;
  uint32_t indexLimit = 0;  // The length of the array that `index` subscripts, or 0 if that is not known.

  // A step back may start from the end of the array.
  Offset plus(int64_t bytes) const {
    return {index, scale, static_cast<int32_t>(constant + bytes), bytes < 0 ? 0 : indexLimit};
  }
  Offset plus(Builder& b, Id count, uint32_t stride) const;
  // The largest power of two, up to kMaxAlignment, that is sure to divide it.
  uint32_t alignment() const { return 1U << std::countr_zero((index ? scale : 0) | constant | kMaxAlignment); }
  Id bytes(Builder& b) const { return quotient(b, 1); }
  Id quotient(Builder& b, uint32_t divisor) const;
  Id remainder(Builder& b, uint32_t divisor) const;
};

// The components of a vector that a swizzle or subscript picks.
struct Lanes {
  const Layout* vector = nullptr;
  llvm::SmallVector<uint8_t, 4> fixed;
  Id dynamic;
};

// A pointer, reference, texture or sampler. The offset of a texture or sampler is its index in its binding.
struct Handle {
  Targets targets;
  Id selector;  // Tells the targets apart when there are several.
  Offset offset;
  Id address;  // For Root::Address, to which offset.constant is added.
  Lanes lanes;

  static Handle to(Root* root) { return {.targets = {{root}}}; }
  bool mayBe(Root::Kind kind) const;
  Handle member(uint32_t bytes) const;
};

struct Value {
  Value() = default;
  Value(Id id) : id(id) {}
  Value(Handle handle) : handle(std::move(handle)) {}
  Id id;
  Handle handle;
};

}  // namespace gnomon::msl
