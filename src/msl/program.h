// Compiles source files into a library. Diagnostics go to standard error.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "metallib/library.h"
#include "msl/options.h"

namespace gnomon::msl {

class Program {
 public:
  // Parses and checks each file.
  explicit Program(std::span<const Source> sources);
  ~Program();

  // Every file that was read, but for the standard library.
  std::vector<std::string> headers() const;
  // Generates code for every entry point. A function may be defined in another file than the one that calls it.
  // Where missing definitions are allowed, the entry points that need one are left out.
  enum class MissingDefinitions { Allow, Refuse };
  std::optional<metallib::Library> link(MissingDefinitions missing);

 private:
  bool hasErrors() const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gnomon::msl
