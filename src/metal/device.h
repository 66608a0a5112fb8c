#pragma once

#include "metal/object.h"

namespace gnomon::metal {

// Opens the device if it is not yet open.
Context& contextOf(MTL::Device* device);

}  // namespace gnomon::metal
