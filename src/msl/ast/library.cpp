#include "msl/ast/library.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>

namespace gnomon::msl {

using namespace clang;

std::optional<metallib::TextureType> textureShapeOf(StringRef className) {
  using enum metallib::TextureType;
  if (!className.consume_front("texture") && !className.consume_front("depth")) return std::nullopt;
  return llvm::StringSwitch<std::optional<metallib::TextureType>>(className)
      .Case("1d", D1)
      .Case("1d_array", D1Array)
      .Case("2d", D2)
      .Case("2d_array", D2Array)
      .Case("2d_ms", D2Multisample)
      .Case("2d_ms_array", D2MultisampleArray)
      .Case("cube", Cube)
      .Case("cube_array", CubeArray)
      .Case("3d", D3)
      .Case("_buffer", Buffer)
      .Default(std::nullopt);
}

LibraryType libraryTypeOf(QualType type) {
  const RecordDecl* record = type->getAsRecordDecl();
  if (!record || !record->getIdentifier()) return LibraryType::None;
  const auto* parent = dyn_cast<NamespaceDecl>(record->getDeclContext());
  if (!parent || parent->getName() != "metal") return LibraryType::None;
  return llvm::StringSwitch<LibraryType>(record->getName())
      .Case("vec", LibraryType::Vector)
      .Case("packed_vec", LibraryType::PackedVector)
      .Case("matrix", LibraryType::Matrix)
      .Case("array", LibraryType::Array)
      .Case("sampler", LibraryType::Sampler)
      .Case("interpolant", LibraryType::Interpolant)
      .Default(textureShapeOf(record->getName()) ? LibraryType::Texture : LibraryType::None);
}

bool isVector(QualType type) {
  const LibraryType kind = libraryTypeOf(type);
  return kind == LibraryType::Vector || kind == LibraryType::PackedVector;
}

bool hasElements(QualType type) {
  const LibraryType kind = libraryTypeOf(type);
  return kind >= LibraryType::Vector && kind <= LibraryType::Array;
}

const TemplateArgument& templateArgument(QualType type, unsigned index) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsRecordDecl())->getTemplateArgs()[index];
}

uint32_t componentCount(QualType vector) { return templateArgument(vector, 1).getAsIntegral().getZExtValue(); }

bool isInLibrary(const Decl& decl) {
  return decl.getASTContext().getSourceManager().isLoadedSourceLocation(decl.getLocation());
}

SmallVector<uint8_t, 4> lanesOf(StringRef swizzle) {
  SmallVector<uint8_t, 4> lanes;
  for (const StringRef names : {"xyzw", "rgba"}) {
    if (swizzle.size() > 4 || swizzle.find_first_not_of(names) != StringRef::npos) continue;
    for (const char name : swizzle) lanes.push_back(names.find(name));
  }
  return lanes;
}

uint32_t Attribute::index(const ASTContext& context, uint32_t limit) const {
  Expr::EvalResult result;
  if (!argument->EvaluateAsInt(result, context)) {
    throw SourceError(
        location,
        fmt::format(
            "the argument of '{}' must be an integer constant (Gnomon does not support a function constant here yet)",
            name.str()));
  }
  const int64_t value = result.Val.getInt().getExtValue();
  if (value < 0 || value >= limit) {
    throw SourceError(
        location, fmt::format("the argument of '{}' is {}, and must be from 0 to {}", name.str(), value, limit - 1));
  }
  return value;
}

SmallVector<Attribute, 2> attributesOf(const Decl& decl) {
  SmallVector<Attribute, 2> attributes;
  for (const AnnotateAttr* annotation : decl.specific_attrs<AnnotateAttr>()) {
    StringRef text = annotation->getAnnotation();
    if (!text.consume_front("msl.")) continue;
    const auto [name, word] = text.split(':');
    Attribute& attribute = attributes.emplace_back(Attribute{name, word, nullptr, annotation->getLocation()});
    if (annotation->args_size() == 0) continue;
    const auto* wrapper = cast<UnaryExprOrTypeTraitExpr>((*annotation->args_begin())->IgnoreParenImpCasts());
    attribute.argument = wrapper->getArgumentExpr()->IgnoreParens();
  }
  return attributes;
}

std::optional<Attribute> findAttribute(const Decl& decl, StringRef name) {
  for (const Attribute& attribute : attributesOf(decl)) {
    if (attribute.name == name) return attribute;
  }
  return std::nullopt;
}

std::optional<metallib::Stage> stageOf(const Decl& function) {
  for (const Attribute& attribute : attributesOf(function)) {
    if (attribute.name == "vertex") return metallib::Stage::Vertex;
    if (attribute.name == "fragment") return metallib::Stage::Fragment;
    if (attribute.name == "kernel") return metallib::Stage::Kernel;
  }
  return std::nullopt;
}

std::optional<uint32_t> unrollCountOf(const ASTContext& context, ArrayRef<const Attr*> attributes) {
  for (const Attr* attribute : attributes) {
    const auto* hint = dyn_cast<LoopHintAttr>(attribute);
    if (!hint) continue;
    if (hint->getOption() == LoopHintAttr::Unroll) return hint->getState() == LoopHintAttr::Disable;
    if (hint->getOption() == LoopHintAttr::UnrollCount)
      return hint->getValue()->EvaluateKnownConstInt(context).getZExtValue();
  }
  return std::nullopt;
}

}  // namespace gnomon::msl
