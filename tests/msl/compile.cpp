#include "msl/compile.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <spirv-tools/libspirv.hpp>

namespace gnomon::testing {

void Project::add(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((*this / name).parent_path());
  writeText(*this / name, text);
}

Outcome Project::run(const std::string& arguments) const {
  const std::string command =
      fmt::format("cd '{}' && '{}' >.output 2>.errors {}", path().string(), COMPILER, arguments);
  const int status = std::system(command.c_str());
  const std::string errors = readText(*this / ".errors");
  // A sanitizer's exit code is that of an ordinary error.
  const bool crashed = !WIFEXITED(status) || errors.contains("Sanitizer");
  return {crashed ? -1 : WEXITSTATUS(status), readText(*this / ".output"), errors};
}

metallib::Library Project::load(const std::string& name) const { return loadLibrary(*this / name); }

metallib::Library loadLibrary(const std::filesystem::path& path) {
  const std::string bytes = readText(path);
  return metallib::deserialise(std::as_bytes(std::span(bytes)));
}

Outcome tryCompiling(const std::string& source, const std::string& flags) {
  const Project project;
  project.add("a.metal", kPreamble + source);
  return project.run("a.metal -o - " + flags);
}

metallib::Library compile(const std::string& source, const std::string& flags) {
  const Outcome outcome = tryCompiling(source, flags);
  if (outcome.code != 0) throw std::runtime_error(outcome.errors);
  metallib::Library library = metallib::deserialise(std::as_bytes(std::span(outcome.output)));
  for (const metallib::Function& function : library.functions) {
    if (const std::string complaints = complaintsAbout(function); !complaints.empty())
      throw std::runtime_error(complaints);
  }
  return library;
}

std::string complaintsAbout(const metallib::Function& function) {
  std::string complaints;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { complaints += message; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  return tools.Validate(function.spirv.data(), function.spirv.size(), options) ? "" : function.name + ": " + complaints;
}

std::string disassemble(const metallib::Function& function) {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(function.spirv, &text);
  return text;
}

}  // namespace gnomon::testing
