#include "cli/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

namespace gnomon::cli {

double parseNumber(std::string_view text, double least, double most) {
  std::string_view digits = text;
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || !std::isfinite(value)) {
    throw UsageError(fmt::format("'{}' is not a number", text));
  }
  if (value < least || value > most)
    throw UsageError(fmt::format("{} is not between {:g} and {:g}", text, least, most));
  return value;
}

double parsePositive(std::string_view text) {
  const double value = parseNumber(text);
  if (value <= 0) throw UsageError(fmt::format("{} is not above zero", text));
  return value;
}

int parseInteger(std::string_view text, int least, int most) {
  const double value = parseNumber(text, least, most);
  if (value != std::floor(value)) throw UsageError(fmt::format("{} is not a whole number", text));
  return int(value);
}

double parseDegrees(std::string_view text, double least, double most) {
  return parseNumber(text, least, most) * std::numbers::pi / 180;
}

std::vector<std::string_view> splitFields(std::string_view text, char separator, size_t fewest, size_t most) {
  std::vector<std::string_view> fields;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    fields.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  if (fields.size() < fewest || fields.size() > most) {
    const std::string count = fewest == most ? std::to_string(most) : fmt::format("{} or {}", fewest, most);
    throw UsageError(fmt::format("'{}' is not {} numbers with '{}' between them", text, count, separator));
  }
  return fields;
}

Vector parseVector(const std::vector<std::string_view>& fields, size_t first) {
  return {parseNumber(fields[first]), parseNumber(fields[first + 1]), parseNumber(fields[first + 2])};
}

Vector parseVector(std::string_view text) { return parseVector(splitFields(text, ',', 3, 3)); }

size_t parseChoice(std::string_view text, std::string_view choices) {
  const auto names = splitFields(choices, '|', 1, choices.size());
  const auto found = std::find(names.begin(), names.end(), lowerCase(std::string(text)));
  if (found == names.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, choices));
  return found - names.begin();
}

std::string lowerCase(std::string text) {
  for (char& letter : text) letter = char(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace gnomon::cli
