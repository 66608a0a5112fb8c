#include "msl_device/grammar.h"

#include <sstream>

namespace gnomon::testing {

Grammar::Grammar(const std::string& text, uint32_t seed) : random_(seed) {
  std::istringstream lines(text);
  Rule* rule = nullptr;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    if (line[0] != ' ') {
      rule = &rules_[line.substr(0, line.find(':'))];
    } else if (line == "  --") {
      rule->leaves = rule->alternatives.size();
    } else {
      rule->alternatives.push_back(line.substr(2));
    }
  }
}

std::string Grammar::fill(const std::string& frame) {
  constexpr size_t kMostAdded = 9000;
  while (true) {
    if (std::string program = expand(frame, {}); program.size() <= frame.size() + kMostAdded) return program;
  }
}

std::string Grammar::expand(const std::string& text, Nesting nesting) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find('$', done)) != std::string::npos;) {
    result += text.substr(done, at - done);
    done = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at + 1), text.size());
    result += choose(text.substr(at + 1, done - at - 1), nesting);
  }
  return result + text.substr(done);
}

std::string Grammar::choose(const std::string& name, Nesting nesting) {
  if (name == "loop") return choose("block", {nesting.blocks, 0, true});
  if (name == "block") ++nesting.blocks;
  const Rule& rule = rules_.at(name);
  size_t first = 0;
  size_t end = rule.alternatives.size();
  if (rule.leaves > 0) {
    const uint32_t depth = name == "statement" ? nesting.blocks : ++nesting.rules;
    (random_() % 4 < depth ? end : first) = rule.leaves;
  }
  while (true) {
    const std::string& chosen = rule.alternatives[first + random_() % (end - first)];
    if (chosen[0] != '@') return expand(chosen, nesting) + (name == "statement" ? "\n" : "");
    if (nesting.inLoop) return expand(chosen.substr(1), nesting) + "\n";
  }
}

}  // namespace gnomon::testing
