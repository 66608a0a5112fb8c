// Lines, words and numbers of the text formats.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <vector>

#include "image/files.h"

namespace gnomon {

// Nothing if the bytes are not valid in that encoding.
std::optional<Bytes> toUtf8(ByteSpan bytes, const char* encoding);

// UTF-8 with no byte-order mark, whose lines end in LF or CRLF.
Bytes plainText(const Bytes& file);

// The words of one line.
class Words {
 public:
  explicit Words(std::string_view line = {}) : at_(line.begin()), end_(line.data() + line.size()) {}

  // A comment counts as the end.
  bool ended() {
    skipBlanks();
    return at_ == end_ || *at_ == '#';
  }

  // Empty at the end.
  std::string_view next() {
    skipBlanks();
    const char* start = at_;
    while (at_ != end_ && !isBlank(*at_)) ++at_;
    return {start, at_};
  }

  double number() {
    skipBlanks();
    double value = 0;
    const auto [stop, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || (stop != end_ && !isBlank(*stop))) return unusualNumber(next());
    at_ = stop;
    return value;
  }

  bool nextIsNumber() const;

  // All that is left, without blanks round it.
  std::string_view rest();

 private:
  // Control characters include a DOS end-of-file mark and padding with zeros.
  static bool isBlank(char c) { return static_cast<unsigned char>(c) <= ' '; }
  static double unusualNumber(std::string_view word);

  void skipBlanks() {
    while (at_ != end_ && isBlank(*at_)) ++at_;
  }

  const char* at_;
  const char* end_;
};

// Takes the first line off the text.
inline std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

size_t lineNumber(std::string_view whole, const char* place);

// Visits each line of `part`, and puts its number within `whole` before the message of any error.
template <class Visit>
void forEachLine(std::string_view whole, std::string_view part, const Visit& visit) {
  while (!part.empty()) {
    const std::string_view line = takeLine(part);
    try {
      visit(Words(line));
    } catch (const Error& error) {
      throw Error(fmt::format("line {}: {}", lineNumber(whole, line.begin()), error.what()));
    }
  }
}

// Runs of whole lines, each worth a task of its own.
std::vector<std::string_view> splitIntoChunks(std::string_view text);

}  // namespace gnomon
