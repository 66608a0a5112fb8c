#include "msl/ast/checks.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "msl/ast/conditions.h"
#include "msl/lower/builtins.h"

namespace gnomon::msl {
namespace {

using namespace clang;

constexpr const char* kSwizzleReference = "a reference that is not const cannot bind to a swizzle";

const char* nameOf(LangAS space) {
  return space == kDeviceSpace        ? "device"
         : space == kConstantSpace    ? "constant"
         : space == kThreadgroupSpace ? "threadgroup"
                                      : "thread";
}

LangAS spaceOf(const Expr& expression) {
  const QualType type = expression.getType();
  return (expression.isPRValue() && type->isPointerType() ? type->getPointeeType() : type).getAddressSpace();
}

// The standard library's functions, and those that the compiler writes, take references to any address space.
bool acceptsAnySpace(const Stmt& parent) {
  const FunctionDecl* callee = nullptr;
  if (const auto* call = dyn_cast<CallExpr>(&parent)) callee = call->getDirectCallee();
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&parent)) callee = construction->getConstructor();
  return callee && (callee->isDefaulted() || isInLibrary(*callee));
}

bool isSwizzle(const Expr& expression) { return isa<ExtVectorElementExpr>(expression.IgnoreParenImpCasts()); }

bool repeatsComponent(const Expr& target) {
  const auto* swizzle = dyn_cast<ExtVectorElementExpr>(target.IgnoreParenImpCasts());
  return swizzle && (swizzle->containsDuplicateElements() || repeatsComponent(*swizzle->getBase()));
}

bool isSampler(QualType type) {
  if (libraryTypeOf(type) == LibraryType::Array) return isSampler(templateArgument(type, 0).getAsType());
  return libraryTypeOf({type->getBaseElementTypeUnsafe(), 0}) == LibraryType::Sampler;
}

class Checker {
 public:
  Checker(Unit& unit, Types& types) : unit_(unit), types_(types) {}

  void checkDecl(const Decl& decl) {
    if (decl.isImplicit()) return;
    if (isa<VarDecl, FieldDecl>(decl)) checkPointerHasSpace(cast<DeclaratorDecl>(decl));
    if (decl.isTemplated()) return;
    if (const auto* variable = dyn_cast<VarDecl>(&decl)) checkVariable(*variable);
    const auto* function = dyn_cast<FunctionDecl>(&decl);
    if (!function || function->isDefaulted() || !function->doesThisDeclarationHaveABody()) return;
    if (function->isMain()) error(function->getLocation(), "a Metal function cannot be named 'main'");
    walk(function->getBody(), false);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits()) walk(initialiser->getInit(), false);
    }
  }

 private:
  void error(SourceLocation location, const std::string& message) {
    if (reported_.emplace(location, message).second) unit_.error(location, message);
  }

  void checkPointerHasSpace(const DeclaratorDecl& decl) {
    const QualType written = decl.getTypeSourceInfo() ? decl.getTypeSourceInfo()->getType() : QualType();
    if (written.isNull() || !isa<PointerType, ReferenceType>(written.getTypePtr())) return;
    const QualType pointee = written->getPointeeType();
    const bool mayBringSpace = pointee->isDependentType() || pointee->getContainedAutoType() ||
                               pointee->getBaseElementTypeUnsafe()->isPointerType() ||
                               isa<SubstTemplateTypeParmType, DecltypeType>(pointee.getTypePtr()) ||
                               pointee->isFunctionType();
    const auto* function = dyn_cast<FunctionDecl>(decl.getDeclContext());
    if (mayBringSpace || pointee.hasAddressSpace() || findAttribute(decl, "thread") || decl.isTemplated() ||
        (function && (function->isImplicit() || function->isTemplateInstantiation())) ||
        isa<ClassTemplateSpecializationDecl>(decl.getDeclContext())) {
      return;
    }
    error(decl.getLocation(), fmt::format("a {} must have an address space: device, constant, threadgroup or thread",
                                          written->isPointerType() ? "pointer" : "reference"));
  }

  void checkVariable(const VarDecl& variable) {
    const QualType type = variable.getType();
    if (type->isLValueReferenceType() && !type->getPointeeType().isConstQualified() && variable.getInit() &&
        isSwizzle(*variable.getInit())) {
      error(variable.getLocation(), kSwizzleReference);
    }
    if (!variable.hasGlobalStorage()) return;
    for (const Attribute& attribute : attributesOf(variable)) {
      if (llvm::is_contained({"function_constant", "thread", "coherent"}, attribute.name)) continue;
      if (const BuiltinAttribute* builtin = findBuiltin(attribute.name, BuiltinAttribute::KernelIn)) {
        if (!type->isIncompleteType() && builtin->accepts(types_.of(type))) return;
        return error(variable.getLocation(),
                     fmt::format("[[{}]] needs {}", attribute.name.str(), builtin->wantedType()));
      }
      return error(variable.getLocation(),
                   fmt::format("Gnomon does not support [[{}]] at program scope yet: make it an argument",
                               attribute.name.str()));
    }
    const LangAS space = type.getAddressSpace();
    if (variable.isStaticLocal()) {
      if (space != kThreadgroupSpace && !type.isConstant(unit_.context()))
        error(variable.getLocation(), "a static variable must be constant");
      if (space == kThreadgroupSpace && variable.hasInit() && !isa<CXXConstructExpr>(variable.getInit())) {
        error(variable.getLocation(), "a threadgroup variable cannot have an initialiser");
      }
      return;
    }
    const bool isConstantMember = variable.isStaticDataMember() && type.isConstant(unit_.context());
    if (space != kConstantSpace && !isConstantMember && !type->isReferenceType() &&
        !(isSampler(type) && type.isConstant(unit_.context()))) {
      error(variable.getLocation(), "a variable at program scope must be in the constant address space");
    }
    walk(variable.getInit(), false);
    const auto constant = functionConstantOf(variable, types_);
    if (!constant) return;
    if (variable.hasInit()) error(variable.getLocation(), "a function constant cannot have an initialiser");
    const std::string& owner = constants_.try_emplace(constant->index, constant->name).first->second;
    if (owner != constant->name) {
      error(variable.getLocation(), fmt::format("'{}' already has [[function_constant({})]]", owner, constant->index));
    }
  }

  void checkSpaces(const CastExpr& cast) {
    const Expr& operand = *cast.getSubExpr();
    const bool isPointer = cast.isPRValue() && cast.getType()->isPointerType() && operand.getType()->isPointerType() &&
                           operand.isPRValue();
    if ((!isPointer && cast.getCastKind() != CK_AddressSpaceConversion) || spaceOf(cast) == spaceOf(operand)) return;
    error(operand.getExprLoc(),
          fmt::format("this is in the {} address space, and cannot be used where the {} address space is wanted",
                      nameOf(spaceOf(operand)), nameOf(spaceOf(cast))));
  }

  void checkCall(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (!callee) return;
    if (const auto* operation = dyn_cast<CXXOperatorCallExpr>(&call)) {
      const bool writes = operation->isAssignmentOp() || operation->getOperator() == OO_PlusPlus ||
                          operation->getOperator() == OO_MinusMinus;
      if (writes && repeatsComponent(*call.getArg(0)))
        error(call.getExprLoc(), "a swizzle that repeats a component cannot be assigned to");
      return;
    }
    for (const auto& [parameter, argument] : llvm::zip(callee->parameters(), call.arguments())) {
      const QualType type = parameter->getType();
      if (type->isLValueReferenceType() && !type->getPointeeType().isConstQualified() && isSwizzle(*argument)) {
        error(argument->getExprLoc(), kSwizzleReference);
      }
    }
  }

  // The short constructors of vectors are there for braces alone.
  void checkConstruction(const CXXConstructExpr& construction) {
    if (!isVector(construction.getType()) || construction.isListInitialization() || construction.getNumArgs() < 2)
      return;
    uint32_t count = 0;
    for (const Expr* argument : construction.arguments())
      count += isVector(argument->getType()) ? componentCount(argument->getType()) : 1;
    const uint32_t wanted = componentCount(construction.getType());
    if (count != wanted)
      error(construction.getExprLoc(), fmt::format("this vector needs {} components, and is given {}", wanted, count));
  }

  void checkSubscript(const ArraySubscriptExpr& subscript) {
    const auto* elements = dyn_cast<MemberExpr>(subscript.getBase()->IgnoreParenImpCasts());
    const LibraryType kind = elements ? libraryTypeOf(elements->getBase()->getType()) : LibraryType::None;
    Expr::EvalResult index;
    if (kind != LibraryType::Matrix || !subscript.getIdx()->EvaluateAsInt(index, unit_.context())) return;
    if (index.Val.getInt().uge(componentCount(elements->getBase()->getType()))) {
      error(subscript.getIdx()->getExprLoc(),
            fmt::format("this matrix has no column {}", index.Val.getInt().getExtValue()));
    }
  }

  void walk(const Stmt* statement, bool allowsAnySpace) {
    if (!statement) return;
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(statement);
        subscript && !subscript->isInstantiationDependent())
      checkSubscript(*subscript);
    if (const auto* address = dyn_cast<UnaryOperator>(statement);
        address && address->getOpcode() == UO_AddrOf && isSwizzle(*address->getSubExpr())) {
      error(address->getExprLoc(), "a swizzle has no address");
    }
    if (const auto* cast = dyn_cast<CastExpr>(statement); cast && !allowsAnySpace) checkSpaces(*cast);
    if (const auto* call = dyn_cast<CallExpr>(statement)) checkCall(*call);
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) checkConstruction(*construction);
    if (const auto* expression = dyn_cast<Expr>(statement); expression && expression->isInstantiationDependent())
      return;
    const auto* access = dyn_cast<MemberExpr>(statement);
    const bool passesOn =
        isa<ImplicitCastExpr, ParenExpr>(statement) || (access && isa<CXXMethodDecl>(access->getMemberDecl()));
    const bool isLenient = passesOn ? allowsAnySpace
                                    : acceptsAnySpace(*statement) || (access != nullptr) ||
                                          isa<ConditionalOperator>(statement) || isNullTest(*statement);
    for (const Stmt* child : statement->children()) walk(child, isLenient);
  }

  static bool isNullTest(const Stmt& statement) {
    const auto* comparison = dyn_cast<BinaryOperator>(&statement);
    return comparison && comparison->isEqualityOp();
  }

  Unit& unit_;
  Types& types_;
  std::map<uint32_t, std::string> constants_;
  std::set<std::pair<SourceLocation, std::string>> reported_;
};

}  // namespace

void reportingErrors(Unit& unit, const Decl& subject, llvm::function_ref<void()> work) {
  try {
    work();
  } catch (const SourceError& error) {
    unit.error(error.location, error.what());
  } catch (const LoweringError& error) {
    unit.error(subject.getLocation(), error.what());
  }
}

void check(Unit& unit, Types& types) {
  Checker checker(unit, types);
  for (const Decl* decl : unit.declarations()) reportingErrors(unit, *decl, [&] { checker.checkDecl(*decl); });
}

}  // namespace gnomon::msl
