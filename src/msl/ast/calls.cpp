// Calls: the operators of vectors, intrinsics, and functions to inline.
#include <clang/AST/ASTContext.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

#include "msl/ast/conditions.h"
#include "msl/ast/lowering.h"
#include "msl/lower/operators.h"

namespace gnomon::msl {

using namespace clang;

namespace {

// Those of the standard library have bodies only for the sake of constant expressions.
bool isVectorOperator(const CXXOperatorCallExpr& call, const FunctionDecl& callee) {
  return llvm::all_of(call.arguments(),
                      [&](const Expr* argument) {
                        return isVector(argument->getType()) ||
                               (argument != call.getArg(0) && argument->getType()->isIntegerType());
                      }) &&
         isInLibrary(callee);
}

constexpr uint32_t kMaxRecursion = 64;
constexpr uint32_t kMaxBufferedBytes = 1024;

bool isInNamespace(const Decl& decl, StringRef name) {
  const auto* parent = dyn_cast<NamespaceDecl>(decl.getDeclContext());
  return parent && parent->getName() == name;
}

bool asksForPrecision(const CallExpr& call) {
  const auto* name = dyn_cast<DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (!name || name->getQualifier().getKind() != clang::NestedNameSpecifier::Kind::Namespace) return false;
  const NamespaceDecl& qualifier = *name->getQualifier().getAsNamespaceAndPrefix().Namespace->getNamespace();
  return qualifier.getName() == "precise" && isInNamespace(qualifier, "metal");
}

// The function of metal::__precise that stands in for one of metal, or else that one.
const FunctionDecl* preciseVersionOf(const FunctionDecl& function) {
  if (!isInNamespace(function, "metal") || !isInLibrary(function)) return &function;
  ASTContext& context = function.getASTContext();
  const auto* precise =
      cast<NamespaceDecl>(function.getDeclContext()->lookup(&context.Idents.get("__precise")).front());
  for (const NamedDecl* candidate : precise->lookup(function.getDeclName())) {
    const FunctionDecl* version = candidate->getAsFunction();
    if (version && context.hasSameType(version->getType(), function.getType())) return version;
  }
  return &function;
}

// The expression of a body that does nothing but return it.
const Expr* onlyResultOf(const Stmt* body) {
  const auto* block = dyn_cast<CompoundStmt>(body);
  const auto* only = block && block->size() == 1 ? dyn_cast<ReturnStmt>(block->body_front()) : nullptr;
  return only ? only->getRetValue() : nullptr;
}

}  // namespace

Value Lowering::call(const CallExpr* expression, const Handle* destination) {
  locate(expression->getExprLoc());
  const FunctionDecl* callee = expression->getDirectCallee();
  if (!callee) return callThroughPointer(expression, destination);
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(expression);
  if (operation && isVectorOperator(*operation, *callee)) return callVectorOperator(operation);
  if (const auto constant = constantTestedBy(*expression, types_)) return interface_.isDefined(*constant);
  if (callee->getBuiltinID() == clang::Builtin::BI__builtin_expect) return value(expression->getArg(0));

  ArrayRef<const Expr*> arguments(expression->getArgs(), expression->getNumArgs());
  const llvm::SaveAndRestore mode(b().fastMath, b().fastMath && !asksForPrecision(*expression));
  if (!b().fastMath && !isInNamespace(*frame_->owner, "__precise")) callee = preciseVersionOf(*callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const Expr* object = nullptr;
  if (const auto* memberCall = dyn_cast<CXXMemberCallExpr>(expression))
    object = memberCall->getImplicitObjectArgument();
  if (operation && method) object = std::exchange(arguments, arguments.drop_front()).front();
  const auto placeOfObject = [&] { return object->getType()->isPointerType() ? value(object).handle : place(object); };

  if (method && method->isTrivial() && method->getOverloadedOperator() == OO_Equal) {
    const Layout& layout = layoutOf(arguments[0]);
    // Copying through a temporary puts the loads together, and keeps a choice of sources from becoming a pointer.
    const Handle source = layout.size <= kMaxBufferedBytes ? temporary(arguments[0], expression) : place(arguments[0]);
    const Handle target = placeOfObject();
    memory_.copy(target, source, layout);
    return target;
  }
  if (callee->getBuiltinID()) {
    if (expression->getType()->isVoidType()) return {};  // Hints, such as __builtin_assume.
    if (expression->isEvaluatable(context())) return literal(expression);
    throw LoweringError("Gnomon does not support '" + callee->getNameAsString() + "' yet");
  }
  if (!callee->hasBody() && isInLibrary(*callee)) return callLibrary(*callee, expression, object, arguments);
  return inlineCall(*callee, expression, object ? placeOfObject() : Handle{}, arguments, destination);
}

// Branches to each function that the pointer may hold.
Value Lowering::callThroughPointer(const CallExpr* expression, const Handle* destination) {
  const Expr* pointer = expression->getCallee();
  if (!pointer->getType()->isFunctionPointerType())
    throw LoweringError("Gnomon does not support pointers to members yet");
  const QualType type = expression->getCallReturnType(context());
  const bool isOwnResult = !destination && !type->isVoidType();
  const Handle result = isOwnResult   ? Handle::to(&newObject(expression, types_.of(type)))
                        : destination ? *destination
                                      : Handle{};
  memory_.dispatch(value(pointer).handle, [&](const Target& target) {
    if (target.root->kind != Root::Function)
      throw LoweringError("Gnomon does not support function pointers in buffers yet");
    const FunctionDecl* function = &static_cast<Callable*>(target.root)->function;
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isLambdaStaticInvoker()) {
      if (method->getParent()->isGenericLambda())
        throw LoweringError("Gnomon does not support pointers to generic lambdas yet");
      function = method->getParent()->getLambdaCallOperator();
    }
    inlineCall(*function, expression, {}, {expression->getArgs(), expression->getNumArgs()}, &result);
    return Id{};
  });
  return isOwnResult ? memory_.load(result, types_.of(type)) : Value();
}

Value Lowering::callVectorOperator(const CXXOperatorCallExpr* expression) {
  const StringRef spelling = getOperatorSpelling(expression->getOperator());
  const Expr* left = expression->getArg(0);
  const Layout& layout = layoutOf(left);
  if (spelling == "++" || spelling == "--") {
    const Handle target = place(left);
    const Id old = memory_.load(target, layout).id;
    memory_.store(target, layout, applyUnary(b(), spelling, old));
    return expression->isGLValue() ? Value(target) : Value(old);
  }
  if (expression->getNumArgs() == 1) return applyUnary(b(), spelling, value(left).id);
  if (!expression->isAssignmentOp()) {
    const Id first = value(left).id;
    return applyBinary(b(), spelling, first, value(expression->getArg(1)).id, layout.isSigned);
  }
  Id result = value(expression->getArg(1)).id;
  const Handle target = place(left);
  if (spelling != "=")
    result = applyBinary(b(), spelling.drop_back(), memory_.load(target, layout).id, result, layout.isSigned);
  memory_.store(target, layout, result);
  return target;
}

Value Lowering::callLibrary(const FunctionDecl& callee, const CallExpr* expression, const Expr* object,
                            ArrayRef<const Expr*> arguments) {
  IntrinsicCall intrinsic{.name = callee.getIdentifier() ? callee.getName() : "operator"};
  const auto addLeaves = [&](StringRef name, const Handle& whole, const Layout& layout) {
    layout.forEachLeaf([&](uint32_t offset, const Layout& leaf) {
      intrinsic.arguments.push_back({name, &leaf, memory_.load(whole.member(offset), leaf)});
    });
  };
  const auto add = [&](StringRef name, const Expr* argument) {
    const Layout& layout = layoutOf(argument);
    if (!layout.isLeaf()) return addLeaves(name, place(argument), layout);
    const QualType pointee = argument->getType()->getPointeeType();
    intrinsic.arguments.push_back(
        {name, &layout, value(argument), pointee.isNull() || pointee->isVoidType() ? nullptr : &types_.of(pointee)});
  };
  if (object && object->getType()->isPointerType()) {
    addLeaves("", value(object).handle, types_.of(object->getType()->getPointeeType()));
  } else if (object) {
    add("", object);
  }
  for (const auto& [parameter, argument] : llvm::zip(callee.parameters(), arguments))
    add(parameter->getName(), argument);
  if (!expression->getType()->isVoidType()) intrinsic.result = &layoutOf(expression);
  locate(expression->getExprLoc());
  const auto isStruct = [](const Layout* layout) { return layout && !layout->isLeaf(); };
  if (intrinsic.name == "as_type" && (isStruct(intrinsic.result) || isStruct(&layoutOf(arguments[0])))) {
    throw LoweringError("'as_type' works on scalars and vectors only");
  }
  return callIntrinsic(interface_, intrinsic);
}

Value Lowering::inlineCall(const FunctionDecl& callee, const void* site, const Handle& object,
                           ArrayRef<const Expr*> arguments, const Handle* destination) {
  const FunctionDecl* function = nullptr;
  if (!callee.hasBody(function)) function = cast_or_null<FunctionDecl>(linker_(callee));
  if (!function) throw LoweringError("no file of the library defines '" + callee.getQualifiedNameAsString() + "'");
  // Recursion can be inlined when constants end it.
  uint32_t depth = 0;
  for (const Frame* frame = frame_; frame; frame = frame->caller) depth += frame->owner == function;
  if (depth == kMaxRecursion) {
    throw LoweringError("Gnomon does not support recursion yet, unless constants end it: '" + callee.getNameAsString() +
                        "' calls itself");
  }
  // The arguments are evaluated in the caller's frame, into objects that belong to the callee's.
  const Memory::Key key{site, frame_->instance};
  const uint32_t instance = instances_.try_emplace(key, instances_.size() + 1).first->second;
  SmallVector<Handle, 4> parameters;
  for (const auto& [parameter, argument] : llvm::zip(function->parameters(), arguments)) {
    const QualType type = parameter->getType();
    parameters.push_back(type->isReferenceType() ? bindReference(argument)
                                                 : Handle::to(&memory_.object({parameter, instance}, types_.of(type))));
    if (!type->isReferenceType()) initialise(parameters.back(), argument);
    if (needsDestruction(type)) destroyLater({parameters.back(), type});
  }

  const Activation activation(*this, *function, key);
  frame_->self = object;
  for (const auto& [parameter, handle] : llvm::zip(function->parameters(), parameters))
    frame_->bound[parameter] = handle;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) initialiseMembers(*constructor);
  return runBody(*function, destination);
}

Value Lowering::runBody(const FunctionDecl& function, const Handle* destination) {
  const QualType type = function.getReturnType();
  const bool isOwnResult = !destination && !type->isVoidType();
  const Stmt* body = function.getBody();
  if (const Expr* result = onlyResultOf(body); result && isOwnResult) {
    Value only = type->isReferenceType() ? Value(bindReference(result)) : value(result);
    destroyTemporaries();
    return only;
  }
  frame_->hasReturned = Handle::to(&newObject(body, Layout::flag()));
  memory_.store(frame_->hasReturned, Layout::flag(), b().constant(kBool, 0));
  if (destination) frame_->result = *destination;
  if (isOwnResult) frame_->result = Handle::to(&newObject(&function, types_.of(type)));
  sequence(body, 0);
  return isOwnResult ? memory_.load(frame_->result, types_.of(type)) : Value();
}

}  // namespace gnomon::msl
