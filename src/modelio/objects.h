// Between C++'s containers and exceptions, and Foundation's.
#pragma once

#include <Foundation/Foundation.hpp>
#include <algorithm>
#include <ranges>

#include "gnomon/error.h"

namespace gnomon::modelio {

inline std::string toText(const NS::String* string) { return string ? string->utf8String() : ""; }

inline NS::SharedPtr<NS::String> toString(const std::string& text) {
  return NS::TransferPtr(NS::String::alloc()->init(text.c_str(), NS::UTF8StringEncoding));
}

inline std::string toPath(const NS::URL* url) {
  if (!url || !url->fileSystemRepresentation()) throw Error("the URL does not name a file");
  return url->fileSystemRepresentation();
}

template <class Class>
NS::SharedPtr<NS::Array> toArray(const std::vector<NS::SharedPtr<Class>>& owners) {
  std::vector<const NS::Object*> objects(owners.size());
  std::ranges::transform(owners, objects.begin(), &NS::SharedPtr<Class>::get);
  return NS::TransferPtr(NS::Array::alloc()->init(objects.data(), objects.size()));
}

template <class Class>
std::vector<Class*> elements(const NS::Array* array) {
  std::vector<Class*> objects(array ? array->count() : 0);
  for (size_t i = 0; i < objects.size(); ++i) objects[i] = array->object<Class>(i);
  return objects;
}

inline void warn(const char* call, const std::string& message) {
  std::fprintf(stderr, "gnomon: %s: %s\n", call, message.c_str());
}

// Returns what `action` does, or null if it throws. The reason goes to `error`, or without one to standard error.
template <class Action>
auto attempt(const char* call, Action action, NS::Error** error = nullptr, NS::ErrorDomain domain = nullptr) {
  try {
    return action();
  } catch (const std::exception& failure) {
    if (error) {
      *error = NS::detail::makeError(domain, 0, failure.what());
    } else {
      warn(call, failure.what());
    }
    return decltype(action())();
  }
}

}  // namespace gnomon::modelio
