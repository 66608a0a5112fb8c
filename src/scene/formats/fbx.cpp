// FBX, by way of a helper program that turns it into GLB. assimp trusts its input, so in a process of its own a damaged
// file can do no more than stop that process.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image/modules.h"
#include "scene/load_context.h"

namespace gnomon {
namespace {

// Returns the status as waitpid gives it.
int runFilter(const std::string& program, int input, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
  const std::array<char*, 2> arguments{const_cast<char*>(program.c_str()), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(fmt::format("cannot run {}: {}", program, std::generic_category().message(error)));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

}  // namespace

Scene readFbx(const Bytes& file, LoadContext& context) {
  const FileDescriptor input(memfd_create("fbx", MFD_CLOEXEC));
  const FileDescriptor output(memfd_create("glb", MFD_CLOEXEC));
  if (output.get() < 0 || !input.write(file))
    throw Error("cannot pass it to the FBX reader: " + std::generic_category().message(errno));
  const int status = runFilter(libraryFolder() / "gnomon-fbx", input.get(), output.get());
  if (WIFSIGNALED(status)) {
    const bool slow = WTERMSIG(status) == SIGXCPU;
    throw Error(slow ? "the FBX is damaged: reading it went over the time limit"
                     : "the FBX is damaged: it stopped the reader");
  }
  const Bytes result = readFile(output, "the FBX reader's output");
  if (!asText(result).starts_with("glTF")) {
    throw Error(result.size() == 0 ? "the FBX reader did not start" : "bad FBX: " + printable(asText(result)));
  }
  return readGltf(result, context);
}

}  // namespace gnomon
