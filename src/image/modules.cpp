#include "image/modules.h"

#include <dlfcn.h>

#include "gnomon/error.h"

namespace gnomon {

const std::filesystem::path& libraryFolder() {
  static const std::filesystem::path kFolder = [] {
    Dl_info self{};
    dladdr(&kFolder, &self);
    return std::filesystem::path(self.dli_fname).parent_path();
  }();
  return kFolder;
}

void* findInModule(const std::string& module, const char* function) {
  const std::filesystem::path path = libraryFolder() / ("libgnomon-" + module + ".so");
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* found = library != nullptr ? dlsym(library, function) : nullptr;
  if (found == nullptr) throw Error("cannot load the " + module + " module: " + dlerror());
  return found;
}

}  // namespace gnomon
