// Turns an entry point's syntax tree into SPIR-V, with every call inlined.
//
// The walk is repeated until its assumptions hold: see Object. Each pass must name its objects alike, which is what
// Frame::instance is for.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "msl/ast/types.h"
#include "msl/lower/intrinsics.h"

namespace gnomon::msl {

// Finds what another file of the library defines. Returns null when none does.
using Linker = llvm::function_ref<const clang::ValueDecl*(const clang::ValueDecl&)>;

class Lowering {
 public:
  Lowering(const clang::FunctionDecl& entry, const Signature& signature, Types& types, Linker linker, bool fastMath);

  // Throws SourceError.
  metallib::Function run();

 private:
  using Expr = clang::Expr;
  using Statements = llvm::ArrayRef<const clang::Stmt*>;

  // How control leaves a statement. Outside loops and switches a return is no jump: the code after it is left out,
  // or guarded by Frame::hasReturned.
  enum class Flow : uint8_t { Continues, MayHaveReturned, Ends };

  struct Local {
    Handle object;
    clang::QualType type;
  };
  // A loop or switch.
  struct Breakable {
    bool isLoop;
    size_t localCount;
  };
  // One inlined call, or the initialiser of a global.
  struct Frame {
    const clang::Decl* owner = nullptr;
    Frame* caller = nullptr;
    uint32_t instance = 0;
    bool isInLibrary = false;
    Handle self;
    Handle result;
    Handle hasReturned;
    uint32_t returnCount = 0;
    llvm::SmallDenseMap<const void*, Handle, 4> bound;  // Variables and opaque values.
    llvm::SmallVector<Local, 0> toDestroy;
    llvm::SmallVector<std::pair<Local, Handle>, 0> temporaries;  // Each with a flag that says whether it was made.
    llvm::SmallVector<Breakable, 2> breakables;
    Id arrayIndex;
  };
  // What a function pointer refers to.
  struct Callable : Root {
    explicit Callable(const clang::FunctionDecl& function) : Root(Function), function(function) {}
    const clang::FunctionDecl& function;
  };
  class Activation;

  // lowering.cpp
  void lowerEntry();
  Builder& b() { return *builder_; }
  const Layout& layoutOf(const Expr* expression) { return types_.of(expression->getType()); }
  const clang::ASTContext& context() const { return frame_->owner->getASTContext(); }
  void locate(clang::SourceLocation location);
  Object& newObject(const void* key, const Layout& layout);
  Handle variable(const clang::ValueDecl& decl);
  Handle captured(const clang::ValueDecl* decl);
  Handle global(const clang::VarDecl& declared);
  Handle self();

  // expressions.cpp
  static const Expr* unwrap(const Expr* expression);
  Value value(const Expr* expression);
  Id condition(const Expr* expression);
  Handle place(const Expr* expression);
  void discard(const Expr* expression);
  Value load(const Expr* expression);
  Value read(const Handle& from, const Layout& layout, const clang::FieldDecl* bitField);
  void write(const Handle& to, const Layout& layout, const Value& value, const clang::FieldDecl* bitField);
  Id literal(const Expr* expression);
  Value convert(const clang::CastExpr* expression);
  Handle convertPlace(const clang::CastExpr* expression, const Handle& operand);
  Handle member(const Handle& object, const clang::FieldDecl& field);
  Handle subscript(const clang::ArraySubscriptExpr* expression);
  Handle advance(const Handle& pointer, clang::QualType pointee, Id count, bool isSigned, bool isBackwards);
  Value unary(const clang::UnaryOperator* expression);
  Value binary(const clang::BinaryOperator* expression);
  Id comparePointers(const clang::BinaryOperator* expression);
  std::pair<Handle, Value> increment(const clang::UnaryOperator* expression);
  Handle assign(const clang::BinaryOperator* expression);

  // initialisers.cpp
  Handle temporary(const Expr* expression, const Expr* site);
  void destroyLater(const Local& temporary);
  void destroyTemporaries();
  Handle bindReference(const Expr* expression);
  void initialise(const Handle& to, const Expr* expression);
  void initialiseAs(const Handle& to, clang::QualType type, const Expr* expression);
  void initialiseField(const Handle& object, const clang::FieldDecl& field, const Expr* expression);
  void initialiseList(const Handle& to, const clang::InitListExpr* list);
  void construct(const Handle& to, const clang::CXXConstructExpr* expression);
  Value constructLeaf(const clang::CXXConstructExpr* expression);
  void initialiseMembers(const clang::CXXConstructorDecl& constructor);
  static bool needsDestruction(clang::QualType type);
  void destroy(const Handle& object, clang::QualType type);

  // calls.cpp
  // The value is a reference's handle, or a leaf. Any other result goes to the destination.
  Value call(const clang::CallExpr* expression, const Handle* destination);
  Value callThroughPointer(const clang::CallExpr* expression, const Handle* destination);
  Value callVectorOperator(const clang::CXXOperatorCallExpr* expression);
  Value callLibrary(const clang::FunctionDecl& callee, const clang::CallExpr* expression, const Expr* object,
                    llvm::ArrayRef<const Expr*> arguments);
  Value inlineCall(const clang::FunctionDecl& callee, const void* site, const Handle& object,
                   llvm::ArrayRef<const Expr*> arguments, const Handle* destination);
  Value runBody(const clang::FunctionDecl& function, const Handle* destination);

  // statements.cpp
  Flow statement(const clang::Stmt* statement, uint32_t loopControl = 0);
  Flow scope(Statements statements);
  Flow sequence(Statements statements, size_t localCount);
  Flow branch(Id condition, llvm::function_ref<Flow()> whenTrue, llvm::function_ref<Flow()> whenFalse);
  Flow lowerIf(const clang::IfStmt* statement, llvm::function_ref<Flow(Flow)> rest);
  Flow lowerLoop(const clang::Stmt* statement, uint32_t control);
  Flow lowerSwitch(const clang::SwitchStmt* statement);
  Flow leaveBreakable(uint32_t returnCountBefore);
  Flow lowerReturn(const clang::ReturnStmt* statement);
  Flow lowerJump(bool isContinue);
  void declare(const clang::VarDecl& variable);
  void destroyLocals(size_t keptCount);
  Id hasReturned();
  Id fullCondition(const Expr* expression);

  const clang::FunctionDecl& entry_;
  const Signature& signature_;
  Types& types_;
  Linker linker_;
  bool fastMath_;
  Memory memory_;
  Interface interface_;
  llvm::DenseMap<Memory::Key, uint32_t> instances_;

  // The rest lasts for one pass.
  std::optional<Builder> builder_;
  Frame* frame_ = nullptr;
  llvm::DenseMap<const clang::VarDecl*, Handle> globals_;
  uint32_t callCount_ = 0;
  clang::SourceLocation location_;
  const clang::Decl* locationOwner_ = nullptr;
};

// Makes a new frame the current one, for as long as it lives.
class Lowering::Activation {
 public:
  Activation(Lowering& lowering, const clang::Decl& owner, Memory::Key site);
  ~Activation() { lowering_.frame_ = frame.caller; }
  Activation(const Activation&) = delete;

  Frame frame;

 private:
  Lowering& lowering_;
};

}  // namespace gnomon::msl
