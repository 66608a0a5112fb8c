#include "msl/front/rewriter.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "msl/front/vocabulary.h"

namespace gnomon::msl {
namespace {

struct AddressSpace {
  std::string_view keyword;
  std::string_view onType;
  std::string_view onMethod;
};

// The checks look for the annotation of `thread`, as Metal wants an address space on every pointer.
constexpr AddressSpace kAddressSpaces[] = {
    {"thread", "__attribute__ ( ( annotate ( \"msl.thread\" ) ) )", ""},
    {"device", "__attribute__ ( ( opencl_global_device ) )", "__attribute__ ( ( msl_device_this ) )"},
    {"constant", "const __attribute__ ( ( opencl_global_host ) )", "__attribute__ ( ( msl_constant_this ) )"},
    {"threadgroup", "__attribute__ ( ( opencl_local ) )", "__attribute__ ( ( msl_threadgroup_this ) )"},
};

bool isAnyOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, token);
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isWord(std::string_view token) {
  return !token.empty() && (std::isalpha(static_cast<unsigned char>(token[0])) || token[0] == '_');
}

bool isNumber(std::string_view token) {
  return !token.empty() && (isDigit(token[0]) || (token.size() > 1 && token[0] == '.' && isDigit(token[1])));
}

// Returns nothing when Clang reads the number as Metal does.
std::string respell(std::string_view number) {
  const bool isHex = number.starts_with("0x") || number.starts_with("0X");
  const bool isFloating = number.find_first_of(isHex ? "pP" : ".eE") != std::string_view::npos;
  if (number.back() == 'h' || number.back() == 'H') {
    return std::string(number.substr(0, number.size() - 1)) + (isFloating ? "f16" : ".f16");
  }
  const bool hasSuffix = number.ends_with("f16") || !(isDigit(number.back()) || number.back() == '.');
  return isFloating && !hasSuffix ? std::string(number) + "f" : "";
}

class Rewriter {
 public:
  explicit Rewriter(std::span<const std::string_view> tokens) : in_(tokens) { out_.tokens.reserve(tokens.size()); }

  Rewritten run() {
    rewriteRange(0, in_.size());
    return std::move(out_);
  }

 private:
  std::string_view at(size_t index) const { return index < in_.size() ? in_[index] : ""; }
  bool opensAttributes(size_t index) const { return at(index) == "[" && at(index + 1) == "["; }
  void keep(size_t index) { out_.tokens.push_back({index, ""}); }

  void insert(size_t origin, std::string_view words) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      out_.tokens.push_back({origin, std::string(word)});
      words.remove_prefix(std::min(word.size() + 1, words.size()));
    }
  }

  bool refuse(size_t index, std::string message) {
    if (message.empty()) return false;
    out_.errors.push_back({index, std::move(message)});
    return true;
  }

  // The token after the bracket that closes the one at `open`, or 0 when there is none before the statement ends.
  size_t skipBrackets(size_t open) const {
    size_t depth = 0;
    for (size_t index = open; index < in_.size() && in_[index] != ";"; ++index) {
      if (isAnyOf(in_[index], {"(", "["})) ++depth;
      if (isAnyOf(in_[index], {")", "]"}) && --depth == 0) return index + 1;
    }
    return 0;
  }

  void rewriteRange(size_t index, size_t end) {
    while (index < end)
      index = opensAttributes(index) && !inAttributes_ ? rewriteAttributes(index) : rewriteToken(index);
  }

  size_t rewriteToken(size_t index) {
    const std::string_view token = in_[index];
    if (isNumber(token) && (token.ends_with("bf") || token.ends_with("BF")) &&
        token.find_first_of("xX") == std::string_view::npos) {
      const std::string digits(token.substr(0, token.size() - 2));
      insert(index, "( ( __bf16 ) " + digits + (respell(digits).empty() ? " )" : "f )"));
      return index + 1;
    }
    if (isNumber(token)) {
      out_.tokens.push_back({index, respell(token)});
      return index + 1;
    }
    if (!isWord(token) || isAnyOf(at(index - 1), {".", "->", "::"})) {
      keep(index);
      return index + 1;
    }
    if (const auto* space = std::ranges::find(kAddressSpaces, token, &AddressSpace::keyword);
        space != std::end(kAddressSpaces)) {
      return rewriteAddressSpace(index, *space);
    }
    const bool precedesType = isWord(at(index + 1)) || opensAttributes(index + 1) || at(index + 1) == "::";
    if (isAnyOf(token, {"vertex", "fragment", "kernel"}) && precedesType) {
      annotate(index, std::string(token), 0, 0);
    } else if (token == "coherent" && (at(index + 1) == "(" || at(index + 1) == "device")) {
      insert(index, "__attribute__ ( ( annotate ( \"msl.coherent\" ) ) )");
      if (at(index + 1) == "(") return std::max(skipBrackets(index + 1), index + 1);
    } else {
      refuse(index, token == "long" && at(index + 1) == "long" ? "'long long' is not supported in Metal"
                                                               : refusalOfKeyword(token));
      keep(index);
    }
    return index + 1;
  }

  size_t rewriteAddressSpace(size_t index, const AddressSpace& space) {
    // Clang takes `if (int(*(device char*)p))` for a declaration if an attribute comes straight after the bracket.
    const bool opensCast = at(index - 1) == "(" && isAnyOf(at(index - 2), {"(", "*", "&"});
    if (opensCast && isWord(at(index + 1)) && (at(index + 1) == "const" || isAnyOf(at(index + 2), {"*", "&"}))) {
      refuse(index + 1, refusalOfKeyword(at(index + 1)));
      keep(index + 1);
      insert(index, space.onType);
      return index + 2;
    }
    size_t before = index - 1;
    size_t after = index + 1;
    while (isAnyOf(at(before), {"const", "volatile"})) --before;
    while (isAnyOf(at(after), {"const", "volatile", "noexcept"})) ++after;
    if (at(before) != ")" || !isAnyOf(at(after), {"{", ";", "=", ":", "->"})) {
      insert(index, space.onType);
      return index + 1;
    }
    for (size_t qualifier = index + 1; qualifier < after; ++qualifier) keep(qualifier);
    // An attribute follows a trailing return type.
    while (at(after) == "->" || (after < in_.size() && !isAnyOf(in_[after], {"{", ";", "=", ":"}))) {
      const auto* inner = std::ranges::find(kAddressSpaces, in_[after], &AddressSpace::keyword);
      inner == std::end(kAddressSpaces) ? keep(after) : insert(after, inner->onType);
      ++after;
    }
    insert(index, space.onMethod);
    return after;
  }

  void annotate(size_t origin, const std::string& name, size_t firstArgument, size_t endOfArguments) {
    insert(origin, "__attribute__ ( ( annotate (");
    out_.tokens.push_back({origin, "\"msl." + name + "\""});
    if (firstArgument < endOfArguments) {
      insert(origin, ", sizeof ( (");
      rewriteRange(firstArgument, endOfArguments);
      insert(origin, ") )");
    }
    insert(origin, ") ) )");
  }

  // One attribute of a list, from its name to the end of its arguments.
  void rewriteAttribute(size_t first, size_t end) {
    const std::string name(in_[first]);
    if (refuse(first, refusalOfAttribute(name))) return;
    const auto argument = at(first + 1) == "::" ? std::nullopt : argumentOfAttribute(name);
    if (!argument) {
      insert(first, "[ [");
      for (size_t index = first; index < end; ++index) keep(index);
      return insert(first, "] ]");
    }
    const bool hasArgument = end > first + 3 && in_[first + 1] == "(" && in_[end - 1] == ")";
    if (*argument == AttributeArgument::None ? end != first + 1 : !hasArgument) {
      refuse(first, "the attribute '" + name +
                        (*argument == AttributeArgument::None ? "' takes no argument" : "' needs an argument"));
    } else if (*argument != AttributeArgument::Word) {
      annotate(first, name, first + 2, end - 1);
    } else if (end == first + 4 && isWord(in_[first + 2]) && !in_[first + 2].ends_with('"')) {
      annotate(first, name + ":" + std::string(in_[first + 2]), 0, 0);
    } else {
      refuse(first, "the attribute '" + name + "' takes one name");
    }
  }

  size_t rewriteAttributes(size_t open) {
    const size_t end = skipBrackets(open);
    if (end == 0 || in_[end - 1] != "]" || in_[end - 2] != "]" || skipBrackets(open + 1) != end - 1) {
      keep(open);
      return open + 1;
    }
    inAttributes_ = true;
    // Metal puts attributes between an array's name and its bounds, and Clang takes them after the bounds.
    size_t next = end;
    while (at(next) == "[" && !opensAttributes(next) && skipBrackets(next) != 0) next = skipBrackets(next);
    rewriteRange(end, next);
    for (size_t first = open + 2; first < end - 2;) {
      size_t last = first;
      while (last < end - 2 && in_[last] != ",") last = isAnyOf(in_[last], {"(", "["}) ? skipBrackets(last) : last + 1;
      if (last > first) rewriteAttribute(first, last);
      first = last + 1;
    }
    inAttributes_ = false;
    return next;
  }

  std::span<const std::string_view> in_;
  Rewritten out_;
  bool inAttributes_ = false;
};

}  // namespace

Rewritten rewrite(std::span<const std::string_view> tokens) { return Rewriter(tokens).run(); }

}  // namespace gnomon::msl
