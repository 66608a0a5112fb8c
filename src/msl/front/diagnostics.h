// Prints Clang's diagnostics in Metal's terms.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <memory>

namespace gnomon::msl {

std::unique_ptr<clang::DiagnosticConsumer> makeDiagnosticPrinter(clang::DiagnosticOptions& options);

}  // namespace gnomon::msl
