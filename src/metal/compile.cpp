#include "metal/compile.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "metal/rules.h"

namespace gnomon::metal {
namespace {

// A standard stream of the compiler. Unlike a pipe it never fills, so neither side can block the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {}) : descriptor_(memfd_create("gnomon", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, content.data(), content.size(), 0) != std::ssize(content)) {
      close(descriptor_);
      fail(Rule::OutOfMemory, "the compiler's input");
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string content() const {
    std::string bytes(lseek(descriptor_, 0, SEEK_END), 0);
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

 private:
  int descriptor_;
};

// Found as the library loads, before the program can change its working directory.
const std::string& compilerPath = *new std::string([] {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&compile), &library);
  std::error_code ignored;
  return (std::filesystem::canonical(library.dli_fname, ignored).parent_path() / GNOMON_COMPILER).lexically_normal();
}());

std::vector<std::string> commandLine(const MTL::CompileOptions* options) {
  std::vector<std::string> words = {compilerPath, "-", "-o", "-"};
  if (!options) return words;
  if (!options->fastMathEnabled()) words.emplace_back("-fno-fast-math");
  if (const NS::Dictionary* macros = options->preprocessorMacros()) {
    const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    NS::Enumerator<NS::Object>* names = macros->keyEnumerator();
    while (const NS::Object* name = names->nextObject()) {
      words.push_back(
          fmt::format("-D{}={}", name->description()->utf8String(), macros->object(name)->description()->utf8String()));
    }
  }
  return words;
}

}  // namespace

std::string compile(std::string_view source, const MTL::CompileOptions* options) {
  std::vector<std::string> words = commandLine(options);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  const MemoryFile input(source);
  const MemoryFile output;
  const MemoryFile diagnostics;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, diagnostics.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail(Rule::FileNotFound, compilerPath, std::strerror(error));

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  std::string library = output.content();
  if (status == 0 && !library.empty()) return library;
  std::string message = diagnostics.content();
  if (WIFSIGNALED(status)) message += fmt::format("the compiler was stopped by signal {}", WTERMSIG(status));
  fail(Rule::CompileFailure, message);
}

}  // namespace gnomon::metal
