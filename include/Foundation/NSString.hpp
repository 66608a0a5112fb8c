#pragma once

#include <string>

#include "NSObject.hpp"

namespace NS {

enum StringEncoding : UInteger { ASCIIStringEncoding = 1, UTF8StringEncoding = 4, ISOLatin1StringEncoding = 5 };

using StringCompareOptions = UInteger;
enum : StringCompareOptions { CaseInsensitiveSearch = 1, LiteralSearch = 2, BackwardsSearch = 4, AnchoredSearch = 8 };

using unichar = unsigned short;

// Immutable text. Lengths and indices count UTF-16 units. A null string is empty, and its C strings are null.
class String : public Copying<String> {
 public:
  static String* string() { return alloc()->autorelease(); }
  static String* string(const String* other) { return alloc()->init(other)->autorelease(); }
  static String* string(const char* text, StringEncoding encoding) {
    return alloc()->init(text, encoding)->autorelease();
  }

  using Copying::init;
  String* init(const String* other);
  String* init(const char* text, StringEncoding encoding);
  String* init(void* bytes, UInteger length, StringEncoding encoding, bool freeBuffer);

  unichar character(UInteger index) const;
  UInteger length() const;
  // Null when the encoding cannot hold the text.
  const char* cString(StringEncoding encoding) const;
  const char* utf8String() const;
  const char* fileSystemRepresentation() const { return utf8String(); }
  UInteger lengthOfBytes(StringEncoding encoding) const;
  UInteger maximumLengthOfBytes(StringEncoding encoding) const;

  bool isEqualToString(const String* other) const;
  Range rangeOfString(const String* other, StringCompareOptions options) const;
  ComparisonResult caseInsensitiveCompare(const String* other) const;
  String* stringByAppendingString(const String* other) const;

  UInteger hash() const override;
  bool isEqual(const Object* other) const override;
  String* description() const override { return const_cast<String*>(this); }

 private:
  std::string utf8_;
};

namespace detail {
// A string that no number of releases frees.
String* constantString(const char* text);
}  // namespace detail

}  // namespace NS

#define MTLSTR(literal)                                                            \
  ([] {                                                                            \
    static NS::String* const constant = NS::detail::constantString("" literal ""); \
    return constant;                                                               \
  }())
