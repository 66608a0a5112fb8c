#include "metal/function.h"

#include <algorithm>

#include "metal/argument_encoder.h"
#include "metal/formats.h"

namespace gnomon::metal {
namespace {

using Kind = metallib::Binding::Kind;

metallib::ConstantValues valuesFor(const metallib::Function& function, const MTL::FunctionConstantValues& given) {
  metallib::ConstantValues values;
  for (const metallib::FunctionConstant& constant : function.constants) {
    const MTL::FunctionConstantValues::Entry* last = nullptr;
    for (const auto& entry : given.entries()) {
      if (entry.name.empty() ? entry.index == constant.index : entry.name == constant.name) last = &entry;
    }
    if (!last) continue;
    if (last->type != dataTypeOf(constant.type)) {
      fail(Rule::ConstantType, constant.name, nameOf(constant.type), nameOf(*valueTypeOf(last->type)));
    }
    std::ranges::copy(last->value, values[constant.index].begin());
  }
  return values;
}

}  // namespace

Specialisation::Specialisation(const std::map<uint32_t, uint32_t>& values) {
  for (const auto [id, word] : values) {
    entries_.push_back({id, static_cast<uint32_t>(words_.size() * sizeof word), sizeof word});
    words_.push_back(word);
  }
  info_ = {static_cast<uint32_t>(entries_.size()), entries_.data(), words_.size() * sizeof(uint32_t), words_.data()};
}

Module::Module(VkDevice device, const Spirv& code) : hash(Hasher().addRange(code).value()) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      code.size() * sizeof(uint32_t), code.data()};
  GNOMON_VK(vkCreateShaderModule, device, &info, nullptr, handle.receive(device));
}

FunctionImpl::FunctionImpl(Context& context, std::shared_ptr<const metallib::Function> code, const NS::String* name,
                           const MTL::FunctionConstantValues* values)
    : OnDevice(context), code_(std::move(code)), name_(NS::detail::hold(name)) {
  if (!values) return;
  values_ = valuesFor(*code_, *values);
  requireConstants();
}

void FunctionImpl::requireConstants() const {
  for (const metallib::FunctionConstant& constant : code_->constants) {
    if (constant.required && !values_.contains(constant.index)) {
      fail(Rule::ConstantUnset, code_->name, constant.name, constant.index);
    }
  }
}

bool FunctionImpl::includes(const metallib::Condition& condition) const {
  try {
    return metallib::holds(condition, values_);
  } catch (const metallib::FormatError& error) {
    fail(Rule::BadLibrary, error.what());
  }
}

MTL::FunctionType FunctionImpl::functionType() const {
  return static_cast<MTL::FunctionType>(MTL::FunctionTypeVertex + static_cast<size_t>(code_->stage));
}

NS::Array* FunctionImpl::vertexAttributes() const {
  if (code_->stage != metallib::Stage::Vertex) return nullptr;
  std::vector<const NS::Object*> attributes;
  for (const metallib::Varying& input : code_->inputs) {
    MTL::VertexAttribute* attribute = MTL::VertexAttribute::alloc()->autorelease();
    attribute->setName(toString(input.name));
    attribute->setAttributeIndex(input.location);
    attribute->setAttributeType(dataTypeOf(input.type));
    attribute->setActive(guard({"vertexAttributes", this}, [&] { return includes(input.condition); }));
    attributes.push_back(attribute);
  }
  return toArray(attributes);
}

NS::Dictionary* FunctionImpl::functionConstantsDictionary() const {
  std::vector<const NS::Object*> names;
  std::vector<const NS::Object*> constants;
  for (const metallib::FunctionConstant& declared : code_->constants) {
    MTL::FunctionConstant* constant = MTL::FunctionConstant::alloc()->autorelease();
    constant->setName(toString(declared.name));
    constant->setType(dataTypeOf(declared.type));
    constant->setIndex(declared.index);
    constant->setRequired(declared.required);
    names.push_back(constant->name());
    constants.push_back(constant);
  }
  return NS::Dictionary::dictionary(constants.data(), names.data(), names.size());
}

NS::Array* FunctionImpl::reflectBindings() const {
  std::vector<const NS::Object*> bindings;
  for (const metallib::Binding& declared : code_->bindings) {
    if (declared.kind == Kind::ConstexprSampler || !includes(declared.condition)) continue;
    MTL::Binding* binding = nullptr;
    if (declared.kind <= Kind::StorageBuffer) {
      MTL::BufferBinding* buffer = MTL::BufferBinding::alloc();
      buffer->setBufferAlignment(declared.alignment);
      buffer->setBufferDataSize(declared.size);
      binding = buffer;
    } else {
      binding = MTL::Binding::alloc();
      binding->setType(declared.kind == Kind::Sampler ? MTL::BindingTypeSampler : MTL::BindingTypeTexture);
    }
    binding->setName(toString(declared.name));
    binding->setIndex(declared.index);
    binding->setUsed(declared.used);
    binding->setAccess(declared.written ? MTL::BindingAccessReadWrite : MTL::BindingAccessReadOnly);
    bindings.push_back(binding->autorelease());
  }
  return toArray(bindings);
}

MTL::ArgumentEncoder* FunctionImpl::newArgumentEncoder(NS::UInteger bufferIndex) {
  return guard({"newArgumentEncoder", this}, [&] {
    const auto binding = std::ranges::find_if(code_->bindings, [&](const metallib::Binding& one) {
      return one.kind <= Kind::StorageBuffer && one.index == bufferIndex && includes(one.condition);
    });
    if (binding == code_->bindings.end()) fail(Rule::NoSuchArgument, code_->name, "buffer", bufferIndex);
    return metal::newArgumentEncoder(context_, *binding);
  });
}

NS::SharedPtr<FunctionImpl> functionFor(metallib::Stage stage, const MTL::Function* function) {
  const char* noun = std::array{"vertex", "fragment", "kernel"}[static_cast<size_t>(stage)];
  if (!function) fail(Rule::NullArgument, fmt::format("the {} function", noun));
  const auto* impl = static_cast<const FunctionImpl*>(function);
  if (impl->code().stage != stage) fail(Rule::WrongStage, impl->code().name, noun);
  impl->requireConstants();
  return NS::detail::hold(impl);
}

}  // namespace gnomon::metal

namespace MTL {

using namespace gnomon::metal;

void FunctionConstantValues::setConstantValues(const void* values, DataType type, NS::Range range) {
  guard({"setConstantValue"}, [&] {
    const auto valueType = valueTypeOf(type);
    if (!valueType) fail(Rule::BadEnumeration, uint64_t{type}, "DataType that a function constant can have");
    const auto* bytes = static_cast<const std::byte*>(required(values, "the value"));
    for (NS::UInteger i = 0; i < range.length; ++i) {
      Entry& entry = entries_.emplace_back(Entry{.index = range.location + i, .type = type});
      std::memcpy(entry.value, bytes + i * strideOf(*valueType), sizeOf(valueType->scalar) * valueType->components);
    }
  });
}

void FunctionConstantValues::setConstantValue(const void* value, DataType type, NS::UInteger index) {
  setConstantValues(value, type, {index, 1});
}

void FunctionConstantValues::setConstantValue(const void* value, DataType type, const NS::String* name) {
  const size_t count = entries_.size();
  setConstantValue(value, type, NS::UIntegerMax);
  if (name && entries_.size() > count) entries_.back().name = name->utf8String();
}

}  // namespace MTL
