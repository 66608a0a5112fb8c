// The commands of the gnomon program. They write to `options` as the command line is parsed.
#pragma once

#include "cli/command_line.h"
#include "gnomon/renderer.h"

namespace gnomon::cli {

Command renderCommand(Options& options);
Command benchCommand(Options& options);
Command devicesCommand();

// Starts a frame, and writes it on a thread of its own once it is drawn.
std::future<void> drawToFile(Renderer& renderer, const Camera& camera, const RenderSettings& settings,
                             const std::filesystem::path& path, bool exr);

}  // namespace gnomon::cli
