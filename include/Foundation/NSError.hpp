#pragma once

#include "NSArray.hpp"
#include "NSString.hpp"

namespace NS {

using ErrorDomain = String*;
extern const ErrorDomain CocoaErrorDomain;
extern const ErrorDomain POSIXErrorDomain;

using ErrorUserInfoKey = String*;
extern const ErrorUserInfoKey LocalizedDescriptionKey;
extern const ErrorUserInfoKey LocalizedFailureReasonErrorKey;
extern const ErrorUserInfoKey LocalizedRecoverySuggestionErrorKey;
extern const ErrorUserInfoKey LocalizedRecoveryOptionsErrorKey;
extern const ErrorUserInfoKey UnderlyingErrorKey;
extern const ErrorUserInfoKey FilePathErrorKey;

// Every getter of a null error returns null or zero.
class Error : public Copying<Error> {
 public:
  static Error* error(ErrorDomain domain, Integer code, Dictionary* userInfo) {
    return alloc()->init(domain, code, userInfo)->autorelease();
  }
  using Copying::init;
  Error* init(ErrorDomain domain, Integer code, Dictionary* userInfo);

  Integer code() const;
  ErrorDomain domain() const;
  Dictionary* userInfo() const;
  String* localizedDescription() const;
  String* localizedFailureReason() const;
  String* localizedRecoverySuggestion() const;
  Array* localizedRecoveryOptions() const;
  String* description() const override { return localizedDescription(); }

 private:
  SharedPtr<String> domain_;
  Integer code_ = 0;
  SharedPtr<Dictionary> userInfo_;
};

namespace detail {
// An autoreleased error with this localizedDescription.
Error* makeError(ErrorDomain domain, Integer code, const std::string& description);
}  // namespace detail

}  // namespace NS
