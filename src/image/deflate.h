// A deflate encoder for filtered rows of pixels. Those seldom repeat but for runs of zeros, so it looks for nothing
// else. Unlike libdeflate's, its pieces can be joined, which lets threads share one picture.
#pragma once

#include "image/files.h"

namespace gnomon {

// Blocks that end on a whole byte. None is marked as the last.
Bytes deflatePiece(std::span<const uint8_t> data);

}  // namespace gnomon
