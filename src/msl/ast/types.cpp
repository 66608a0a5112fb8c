#include "msl/ast/types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

#include "msl/lower/memory.h"

namespace gnomon::msl {
namespace {

using clang::QualType;

Layout handle(Layout::Kind kind) { return {.kind = kind, .size = 8, .type = Memory::kHandleBits}; }

uint32_t widestScalar(const Layout& layout) {
  if (layout.isLeaf()) return layout.type.scalarBytes();
  uint32_t widest = layout.element ? widestScalar(*layout.element) : 1;
  for (const Layout::Field& field : layout.fields) widest = std::max(widest, widestScalar(*field.layout));
  return widest;
}

uint32_t checkedSize(uint64_t bytes) {
  if (bytes > INT32_MAX) throw LoweringError("this type takes more than 2 GiB");
  return bytes;
}

}  // namespace

const Layout& Types::of(QualType type) {
  const clang::Type* canonical = type.getCanonicalType().getTypePtr();
  if (const Layout* known = byType_.lookup(canonical)) return *known;
  Layout layout = make({canonical, 0});
  return *(byType_[canonical] = &layouts_.emplace_back(std::move(layout)));
}

Layout Types::make(QualType type) {
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return handle(Layout::Pointer);
  if (const auto* enumeration = type->getAs<clang::EnumType>()) return of(enumeration->getDecl()->getIntegerType());
  if (type->isBooleanType()) return Layout::number(kBool);
  if (type->isBFloat16Type()) return Layout::number({Type::Brain, 16});
  if (type->isBuiltinType() && type->isArithmeticType()) {
    const uint64_t bits = context_.getTypeSize(type);
    if (bits <= (type->isFloatingType() ? 32 : 64)) {
      Layout layout = Layout::number({type->isFloatingType() ? Type::Float : Type::Int, static_cast<uint8_t>(bits)});
      layout.isSigned = type->isSignedIntegerType();
      return layout;
    }
  }
  if (const auto* array = dyn_cast<clang::ArrayType>(type); array && !array->isVariableArrayType()) {
    const Layout& element = of(array->getElementType());
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    const uint32_t length = sized ? checkedSize(sized->getZExtSize()) : 0;
    return {.kind = Layout::Array,
            .size = checkedSize(uint64_t{length} * element.size),
            .element = &element,
            .length = length};
  }
  if (type->isRecordType()) return makeRecord(type);
  throw LoweringError("the type '" + type.getAsString() + "' is not supported in Metal");
}

Layout Types::makeRecord(QualType type) {
  const LibraryType kind = libraryTypeOf(type);
  if (isVector(type)) {
    const Layout& scalar = of(templateArgument(type, 0).getAsType());
    if (scalar.kind != Layout::Number || scalar.type.count != 1)
      throw LoweringError("a vector's components must be scalars");
    Layout layout = Layout::number(scalar.type.withCount(componentCount(type)), kind == LibraryType::PackedVector);
    layout.isSigned = scalar.isSigned;
    return layout;
  }
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (kind == LibraryType::Sampler) return handle(Layout::Sampler);
  if (kind == LibraryType::Texture) {
    Layout layout = handle(Layout::Texture);
    layout.image = {*textureShapeOf(record->getName()), of(templateArgument(type, 0).getAsType()).valueType().scalar,
                    static_cast<ImageType::Access>(templateArgument(type, 1).getAsIntegral().getZExtValue()),
                    record->getName().starts_with("depth")};
    return layout;
  }
  record = record->getDefinition();
  if (!record) throw LoweringError("the type '" + type.getAsString() + "' is incomplete");

  Layout layout{.kind = Layout::Struct};
  layout.size = checkedSize(record->getASTContext().getASTRecordLayout(record).getSize().getQuantity());
  if (record->isUnion() || llvm::any_of(record->fields(), [](const auto* field) { return field->isBitField(); })) {
    if (llvm::any_of(record->fields(), [&](const auto* field) { return of(field->getType()).holdsHandles(); })) {
      throw LoweringError("Gnomon does not support pointers, textures and samplers in unions or beside bit-fields yet");
    }
    layout.kind = Layout::Union;
    return layout;
  }
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    layout.fields.push_back({offsetOfBase(*record, *base.getType()->getAsCXXRecordDecl()), &of(base.getType())});
  }
  for (const clang::FieldDecl* field : record->fields())
    layout.fields.push_back({offsetOf(*field), &of(field->getType())});
  for (const auto& [offset, member] : layout.fields) {
    if ((offset | layout.size) % widestScalar(*member) == 0) continue;
    throw LoweringError("Gnomon does not support packed structs with misaligned scalars yet, as in '" +
                        type.getAsString() + "'");
  }
  return layout;
}

uint32_t Types::offsetOf(const clang::FieldDecl& field) {
  return (field.getASTContext().getFieldOffset(&field) - firstBitOf(field)) / 8;
}

uint32_t Types::firstBitOf(const clang::FieldDecl& field) {
  return field.isBitField() ? field.getASTContext().getFieldOffset(&field) % (8 * of(field.getType()).size) : 0;
}

uint32_t Types::offsetOfBase(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base) {
  return derived.getASTContext().getASTRecordLayout(&derived).getBaseClassOffset(&base).getQuantity();
}

}  // namespace gnomon::msl
