// Rewrites preprocessed MSL into the C++ that Clang parses. It works on spellings alone.
//
// - Metal's attributes become annotations named "msl.NAME", or "msl.NAME:WORD" when they take a word. An expression
//   goes inside sizeof, which lets it name a function constant.
// - Address spaces become SYCL's, and `thread` becomes the default one.
// - Floating-point literals get the suffix of their Metal type.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gnomon::msl {

struct Rewritten {
  struct Piece {
    size_t origin;     // The input token that this is, or that it stands for.
    std::string text;  // Empty when it is that token, unchanged.
  };
  std::vector<Piece> tokens;
  std::vector<Piece> errors;
};

// A token that has no spelling, such as a pragma's, is an empty string.
Rewritten rewrite(std::span<const std::string_view> tokens);

}  // namespace gnomon::msl
