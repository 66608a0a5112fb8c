// The functions that <metal_stdlib> declares without a body.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "msl/lower/interface.h"

namespace gnomon::msl {

// One leaf of an argument. A method's object comes first, and has no name.
struct Argument {
  llvm::StringRef name;
  const Layout* layout;
  Value value;
  const Layout* pointee = nullptr;
};

struct IntrinsicCall {
  llvm::StringRef name;
  llvm::SmallVector<Argument, 4> arguments;
  const Layout* result = nullptr;  // None for void.

  Id operator[](size_t index) const { return arguments[index].value.id; }
  // The value for a parameter, or none when this overload lacks it.
  Id find(llvm::StringRef parameter, size_t leaf = 0) const;
};

Value callIntrinsic(Interface& interface, const IntrinsicCall& call);
Id callTextureMethod(Interface& interface, const IntrinsicCall& call);

// The instruction for a name such as "atomic_fetch_add", or OpNop.
spv::Op atomicOperation(llvm::StringRef name, const Layout& operand);

}  // namespace gnomon::msl
