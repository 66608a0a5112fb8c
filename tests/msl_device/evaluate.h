// Runs tables of MSL snippets. A table becomes one shader, because the driver's compile time outweighs all else.
#pragma once

#include <array>
#include <ostream>

#include "msl_device/program.h"

namespace gnomon::testing {

// Holds every value of every MSL scalar type exactly.
using Number = long double;
using Lanes = std::array<Number, 4>;

struct ScalarType {
  const char* name;
  int bits;
  enum Kind : uint8_t { Unsigned, Signed, Real } kind;

  // The nearest value for a real type. An integer wraps.
  Number represent(Number value) const;
  // The type's name at a width from 1 to 4.
  std::string vector(size_t width) const { return name + (width > 1 ? std::to_string(width) : ""); }
};

inline std::ostream& operator<<(std::ostream& out, const ScalarType& type) { return out << type.name; }

constexpr ScalarType kFloat{"float", 32, ScalarType::Real};
constexpr ScalarType kHalf{"half", 16, ScalarType::Real};
constexpr ScalarType kIntegers[] = {{"char", 8, ScalarType::Signed},   {"uchar", 8, ScalarType::Unsigned},
                                    {"short", 16, ScalarType::Signed}, {"ushort", 16, ScalarType::Unsigned},
                                    {"int", 32, ScalarType::Signed},   {"uint", 32, ScalarType::Unsigned},
                                    {"long", 64, ScalarType::Signed},  {"ulong", 64, ScalarType::Unsigned}};

// Each row runs in this many threads, which make whole threadgroups.
constexpr size_t kSamples = 256;

struct Operands {
  Lanes a{}, b{}, c{};
};

// `code` is an expression of type T, or statements that return one. T is the scalar type S at the row's width, as are
// a, b and c. `lane` and `lanes` are the thread's index in its SIMD group and the group's size.
struct Row {
  std::string code;
  size_t width = 1;
  std::array<Operands, kSamples> operands{};
  std::array<Lanes, kSamples> results{};
};

// Rounds the operands to the type, and fills in the results. Returns the size of a SIMD group.
size_t evaluate(const ScalarType& type, std::vector<Row>& rows, Math math = Math::Fast);

// `code` is an expression, or statements that return a value: a scalar or a vector of any type.
struct Claim {
  std::string code;
  std::vector<double> expected;
  double tolerance = 0;
};

struct Setting {
  std::string declarations;
  std::string parameters;  // Each starts with a comma. They must leave buffer 0 alone.
  Arguments arguments;     // The buffers are bound from index 1.
  // A fragment function runs in the pixel (2, 1) of a 4 x 4 target, and sees `Corner in` of shaders/claims.inc.
  bool inFragment = false;
  Math math = Math::Fast;
};

// Whether the runtime refuses what `attempt` builds, saying that the device does not support the feature.
bool lacks(const std::string& feature, const std::function<void()>& attempt);

// The code sees `zero` and `one`, which are ints that the compiler cannot know.
void expectClaims(const std::vector<Claim>& claims, const Setting& setting = {});

}  // namespace gnomon::testing
