// What the run loop needs to know about all layers together.
#pragma once

#include <cstddef>

namespace gnomon::window {

// Drawables that the program has been given, and that are neither shown nor released.
size_t drawablesInUse();
// Waits until what has been presented is shown or saved.
void finishPresenting();

}  // namespace gnomon::window
