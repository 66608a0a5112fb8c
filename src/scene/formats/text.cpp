#include "scene/formats/text.h"

#include <iconv.h>

#include <algorithm>
#include <cmath>

namespace gnomon {
namespace {

// Exporters write a plus sign, their locale's decimal comma, and Microsoft's 1.#IND or -nan(ind).
std::optional<double> parseLoosely(std::string_view word) {
  if (word.find("1.#") <= 1) return NAN;
  std::string text(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || stop != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range) return text.find('-', 1) != std::string::npos ? 0 : INFINITY;
  return value;
}

}  // namespace

std::optional<Bytes> toUtf8(ByteSpan bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  const std::unique_ptr<void, decltype(&iconv_close)> closer(converter, iconv_close);
  const Bytes text(bytes.size() * 3);
  auto* in = const_cast<char*>(asText(bytes).begin());
  auto* out = reinterpret_cast<char*>(text.data());
  size_t inLeft = bytes.size();
  size_t outLeft = text.size();
  if (iconv(converter, &in, &inLeft, &out, &outLeft) == static_cast<size_t>(-1)) return std::nullopt;
  return text.slice(0, text.size() - outLeft);
}

Bytes plainText(const Bytes& file) {
  Bytes text = asText(file).starts_with("\xFF\xFE") || asText(file).starts_with("\xFE\xFF")
                   ? toUtf8(file, "UTF-16").value_or(file)
                   : file;
  if (asText(text).starts_with("\xEF\xBB\xBF")) text = text.slice(3, text.size() - 3);
  const std::string_view view = asText(text);
  // The first line shows which ending the file has.
  const size_t afterBreak = view.find_first_not_of('\r', view.substr(0, view.find('\n')).find('\r'));
  if (afterBreak != std::string_view::npos && view[afterBreak] != '\n') {
    text = Bytes::copyOf(text);
    std::replace(text.data(), text.data() + text.size(), std::byte{'\r'}, std::byte{'\n'});
  }
  return text;
}

double Words::unusualNumber(std::string_view word) {
  if (const std::optional<double> value = parseLoosely(word)) return *value;
  throw Error(word.empty() ? "a number is missing" : fmt::format("'{}' is not a number", printable(word, 40)));
}

bool Words::nextIsNumber() const { return parseLoosely(Words(*this).next()).has_value(); }

std::string_view Words::rest() {
  skipBlanks();
  const char* last = end_;
  while (last != at_ && isBlank(last[-1])) --last;
  return {at_, last};
}

size_t lineNumber(std::string_view whole, const char* place) { return 1 + std::count(whole.begin(), place, '\n'); }

std::vector<std::string_view> splitIntoChunks(std::string_view text) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  std::vector<std::string_view> chunks;
  for (; !text.empty(); text.remove_prefix(chunks.back().size())) {
    chunks.push_back(text.substr(0, std::min(text.find('\n', kChunkBytes), text.size() - 1) + 1));
  }
  return chunks;
}

}  // namespace gnomon
