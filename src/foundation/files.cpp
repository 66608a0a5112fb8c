// URLs and bundles.
#include <Foundation/Foundation.hpp>
#include <charconv>
#include <filesystem>

namespace NS {
namespace {

constexpr std::string_view kFileScheme = "file://";

String* toString(const std::string& text) { return String::string(text.c_str(), UTF8StringEncoding); }

std::string textOf(const String* string) { return string ? string->utf8String() : ""; }

std::string decodePercents(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                         std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr > &text[i + 2];
    decoded += escaped ? static_cast<char>(byte) : text[i];
    if (escaped) i += 2;
  }
  return decoded;
}

std::filesystem::path executable() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

}  // namespace

URL* URL::init(const String* text) {
  text_ = textOf(text);
  isFile_ = text_.starts_with(kFileScheme);
  if (isFile_) text_ = decodePercents(std::string_view(text_).substr(kFileScheme.size()));
  return this;
}

URL* URL::initFileURLWithPath(const String* path) {
  std::error_code ignored;
  text_ = std::filesystem::absolute(textOf(path), ignored);
  isFile_ = true;
  return this;
}

const char* URL::fileSystemRepresentation() const { return this != nullptr && isFile_ ? text_.c_str() : nullptr; }

String* URL::description() const { return toString(isFile_ ? std::string(kFileScheme) + text_ : text_); }

Bundle* Bundle::mainBundle() {
  static Bundle* const bundle = alloc()->init(toString(executable().parent_path()));
  return bundle;
}

Bundle* Bundle::init(const String* path) {
  path_ = textOf(path);
  return this;
}

String* Bundle::executablePath() const { return this == mainBundle() ? toString(executable()) : nullptr; }

}  // namespace NS

NS::String* NSTemporaryDirectory() {
  const char* folder = std::getenv("TMPDIR");
  return NS::toString(std::filesystem::path(folder && *folder ? folder : "/tmp") / "");
}
