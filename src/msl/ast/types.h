// The layouts of Clang's types.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/DenseMap.h>

#include <deque>

#include "msl/ast/library.h"
#include "msl/lower/value.h"

namespace gnomon::msl {

// Serves all the files of a library, which share a target.
class Types {
 public:
  explicit Types(const clang::ASTContext& context) : context_(context) {}

  // Throws LoweringError for a type that has no place in a shader.
  const Layout& of(clang::QualType type);

  // For a bit-field, the offset of the whole integer that holds it.
  uint32_t offsetOf(const clang::FieldDecl& field);
  uint32_t firstBitOf(const clang::FieldDecl& field);
  static uint32_t offsetOfBase(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base);

 private:
  Layout make(clang::QualType type);
  Layout makeRecord(clang::QualType type);

  const clang::ASTContext& context_;
  std::deque<Layout> layouts_;
  llvm::DenseMap<const clang::Type*, const Layout*> byType_;
};

}  // namespace gnomon::msl
