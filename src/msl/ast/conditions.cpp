#include "msl/ast/conditions.h"

#include <clang/AST/ExprCXX.h>

namespace gnomon::msl {
namespace {

using namespace clang;
using metallib::Condition;

constexpr std::pair<BinaryOperatorKind, Condition::Op> kOperators[] = {
    {BO_LAnd, Condition::And},      {BO_LOr, Condition::Or},          {BO_EQ, Condition::Equal},
    {BO_NE, Condition::NotEqual},   {BO_LT, Condition::Less},         {BO_LE, Condition::LessEqual},
    {BO_GT, Condition::Greater},    {BO_GE, Condition::GreaterEqual}, {BO_Add, Condition::Add},
    {BO_Sub, Condition::Subtract},  {BO_Mul, Condition::Multiply},    {BO_Div, Condition::Divide},
    {BO_Rem, Condition::Remainder}, {BO_And, Condition::BitAnd},      {BO_Or, Condition::BitOr},
    {BO_Xor, Condition::BitXor},    {BO_Shl, Condition::ShiftLeft},   {BO_Shr, Condition::ShiftRight},
};

const VarDecl* variableOf(const Expr& expression) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

struct ConditionCompiler {
  const ASTContext& context;
  Types& types;
  std::vector<metallib::FunctionConstant>& constants;
  std::vector<uint32_t> code;

  void literal(int64_t value) {
    code.insert(code.end(), {Condition::Literal, static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
  }
  void apply(Condition::Op op, int64_t value) {
    literal(value);
    code.push_back(op);
  }

  // The code works in 64 bits, so each result is cut back to its type.
  void wrap(QualType type) {
    const Layout& layout = types.of(type);
    if (layout.type.kind == Type::Bool) return apply(Condition::NotEqual, 0);
    const int spare = 64 - layout.type.bits;
    if (spare == 0) return;
    if (!layout.isSigned) return apply(Condition::BitAnd, UINT64_MAX >> spare);
    apply(Condition::ShiftLeft, spare);
    apply(Condition::ShiftRight, spare);
  }

  bool addConstant(const VarDecl* variable, uint32_t component) {
    const auto constant = variable ? functionConstantOf(*variable, types) : std::nullopt;
    if (!constant) return false;
    constants.push_back(*constant);
    code.insert(code.end(),
                {Condition::Constant, constant->index, component, static_cast<uint32_t>(constant->type.scalar)});
    return true;
  }

  bool addLeaf(const Expr& expression) {
    Expr::EvalResult result;
    if (expression.EvaluateAsInt(result, context)) {
      literal(result.Val.getInt().extOrTrunc(64).getZExtValue());
      return true;
    }
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
      const auto* elements = dyn_cast<MemberExpr>(subscript->getBase()->IgnoreParenImpCasts());
      return elements && subscript->getIdx()->EvaluateAsInt(result, context) && result.Val.getInt().ult(4) &&
             addConstant(variableOf(*elements->getBase()), result.Val.getInt().getZExtValue());
    }
    if (const auto* call = dyn_cast<CallExpr>(&expression)) {
      auto constant = constantTestedBy(*call, types);
      if (!constant) return false;
      constant->required = false;
      constants.push_back(*constant);
      code.insert(code.end(), {Condition::Defined, constant->index});
      return true;
    }
    return isa<DeclRefExpr>(expression) && addConstant(variableOf(expression), 0);
  }

  bool addOperator(const Expr& expression) {
    if (const auto* cast = dyn_cast<CastExpr>(&expression)) {
      add(*cast->getSubExpr());
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
      for (const Expr* operand : {choice->getCond(), choice->getLHS(), choice->getRHS()}) add(*operand);
      code.push_back(Condition::Select);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
      add(*unary->getSubExpr());
      if (unary->getOpcode() == UO_LNot) code.push_back(Condition::Not);
      if (unary->getOpcode() == UO_Not) apply(Condition::BitXor, -1);
      if (unary->getOpcode() == UO_Minus) apply(Condition::Multiply, -1);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
      const auto* entry = llvm::find_if(kOperators, [&](const auto& op) { return op.first == binary->getOpcode(); });
      if (entry == std::end(kOperators)) return false;
      add(*binary->getLHS());
      add(*binary->getRHS());
      code.push_back(entry->second);
    } else {
      const VarDecl* variable = variableOf(expression);
      const Expr* initialiser = variable ? variable->getAnyInitializer() : nullptr;
      if (!initialiser) return false;
      add(*initialiser);
    }
    wrap(expression.getType());
    return true;
  }

  void add(const Expr& written) {
    const auto* full = dyn_cast<FullExpr>(&written);
    const Expr& expression = *(full ? full->getSubExpr() : &written)->IgnoreParens();
    const bool isTooLong = ++steps > 10000;
    if (isTooLong || !expression.getType()->isIntegralOrEnumerationType() ||
        !(addLeaf(expression) || addOperator(expression))) {
      throw SourceError(expression.getExprLoc(),
                        "an argument's condition must be made of integer and bool function constants and operators");
    }
  }

  uint32_t steps = 0;
};

}  // namespace

std::optional<metallib::FunctionConstant> functionConstantOf(const VarDecl& variable, Types& types) {
  const auto attribute = variable.isFileVarDecl() ? findAttribute(variable, "function_constant") : std::nullopt;
  if (!attribute) return std::nullopt;
  const Layout& layout = types.of(variable.getType());
  if (layout.kind != Layout::Number)
    throw SourceError(variable.getLocation(), "a function constant must be a scalar or a vector");
  return {{variable.getNameAsString(),
           attribute->index(variable.getASTContext(), metallib::kMaxFunctionConstantIndex + 1), layout.valueType()}};
}

std::optional<metallib::FunctionConstant> constantTestedBy(const CallExpr& call, Types& types) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (!callee || !callee->getIdentifier() || callee->getName() != "is_function_constant_defined") return std::nullopt;
  const VarDecl* variable = variableOf(*call.getArg(0));
  if (auto constant = variable ? functionConstantOf(*variable, types) : std::nullopt) return constant;
  throw SourceError(call.getExprLoc(), "the argument of 'is_function_constant_defined' must be a function constant");
}

Condition compileCondition(const ASTContext& context, const Expr& expression, Types& types,
                           std::vector<metallib::FunctionConstant>& constants) {
  ConditionCompiler compiler{context, types, constants};
  compiler.add(expression);
  return {std::move(compiler.code)};
}

}  // namespace gnomon::msl
