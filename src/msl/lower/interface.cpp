#include "msl/lower/interface.h"

#include <llvm/ADT/STLExtras.h>

#include <cstddef>

#include "msl/lower/buffer.h"

namespace gnomon::msl {
namespace {

using metallib::Binding;
using metallib::KernelPushConstants;
using metallib::Stage;
namespace spec = metallib::spec;

constexpr Type kUint3{Type::Int, 32, 3};

// Stages exchange only 32-bit numbers.
Type widened(const Layout& leaf) {
  const Type::Kind kind = leaf.type.kind == Type::Float ? Type::Float : leaf.isSigned ? Type::Signed : Type::Int;
  return {kind, 32, leaf.type.count};
}

uint32_t elementCount(const Layout& layout) { return layout.kind == Layout::Array ? layout.length : 1; }

bool isBuffer(const Port& port) { return port.binding.kind <= Binding::Kind::StorageBuffer; }

}  // namespace

void Interface::beginPass() {
  pass_ = {};
  spirv::Module& module = b().module();
  constexpr spv::ExecutionModel kModels[] = {spv::ExecutionModelVertex, spv::ExecutionModelFragment,
                                             spv::ExecutionModelGLCompute};
  module.model = kModels[static_cast<int>(stage())];
  module.modes = signature_.modes;
  if (llvm::is_contained(module.modes, spv::ExecutionModePostDepthCoverage)) {
    b().require({}, spv::CapabilitySampleMaskPostDepthCoverage);
  }
  for (const metallib::FunctionConstant& constant : signature_.conditionConstants) {
    ConstantUse& use = constantUse(constant);
    use.isAlwaysUsed = true;
    use.constant.required &= constant.required;
  }
  if (stage() != Stage::Kernel) return;
  spirv::Operands sizes;
  for (uint32_t axis = 0; axis < 3; ++axis) sizes.emplace_back(b().specConstant(spec::kThreadgroupWidth + axis, 1));
  const Id size = b().declareUnique(spv::OpSpecConstantComposite, b().type(kUint3), sizes);
  b().decorate(size, spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
  module.kept.push_back(size);
  b().inPrologue([&] { pass_.threadgroupSize = b().compose({{sizes[0].word}, {sizes[1].word}, {sizes[2].word}}); });
}

Id Interface::pushed(size_t byteOffset, uint32_t count) {
  if (!pass_.pushConstants) {
    const uint32_t size =
        stage() == Stage::Kernel ? sizeof(KernelPushConstants) : sizeof(metallib::RenderPushConstants);
    pass_.pushConstants = blockOfArray(b(), spv::StorageClassPushConstant, kUint, {size / 4});
  }
  llvm::SmallVector<Id, 4> words;
  for (uint32_t index = 0; index < count; ++index) {
    const spirv::Operands path{pass_.pushConstants, b().word(0), b().word(byteOffset / 4 + index)};
    const Id pointer = b().accessChain(spv::StorageClassPushConstant, b().type(kUint), path);
    words.push_back(b().emit(spv::OpLoad, Effect::LocalRead, kUint, {pointer}));
  }
  return b().compose(words);
}

Id Interface::builtinPointer(const BuiltinAttribute& builtin, spv::StorageClass storage, uint32_t element) {
  const bool isInput = storage == spv::StorageClassInput;
  uint32_t length = builtin.id == spv::BuiltInSampleMask;
  for (const Port& port : isInput ? signature_.inputs : signature_.outputs) {
    if (port.builtin == &builtin && builtin.id == spv::BuiltInClipDistance) length += elementCount(*port.layout);
  }
  const Id type = b().type(builtin.type);
  Id& variable = pass_.builtins[{storage, builtin.id}];
  if (!variable) {
    variable = b().variable(storage, length ? b().arrayType(type, b().word(length)) : type);
    b().decorate(variable, spv::DecorationBuiltIn, {builtin.id});
    b().require(variable, builtin.capability);
    if (isInput && stage() == Stage::Fragment && builtin.type.kind == Type::Int)
      b().decorate(variable, spv::DecorationFlat);
    // Reading the sample's index is what makes a fragment function run for each sample.
    if (builtin.id == spv::BuiltInSampleId) b().module().kept.push_back(variable);
    // Vulkan ties reading these two to the stages that could first write them.
    if (isInput && builtin.id == spv::BuiltInLayer) b().require(variable, spv::CapabilityGeometry);
    if (builtin.id == spv::BuiltInViewportIndex) b().require(variable, spv::CapabilityMultiViewport);
  }
  return length ? b().accessChain(storage, type, {variable, b().word(element)}) : variable;
}

Id Interface::readBuiltin(const BuiltinAttribute& builtin, uint32_t element) {
  Id raw;
  if (builtin.id != spv::BuiltInMax) {
    raw =
        b().emit(spv::OpLoad, Effect::Cheap, builtin.type, {builtinPointer(builtin, spv::StorageClassInput, element)});
  }
  const auto plus = [&](Id value, size_t offset) { return b().binary(spv::OpIAdd, value, pushed(offset, 3)); };
  const auto fullSize = [&] { return plus(pass_.threadgroupSize, offsetof(KernelPushConstants, missingThreads)); };
  const auto groupsIn = [&](Id size, Id width) {
    const Id area = b().binary(spv::OpIMul, b().extract(size, 0), b().extract(size, 1));
    const Id last = b().binary(spv::OpISub, b().binary(spv::OpIMul, area, b().extract(size, 2)), b().word(1));
    return b().binary(spv::OpIAdd, b().binary(spv::OpUDiv, last, width), b().word(1));
  };
  // clang-format off
  switch (builtin.rule) {
    case BuiltinAttribute::Zero: return b().constant(builtin.type, 0);
    case BuiltinAttribute::One: return b().convert(b().word(1), false, builtin.type);
    case BuiltinAttribute::Thread: return plus(raw, offsetof(KernelPushConstants, firstThread));
    case BuiltinAttribute::Threadgroup: return plus(raw, offsetof(KernelPushConstants, firstThreadgroup));
    case BuiltinAttribute::Threads: return plus(b().binary(spv::OpIMul, raw, pass_.threadgroupSize), offsetof(KernelPushConstants, otherThreads));
    case BuiltinAttribute::Threadgroups: return plus(raw, offsetof(KernelPushConstants, otherThreadgroups));
    case BuiltinAttribute::Size: return pass_.threadgroupSize;
    case BuiltinAttribute::FullSize: return fullSize();
    case BuiltinAttribute::FullSimdgroups: return groupsIn(fullSize(), raw);
    case BuiltinAttribute::QuadLane: return b().binary(spv::OpBitwiseAnd, raw, b().word(3));
    case BuiltinAttribute::QuadIndex: return b().binary(spv::OpShiftRightLogical, raw, b().word(2));
    case BuiltinAttribute::Quads: return groupsIn(pass_.threadgroupSize, b().word(4));
    case BuiltinAttribute::FullQuads: return groupsIn(fullSize(), b().word(4));
    default: return raw;
  }
  // clang-format on
}

Id Interface::readBuiltinAs(const BuiltinAttribute& builtin, Type type, uint32_t element) {
  const Id value = readBuiltin(builtin, element);
  return b().convert(b().shuffle(value, llvm::ArrayRef<uint8_t>({0, 1, 2, 3}).take_front(type.count)), false, type);
}

Id Interface::builtin(std::string_view attribute) {
  return readBuiltin(*findBuiltin(attribute, BuiltinAttribute::FragmentIn));
}

Id Interface::varyingVariable(const Port& port, spv::StorageClass storage) {
  auto& [variable, type] = pass_.varyings[{storage, port.varying.location, port.blendSource}];
  if (variable && type != widened(*port.layout)) {
    throw LoweringError("'" + port.varying.name + "' shares its index with a member of another type");
  }
  if (variable) return variable;
  type = widened(*port.layout);
  variable = b().variable(storage, b().type(type));
  b().decorate(variable, spv::DecorationLocation, {port.varying.location});
  if (port.blendSource) b().decorate(variable, spv::DecorationIndex, {port.blendSource});
  for (const spv::Decoration decoration : port.decorations) {
    b().decorate(variable, decoration);
    if (decoration == spv::DecorationSample) b().require(variable, spv::CapabilitySampleRateShading);
  }
  return variable;
}

Root& Interface::rootOf(const Port& port) {
  const Binding& binding = port.binding;
  if (isBuffer(port))
    return memory_.root<Buffer>({&port, 0}, binding.binding, binding.kind == Binding::Kind::UniformBuffer,
                                port.isVolatile);
  return memory_.root<Resource>({&port, 0}, 0, binding.binding, binding.arrayLength);
}

Handle Interface::bufferPointer(const Port& port) {
  Handle pointer = Handle::to(&rootOf(port));
  if (port.binding.kind == Binding::Kind::UniformBuffer) return pointer;
  const uint32_t index = port.binding.index;
  const size_t first = stage() == Stage::Fragment ? offsetof(metallib::RenderPushConstants, fragment) : 0;
  const Id byte =
      b().op(spv::OpBitFieldUExtract, kUint, {pushed(first + index, 1), b().word(index % 4 * 8), b().word(8)});
  const Id hasRemainders = b().convert(b().specConstant(spec::kUsesBufferRemainders, 0), false, kBool);
  const uint32_t step = std::min(port.binding.alignment, 16U);
  pointer.offset = {b().select(hasRemainders, Offset{byte, 1}.quotient(b(), step), b().word(0)), step};
  return pointer;
}

Value Interface::read(const Port& port, const Layout& leaf, uint32_t element) {
  if (port.kind == Port::Fixed) {
    if (port.builtin->id == spv::BuiltInClipDistance) element = pass_.clipDistancesRead++;
    return readBuiltinAs(*port.builtin, leaf.type, element);
  }
  if (port.kind == Port::Varying) {
    const Id value =
        b().emit(spv::OpLoad, Effect::LocalRead, widened(leaf), {varyingVariable(port, spv::StorageClassInput)});
    return b().convert(value, false, leaf.type);
  }
  if (port.kind == Port::ThreadgroupMemory) {
    Object& object = memory_.object({&port, 0}, *port.pointee, Root::Threadgroup);
    if (port.binding.isPointer)
      object.setDynamicSize(b().specConstant(spec::kFirstThreadgroupMemoryLength + port.binding.index, 16));
    return Handle::to(&object);
  }
  if (isBuffer(port)) return bufferPointer(port);
  Handle resource = Handle::to(&rootOf(port));
  resource.offset = resource.offset.plus(element);
  return resource;
}

void Interface::readInputs(llvm::ArrayRef<Handle> parameters) {
  static const Layout kWord = Layout::number(kUint);
  for (const Port& port : signature_.inputs) {
    const Handle to = parameters[port.parameter].member(port.offset);
    if (port.isInterpolant) {
      memory_.store(to, kWord, b().word(&port - signature_.inputs.data()));
      continue;
    }
    uint32_t element = 0;
    port.layout->forEachLeaf([&](uint32_t offset, const Layout& leaf) {
      memory_.store(to.member(offset), leaf, read(port, leaf, element++));
    });
  }
}

void Interface::writeOutput(const Port& port, const Handle& result, Id isEnabled) {
  port.layout->forEachLeaf([&](uint32_t offset, const Layout& leaf) {
    Id value = memory_.load(result.member(port.offset + offset), leaf).id;
    const auto store = [&](Id pointer) { b().emit(spv::OpStore, Effect::Write, Id{}, {pointer, value}); };
    if (port.kind == Port::Varying) {
      value = b().convert(value, leaf.isSigned, widened(leaf));
      b().branch(isEnabled, [&] { store(varyingVariable(port, spv::StorageClassOutput)); }, [] {});
      return;
    }
    // Vulkan has no optional outputs, so one that is switched off gets the value that has no effect.
    const BuiltinAttribute& builtin = *port.builtin;
    const auto neutral = [&] {
      if (builtin.id == spv::BuiltInFragDepth) return b().extract(this->builtin("position"), 2);
      if (builtin.id == spv::BuiltInPointSize) return b().convert(b().word(1), false, kFloat);
      return b().constant(builtin.type, builtin.id == spv::BuiltInSampleMask ? UINT32_MAX : 0);
    };
    value = b().choose(isEnabled, [&] { return b().convert(value, false, builtin.type); }, neutral);
    const uint32_t element = builtin.id == spv::BuiltInClipDistance ? pass_.clipDistancesWritten++ : 0;
    const Id pointer = builtinPointer(builtin, spv::StorageClassOutput, element);
    if (llvm::is_contained(port.decorations, spv::DecorationInvariant)) b().decorate(pointer, spv::DecorationInvariant);
    store(pointer);
  });
}

Interface::ConstantUse& Interface::constantUse(const metallib::FunctionConstant& constant) {
  return pass_.constants.try_emplace(constant.index, ConstantUse{constant}).first->second;
}

Id Interface::functionConstant(const metallib::FunctionConstant& constant) {
  uint32_t next = spec::functionConstant(constant.index) + 1;
  const auto word = [&] { return constantUse(constant).words.emplace_back(b().specConstant(next++, 0)); };
  const Type scalar = typeOf(constant.type.scalar);
  llvm::SmallVector<Id, 4> components;
  for (uint32_t lane = 0; lane < constant.type.components; ++lane) {
    const Id low = word();
    if (scalar.kind == Type::Bool) {
      components.push_back(b().convert(low, false, scalar));
    } else {
      components.push_back(b().bitcast(
          scalar.bits == 64 ? b().compose({low, word()}) : b().convert(low, false, scalar.asInt()), scalar));
    }
  }
  return b().compose(components);
}

Id Interface::isDefined(const metallib::FunctionConstant& constant) {
  ConstantUse& use = constantUse(constant);
  use.constant.required = false;
  return b().convert(use.words.emplace_back(b().specConstant(spec::functionConstant(constant.index), 0)), false, kBool);
}

Handle Interface::constexprSampler(uint64_t packedState) {
  Resource*& sampler = samplers_[packedState];
  if (!sampler) {
    const uint32_t number = samplers_.size() - 1;
    sampler = &memory_.root<Resource>({&samplers_, number}, 0, signature_.inputs.size() + number, 1);
    sampler->state = unpackSampler(packedState);
  }
  return Handle::to(sampler);
}

Resource& Interface::heap(uint32_t binding) {
  return *(heaps_[binding] = &memory_.root<Resource>({&heaps_, binding}, 1, binding, Resource::kUnbounded));
}

void Interface::describeBindings(metallib::Function& function, const std::vector<bool>& used) {
  for (const Port& port : signature_.inputs) {
    if (port.kind == Port::ThreadgroupMemory && port.binding.isPointer) {
      function.threadgroupMemoryIndices.push_back(port.binding.index);
    }
    if (port.kind != Port::Bound) continue;
    Binding& binding = function.bindings.emplace_back(port.binding);
    if (isBuffer(port)) {
      const auto& buffer = static_cast<const Buffer&>(rootOf(port));
      buffer.decorate(b(), isCoherent_ || port.isCoherent);
      binding.used = buffer.isUsed(used);
      binding.written = buffer.isWritten();
    } else {
      const auto& resource = static_cast<const Resource&>(rootOf(port));
      binding.used = resource.isUsed(used);
      binding.written = resource.isWritten;
      if (binding.written && (isCoherent_ || port.isCoherent)) resource.decorate(b(), spv::DecorationCoherent);
      if (port.layout->image.access == ImageType::Write) resource.decorate(b(), spv::DecorationNonReadable);
    }
  }
  for (const auto& [packed, sampler] : samplers_) {
    if (!sampler->isUsed(used)) continue;
    Binding& binding = function.bindings.emplace_back(
        Binding{.kind = Binding::Kind::ConstexprSampler, .binding = sampler->binding(), .sampler = *sampler->state});
    binding.sampler.normalizedCoordinates = true;  // The code divides pixel coordinates by the texture's size.
  }
  function.usesHeap = llvm::any_of(heaps_, [&](const auto& heap) { return heap.second->isUsed(used); });
}

metallib::Function Interface::finish() {
  spirv::Module& module = b().module();
  const std::vector<bool> used = spirv::prune(module);
  metallib::Function function{.name = signature_.name, .stage = stage()};
  describeBindings(function, used);
  for (const Port& port : signature_.inputs) {
    if (port.kind == Port::Varying) function.inputs.push_back(port.varying);
  }
  for (const Port& port : signature_.outputs) {
    if (port.kind == Port::Varying && port.blendSource == 0) function.outputs.push_back(port.varying);
  }
  for (const auto& [index, use] : pass_.constants) {
    if (use.isAlwaysUsed || llvm::any_of(use.words, [&](Id word) { return used[word.word]; })) {
      function.constants.push_back(use.constant);
    }
  }
  function.staticThreadgroupMemory = memory_.usedThreadgroupMemory(used);
  function.maxThreadsPerThreadgroup = signature_.maxThreadsPerThreadgroup;
  function.usesPushConstants = pass_.pushConstants && used[pass_.pushConstants.word];
  function.usesDeviceAddresses = llvm::any_of(module.capabilities, [&](const auto& entry) {
    return entry.second == spv::CapabilityPhysicalStorageBufferAddresses && used[entry.first.word];
  });
  function.writesPointSize = pass_.builtins.contains({spv::StorageClassOutput, spv::BuiltInPointSize});
  function.writesDepth = pass_.builtins.contains({spv::StorageClassOutput, spv::BuiltInFragDepth});
  function.spirv = spirv::write(module, used);
  return function;
}

}  // namespace gnomon::msl
