// Random programs from a grammar in a text file.
//
// A line "name:" starts a rule, and each indented line after it is one of its alternatives, in which $name stands for
// a rule. Those after a line "  --" are recursive, and grow less likely the deeper they nest. $loop is a $block that
// may hold the alternatives that start with "@", which are jumps. # starts a comment line.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

namespace gnomon::testing {

class Grammar {
 public:
  Grammar(const std::string& text, uint32_t seed);

  // Replaces every $name in the frame. Long programs are drawn again, as drivers take seconds to compile them.
  std::string fill(const std::string& frame);

 private:
  struct Rule {
    std::vector<std::string> alternatives;
    size_t leaves = 0;  // The number before "--", or 0 if there is none.
  };
  struct Nesting {
    uint32_t blocks = 0;
    uint32_t rules = 0;  // Recursive ones, since the block began.
    bool inLoop = false;
  };

  std::string expand(const std::string& text, Nesting nesting);
  std::string choose(const std::string& name, Nesting nesting);

  std::map<std::string, Rule> rules_;
  std::mt19937 random_;
};

}  // namespace gnomon::testing
