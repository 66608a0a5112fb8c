// How one source file is compiled.
#pragma once

#include <string>
#include <vector>

namespace gnomon::msl {

struct Options {
  // -I, -D, -U and -W, as Clang's front end spells them.
  std::vector<std::string> frontEndArguments;
  std::string standardLibrary;  // The precompiled <metal_stdlib>.
  int languageVersion = 310;    // __METAL_VERSION__
  bool fastMath = true;
};

struct Source {
  std::string name;
  std::string text;
  Options options;
};

}  // namespace gnomon::msl
