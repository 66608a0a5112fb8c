// Connects an entry point to Vulkan, by the conventions of metallib/library.h, and describes the result.
#pragma once

#include <deque>
#include <map>

#include "msl/lower/memory.h"
#include "msl/lower/resource.h"
#include "msl/lower/signature.h"

namespace gnomon::msl {

// Lasts for all the passes over one entry point.
class Interface {
 public:
  Interface(const Signature& signature, Memory& memory) : signature_(signature), memory_(memory) {}
  void beginPass();
  Memory& memory() { return memory_; }
  metallib::Stage stage() const { return signature_.stage; }

  void readInputs(llvm::ArrayRef<Handle> parameters);
  void writeOutput(const Port& port, const Handle& result, Id isEnabled);
  Id builtin(std::string_view attribute);
  Id readBuiltinAs(const BuiltinAttribute& builtin, Type type, uint32_t element = 0);
  Id interpolantVariable(uint64_t port) { return varyingVariable(signature_.inputs.at(port), spv::StorageClassInput); }

  Id functionConstant(const metallib::FunctionConstant& constant);
  Id isDefined(const metallib::FunctionConstant& constant);

  Handle constexprSampler(uint64_t packedState);
  Resource& heap(uint32_t binding);
  // Makes each thread's writes to buffers and textures visible to the others.
  void makeCoherent() { isCoherent_ = true; }

  metallib::Function finish();

 private:
  struct ConstantUse {
    metallib::FunctionConstant constant;
    std::vector<Id> words;
    bool isAlwaysUsed = false;
  };
  struct Pass {
    std::map<std::pair<spv::StorageClass, uint32_t>, Id> builtins;
    std::map<std::tuple<spv::StorageClass, uint32_t, uint32_t>, std::pair<Id, Type>> varyings;
    std::map<uint32_t, ConstantUse> constants;
    Id pushConstants;
    Id threadgroupSize;
    uint32_t clipDistancesRead = 0;
    uint32_t clipDistancesWritten = 0;
  };

  Builder& b() { return memory_.builder(); }
  ConstantUse& constantUse(const metallib::FunctionConstant& constant);
  Id pushed(size_t byteOffset, uint32_t count);
  Id builtinPointer(const BuiltinAttribute& builtin, spv::StorageClass storage, uint32_t element);
  Id readBuiltin(const BuiltinAttribute& builtin, uint32_t element = 0);
  Id varyingVariable(const Port& port, spv::StorageClass storage);
  Root& rootOf(const Port& port);
  Value read(const Port& port, const Layout& leaf, uint32_t element);
  Handle bufferPointer(const Port& port);
  void describeBindings(metallib::Function& function, const std::vector<bool>& used);

  const Signature& signature_;
  Memory& memory_;
  Pass pass_;
  bool isCoherent_ = false;
  std::map<uint64_t, Resource*> samplers_;
  std::map<uint32_t, Resource*> heaps_;
};

}  // namespace gnomon::msl
