#include "metal/vulkan/spirv_edit.h"

#include <bit>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp>

#include "metal/rules.h"

namespace gnomon::metal {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kIdBoundWord = 3;

using Operands = std::span<uint32_t>;

template <class Visitor>
void forEachInstruction(Spirv& code, const Visitor& visit) {
  for (size_t position = kHeaderWords; position < code.size();) {
    const size_t length = code[position] >> spv::WordCountShift;
    if (length == 0 || length > code.size() - position) fail(Rule::BadLibrary, "the function's code is damaged");
    visit(code[position] & spv::OpCodeMask, Operands(code).subspan(position + 1, length - 1));
    position += length;
  }
}

bool isDecoration(uint32_t op, Operands operands, spv::Decoration decoration) {
  return op == spv::OpDecorate && operands.size() == 3 && operands[1] == decoration;
}

void renumber(Spirv& code, spv::Decoration decoration, const std::set<uint32_t>& targets, const Renumbering& numbers) {
  forEachInstruction(code, [&](uint32_t op, Operands operands) {
    if (!isDecoration(op, operands, decoration) || !targets.contains(operands[0])) return;
    if (const auto found = numbers.find(operands[2]); found != numbers.end()) operands[2] = found->second;
  });
}

void append(Spirv& code, uint32_t op, const std::vector<uint32_t>& operands) {
  code.push_back((operands.size() + 1) << spv::WordCountShift | op);
  code.insert(code.end(), operands.begin(), operands.end());
}

}  // namespace

void renumberBindings(Spirv& code, const Renumbering& numbers) {
  std::set<uint32_t> variables;
  forEachInstruction(code, [&](uint32_t op, Operands operands) {
    if (isDecoration(op, operands, spv::DecorationDescriptorSet) && operands[2] == 0) variables.insert(operands[0]);
  });
  renumber(code, spv::DecorationBinding, variables, numbers);
}

void renumberInputLocations(Spirv& code, const Renumbering& numbers) {
  std::set<uint32_t> variables;
  forEachInstruction(code, [&](uint32_t op, Operands operands) {
    if (op == spv::OpVariable && operands.size() >= 3 && operands[2] == spv::StorageClassInput) {
      variables.insert(operands[1]);
    }
  });
  renumber(code, spv::DecorationLocation, variables, numbers);
}

void addPointSize(Spirv& code) {
  Spirv edited(code.begin(), code.begin() + kHeaderWords);
  const auto newId = [&] { return edited[kIdBoundWord]++; };
  const uint32_t variable = newId();
  const uint32_t one = newId();
  uint32_t floatType = 0;
  uint32_t entryPoint = 0;
  uint32_t function = 0;
  bool decorated = false;

  forEachInstruction(code, [&](uint32_t op, Operands view) {
    std::vector<uint32_t> operands(view.begin(), view.end());
    if (op == spv::OpEntryPoint) {
      entryPoint = operands.at(1);
      operands.push_back(variable);
    }
    if (op == spv::OpTypeFloat && operands.at(1) == 32) floatType = operands[0];
    const bool isType = op >= spv::OpTypeVoid && op <= spv::OpTypeForwardPointer;
    if (isType && !std::exchange(decorated, true)) {
      append(edited, spv::OpDecorate, {variable, spv::DecorationBuiltIn, spv::BuiltInPointSize});
    }
    if (op == spv::OpFunction && std::exchange(function, operands.at(1)) == 0) {
      if (floatType == 0) append(edited, spv::OpTypeFloat, {floatType = newId(), 32});
      const uint32_t pointer = newId();
      append(edited, spv::OpTypePointer, {pointer, spv::StorageClassOutput, floatType});
      append(edited, spv::OpConstant, {floatType, one, std::bit_cast<uint32_t>(1.0F)});
      append(edited, spv::OpVariable, {pointer, variable, spv::StorageClassOutput});
    }
    if (op == spv::OpReturn && function == entryPoint) append(edited, spv::OpStore, {variable, one});
    append(edited, op, operands);
  });
  code = std::move(edited);
}

// Adds to each address an element of a private array of zeros, chosen by the address's lowest bit.
void makeAddressesDiverge(Spirv& code) {
  Spirv edited(code.begin(), code.begin() + kHeaderWords);
  const auto newId = [&] { return edited[kIdBoundWord]++; };
  const auto value = [&](uint32_t op, uint32_t type, std::vector<uint32_t> operands) {
    operands.insert(operands.begin(), {type, newId()});
    append(edited, op, operands);
    return operands[1];
  };
  const uint32_t zeros = newId();
  const uint32_t elementPointer = newId();
  uint32_t addressType = 0;
  uint32_t one = 0;

  forEachInstruction(code, [&](uint32_t op, Operands view) {
    std::vector<uint32_t> operands(view.begin(), view.end());
    if (op == spv::OpEntryPoint) operands.push_back(zeros);
    if (op == spv::OpTypeInt && operands.at(1) == 64 && operands.at(2) == 0) addressType = operands[0];
    if (op == spv::OpFunction && one == 0) {
      one = value(spv::OpConstant, addressType, {1, 0});
      const uint32_t array = newId();
      const uint32_t arrayPointer = newId();
      append(edited, spv::OpTypeArray, {array, addressType, value(spv::OpConstant, addressType, {2, 0})});
      append(edited, spv::OpTypePointer, {arrayPointer, spv::StorageClassPrivate, array});
      append(edited, spv::OpTypePointer, {elementPointer, spv::StorageClassPrivate, addressType});
      append(edited, spv::OpVariable,
             {arrayPointer, zeros, spv::StorageClassPrivate, value(spv::OpConstantNull, array, {})});
    }
    if (op == spv::OpConvertUToPtr) {
      const uint32_t index = value(spv::OpBitwiseAnd, addressType, {operands.at(2), one});
      const uint32_t zero =
          value(spv::OpLoad, addressType, {value(spv::OpAccessChain, elementPointer, {zeros, index})});
      operands[2] = value(spv::OpIAdd, addressType, {operands[2], zero});
    }
    append(edited, op, operands);
  });
  code = std::move(edited);
}

}  // namespace gnomon::metal
