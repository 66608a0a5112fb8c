#include <Foundation/Foundation.hpp>
#include <algorithm>
#include <bit>
#include <string_view>

namespace NS {
namespace {

constexpr char32_t kReplacementCharacter = 0xFFFD;

std::string_view bytesOf(const String* string) {
  const char* text = string->utf8String();
  return text ? text : "";
}

std::u16string toUtf16(const String* string) {
  const std::string_view text = bytesOf(string);
  std::u16string units;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    const int length = std::countl_one(lead);
    char32_t code = lead & (0x7F >> length);
    int read = 1;
    for (; read < length && i < text.size() && (text[i] & 0xC0) == 0x80; ++read) code = code << 6 | (text[i++] & 0x3F);
    if (length == 1 || length > 4 || read < length || code > 0x10FFFF) code = kReplacementCharacter;
    if (code >= 0x10000) {
      units += static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
      code = 0xDC00 + (code & 0x3FF);
    }
    units += static_cast<char16_t>(code);
  }
  return units;
}

// Folds ASCII and Latin-1 letters.
std::u16string foldCase(std::u16string text) {
  for (char16_t& unit : text) {
    if ((unit >= 'A' && unit <= 'Z') || (unit >= 0xC0 && unit <= 0xDE && unit != 0xD7)) unit += 0x20;
  }
  return text;
}

std::string toUtf8(std::string_view bytes, StringEncoding encoding) {
  if (encoding != ISOLatin1StringEncoding) return std::string(bytes);
  std::string text;
  for (const uint8_t byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte < 0x80 ? byte : 0x80 | (byte & 0x3F));
  }
  return text;
}

}  // namespace

String* String::init(const String* other) {
  utf8_ = bytesOf(other);
  return this;
}

String* String::init(const char* text, StringEncoding encoding) {
  if (text) utf8_ = toUtf8(text, encoding);
  return this;
}

String* String::init(void* bytes, UInteger length, StringEncoding encoding, bool freeBuffer) {
  utf8_ = toUtf8({static_cast<const char*>(bytes), length}, encoding);
  if (freeBuffer) std::free(bytes);
  return this;
}

unichar String::character(UInteger index) const {
  const std::u16string units = toUtf16(this);
  if (index >= units.size()) detail::abortOnIndex("character", index, units.size());
  return units[index];
}

UInteger String::length() const { return toUtf16(this).size(); }

const char* String::utf8String() const { return this == nullptr ? nullptr : utf8_.c_str(); }

const char* String::cString(StringEncoding encoding) const {
  if (this == nullptr || encoding == UTF8StringEncoding) return utf8String();
  const std::u16string units = toUtf16(this);
  const char16_t limit = encoding == ASCIIStringEncoding ? 0x80 : 0x100;
  if (std::ranges::any_of(units, [&](char16_t unit) { return unit >= limit; })) return nullptr;
  if (units.size() == utf8_.size()) return utf8String();
  String* holder = string();  // Keeps the bytes until the pool drains.
  holder->utf8_.assign(units.begin(), units.end());
  return holder->utf8String();
}

UInteger String::lengthOfBytes(StringEncoding encoding) const {
  const char* text = cString(encoding);
  return text ? std::strlen(text) : 0;
}

UInteger String::maximumLengthOfBytes(StringEncoding encoding) const {
  return length() * (encoding == UTF8StringEncoding ? 3 : 1);
}

bool String::isEqualToString(const String* other) const { return this != nullptr && other && utf8_ == other->utf8_; }

Range String::rangeOfString(const String* other, StringCompareOptions options) const {
  std::u16string text = toUtf16(this);
  std::u16string wanted = toUtf16(other);
  if (options & CaseInsensitiveSearch) {
    text = foldCase(text);
    wanted = foldCase(wanted);
  }
  const bool backwards = options & BackwardsSearch;
  const size_t position = backwards ? text.rfind(wanted) : text.find(wanted);
  const bool misplaced = (options & AnchoredSearch) && position != (backwards ? text.size() - wanted.size() : 0);
  if (wanted.empty() || position == std::u16string::npos || misplaced) return {NotFound, 0};
  return {position, wanted.size()};
}

ComparisonResult String::caseInsensitiveCompare(const String* other) const {
  return static_cast<ComparisonResult>(std::clamp(foldCase(toUtf16(this)).compare(foldCase(toUtf16(other))), -1, 1));
}

String* String::stringByAppendingString(const String* other) const {
  String* joined = string(this);
  joined->utf8_ += bytesOf(other);
  return joined;
}

UInteger String::hash() const { return std::hash<std::string>()(utf8_); }

bool String::isEqual(const Object* other) const { return isEqualToString(dynamic_cast<const String*>(other)); }

String* detail::constantString(const char* text) {
  // The last release destroys an object and then frees it. This one is revived instead.
  struct Immortal final : String {
    static void operator delete(Immortal* string, std::destroying_delete_t) { string->retain(); }
  };
  return (::new Immortal)->init(text, UTF8StringEncoding);
}

}  // namespace NS
