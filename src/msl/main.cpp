// gnomon-msl, which is `gnomon compile`.
#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/thread.h>

#include <filesystem>
#include <set>

#include "msl/command_line.h"
#include "msl/front/unit.h"
#include "msl/program.h"
#include "msl/reflection.h"

namespace gnomon::msl {
namespace {

namespace fs = std::filesystem;
using Action = CommandLine::Action;
using llvm::StringRef;

constexpr uint64_t kMaxInputBytes = 256 << 20;
// Clang and the lowering recurse as deeply as the source nests. Only the pages in use take memory.
constexpr unsigned kStackBytes = 256U << 20;

// Calls are inlined across files, so an .air file is preprocessed source. Its first line has the math mode.
constexpr StringRef kAirHeaders[] = {"// Gnomon object, safe math\n", "// Gnomon object, fast math\n"};

std::string readFile(const std::string& path) {
  std::error_code unknown;
  if (path != "-" && fs::exists(path, unknown) && !fs::is_fifo(path) &&
      (!fs::is_regular_file(path) || fs::file_size(path) > kMaxInputBytes)) {
    throw std::runtime_error(
        fmt::format("cannot read '{}': it must be a file of at most {} MiB", path, kMaxInputBytes >> 20));
  }
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) throw std::runtime_error(fmt::format("cannot read '{}': {}", path, buffer.getError().message()));
  return (*buffer)->getBuffer().str();
}

// Replaces the file only once it is complete.
void writeFile(const std::string& path, StringRef bytes) {
  if (path == "/dev/null") return;  // The one path for which the stream below is not a file's.
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    auto& file = static_cast<llvm::raw_fd_ostream&>(stream << bytes);

    file.flush();
    const std::error_code problem = file.error();
    file.clear_error();
    return llvm::errorCodeToError(problem);
  });
  if (error)
    throw std::runtime_error(
        fmt::format("cannot write '{}': {}", path, llvm::errorToErrorCode(std::move(error)).message()));
}

template <class T>
StringRef bytesOf(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

struct Inputs {
  std::vector<Source> sources;
  metallib::Library merged;
};

Inputs readInputs(const CommandLine& line) {
  Inputs inputs;
  for (const std::string& path : line.inputs) {
    Source source{path == "-" ? "program_source" : path, readFile(path), line.options};
    const StringRef text = source.text;
    const auto* header = llvm::find_if(kAirHeaders, [&](StringRef start) { return text.starts_with(start); });
    if (header != std::end(kAirHeaders)) {
      source.options = {{"-w"}, line.options.standardLibrary, line.options.languageVersion, header != kAirHeaders};
    } else if (path.ends_with(".metallib") || path.ends_with(".air")) {
      try {
        llvm::append_range(inputs.merged.functions,
                           metallib::deserialise(std::as_bytes(std::span(source.text))).functions);
      } catch (const metallib::FormatError& error) {
        throw std::runtime_error(path + ": " + error.what());
      }
      continue;
    }
    inputs.sources.push_back(std::move(source));
  }
  return inputs;
}

std::string escapedForMake(const std::string& path) {
  std::string escaped;
  for (const char c : path) escaped += c == '$' ? "$$" : c == ' ' || c == '#' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

void writeDependencies(const CommandLine& line, const std::string& output, const Program& program) {
  if (!line.writesDependencies && line.dependencyFile.empty()) return;
  std::string text = (line.dependencyTarget.empty() ? escapedForMake(output) : line.dependencyTarget) + ":";
  const std::vector<std::string> files = program.headers();
  for (const std::string& file : std::set(files.begin(), files.end())) text += " \\\n  " + escapedForMake(file);
  writeFile(line.dependencyFile.empty() ? fs::path(output).replace_extension(".d").string() : line.dependencyFile,
            text + "\n");
}

void writeLibrary(const CommandLine& line, const std::string& output, const metallib::Library& library) {
  std::set<std::string> names;
  for (const metallib::Function& function : library.functions) {
    if (!names.insert(function.name).second)
      throw std::runtime_error("two inputs have a function named '" + function.name + "'");
  }
  if (!line.spirvFolder.empty()) {
    fs::create_directories(line.spirvFolder);
    for (const metallib::Function& function : library.functions) {
      std::string name = function.name;  // [[host_name]] allows any text.
      std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\0'; }, '_');
      writeFile(fs::path(line.spirvFolder) / (name + ".spv"), bytesOf(function.spirv));
    }
  }
  if (!line.reflectionFile.empty()) writeFile(line.reflectionFile, reflectAsJson(library));
  writeFile(output, bytesOf(metallib::serialise(library)));
}

bool link(const CommandLine& line, Inputs inputs) {
  Program program(inputs.sources);
  const auto library = program.link(Program::MissingDefinitions::Refuse);
  if (!library) return false;
  llvm::append_range(inputs.merged.functions, library->functions);
  const std::string output = line.output.empty() ? "default.metallib" : line.output;
  writeLibrary(line, output, inputs.merged);
  writeDependencies(line, output, program);
  return true;
}

bool compileAlone(const CommandLine& line, Source source) {
  if (line.action == Action::Preprocess) {
    const auto text = preprocess(source);
    if (text) writeFile(line.output.empty() ? "-" : line.output, *text);
    return text.has_value();
  }
  Program program({&source, 1});
  if (!program.link(Program::MissingDefinitions::Allow)) return false;
  const std::string output = line.output.empty() ? fs::path(source.name).stem().string() + ".air" : line.output;
  if (line.action == Action::Compile) {
    source.options.frontEndArguments.emplace_back("-w");  // They have been given once.
    writeFile(output, kAirHeaders[source.options.fastMath].str() + preprocess(source).value());
  }
  writeDependencies(line, output, program);
  return true;
}

bool run(CommandLine line) {
  if (line.action == Action::Precompile) return precompile(line.inputs[0], line.output);
  if (line.action == Action::Help || line.action == Action::Version) {
    writeFile("-", line.action == Action::Help ? usage() : GNOMON_VERSION "\n");
    return true;
  }
  line.options.standardLibrary =
      (fs::read_symlink("/proc/self/exe").parent_path() / GNOMON_STANDARD_LIBRARY).lexically_normal();
  Inputs inputs = readInputs(line);
  if (line.action == Action::Link) return link(line, std::move(inputs));
  bool succeeded = true;
  for (Source& source : inputs.sources) succeeded &= compileAlone(line, std::move(source));
  return succeeded;
}

int exitCodeOf(std::span<const char* const> arguments) {
  try {
    return run(parseCommandLine(arguments)) ? 0 : 1;
  } catch (const UsageError& error) {
    fmt::print(stderr, "gnomon: {}\nRun `gnomon compile --help` for the options.\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "gnomon: {}\n", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace gnomon::msl

// Clang's headers poison the spare memory of its arenas, and its uninstrumented libraries hand that out as it is.
// They also replace the thread's signal stack, which the sanitizer would then try to unmap.
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0:use_sigaltstack=0"; }

int main(int argc, char** argv) {
  int code = 0;
  llvm::thread(std::optional(gnomon::msl::kStackBytes), [&] {
    code = gnomon::msl::exitCodeOf({argv + 1, argv + argc});
  }).join();
  return code;
}
