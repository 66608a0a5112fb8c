#include "cli/output_names.h"

#include <fmt/core.h>

#include <map>

#include "cli/values.h"

namespace gnomon::cli {
namespace {

namespace fs = std::filesystem;
constexpr std::string_view kName = "{name}";

std::string withName(std::string text, const std::string& name) {
  for (size_t at = text.find(kName); at != std::string::npos; at = text.find(kName, at + name.size())) {
    text.replace(at, kName.size(), name);
  }
  return text;
}

// Stems. Those that clash get their extension if that tells them apart, then as many of their folders as it takes.
std::vector<std::string> distinctNames(const std::vector<fs::path>& inputs) {
  std::vector<std::string> names;
  std::vector<fs::path> folders;
  std::map<fs::path, int> namesakes;
  for (const fs::path& input : inputs) ++namesakes[fs::path(input).replace_extension()];
  for (const fs::path& input : inputs) {
    std::string name = input.empty() ? "demo" : input.stem().string();
    const std::string extension = input.extension().string();
    if (namesakes[fs::path(input).replace_extension()] > 1 && !extension.empty()) name += "-" + extension.substr(1);
    names.push_back(name);
    folders.push_back(fs::absolute(input.empty() ? "." : input).lexically_normal().parent_path());
  }
  for (bool clash = true; clash;) {
    clash = false;
    std::map<std::string, int> uses;
    for (const std::string& name : names) ++uses[name];
    for (size_t i = 0; i < names.size(); ++i) {
      if (uses[names[i]] == 1) continue;
      if (!folders[i].has_filename()) throw UsageError(fmt::format("{} is given twice", inputs[i].string()));
      names[i] = folders[i].filename().string() + "-" + names[i];
      folders[i] = folders[i].parent_path();
      clash = true;
    }
  }
  return names;
}

struct NumberField {
  size_t start = 0;
  size_t length = 0;
  int digits = 0;
};

std::optional<NumberField> findNumberField(const std::string& pattern) {
  const size_t file = pattern.rfind('/') + 1;
  if (const size_t start = pattern.find('#', file); start != std::string::npos) {
    const size_t length = pattern.find_first_not_of('#', start) - start;
    return NumberField{start, length, int(length)};
  }
  const size_t start = pattern.find('%', file);
  if (start == std::string::npos) return std::nullopt;
  const size_t end = pattern.find_first_not_of("0123456789", start + 1);
  if (pattern[end] != 'd') return std::nullopt;
  return NumberField{start, end + 1 - start, parseInteger("0" + pattern.substr(start + 1, end - start - 1), 0, 20)};
}

}  // namespace

OutputNames::OutputNames(const std::string& output, const std::vector<fs::path>& inputs, bool sequence)
    : names_(distinctNames(inputs)) {
  std::string pattern = output.empty() ? "render.png" : output;
  if (pattern.ends_with('/') || fs::is_directory(pattern)) {
    fs::create_directories(pattern);
    pattern = fs::path(pattern) / "{name}.png";
  }
  const std::string extension = lowerCase(fs::path(pattern).extension());
  exr_ = extension == ".exr";
  if (!exr_ && extension != ".png" && extension != ".jpg" && extension != ".jpeg") {
    throw UsageError(fmt::format("--output: '{}' does not end in .png, .jpg, .jpeg, .exr or /", output));
  }
  const auto append = [&](std::string_view text) { pattern.insert(pattern.size() - extension.size(), text); };
  if (inputs.size() > 1 && !pattern.contains(kName)) append("-{name}");
  if (sequence && !findNumberField(pattern)) append("-####");
  before_ = pattern;
  if (sequence) {
    const NumberField field = *findNumberField(pattern);
    before_ = pattern.substr(0, field.start);
    after_ = pattern.substr(field.start + field.length);
    digits_ = field.digits;
  }
  for (size_t input = 0; input < inputs.size(); ++input) {
    const fs::path folder = path(input, 0).parent_path();
    if (!folder.empty() && !fs::is_directory(folder)) {
      throw Error(fmt::format("cannot write to {}: there is no such folder", folder.string()));
    }
  }
}

fs::path OutputNames::path(size_t input, int frame) const {
  const std::string number = digits_ ? fmt::format("{:0{}}", frame, *digits_) : "";
  return withName(before_, names_[input]) + number + withName(after_, names_[input]);
}

}  // namespace gnomon::cli
