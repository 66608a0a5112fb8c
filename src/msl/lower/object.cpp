#include "msl/lower/object.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "msl/lower/buffer.h"
#include "msl/lower/memory.h"

namespace gnomon::msl {
namespace {

constexpr uint32_t kMaxObjectBytes = 1 << 20;
constexpr uint32_t kMaxTableElements = 65000;  // An instruction has at most 65,535 words.

// Arrays of one vector type keep that type, as a GLSL compiler would. Mixed contents are stored as words.
Layout unitOf(const Layout& layout) {
  const Layout* first = nullptr;
  bool isUniform = layout.kind != Layout::Union;
  uint32_t covered = 0;
  layout.forEachLeaf([&](uint32_t, const Layout& leaf) {
    if (!first) first = &leaf;
    isUniform &= leaf.type.asInt() == first->type.asInt() && leaf.size == first->size;
    covered += leaf.size;
  });
  if (!first || !isUniform || covered != layout.size || first->type.bits == 64) return Layout::number(kUint);
  return Layout::number(first->type.asInt(), first->isPacked);
}

bool holdsUnion(const Layout& layout) {
  return layout.kind == Layout::Union || (layout.element && holdsUnion(*layout.element)) ||
         std::ranges::any_of(layout.fields, [](const Layout::Field& field) { return holdsUnion(*field.layout); });
}

bool isSameKind(const Layout& a, const Layout& b) { return a.kind == b.kind && a.image == b.image; }

}  // namespace

Object::Object(Memory& memory, Kind kind, const Layout& layout) : Root(kind), memory_(memory), layout_(layout) {
  if (layout.size > kMaxObjectBytes) {
    throw LoweringError(fmt::format("this object takes {} bytes, and the limit is {}", layout.size, kMaxObjectBytes));
  }
  addSegments(layout, 0);
  std::ranges::sort(segments_, {}, &Segment::offset);
}

void Object::addSegments(const Layout& layout, uint32_t offset) {
  if (layout.kind != Layout::Struct) return addSegment(layout, offset);
  for (const Layout::Field& field : layout.fields) addSegments(*field.layout, offset + field.offset);
}

void Object::addSegment(const Layout& layout, uint32_t offset) {
  if (layout.size == 0) return;
  Segment segment{.offset = offset, .layout = &layout, .firstCell = static_cast<uint32_t>(cells_.size())};
  const bool isMixed = isContiguous_ || holdsUnion(layout);
  segment.isArray = isMixed || kind == Threadgroup;
  segment.unit = isMixed ? Layout::number(kUint) : unitOf(layout);
  if (kind == Thread)
    layout.forEachLeaf([&](uint32_t at, const Layout& leaf) { cells_.push_back({at, &leaf}); }, offset);
  segment.cellCount = cells_.size() - segment.firstCell;
  std::ranges::sort(cellsOf(segment), {}, &Cell::offset);
  segments_.push_back(std::move(segment));
}

void Object::makeContiguous() {
  if (std::exchange(isContiguous_, true)) return;
  std::vector<Cell> learnt = std::exchange(cells_, {});
  segments_.clear();
  addSegment(layout_, 0);
  std::ranges::sort(learnt, {}, &Cell::offset);
  if (learnt.size() == cells_.size()) cells_ = std::move(learnt);
  memory_.requestPass();
}

void Object::makeArray(Segment& segment) {
  if (!std::exchange(segment.isArray, true)) memory_.requestPass();
}

void Object::beginPass() {
  for (Segment& segment : segments_) segment.array = segment.length = segment.table = {};
  for (Cell& cell : cells_)
    cell = {cell.offset, cell.leaf, cell.variesInLoops, std::move(cell.targets), cell.alignment};
}

void Object::declare() {
  for (Cell& cell : cells_) cell.knownIn = cell.assumedFixedIn = {};
}

void Object::clear() {
  constexpr uint32_t kMaxCells = 64;
  for (Segment& segment : segments_) {
    if (segment.isArray || segment.cellCount > kMaxCells) continue;
    for (Cell& cell : cellsOf(segment)) {
      if (!cell.leaf->isHandle()) storeCell(segment, cell, memory_.builder().constant(cell.leaf->type, 0));
    }
  }
}

llvm::MutableArrayRef<Object::Cell> Object::cellsOf(const Segment& segment) {
  return llvm::MutableArrayRef(cells_).slice(segment.firstCell, segment.cellCount);
}

Object::Segment* Object::segmentAt(uint32_t anchor, Offset offset) {
  if (dynamicSize_ && segments_.size() > 1) makeContiguous();
  if (segments_.size() <= 1) return segments_.empty() ? nullptr : segments_.data();
  const uint32_t byte = offset.index ? anchor : offset.constant;
  auto after = std::ranges::upper_bound(segments_, byte, {}, &Segment::offset);
  Segment& segment = after == segments_.begin() ? *after : *--after;
  // Indexing from a member that is not an array can only be meant to reach its neighbours.
  if (!offset.index || !segment.layout->isLeaf()) return &segment;
  makeContiguous();
  return segments_.data();
}

// The cell that a fixed offset refers to, as a whole or as one of its components.
Object::Cell* Object::cellAt(const Segment& segment, Offset offset, const Layout& leaf) {
  if (offset.index || offset.constant < 0) return nullptr;
  const auto cells = cellsOf(segment);
  Cell* cell = std::ranges::upper_bound(cells, static_cast<uint32_t>(offset.constant), {}, &Cell::offset);
  if (cell == cells.begin()) return nullptr;
  --cell;
  if (!isSameKind(*cell->leaf, leaf)) return nullptr;
  const uint32_t inside = offset.constant - cell->offset;
  const Type type = cell->leaf->type;
  if (inside == 0 && type == leaf.type) return cell;
  const bool isLane = inside % type.scalarBytes() == 0 && inside / type.scalarBytes() < type.count;
  return isLane && type.scalar() == leaf.type ? cell : nullptr;
}

bool Object::isKnown(Cell& cell) {
  const Builder& b = memory_.builder();
  if (!b.isOpen(cell.knownIn)) return false;
  if (const auto loop = b.loopInside(cell.knownIn)) {
    if (cell.variesInLoops) return false;
    if (!b.isOpen(cell.assumedFixedIn)) cell.assumedFixedIn = *loop;
  }
  return true;
}

void Object::forget(Cell& cell) {
  cell.knownIn = {};
  if (memory_.builder().isOpen(cell.assumedFixedIn) && !std::exchange(cell.variesInLoops, true)) memory_.requestPass();
}

void Object::learn(Cell& cell, const Handle& stored) {
  const uint32_t before = std::exchange(cell.alignment, std::min(cell.alignment, memory_.alignmentOf(stored)));
  const bool hasChanged = memory_.addTargets(cell.targets, stored.targets) || cell.alignment != before;
  if (hasChanged && cell.targetsWereRead) memory_.requestPass();
}

// Visits the cells that an access may overlap.
void Object::forEachAlias(Segment& segment, Offset offset, const Layout& leaf, llvm::function_ref<void(Cell&)> visit) {
  for (Cell& cell : cellsOf(segment)) {
    int64_t distance = int64_t{cell.offset} - offset.constant;
    if (offset.index) distance = (distance % offset.scale + offset.scale) % offset.scale;
    const auto overlaps = [&](int64_t start) { return start < leaf.size && start + cell.leaf->size > 0; };
    if (overlaps(distance) || overlaps(distance - offset.scale)) visit(cell);
  }
}

Value Object::loadCell(Segment& segment, Cell& cell) {
  if (isKnown(cell)) return cell.value;
  Builder& b = memory_.builder();
  const Type type = cell.leaf->type;
  Id bits;
  if (segment.isArray) {
    bits = loadArray(segment, arrayOf(segment), Offset{}.plus(cell.offset), type);
  } else {
    if (!cell.variable) cell.variable = b.variable(spv::StorageClassFunction, b.type(type));
    bits = b.emit(spv::OpLoad, Effect::LocalRead, type, {cell.variable});
  }
  cell.targetsWereRead = true;
  cell.value = cell.leaf->isHandle() ? Value(memory_.decode(bits, cell.targets, cell.alignment)) : Value(bits);
  cell.knownIn = b.region();
  return cell.value;
}

void Object::storeCell(Segment& segment, Cell& cell, const Value& value) {
  Builder& b = memory_.builder();
  const Id bits = cell.leaf->isHandle() ? memory_.encode(value.handle) : value.id;
  if (cell.leaf->isHandle()) learn(cell, value.handle);
  if (segment.isArray) {
    storeArray(segment, Offset{}.plus(cell.offset), bits);
  } else {
    if (!cell.variable) cell.variable = b.variable(spv::StorageClassFunction, b.type(cell.leaf->type));
    b.storeLocal(cell.variable, cell.variable, bits);
  }
  forget(cell);
  cell.value = value;
  cell.knownIn = b.region();
}

// Indexing a row of textures or samplers from one binding is indexing that binding.
std::optional<Handle> Object::indexedResource(Segment& segment, Offset offset, const Layout& leaf) {
  const auto cells = cellsOf(segment);
  if (leaf.kind == Layout::Pointer || cells.empty() || cells.size() * leaf.size != segment.layout->size) return {};
  for (Cell& cell : cells) {
    const Handle& handle = cell.value.handle;
    if (!isKnown(cell) || handle.targets.size() != 1 || !handle.mayBe(Resource) || handle.offset.index ||
        handle.targets != cells[0].value.handle.targets || handle.offset.constant != &cell - cells.begin()) {
      return {};
    }
  }
  Handle handle = cells[0].value.handle;
  handle.offset = {offset.plus(-int64_t{segment.offset}).quotient(memory_.builder(), leaf.size), 1};
  return handle;
}

Id Object::tableOf(Segment& segment) {
  Builder& b = memory_.builder();
  const auto cells = cellsOf(segment);
  const Layout& unit = segment.unit;
  const uint32_t length = (segment.layout->size + unit.size - 1) / unit.size;
  const auto isConstant = [&](Cell& cell) { return isKnown(cell) && cell.value.id && b.constantOf(cell.value.id); };
  if (cells.empty() || length > kMaxTableElements || !std::ranges::all_of(cells, isConstant)) return {};
  if (segment.table) return segment.table;

  std::vector<std::byte> bytes(size_t{length} * unit.size);
  for (const Cell& cell : cells) {
    const spirv::Constant value = *b.constantOf(cell.value.id);
    const uint32_t width = value.type.scalarBytes();
    for (uint32_t lane = 0; lane < value.type.count; ++lane) {
      std::memcpy(&bytes[cell.offset - segment.offset + lane * width], &value.bits[lane], width);
    }
  }
  spirv::Operands elements;
  for (uint32_t index = 0; index < length; ++index) {
    spirv::Constant value{unit.type};
    const uint32_t width = unit.type.scalarBytes();
    for (uint32_t lane = 0; lane < unit.type.count; ++lane) {
      std::memcpy(&value.bits[lane], &bytes[index * unit.size + lane * width], width);
    }
    elements.emplace_back(b.constant(value));
  }
  segment.length = b.word(length);
  const Id type = b.arrayType(b.type(unit.type), segment.length);
  return segment.table = memory_.table(type, b.declare(spv::OpConstantComposite, type, elements));
}

Value Object::loadIndexed(Segment& segment, Offset offset, const Layout& leaf) {
  if (!leaf.isHandle()) {
    if (const Id table = tableOf(segment)) return loadArray(segment, table, offset, leaf.type);
  } else if (auto resource = indexedResource(segment, offset, leaf)) {
    return *resource;
  }
  makeArray(segment);
  const Id bits = loadArray(segment, arrayOf(segment), offset, leaf.type);
  if (!leaf.isHandle()) return bits;
  Targets targets;
  forEachAlias(segment, offset, leaf, [&](Cell& cell) {
    cell.targetsWereRead = true;
    if (isSameKind(*cell.leaf, leaf)) memory_.addTargets(targets, cell.targets);
  });
  return memory_.decode(bits, targets);
}

Value Object::load(uint32_t anchor, Offset offset, const Layout& leaf) {
  Builder& b = memory_.builder();
  Segment* segment = segmentAt(anchor, offset);
  if (!segment) return memory_.zero(leaf);
  Cell* cell = cellAt(*segment, offset, leaf);
  if (!cell) return loadIndexed(*segment, offset, leaf);
  Value whole = loadCell(*segment, *cell);
  if (cell->leaf->type == leaf.type) return whole;
  return b.extract(whole.id, (offset.constant - cell->offset) / leaf.size);
}

void Object::store(uint32_t anchor, Offset offset, const Layout& leaf, const Value& value) {
  Builder& b = memory_.builder();
  Segment* segment = segmentAt(anchor, offset);
  if (!segment) return;
  segment->table = {};
  if (Cell* cell = cellAt(*segment, offset, leaf)) {
    if (cell->leaf->type == leaf.type) return storeCell(*segment, *cell, value);
    auto lanes = b.components(loadCell(*segment, *cell).id);
    lanes[(offset.constant - cell->offset) / leaf.size] = value.id;
    return storeCell(*segment, *cell, b.compose(lanes));
  }
  if (leaf.isHandle() && kind == Threadgroup)
    throw LoweringError("threadgroup memory cannot hold pointers or textures");
  makeArray(*segment);
  storeArray(*segment, offset, leaf.isHandle() ? memory_.encode(value.handle) : value.id);
  forEachAlias(*segment, offset, leaf, [&](Cell& cell) {
    forget(cell);
    if (leaf.isHandle() && isSameKind(*cell.leaf, leaf)) learn(cell, value.handle);
  });
}

Id Object::arrayOf(Segment& segment) {
  if (segment.array) return segment.array;
  Builder& b = memory_.builder();
  const uint32_t stride = segment.unit.size;
  segment.length = b.word((segment.layout->size + stride - 1) / stride);
  if (dynamicSize_) {
    const auto compute = [&](Type type, const spirv::Operands& operands) {
      return b.declare(spv::OpSpecConstantOp, b.type(type), operands);
    };
    const Id count = compute(kUint, {spv::OpUDiv, dynamicSize_, b.word(stride)});
    const Id isEmpty = compute(kBool, {spv::OpIEqual, count, b.word(0)});
    segment.length = compute(kUint, {spv::OpSelect, isEmpty, b.word(1), count});
  }
  const spv::StorageClass storage = kind == Thread ? spv::StorageClassFunction : spv::StorageClassWorkgroup;
  return segment.array = b.variable(storage, b.arrayType(b.type(segment.unit.type), segment.length));
}

// Drivers check no bounds here, and a CPU device shares the host's memory, so indices are clamped.
Id Object::elementPointer(Segment& segment, Id array, Offset offset, bool toScalar) {
  Builder& b = memory_.builder();
  const auto clamped = [&](Id index, Id length) {
    const Id last = b.binary(spv::OpISub, length, b.word(1));
    if (b.scalarOf(index) && b.scalarOf(last)) return b.word(std::min(*b.scalarOf(index), *b.scalarOf(last)));
    const Id inside = b.glsl(GLSLstd450UMin, kUint, {index, last});
    if (kind == Thread) return inside;
    return b.select(b.convert(b.specConstant(metallib::spec::kClampsThreadgroupIndices, 1), false, kBool), inside,
                    index);
  };
  const Layout& unit = segment.unit;
  offset = offset.plus(-int64_t{segment.offset});
  spirv::Operands path{array, clamped(offset.quotient(b, unit.size), segment.length)};
  if (toScalar && unit.type.count > 1) {
    const Id lane = b.binary(spv::OpUDiv, offset.remainder(b, unit.size), b.word(unit.type.scalarBytes()));
    path.emplace_back(clamped(lane, b.word(unit.type.count)));
  }
  const spv::StorageClass storage = kind == Thread ? spv::StorageClassFunction : spv::StorageClassWorkgroup;
  return b.accessChain(storage, b.type(toScalar ? unit.type.scalar() : unit.type), path);
}

Id Object::loadArray(Segment& segment, Id array, Offset offset, Type type) {
  Builder& b = memory_.builder();
  const Type unit = segment.unit.type;
  const auto read = [&](Offset at, Type part) {
    return b.emit(spv::OpLoad, Effect::Read, part, {elementPointer(segment, array, at, part != unit)});
  };
  if (type.asInt() == unit) return b.bitcast(read(offset, unit), type);
  llvm::SmallVector<Id, 4> scalars;
  for (uint32_t lane = 0; lane < type.count; ++lane) {
    const Offset at = offset.plus(lane * type.scalarBytes());
    if (type.bits == unit.bits) {
      scalars.push_back(b.bitcast(read(at, unit.scalar()), type.scalar()));
    } else {
      // A segment of words starts wherever its member does, which need not be on a word of the object.
      const auto readWord = [&](Offset word) { return read(word.plus(segment.offset), unit.scalar()); };
      scalars.push_back(loadFromWords(b, at.plus(-int64_t{segment.offset}), type.scalar(), readWord));
    }
  }
  return b.compose(scalars);
}

void Object::storeArray(Segment& segment, Offset offset, Id value) {
  Builder& b = memory_.builder();
  const Type type = b.typeOf(value);
  const Type unit = segment.unit.type;
  const auto write = [&](Offset at, Id part) {
    const Id pointer = elementPointer(segment, arrayOf(segment), at, b.typeOf(part) != unit);
    if (kind == Thread) return b.storeLocal(segment.array, pointer, part);
    b.emit(spv::OpStore, Effect::Write, Id{}, {pointer, part});
  };
  if (type.asInt() == unit) return write(offset, b.bitcast(value, unit));
  for (uint32_t lane = 0; lane < type.count; ++lane) {
    const Offset at = offset.plus(lane * type.scalarBytes());
    const Id scalar = b.extract(value, lane);
    if (type.bits == 64) {
      const Id words = b.bitcast(scalar, kUint.withCount(2));
      write(at, b.extract(words, 0));
      write(at.plus(4), b.extract(words, 1));
    } else if (type.bits == unit.bits) {
      write(at, b.bitcast(scalar, unit.scalar()));
    } else {
      storeBits(segment, at, scalar);
    }
  }
}

// Writes a narrow scalar into a word. Other threads may be writing the rest of a threadgroup's word meanwhile.
void Object::storeBits(Segment& segment, Offset offset, Id value) {
  Builder& b = memory_.builder();
  const Type type = b.typeOf(value);
  const Id shift = b.binary(spv::OpIMul, offset.plus(-int64_t{segment.offset}).remainder(b, 4), b.word(8));
  const Id mask = b.binary(spv::OpShiftLeftLogical, b.word(UINT32_MAX >> (32 - type.bits)), shift);
  const Id others = b.op(spv::OpNot, kUint, {mask});
  const Id bits = b.binary(spv::OpShiftLeftLogical, b.convert(b.bitcast(value, type.asInt()), false, kUint), shift);
  const Id pointer = elementPointer(segment, arrayOf(segment), offset, true);
  if (kind == Thread) {
    const Id kept = b.binary(spv::OpBitwiseAnd, b.emit(spv::OpLoad, Effect::Read, kUint, {pointer}), others);
    return b.storeLocal(segment.array, pointer, b.binary(spv::OpBitwiseOr, kept, bits));
  }
  b.emit(spv::OpAtomicAnd, Effect::Write, kUint, {pointer, b.word(spv::ScopeWorkgroup), b.word(0), others});
  b.emit(spv::OpAtomicOr, Effect::Write, kUint, {pointer, b.word(spv::ScopeWorkgroup), b.word(0), bits});
}

Id Object::atomicPointer(uint32_t anchor, Offset offset) {
  Segment* segment = segmentAt(anchor, offset);
  if (!segment || kind == Thread) throw LoweringError("atomic operations need device or threadgroup memory");
  return elementPointer(*segment, arrayOf(*segment), offset, true);
}

uint32_t Object::usedSize(const std::vector<bool>& used) const {
  const auto isUsed = [&](const Segment& segment) { return segment.array && used[segment.array.word]; };
  return !dynamicSize_ && std::ranges::any_of(segments_, isUsed) ? layout_.size : 0;
}

}  // namespace gnomon::msl
