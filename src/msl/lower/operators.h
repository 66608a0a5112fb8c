// The arithmetic of scalars and vectors, by the operator's spelling.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "msl/lower/value.h"

namespace gnomon::msl {

// Both operands have one type, except for the width of a shift's count.
Id applyBinary(Builder& b, llvm::StringRef spelling, Id left, Id right, bool isSigned);
// For ++ and --, returns the changed value.
Id applyUnary(Builder& b, llvm::StringRef spelling, Id operand);

}  // namespace gnomon::msl
