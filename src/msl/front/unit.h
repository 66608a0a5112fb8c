// One source file, parsed by Clang.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "msl/options.h"

namespace clang {
class ASTContext;
class Decl;
}  // namespace clang

namespace gnomon::msl {

// Diagnostics go to standard error.
class Unit {
 public:
  explicit Unit(const Source& source);
  ~Unit();

  bool hasErrors() const;
  void error(clang::SourceLocation location, const std::string& message);
  clang::ASTContext& context() const;
  std::vector<std::string> headers() const;
  const Options& options() const { return options_; }
  // Every declaration of the user's outside a function or within one, template instantiations included.
  const std::vector<const clang::Decl*>& declarations() const { return declarations_; }

 private:
  struct Compiler;
  std::unique_ptr<Compiler> compiler_;
  Options options_;
  std::vector<const clang::Decl*> declarations_;
};

// Returns nothing after an error.
std::optional<std::string> preprocess(const Source& source);

// Writes the file that Options::standardLibrary names, from a header in the working folder.
bool precompile(const std::string& header, const std::string& output);

}  // namespace gnomon::msl
