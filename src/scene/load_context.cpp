#include "scene/load_context.h"

#include <fmt/core.h>
#include <climits>

#include <algorithm>
#include <charconv>

#include "scene/formats/text.h"

namespace gnomon {
namespace {

namespace fs = std::filesystem;

std::string percentDecoded(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t code = 0;
    const char* digits = text.data() + at + 1;
    const bool escape = text[at] == '%' && at + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code != 0;
    result += escape ? static_cast<char>(code) : text[at];
    if (escape) at += 2;
  }
  return result;
}

// "C://textures" is a drive, so a scheme has at least two letters.
bool isUrl(const std::string& reference) {
  const size_t end = reference.find("://");
  return end != std::string::npos && end > 1 && reference.find_first_of("/\\") > end;
}

// Follows `relative` from `folder`, ignoring case where that finds nothing, as Windows and macOS do.
fs::path matchingCase(fs::path folder, const fs::path& relative) {
  std::error_code error;
  for (const fs::path& part : relative) {
    fs::path next = folder / part;
    if (!fs::exists(next, error)) {
      const std::string wanted = lowerCase(part.native());
      next.clear();
      for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        const bool matches = lowerCase(entry->path().filename().native()) == wanted;
        if (matches && (next.empty() || entry->path() < next)) next = entry->path();
      }
      if (next.empty()) return {};
    }
    folder = std::move(next);
  }
  return folder;
}

// The reference itself, then the places where a file ends up when a model leaves its author's machine.
std::vector<fs::path> spellingsOf(std::string reference, const fs::path& folder) {
  std::ranges::replace(reference, '\\', '/');
  std::vector<fs::path> names{percentDecoded(reference)};
  if (names[0].native() != reference) names.emplace_back(reference);
  // Windows programs write accents in their own code page.
  const auto recoded = toUtf8(std::as_bytes(std::span(reference)), "WINDOWS-1252");
  if (recoded && asText(*recoded) != reference) names.emplace_back(asText(*recoded));

  std::vector<fs::path> spellings;
  spellings.reserve(names.size() * 4);
  for (const fs::path& name : names) spellings.push_back(folder / name);
  for (const fs::path& name : names) {
    if (!folder.empty()) spellings.push_back(name);
    spellings.push_back(folder / name.filename());
    spellings.push_back("textures" / name.filename());
  }
  return spellings;
}

}  // namespace

LoadContext::LoadContext(const fs::path& scene, const LoadOptions& options) : scenePath_(scene), options_(options) {
  std::error_code error;
  folders_ = {fs::canonical((fs::path(".") / scene).parent_path(), error), fs::canonical(scene, error).parent_path()};
  std::erase(folders_, fs::path());
  folders_.erase(std::ranges::unique(folders_).begin(), folders_.end());

  roots_ = folders_;
  roots_.push_back(fs::current_path(error));
  std::erase(roots_, fs::path());
  for (const fs::path& root : options.assetRoots) {
    roots_.push_back(fs::canonical(root, error));
    if (error) throw Error(fmt::format("asset root {}: {}", printable(root.native()), error.message()));
  }
}

bool LoadContext::allows(const fs::path& real) const {
  return std::ranges::any_of(roots_,
                             [&](const fs::path& root) { return std::ranges::mismatch(root, real).in1 == root.end(); });
}

std::optional<fs::path> LoadContext::find(const std::string& reference, const fs::path& folder) const {
  constexpr std::string_view kFileScheme = "file://";
  const bool local = lowerCase(reference.substr(0, kFileScheme.size())) == kFileScheme;
  if (!local && isUrl(reference)) {
    throw ForbiddenPath(fmt::format("{} is a URL, and a scene can never refer to the network", printable(reference)));
  }
  if (reference.size() > PATH_MAX || reference.contains('\0')) return std::nullopt;

  std::vector<fs::path> bases = folders_;
  bases.append_range(options_.assetRoots);
  bool outside = false;
  for (const fs::path& spelling : spellingsOf(reference.substr(local ? kFileScheme.size() : 0), folder)) {
    for (const fs::path& base : bases) {
      std::error_code error;
      fs::path real = fs::canonical(matchingCase(base, spelling), error);
      if (error || fs::is_directory(real, error)) continue;
      if (allows(real)) return real;
      outside = true;
    }
  }
  if (!outside) return std::nullopt;
  throw ForbiddenPath(
      fmt::format("{} is out of bounds: a scene can refer only to files under its own folder, the working directory or "
                  "--asset-root",
                  printable(reference)));
}

void LoadContext::warn(std::string message) {
  const std::scoped_lock lock(mutex_);
  warnings_.insert(std::move(message));
}

void LoadContext::reportWarnings() {
  if (!options_.warn) return;
  constexpr size_t kMaxWarnings = 20;
  const std::string name = printable(scenePath_.native());
  size_t reported = 0;
  for (const std::string& warning : warnings_) {
    if (reported++ == kMaxWarnings) {
      options_.warn(fmt::format("{}: and {} more warnings", name, warnings_.size() - kMaxWarnings));
      break;
    }
    options_.warn(fmt::format("{}: {}", name, warning));
  }
}

Matrix LoadContext::rootTransform() const {
  constexpr Matrix kZUpToYUp{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
  return options_.up == UpAxis::Z ? kZUpToYUp : kIdentity;
}

}  // namespace gnomon
