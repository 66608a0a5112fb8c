#include "msl/lower/memory.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "msl/lower/buffer.h"

namespace gnomon::msl {
namespace {

// The high word of a handle to a root is at least this. No device address comes near it.
constexpr uint32_t kFirstTag = 0xfff00000;

// A larger array is copied or cleared in a loop.
constexpr uint32_t kMaxUnrolledBytes = 1024;

Handle itself(const Handle& object) { return object; }
Object& objectOf(const Target& target) { return static_cast<Object&>(*target.root); }
Buffer& bufferOf(const Target& target) { return static_cast<Buffer&>(*target.root); }

bool isThreadOnly(const Handle& handle) { return handle.targets.size() == 1 && handle.mayBe(Root::Thread); }

}  // namespace

void Memory::beginPass(Builder& builder) {
  builder_ = &builder;
  for (Object* object : std::exchange(toMakeContiguous_, {})) object->makeContiguous();
  needsPass_ = exposedWereRead_ = false;
  tables_.clear();
  for (auto& [key, root] : roots_) root->beginPass();
}

Object& Memory::object(Key key, const Layout& layout, Root::Kind kind) {
  auto& object = root<Object>(key, *this, kind, layout);
  object.declare();
  return object;
}

uint32_t Memory::usedThreadgroupMemory(const std::vector<bool>& used) const {
  uint32_t bytes = 0;
  for (const auto& [key, root] : roots_) {
    if (root->kind == Root::Threadgroup) bytes += (static_cast<const Object&>(*root).usedSize(used) + 15) / 16 * 16;
  }
  return bytes;
}

Id Memory::table(Id type, Id contents) {
  Id& variable = tables_[contents.word];
  if (!variable) variable = builder_->variable(spv::StorageClassFunction, type, contents);
  return variable;
}

Id Memory::tagOf(const Root& root) { return builder_->word(root.kind == Root::Null ? 0 : kFirstTag + root.number); }

Id Memory::isBound(Id selector) {
  return builder_->compare(spv::OpUGreaterThanEqual, selector, builder_->word(kFirstTag));
}

Id Memory::encode(const Handle& swizzled) {
  Builder& b = *builder_;
  const Handle handle = withoutLanes(swizzled);
  if (handle.targets.empty()) return b.constant(kHandleBits, 0);
  Id address;
  if (handle.mayBe(Root::Address)) {
    address = b.bitcast(b.binary(spv::OpIAdd, handle.address, b.constant(kUlong, handle.offset.constant)), kHandleBits);
    if (handle.targets.size() == 1) return address;
  }
  const Id tag = handle.targets.size() == 1 ? tagOf(*handle.targets[0].root) : handle.selector;
  const Id bound = b.compose({handle.offset.bytes(b), tag});
  return address ? b.select(isBound(tag), bound, address) : bound;
}

Handle Memory::decode(Id bits, const Targets& targets, uint32_t alignment) {
  Builder& b = *builder_;
  Handle handle{.targets = targets, .selector = b.extract(bits, 1)};
  if (handle.mayBe(Root::Address)) alignment = 1;
  handle.offset = {Offset{b.extract(bits, 0), 1}.quotient(b, alignment), alignment};
  if (handle.mayBe(Root::Address)) handle.address = b.bitcast(bits, kUlong);
  return handle;
}

Handle Memory::fromAddress(Id address) {
  Handle handle = Handle::to(&address_);
  handle.address = address;
  return handle;
}

Id Memory::toInteger(const Handle& pointer) {
  if (addTargets(exposed_, reinterpret(pointer).targets) && exposedWereRead_) requestPass();
  return builder_->bitcast(encode(pointer), kUlong);
}

Handle Memory::fromInteger(Id integer) {
  exposedWereRead_ = true;
  return exposed_.size() == 1 ? fromAddress(integer) : decode(builder_->bitcast(integer, kHandleBits), exposed_);
}

bool Memory::addTargets(Targets& to, const Targets& added) {
  const size_t before = to.size();
  for (const Target& target : added) {
    const auto* same = std::ranges::find(to, target.root, &Target::root);
    if (same == to.end()) {
      to.push_back(target);
    } else if (same->anchor != target.anchor && !objectOf(target).isContiguous()) {
      // The object may be in the middle of an access, so it changes between passes.
      toMakeContiguous_.push_back(&objectOf(target));
      requestPass();
    }
  }
  return to.size() != before;
}

Id Memory::dispatch(const Handle& handle, llvm::function_ref<Id(const Target&)> code) {
  Targets targets = handle.targets;
  llvm::erase_if(targets, [](const Target& target) { return target.root->kind == Root::Null; });
  // An address has no tag to test, so it comes last.
  std::ranges::partition(targets, [](const Target& target) { return target.root->kind != Root::Address; });
  return targets.empty() ? Id{} : dispatch(handle.selector, targets, code);
}

Id Memory::dispatch(Id selector, llvm::ArrayRef<Target> targets, llvm::function_ref<Id(const Target&)> code) {
  if (targets.size() == 1) return code(targets[0]);
  return builder_->choose(
      builder_->compare(spv::OpIEqual, selector, tagOf(*targets[0].root)), [&] { return code(targets[0]); },
      [&] { return dispatch(selector, targets.drop_front(), code); });
}

Value Memory::choose(Id condition, llvm::function_ref<Value()> whenTrue, llvm::function_ref<Value()> whenFalse) {
  if (const auto known = builder_->scalarOf(condition)) return *known ? whenTrue() : whenFalse();
  llvm::SmallVector<Handle, 2> handles;
  const auto bitsOf = [&](const Value& value) {
    return value.id ? value.id : encode(handles.emplace_back(withoutLanes(value.handle)));
  };
  const Id bits = builder_->choose(condition, [&] { return bitsOf(whenTrue()); }, [&] { return bitsOf(whenFalse()); });
  if (handles.empty()) return bits;
  addTargets(handles[0].targets, handles[1].targets);
  Handle chosen = decode(bits, handles[0].targets, std::min(alignmentOf(handles[0]), alignmentOf(handles[1])));
  // A fixed offset keeps objects out of memory.
  const Offset a = handles[0].offset;
  const Offset b = handles[1].offset;
  if (!a.index && !b.index && a.constant == b.constant && !chosen.mayBe(Root::Address)) chosen.offset = a;
  return chosen;
}

Id Memory::isNull(const Handle& handle) {
  Builder& b = *builder_;
  const Id bits = encode(handle);
  const Id tag = b.extract(bits, 1);
  const Id either = handle.mayBe(Root::Address) ? b.binary(spv::OpBitwiseOr, b.extract(bits, 0), tag) : tag;
  return b.compare(spv::OpIEqual, either, b.word(0));
}

std::pair<Id, Id> Memory::positions(const Handle& a, const Handle& b) {
  const bool shareRoot = a.targets.size() == 1 && b.targets.size() == 1 && a.targets[0].root == b.targets[0].root;
  if (!shareRoot || a.mayBe(Root::Address))
    return {builder_->bitcast(encode(a), kUlong), builder_->bitcast(encode(b), kUlong)};
  return {withoutLanes(a).offset.bytes(*builder_), withoutLanes(b).offset.bytes(*builder_)};
}

Handle Memory::pick(const Handle& vector, Lanes lanes) {
  Builder& b = *builder_;
  if (const auto known = lanes.dynamic ? b.scalarOf(lanes.dynamic) : std::nullopt) {
    lanes = {lanes.vector, {static_cast<uint8_t>(std::min<uint64_t>(*known, lanes.vector->type.count - 1))}};
  } else if (lanes.dynamic) {
    lanes.dynamic = b.glsl(GLSLstd450UMin, kUint, {lanes.dynamic, b.word(lanes.vector->type.count - 1)});
  }
  if (const Lanes& outer = vector.lanes; outer.vector) {
    lanes.vector = outer.vector;
    for (uint8_t& lane : lanes.fixed) lane = outer.fixed[lane];
    if (lanes.dynamic) {
      spirv::Constant order{kUint.withCount(outer.fixed.size())};
      std::ranges::copy(outer.fixed, order.bits.begin());
      lanes.dynamic = b.op(spv::OpVectorExtractDynamic, kUint, {b.constant(order), lanes.dynamic});
    }
  }
  Handle picked = vector;
  picked.lanes = std::move(lanes);
  return picked;
}

Handle Memory::advance(const Handle& swizzled, Id count, bool isSigned, uint32_t stride) {
  Builder& b = *builder_;
  Handle pointer = withoutLanes(swizzled);
  const Id narrow = b.convert(count, isSigned, kUint);
  const auto known = b.scalarOf(narrow);
  if (!pointer.mayBe(Root::Address)) {
    pointer.offset = pointer.offset.plus(b, narrow, stride);
    return pointer;
  }
  // The constant part of the offset counts towards the address too, so this step must stay out of it.
  const Id bytes = b.binary(spv::OpIMul, b.convert(count, isSigned, kUlong), b.constant(kUlong, stride));
  pointer.address = b.binary(spv::OpIAdd, pointer.address, bytes);
  if (pointer.targets.size() > 1 && known != 0) {
    pointer.offset.index = b.binary(spv::OpIAdd, pointer.offset.index, b.convert(bytes, false, kUint));
  }
  return pointer;
}

Handle Memory::reinterpret(const Handle& pointer) {
  for (const Target& target : pointer.targets) {
    if (target.root->isObject()) objectOf(target).makeContiguous();
  }
  return withoutLanes(pointer);
}

// Turns a reference to one component into a plain pointer.
Handle Memory::withoutLanes(const Handle& handle) {
  if (!handle.lanes.vector) return handle;
  Handle plain = handle;
  plain.lanes = {};
  const uint32_t width = handle.lanes.vector->type.scalarBytes();
  return handle.lanes.dynamic ? advance(plain, handle.lanes.dynamic, false, width)
                              : plain.member(handle.lanes.fixed[0] * width);
}

Id Memory::loadLanes(const Handle& from) {
  Builder& b = *builder_;
  const Lanes& lanes = from.lanes;
  const Type type = lanes.vector->type;
  Handle vector = from;
  vector.lanes = {};
  if (isThreadOnly(from)) {
    const Id whole = load(vector, *lanes.vector).id;
    if (!lanes.dynamic) return b.shuffle(whole, lanes.fixed);
    return b.op(spv::OpVectorExtractDynamic, type.scalar(), {whole, lanes.dynamic});
  }
  // Elsewhere each component may cost a load of its own, so read no more than is asked for.
  const Layout scalar = Layout::number(type.scalar());
  if (lanes.dynamic) return load(withoutLanes(from), scalar).id;
  const uint32_t span = std::ranges::max(lanes.fixed) + 1;
  if (span <= lanes.fixed.size() && !from.mayBe(Root::Thread)) {
    return b.shuffle(load(vector, Layout::number(type.withCount(span), lanes.vector->isPacked)).id, lanes.fixed);
  }
  llvm::SmallVector<Id, 4> scalars;
  for (const uint8_t lane : lanes.fixed) scalars.push_back(load(vector.member(lane * scalar.size), scalar).id);
  return b.compose(scalars);
}

void Memory::storeLanes(const Handle& to, Id value) {
  Builder& b = *builder_;
  const Lanes& lanes = to.lanes;
  const Layout scalar = Layout::number(lanes.vector->type.scalar());
  Handle vector = to;
  vector.lanes = {};
  if (lanes.dynamic && isThreadOnly(to)) {
    const Id whole = load(vector, *lanes.vector).id;
    store(vector, *lanes.vector, b.op(spv::OpVectorInsertDynamic, lanes.vector->type, {whole, value, lanes.dynamic}));
  } else if (lanes.dynamic) {
    store(withoutLanes(to), scalar, value);
  }
  for (size_t index = 0; index < lanes.fixed.size(); ++index) {
    store(vector.member(lanes.fixed[index] * scalar.size), scalar, b.extract(value, index));
  }
}

Value Memory::zero(const Layout& leaf) {
  return leaf.isHandle() ? Value(Handle::to(&null_)) : Value(builder_->constant(leaf.type, 0));
}

Value Memory::load(const Handle& from, const Layout& leaf) {
  if (from.lanes.vector) return loadLanes(from);
  if (isThreadOnly(from)) return objectOf(from.targets[0]).load(from.targets[0].anchor, from.offset, leaf);
  Builder& b = *builder_;
  Targets targets;
  const Id bits = dispatch(from, [&](const Target& target) {
    if (target.root->isObject()) {
      const Value value = objectOf(target).load(target.anchor, from.offset, leaf);
      addTargets(targets, value.handle.targets);
      return leaf.isHandle() ? encode(value.handle) : value.id;
    }
    if (leaf.isHandle()) addTargets(targets, {{&address_}});
    if (target.root->kind == Root::Buffer) return bufferOf(target).load(b, from.offset, leaf);
    return loadFromAddress(b, from.address, from.offset.constant, leaf);
  });
  if (!bits) return zero(leaf);
  if (!leaf.isHandle()) return bits;
  return targets == Targets{{&address_}} ? fromAddress(b.bitcast(bits, kUlong)) : decode(bits, targets);
}

void Memory::store(const Handle& to, const Layout& leaf, const Value& value) {
  if (to.lanes.vector) return storeLanes(to, value.id);
  Builder& b = *builder_;
  dispatch(to, [&](const Target& target) {
    if (target.root->isObject()) {
      objectOf(target).store(target.anchor, to.offset, leaf, value);
      return Id{};
    }
    if (!std::ranges::all_of(value.handle.targets,
                             [](const Target& held) { return held.root->kind <= Root::Address; })) {
      throw LoweringError("only pointers, textures and samplers that came from a buffer can be stored in a buffer");
    }
    const Id bits = leaf.isHandle() ? encode(value.handle) : value.id;
    if (target.root->kind == Root::Buffer) {
      bufferOf(target).store(b, to.offset, leaf, bits);
    } else {
      storeToAddress(b, to.address, to.offset.constant, leaf, bits);
    }
    return Id{};
  });
}

void Memory::forEachLeaf(const Layout& layout, Locator whole, llvm::function_ref<void(Locator, const Layout&)> visit) {
  if (layout.isLeaf()) return visit(whole, layout);
  if (layout.size <= kMaxUnrolledBytes || layout.kind == Layout::Union || layout.holdsHandles()) {
    return layout.forEachLeaf([&](uint32_t offset, const Layout& leaf) {
      visit([&](const Handle& object) { return whole(object).member(offset); }, leaf);
    });
  }
  for (const Layout::Field& field : layout.fields) {
    forEachLeaf(*field.layout, [&](const Handle& object) { return whole(object).member(field.offset); }, visit);
  }
  if (layout.kind != Layout::Array) return;
  Builder& b = *builder_;
  const Id counter = b.variable(spv::StorageClassFunction, b.type(kUint));
  b.storeLocal(counter, counter, b.word(0));
  const auto body = [&] {
    const Id index = b.emit(spv::OpLoad, Effect::LocalRead, kUint, {counter});
    b.breakUnless(b.compare(spv::OpULessThan, index, b.word(layout.length)));
    forEachLeaf(
        *layout.element,
        [&](const Handle& object) { return advance(whole(object), index, false, layout.element->size); }, visit);
    b.storeLocal(counter, counter, b.binary(spv::OpIAdd, index, b.word(1)));
  };
  b.loop(spv::LoopControlMaskNone, body, [] {});
}

void Memory::copy(const Handle& to, const Handle& from, const Layout& layout) {
  forEachLeaf(layout, itself, [&](Locator part, const Layout& leaf) { store(part(to), leaf, load(part(from), leaf)); });
}

void Memory::fillWithZeros(const Handle& to, const Layout& layout) {
  forEachLeaf(layout, itself, [&](Locator part, const Layout& leaf) { store(part(to), leaf, zero(leaf)); });
}

Id Memory::atomic(spv::Op op, const Handle& swizzled, Type type, llvm::ArrayRef<Id> values) {
  Builder& b = *builder_;
  const Handle handle = withoutLanes(swizzled);
  if (type.bits == 64) b.require({}, spv::CapabilityInt64Atomics);
  const Id result = dispatch(handle, [&](const Target& target) {
    Id pointer;
    if (target.root->isObject()) {
      if (type != kUint) throw LoweringError("atomics in threadgroup memory must be 32-bit integers");
      pointer = objectOf(target).atomicPointer(target.anchor, handle.offset);
    } else if (target.root->kind == Root::Buffer) {
      pointer = bufferOf(target).atomicPointer(b, handle.offset, type);
    } else {
      pointer = addressPointer(b, handle.address, handle.offset.constant, type);
    }
    const Id relaxed = b.word(spv::MemorySemanticsMaskNone);
    spirv::Operands operands{pointer, b.word(target.root->isObject() ? spv::ScopeWorkgroup : spv::ScopeDevice),
                             relaxed};
    if (op == spv::OpAtomicCompareExchange) operands.emplace_back(relaxed);
    operands.append(values.begin(), values.end());
    return op == spv::OpAtomicStore ? b.emit(op, Effect::Write, Id{}, operands)
                                    : b.emit(op, Effect::Write, type, operands);
  });
  return result ? result : b.constant(type, 0);
}

}  // namespace gnomon::msl
