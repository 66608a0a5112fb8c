#include "metal/function.h"

#include <algorithm>

#include "metal/buffer.h"
#include "metal/formats.h"

namespace gnomon::metal {
namespace {

using metallib::ArgumentMember;
using Kind = metallib::Binding::Kind;

class ArgumentEncoderImpl final : public OnDevice<MTL::ArgumentEncoder> {
 public:
  ArgumentEncoderImpl(Context& context, metallib::Binding binding) : OnDevice(context), binding_(std::move(binding)) {}

  NS::UInteger encodedLength() const override { return binding_.size; }
  NS::UInteger alignment() const override { return binding_.alignment; }

  void setArgumentBuffer(const MTL::Buffer* buffer, NS::UInteger offset) override {
    target_.reset();
    if (!buffer) return;
    guard({"setArgumentBuffer", this}, [&] {
      implOf(buffer).requireRange("the argument buffer", offset, binding_.size);
      if (implOf(buffer).isPrivate()) fail(Rule::NoCpuAccess, describe("buffer", buffer));
      target_ = NS::detail::hold(buffer);
      offset_ = offset;
    });
  }

  void setBuffer(const MTL::Buffer* buffer, NS::UInteger offset, NS::UInteger index) override {
    write("setBuffer", ArgumentMember::Kind::Pointer, index, buffer ? buffer->gpuAddress() + offset : 0);
  }
  void setTexture(const MTL::Texture* texture, NS::UInteger index) override {
    write("setTexture", ArgumentMember::Kind::Texture, index, texture ? texture->gpuResourceID()._impl : 0);
  }
  void setSamplerState(const MTL::SamplerState* sampler, NS::UInteger index) override {
    write("setSamplerState", ArgumentMember::Kind::Sampler, index, sampler ? sampler->gpuResourceID()._impl : 0);
  }
  void* constantData(NS::UInteger index) override {
    return guard({"constantData", this}, [&] { return locate(ArgumentMember::Kind::Data, index); });
  }

 private:
  void* locate(ArgumentMember::Kind kind, uint64_t id) const {
    constexpr const char* kNouns[] = {"constant with id", "pointer with id", "texture with id", "sampler with id"};
    const auto member = std::ranges::find(binding_.members, id, &ArgumentMember::id);
    if (member == binding_.members.end() || member->kind != kind) {
      fail(Rule::NoSuchArgument, binding_.name, kNouns[static_cast<size_t>(kind)], id);
    }
    requireAtMost("the member's end", member->offset + uint64_t{kind == ArgumentMember::Kind::Data ? 0U : 8U},
                  binding_.size);
    return static_cast<std::byte*>(required(target_.get(), "the argument buffer")->contents()) + offset_ +
           member->offset;
  }

  void write(const char* call, ArgumentMember::Kind kind, uint64_t id, uint64_t value) const {
    guard({call, this}, [&] { std::memcpy(locate(kind, id), &value, sizeof value); });
  }

  metallib::Binding binding_;
  NS::SharedPtr<MTL::Buffer> target_;
  uint64_t offset_ = 0;
};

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

// Three-component vectors are spaced as four.
size_t strideOf(metallib::ValueType type) { return sizeOf(type.scalar) * (type.components == 3 ? 4 : type.components); }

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
    return new ArgumentEncoderImpl(context_, *binding);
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
