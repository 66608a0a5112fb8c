// Arrays, dictionaries, numbers and errors.
#include <fmt/core.h>

#include <Foundation/Foundation.hpp>

namespace NS {

Array* Array::init(const Object* const* objects, UInteger count) {
  for (UInteger i = 0; i < count; ++i) objects_.push_back(detail::hold(objects[i]));
  return this;
}

UInteger Array::count() const { return this == nullptr ? 0 : objects_.size(); }

Object* Array::at(UInteger index) const {
  if (this == nullptr) return nullptr;
  if (index >= count()) detail::abortOnIndex("object", index, count());
  return objects_[index].get();
}

String* Array::description() const {
  std::string text;
  for (const SharedPtr<Object>& object : objects_) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", object->description()->utf8String());
  }
  return String::string(("(" + text + ")").c_str(), UTF8StringEncoding);
}

Dictionary* Dictionary::init(const Object* const* objects, const Object* const* keys, UInteger count) {
  keys_->init(keys, count);
  objects_->init(objects, count);
  return this;
}

UInteger Dictionary::count() const { return this == nullptr ? 0 : keys_->count(); }

Object* Dictionary::find(const Object* key) const {
  for (UInteger i = 0; i < count(); ++i) {
    if (keys_->object(i)->isEqual(key)) return objects_->object(i);
  }
  return nullptr;
}

uint64_t Number::bits() const {
  if (!(value_ >= INT64_MIN && value_ <= UINT64_MAX)) return 0;
  return value_ < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value_)) : static_cast<uint64_t>(value_);
}

ComparisonResult Number::compare(const Number* other) const {
  return static_cast<ComparisonResult>((value_ > other->value_) - (value_ < other->value_));
}

bool Number::isEqual(const Object* other) const {
  const auto* number = dynamic_cast<const Number*>(other);
  return number && number->value_ == value_;
}

String* Number::description() const {
  const std::string text = isInteger_ ? fmt::format("{:.0f}", value_) : fmt::format("{}", doubleValue());
  return String::string(text.c_str(), UTF8StringEncoding);
}

const ErrorDomain CocoaErrorDomain = MTLSTR("NSCocoaErrorDomain");
const ErrorDomain POSIXErrorDomain = MTLSTR("NSPOSIXErrorDomain");
const ErrorUserInfoKey LocalizedDescriptionKey = MTLSTR("NSLocalizedDescription");
const ErrorUserInfoKey LocalizedFailureReasonErrorKey = MTLSTR("NSLocalizedFailureReason");
const ErrorUserInfoKey LocalizedRecoverySuggestionErrorKey = MTLSTR("NSLocalizedRecoverySuggestion");
const ErrorUserInfoKey LocalizedRecoveryOptionsErrorKey = MTLSTR("NSLocalizedRecoveryOptions");
const ErrorUserInfoKey UnderlyingErrorKey = MTLSTR("NSUnderlyingError");
const ErrorUserInfoKey FilePathErrorKey = MTLSTR("NSFilePath");

Error* Error::init(ErrorDomain domain, Integer code, Dictionary* userInfo) {
  domain_ = RetainPtr(domain);
  code_ = code;
  userInfo_ = RetainPtr(userInfo);
  return this;
}

Integer Error::code() const { return this == nullptr ? 0 : code_; }
ErrorDomain Error::domain() const { return this == nullptr ? nullptr : domain_.get(); }
Dictionary* Error::userInfo() const { return this == nullptr ? nullptr : userInfo_.get(); }

String* Error::localizedDescription() const {
  if (this == nullptr) return nullptr;
  if (auto* description = userInfo()->object<String>(LocalizedDescriptionKey)) return description;
  const std::string text = fmt::format("{} error {}", domain_ ? domain_->utf8String() : "Unknown", code_);
  return String::string(text.c_str(), UTF8StringEncoding);
}

String* Error::localizedFailureReason() const { return userInfo()->object<String>(LocalizedFailureReasonErrorKey); }

String* Error::localizedRecoverySuggestion() const {
  return userInfo()->object<String>(LocalizedRecoverySuggestionErrorKey);
}

Array* Error::localizedRecoveryOptions() const { return userInfo()->object<Array>(LocalizedRecoveryOptionsErrorKey); }

Error* detail::makeError(ErrorDomain domain, Integer code, const std::string& description) {
  const String* text = String::string(description.c_str(), UTF8StringEncoding);
  return Error::error(domain, code, Dictionary::dictionary(text, LocalizedDescriptionKey));
}

}  // namespace NS
