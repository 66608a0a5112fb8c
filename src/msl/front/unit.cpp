#include "msl/front/unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <deque>
#include <filesystem>

#include "msl/front/diagnostics.h"
#include "msl/front/rewriter.h"

namespace gnomon::msl {
namespace {

using namespace clang;

// SYCL is the one mode in which C++ has address spaces and pointers still default to a generic one.
constexpr const char* kLanguageArguments[] = {
    "-triple=spirv64", "-fsycl-is-device", "-xc++", "-std=gnu++17", "-fno-rtti", "-nostdsysteminc", "-nobuiltininc",
    "-fno-builtin", "-fno-validate-pch", "-fpch-instantiate-templates", "-fmodules-embed-all-files", "-ferror-limit",
    "20", "-fno-elide-type", "-fno-threadsafe-statics", "-D__METAL__=1", "-D__METAL_MACOS__=1",
    // What Metal allows, and what the rewriter's output provokes.
    "-Wno-c++11-narrowing", "-Wno-c++20-designator", "-Wno-c99-designator", "-Wno-reorder-init-list",
    "-Wno-duplicate-decl-specifier", "-Wno-gcc-compat", "-Wno-ignored-attributes", "-Wno-static-float-init",
    "-Wno-undefined-inline", "-Wno-undefined-internal", "-Wno-invalid-constexpr", "-Wno-extern-initializer",
    "-Wno-unevaluated-expression", "-Wno-user-defined-literals", "-Wno-elaborated-enum-base"};

// The precompiled header holds all of these, so the files are empty.
constexpr const char* kHeaderFolder = "/<metal>";
constexpr const char* kHeaders[] = {"metal_stdlib",
                                    "metal_array",
                                    "metal_atomic",
                                    "metal_command_buffer",
                                    "metal_common",
                                    "metal_compute",
                                    "metal_config",
                                    "metal_geometric",
                                    "metal_graphics",
                                    "metal_imageblocks",
                                    "metal_initializer_list",
                                    "metal_integer",
                                    "metal_interpolate",
                                    "metal_limits",
                                    "metal_logging",
                                    "metal_math",
                                    "metal_matrix",
                                    "metal_mesh",
                                    "metal_numeric",
                                    "metal_pack",
                                    "metal_packed_vector",
                                    "metal_pixel",
                                    "metal_quadgroup",
                                    "metal_raytracing",
                                    "metal_relational",
                                    "metal_simdgroup",
                                    "metal_simdgroup_matrix",
                                    "metal_tessellation",
                                    "metal_texture",
                                    "metal_type_traits",
                                    "metal_types",
                                    "metal_uniform",
                                    "metal_utility",
                                    "metal_visible_function_table",
                                    "simd/simd.h",
                                    "simd/base.h",
                                    "simd/common.h",
                                    "simd/geometry.h",
                                    "simd/logic.h",
                                    "simd/math.h",
                                    "simd/matrix.h",
                                    "simd/matrix_types.h",
                                    "simd/packed.h",
                                    "simd/types.h",
                                    "simd/vector.h",
                                    "simd/vector_types.h"};

constexpr const char* kTargetConditionals =
    "#define TARGET_OS_MAC 1\n#define TARGET_OS_OSX 1\n#define TARGET_OS_IPHONE 0\n#define TARGET_OS_IOS 0\n"
    "#define TARGET_OS_TV 0\n#define TARGET_OS_MACCATALYST 0\n#define TARGET_OS_SIMULATOR 0\n"
    "#define TARGET_OS_VISION 0\n";

// Macros can expand a few lines into more tokens than memory holds.
constexpr size_t kMaxTokens = 10'000'000;

void report(DiagnosticsEngine& diagnostics, SourceLocation location, const std::string& message) {
  diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << message;
}

bool configure(CompilerInstance& instance, const std::vector<std::string>& more) {
  std::vector<const char*> arguments(std::begin(kLanguageArguments), std::end(kLanguageArguments));
  for (const std::string& argument : more) arguments.push_back(argument.c_str());
  instance.createVirtualFileSystem();
  instance.createDiagnostics();
  if (!CompilerInvocation::CreateFromArgs(instance.getInvocation(), arguments, instance.getDiagnostics())) return false;
  instance.getPreprocessorOpts().DisablePragmaDebugCrash = true;
  instance.getDiagnosticOpts().ShowColors = llvm::errs().has_colors();
  instance.createDiagnostics(makeDiagnosticPrinter(instance.getDiagnosticOpts()).release());
  return instance.createTarget();
}

void addFiles(CompilerInstance& instance, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> added) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(std::move(added));
  instance.setVirtualFileSystem(files);
  instance.createFileManager();
}

bool configure(CompilerInstance& instance, const Source& source) {
  const Options& options = source.options;
  std::vector<std::string> arguments = {"-include-pch",
                                        options.standardLibrary,
                                        "-I",  // Before the user's folders, which may hold the host's <simd/simd.h>.
                                        kHeaderFolder,
                                        "-D__METAL_VERSION__=" + std::to_string(options.languageVersion),
                                        options.fastMath ? "-D__METAL_FAST_MATH__=1" : "-D__METAL_FAST_MATH__=0"};
  if (options.languageVersion >= 310) arguments.emplace_back("-D__HAVE_BFLOAT__=1");
  arguments.insert(arguments.end(), options.frontEndArguments.begin(), options.frontEndArguments.end());
  if (!configure(instance, arguments)) return false;
  instance.getFrontendOpts().Inputs = {FrontendInputFile(source.name, InputKind(Language::CXX))};
  instance.getPreprocessorOpts().addRemappedFile(
      source.name, llvm::MemoryBuffer::getMemBufferCopy(source.text, source.name).release());

  auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto addHeader = [&](const char* name, const char* text) {
    headers->addFile(llvm::Twine(kHeaderFolder) + "/" + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
  };
  for (const char* header : kHeaders) addHeader(header, "");
  addHeader("TargetConditionals.h", kTargetConditionals);
  addFiles(instance, headers);
  return true;
}

Token makeToken(Preprocessor& preprocessor, const std::string& text, SourceLocation location) {
  Token token;
  token.startToken();
  token.setLength(text.size());
  if (isAsciiIdentifierStart(text[0])) {
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(text));
    token.setKind(token.getIdentifierInfo()->getTokenID());
    token.setLocation(location);
    return token;
  }
  token.setKind(text[0] == '"' ? tok::string_literal : tok::numeric_constant);
  for (const tok::TokenKind kind : {tok::l_paren, tok::r_paren, tok::l_square, tok::r_square, tok::comma}) {
    if (text == tok::getPunctuatorSpelling(kind)) token.setKind(kind);
  }
  if (token.isLiteral()) preprocessor.CreateString(text, token);
  token.setLocation(location);
  return token;
}

// Preprocesses the whole file, and puts its rewritten tokens back for the parser.
void rewriteInput(Preprocessor& preprocessor) {
  std::vector<Token> input;
  std::vector<std::string_view> spellings;
  std::deque<std::string> numbers;
  do {
    Token& token = input.emplace_back();
    preprocessor.Lex(token);
    if (input.size() > kMaxTokens) {
      return report(preprocessor.getDiagnostics(), token.getLocation(),
                    "this file expands to more than ten million tokens");
    }
    std::string_view& spelling = spellings.emplace_back();
    if (token.is(tok::numeric_constant)) {
      spelling = numbers.emplace_back(preprocessor.getSpelling(token));
    } else if (const char* punctuator = tok::getPunctuatorSpelling(token.getKind())) {
      spelling = punctuator;
    } else if (!token.isAnnotation() && token.getIdentifierInfo()) {
      spelling = token.getIdentifierInfo()->getName();
    }
  } while (input.back().isNot(tok::eof));

  const Rewritten rewritten = rewrite(std::span(spellings).first(spellings.size() - 1));
  for (const auto& [origin, message] : rewritten.errors) {
    report(preprocessor.getDiagnostics(), input[origin].getLocation(), message);
  }
  // The parser may look some way past the end.
  const size_t count = rewritten.tokens.size() + 64;
  auto output = std::make_unique<Token[]>(count);
  std::fill_n(output.get(), count, input.back());
  std::ranges::transform(rewritten.tokens, output.get(), [&](const Rewritten::Piece& piece) {
    return piece.text.empty() ? input[piece.origin]
                              : makeToken(preprocessor, piece.text, input[piece.origin].getLocation());
  });
  preprocessor.EnterTokenStream(std::move(output), count, /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
}

// Clang's SPIR-V target has no bfloat.
struct TargetWithBfloat : TargetInfo {
  static void extend(TargetInfo& target) {
    target.*& TargetWithBfloat::HasBFloat16 = target.*& TargetWithBfloat::HasFullBFloat16 = true;
    target.BFloat16Width = target.BFloat16Align = 16;
    target.BFloat16Format = &llvm::APFloat::BFloat();
  }
};

// One of Clang's actions, with the rewriter between its preprocessor and its parser.
template <class Action>
class Rewriting : public Action {
  void ExecuteAction() override {
    CompilerInstance& instance = this->getCompilerInstance();
    TargetWithBfloat::extend(instance.getTarget());
    instance.createSema(this->getTranslationUnitKind(), nullptr);
    Sema& sema = instance.getSema();
    Parser parser(instance.getPreprocessor(), sema, /*SkipFunctionBodies=*/false);  // It handles the pragmas.
    instance.getPreprocessor().EnterMainSourceFile();
    if (auto* external = sema.Context.getExternalSource()) external->StartTranslationUnit(&instance.getASTConsumer());
    rewriteInput(instance.getPreprocessor());
    if (instance.getDiagnostics().hasErrorOccurred()) return;

    parser.Initialize();
    Parser::DeclGroupPtrTy group;
    Sema::ModuleImportState state{};
    const EnterExpressionEvaluationContext context(sema, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    for (bool atEnd = parser.ParseFirstTopLevelDecl(group, state); !atEnd;)
      atEnd = parser.ParseTopLevelDecl(group, state);
    instance.getASTConsumer().HandleTranslationUnit(sema.Context);
  }
};

// `#pragma METAL fp math_mode(safe)` and `#pragma METAL fp contract(off)`. Stricter arithmetic is always right, so
// they apply to the whole file.
class MathPragma : public PragmaHandler {
 public:
  explicit MathPragma(bool& fastMath) : PragmaHandler("fp"), fastMath_(fastMath) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer /*unused*/, Token& token) override {
    for (; token.isNot(tok::eod); preprocessor.Lex(token)) {
      if (llvm::is_contained({"safe", "relaxed", "off"}, preprocessor.getSpelling(token))) fastMath_ = false;
    }
  }

 private:
  bool& fastMath_;
};

class PrintPreprocessed : public PreprocessorFrontendAction {
 public:
  std::string text;

 private:
  void ExecuteAction() override {
    PreprocessorOutputOptions options;
    options.ShowCPP = true;
    llvm::raw_string_ostream stream(text);
    DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &stream, options);
  }
};

class DeclarationCollector {
 public:
  explicit DeclarationCollector(const SourceManager& sources) : sources_(sources) {}

  void addMembers(const DeclContext& context) {
    for (const Decl* member : context.noload_decls()) add(*member);
  }

  llvm::SetVector<const Decl*, std::vector<const Decl*>> found;

 private:
  void add(const Decl& decl) {
    if (sources_.isLoadedSourceLocation(decl.getLocation()) || !found.insert(&decl)) return;
    if (const auto* context = dyn_cast<DeclContext>(&decl)) addMembers(*context);
    if (const auto* functions = dyn_cast<FunctionTemplateDecl>(&decl)) {
      for (const Decl* instance : functions->specializations()) add(*instance);
    } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(&decl)) {
      for (const Decl* instance : classes->specializations()) add(*instance);
    } else if (const auto* befriended = dyn_cast<FriendDecl>(&decl); befriended && befriended->getFriendDecl()) {
      add(*befriended->getFriendDecl());
    }
  }

  const SourceManager& sources_;
};

}  // namespace

struct Unit::Compiler {
  CompilerInstance instance;
  Rewriting<SyntaxOnlyAction> action;
  bool hasBegun = false;
  DependencyCollector dependencies;
};

Unit::Unit(const Source& source) : compiler_(std::make_unique<Compiler>()), options_(source.options) {
  auto& [instance, action, hasBegun, dependencies] = *compiler_;

  hasBegun = configure(instance, source) && action.BeginSourceFile(instance, instance.getFrontendOpts().Inputs[0]);
  if (!hasBegun) return;
  instance.getPreprocessor().AddPragmaHandler("METAL", new MathPragma(options_.fastMath));
  dependencies.attachToPreprocessor(instance.getPreprocessor());
  llvm::consumeError(action.Execute());
  if (hasErrors()) return;
  DeclarationCollector collector(instance.getSourceManager());
  collector.addMembers(*context().getTranslationUnitDecl());
  declarations_ = collector.found.takeVector();
}

Unit::~Unit() {
  if (compiler_->hasBegun) compiler_->action.EndSourceFile();
}

bool Unit::hasErrors() const { return !compiler_->hasBegun || compiler_->instance.getDiagnostics().hasErrorOccurred(); }

void Unit::error(SourceLocation location, const std::string& message) {
  report(compiler_->instance.getDiagnostics(), location, message);
}

std::vector<std::string> Unit::headers() const {
  std::vector<std::string> files;
  for (const std::string& file : compiler_->dependencies.getDependencies()) {
    if (llvm::sys::fs::exists(file)) files.push_back(file);
  }
  return files;
}

ASTContext& Unit::context() const { return compiler_->instance.getASTContext(); }

std::optional<std::string> preprocess(const Source& source) {
  CompilerInstance instance;
  PrintPreprocessed action;
  if (!configure(instance, source) || !instance.ExecuteAction(action)) return std::nullopt;
  return std::move(action.text);
}

bool precompile(const std::string& header, const std::string& output) {
  CompilerInstance instance;
  Rewriting<GeneratePCHAction> action;
  // Clang checks a precompiled header against any file at its sources' paths, so those must be paths that no disk has.
  const std::string folder = "/<metal library>/";
  if (!configure(instance, {"-emit-pch", "-include", folder + header, "/dev/null", "-o", output})) return false;
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(".")) {
    if (entry.is_directory()) continue;
    auto text = llvm::MemoryBuffer::getFile(entry.path().string());
    if (text) files->addFile(folder + entry.path().string(), 0, std::move(*text));
  }
  addFiles(instance, files);
  return instance.ExecuteAction(action);
}

}  // namespace gnomon::msl
