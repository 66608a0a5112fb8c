// Parses a command line, runs its command, and turns the outcome into an exit code.
#pragma once

#include <exception>

#include "cli/options.h"

namespace gnomon::cli {

constexpr int kExitDone = 0;
constexpr int kExitFailure = 1;
constexpr int kExitBadUsage = 2;

struct Command {
  enum class Inputs : uint8_t { None, One, Many };

  std::string name;
  std::string description;
  Inputs inputs = Inputs::None;
  std::vector<OptionGroup> groups;
  std::function<int()> run;
};

// `program` is the whole command line's command. With `subcommands`, the first argument must name one of them.
int runProgram(const Command& program, const std::vector<Command>& subcommands, Options& options, int argc,
               char** argv);

// `gnomon view`, which is a program of its own so that the other commands need no window system.
Command viewCommand(Options& options, const std::function<void(const Options&)>& view);
int run(int argc, char** argv, const std::function<void(const Options&)>& view);

// One line on standard error.
void report(const std::string& message);
// Reports the error, and returns the exit code for it.
int reportFailure(const std::exception& error);

}  // namespace gnomon::cli
