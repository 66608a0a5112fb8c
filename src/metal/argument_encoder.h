#pragma once

#include "metal/object.h"

namespace gnomon::metal {

// The argument buffer that a struct with these members would be. They are MTL::ArgumentDescriptor.
metallib::Binding layOutArguments(const NS::Array& arguments);

MTL::ArgumentEncoder* newArgumentEncoder(Context& context, metallib::Binding binding);

}  // namespace gnomon::metal
