// Thread and threadgroup memory.
#pragma once

#include "msl/lower/value.h"

namespace gnomon::msl {

class Memory;

// A variable or temporary. Each leaf has a cell that remembers its last value, so most objects never reach the
// SPIR-V. A member that is indexed at run time becomes an array of integers.
//
// A pass assumes the best about an object. When that proves wrong, the object remembers, and asks for another pass.
class Object : public Root {
 public:
  Object(Memory& memory, Kind kind, const Layout& layout);
  void beginPass() override;

  // Starts the object's lifetime.
  void declare();
  // Gives numbers that have no initialiser a definite value, where that costs nothing.
  void clear();
  // Makes this an array of its type, whose size in bytes is a specialisation constant.
  void setDynamicSize(Id bytes) { dynamicSize_ = bytes; }
  // Lets pointers into one member reach the others.
  void makeContiguous();
  bool isContiguous() const { return isContiguous_; }

  Value load(uint32_t anchor, Offset offset, const Layout& leaf);
  void store(uint32_t anchor, Offset offset, const Layout& leaf, const Value& value);
  Id atomicPointer(uint32_t anchor, Offset offset);

  // The bytes of statically sized memory that the code uses.
  uint32_t usedSize(const std::vector<bool>& used) const;

 private:
  struct Cell {
    uint32_t offset;
    const Layout* leaf;
    bool variesInLoops = false;
    Targets targets;                             // All that was ever stored in a handle.
    uint32_t alignment = Offset::kMaxAlignment;  // Of all those.
    // The rest lasts for one pass.
    bool targetsWereRead = false;
    Id variable;
    Value value;
    spirv::Region knownIn;
    spirv::Region assumedFixedIn;
  };

  // An outermost array or union, or a leaf outside any.
  struct Segment {
    uint32_t offset;
    const Layout* layout;
    uint32_t firstCell = 0;
    uint32_t cellCount = 0;
    bool isArray = false;
    Layout unit;
    // The rest lasts for one pass.
    Id array;
    Id length;
    Id table;  // A constant array with the segment's present contents.
  };

  void addSegments(const Layout& layout, uint32_t offset);
  void addSegment(const Layout& layout, uint32_t offset);
  Segment* segmentAt(uint32_t anchor, Offset offset);
  llvm::MutableArrayRef<Cell> cellsOf(const Segment& segment);
  Cell* cellAt(const Segment& segment, Offset offset, const Layout& leaf);
  void makeArray(Segment& segment);

  bool isKnown(Cell& cell);
  void forget(Cell& cell);
  void learn(Cell& cell, const Handle& stored);
  void forEachAlias(Segment& segment, Offset offset, const Layout& leaf, llvm::function_ref<void(Cell&)> visit);
  Value loadCell(Segment& segment, Cell& cell);
  void storeCell(Segment& segment, Cell& cell, const Value& value);
  Value loadIndexed(Segment& segment, Offset offset, const Layout& leaf);
  std::optional<Handle> indexedResource(Segment& segment, Offset offset, const Layout& leaf);
  Id tableOf(Segment& segment);

  Id arrayOf(Segment& segment);
  Id elementPointer(Segment& segment, Id array, Offset offset, bool toScalar);
  Id loadArray(Segment& segment, Id array, Offset offset, Type type);
  void storeArray(Segment& segment, Offset offset, Id value);
  void storeBits(Segment& segment, Offset offset, Id value);

  Memory& memory_;
  const Layout& layout_;
  bool isContiguous_ = false;
  Id dynamicSize_;
  std::vector<Segment> segments_;
  std::vector<Cell> cells_;
};

}  // namespace gnomon::msl
