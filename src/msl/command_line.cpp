// Flags such as -std=metal3.0 and -Werror have one dash and a long name, which CLI11 cannot parse.
#include "msl/command_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace gnomon::msl {
namespace {

using Action = CommandLine::Action;
using Text = const std::string&;

struct Flag {
  enum Form { Alone, Joined, JoinedOrSeparate };
  std::string_view name;
  Form form;
  void (*apply)(CommandLine&, Text value);
  std::string_view valueName;
  std::string_view help;  // Empty for aliases, and for flags that change nothing here.
};

template <Action action>
void setAction(CommandLine& line, Text /*unused*/) {
  line.action = action;
}
template <std::string CommandLine::* member>
void setText(CommandLine& line, Text value) {
  line.*member = value;
}
template <bool isOn>
void setFastMath(CommandLine& line, Text /*unused*/) {
  line.options.fastMath = isOn;
}
void ignore(CommandLine& /*unused*/, Text /*unused*/) {}
void wantDependencies(CommandLine& line, Text /*unused*/) { line.writesDependencies = true; }
void forward(CommandLine& line, std::initializer_list<std::string> arguments) {
  line.options.frontEndArguments.insert(line.options.frontEndArguments.end(), arguments);
}

void setStandard(CommandLine& line, Text name) {
  std::string_view rest = name;
  for (const std::string_view platform : {"macos-", "ios-", "osx-"}) {
    if (rest.starts_with(platform)) rest.remove_prefix(platform.size());
  }
  for (const int version : {100, 110, 120, 200, 210, 220, 230, 240, 300, 310, 320}) {
    line.options.languageVersion = version;
    if (rest == fmt::format("metal{}.{}", version / 100, version / 10 % 10)) return;
  }
  throw UsageError("unknown language standard '" + name + "': use metal1.0 to metal3.2");
}

// There is one strict mode, which any of the finer flags can ask for.
void setMathMode(CommandLine& line, Text mode) {
  if (mode == "fast" || mode == "on") return;
  if (mode != "relaxed" && mode != "safe" && mode != "precise" && mode != "off")
    throw UsageError("unknown math mode '" + mode + "'");
  line.options.fastMath = false;
}

// Where one name begins with another, the longer comes first.
constexpr Flag kFlags[] = {
    {"-o", Flag::JoinedOrSeparate, setText<&CommandLine::output>, " FILE",
     "Write here (default: default.metallib); - is standard output"},
    {"-I", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-I", value}); }, " DIR",
     "Look here for headers"},
    {"-D", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-D", value}); }, " NAME[=VALUE]",
     "Define a macro"},
    {"-U", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-U", value}); }, " NAME",
     "Undefine a macro"},
    {"-include", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-include", value}); },
     " FILE", "Include a header first"},
    {"-isystem", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-isystem", value}); }},
    {"-iquote", Flag::JoinedOrSeparate, [](CommandLine& line, Text value) { forward(line, {"-iquote", value}); }},
    {"-c", Flag::Alone, setAction<Action::Compile>, "",
     "Check each file and write FILE.air, to be given as an input later"},
    {"-E", Flag::Alone, setAction<Action::Preprocess>, "", "Only preprocess"},
    {"-fsyntax-only", Flag::Alone, setAction<Action::Check>, "", "Only check"},
    {"-std=", Flag::Joined, setStandard, "metal3.1", "Set __METAL_VERSION__"},
    {"-ffast-math", Flag::Alone, setFastMath<true>},
    {"-fno-fast-math", Flag::Alone, setFastMath<false>, "",
     "Keep the order of float arithmetic and the handling of NaN"},
    {"-fmetal-math-mode=", Flag::Joined, setMathMode},
    {"-fmetal-math-fp32-functions=", Flag::Joined, setMathMode},
    {"-ffp-contract=", Flag::Joined, setMathMode},
    {"-W", Flag::Joined, [](CommandLine& line, Text value) { forward(line, {"-W" + value}); }, "NAME",
     "Set a warning as for Clang: -Wall, -Werror, -Wno-unused"},
    {"-w", Flag::Alone, [](CommandLine& line, Text) { forward(line, {"-w"}); }, "", "Give no warnings"},
    {"-fdiagnostics-parseable-fixits", Flag::Alone,
     [](CommandLine& line, Text) { forward(line, {"-fdiagnostics-parseable-fixits"}); }},
    {"-MD", Flag::Alone, wantDependencies, "", "Write a Make-style dependency file beside the output"},
    {"-MMD", Flag::Alone, wantDependencies},
    {"-MF", Flag::JoinedOrSeparate, setText<&CommandLine::dependencyFile>, " FILE", "Write it here instead"},
    {"-MT", Flag::JoinedOrSeparate, setText<&CommandLine::dependencyTarget>, " NAME", "Name its target"},
    {"--emit-spirv", Flag::JoinedOrSeparate, setText<&CommandLine::spirvFolder>, " DIR",
     "Also write each function as DIR/NAME.spv"},
    {"--reflect", Flag::JoinedOrSeparate, setText<&CommandLine::reflectionFile>, " FILE",
     "Also describe the functions as JSON; - is standard output"},
    {"--precompile", Flag::Alone, setAction<Action::Precompile>},
    {"--version", Flag::Alone, setAction<Action::Version>},
    {"--help", Flag::Alone, setAction<Action::Help>},
    {"-h", Flag::Alone, setAction<Action::Help>},
    {"-O", Flag::Joined, ignore},
    {"-fmodules", Flag::Joined, ignore},
    {"-fno-modules", Flag::Alone, ignore},
    {"-fimplicit-module-maps", Flag::Alone, ignore},
    {"-fno-implicit-module-maps", Flag::Alone, ignore},
    {"-g", Flag::Joined, ignore},
    {"-MP", Flag::Alone, ignore},
    {"-x", Flag::JoinedOrSeparate, ignore},
    {"-target", Flag::JoinedOrSeparate, ignore},
    {"-isysroot", Flag::JoinedOrSeparate, ignore},
    {"-mmacosx-version-min=", Flag::Joined, ignore},
    {"-mmacos-version-min=", Flag::Joined, ignore},
    {"-mios-version-min=", Flag::Joined, ignore},
    {"-frecord-sources", Flag::Joined, ignore},

    {"-fpreserve-invariance", Flag::Alone, ignore},
};

}  // namespace

CommandLine parseCommandLine(std::span<const char* const> arguments) {
  CommandLine line;
  bool takesFlags = true;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string_view argument = arguments[index];
    if (!takesFlags || !argument.starts_with('-') || argument == "-") {
      line.inputs.emplace_back(argument);
      continue;
    }
    takesFlags = argument != "--";
    if (!takesFlags) continue;
    const Flag* flag = std::ranges::find_if(kFlags, [&](const Flag& known) {
      return known.form == Flag::Alone ? argument == known.name : argument.starts_with(known.name);
    });
    if (flag == std::end(kFlags)) throw UsageError(fmt::format("unknown option '{}'", argument));
    std::string_view value = argument.substr(flag->name.size());
    if (flag->form == Flag::JoinedOrSeparate && value.empty()) {
      if (++index == arguments.size()) throw UsageError(fmt::format("'{}' needs a value", argument));
      value = arguments[index];
    } else if (flag->name.starts_with("--") && flag->form != Flag::Alone) {
      if (!value.starts_with('=')) throw UsageError(fmt::format("unknown option '{}'", argument));
      value.remove_prefix(1);
    }
    flag->apply(line, std::string(value));
  }
  if (line.action >= Action::Help) return line;
  if (line.inputs.empty()) throw UsageError("no input files");
  for (const std::string& input : line.inputs) {
    std::error_code absent;
    if (!input.ends_with(".metallib") && std::filesystem::equivalent(input, line.output, absent)) {
      throw UsageError("the output '" + line.output + "' is also an input");
    }
  }
  if (line.action != Action::Link && (!line.spirvFolder.empty() || !line.reflectionFile.empty())) {
    throw UsageError("--emit-spirv and --reflect cannot go with -c, -E or -fsyntax-only");
  }
  if (line.action == Action::Compile && line.inputs.size() > 1 && !(line.output + line.dependencyFile).empty()) {
    throw UsageError("with -c and several inputs, each has its own output: leave out -o and -MF");
  }
  return line;
}

std::string usage() {
  std::string text =
      "Compile Metal Shading Language to a .metallib\n"
      "Usage: gnomon compile [OPTIONS] FILE...\n\n"
      "Each FILE is a source (- is standard input), an .air from -c, or a .metallib to merge.\n\nOptions:\n";
  for (const Flag& flag : kFlags) {
    if (!flag.help.empty())
      text += fmt::format("  {:<20}{}\n", fmt::format("{}{}", flag.name, flag.valueName), flag.help);
  }
  return text;
}

}  // namespace gnomon::msl
