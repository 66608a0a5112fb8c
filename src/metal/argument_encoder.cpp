#include "metal/argument_encoder.h"

#include "metal/buffer.h"
#include "metal/formats.h"

namespace gnomon::metal {
namespace {

using metallib::ArgumentMember;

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

struct MemberShape {
  ArgumentMember::Kind kind;
  uint32_t alignment = sizeof(uint64_t);
  uint32_t columns = 1;
};

MemberShape shapeOf(MTL::DataType type) {
  if (type == MTL::DataTypePointer) return {ArgumentMember::Kind::Pointer};
  if (type == MTL::DataTypeTexture) return {ArgumentMember::Kind::Texture};
  if (type == MTL::DataTypeSampler) return {ArgumentMember::Kind::Sampler};
  if (const auto value = valueTypeOf(type)) return {ArgumentMember::Kind::Data, strideOf(*value)};
  // The nine matrices of a scalar run from 2x2 to 4x4.
  for (const auto& [first, scalar] :
       {std::pair(MTL::DataTypeFloat2x2, metallib::Scalar::Float), {MTL::DataTypeHalf2x2, metallib::Scalar::Half}}) {
    if (type - first >= 9) continue;
    const uint32_t place = type - first;
    return {ArgumentMember::Kind::Data, strideOf({scalar, static_cast<uint8_t>(2 + place % 3)}), 2 + place / 3};
  }
  fail(Rule::Unsupported, fmt::format("an argument of DataType {}", uint64_t{type}));
}

}  // namespace

metallib::Binding layOutArguments(const NS::Array& arguments) {
  constexpr uint64_t kMostMembers = 1 << 20;
  metallib::Binding binding{.name = "the argument buffer"};
  for (NS::UInteger i = 0; i < arguments.count(); ++i) {
    const auto& argument = *required(dynamic_cast<MTL::ArgumentDescriptor*>(arguments.object(i)), "an argument");
    const MemberShape shape = shapeOf(argument.dataType());
    requireAtMost("an argument's index", argument.index(), kMostMembers);
    requireAtMost("an argument's arrayLength", argument.arrayLength(), kMostMembers - binding.members.size());
    requireAtMost("an argument's constantBlockAlignment", argument.constantBlockAlignment(), 256);
    const uint32_t alignment = std::max<uint32_t>(shape.alignment, std::bit_ceil(argument.constantBlockAlignment()));
    binding.alignment = std::max(binding.alignment, alignment);
    binding.size = alignUp(binding.size, alignment);
    for (uint32_t element = 0; element < std::max<uint64_t>(argument.arrayLength(), 1); ++element) {
      binding.members.push_back({shape.kind, "", static_cast<uint32_t>(argument.index() + element), binding.size});
      binding.size += shape.alignment * shape.columns;
    }
  }
  binding.size = alignUp(binding.size, binding.alignment);
  return binding;
}

MTL::ArgumentEncoder* newArgumentEncoder(Context& context, metallib::Binding binding) {
  return new ArgumentEncoderImpl(context, std::move(binding));
}

}  // namespace gnomon::metal
