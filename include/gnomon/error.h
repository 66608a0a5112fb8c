#pragma once

#include <stdexcept>

namespace gnomon {

// Bad input, or a failure of the device or the disk. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gnomon
