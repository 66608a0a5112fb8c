#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstring>

#include "cli/values.h"

namespace gnomon::cli {
namespace {

void declare(CLI::App& app, const std::string& group, const Option& option) {
  const auto apply = [option](const std::string& text) {
    try {
      if (text.empty() && !option.value.empty()) throw UsageError("the value is empty");
      option.apply(text);
    } catch (const Error& error) {
      throw UsageError(fmt::format("{}: {}", option.names.substr(option.names.find("--")), error.what()));
    }
  };
  if (option.value.empty()) {
    app.add_flag_callback(option.names, [apply] { apply({}); }, option.help)->group(group);
    return;
  }
  const auto applyAll = [apply](const CLI::results_t& texts) {
    std::for_each(texts.begin(), texts.end(), apply);
    return true;
  };
  app.add_option(option.names, applyAll, option.help)
      ->group(group)
      ->type_name(option.value)
      ->required(option.occurs == Option::Occurs::Required)
      ->multi_option_policy(option.occurs == Option::Occurs::Repeated ? CLI::MultiOptionPolicy::TakeAll
                                                                      : CLI::MultiOptionPolicy::TakeLast);
}

void declare(CLI::App& app, const Command& command, Options& options) {
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) declare(app, group.title, option);
  }
  if (command.inputs == Command::Inputs::None) return;
  const auto store = [&options](const CLI::results_t& paths) {
    options.inputs.assign(paths.begin(), paths.end());
    return true;
  };
  app.add_option("SCENE", store, "A glTF, GLB, OBJ, PLY, STL or FBX file [a built-in demo scene]")
      ->expected(1, command.inputs == Command::Inputs::Many ? -1 : 1)
      ->allow_extra_args(command.inputs == Command::Inputs::Many);
}

int finish(const Command& command) {
  const int outcome = command.run();
  if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  return outcome;
}

}  // namespace

int runProgram(const Command& program, const std::vector<Command>& subcommands, Options& options, int argc,
               char** argv) {
  CLI::App app(program.description, program.name);
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", program.name + " " GNOMON_VERSION);
  declare(app, program, options);
  for (const Command& command : subcommands) {
    declare(*app.add_subcommand(command.name, command.description), command, options);
  }
  app.require_subcommand(0, 1);

  try {
    app.parse(argc, argv);
    checkCombination(options);
    for (const Command& command : subcommands) {
      if (app.got_subcommand(command.name)) return finish(command);
    }
    if (program.run) return finish(program);
    fmt::print(stderr, "{}", app.help());
    return kExitBadUsage;
  } catch (const CLI::Success& helpOrVersion) {
    return app.exit(helpOrVersion);
  } catch (const CLI::ParseError& error) {
    return reportFailure(UsageError(error.what()));
  } catch (const std::exception& error) {
    return reportFailure(error);
  }
}

Command viewCommand(Options& options, const std::function<void(const Options&)>& view) {
  Command command{"view", "Look at a scene in a window", Command::Inputs::One, drawingOptions(options),
                  [&options, view] {
                    view(options);
                    return kExitDone;
                  }};
  command.groups.push_back(qualityOptions(options));
  return command;
}

int run(int argc, char** argv, const std::function<void(const Options&)>& view) {
  Options options;
  return runProgram({.name = "gnomon"}, {viewCommand(options, view)}, options, argc, argv);
}

void report(const std::string& message) {
  // File names come from anywhere, and must not break the line or steer the terminal.
  std::string line = message;
  std::replace_if(line.begin(), line.end(), [](unsigned char letter) { return std::iscntrl(letter); }, ' ');
  fmt::print(stderr, "gnomon: {}\n", line);
}

int reportFailure(const std::exception& error) {
  if (dynamic_cast<const UsageError*>(&error)) {
    report(fmt::format("{} (see --help)", error.what()));
    return kExitBadUsage;
  }
  report(dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what());
  return kExitFailure;
}

}  // namespace gnomon::cli
