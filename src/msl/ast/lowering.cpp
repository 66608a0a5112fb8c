// The passes over an entry point, and where its variables live.
#include "msl/ast/lowering.h"

#include "msl/ast/conditions.h"

namespace gnomon::msl {

using namespace clang;

namespace {

constexpr uint32_t kMaxCalls = 200'000;

}  // namespace

Lowering::Activation::Activation(Lowering& lowering, const Decl& owner, Memory::Key site) : lowering_(lowering) {
  if (++lowering.callCount_ > kMaxCalls)
    throw LoweringError("this function makes too many calls once they are inlined");
  frame.owner = &owner;
  frame.caller = lowering.frame_;
  frame.instance = lowering.instances_.try_emplace(site, lowering.instances_.size() + 1).first->second;
  frame.isInLibrary = isInLibrary(owner);
  lowering.frame_ = &frame;
}

Lowering::Lowering(const FunctionDecl& entry, const Signature& signature, Types& types, Linker linker, bool fastMath)
    : entry_(entry),
      signature_(signature),
      types_(types),
      linker_(linker),
      fastMath_(fastMath),
      interface_(signature, memory_) {}

metallib::Function Lowering::run() {
  location_ = entry_.getLocation();
  locationOwner_ = &entry_;
  try {
    do {
      memory_.beginPass(builder_.emplace(fastMath_));
      interface_.beginPass();
      globals_.clear();
      callCount_ = 0;
      lowerEntry();
    } while (memory_.needsPass());
    return interface_.finish();
  } catch (const std::exception& error) {
    SourceError located(location_, error.what());
    located.context = &locationOwner_->getASTContext();
    throw std::move(located);
  }
}

void Lowering::lowerEntry() {
  const Activation activation(*this, entry_, {&entry_, 0});
  SmallVector<Handle> parameters;
  for (const ParmVarDecl* parameter : entry_.parameters()) {
    parameters.push_back(Handle::to(&newObject(parameter, types_.of(parameter->getType()))));
  }
  interface_.readInputs(parameters);
  for (const auto& [parameter, object] : llvm::zip(entry_.parameters(), parameters)) {
    const QualType type = parameter->getType();
    frame_->bound[parameter] = type->isReferenceType() ? memory_.load(object, types_.of(type)).handle : object;
  }
  Handle result;
  if (!entry_.getReturnType()->isVoidType()) {
    Object& object = newObject(&signature_, types_.of(entry_.getReturnType()));
    object.clear();
    result = Handle::to(&object);
  }
  runBody(entry_, &result);
  for (const Port& port : signature_.outputs) {
    interface_.writeOutput(port, result, port.condition ? condition(port.condition) : b().constant(kBool, 1));
  }
}

// An error inside the standard library is reported where the user's code calls it.
void Lowering::locate(SourceLocation location) {
  if (frame_->isInLibrary || location.isInvalid()) return;
  location_ = location;
  locationOwner_ = frame_->owner;
}

Object& Lowering::newObject(const void* key, const Layout& layout) {
  return memory_.object({key, frame_->instance}, layout);
}

Handle Lowering::variable(const ValueDecl& decl) {
  if (const auto found = frame_->bound.find(&decl); found != frame_->bound.end()) return found->second;
  if (Handle capture = captured(&decl); !capture.targets.empty()) return capture;
  if (const auto* binding = dyn_cast<BindingDecl>(&decl)) return place(binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(&decl))
    return Handle::to(&memory_.root<Callable>({function->getCanonicalDecl(), 0}, *function));
  const auto* variable = dyn_cast<VarDecl>(&decl);
  if (!variable) throw LoweringError("Gnomon does not support pointers to members yet");
  // A switch can jump over a declaration. A local of another function can only be a constant.
  if (variable->hasLocalStorage() && variable->getParentFunctionOrMethod() == dyn_cast<DeclContext>(frame_->owner)) {
    return frame_->bound[variable] = Handle::to(&newObject(variable, types_.of(variable->getType())));
  }
  return global(*variable);
}

// Null stands for `this`. Returns no target outside a lambda that captures it.
Handle Lowering::captured(const ValueDecl* decl) {
  const auto* method = dyn_cast<CXXMethodDecl>(frame_->owner);
  if (!method || !method->getParent()->isLambda()) return {};
  llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
  FieldDecl* thisField = nullptr;
  method->getParent()->getCaptureFields(fields, thisField);
  const FieldDecl* field = decl ? fields.lookup(decl) : thisField;
  if (!field) return {};
  const Handle capture = member(frame_->self, *field);
  return !decl && field->getType()->isPointerType() ? memory_.load(capture, types_.of(field->getType())).handle
                                                    : capture;
}

Handle Lowering::self() {
  const Handle capture = captured(nullptr);
  return capture.targets.empty() ? frame_->self : capture;
}

// Constants are computed where the function starts, the first time that the walk meets them.
Handle Lowering::global(const VarDecl& declared) {
  const VarDecl* variable = declared.getCanonicalDecl();
  const QualType type = declared.getType();
  if (type.getAddressSpace() == kThreadgroupSpace) {
    if (interface_.stage() != metallib::Stage::Kernel) throw LoweringError("only a kernel can have threadgroup memory");
    return Handle::to(&memory_.object({variable, 0}, types_.of(type), Root::Threadgroup));
  }
  if (const auto found = globals_.find(variable); found != globals_.end()) return found->second;

  if (declared.hasLocalStorage() && (isa<ParmVarDecl>(declared) || !type.isConstant(context()))) {
    throw LoweringError("a constant cannot depend on the variable '" + declared.getNameAsString() + "'");
  }
  for (const Attribute& attribute : attributesOf(declared)) {
    const BuiltinAttribute* builtin = findBuiltin(attribute.name, BuiltinAttribute::KernelIn);
    if (!builtin) continue;
    if (interface_.stage() != metallib::Stage::Kernel)
      throw LoweringError("only a kernel can use a built-in variable at program scope");
    Handle copy = Handle::to(&newObject(variable, types_.of(type)));
    memory_.store(copy, types_.of(type), interface_.readBuiltinAs(*builtin, types_.of(type).type));
    return copy;
  }
  const auto constant = functionConstantOf(declared, types_);
  const VarDecl* definition = variable;
  const Expr* initialiser = variable->getAnyInitializer(definition);
  if (!constant && !initialiser) {
    const auto* linked = cast_or_null<VarDecl>(linker_(declared));
    if (!linked) throw LoweringError("no file of the library defines '" + declared.getNameAsString() + "'");
    return global(*linked);
  }
  Handle handle;
  b().inPrologue([&] {
    const Activation activation(*this, *definition, {variable, 0});
    if (type->isReferenceType()) {
      globals_[variable] = {};
      handle = bindReference(initialiser);
      return;
    }
    const Layout& layout = types_.of(definition->getType());
    globals_[variable] = handle = Handle::to(&newObject(variable, layout));
    constant ? memory_.store(handle, layout, interface_.functionConstant(*constant)) : initialise(handle, initialiser);
  });
  return globals_[variable] = handle;
}

}  // namespace gnomon::msl
