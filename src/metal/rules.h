// Validation: the rules that a program can break, and how a broken one is reported.
#pragma once

#include <fmt/core.h>

#include <Metal/Metal.hpp>
#include <stdexcept>
#include <string>

namespace gnomon::metal {

enum class Rule : uint8_t {
#define GNOMON_RULE(name, message) name,
#include "metal/rules.def"
#undef GNOMON_RULE
};

// Thrown inside the runtime, and caught where a call of the API entered it.
class Failure : public std::runtime_error {
 public:
  Failure(Rule broken, fmt::format_args arguments);
  Rule rule;
};

// A call of the API and the object that it was made on.
struct Site {
  const char* call;
  const MTL::detail::Labelled* object = nullptr;
};

// "buffer 'label'", or "the buffer" when there is no label.
std::string describe(const char* noun, const MTL::detail::Labelled* object);

std::string explain(const Site& site, const Failure& failure);

// Writes to standard error, unless it has already said the same.
void print(const char* severity, const Site& site, const Failure& failure);

// Abandons the call.
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Rule rule, Arguments... arguments) {
  throw Failure(rule, fmt::make_format_args(arguments...));
}

// For what a Mac would carry on from.
template <class... Arguments>
[[gnu::cold, gnu::noinline]] void warn(const Site& site, Rule rule, Arguments... arguments) {
  print("warning", site, Failure(rule, fmt::make_format_args(arguments...)));
}

template <class Class>
Class* required(Class* pointer, const char* what) {
  if (!pointer) fail(Rule::NullArgument, what);
  return pointer;
}

inline void requireAtMost(const char* what, uint64_t value, uint64_t limit) {
  if (value > limit) fail(Rule::OverLimit, what, value, limit);
}

inline void requireMultiple(const char* what, uint64_t value, uint64_t unit) {
  if (value % unit != 0) fail(Rule::Misaligned, what, value, unit);
}

// The entry of a table that is indexed by one of Metal's enumerations.
template <class Table>
auto lookUp(const Table& table, uint64_t value, const char* enumeration) {
  if (value >= std::size(table)) fail(Rule::BadEnumeration, value, enumeration);
  return table[value];
}

// Gives the failure to the caller if it asked for errors, and otherwise prints it.
void deliver(const Site& site, const Failure& failure, NS::Error** error);

// Runs the body of a call. If it fails, the call returns null or zero.
template <class Body>
auto guard(const Site& site, NS::Error** error, const Body& body) -> decltype(body()) {
  try {
    if (error) *error = nullptr;
    return body();
  } catch (const Failure& failure) {
    deliver(site, failure, error);
    return decltype(body())();
  }
}

template <class Body>
auto guard(const Site& site, const Body& body) {
  return guard(site, nullptr, body);
}

}  // namespace gnomon::metal
