#include "msl_device/tools.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "support/files.h"

namespace gnomon::testing {
namespace {

void runIn(const ScratchFolder& folder, const std::string& input, const std::string& command) {
  writeText(folder / "in", input);
  if (std::system(fmt::format("cd '{}' && ({}) >log 2>&1", folder.path().string(), command).c_str()) != 0) {
    throw Error(command + " failed:\n" + readText(folder / "log"));
  }
}

}  // namespace

std::string convert(const std::string& input, const std::string& command) {
  const ScratchFolder folder;
  runIn(folder, input, command);
  return readText(folder / "out");
}

HostProgram::HostProgram(const std::string& source) {
  const ScratchFolder folder;
  runIn(folder, readSource("host_prelude.inc") + "#line 1\n" + source,
        "'" GNOMON_HOST_COMPILER
        "' -x c++ -std=c++20 -w -fwrapv -fsigned-char -ffp-contract=off -fsanitize=undefined -fsanitize-trap=undefined "
        "-fno-rtti -shared -fPIC -fuse-ld=lld-19 in -o out");
  void* handle = dlopen((folder / "out").c_str(), RTLD_NOW);
  if (!handle) throw Error(dlerror());
  library_.reset(handle, dlclose);
}

void* HostProgram::address(const std::string& name) const {
  void* found = dlsym(library_.get(), name.c_str());
  if (!found) throw Error(dlerror());
  return found;
}

std::string readSource(const std::string& name) { return readText(std::filesystem::path(GNOMON_TEST_SOURCES) / name); }

uint32_t seedCount(uint32_t usual) {
  const char* wanted = std::getenv("GNOMON_TEST_SEEDS");
  return wanted ? std::stoul(wanted) : usual;
}

}  // namespace gnomon::testing
