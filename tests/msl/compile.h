// Runs the compiler as its users do.
#pragma once

#include <string>

#include "metallib/library.h"
#include "support/files.h"

namespace gnomon::testing {

struct Outcome {
  int code = 0;
  std::string output;
  std::string errors;
};

// A folder to compile in.
class Project : public ScratchFolder {
 public:
  void add(const std::string& name, const std::string& text) const;
  // The arguments are in the shell's syntax.
  Outcome run(const std::string& arguments) const;
  metallib::Library load(const std::string& name = "default.metallib") const;
};

// What precedes the sources of the next two, on their first line.
constexpr const char* kPreamble = "using namespace metal; ";

Outcome tryCompiling(const std::string& source, const std::string& flags = "");
// Throws unless the source compiles to valid SPIR-V.
metallib::Library compile(const std::string& source, const std::string& flags = "");

metallib::Library loadLibrary(const std::filesystem::path& path);
// Empty when SPIRV-Tools finds the function valid for Vulkan.
std::string complaintsAbout(const metallib::Function& function);
std::string disassemble(const metallib::Function& function);

}  // namespace gnomon::testing
