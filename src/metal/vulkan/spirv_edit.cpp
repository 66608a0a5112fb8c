#include "metal/vulkan/spirv_edit.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp>

#include "metal/vulkan/address_table.h"
#include "metal/vulkan/resource_table.h"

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

// Copies a module, with room to add instructions on the way.
class Rewriter {
 public:
  explicit Rewriter(Spirv& code) : code_(code), edited_(code.begin(), code.begin() + kHeaderWords) {}

  uint32_t newId() { return edited_[kIdBoundWord]++; }

  void append(uint32_t op, const std::vector<uint32_t>& operands) {
    edited_.push_back((operands.size() + 1) << spv::WordCountShift | op);
    edited_.append_range(operands);
  }

  uint32_t addType(uint32_t op, std::vector<uint32_t> operands) {
    operands.insert(operands.begin(), newId());
    append(op, operands);
    return operands[0];
  }

  uint32_t addValue(uint32_t op, uint32_t type, std::vector<uint32_t> operands) {
    operands.insert(operands.begin(), {type, newId()});
    append(op, operands);
    return operands[1];
  }

  // `edit` sees each instruction before it is copied. It may change it, and append what must precede it.
  template <class Edit>
  void run(const Edit& edit) {
    forEachInstruction(code_, [&](uint32_t op, Operands view) {
      std::vector<uint32_t> operands(view.begin(), view.end());
      edit(op, operands);
      append(op, operands);
    });
    code_ = std::move(edited_);
  }

 private:
  Spirv& code_;
  Spirv edited_;
};

// The types and constants that turn an AddressTable's address into the device's.
class AddressLookup {
 public:
  AddressLookup(Rewriter& rewriter, uint64_t table, uint32_t wordType, uint32_t boolType)
      : rewriter_(rewriter),
        word_(wordType),
        bool_(boolType != 0 ? boolType : rewriter.addType(spv::OpTypeBool, {})),
        wordPointer_(rewriter.addType(spv::OpTypePointer, {spv::StorageClassPhysicalStorageBuffer, word_})),
        starts_(constant(table + offsetof(AddressTable::Entry, start))),
        sizes_(constant(table + offsetof(AddressTable::Entry, size))),
        sink_(constant(table + AddressTable::kSinkOffset)) {}

  uint32_t constant(uint64_t value) {
    return rewriter_.addValue(spv::OpConstant, word_,
                              {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
  }

  // The result is valid in every lane. That matters beyond stray pointers: lavapipe runs short branches that no thread
  // takes, so it would load through the null in `p ? *p : 0`.
  uint32_t resolve(uint32_t address, uint32_t accessSize) {
    const uint32_t index = apply(spv::OpBitwiseAnd, apply(spv::OpShiftRightLogical, address, offsetBits_), indexMask_);
    const uint32_t entry = apply(spv::OpIMul, index, entrySize_);
    const uint32_t offset = apply(spv::OpBitwiseAnd, address, offsetMask_);
    const uint32_t inside =
        rewriter_.addValue(spv::OpULessThanEqual, bool_, {apply(spv::OpIAdd, offset, accessSize), load(sizes_, entry)});
    return rewriter_.addValue(spv::OpSelect, word_, {inside, apply(spv::OpIAdd, load(starts_, entry), offset), sink_});
  }

 private:
  uint32_t apply(spv::Op op, uint32_t left, uint32_t right) { return rewriter_.addValue(op, word_, {left, right}); }

  uint32_t load(uint32_t field, uint32_t entry) {
    const uint32_t pointer = rewriter_.addValue(spv::OpConvertUToPtr, wordPointer_, {apply(spv::OpIAdd, field, entry)});
    return rewriter_.addValue(spv::OpLoad, word_, {pointer, spv::MemoryAccessAlignedMask, sizeof(uint64_t)});
  }

  Rewriter& rewriter_;
  uint32_t word_, bool_, wordPointer_, starts_, sizes_, sink_;
  uint32_t offsetBits_ = constant(AddressTable::kOffsetBits);
  uint32_t offsetMask_ = constant((uint64_t{1} << AddressTable::kOffsetBits) - 1);
  uint32_t indexMask_ = constant(AddressTable::kEntries - 1);
  uint32_t entrySize_ = constant(sizeof(AddressTable::Entry));
};

bool isUnsigned(uint32_t op, const std::vector<uint32_t>& operands, uint32_t bits) {
  return op == spv::OpTypeInt && operands.at(1) == bits && operands.at(2) == 0;
}

// The types and constants that read a storage buffer's elements from a view of it with four words to a texel.
class TexelFetcher {
 public:
  // Notes a type that the module declares.
  void see(uint32_t op, const std::vector<uint32_t>& operands) {
    if (isUnsigned(op, operands, 32)) wordTypes_[1] = operands[0];
    if (op == spv::OpTypeInt && operands.at(1) >= 32) wordCounts_[operands[0]] = operands[1] / 32;
    if (op != spv::OpTypeVector) return;
    if (operands.at(1) == wordTypes_[1]) wordTypes_.at(operands.at(2)) = operands[0];
    const uint32_t count = wordCounts_[operands[1]] * operands.at(2);
    if (count <= kTexelWords) wordCounts_[operands[0]] = count;
  }

  // Call after the module's own types. Returns the type of a view's variable.
  uint32_t declare(Rewriter& rewriter) {
    if (wordTypes_[1] == 0) wordTypes_[1] = rewriter.addType(spv::OpTypeInt, {32, 0});
    for (uint32_t n = 0; n <= kTexelWords; ++n) {
      if (n > 1 && wordTypes_[n] == 0) wordTypes_[n] = rewriter.addType(spv::OpTypeVector, {wordTypes_[1], n});
      numbers_[n] = rewriter.addValue(spv::OpConstant, wordTypes_[1], {n});
    }
    image_ = rewriter.addType(spv::OpTypeImage, {wordTypes_[1], spv::DimBuffer, 0, 0, 0, 1, spv::ImageFormatUnknown});
    return rewriter.addType(spv::OpTypePointer, {spv::StorageClassUniformConstant, image_});
  }

  bool canFetch(uint32_t type) { return wordCounts_[type] != 0; }

  uint32_t fetch(Rewriter& rewriter, uint32_t type, uint32_t view, uint32_t index) {
    const auto apply = [&](spv::Op op, uint32_t left, uint32_t right) {
      return rewriter.addValue(op, wordTypes_[1], {left, right});
    };
    const uint32_t count = wordCounts_[type];
    const uint32_t stride = std::bit_ceil(count);
    const uint32_t perTexel = numbers_[kTexelWords / stride];
    const uint32_t texel =
        rewriter.addValue(spv::OpImageFetch, wordTypes_[kTexelWords],
                          {rewriter.addValue(spv::OpLoad, image_, {view}), apply(spv::OpUDiv, index, perTexel)});
    const uint32_t first = apply(spv::OpIMul, apply(spv::OpUMod, index, perTexel), numbers_[stride]);
    std::vector<uint32_t> words(count);
    for (uint32_t i = 0; i < count; ++i) {
      words[i] = apply(spv::OpVectorExtractDynamic, texel, apply(spv::OpIAdd, first, numbers_[i]));
    }
    const uint32_t bits =
        count == 1 ? words[0] : rewriter.addValue(spv::OpCompositeConstruct, wordTypes_[count], words);
    return type == wordTypes_[count] ? bits : rewriter.addValue(spv::OpBitcast, type, {bits});
  }

 private:
  static constexpr uint32_t kTexelWords = 4;

  std::map<uint32_t, uint32_t> wordCounts_;  // By integer type. Zero unless it is whole words, and fits a texel.
  std::array<uint32_t, kTexelWords + 1> wordTypes_{};  // By count.
  std::array<uint32_t, kTexelWords + 1> numbers_{};
  uint32_t image_ = 0;
};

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
  Rewriter rewriter(code);
  const uint32_t variable = rewriter.newId();
  uint32_t one = 0;
  uint32_t floatType = 0;
  uint32_t entryPoint = 0;
  uint32_t function = 0;
  bool decorated = false;

  rewriter.run([&](uint32_t op, std::vector<uint32_t>& operands) {
    if (op == spv::OpEntryPoint) {
      entryPoint = operands.at(1);
      operands.push_back(variable);
    }
    if (op == spv::OpTypeFloat && operands.at(1) == 32) floatType = operands[0];
    const bool isType = op >= spv::OpTypeVoid && op <= spv::OpTypeForwardPointer;
    if (isType && !std::exchange(decorated, true)) {
      rewriter.append(spv::OpDecorate, {variable, spv::DecorationBuiltIn, spv::BuiltInPointSize});
    }
    if (op == spv::OpFunction && std::exchange(function, operands.at(1)) == 0) {
      if (floatType == 0) floatType = rewriter.addType(spv::OpTypeFloat, {32});
      const uint32_t pointer = rewriter.addType(spv::OpTypePointer, {spv::StorageClassOutput, floatType});
      one = rewriter.addValue(spv::OpConstant, floatType, {std::bit_cast<uint32_t>(1.0F)});
      rewriter.append(spv::OpVariable, {pointer, variable, spv::StorageClassOutput});
    }
    if (op == spv::OpReturn && function == entryPoint) rewriter.append(spv::OpStore, {variable, one});
  });
}

void confineAddresses(Spirv& code, uint64_t table) {
  Rewriter rewriter(code);
  uint32_t wordType = 0;
  uint32_t boolType = 0;
  std::map<uint32_t, uint32_t> numberSizes;  // In bytes, by type.
  std::map<uint32_t, uint32_t> accessSizes;  // By pointer type: in bytes, and from the first function on as constants.
  std::optional<AddressLookup> lookup;

  rewriter.run([&](uint32_t op, std::vector<uint32_t>& operands) {
    if (isUnsigned(op, operands, 64)) wordType = operands[0];
    if (op == spv::OpTypeBool) boolType = operands.at(0);
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat) numberSizes[operands.at(0)] = operands.at(1) / 8;
    if (op == spv::OpTypeVector) numberSizes[operands.at(0)] = numberSizes[operands.at(1)] * operands.at(2);
    if (op == spv::OpTypePointer && operands.at(1) == spv::StorageClassPhysicalStorageBuffer) {
      accessSizes[operands[0]] = numberSizes[operands.at(2)];
    }
    if (op == spv::OpFunction && !lookup) {
      lookup.emplace(rewriter, table, wordType, boolType);
      for (auto& [pointer, size] : accessSizes) size = lookup->constant(size);
    }
    if (op == spv::OpConvertUToPtr && lookup)
      operands.at(2) = lookup->resolve(operands.at(2), accessSizes[operands[0]]);
  });
}

void hoistUniformLoads(Spirv& code) {
  std::set<uint32_t> fixed;  // Constants, uniform blocks, and the pointers made of those.
  Spirv before(code.begin(), code.begin() + kHeaderWords);
  Spirv hoisted;
  Spirv after;
  size_t labels = 0;
  forEachInstruction(code, [&](uint32_t op, Operands operands) {
    const auto isFixed = [&](uint32_t id) { return fixed.contains(id); };
    const bool hoists = (op == spv::OpAccessChain || op == spv::OpLoad) && operands.size() >= 3 &&
                        std::ranges::all_of(operands.subspan(2), isFixed);
    const bool isBlock = op == spv::OpVariable && operands.size() >= 3 && operands[2] == spv::StorageClassUniform;
    if (isBlock || (op == spv::OpConstant && operands.size() >= 2) || (hoists && op == spv::OpAccessChain)) {
      fixed.insert(operands[1]);
    }
    // The first block must begin with its variables.
    const bool leads = after.empty() && (labels == 0 || op == spv::OpVariable);
    labels += op == spv::OpLabel ? 1 : 0;
    Spirv& part = hoists ? hoisted : leads ? before : after;
    part.insert(part.end(), operands.data() - 1, operands.data() + operands.size());
  });
  code = std::move(before);
  for (const Spirv* part : {&hoisted, &after}) code.append_range(*part);
}

void loadThroughTexels(Spirv& code, const Renumbering& viewBindings) {
  Rewriter rewriter(code);
  std::map<uint32_t, uint32_t> views;  // By the buffer's binding.
  for (const auto [binding, view] : viewBindings) views[binding] = rewriter.newId();
  std::map<uint32_t, uint32_t> viewOf;                         // By variable.
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> elements;  // By pointer: the view, and the index.
  TexelFetcher fetcher;
  std::set<uint32_t> seen;

  rewriter.run([&](uint32_t& op, std::vector<uint32_t>& operands) {
    const bool isFirst = seen.insert(op).second;
    if (op == spv::OpCapability && isFirst) rewriter.append(op, {spv::CapabilitySampledBuffer});
    if (op == spv::OpEntryPoint) operands.append_range(std::views::values(views));
    if (op == spv::OpDecorate && isFirst) {
      for (const auto [binding, view] : views) {
        rewriter.append(op, {view, spv::DecorationDescriptorSet, 0});
        rewriter.append(op, {view, spv::DecorationBinding, viewBindings.at(binding)});
      }
    }
    if (isDecoration(op, operands, spv::DecorationBinding) && views.contains(operands[2])) {
      viewOf[operands[0]] = views[operands[2]];
    }
    if (op == spv::OpDecorate && operands.at(1) == spv::DecorationVolatile) viewOf.erase(operands[0]);
    fetcher.see(op, operands);
    if (op == spv::OpFunction && isFirst) {
      const uint32_t pointer = fetcher.declare(rewriter);
      for (const uint32_t view : std::views::values(views)) {
        rewriter.append(spv::OpVariable, {pointer, view, spv::StorageClassUniformConstant});
      }
    }
    if (op == spv::OpAccessChain && operands.size() == 5 && viewOf.contains(operands[2])) {
      elements[operands[1]] = {viewOf[operands[2]], operands[4]};
    }
    if (op == spv::OpLoad && elements.contains(operands.at(2)) && fetcher.canFetch(operands[0])) {
      const auto [view, index] = elements[operands[2]];
      operands = {operands[0], operands[1], fetcher.fetch(rewriter, operands[0], view, index)};
      op = spv::OpCopyObject;
    }
  });
}

void confineResourceIndices(Spirv& code) {
  Rewriter rewriter(code);
  uint32_t indexType = 0;
  std::map<uint32_t, uint32_t> bindings;  // By variable.
  std::map<uint32_t, uint32_t> masks;     // For each variable of the table, a constant.
  bool inFunctions = false;

  rewriter.run([&](uint32_t op, std::vector<uint32_t>& operands) {
    if (isUnsigned(op, operands, 32)) indexType = operands[0];
    if (isDecoration(op, operands, spv::DecorationBinding)) bindings[operands[0]] = operands[2];
    if (isDecoration(op, operands, spv::DecorationDescriptorSet) && operands[2] == 1) masks[operands[0]] = 0;
    if (op == spv::OpFunction && !std::exchange(inFunctions, true)) {
      for (auto& [variable, mask] : masks) {
        mask = rewriter.addValue(spv::OpConstant, indexType, {ResourceTable::sizeOf(bindings[variable]) - 1});
      }
    }
    if (op == spv::OpAccessChain && masks.contains(operands.at(2))) {
      operands.at(3) = rewriter.addValue(spv::OpBitwiseAnd, indexType, {operands.at(3), masks[operands[2]]});
    }
  });
}

}  // namespace gnomon::metal
