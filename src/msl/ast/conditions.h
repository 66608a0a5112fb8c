// Function constants, and the conditions over them that make arguments optional.
#pragma once

#include "msl/ast/types.h"

namespace clang {
class CallExpr;
class VarDecl;
}  // namespace clang

namespace gnomon::msl {

// None for an ordinary variable.
std::optional<metallib::FunctionConstant> functionConstantOf(const clang::VarDecl& variable, Types& types);

// The constant that a call of is_function_constant_defined() asks about. None for any other call.
std::optional<metallib::FunctionConstant> constantTestedBy(const clang::CallExpr& call, Types& types);

// Appends the constants that the condition reads.
metallib::Condition compileCondition(const clang::ASTContext& context, const clang::Expr& expression, Types& types,
                                     std::vector<metallib::FunctionConstant>& constants);

}  // namespace gnomon::msl
