#pragma once

#include "cli/viewer/state.h"
#include "gnomon/renderer.h"

namespace gnomon::viewer {

// Each adds an ImGui window to the current frame.
void showPanel(State& state, const std::string& device, const FrameStats& stats);
void showMaps(State& state, MTL::Texture* maps);
void showFailure(const std::string& cause);

}  // namespace gnomon::viewer
