#include "metal/rules.h"

#include <map>
#include <mutex>
#include <set>

namespace MTL {
const NS::ErrorDomain LibraryErrorDomain = MTLSTR("MTLLibraryErrorDomain");
}  // namespace MTL

namespace gnomon::metal {
namespace {

struct RuleText {
  const char* name;
  const char* message;
};

constexpr RuleText kRules[] = {
#define GNOMON_RULE(name, message) {#name, message},
#include "metal/rules.def"
#undef GNOMON_RULE
};

const RuleText& textOf(Rule rule) { return kRules[static_cast<size_t>(rule)]; }

MTL::LibraryError libraryErrorFor(Rule rule) {
  if (rule == Rule::FileNotFound) return MTL::LibraryErrorFileNotFound;
  if (rule == Rule::FunctionNotFound) return MTL::LibraryErrorFunctionNotFound;
  if (rule == Rule::Unsupported || rule == Rule::BadLibrary) return MTL::LibraryErrorUnsupported;
  return MTL::LibraryErrorCompileFailure;
}

}  // namespace

Failure::Failure(Rule broken, fmt::format_args arguments)
    : std::runtime_error(fmt::vformat(textOf(broken).message, arguments)), rule(broken) {}

std::string describe(const char* noun, const MTL::detail::Labelled* object) {
  if (!object || !object->label()) return fmt::format("the {}", noun);
  return fmt::format("{} '{}'", noun, object->label()->utf8String());
}

std::string explain(const Site& site, const Failure& failure) {
  if (failure.rule == Rule::CompileFailure) return failure.what();
  const NS::String* label = site.object ? site.object->label() : nullptr;
  return fmt::format("{}{}: {} [{}]", site.call, label ? fmt::format(" on '{}'", label->utf8String()) : "",
                     failure.what(), textOf(failure.rule).name);
}

void print(const char* severity, const Site& site, const Failure& failure) {
  // A mistake that recurs with other values in every frame must not flood the terminal or fill memory.
  constexpr size_t kMessagesPerRule = 32;
  static std::mutex mutex;
  static auto& printed = *new std::map<Rule, std::set<std::string>>;

  const std::string text = explain(site, failure);
  const std::lock_guard lock(mutex);
  std::set<std::string>& earlier = printed[failure.rule];
  if (earlier.size() < kMessagesPerRule && earlier.insert(text).second) {
    std::fprintf(stderr, "gnomon: %s: %s\n", severity, text.c_str());
  }
}

void deliver(const Site& site, const Failure& failure, NS::Error** error) {
  if (!error) return print("error", site, failure);
  *error = NS::detail::makeError(MTL::LibraryErrorDomain, libraryErrorFor(failure.rule), explain(site, failure));
}

}  // namespace gnomon::metal
