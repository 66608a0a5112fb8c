#pragma once

#include "metal/object.h"
#include "metal/vulkan/spirv_edit.h"

namespace gnomon::metal {

// Values for a module's specialisation constants, in the form that Vulkan takes.
class Specialisation {
 public:
  explicit Specialisation(const std::map<uint32_t, uint32_t>& values);
  Specialisation(const Specialisation&) = delete;

  const VkSpecializationInfo* info() const { return &info_; }
  void addTo(Hasher& hasher) const { hasher.addRange(entries_).addRange(words_); }

 private:
  std::vector<VkSpecializationMapEntry> entries_;
  std::vector<uint32_t> words_;
  VkSpecializationInfo info_{};
};

class FunctionImpl final : public OnDevice<MTL::Function> {
 public:
  FunctionImpl(Context& context, std::shared_ptr<const metallib::Function> code, const NS::String* name,
               const MTL::FunctionConstantValues* values);

  NS::String* name() const override { return name_.get(); }
  MTL::FunctionType functionType() const override;
  NS::Array* vertexAttributes() const override;
  NS::Dictionary* functionConstantsDictionary() const override;
  MTL::ArgumentEncoder* newArgumentEncoder(NS::UInteger bufferIndex) override;

  const metallib::Function& code() const { return *code_; }
  // Whether this function's constants leave an optional argument in.
  bool includes(const metallib::Condition& condition) const;
  std::map<uint32_t, uint32_t> constantWords() const { return metallib::specialisationWords(*code_, values_); }
  // An array of MTL::Binding.
  NS::Array* reflectBindings() const;

  void requireConstants() const;

 private:
  std::shared_ptr<const metallib::Function> code_;
  NS::SharedPtr<NS::String> name_;
  metallib::ConstantValues values_;
};

// Checks that the function is of this stage and has all its constants.
NS::SharedPtr<FunctionImpl> functionFor(metallib::Stage stage, const MTL::Function* function);

// A function's code as one pipeline needs it.
struct Module {
  Module() = default;
  Module(VkDevice device, const Spirv& code);
  OwnedShaderModule handle;
  uint64_t hash = 0;
};

}  // namespace gnomon::metal
