#include "msl/ast/signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <fmt/core.h>

#include <map>

#include "msl/ast/conditions.h"
#include "msl/lower/buffer.h"

namespace gnomon::msl {
namespace {

using clang::QualType;
using clang::ValueDecl;
using llvm::StringRef;
using metallib::Binding;
using metallib::Stage;

constexpr uint32_t kAttributeIndices = 31;
constexpr uint32_t kColorIndices = 8;
constexpr const char* kStageNames[] = {"vertex", "fragment", "kernel"};

template <class... Arguments>
[[noreturn]] void fail(const clang::Decl& decl, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw SourceError(decl.getLocation(), fmt::format(format, std::forward<Arguments>(arguments)...));
}

// A parameter, the result, or a member of either.
struct Item {
  const ValueDecl& decl;
  QualType type;
  std::string name;
  Port port;
};

bool isPlainStruct(QualType type) { return type->isRecordType() && libraryTypeOf(type) == LibraryType::None; }

// The element type and length of a C array or an array<T, N>.
std::optional<std::pair<QualType, uint32_t>> asArray(const clang::ASTContext& context, QualType type) {
  if (const auto* array = context.getAsConstantArrayType(type))
    return {{array->getElementType(), array->getZExtSize()}};
  if (libraryTypeOf(type) != LibraryType::Array) return std::nullopt;
  return {{templateArgument(type, 0).getAsType(), componentCount(type)}};
}

bool hasIds(QualType type) {
  const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return record && !isVector(type) && llvm::any_of(record->fields(), [](const clang::FieldDecl* field) {
           return findAttribute(*field, "id") || hasIds(field->getType());
         });
}

// The indices of one kind that a function has handed out. Optional arguments may share.
class IndexSpace {
 public:
  void claim(const ValueDecl& decl, const std::string& what, uint32_t index, bool isOptional) {
    const auto [owner, isNew] = owners_.try_emplace(index, &decl, isOptional);
    if (isNew || (isOptional && owner->second.second)) return;
    fail(decl, "'{}' cannot have {}: '{}' already has it", decl.getNameAsString(), what,
         owner->second.first->getNameAsString());
  }

  uint32_t firstFree(uint32_t count) const {
    uint32_t first = 0;
    for (const auto& [index, owner] : owners_) first = index < first + count ? index + 1 : first;
    return first;
  }

 private:
  std::map<uint32_t, std::pair<const ValueDecl*, bool>> owners_;
};

class Reader {
 public:
  Reader(const clang::FunctionDecl& function, Types& types)
      : function_(function), context_(function.getASTContext()), types_(types) {}

  Signature run() {
    readFunctionAttributes();
    for (const clang::ParmVarDecl* parameter : function_.parameters()) {
      addArgument(makeItem(*parameter, parameter->getType(), {.parameter = parameter->getFunctionScopeIndex()}));
    }
    for (const auto& [port, decl, kind] : unplaced_) {
      Port& placed = signature_.inputs[port];
      place(*decl, placed, kind, spaces_[kind].firstFree(placed.binding.arrayLength));
    }
    addResult();
    return std::move(signature_);
  }

 private:
  struct Unplaced {
    size_t port;
    const ValueDecl* decl;
    std::string kind;
  };

  Stage stage() const { return signature_.stage; }
  const char* stageName() const { return kStageNames[static_cast<int>(stage())]; }

  bool hasEarlyTests() const { return llvm::is_contained(signature_.modes, spv::ExecutionModeEarlyFragmentTests); }

  void readFunctionAttributes() {
    signature_.stage = *stageOf(function_);
    signature_.name = function_.getQualifiedNameAsString();
    if (stage() == Stage::Fragment) signature_.modes.push_back(spv::ExecutionModeOriginUpperLeft);
    for (const Attribute& attribute : attributesOf(function_)) {
      if (attribute.name == "host_name") {
        const auto* text = dyn_cast<clang::StringLiteral>(attribute.argument);
        if (!text || !text->isOrdinary()) fail(function_, "the argument of 'host_name' must be a string");
        signature_.name = text->getString();
      } else if (attribute.name == "max_total_threads_per_threadgroup" && stage() == Stage::Kernel) {
        signature_.maxThreadsPerThreadgroup = attribute.index(context_, UINT32_MAX);
      } else if (attribute.name == "early_fragment_tests" && stage() == Stage::Fragment) {
        signature_.modes.push_back(spv::ExecutionModeEarlyFragmentTests);
      } else if (attribute.name != stageName()) {
        fail(function_, "a {} function cannot have the attribute '{}'", stageName(), attribute.name.str());
      }
    }
  }

  Item makeItem(const ValueDecl& decl, QualType type, Port port, const std::string& prefix = "") {
    try {
      port.layout = &types_.of(type);
    } catch (const LoweringError& error) {
      throw SourceError(decl.getLocation(), error.what());
    }
    if (const auto optional = findAttribute(decl, "function_constant")) {
      port.condition = optional->argument;
      port.binding.condition = port.varying.condition =
          compileCondition(context_, *port.condition, types_, signature_.conditionConstants);
    }
    return {decl, type, prefix + decl.getNameAsString(), std::move(port)};
  }

  void forEachMember(const Item& item, const std::string& prefix, llvm::function_ref<void(Item)> visit) {
    const clang::CXXRecordDecl* record = item.type->getAsCXXRecordDecl();
    if (item.port.layout->kind != Layout::Struct)
      fail(item.decl, "'{}' cannot be a union or hold bit-fields", item.name);
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      Item part{item.decl, base.getType(), item.name, item.port};
      part.port.offset += Types::offsetOfBase(*record, *base.getType()->getAsCXXRecordDecl());
      forEachMember(part, prefix, visit);
    }
    for (const clang::FieldDecl* field : record->fields()) {
      Port port = item.port;
      port.offset += types_.offsetOf(*field);
      visit(makeItem(*field, field->getType(), std::move(port), prefix));
    }
  }

  // Also rejects a built-in attribute that belongs elsewhere.
  bool addBuiltin(Item& item, BuiltinAttribute::Use use) {
    const bool isOutput = use == BuiltinAttribute::VertexOut || use == BuiltinAttribute::FragmentOut;
    for (const Attribute& attribute : attributesOf(item.decl)) {
      if (!findBuiltin(attribute.name, UINT8_MAX)) continue;
      const BuiltinAttribute* builtin = findBuiltin(attribute.name, use);
      if (!builtin) {
        fail(item.decl, "the attribute '{}' is not valid on {} of a {} function", attribute.name.str(),
             isOutput ? "a result" : "an argument", stageName());
      }
      if (attribute.name == "barycentric_coord" && findAttribute(item.decl, "center_no_perspective"))
        builtin = findBuiltin("__linear_barycentric_coord", use);
      if ((attribute.name == "depth" || attribute.name == "stencil") && hasEarlyTests()) {
        fail(item.decl, "a function with [[early_fragment_tests]] cannot return a {}", attribute.name.str());
      }
      addBuiltin(item, *builtin, isOutput);
      if (attribute.name == "depth") addDepthModes(item, attribute.word);
      return true;
    }
    return false;
  }

  void addBuiltin(Item& item, const BuiltinAttribute& builtin, bool isOutput) {
    const std::string attribute = fmt::format("[[{}]]", builtin.attribute);
    if (!builtin.accepts(*item.port.layout)) {
      fail(item.decl, "the type '{}' is not valid for {}, which needs {}", item.type.getAsString(), attribute,
           builtin.wantedType());
    }
    if (builtin.id != spv::BuiltInClipDistance) {
      spaces_[attribute].claim(item.decl, attribute, isOutput, item.port.condition != nullptr);
    }
    if (findAttribute(item.decl, "invariant")) item.port.decorations.push_back(spv::DecorationInvariant);
    if (findAttribute(item.decl, "post_depth_coverage")) {
      if (!hasEarlyTests()) fail(item.decl, "[[post_depth_coverage]] needs a function with [[early_fragment_tests]]");
      signature_.modes.push_back(spv::ExecutionModePostDepthCoverage);
    }
    if (stage() == Stage::Kernel && builtin.type.count == 3) {
      const uint32_t axes = item.port.layout->type.count;
      if (gridAxes_.value_or(axes) != axes)
        fail(item.decl, "a kernel's positions and sizes must all have as many components: earlier ones have {}",
             *gridAxes_);
      gridAxes_ = axes;
    }
    if (builtin.id == spv::BuiltInFragStencilRefEXT)
      signature_.modes.push_back(spv::ExecutionModeStencilRefReplacingEXT);
    item.port.kind = Port::Fixed;
    item.port.builtin = &builtin;
    (isOutput ? signature_.outputs : signature_.inputs).push_back(item.port);
  }

  void addDepthModes(const Item& item, StringRef promise) {
    if (promise != "any" && promise != "greater" && promise != "less")
      fail(item.decl, "the argument of 'depth' must be any, greater or less");

    signature_.modes.push_back(spv::ExecutionModeDepthReplacing);
    if (promise != "any")
      signature_.modes.push_back(promise == "less" ? spv::ExecutionModeDepthLess : spv::ExecutionModeDepthGreater);
  }

  void addArgument(Item item) {
    constexpr BuiltinAttribute::Use kUses[] = {BuiltinAttribute::VertexIn, BuiltinAttribute::FragmentIn,
                                               BuiltinAttribute::KernelIn};
    if (addBuiltin(item, kUses[static_cast<int>(stage())])) return;
    refuseColorInput(item);
    if (findAttribute(item.decl, "stage_in")) {
      if (stage() == Stage::Kernel)
        fail(item.decl,
             "Gnomon does not support [[stage_in]] in kernels yet, as tessellation and stage input descriptors need");
      spaces_["stage_in"].claim(item.decl, "[[stage_in]]", 0, item.port.condition != nullptr);
      if (!isPlainStruct(item.type)) return addStageInput(std::move(item));
      return forEachMember(item, "", [&](Item member) { addStageInput(std::move(member)); });
    }
    if (isPlainStruct(item.type) && !findAttribute(item.decl, "buffer")) {
      return forEachMember(item, item.name + ".", [&](Item member) { addArgument(std::move(member)); });
    }
    addResource(std::move(item));
  }

  void refuseColorInput(const Item& item) const {
    if (!findAttribute(item.decl, "color")) return;
    if (stage() != Stage::Fragment) fail(item.decl, "the attribute 'color' is not valid in a {} function", stageName());
    fail(item.decl, "Gnomon does not support programmable blending yet, which a [[color]] argument needs");
  }

  void refuseOrdering(const ValueDecl& resource) const {
    if (stage() != Stage::Fragment || !findAttribute(resource, "raster_order_group")) return;
    fail(resource, "Gnomon does not support raster order groups yet");
  }

  void addStageInput(Item item) {
    if (stage() == Stage::Fragment && addBuiltin(item, BuiltinAttribute::FragmentIn)) return;
    refuseColorInput(item);
    if (isPlainStruct(item.type))
      return forEachMember(item, item.name + ".", [&](Item member) { addStageInput(std::move(member)); });
    if (stage() == Stage::Fragment) {
      addInterpolation(item);
      return addVarying(item, signature_.inputs);
    }
    const auto attribute = findAttribute(item.decl, "attribute");
    if (!attribute) fail(item.decl, "the vertex input '{}' needs an [[attribute(n)]]", item.name);
    const uint32_t index = attribute->index(context_, kAttributeIndices);
    spaces_["attribute"].claim(item.decl, fmt::format("[[attribute({})]]", index), index,
                               item.port.condition != nullptr);
    addLocated(item, index, signature_.inputs);
  }

  void addInterpolation(Item& item) {
    std::vector<spv::Decoration>& decorations = item.port.decorations;
    if (libraryTypeOf(item.type) == LibraryType::Interpolant) {
      item.port.isInterpolant = true;
      item.port.layout = &types_.of(templateArgument(item.type, 0).getAsType());
      const QualType mode = templateArgument(item.type, 1).getAsType();
      if (StringRef(mode.getAsString()).ends_with("no_perspective"))
        decorations.push_back(spv::DecorationNoPerspective);
      return;
    }
    if (item.port.layout->type.kind != Type::Float || findAttribute(item.decl, "flat"))
      return decorations.push_back(spv::DecorationFlat);
    for (const Attribute& attribute : attributesOf(item.decl)) {
      if (!attribute.name.ends_with("perspective")) continue;
      if (attribute.name.ends_with("no_perspective")) decorations.push_back(spv::DecorationNoPerspective);
      if (attribute.name.starts_with("centroid")) decorations.push_back(spv::DecorationCentroid);
      if (attribute.name.starts_with("sample")) decorations.push_back(spv::DecorationSample);
    }
  }

  void addVarying(Item& item, std::vector<Port>& ports) {
    if (const auto user = findAttribute(item.decl, "user")) item.name = user->word;
    spaces_["user " + item.name].claim(item.decl, "the name '" + item.name + "'", 0, item.port.condition != nullptr);
    addLocated(item, llvm::count_if(ports, [](const Port& port) { return port.kind == Port::Varying; }), ports);
  }

  static void addLocated(Item& item, uint32_t location, std::vector<Port>& ports) {
    const Layout& layout = *item.port.layout;
    if (layout.kind != Layout::Number || layout.type.bits == 64 || layout.type.kind == Type::Brain || layout.isPacked) {
      fail(item.decl, "the type '{}' cannot pass between stages: use scalars and vectors of up to 32 bits",
           item.type.getAsString());
    }
    item.port.varying = {item.name, location, layout.valueType(), item.port.varying.condition};
    ports.push_back(item.port);
  }

  void addResource(Item item) {
    Port& port = item.port;
    Binding& binding = port.binding;
    port.kind = Port::Bound;
    binding.name = item.name;
    binding.binding = signature_.inputs.size();
    const auto array = asArray(context_, item.type);
    const Layout& element = array ? types_.of(array->first) : *port.layout;
    binding.arrayLength = array ? array->second : 1;
    port.isCoherent =
        findAttribute(item.decl, "coherent") ||
        (element.kind == Layout::Texture && templateArgument(array ? array->first : item.type, 2).getAsIntegral() != 0);
    refuseOrdering(item.decl);

    std::string kind;
    if (element.kind == Layout::Texture) {
      kind = "texture";
      binding.kind = element.image.isStorage() ? Binding::Kind::StorageTexture : Binding::Kind::SampledTexture;
      binding.textureType = element.image.shape;
      binding.texelScalar = element.image.texel;
      binding.isDepth = element.image.isDepth;
    } else if (element.kind == Layout::Sampler) {
      kind = "sampler";
      binding.kind = Binding::Kind::Sampler;
    } else if (port.layout->kind == Layout::Pointer && !item.type->isNullPtrType()) {
      kind = describePointer(item);
    } else {
      fail(item.decl,
           "the argument '{}' of type '{}' must be a pointer, reference, texture or sampler, or have an attribute that "
           "says what it receives",
           item.name, item.type.getAsString());
    }
    for (const char* other : {"buffer", "texture", "sampler", "threadgroup"}) {
      if (other != kind && findAttribute(item.decl, other))
        fail(item.decl, "the type '{}' is not valid for [[{}]]", item.type.getAsString(), other);
    }
    if (const auto attribute = findAttribute(item.decl, kind)) {
      place(item.decl, port, kind, attribute->index(context_, metallib::indexLimit(binding.kind)));
    } else {
      unplaced_.push_back({signature_.inputs.size(), &item.decl, kind});
    }
    signature_.inputs.push_back(std::move(port));
  }

  void place(const ValueDecl& decl, Port& port, const std::string& kind, uint32_t first) {
    const uint32_t limit = metallib::indexLimit(port.binding.kind);
    if (port.binding.arrayLength == 0 || uint64_t{first} + port.binding.arrayLength > limit) {
      fail(decl, "'{}' does not fit in the {} indices of [[{}]]", port.binding.name, limit, kind);
    }
    port.binding.index = first;
    for (uint32_t index = first; index < first + port.binding.arrayLength; ++index) {
      spaces_[kind].claim(decl, fmt::format("[[{}({})]]", kind, index), index, port.condition != nullptr);
    }
  }

  std::string describePointer(Item& item) {
    Port& port = item.port;
    Binding& binding = port.binding;
    const QualType pointee = item.type->getPointeeType();
    const QualType stored = pointee->isIncompleteType() ? context_.CharTy : pointee;
    const clang::LangAS space = pointee.getAddressSpace();
    port.pointee = makeItem(item.decl, stored, {}).port.layout;
    port.isVolatile = pointee.isVolatileQualified();
    binding.isPointer = item.type->isPointerType();
    if (space == kThreadgroupSpace) {
      if (stage() != Stage::Kernel) fail(item.decl, "only a kernel can have threadgroup memory");
      port.kind = Port::ThreadgroupMemory;
      return "threadgroup";
    }
    if (space != kDeviceSpace && space != kConstantSpace)
      fail(item.decl, "the buffer '{}' must be in the device or constant address space", item.name);
    binding.size = port.pointee->size;
    binding.alignment = context_.getTypeAlignInChars(stored).getQuantity();
    binding.typeName = stored.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
    const bool isUniform = space == kConstantSpace && !binding.isPointer && binding.size <= Buffer::kMaxUniformBytes &&
                           !endsInOpenArray(*port.pointee);
    binding.kind = isUniform ? Binding::Kind::UniformBuffer : Binding::Kind::StorageBuffer;
    if (port.pointee->holdsHandles() || hasIds(stored)) {
      uint32_t id = 0;
      addMembers(binding, item.decl, stored, "", 0, id);
    }
    return "buffer";
  }

  // A last member of one element, or none, is how C declares an array whose length is unknown.
  static bool endsInOpenArray(const Layout& layout) {
    return layout.kind == Layout::Array ? layout.length <= 1
                                        : !layout.fields.empty() && endsInOpenArray(*layout.fields.back().layout);
  }

  void addMembers(Binding& binding, const ValueDecl& decl, QualType type, const std::string& name, uint32_t offset,
                  uint32_t& id) {
    const Layout& layout = types_.of(type);
    if (const auto array = asArray(context_, type)) {
      const uint32_t stride = types_.of(array->first).size;
      for (uint32_t index = 0; index < array->second; ++index) {
        addMembers(binding, decl, array->first, fmt::format("{}[{}]", name, index), offset + index * stride, id);
      }
    } else if (isPlainStruct(type) && layout.kind == Layout::Struct) {
      const uint32_t first = id;
      for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
        refuseOrdering(*field);
        if (const auto attribute = findAttribute(*field, "id")) {
          const uint32_t wanted = first + attribute->index(context_, INT32_MAX);
          if (wanted < id) fail(*field, "the [[id]] of '{}' must be at least {}", field->getNameAsString(), id - first);
          id = wanted;
        }
        addMembers(binding, *field, field->getType(), name + (name.empty() ? "" : ".") + field->getNameAsString(),
                   offset + types_.offsetOf(*field), id);
      }
    } else {
      const auto kind = static_cast<metallib::ArgumentMember::Kind>(layout.isHandle() ? layout.kind : 0);
      binding.members.push_back({kind, name, id++, offset});
    }
  }

  void addResult() {
    const QualType type = function_.getReturnType();
    if (type->isVoidType()) return;
    if (stage() == Stage::Kernel) fail(function_, "a kernel must return void");
    Item result = makeItem(function_, type, {});
    if (stage() == Stage::Vertex && !isPlainStruct(type))
      return addBuiltin(result, *findBuiltin("position", BuiltinAttribute::VertexOut), true);
    isPlainStruct(type) ? forEachMember(result, "", [&](Item member) { addOutput(std::move(member)); })
                        : addOutput(result);
    const auto isPosition = [](const Port& port) { return port.builtin && port.builtin->id == spv::BuiltInPosition; };
    if (stage() == Stage::Vertex && llvm::none_of(signature_.outputs, isPosition)) {
      fail(function_, "the result '{}' of a vertex function needs a float4 member with [[position]]",
           type.getAsString());
    }
  }

  void addOutput(Item item) {
    if (addBuiltin(item, stage() == Stage::Vertex ? BuiltinAttribute::VertexOut : BuiltinAttribute::FragmentOut))
      return;
    if (isPlainStruct(item.type))
      return forEachMember(item, item.name + ".", [&](Item member) { addOutput(std::move(member)); });
    if (stage() == Stage::Vertex) return addVarying(item, signature_.outputs);
    const auto color = findAttribute(item.decl, "color");
    const uint32_t index = color ? color->index(context_, kColorIndices) : 0;
    if (const auto source = findAttribute(item.decl, "index")) item.port.blendSource = source->index(context_, 2);
    spaces_["color"].claim(item.decl, fmt::format("[[color({})]]", index), index * 2 + item.port.blendSource,
                           item.port.condition != nullptr);
    addLocated(item, index, signature_.outputs);
  }

  const clang::FunctionDecl& function_;
  const clang::ASTContext& context_;
  Types& types_;
  Signature signature_;
  std::map<std::string, IndexSpace> spaces_;
  std::vector<Unplaced> unplaced_;
  std::optional<uint32_t> gridAxes_;
};

}  // namespace

Signature signatureOf(const clang::FunctionDecl& function, Types& types) { return Reader(function, types).run(); }

}  // namespace gnomon::msl
