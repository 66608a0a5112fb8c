// Rejects what Clang accepts of rewritten MSL and Metal does not.
#pragma once

#include "msl/ast/types.h"
#include "msl/front/unit.h"

namespace gnomon::msl {

void check(Unit& unit, Types& types);

// Turns what the work throws into a diagnostic.
void reportingErrors(Unit& unit, const clang::Decl& subject, llvm::function_ref<void()> work);

}  // namespace gnomon::msl
