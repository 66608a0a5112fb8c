// Reads the values of options. Functions throw UsageError.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gnomon/error.h"
#include "gnomon/scene.h"

namespace gnomon::cli {

// The command line is at fault, not a file or the device.
class UsageError : public Error {
 public:
  using Error::Error;
};

constexpr double kLargestNumber = 1e15;

double parseNumber(std::string_view text, double least = -kLargestNumber, double most = kLargestNumber);
double parsePositive(std::string_view text);
int parseInteger(std::string_view text, int least, int most);
// To radians.
double parseDegrees(std::string_view text, double least, double most);

// From `fewest` to `most` fields.
std::vector<std::string_view> splitFields(std::string_view text, char separator, size_t fewest, size_t most);
// From three fields, starting at `first`.
Vector parseVector(const std::vector<std::string_view>& fields, size_t first = 0);
Vector parseVector(std::string_view text);
// The position of `text` in a list such as "auto|hardware|compute".
size_t parseChoice(std::string_view text, std::string_view choices);

std::string lowerCase(std::string text);

}  // namespace gnomon::cli
