// Where MSL's semantics differ from C++'s. The linker's --wrap sends the calls of Clang's parser and template
// instantiator here, so Clang itself needs no patch. CMakeLists.txt finds the wrapped symbols in this file.
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/DeclSpec.h>
#include <clang/Sema/Initialization.h>
#include <clang/Sema/Sema.h>

#include "msl/ast/library.h"

// Declares Sema's member function as real::name, and begins the definition of what replaces it.
#define GNOMON_HOOK(symbol, Result, name, ...)                              \
  namespace real {                                                          \
  Result name(Sema& sema __VA_OPT__(, ) __VA_ARGS__) asm("__real_" symbol); \
  }                                                                         \
  Result name(Sema& sema __VA_OPT__(, ) __VA_ARGS__) asm("__wrap_" symbol); \
  Result name(Sema& sema __VA_OPT__(, ) __VA_ARGS__)

namespace gnomon::msl {

using namespace clang;

namespace {

Sema::SemaDiagnosticBuilder error(Sema& sema, SourceLocation location, const std::string& message) {
  auto builder = sema.Diag(location, sema.Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0"));
  builder << message;
  return builder;
}

// The array that is the only member of a vector, matrix or array<T, N>.
Expr* elementsOf(Sema& sema, Expr* object, SourceLocation location) {
  if (sema.RequireCompleteType(location, object->getType(), diag::err_incomplete_member_access)) return nullptr;
  if (object->isPRValue()) object = sema.TemporaryMaterializationConversion(object).get();
  FieldDecl* field = *object->getType()->getAsRecordDecl()->field_begin();
  return sema
      .BuildFieldReferenceExpr(object, false, location, {}, field, DeclAccessPair::make(field, AS_public),
                               {field->getDeclName(), location})
      .get();
}

ExprResult buildComponent(Sema& sema, Expr* vector, uint32_t lane, SourceLocation location) {
  Expr* elements = elementsOf(sema, vector, location);
  if (!elements) return ExprError();
  return sema.CreateBuiltinArraySubscriptExpr(elements, location, sema.ActOnIntegerConstant(location, lane).get(),
                                              location);
}

// vec<T, count> for the T of a vector.
QualType vectorLike(Sema& sema, QualType vector, size_t count, SourceLocation location) {
  if (!sema.isCompleteType(location, vector)) return {};
  const auto found = vector->getAsRecordDecl()->lookup(&sema.Context.Idents.get("__vec" + std::to_string(count)));
  const QualType type = cast<TypedefNameDecl>(found.front())->getUnderlyingType().getCanonicalType();
  return sema.isCompleteType(location, type) ? type : QualType();
}

bool isConstexprValue(const Sema& sema, const Expr* vector) {
  const auto* reference = dyn_cast<DeclRefExpr>(vector->IgnoreParenImpCasts());
  const auto* variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  const FunctionDecl* function = sema.getCurFunctionDecl();
  return variable &&
         (variable->isConstexpr() || (function && function->isConstexpr() && vector->getType().isConstQualified()));
}

ExprResult buildSwizzle(Sema& sema, Expr* vector, IdentifierInfo& name, SourceLocation location) {
  const auto lanes = lanesOf(name.getName());
  if (lanes.empty()) {
    error(sema, location, "illegal vector component name '" + name.getName().str() + "'");
    return ExprError();
  }
  if (std::ranges::max(lanes) >= componentCount(vector->getType())) {
    error(sema, location, "vector component access exceeds type '" + vector->getType().getAsString() + "'");
    return ExprError();
  }
  if (lanes.size() == 1) return buildComponent(sema, vector, lanes[0], location);

  const QualType type = vectorLike(sema, vector->getType(), lanes.size(), location);
  if (type.isNull()) return ExprError();
  if (isConstexprValue(sema, vector)) {  // Clang can evaluate a constructor, but not a swizzle of a class.
    SmallVector<Expr*, 4> components;
    for (const uint8_t lane : lanes) components.push_back(buildComponent(sema, vector, lane, location).get());
    TypeSourceInfo* constant = sema.Context.getTrivialTypeSourceInfo(type.withConst(), location);
    return sema.BuildCXXTypeConstructExpr(constant, location, components, location, false);
  }
  const ExprValueKind kind = vector->isLValue() ? VK_LValue : VK_XValue;
  if (vector->isPRValue()) vector = sema.TemporaryMaterializationConversion(vector).get();
  const QualType qualified = sema.Context.getQualifiedType(type, vector->getType().getQualifiers());
  // Clang binds no reference to this node, unless a cast hides it. A template's instantiation drops implicit casts,
  // so one on the vector makes it come back here.
  const auto hidden = [&](Expr* inner) {
    return ImplicitCastExpr::Create(sema.Context, inner->getType(), kSwizzleCast, inner, nullptr, kind, {});
  };
  return hidden(new (sema.Context) ExtVectorElementExpr(qualified, kind, hidden(vector), name, location));
}

bool isDepthSample(const Expr* expression) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(expression->IgnoreParenImpCasts());
  return call && libraryTypeOf(call->getObjectType()) == LibraryType::Texture && call->getType()->isFloatingType();
}

// Returns an unset result for a member that is not a vector's.
ExprResult buildVectorMember(Sema& sema, Expr* base, bool isArrow, SourceLocation dot, IdentifierInfo* name,
                             SourceLocation location) {
  if (!base || !name || base->isTypeDependent() || name->getName().starts_with("__")) return ExprEmpty();
  if (!isArrow && isDepthSample(base) && !lanesOf(name->getName()).empty()) {
    error(sema, location, "a depth texture returns a scalar, which has no component '" + name->getName().str() + "'")
        << FixItHint::CreateRemoval(SourceRange(dot, location));
    return ExprError();
  }
  const QualType type = isArrow ? base->getType()->getPointeeType() : base->getType();
  if (type.isNull() || !isVector(type)) return ExprEmpty();
  if (isArrow) base = sema.CreateBuiltinUnaryOp(dot, UO_Deref, base).get();
  return base ? buildSwizzle(sema, base, *name, location) : ExprError();
}

// Brings an arm of ?: to a type that the other can share.
Expr* reconcile(Sema& sema, Expr* arm, const Expr* other) {
  const QualType type = arm->getType();
  if (!type->isRecordType()) return arm;
  if (libraryTypeOf(type) == LibraryType::PackedVector && libraryTypeOf(other->getType()) == LibraryType::Vector) {
    const QualType unpacked = vectorLike(sema, type, componentCount(type), arm->getExprLoc());
    const auto entity = InitializedEntity::InitializeTemporary(unpacked);
    return sema.PerformCopyInitialization(entity, arm->getExprLoc(), arm).get();
  }
  if (!type.hasAddressSpace() || (other->isLValue() && type.getAddressSpace() == other->getType().getAddressSpace())) {
    return arm;
  }
  const QualType generic = sema.Context.removeAddrSpaceQualType(type).withConst();
  return sema.ImpCastExprToType(arm, generic, CK_NoOp, arm->getValueKind()).get();
}

void setAddressSpaceOfThis(ASTContext& context, CXXMethodDecl& method, LangAS space) {
  const auto* prototype = method.getType()->castAs<FunctionProtoType>();
  FunctionProtoType::ExtProtoInfo info = prototype->getExtProtoInfo();
  info.TypeQuals.setAddressSpace(space);
  if (!isa<CXXConstructorDecl>(method)) {
    if (space == kConstantSpace) info.TypeQuals.addConst();
    // Clang compares the address space of a thread object with the method's only when their qualifiers differ, which
    // `restrict` ensures. The enable_if then wins the tie with an unqualified overload, which takes any object.
    info.TypeQuals.addRestrict();
    Expr* always = CXXBoolLiteralExpr::Create(context, true, context.BoolTy, method.getLocation());
    method.addAttr(EnableIfAttr::CreateImplicit(context, always, ""));
  }
  method.setType(context.getFunctionType(prototype->getReturnType(), prototype->getParamTypes(), info));
  TypeSourceInfo* written = method.getTypeSourceInfo();  // Instantiation starts from this.
  if (written && isa<FunctionProtoType>(written->getType())) written->overrideType(method.getType());
}

// `float f() device`. An attribute acts before Clang compares the method with its overloads.
struct MethodAddressSpace : ParsedAttrInfo {
  static constexpr Spelling kSpellings[] = {{ParsedAttr::AS_GNU, "msl_device_this"},
                                            {ParsedAttr::AS_GNU, "msl_constant_this"},
                                            {ParsedAttr::AS_GNU, "msl_threadgroup_this"}};
  MethodAddressSpace() { Spellings = kSpellings; }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* decl, const ParsedAttr& attribute) const override {
    const StringRef name = attribute.getAttrName()->getName();
    const LangAS space = name.contains("device")     ? kDeviceSpace
                         : name.contains("constant") ? kConstantSpace
                                                     : kThreadgroupSpace;
    auto* method = dyn_cast<CXXMethodDecl>(decl);
    if (method && !isa<CXXDestructorDecl>(method)) setAddressSpaceOfThis(sema.Context, *method, space);
    return AttributeApplied;
  }
};
const ParsedAttrInfoRegistry::Add<MethodAddressSpace> kMethodAddressSpace("msl_this", "");

// The standard library's many candidates are left out of messages, and this says more than they would.
ExprResult listingArgumentsOnError(Sema& sema, SourceLocation location, MultiExprArg arguments,
                                   llvm::function_ref<ExprResult()> build) {
  const SmallVector<const Expr*> written(arguments);
  const DiagnosticErrorTrap trap(sema.Diags);
  const ExprResult result = build();
  if (!trap.hasErrorOccurred() || written.empty() || llvm::any_of(written, std::mem_fn(&Expr::isTypeDependent)))
    return result;
  std::string types;
  for (const Expr* argument : written)
    types += (types.empty() ? "" : ", ") + argument->getType().getCanonicalType().getAsString(sema.getPrintingPolicy());
  sema.Diag(location, sema.Diags.getCustomDiagID(DiagnosticsEngine::Note, "the arguments are (%0)")) << types;
  return result;
}

bool hasAttribute(const ParsedAttributesView& attributes, StringRef annotation) {
  return llvm::any_of(attributes, [&](const ParsedAttr& attribute) {
    if (attribute.getKind() != ParsedAttr::AT_Annotate || attribute.getNumArgs() == 0) return false;
    const auto* text = attribute.isArgExpr(0) ? dyn_cast_or_null<StringLiteral>(attribute.getArgAsExpr(0)) : nullptr;
    return text && text->getBytes() == annotation;
  });
}

// The storage class that makes Clang accept a declaration as Metal does.
std::optional<DeclSpec::SCS> impliedStorage(const Declarator& declarator) {
  const DeclSpec& specifiers = declarator.getDeclSpec();
  const ParsedAttributesView& leading = specifiers.getAttributes();
  if (specifiers.getStorageClassSpec() == DeclSpec::SCS_typedef || declarator.isFunctionDeclarator()) return {};
  if (declarator.getContext() == DeclaratorContext::File) {
    const StringRef name = "msl.function_constant";
    if (hasAttribute(leading, name) || hasAttribute(declarator.getAttributes(), name)) return DeclSpec::SCS_extern;
    return {};
  }
  const bool isObject = llvm::all_of(declarator.type_objects(),
                                     [](const DeclaratorChunk& chunk) { return chunk.Kind == DeclaratorChunk::Array; });
  const bool isShared = leading.hasAttribute(ParsedAttr::AT_OpenCLLocalAddressSpace) ||
                        leading.hasAttribute(ParsedAttr::AT_OpenCLGlobalHostAddressSpace);
  return isObject && isShared ? std::optional(DeclSpec::SCS_static) : std::nullopt;
}

}  // namespace

GNOMON_HOOK("_ZN5clang4Sema15ActOnDeclaratorEPNS_5ScopeERNS_10DeclaratorE", Decl*, actOnDeclarator, Scope* scope,
            Declarator& declarator) {
  const auto implied = impliedStorage(declarator);
  if (!implied) return real::actOnDeclarator(sema, scope, declarator);
  DeclSpec& specifiers = declarator.getMutableDeclSpec();
  const auto setStorage = [&](DeclSpec::SCS storage) {
    const char* previous = nullptr;
    unsigned problem = 0;
    specifiers.ClearStorageClassSpecs();
    specifiers.SetStorageClassSpec(sema, storage, declarator.getBeginLoc(), previous, problem,
                                   sema.getPrintingPolicy());
  };
  const DeclSpec::SCS written = specifiers.getStorageClassSpec();
  setStorage(*implied);
  Decl* decl = real::actOnDeclarator(sema, scope, declarator);
  setStorage(written);  // The next declarator shares the specifiers.
  return decl;
}

GNOMON_HOOK("_ZN5clang4Sema18ActOnConditionalOpENS_14SourceLocationES1_PNS_4ExprES3_S3_", ExprResult, actOnConditional,
            SourceLocation question, SourceLocation colon, Expr* condition, Expr* whenTrue, Expr* whenFalse) {
  if (whenTrue && !whenTrue->isTypeDependent() && !whenFalse->isTypeDependent()) {
    Expr* first = reconcile(sema, whenTrue, whenFalse);
    whenFalse = reconcile(sema, whenFalse, whenTrue);
    whenTrue = first;
    if (!whenTrue || !whenFalse) return ExprError();
  }
  return real::actOnConditional(sema, question, colon, condition, whenTrue, whenFalse);
}

// clang-format off
GNOMON_HOOK("_ZN5clang4Sema13ActOnCallExprEPNS_5ScopeEPNS_4ExprENS_14SourceLocationEN4llvm15MutableArrayRefIS4_EES5_S4_",
            ExprResult, actOnCall, Scope* scope, Expr* callee, SourceLocation open, MultiExprArg arguments,
            SourceLocation close, Expr* configuration) {
  // clang-format on
  return listingArgumentsOnError(sema, open, arguments, [&] {
    return real::actOnCall(sema, scope, callee, open, arguments, close, configuration);
  });
}

// clang-format off
GNOMON_HOOK("_ZN5clang4Sema25ActOnCXXTypeConstructExprENS_9OpaquePtrINS_8QualTypeEEENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES4_b",
            ExprResult, actOnConstruction, ParsedType type, SourceLocation open, MultiExprArg arguments,
            SourceLocation close, bool hasBraces) {
  // clang-format on
  return listingArgumentsOnError(
      sema, open, arguments, [&] { return real::actOnConstruction(sema, type, open, arguments, close, hasBraces); });
}

// A built-in subscript keeps the object's address space, which an operator[] would need an overload for.
// clang-format off
GNOMON_HOOK("_ZN5clang4Sema23ActOnArraySubscriptExprEPNS_5ScopeEPNS_4ExprENS_14SourceLocationEN4llvm15MutableArrayRefIS4_EES5_",
            ExprResult, actOnSubscript, Scope* scope, Expr* base, SourceLocation open, MultiExprArg indices,
            SourceLocation close) {
  // clang-format on
  if (base && !base->isTypeDependent() && hasElements(base->getType())) {
    base = elementsOf(sema, base, open);
    if (!base) return ExprError();
  }
  return real::actOnSubscript(sema, scope, base, open, indices, close);
}

// clang-format off
GNOMON_HOOK("_ZN5clang4Sema21ActOnMemberAccessExprEPNS_5ScopeEPNS_4ExprENS_14SourceLocationENS_3tok9TokenKindERNS_12CXXScopeSpecES5_RNS_13UnqualifiedIdEPNS_4DeclE",
            ExprResult, actOnMember, Scope* scope, Expr* base, SourceLocation dot, tok::TokenKind kind,
            CXXScopeSpec& qualifier, SourceLocation keyword, UnqualifiedId& member, Decl* implementation) {
  // clang-format on
  if (member.getKind() == UnqualifiedIdKind::IK_Identifier) {
    base = sema.MaybeConvertParenListExprToParenExpr(scope, base).get();
    auto* name = const_cast<IdentifierInfo*>(member.Identifier);
    const ExprResult result = buildVectorMember(sema, base, kind == tok::arrow, dot, name, member.getBeginLoc());
    if (!result.isUnset()) return result;
  }
  return real::actOnMember(sema, scope, base, dot, kind, qualifier, keyword, member, implementation);
}

// clang-format off
GNOMON_HOOK("_ZN5clang4Sema24BuildMemberReferenceExprEPNS_4ExprENS_8QualTypeENS_14SourceLocationEbRNS_12CXXScopeSpecES4_PNS_9NamedDeclERKNS_19DeclarationNameInfoEPKNS_24TemplateArgumentListInfoEPKNS_5ScopeEPNS0_26ActOnMemberAccessExtraArgsE",
            ExprResult, instantiateMember, Expr* base, QualType type, SourceLocation dot, bool isArrow,
            CXXScopeSpec& qualifier, SourceLocation keyword, NamedDecl* firstInScope, const DeclarationNameInfo& name,
            const TemplateArgumentListInfo* arguments, const Scope* scope, Sema::ActOnMemberAccessExtraArgs* extra) {
  // clang-format on
  const ExprResult result =
      buildVectorMember(sema, base, isArrow, dot, name.getName().getAsIdentifierInfo(), name.getLoc());
  if (!result.isUnset()) return result;
  return real::instantiateMember(sema, base, type, dot, isArrow, qualifier, keyword, firstInScope, name, arguments,
                                 scope, extra);
}

}  // namespace gnomon::msl
