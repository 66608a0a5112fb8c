// Expressions: value() gives a leaf, and place() gives what a glvalue refers to.
#include "msl/ast/lowering.h"
#include "msl/lower/operators.h"

namespace gnomon::msl {

using namespace clang;

namespace {

[[noreturn]] void unsupported(const Expr* expression) {
  throw LoweringError(std::string("this kind of expression (") + expression->getStmtClassName() + ") is not supported");
}

// The vector in `v[i]` or `v.x`, which the front end writes as a subscript of the vector's one member.
const Expr* subscriptedVector(const ArraySubscriptExpr* subscript) {
  const auto* elements = dyn_cast<MemberExpr>(subscript->getBase()->IgnoreParenImpCasts());
  return elements && isVector(elements->getBase()->getType()) ? elements->getBase() : nullptr;
}

bool keepsType(const CastExpr* cast) {
  if (cast->getCastKind() == CK_NoOp || cast->getCastKind() == kSwizzleCast) return true;
  if (cast->getCastKind() != CK_AddressSpaceConversion) return false;
  const auto inner = [&](const Expr* expression) {
    const QualType type = cast->isGLValue() ? expression->getType() : expression->getType()->getPointeeType();
    return type.isNull() ? nullptr : type.getCanonicalType().getTypePtr();
  };
  return inner(cast) == inner(cast->getSubExpr());
}

// Whether reading a vector has no use for its place.
bool isTemporary(const Expr* vector) { return isa<MaterializeTemporaryExpr>(vector->IgnoreParenImpCasts()); }

}  // namespace

// Skips the nodes that change nothing.
const Expr* Lowering::unwrap(const Expr* expression) {
  for (;;) {
    const Expr* inner = expression->IgnoreParens();
    if (const auto* full = dyn_cast<FullExpr>(inner)) {
      inner = full->getSubExpr();
    } else if (const auto* substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(inner)) {
      inner = substituted->getReplacement();
    } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(inner)) {
      inner = argument->getExpr();
    } else if (const auto* member = dyn_cast<CXXDefaultInitExpr>(inner)) {
      inner = member->getExpr();
    } else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(inner)) {
      inner = bound->getSubExpr();
    } else if (const auto* literal = dyn_cast<CompoundLiteralExpr>(inner); literal && literal->isPRValue()) {
      inner = literal->getInitializer();
    } else if (const auto* list = dyn_cast<InitListExpr>(inner); list && list->isTransparent()) {
      inner = list->getInit(0);
    } else if (const auto* cast = dyn_cast<CastExpr>(inner)) {
      const bool converts =
          cast->getCastKind() == CK_ConstructorConversion || cast->getCastKind() == CK_UserDefinedConversion;
      if (converts || keepsType(cast)) inner = cast->getSubExpr();
    }
    if (inner == expression) return expression;
    expression = inner;
  }
}

Value Lowering::value(const Expr* expression) {
  expression = unwrap(expression);
  if (expression->isGLValue()) return load(expression);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return convert(cast);
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return binary(operation);
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) return unary(operation);
  if (const auto* called = dyn_cast<CallExpr>(expression)) return call(called, nullptr);
  if (const auto* constructed = dyn_cast<CXXConstructExpr>(expression)) return constructLeaf(constructed);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    return memory_.choose(
        condition(choice->getCond()), [&] { return value(choice->getLHS()); }, [&] { return value(choice->getRHS()); });
  }
  if (isa<CXXThisExpr>(expression)) return self();
  if (isa<ArrayInitIndexExpr>(expression)) return frame_->arrayIndex;
  if (const auto* list = dyn_cast<InitListExpr>(expression);
      list && list->getNumInits() == 1 && !list->getType()->isRecordType()) {
    return value(list->getInit(0));
  }
  if (isa<InitListExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr, GNUNullExpr>(
          expression)) {
    return memory_.zero(layoutOf(expression));
  }
  return literal(expression);
}

Id Lowering::literal(const Expr* expression) {
  locate(expression->getExprLoc());
  const Type type = layoutOf(expression).type;
  Expr::EvalResult result;
  if (!expression->EvaluateAsRValue(result, context())) unsupported(expression);
  if (result.Val.isFloat()) return b().constant(type, result.Val.getFloat().bitcastToAPInt().getZExtValue());
  if (!result.Val.isInt()) unsupported(expression);
  return b().constant(type, result.Val.getInt().getZExtValue());
}

Id Lowering::condition(const Expr* expression) { return b().convert(value(expression).id, false, kBool); }

Value Lowering::load(const Expr* expression) {
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression)) return value(temporary->getSubExpr());
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression); choice && !choice->refersToBitField()) {
    return memory_.choose(
        condition(choice->getCond()), [&] { return value(choice->getLHS()); }, [&] { return value(choice->getRHS()); });
  }
  if (const auto* swizzle = dyn_cast<ExtVectorElementExpr>(expression); swizzle && isTemporary(swizzle->getBase())) {
    return b().shuffle(value(swizzle->getBase()).id, lanesOf(swizzle->getAccessor().getName()));
  }
  const Handle from = place(expression);
  return read(from, layoutOf(expression), expression->getSourceBitField());
}

Value Lowering::read(const Handle& from, const Layout& layout, const FieldDecl* bitField) {
  if (!bitField) return memory_.load(from, layout);
  const Type type = layout.type.asInt();
  const uint32_t width = std::min<uint32_t>(bitField->getBitWidthValue(), type.bits);
  const Id whole = memory_.load(from, Layout::number(type)).id;
  const Id raised = applyBinary(b(), "<<", whole, b().word(type.bits - width - types_.firstBitOf(*bitField)), false);
  return b().convert(applyBinary(b(), ">>", raised, b().word(type.bits - width), layout.isSigned), false, layout.type);
}

void Lowering::write(const Handle& to, const Layout& layout, const Value& value, const FieldDecl* bitField) {
  if (!bitField) return memory_.store(to, layout, value);
  const Layout unit = Layout::number(layout.type.asInt());
  const uint32_t first = types_.firstBitOf(*bitField);
  const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(std::min(bitField->getBitWidthValue(), 64U)) << first;
  const Id moved = applyBinary(b(), "<<", b().bitcast(value.id, unit.type), b().word(first), false);
  const Id kept = b().binary(spv::OpBitwiseAnd, memory_.load(to, unit).id, b().constant(unit.type, ~mask));
  memory_.store(
      to, unit,
      b().binary(spv::OpBitwiseOr, kept, b().binary(spv::OpBitwiseAnd, moved, b().constant(unit.type, mask))));
}

Handle Lowering::place(const Expr* expression) {
  expression = unwrap(expression);
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
    locate(reference->getLocation());
    return variable(*reference->getDecl());
  }
  if (const auto* access = dyn_cast<MemberExpr>(expression)) {
    const auto* field = dyn_cast<FieldDecl>(access->getMemberDecl());
    if (field) return member(access->isArrow() ? value(access->getBase()).handle : place(access->getBase()), *field);
    discard(access->getBase());
    return variable(*access->getMemberDecl());
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) return subscript(element);
  if (const auto* swizzle = dyn_cast<ExtVectorElementExpr>(expression)) {
    return memory_.pick(place(swizzle->getBase()),
                        {&layoutOf(swizzle->getBase()), lanesOf(swizzle->getAccessor().getName())});
  }
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(expression)) return temporary(made->getSubExpr(), made);
  if (expression->isPRValue()) return temporary(expression, expression);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return convertPlace(cast, place(cast->getSubExpr()));
  if (const auto* called = dyn_cast<CallExpr>(expression)) return call(called, nullptr).handle;
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) {
    return operation->getOpcode() == UO_Deref ? value(operation->getSubExpr()).handle : increment(operation).first;
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(expression); operation && !operation->isPtrMemOp()) {
    if (operation->isAssignmentOp()) return assign(operation);
    discard(operation->getLHS());
    return place(operation->getRHS());
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    return memory_
        .choose(
            condition(choice->getCond()), [&] { return Value(bindReference(choice->getLHS())); },
            [&] { return Value(bindReference(choice->getRHS())); })
        .handle;
  }
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(expression))
    return temporary(literal->getInitializer(), literal);
  if (isa<StringLiteral>(expression)) return temporary(expression, expression);
  if (isa<OpaqueValueExpr>(expression)) return frame_->bound.lookup(expression);
  locate(expression->getExprLoc());
  unsupported(expression);
}

void Lowering::discard(const Expr* expression) {
  expression = unwrap(expression);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    b().branch(condition(choice->getCond()), [&] { discard(choice->getLHS()); }, [&] { discard(choice->getRHS()); });
  } else if (expression->isGLValue() || (!expression->getType()->isVoidType() && !layoutOf(expression).isLeaf())) {
    place(expression);
  } else if (!isa<CXXScalarValueInitExpr>(expression)) {
    value(expression);
  }
}

Handle Lowering::member(const Handle& object, const FieldDecl& field) {
  const Handle storage = object.member(types_.offsetOf(field));
  return field.getType()->isReferenceType() ? memory_.load(storage, types_.of(field.getType())).handle : storage;
}

Handle Lowering::subscript(const ArraySubscriptExpr* expression) {
  const Expr* vector = subscriptedVector(expression);
  const Handle base = vector ? place(vector) : value(expression->getBase()).handle;
  const Id index = value(expression->getIdx()).id;
  const bool isSigned = layoutOf(expression->getIdx()).isSigned;
  if (vector) return memory_.pick(base, {.vector = &layoutOf(vector), .dynamic = b().convert(index, isSigned, kUint)});
  Handle element = advance(base, expression->getType(), index, isSigned, false);
  const auto* array = context().getAsConstantArrayType(expression->getBase()->IgnoreParenImpCasts()->getType());
  if (array && !base.offset.index) element.offset.indexLimit = array->getZExtSize();
  return element;
}

Handle Lowering::advance(const Handle& pointer, QualType pointee, Id count, bool isSigned, bool isBackwards) {
  if (isBackwards)
    count = applyUnary(b(), "-", b().convert(count, isSigned, b().typeOf(count).bits == 64 ? kUlong : kUint));
  return memory_.advance(pointer, count, isSigned || isBackwards, pointee->isVoidType() ? 1 : types_.of(pointee).size);
}

// For the casts that work alike on pointers and glvalues.
Handle Lowering::convertPlace(const CastExpr* expression, const Handle& operand) {
  const CastKind kind = expression->getCastKind();
  if (kind != CK_DerivedToBase && kind != CK_UncheckedDerivedToBase && kind != CK_BaseToDerived)
    return memory_.reinterpret(operand);
  const QualType type = (kind == CK_BaseToDerived ? expression : expression->getSubExpr())->getType();
  const CXXRecordDecl* derived = type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  uint32_t offset = 0;
  for (const CXXBaseSpecifier* step : expression->path()) {
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    offset += Types::offsetOfBase(*std::exchange(derived, base), *base);
  }
  return operand.member(kind == CK_BaseToDerived ? -offset : offset);
}

Value Lowering::convert(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  switch (expression->getCastKind()) {
    case CK_LValueToRValue:
      return value(operand);
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay:
      return place(operand);
    case CK_ToVoid:
      discard(operand);
      return {};
    case CK_NullToPointer:
      return memory_.zero(layoutOf(expression));
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral:
      return b().convert(value(operand).id, layoutOf(operand).isSigned, layoutOf(expression).type,
                         layoutOf(expression).isSigned);
    case CK_PointerToBoolean:
      return applyUnary(b(), "!", memory_.isNull(value(operand).handle));
    case CK_PointerToIntegral:
      return b().convert(memory_.toInteger(value(operand).handle), false, layoutOf(expression).type);
    case CK_IntegralToPointer:
      return memory_.fromInteger(b().convert(value(operand).id, layoutOf(operand).isSigned, kUlong));
    case CK_LValueToRValueBitCast:
      return memory_.load(memory_.reinterpret(place(operand)), layoutOf(expression));

    default:
      if (!expression->getType()->isPointerType()) unsupported(expression);
      return convertPlace(expression, value(operand).handle);
  }
}

// Returns the operand's place and its old value.
std::pair<Handle, Value> Lowering::increment(const UnaryOperator* expression) {
  const Expr* operand = expression->getSubExpr();
  const Handle target = place(operand);
  const Layout& layout = layoutOf(operand);
  const Value old = read(target, layout, operand->getSourceBitField());
  const Value changed = layout.isHandle()
                            ? Value(advance(old.handle, operand->getType()->getPointeeType(), b().word(1), true,
                                            expression->isDecrementOp()))
                            : Value(applyUnary(b(), UnaryOperator::getOpcodeStr(expression->getOpcode()), old.id));
  write(target, layout, changed, operand->getSourceBitField());
  return {target, old};
}

Value Lowering::unary(const UnaryOperator* expression) {
  if (expression->isIncrementDecrementOp()) return increment(expression).second;
  if (expression->getOpcode() == UO_AddrOf) return place(expression->getSubExpr());
  if (expression->getOpcode() == UO_Plus) return value(expression->getSubExpr());
  if (!expression->isArithmeticOp()) unsupported(expression);
  return applyUnary(b(), UnaryOperator::getOpcodeStr(expression->getOpcode()), value(expression->getSubExpr()).id);
}

Id Lowering::comparePointers(const BinaryOperator* expression) {
  const Handle left = value(expression->getLHS()).handle;
  const auto [a, c] = memory_.positions(left, value(expression->getRHS()).handle);
  const Id result = applyBinary(b(), expression->getOpcodeStr(), a, c, true);
  if (expression->getOpcode() != BO_Sub) return result;
  const Id stride = b().constant(b().typeOf(a), types_.of(expression->getLHS()->getType()->getPointeeType()).size);
  return b().convert(b().binary(spv::OpSDiv, result, stride), true, kUlong);
}

Value Lowering::binary(const BinaryOperator* expression) {
  const Expr* left = expression->getLHS();
  const Expr* right = expression->getRHS();
  if (expression->isCommaOp()) {
    discard(left);
    return value(right);
  }
  if (expression->isLogicalOp()) {
    const bool isAnd = expression->getOpcode() == BO_LAnd;
    const auto second = [&] { return condition(right); };
    const auto decided = [&] { return b().constant(kBool, !isAnd); };
    return isAnd ? b().choose(condition(left), second, decided) : b().choose(condition(left), decided, second);
  }
  if (expression->isPtrMemOp()) unsupported(expression);
  if (layoutOf(left).isHandle() && layoutOf(right).isHandle()) return comparePointers(expression);
  const Value a = value(left);
  const Value c = value(right);
  if (a.id && c.id) return applyBinary(b(), expression->getOpcodeStr(), a.id, c.id, layoutOf(left).isSigned);
  return advance(a.id ? c.handle : a.handle, expression->getType()->getPointeeType(), a.id ? a.id : c.id,
                 layoutOf(a.id ? left : right).isSigned, expression->getOpcode() == BO_Sub);
}

Handle Lowering::assign(const BinaryOperator* expression) {
  const Expr* left = expression->getLHS();
  const Layout& layout = layoutOf(left);
  Value result = value(expression->getRHS());
  const Handle target = place(left);
  locate(expression->getOperatorLoc());
  if (const auto* compound = dyn_cast<CompoundAssignOperator>(expression)) {
    const Value old = read(target, layout, left->getSourceBitField());
    if (layout.isHandle()) {
      result = advance(old.handle, left->getType()->getPointeeType(), result.id,
                       layoutOf(expression->getRHS()).isSigned, expression->getOpcode() == BO_SubAssign);
    } else {
      const Layout& wide = types_.of(compound->getComputationLHSType());
      const Id widened = b().convert(old.id, layout.isSigned, wide.type, wide.isSigned);
      const Id computed = applyBinary(b(), expression->getOpcodeStr().drop_back(), widened, result.id, wide.isSigned);
      result = b().convert(computed, wide.isSigned, layout.type, layout.isSigned);
    }
  }
  write(target, layout, result, left->getSourceBitField());
  return target;
}

}  // namespace gnomon::msl
