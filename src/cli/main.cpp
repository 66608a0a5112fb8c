#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "cli/commands.h"

namespace {

using namespace gnomon::cli;

// Becomes the program of that name in this program's folder. `arguments[0]` is overwritten.
int become(const char* program, char** arguments) {
  std::error_code unknown;
  std::string path = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / program;
  arguments[0] = path.data();
  execv(path.c_str(), arguments);
  report(fmt::format("cannot run {}: {}", path, std::strerror(errno)));
  return kExitFailure;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "compile") return become("gnomon-msl", argv + 1);
  if (command == "view") return become("gnomon-view", argv);

  Options options;
  const Command program{.name = "gnomon", .description = "Draws 3D files with right shadows, on Metal for Linux"};
  // Listed for the help: both have programs of their own.
  const Command view{.name = "view", .description = "Look at a scene in a window"};
  const Command compile{.name = "compile", .description = "Compile Metal Shading Language to a .metallib"};
  return runProgram(program, {renderCommand(options), benchCommand(options), view, compile, devicesCommand()}, options,
                    argc, argv);
}
