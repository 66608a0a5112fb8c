// Code that is opened on demand, so that its large libraries cost other files nothing at start-up.
// A module does not link to gnomon-scene: it may use only what the headers define inline.
#pragma once

#include <filesystem>
#include <string>

#define GNOMON_MODULE_ENTRY extern "C" [[gnu::visibility("default")]]

namespace gnomon {

// Where gnomon-scene is, with its modules and helper programs.
const std::filesystem::path& libraryFolder();

// A function of libgnomon-MODULE.so, which stays open. Throws gnomon::Error.
void* findInModule(const std::string& module, const char* function);

// The function is only declared on this side, so that both sides agree on its type.
#define GNOMON_FROM_MODULE(module, function) reinterpret_cast<decltype(&(function))>(findInModule(module, #function))

}  // namespace gnomon
