// Reads an entry point's attributes, and rejects what Metal rejects.
#pragma once

#include "msl/ast/types.h"
#include "msl/lower/signature.h"

namespace gnomon::msl {

// Throws SourceError.
Signature signatureOf(const clang::FunctionDecl& function, Types& types);

}  // namespace gnomon::msl
