#include "msl/program.h"

#include <clang/AST/ASTContext.h>

#include <deque>
#include <set>

#include "msl/ast/checks.h"
#include "msl/ast/lowering.h"
#include "msl/ast/signature.h"

namespace gnomon::msl {
namespace {

using namespace clang;

bool isDefinition(const ValueDecl& decl) {
  if (decl.isTemplated()) return false;
  if (const auto* function = dyn_cast<FunctionDecl>(&decl)) return function->doesThisDeclarationHaveABody();
  const auto* variable = dyn_cast<VarDecl>(&decl);
  return variable && variable->isFileVarDecl() && variable->hasInit();
}

// The same in every file that declares it.
std::string symbolOf(const ValueDecl& decl) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  decl.getNameForDiagnostic(stream, decl.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return isa<FunctionDecl>(decl) ? name + decl.getType().getCanonicalType().getAsString() : name;
}

}  // namespace

struct Program::State {
  struct Entry {
    Unit& unit;
    const FunctionDecl& function;
    Signature signature;
  };

  void report(Unit& fallback, const SourceError& error) {
    const auto owner = llvm::find_if(units, [&](const Unit& unit) { return &unit.context() == error.context; });
    (error.context ? *owner : fallback).error(error.location, error.what());
  }

  void addDefinition(Unit& unit, const ValueDecl& decl) {
    const auto* function = dyn_cast<FunctionDecl>(&decl);
    if (function && stageOf(*function)) {
      // A template becomes an entry point by an explicit instantiation.
      if (function->getTemplateSpecializationKind() == TSK_ImplicitInstantiation) return;
      const Entry& entry = entries.emplace_back(unit, *function, signatureOf(*function, *types));
      if (!entryNames.insert(entry.signature.name).second) {
        throw SourceError(decl.getLocation(),
                          "the library already has a function named '" + entry.signature.name + "'");
      }
    } else if (decl.isExternallyVisible() &&
               !(function && (function->isInlined() || function->isTemplateInstantiation()))) {
      if (!symbols.try_emplace(symbolOf(decl), &decl).second && function) {
        throw SourceError(decl.getLocation(),
                          "another file also defines '" + decl.getNameAsString() + "': make it static or inline");
      }
    }
  }

  std::deque<Unit> units;
  std::optional<Types> types;
  std::deque<Entry> entries;
  std::set<std::string> entryNames;
  llvm::StringMap<const ValueDecl*> symbols;
};

Program::Program(std::span<const Source> sources) : state_(std::make_unique<State>()) {
  for (const Source& source : sources) {
    Unit& unit = state_->units.emplace_back(source);
    if (unit.hasErrors()) continue;
    if (!state_->types) state_->types.emplace(unit.context());
    check(unit, *state_->types);
    if (unit.hasErrors()) continue;
    for (const Decl* decl : unit.declarations()) {
      const auto* value = dyn_cast<ValueDecl>(decl);
      if (value && isDefinition(*value)) reportingErrors(unit, *value, [&] { state_->addDefinition(unit, *value); });
    }
  }
}

Program::~Program() = default;

bool Program::hasErrors() const { return llvm::any_of(state_->units, std::mem_fn(&Unit::hasErrors)); }

std::vector<std::string> Program::headers() const {
  std::vector<std::string> all;
  for (const Unit& unit : state_->units) llvm::append_range(all, unit.headers());
  return all;
}

std::optional<metallib::Library> Program::link(MissingDefinitions missing) {
  if (hasErrors()) return std::nullopt;
  bool isIncomplete = false;
  const auto linker = [&](const ValueDecl& decl) {
    const ValueDecl* definition = decl.isExternallyVisible() ? state_->symbols.lookup(symbolOf(decl)) : nullptr;
    isIncomplete = !definition && decl.isExternallyVisible();
    return definition;
  };
  metallib::Library library;
  for (const auto& [unit, function, signature] : state_->entries) {
    try {
      library.functions.push_back(Lowering(function, signature, *state_->types, linker, unit.options().fastMath).run());
    } catch (const SourceError& error) {
      if (!std::exchange(isIncomplete, false) || missing == MissingDefinitions::Refuse) state_->report(unit, error);
    }
  }
  return hasErrors() ? std::nullopt : std::optional(std::move(library));
}

}  // namespace gnomon::msl
