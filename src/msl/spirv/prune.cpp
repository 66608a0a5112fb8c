// Dead code removal, and the flattening of cheap branches.
#include <algorithm>
#include <iterator>
#include <utility>

#include "msl/spirv/module.h"

namespace gnomon::msl::spirv {
namespace {

// Marks everything that a side effect depends on, through operands, local variables and control flow.
class Liveness {
 public:
  explicit Liveness(const Module& module) : definitions_(module.bound, kNone), used_(module.bound) {
    for (const Block* block : {&module.declarations, &module.locals, &module.body}) index(*block, {});
    for (const Id id : module.kept) use(id.word);
    while (!pending_.empty()) {
      const uint32_t next = pending_.back();
      pending_.pop_back();
      visit(next);
    }
  }

  // Must see the blocks in the order in which the constructor did.
  void sweep(Block& block) {
    for (Node& node : block) {
      const bool isLive = entries_[swept_++].isLive;
      for (Block& inner : node.blocks) sweep(inner);
      if (!isLive) node.op = spv::OpNop;
    }
    std::erase_if(block, [](const Node& node) { return node.op == spv::OpNop; });
  }

  std::vector<bool> takeUsed() { return std::move(used_); }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Entry {
    const Node* node;
    uint32_t parent;
    bool isLive = false;
    llvm::SmallVector<uint32_t, 2> needs;  // A variable's stores, a construct's jumps, or a phi's branch.
  };
  struct Scope {
    uint32_t parent = kNone;
    uint32_t breakTarget = kNone;
    uint32_t loop = kNone;
  };

  void index(const Block& block, Scope scope) {
    uint32_t previous = kNone;
    for (const Node& node : block) {
      const auto self = static_cast<uint32_t>(entries_.size());
      entries_.push_back({&node, scope.parent});
      if (node.result) definitions_[node.result.word] = self;
      if (node.effect == Effect::Write) pending_.push_back(self);
      if (node.effect == Effect::LocalWrite) entries_[definitions_[node.variable.word]].needs.push_back(self);
      if (node.op == spv::OpPhi) entries_[self].needs.push_back(previous);
      if (node.op == spv::OpUnreachable) entries_[previous].needs.push_back(self);
      if (node.op == spv::OpBranch) {
        entries_[node.operands[0].word == kBreak ? scope.breakTarget : scope.loop].needs.push_back(self);
      }
      const bool isLoop = node.op == spv::OpLoopMerge;
      const Scope inner{self, isLoop || node.op == spv::OpSwitch ? self : scope.breakTarget,
                        isLoop ? self : scope.loop};
      for (const Block& child : node.blocks) index(child, inner);
      previous = self;
    }
  }

  void use(uint32_t id) {
    used_[id] = true;
    if (definitions_[id] != kNone && !entries_[definitions_[id]].isLive) pending_.push_back(definitions_[id]);
  }

  void visit(uint32_t index) {
    Entry& entry = entries_[index];
    if (std::exchange(entry.isLive, true)) return;
    if (entry.parent != kNone) pending_.push_back(entry.parent);
    pending_.append_range(entry.needs);
    use(entry.node->result.word);
    use(entry.node->type.word);
    for (const Operand& operand : entry.node->operands) {
      if (operand.isId) use(operand.word);
    }
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> definitions_;
  std::vector<uint32_t> pending_;
  std::vector<bool> used_;
  size_t swept_ = 0;
};

// Running both arms beats branching while they hold about this many instructions.
constexpr size_t kMaxSpeculated = 24;

bool canSpeculate(const Node& branch) {
  size_t cost = 0;
  for (const Block& arm : branch.blocks) {
    for (const Node& node : arm) {
      if (node.effect != Effect::Cheap && node.effect != Effect::LocalRead) return false;
      cost += node.op != spv::OpCompositeExtract && node.op != spv::OpCompositeConstruct &&
              node.op != spv::OpAccessChain && node.op != spv::OpBitcast;
    }
  }
  return cost <= kMaxSpeculated;
}

void flatten(Block& block) {
  Block result;
  result.reserve(block.size());
  for (Node& node : block) {
    for (Block& inner : node.blocks) flatten(inner);
    if (node.op == spv::OpPhi && canSpeculate(result.back())) {
      Node branch = std::move(result.back());
      result.pop_back();
      for (Block& arm : branch.blocks) std::ranges::move(arm, std::back_inserter(result));
      node.op = spv::OpSelect;
      node.operands.insert(node.operands.begin(), branch.operands[0]);
    }
    result.push_back(std::move(node));
  }
  block = std::move(result);
}

}  // namespace

std::vector<bool> prune(Module& module) {
  std::ranges::move(module.body, std::back_inserter(module.prologue));
  module.body = std::exchange(module.prologue, {});
  Liveness liveness(module);
  for (Block* block : {&module.declarations, &module.locals, &module.body}) liveness.sweep(*block);
  flatten(module.body);
  std::vector<bool> used = liveness.takeUsed();
  used[0] = true;
  return used;
}

}  // namespace gnomon::msl::spirv
