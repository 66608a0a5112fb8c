// Device and constant memory.
#pragma once

#include <map>

#include "msl/lower/value.h"

namespace gnomon::msl {

struct ArrayShape {
  uint32_t length = 0;  // 0 makes a run-time array.
  uint32_t stride = 0;  // 0 packs the elements.
  uint32_t start = 0;
  auto operator<=>(const ArrayShape&) const = default;
};

// A bound buffer. It is declared once for each unit in which the code accesses it, as an array of that unit, so
// every access happens at the byte offset that Metal's layout gives it.
class Buffer : public Root {
 public:
  static constexpr uint32_t kMaxUniformBytes = 65536;

  Buffer(uint32_t binding, bool isUniform, bool isVolatile)
      : Root(Root::Buffer), binding_(binding), isUniform_(isUniform), isVolatile_(isVolatile) {}
  void beginPass() override;

  Id load(Builder& b, Offset offset, const Layout& leaf);
  void store(Builder& b, Offset offset, const Layout& leaf, Id value);
  Id atomicPointer(Builder& b, Offset offset, Type type);

  // Adds the decorations that depend on all the accesses.
  void decorate(Builder& b, bool isCoherent) const;
  bool isUsed(const std::vector<bool>& used) const;
  bool isWritten() const { return isWritten_; }

 private:
  Id pointer(Builder& b, Offset offset, Type unit);

  uint32_t binding_;
  bool isUniform_;
  bool isVolatile_;
  bool isWritten_ = false;
  std::map<std::pair<uint32_t, ArrayShape>, Id> views_;  // By the id of the unit's type, and the shape.
};

// A variable that is a block with one array in it.
Id blockOfArray(Builder& b, spv::StorageClass storage, Type unit, ArrayShape shape);

Id addressPointer(Builder& b, Id address, int32_t offset, Type unit);
Id loadFromAddress(Builder& b, Id address, int32_t offset, const Layout& leaf);
void storeToAddress(Builder& b, Id address, int32_t offset, const Layout& leaf, Id value);

// Reads a scalar of any width from memory that is only accessed in 32-bit words.
Id loadFromWords(Builder& b, Offset offset, Type scalar, llvm::function_ref<Id(Offset)> loadWord);

}  // namespace gnomon::msl
