// The making and unmaking of objects.
#include "msl/ast/lowering.h"

namespace gnomon::msl {

using namespace clang;

Handle Lowering::temporary(const Expr* expression, const Expr* site) {
  locate(expression->getExprLoc());
  const Local local{Handle::to(&newObject(site, layoutOf(expression))), expression->getType()};
  initialise(local.object, expression);
  if (expression->isPRValue() && needsDestruction(local.type)) {
    const auto* made = dyn_cast<MaterializeTemporaryExpr>(site);
    made && made->getExtendingDecl() ? frame_->toDestroy.push_back(local) : destroyLater(local);
  }
  return local.object;
}

// A temporary may be made in one arm of a conditional, and still lasts until its full expression ends.
void Lowering::destroyLater(const Local& temporary) {
  const Handle isAlive = Handle::to(&memory_.object({temporary.object.targets[0].root, 0}, Layout::flag()));
  b().inPrologue([&] { memory_.store(isAlive, Layout::flag(), b().constant(kBool, 0)); });
  memory_.store(isAlive, Layout::flag(), b().constant(kBool, 1));
  frame_->temporaries.emplace_back(temporary, isAlive);
}

void Lowering::destroyTemporaries() {
  while (!frame_->temporaries.empty()) {
    const auto [temporary, isAlive] = frame_->temporaries.pop_back_val();
    b().branch(memory_.load(isAlive, Layout::flag()).id, [&] { destroy(temporary.object, temporary.type); }, [] {});
    memory_.store(isAlive, Layout::flag(), b().constant(kBool, 0));
  }
}

// A reference to several components of a vector, or to a bit-field, refers to a copy.
Handle Lowering::bindReference(const Expr* expression) {
  Handle referent = place(expression);
  if (referent.lanes.fixed.size() <= 1 && !expression->refersToBitField()) return referent;
  const Layout& layout = layoutOf(expression);
  Handle copy = Handle::to(&newObject(expression, layout));
  memory_.store(copy, layout, read(referent, layout, expression->getSourceBitField()));
  return copy;
}

void Lowering::initialiseAs(const Handle& to, QualType type, const Expr* expression) {
  type->isReferenceType() ? memory_.store(to, types_.of(type), bindReference(expression)) : initialise(to, expression);
}

void Lowering::initialise(const Handle& to, const Expr* expression) {
  expression = unwrap(expression);
  const Layout& layout = layoutOf(expression);
  const auto* constructed = dyn_cast<CXXConstructExpr>(expression);
  if (constructed && (!layout.isLeaf() || constructed->getNumArgs() == 0)) return construct(to, constructed);
  if (layout.isLeaf()) return memory_.store(to, layout, value(expression));

  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    b().branch(
        condition(choice->getCond()), [&] { initialise(to, choice->getLHS()); },
        [&] { initialise(to, choice->getRHS()); });
  } else if (const auto* text = dyn_cast<StringLiteral>(expression)) {
    for (uint32_t index = 0; index < layout.length; ++index) {
      const Id character = b().constant(layout.element->type, index < text->getLength() ? text->getCodeUnit(index) : 0);
      memory_.store(to.member(index * layout.element->size), *layout.element, character);
    }
  } else if (expression->isGLValue()) {
    memory_.copy(to, place(expression), layout);
  } else if (const auto* list = dyn_cast<InitListExpr>(expression)) {
    initialiseList(to, list);
  } else if (const auto* called = dyn_cast<CallExpr>(expression)) {
    call(called, &to);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) {
    for (const auto& [field, capture] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      initialiseField(to, *field, capture);
    }
  } else if (const auto* loop = dyn_cast<ArrayInitLoopExpr>(expression)) {
    const Handle source = place(loop->getCommonExpr()->getSourceExpr());
    frame_->bound[loop->getCommonExpr()] = source;
    for (uint32_t index = 0; index < layout.length; ++index) {
      frame_->arrayIndex = b().constant(kUlong, index);
      initialise(to.member(index * layout.element->size), loop->getSubExpr());
    }
  } else if (const auto* elements = dyn_cast<CXXStdInitializerListExpr>(expression)) {
    memory_.store(to, *layout.fields[0].layout, place(elements->getSubExpr()));
    memory_.store(to.member(layout.fields[1].offset), *layout.fields[1].layout,
                  b().constant(kUlong, layoutOf(elements->getSubExpr()).length));
  } else if (const auto* comma = dyn_cast<BinaryOperator>(expression)) {
    discard(comma->getLHS());
    initialise(to, comma->getRHS());
  } else if (const auto* cast = dyn_cast<CastExpr>(expression)) {
    const Handle source = place(cast->getSubExpr());
    memory_.copy(to, cast->getCastKind() == CK_LValueToRValue ? source : convertPlace(cast, source), layout);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression)) {
    memory_.fillWithZeros(to, layout);
  } else if (const auto* update = dyn_cast<DesignatedInitUpdateExpr>(expression)) {
    initialise(to, update->getBase());
    initialiseList(to, update->getUpdater());
  } else {
    throw LoweringError(std::string("this kind of initialiser (") + expression->getStmtClassName() +
                        ") is not supported");
  }
}

void Lowering::initialiseField(const Handle& object, const FieldDecl& field, const Expr* expression) {
  if (isa<NoInitExpr>(expression)) return;
  // In a default member initialiser, `this` is the object being made.
  const Handle outer = isa<CXXDefaultInitExpr>(expression) ? std::exchange(frame_->self, object) : frame_->self;
  const Handle to = object.member(types_.offsetOf(field));
  field.isBitField() ? write(to, types_.of(field.getType()), value(expression), &field)
                     : initialiseAs(to, field.getType(), expression);
  frame_->self = outer;
}

void Lowering::initialiseList(const Handle& to, const InitListExpr* list) {
  const Layout& layout = layoutOf(list);
  if (list->isStringLiteralInit()) return initialise(to, list->getInit(0));
  if (layout.kind == Layout::Array) {
    // A constant's elements stay known one by one, so that it can become a table.
    const bool clears = isa_and_nonnull<ImplicitValueInitExpr>(list->getArrayFiller()) && !isa<VarDecl>(frame_->owner);
    if (clears) memory_.fillWithZeros(to, layout);
    for (uint32_t index = 0; index < (clears ? list->getNumInits() : layout.length); ++index) {
      const Expr* element = index < list->getNumInits() ? list->getInit(index) : list->getArrayFiller();
      if (element && !isa<NoInitExpr>(element)) initialise(to.member(index * layout.element->size), element);
    }
    return;
  }
  if (layout.kind == Layout::Union) memory_.fillWithZeros(to, layout);
  const CXXRecordDecl* record = list->getType()->getAsCXXRecordDecl();
  ArrayRef<Expr*> rest = list->inits();
  const auto next = [&] { return std::exchange(rest, rest.drop_front()).front(); };
  if (record->isUnion()) {
    if (!rest.empty()) initialiseField(to, *list->getInitializedFieldInUnion(), next());
    return;
  }
  for (const CXXBaseSpecifier& base : record->bases()) {
    initialise(to.member(Types::offsetOfBase(*record, *base.getType()->getAsCXXRecordDecl())), next());
  }
  for (const FieldDecl* field : record->fields()) {
    if (!field->isUnnamedBitField() && !rest.empty()) initialiseField(to, *field, next());
  }
}

void Lowering::construct(const Handle& to, const CXXConstructExpr* expression) {
  const CXXConstructorDecl& constructor = *expression->getConstructor();
  if (expression->requiresZeroInitialization()) memory_.fillWithZeros(to, layoutOf(expression));
  if (constructor.isTrivial()) {
    if (expression->getNumArgs() == 1) initialise(to, expression->getArg(0));
    return;
  }
  // One expression constructs every element of an array.
  const Layout* element = &layoutOf(expression);
  while (element->kind == Layout::Array) element = element->element;
  for (uint32_t offset = 0; offset < layoutOf(expression).size; offset += element->size) {
    if (element->isLeaf()) {
      memory_.store(to.member(offset), *element, interface_.constexprSampler(0));
    } else {
      inlineCall(constructor, expression, to.member(offset), {expression->getArgs(), expression->getNumArgs()},
                 nullptr);
    }
  }
}

Value Lowering::constructLeaf(const CXXConstructExpr* expression) {
  const Layout& layout = layoutOf(expression);
  if (expression->getConstructor()->isCopyOrMoveConstructor()) return value(expression->getArg(0));
  if (layout.kind == Layout::Sampler) {
    locate(expression->getExprLoc());
    Expr::EvalResult result;
    if (!expression->EvaluateAsRValue(result, context())) throw LoweringError("a sampler's options must be constants");
    return interface_.constexprSampler(result.Val.getStructField(0).getInt().getZExtValue());
  }
  if (expression->getNumArgs() == 0) return memory_.zero(layout);

  SmallVector<Id, 4> components;
  for (const Expr* argument : expression->arguments()) {
    const Layout& part = layoutOf(argument);
    const Id converted =
        b().convert(value(argument).id, part.isSigned, layout.type.withCount(part.type.count), layout.isSigned);
    if (part.type.count == layout.type.count) return converted;
    components.append(b().components(converted));
  }
  // Braces leave the other components zero, as they do for an array. A longer vector loses its last ones.
  components.resize(layout.type.count,
                    expression->isListInitialization() ? b().constant(layout.type.scalar(), 0) : components[0]);
  return b().compose(components);
}

void Lowering::initialiseMembers(const CXXConstructorDecl& constructor) {
  for (const CXXCtorInitializer* initialiser : constructor.inits()) {
    Handle object = frame_->self;
    if (initialiser->isBaseInitializer()) {
      object = object.member(
          Types::offsetOfBase(*constructor.getParent(), *initialiser->getBaseClass()->getAsCXXRecordDecl()));
    } else if (const IndirectFieldDecl* nested = initialiser->getIndirectMember()) {
      for (const NamedDecl* step : nested->chain().drop_back()) object = member(object, *cast<FieldDecl>(step));
    }
    const FieldDecl* field = initialiser->getAnyMember();
    field ? initialiseField(object, *field, initialiser->getInit()) : initialise(object, initialiser->getInit());
    destroyTemporaries();
  }
}

bool Lowering::needsDestruction(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return false;
  const CXXDestructorDecl* destructor = record->getDestructor();
  return (destructor && destructor->isUserProvided() && !destructor->hasTrivialBody()) ||
         llvm::any_of(record->fields(), [](const FieldDecl* field) { return needsDestruction(field->getType()); }) ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) { return needsDestruction(base.getType()); });
}

void Lowering::destroy(const Handle& object, QualType type) {
  if (!needsDestruction(type)) return;
  if (const auto* array = type->getAsArrayTypeUnsafe()) {
    const Layout& layout = types_.of(type);
    for (uint32_t index = layout.length; index-- > 0;)
      destroy(object.member(index * layout.element->size), array->getElementType());
    return;
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto* destructor = record->getDestructor(); destructor->isUserProvided())
    inlineCall(*destructor, destructor, object, {}, nullptr);
  const auto fields = llvm::to_vector(record->fields());
  for (const FieldDecl* field : llvm::reverse(fields)) {
    destroy(object.member(types_.offsetOf(*field)), field->getType());
  }
  for (const CXXBaseSpecifier& base : llvm::reverse(record->bases())) {
    destroy(object.member(Types::offsetOfBase(*record, *base.getType()->getAsCXXRecordDecl())), base.getType());
  }
}

}  // namespace gnomon::msl
