// A SPIR-V module with one function, whose code is kept as a tree of structured constructs until it is written.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

namespace gnomon::msl::spirv {

struct Id {
  uint32_t word = 0;
  explicit operator bool() const { return word != 0; }
  bool operator==(const Id&) const = default;
};

struct Operand {
  Operand(Id id) : word(id.word), isId(true) {}
  Operand(uint32_t literal) : word(literal) {}
  uint32_t word;
  bool isId = false;
};
using Operands = llvm::SmallVector<Operand, 4>;

// What may be done with an instruction, from the most freedom to the least.
enum class Effect : uint8_t {
  Cheap,       // Shared with an equal instruction, run speculatively, removed when unused.
  Costly,      // Shared and removed.
  LocalRead,   // Run speculatively and removed.
  Read,        // Removed.
  LocalWrite,  // Removed when nothing reads Node::variable.
  Write,
  Control
};

enum Jump : uint32_t { kBreak, kContinue };

struct Node;
using Block = std::vector<Node>;

// An instruction, or one of these constructs:
// - OpSelectionMerge: the operand is the condition, and the blocks are the two arms. An OpPhi of the arms may follow.
// - OpLoopMerge: the operand is the loop control, and the blocks are the body and the continuing code.
// - OpSwitch: the operands are the selector, the default block's index, then each case's value and block index.
//   A block falls through to the next.
// - OpBranch: the operand is a Jump.
struct Node {
  spv::Op op = spv::OpNop;
  Effect effect = Effect::Cheap;
  Id type;
  Id result;
  Id variable;
  Operands operands;
  std::vector<Block> blocks;
};

struct Module {
  spv::ExecutionModel model = spv::ExecutionModelGLCompute;
  std::vector<spv::ExecutionMode> modes;
  Id glsl{1};
  uint32_t bound = 2;
  Block declarations;
  Block decorations;  // The first operand is the target.
  Block locals;
  Block prologue;  // Runs before the body. prune() joins the two.
  Block body;
  std::vector<std::pair<Id, spv::Capability>> capabilities;  // Declared if the id is used, or if it is none.
  std::vector<Id> kept;                                      // Declared although the code may not use them.
};

// Removes unused code and turns cheap branches into selects. Returns whether each id is still used.
std::vector<bool> prune(Module& module);

std::vector<uint32_t> write(const Module& module, const std::vector<bool>& used);

}  // namespace gnomon::msl::spirv
