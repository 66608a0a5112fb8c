// An entry point's arguments and results, flattened and checked.
#pragma once

#include "msl/lower/builtins.h"

namespace clang {
class Expr;
}

namespace gnomon::msl {

struct Port {
  enum Kind : uint8_t { Fixed, Varying, Bound, ThreadgroupMemory };

  Kind kind = Varying;
  uint32_t parameter = 0;
  uint32_t offset = 0;  // In the parameter or the result.
  const Layout* layout = nullptr;
  const clang::Expr* condition = nullptr;

  const BuiltinAttribute* builtin = nullptr;
  metallib::Varying varying;
  uint32_t blendSource = 0;
  bool isInterpolant = false;  // The function gets the port's number, and interpolates by itself.
  std::vector<spv::Decoration> decorations;

  metallib::Binding binding;
  const Layout* pointee = nullptr;
  bool isCoherent = false;
  bool isVolatile = false;
};

struct Signature {
  std::string name;
  metallib::Stage stage = metallib::Stage::Kernel;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<spv::ExecutionMode> modes;
  std::vector<metallib::FunctionConstant> conditionConstants;
  uint32_t maxThreadsPerThreadgroup = 0;
};

}  // namespace gnomon::msl
