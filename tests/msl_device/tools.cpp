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

std::string compileGlsl(const std::string& source) {
  return convert(source, "glslangValidator -S comp --target-env vulkan1.2 in -o out");
}

Kernel kernelOf(const std::string& spirv, const std::vector<metallib::Binding>& bindings) {
  return Program(metallib::Library{{wrapSpirv("main", metallib::Stage::Kernel, spirv, bindings)}}).kernel("main");
}

bool driverMiscompiles() {
  static const bool isWrong = [] {
    const std::string spirv = compileGlsl(R"(#version 460
      layout(local_size_x = 2) in;
      layout(binding = 0) buffer Data { uint data[]; };
      void main() {
        uint hash = 1;
        for (uint i = data[gl_LocalInvocationIndex]; i != 0; i--, hash = hash * 3 + i) hash = hash * 5 + 1;
        data[gl_LocalInvocationIndex] = hash;
      })");
    const Buffer data(std::vector<uint32_t>{2, 3});
    kernelOf(spirv, {{.written = true, .isPointer = true}}).run({{data}}, {2, 1, 1}, {2, 1, 1});
    return data.as<uint32_t>()[0] != ((6 * 3 + 1) * 5 + 1) * 3;
  }();
  return isWrong;
}

HostProgram::HostProgram(const std::string& source) {
  const ScratchFolder folder;
  runIn(folder, readSource("host_prelude.inc") + "#line 1\n" + source,
        "'" GNOMON_HOST_COMPILER
        "' -x c++ -std=c++23 -w -fwrapv -fsigned-char -ffp-contract=off -fsanitize=undefined -fsanitize-trap=undefined "
        "-fno-rtti -shared -fPIC -fuse-ld=lld in -o out");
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
