// Statements, as structured control flow.
#include "msl/ast/lowering.h"

namespace gnomon::msl {

using namespace clang;

namespace {

bool alwaysReturns(const Stmt* statement) {
  if (!statement) return false;
  if (const auto* block = dyn_cast<CompoundStmt>(statement)) return llvm::any_of(block->body(), alwaysReturns);
  if (const auto* choice = dyn_cast<IfStmt>(statement))
    return alwaysReturns(choice->getThen()) && alwaysReturns(choice->getElse());
  return isa<ReturnStmt>(statement);
}

bool holdsJump(const Stmt* statement) {
  if (!statement || isa<Expr>(statement)) return false;
  return isa<BreakStmt, ContinueStmt>(statement) || llvm::any_of(statement->children(), holdsJump);
}

struct LoopParts {
  llvm::SmallVector<const Stmt*, 4> before;
  const Stmt* testedVariable = nullptr;
  const Expr* test = nullptr;
  llvm::SmallVector<const Stmt*, 2> body;
  const Expr* step = nullptr;
  const Expr* lateTest = nullptr;
};

LoopParts partsOf(const Stmt* statement) {
  if (const auto* loop = dyn_cast<ForStmt>(statement)) {
    return {
        {loop->getInit()}, loop->getConditionVariableDeclStmt(), loop->getCond(), {loop->getBody()}, loop->getInc()};
  }
  if (const auto* loop = dyn_cast<WhileStmt>(statement))
    return {{}, loop->getConditionVariableDeclStmt(), loop->getCond(), {loop->getBody()}};
  if (const auto* loop = dyn_cast<DoStmt>(statement)) return {.body = {loop->getBody()}, .lateTest = loop->getCond()};
  const auto* loop = cast<CXXForRangeStmt>(statement);
  return {{loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()},
          nullptr,
          loop->getCond(),
          {loop->getLoopVarStmt(), loop->getBody()},
          loop->getInc()};
}

// A switch's statements, cut at its labels.
struct Cases {
  std::vector<llvm::SmallVector<const Stmt*>> blocks;
  std::vector<std::pair<const SwitchCase*, uint32_t>> labels;

  void add(const Stmt* statement) {
    if (isa<SwitchCase>(statement)) blocks.emplace_back();
    while (const auto* label = dyn_cast<SwitchCase>(statement)) {
      labels.emplace_back(label, blocks.size() - 1);
      statement = label->getSubStmt();
    }
    if (!blocks.empty()) blocks.back().push_back(statement);
  }
};

}  // namespace

Lowering::Flow Lowering::statement(const Stmt* statement, uint32_t loopControl) {
  if (!statement || isa<NullStmt>(statement)) return Flow::Continues;
  locate(statement->getBeginLoc());
  if (const auto* expression = dyn_cast<Expr>(statement)) {
    discard(expression);
    destroyTemporaries();
    return Flow::Continues;
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* decl : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->hasLocalStorage()) declare(*variable);
      destroyTemporaries();
    }
    return Flow::Continues;
  }
  if (const auto* block = dyn_cast<CompoundStmt>(statement)) return scope({block->body_begin(), block->body_end()});
  if (isa<IfStmt>(statement)) return scope(statement);
  if (const auto* exit = dyn_cast<ReturnStmt>(statement)) return lowerReturn(exit);
  if (isa<BreakStmt, ContinueStmt>(statement)) return lowerJump(isa<ContinueStmt>(statement));
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) return lowerLoop(statement, loopControl);
  if (const auto* choice = dyn_cast<SwitchStmt>(statement)) return lowerSwitch(choice);
  if (const auto* label = dyn_cast<LabelStmt>(statement)) return this->statement(label->getSubStmt());
  if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) {
    const auto count = unrollCountOf(context(), attributed->getAttrs());
    return this->statement(attributed->getSubStmt(), !count        ? 0
                                                     : *count == 1 ? spv::LoopControlDontUnrollMask
                                                                   : spv::LoopControlUnrollMask);
  }
  throw LoweringError(isa<SwitchCase>(statement) ? "Gnomon does not support a case label inside another statement"
                                                 : "this kind of statement is not supported in Metal");
}

Lowering::Flow Lowering::scope(Statements statements) { return sequence(statements, frame_->toDestroy.size()); }

// Lowers the statements, and then ends the lives of all but the given number of locals.
Lowering::Flow Lowering::sequence(Statements statements, size_t localCount) {
  Flow flow = Flow::Continues;
  const auto rest = [&](Flow before) {
    const auto remaining = frame_->toDestroy;  // Another arm may need them too.
    if (before == Flow::Ends || (statements.empty() && remaining.size() == localCount)) return before;
    const auto run = [&] { return sequence(statements, localCount); };
    const Flow after = before == Flow::Continues ? run() : branch(hasReturned(), [] { return Flow::Ends; }, run);
    frame_->toDestroy = remaining;
    return after;
  };
  while (!statements.empty() && flow == Flow::Continues) {
    const Stmt* next = std::exchange(statements, statements.drop_front()).front();
    const auto* choice = dyn_cast_or_null<IfStmt>(next);
    // What follows `if (...) return` is that statement's other arm, which spares a flag and a second branch.
    if (choice && frame_->breakables.empty() &&
        (alwaysReturns(choice->getThen()) || alwaysReturns(choice->getElse()))) {
      flow = lowerIf(choice, rest);
      frame_->toDestroy.truncate(localCount);
      return flow;
    }
    flow = choice ? lowerIf(choice, [](Flow arm) { return arm; }) : statement(next);
  }
  flow == Flow::Continues ? destroyLocals(localCount) : void(flow = rest(flow));
  frame_->toDestroy.truncate(localCount);
  return flow;
}

Lowering::Flow Lowering::branch(Id condition, llvm::function_ref<Flow()> whenTrue,
                                llvm::function_ref<Flow()> whenFalse) {
  if (const auto known = b().scalarOf(condition)) return *known ? whenTrue() : whenFalse();
  Flow first{};
  Flow second{};
  b().branch(condition, [&] { first = whenTrue(); }, [&] { second = whenFalse(); });
  if (first == second) return first;
  return frame_->breakables.empty() ? Flow::MayHaveReturned : Flow::Continues;
}

Lowering::Flow Lowering::lowerIf(const IfStmt* choice, llvm::function_ref<Flow(Flow)> rest) {
  const size_t localCount = frame_->toDestroy.size();
  statement(choice->getInit());
  statement(choice->getConditionVariableDeclStmt());
  if (frame_->toDestroy.size() != localCount)
    throw LoweringError("Gnomon does not support a variable with a destructor in an if's condition yet");
  const auto arm = [&](const Stmt* code) { return rest(scope(code)); };
  if (const auto chosen = choice->getNondiscardedCase(context())) return arm(*chosen);
  return branch(
      fullCondition(choice->getCond()), [&] { return arm(choice->getThen()); }, [&] { return arm(choice->getElse()); });
}

Lowering::Flow Lowering::lowerLoop(const Stmt* loop, uint32_t control) {
  const LoopParts parts = partsOf(loop);
  bool repeats = true;
  if (parts.lateTest && !holdsJump(parts.body[0]) && !parts.lateTest->HasSideEffects(context()) &&
      parts.lateTest->EvaluateAsBooleanCondition(repeats, context()) && !repeats) {
    return scope(parts.body);
  }
  const size_t localCount = frame_->toDestroy.size();
  for (const Stmt* preparation : parts.before) statement(preparation);
  if (frame_->toDestroy.size() != localCount)
    throw LoweringError("Gnomon does not support a loop variable with a destructor yet");

  const uint32_t returnCount = frame_->returnCount;
  frame_->breakables.push_back({true, localCount});
  const auto body = [&] {
    statement(parts.testedVariable);
    if (parts.test) b().breakUnless(fullCondition(parts.test));
    sequence(parts.body, localCount);
  };
  b().loop(control, body, [&] {
    statement(parts.step);
    if (parts.lateTest) b().breakUnless(fullCondition(parts.lateTest));
  });
  return leaveBreakable(returnCount);
}

Lowering::Flow Lowering::lowerSwitch(const SwitchStmt* choice) {
  statement(choice->getInit());
  statement(choice->getConditionVariableDeclStmt());
  const Layout& layout = layoutOf(choice->getCond());
  const Id tested = b().convert(value(choice->getCond()).id, layout.isSigned, layout.type.bits == 64 ? kUlong : kUint);
  destroyTemporaries();
  Cases cases;
  if (isa<CompoundStmt>(choice->getBody())) {
    for (const Stmt* part : choice->getBody()->children()) cases.add(part);
  } else {
    cases.add(choice->getBody());
  }

  // Drivers need not switch on 64 bits, so such a value first becomes the number of its label.
  const bool isWide = layout.type.bits == 64;
  spirv::Operands operands{isWide ? b().word(0) : tested, static_cast<uint32_t>(cases.blocks.size())};
  for (const auto& [label, block] : cases.labels) {
    const auto* valued = dyn_cast<CaseStmt>(label);
    if (!valued) {
      operands[1] = block;
      continue;
    }
    if (valued->getRHS()) throw LoweringError("case ranges are not supported in Metal");
    const uint64_t bits = valued->getLHS()->EvaluateKnownConstInt(context()).extOrTrunc(64).getZExtValue();
    const uint32_t number = isWide ? operands.size() : bits;
    if (isWide)
      operands[0] = b().select(b().compare(spv::OpIEqual, tested, b().constant(kUlong, bits)), b().word(number),
                               {operands[0].word});
    operands.append({number, block});
  }
  const uint32_t returnCount = frame_->returnCount;
  frame_->breakables.push_back({false, frame_->toDestroy.size()});
  b().switchOn(operands, cases.blocks.size(), [&](size_t block) { scope(cases.blocks[block]); });
  return leaveBreakable(returnCount);
}

Lowering::Flow Lowering::leaveBreakable(uint32_t returnCountBefore) {
  frame_->breakables.pop_back();
  if (frame_->returnCount == returnCountBefore) return Flow::Continues;
  if (frame_->breakables.empty()) return Flow::MayHaveReturned;
  const auto leave = [&] {
    b().jump(spirv::kBreak);
    return Flow::Ends;
  };
  return branch(hasReturned(), leave, [] { return Flow::Continues; });
}

Id Lowering::hasReturned() { return memory_.load(frame_->hasReturned, Layout::flag()).id; }

Id Lowering::fullCondition(const Expr* expression) {
  const Id result = condition(expression);
  destroyTemporaries();
  return result;
}

Lowering::Flow Lowering::lowerReturn(const ReturnStmt* exit) {
  const QualType type = cast<FunctionDecl>(frame_->owner)->getReturnType();
  if (const Expr* result = exit->getRetValue())
    type->isVoidType() ? discard(result) : initialiseAs(frame_->result, type, result);
  destroyTemporaries();
  destroyLocals(0);
  memory_.store(frame_->hasReturned, Layout::flag(), b().constant(kBool, 1));
  ++frame_->returnCount;
  if (!frame_->breakables.empty()) b().jump(spirv::kBreak);
  return Flow::Ends;
}

Lowering::Flow Lowering::lowerJump(bool isContinue) {
  const auto target = llvm::find_if(llvm::reverse(frame_->breakables),
                                    [&](const Breakable& inner) { return inner.isLoop || !isContinue; });
  destroyLocals(target->localCount);
  b().jump(isContinue ? spirv::kContinue : spirv::kBreak);
  return Flow::Ends;
}

void Lowering::declare(const VarDecl& variable) {
  locate(variable.getLocation());
  const QualType type = variable.getType();
  const Expr* initialiser = variable.getInit();
  if (type->isReferenceType()) {
    const Handle referent = bindReference(initialiser);
    frame_->bound[&variable] = referent;
    return;
  }
  Object& object = newObject(&variable, types_.of(type));
  const Handle handle = frame_->bound[&variable] = Handle::to(&object);
  const auto* constructed = dyn_cast_or_null<CXXConstructExpr>(initialiser);
  if (!initialiser || (constructed && constructed->getNumArgs() == 0)) object.clear();
  if (initialiser) initialise(handle, initialiser);
  if (needsDestruction(type)) frame_->toDestroy.push_back({handle, type});
}

void Lowering::destroyLocals(size_t keptCount) {
  for (size_t index = frame_->toDestroy.size(); index-- > keptCount;)
    destroy(frame_->toDestroy[index].object, frame_->toDestroy[index].type);
}

}  // namespace gnomon::msl
