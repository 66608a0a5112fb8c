// What every format's reader shares: the files that it may open, its limits and its warnings.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "gnomon/scene.h"
#include "image/files.h"
#include "scene/limits.h"

namespace gnomon {

// A reference that breaks the rule on paths. Unlike a missing texture, it stops the load.
class ForbiddenPath : public Error {
 public:
  using Error::Error;
};

// Any thread may call its methods.
class LoadContext {
 public:
  LoadContext(const std::filesystem::path& scene, const LoadOptions& options);

  // Finds the file that a reference means, in any of its spellings, and gives its real path. `folder` is that of the
  // referring file, from the scene's. Throws ForbiddenPath for a URL or a file outside the allowed folders.
  std::optional<std::filesystem::path> find(const std::string& reference,
                                            const std::filesystem::path& folder = {}) const;

  void warn(std::string message);
  // In an order that does not depend on threads.
  void reportWarnings();

  const std::filesystem::path& scenePath() const { return scenePath_; }
  // From the file's axes to ours.
  Matrix rootTransform() const;

  Budget geometry{"bytes of geometry and animation", kMaxGeometryBytes};
  Budget textures{"bytes of decoded textures", kMaxTextureBytes};
  Budget instances{"instances", kMaxInstances};

 private:
  bool allows(const std::filesystem::path& real) const;

  std::filesystem::path scenePath_;
  const LoadOptions& options_;
  std::vector<std::filesystem::path> folders_;  // Of the scene, and of its target if it is a link.
  std::vector<std::filesystem::path> roots_;
  std::mutex mutex_;
  std::set<std::string> warnings_;
};

// The readers. Each gives a posed scene, in which a texture that could not be read is an empty image.
Scene readGltf(const Bytes& file, LoadContext& context);
Scene readObj(const Bytes& file, LoadContext& context);
Scene readPly(const Bytes& file, LoadContext& context);
Scene readStl(const Bytes& file, LoadContext& context);
Scene readFbx(const Bytes& file, LoadContext& context);

}  // namespace gnomon
