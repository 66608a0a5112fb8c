#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

namespace gnomon::window {

// AppKit's calls cannot return an error. Other threads may be drawing, so no destructor runs.
[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "gnomon: %s\n", message.c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gnomon::window
