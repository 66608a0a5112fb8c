#include <fmt/core.h>

#include <Metal/Metal.hpp>

#include "cli/commands.h"

namespace gnomon::cli {
namespace {

int listDevices() {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const auto devices = NS::TransferPtr(MTL::CopyAllDevices());
  // The renderer knows why there is no device, and throws that.
  const std::string best = Renderer().deviceName();
  for (NS::UInteger i = 0; i < devices->count(); ++i) {
    const char* name = devices->object<MTL::Device>(i)->name()->utf8String();
    fmt::print("{}{}\n", name, name == best ? "  (default)" : "");
  }
  return kExitDone;
}

}  // namespace

Command devicesCommand() {
  return {.name = "devices", .description = "List the devices that can draw", .run = listDevices};
}

}  // namespace gnomon::cli
