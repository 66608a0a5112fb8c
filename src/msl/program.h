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

  bool hasErrors() const;
  // Every file that was read, but for the standard library.
  std::vector<std::string> headers() const;
  // Generates code for every entry point. A function may be defined in another file than the one that calls it.
  std::optional<metallib::Library> link();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gnomon::msl
