// Rejects what Clang accepts of rewritten MSL and Metal does not.
#pragma once

#include "msl/ast/types.h"
#include "msl/front/unit.h"

namespace gnomon::msl {

void check(Unit& unit, Types& types);

}  // namespace gnomon::msl
