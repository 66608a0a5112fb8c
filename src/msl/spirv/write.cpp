// Turns a Module into SPIR-V words.
#include <cstring>
#include <set>
#include <string_view>

#include "msl/spirv/module.h"

namespace gnomon::msl::spirv {
namespace {

constexpr uint32_t kVersion = 0x00010500;

constexpr std::pair<spv::Capability, std::string_view> kExtensions[] = {
    {spv::CapabilityDemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation"},
    {spv::CapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
    {spv::CapabilityStencilExportEXT, "SPV_EXT_shader_stencil_export"},
    {spv::CapabilityFragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"},
    {spv::CapabilitySampleMaskPostDepthCoverage, "SPV_KHR_post_depth_coverage"},
};

Operands withText(Operands operands, std::string_view text) {
  std::vector<uint32_t> words(text.size() / 4 + 1);
  std::memcpy(words.data(), text.data(), text.size());
  operands.append(words.begin(), words.end());
  return operands;
}

class Writer {
 public:
  Writer(const Module& module, const std::vector<bool>& used) : module_(module), used_(used), bound_(module.bound) {}

  std::vector<uint32_t> run() {
    const Id main = newId();
    const Id voidType = newId();
    const Id signature = newId();
    words_ = {spv::MagicNumber, kVersion, 0, 0, 0};
    writePreamble(main);
    for (const Node& node : module_.decorations) {
      if (used_[node.operands[0].word]) put(node);
    }
    for (const Node& node : module_.declarations) put(node);
    put(spv::OpTypeVoid, {voidType});
    put(spv::OpTypeFunction, {signature, voidType});
    put(spv::OpFunction, {voidType, main, spv::FunctionControlMaskNone, signature});
    begin(newId());
    for (const Node& node : module_.locals) put(node);
    writeBlock(module_.body, {});
    if (label_) put(spv::OpReturn, {});
    put(spv::OpFunctionEnd, {});
    words_[3] = bound_;
    return std::move(words_);
  }

 private:
  struct Targets {
    Id onBreak;
    Id onContinue;
    Id of(const Node& jump) const { return jump.operands[0].word == kBreak ? onBreak : onContinue; }
  };

  Id newId() { return {bound_++}; }

  void put(spv::Op op, const Operands& operands, Id type = {}, Id result = {}) {
    const size_t start = words_.size();
    words_.push_back(op);
    if (type) words_.push_back(type.word);
    if (result) words_.push_back(result.word);
    for (const Operand& operand : operands) words_.push_back(operand.word);
    words_[start] |= (words_.size() - start) << spv::WordCountShift;
  }
  void put(const Node& node) { put(node.op, node.operands, node.type, node.result); }

  void writePreamble(Id main) {
    std::set<spv::Capability> capabilities{spv::CapabilityShader};
    for (const auto& [user, capability] : module_.capabilities) {
      if (used_[user.word]) capabilities.insert(capability);
    }
    for (const spv::Capability capability : capabilities) put(spv::OpCapability, {capability});
    for (const auto& [capability, name] : kExtensions) {
      if (capabilities.contains(capability)) put(spv::OpExtension, withText({}, name));
    }
    put(spv::OpExtInstImport, withText({module_.glsl}, "GLSL.std.450"));
    const bool hasAddresses = capabilities.contains(spv::CapabilityPhysicalStorageBufferAddresses);
    put(spv::OpMemoryModel, {hasAddresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical,
                             spv::MemoryModelGLSL450});

    Operands entry = withText({module_.model, main}, "main");
    for (const Node& node : module_.declarations) {
      if (node.op == spv::OpVariable) entry.emplace_back(node.result);
    }
    put(spv::OpEntryPoint, entry);
    for (const spv::ExecutionMode mode : std::set(module_.modes.begin(), module_.modes.end())) {
      put(spv::OpExecutionMode, {main, mode});
    }
    if (module_.model == spv::ExecutionModelGLCompute) {
      put(spv::OpExecutionMode, {main, spv::ExecutionModeLocalSize, 1U, 1U, 1U});  // WorkgroupSize overrides it.
    }
  }

  void begin(Id label) {
    put(spv::OpLabel, {label});
    label_ = label;
  }

  // Writes a block under a label and leaves for `next`. Returns the label that it leaves from.
  Id writeArm(Id label, const Block& block, Targets targets, Id next) {
    begin(label);
    writeBlock(block, targets);
    if (label_) put(spv::OpBranch, {next});
    return label_;
  }

  void writeBranch(const Node& node, Targets targets) {
    const Operand condition = node.operands[0];
    const Id merge = newId();
    // `if (!condition) break` takes the form that drivers recognise as a loop's test.
    const Block& otherwise = node.blocks[1];
    if (node.blocks[0].empty() && otherwise.size() == 1 && otherwise[0].op == spv::OpBranch) {
      put(spv::OpBranchConditional, {condition, merge, targets.of(otherwise[0])});
      return begin(merge);
    }
    const Id arms[] = {newId(), otherwise.empty() ? merge : newId()};
    put(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    put(spv::OpBranchConditional, {condition, arms[0], arms[1]});
    const Id header = label_;
    const Id first = writeArm(arms[0], node.blocks[0], targets, merge);
    const Id second = otherwise.empty() ? header : writeArm(arms[1], otherwise, targets, merge);
    armEnds_ = {first, second};
    begin(merge);
  }

  void writeLoop(const Node& node) {
    const Id header = newId();
    const Id body = newId();
    const Targets targets{newId(), newId()};
    put(spv::OpBranch, {header});
    begin(header);
    put(spv::OpLoopMerge, {targets.onBreak, targets.onContinue, node.operands[0]});
    put(spv::OpBranch, {body});
    writeArm(body, node.blocks[0], targets, targets.onContinue);
    begin(targets.onContinue);
    // The continuing code can only leave the loop at its very end, as a do-while loop's test does.
    const Block& continuing = node.blocks[1];
    const bool tests = !continuing.empty() && continuing.back().op == spv::OpSelectionMerge &&
                       continuing.back().blocks[1].size() == 1 && continuing.back().blocks[1][0].op == spv::OpBranch;
    writeBlock(continuing, targets, continuing.size() - tests);
    if (tests) {
      put(spv::OpBranchConditional, {continuing.back().operands[0], header, targets.onBreak});
    } else {
      put(spv::OpBranch, {header});
    }
    begin(targets.onBreak);
  }

  void writeSwitch(const Node& node, Targets targets) {
    std::vector<Id> labels(node.blocks.size() + 1);
    for (Id& label : labels) label = newId();
    targets.onBreak = labels.back();
    Operands operands = node.operands;
    for (size_t index = 1; index < operands.size(); index += 2) operands[index] = labels[operands[index].word];
    put(spv::OpSelectionMerge, {labels.back(), spv::SelectionControlMaskNone});
    put(spv::OpSwitch, operands);
    for (size_t index = 0; index < node.blocks.size(); ++index) {
      writeArm(labels[index], node.blocks[index], targets, labels[index + 1]);
    }
    begin(labels.back());
  }

  void writeBlock(const Block& block, Targets targets, size_t count = SIZE_MAX) {
    for (size_t index = 0; index < std::min(count, block.size()); ++index) {
      const Node& node = block[index];
      if (node.op == spv::OpSelectionMerge) {
        writeBranch(node, targets);
      } else if (node.op == spv::OpLoopMerge) {
        writeLoop(node);
      } else if (node.op == spv::OpSwitch) {
        writeSwitch(node, targets);
      } else if (node.op == spv::OpPhi) {
        put(node.op, {node.operands[0], armEnds_.first, node.operands[1], armEnds_.second}, node.type, node.result);
      } else if (node.op == spv::OpBranch) {
        put(node.op, {targets.of(node)});
        label_ = {};
      } else {
        put(node);
        if (node.op == spv::OpReturn || node.op == spv::OpUnreachable) label_ = {};
      }
    }
  }

  const Module& module_;
  const std::vector<bool>& used_;
  uint32_t bound_;
  std::vector<uint32_t> words_;
  Id label_;  // None after a jump.
  std::pair<Id, Id> armEnds_;
};

}  // namespace

std::vector<uint32_t> write(const Module& module, const std::vector<bool>& used) { return Writer(module, used).run(); }

}  // namespace gnomon::msl::spirv
