// The arguments of `gnomon compile`, which are those of Apple's `metal` where it has them.
#pragma once

#include <span>
#include <stdexcept>

#include "msl/options.h"

namespace gnomon::msl {

struct CommandLine {
  enum class Action { Link, Compile, Check, Preprocess, Precompile, Help, Version };

  Action action = Action::Link;
  std::vector<std::string> inputs;
  Options options;
  std::string output;
  std::string spirvFolder;
  std::string reflectionFile;
  bool writesDependencies = false;
  std::string dependencyFile;
  std::string dependencyTarget;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

CommandLine parseCommandLine(std::span<const char* const> arguments);
std::string usage();

}  // namespace gnomon::msl
