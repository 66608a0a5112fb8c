#pragma once

#include "metal/object.h"

namespace gnomon::metal {

// `origin` names the bytes in messages.
MTL::Library* newLibrary(Context& context, std::string_view bytes, const std::string& origin);
MTL::Library* newLibraryFromFile(Context& context, const std::string& path);

// Runs a `new` call on another thread, and lends its result to the handler.
template <class Class, class Make>
void makeLater(const Make& make, const std::function<void(Class*, NS::Error*)>& handler) {
  const std::function<void()> task = [=] {
    NS::Error* error = nullptr;
    const auto result = NS::TransferPtr(make(&error));
    if (handler) handler(result.get(), error);
  };
  dispatch_async(dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0), ^{
    task();
  });
}

// What a descriptor holds at the time of the call.
template <class Descriptor>
NS::SharedPtr<Descriptor> snapshot(const Descriptor* descriptor) {
  return NS::TransferPtr(descriptor ? descriptor->copy() : nullptr);
}

}  // namespace gnomon::metal
