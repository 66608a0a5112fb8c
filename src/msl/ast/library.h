// Recognises the types and attributes of MSL in Clang's syntax tree.
#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <stdexcept>

#include "metallib/library.h"

namespace clang {
class Attr;
}

namespace gnomon::msl {

constexpr clang::LangAS kDeviceSpace = clang::LangAS::sycl_global_device;
constexpr clang::LangAS kConstantSpace = clang::LangAS::sycl_global_host;
constexpr clang::LangAS kThreadgroupSpace = clang::LangAS::sycl_local;

// Surrounds a swizzle and its vector. Clang's constant evaluator stops at this kind of cast, and would otherwise take
// our vector classes for its own vector types.
constexpr clang::CastKind kSwizzleCast = clang::CK_ObjCObjectLValueCast;

class SourceError : public std::runtime_error {
 public:
  SourceError(clang::SourceLocation location, const std::string& message)
      : std::runtime_error(message), location(location) {}
  clang::SourceLocation location;
  const clang::ASTContext* context = nullptr;  // When it may be in another file than the entry point.
};

enum class LibraryType { None, Vector, PackedVector, Matrix, Array, Texture, Sampler, Interpolant };

LibraryType libraryTypeOf(clang::QualType type);
bool isVector(clang::QualType type);
bool hasElements(clang::QualType type);  // Vectors, matrices and array<T, N>.
uint32_t componentCount(clang::QualType vector);
const clang::TemplateArgument& templateArgument(clang::QualType type, unsigned index);
std::optional<metallib::TextureType> textureShapeOf(llvm::StringRef className);
bool isInLibrary(const clang::Decl& decl);

// The components that a swizzle such as "xzy" names. Empty if it is none.
llvm::SmallVector<uint8_t, 4> lanesOf(llvm::StringRef swizzle);

struct Attribute {
  llvm::StringRef name;
  llvm::StringRef word;
  const clang::Expr* argument = nullptr;
  clang::SourceLocation location;

  // The argument, which must be a constant below the limit.
  uint32_t index(const clang::ASTContext& context, uint32_t limit) const;
};

llvm::SmallVector<Attribute, 2> attributesOf(const clang::Decl& decl);
std::optional<Attribute> findAttribute(const clang::Decl& decl, llvm::StringRef name);
std::optional<metallib::Stage> stageOf(const clang::Decl& function);

// The count of `#pragma unroll` and its like: 0 for all iterations, and 1 to leave the loop alone.
std::optional<uint32_t> unrollCountOf(const clang::ASTContext& context, llvm::ArrayRef<const clang::Attr*> attributes);

}  // namespace gnomon::msl
