// Describes a library's functions as JSON.
#pragma once

#include <string>

#include "metallib/library.h"

namespace gnomon::msl {

std::string reflectAsJson(const metallib::Library& library);

}  // namespace gnomon::msl
