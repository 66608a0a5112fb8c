#include "msl/front/diagnostics.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <utility>

#include "msl/front/vocabulary.h"

namespace gnomon::msl {
namespace {

using Level = clang::DiagnosticsEngine::Level;
using llvm::StringRef;

std::string inMetalTerms(std::string message) {
  static constexpr std::pair<const char*, const char*> kReplacements[] = {
      {"(const )?__global_host", "constant"},
      {"__global_device", "device"},
      {"__local", "threadgroup"},
      {" __restrict|__restrict ", ""},
      {"_Float16", "half"},
      {"__bf16", "bfloat"},
      {"generic address space", "the thread address space"},
      {R"('(const )?(V|Mask|__[a-z0-9]+)' \(aka ('[^']*')\))", R"(\3)"},  // The standard library's own names.
      {"(metal::)?(packed_)?vec<unsigned ([a-z]+), ([234])>", "\\2u\\3\\4"},
      {"(metal::)?(packed_)?vec<([a-z]+), ([234])>", "\\2\\3\\4"},
      {"(metal::)?matrix<([a-z]+), ([234]), ([234])>", "\\2\\3x\\4"},
      {" \\(aka '(const )?(packed_)?[a-z]+[234](x[234])?'\\)", ""},
      {R"(('[^']*') \(aka \1\))", R"(\1)"},
  };
  for (const auto& [pattern, replacement] : kReplacements) {
    const llvm::Regex regex(pattern);
    while (regex.match(message)) message = regex.sub(replacement, message);
  }
  return message;
}

bool isAboutUnknownName(llvm::StringRef message) {
  return message.starts_with("unknown type name") || message.starts_with("use of undeclared identifier") ||
         (message.starts_with("no ") && message.contains(" named '"));
}

class Printer : public clang::DiagnosticConsumer {
 public:
  explicit Printer(clang::DiagnosticOptions& options) : options_(options) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* /*unused*/) override {
    text_ = std::make_unique<clang::TextDiagnostic>(llvm::errs(), language, options_);
  }

  void EndSourceFile() override {
    if (!heldError_.empty()) llvm::errs() << "error: " << std::exchange(heldError_, "") << '\n';
  }

  void HandleDiagnostic(Level level, const clang::Diagnostic& diagnostic) override {
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    // What follows a missing feature is only its echo.
    if (metMissingFeature_ || (level == Level::Note && skipsNotes_)) return;
    llvm::SmallString<128> formatted;
    diagnostic.FormatDiagnostic(formatted);
    std::string message = inMetalTerms(formatted.str().str());
    if (!text_ || diagnostic.getLocation().isInvalid()) {
      llvm::errs() << (level >= Level::Error ? "error: " : "warning: ") << message << '\n';
      return;
    }
    const clang::FullSourceLoc location(diagnostic.getLocation(), diagnostic.getSourceManager());
    if (location.getManager().isLoadedSourceLocation(location)) return handleInLibrary(level, message);
    if (level == Level::Note && !heldError_.empty()) {
      message = std::exchange(heldError_, "");
      level = Level::Error;
    }
    if (level != Level::Note) subject_ = location;

    std::vector<clang::FixItHint> fixes = diagnostic.getFixItHints();
    skipsNotes_ = isAboutUnknownName(message) && explainUnknownName(location, message, fixes);
    const auto option = diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
    if (!option.empty()) message += " [-W" + option.str() + "]";
    text_->emitDiagnostic(location, level, message, diagnostic.getRanges(), fixes);
    metMissingFeature_ = message.starts_with("Gnomon does not support");
    isAssignment_ = message == "no viable overloaded '='";
  }

 private:
  void handleInLibrary(Level level, StringRef message) {
    if (level != Level::Note) {  // A note will say where the user's code led here.
      EndSourceFile();
      heldError_ = message;
      skipsNotes_ = false;
      return;
    }
    // Each function has dozens of overloads, so few of their notes are worth reading.
    const bool isAboutConst = message.contains("not marked const") || message.contains("lose const") ||
                              message.contains("in address space 'constant'");
    skipsNotes_ = heldError_.empty() && (isAboutConst || message.contains("name lookup") ||
                                         (isAssignment_ && message.contains("no known conversion")));
    if (skipsNotes_)
      text_->emitDiagnostic(subject_, level,
                            isAboutConst ? "constant memory and const values cannot be written" : message, {}, {});
  }

  static bool explainUnknownName(clang::FullSourceLoc location, std::string& message,
                                 std::vector<clang::FixItHint>& fixes) {
    const std::string name = llvm::StringRef(message).split('\'').second.split('\'').first.str();
    if (std::string refusal = refusalOfUndeclared(name); !refusal.empty()) {
      message = std::move(refusal);
      fixes.clear();
      return true;
    }
    const std::string spelling(metalSpellingOf(name));
    if (spelling.empty()) return false;
    message = "Metal has no '" + name + "'; did you mean '" + spelling + "'?";
    fixes = {clang::FixItHint::CreateReplacement(clang::SourceRange(location), spelling)};
    return true;
  }

  clang::DiagnosticOptions& options_;
  std::unique_ptr<clang::TextDiagnostic> text_;
  clang::FullSourceLoc subject_;  // Of the last error or warning.
  std::string heldError_;
  bool isAssignment_ = false;
  bool metMissingFeature_ = false;
  bool skipsNotes_ = false;
};

}  // namespace

std::unique_ptr<clang::DiagnosticConsumer> makeDiagnosticPrinter(clang::DiagnosticOptions& options) {
  return std::make_unique<Printer>(options);
}

}  // namespace gnomon::msl
