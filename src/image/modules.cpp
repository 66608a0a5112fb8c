#include "image/modules.h"

#include <dlfcn.h>

#include <filesystem>

#include "gnomon/error.h"

namespace gnomon {

void* findInModule(const std::string& module, const char* function) {
  static const char kInThisLibrary = 0;
  Dl_info self{};
  dladdr(&kInThisLibrary, &self);
  const auto path = std::filesystem::path(self.dli_fname).replace_filename("libgnomon-" + module + ".so");
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* found = library != nullptr ? dlsym(library, function) : nullptr;
  if (found == nullptr) throw Error("cannot load the " + module + " module: " + dlerror());
  return found;
}

}  // namespace gnomon
