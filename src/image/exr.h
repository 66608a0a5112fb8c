// The OpenEXR module. Functions throw std::exception.
#pragma once

#include <functional>
#include <string_view>

#include "gnomon/image.h"
#include "image/modules.h"

namespace gnomon {

// `allocate` gives an RGB image of a width and height, or throws.
GNOMON_MODULE_ENTRY void gnomonDecodeExr(std::string_view bytes,
                                         const std::function<FloatImage&(uint64_t, uint64_t)>& allocate);
GNOMON_MODULE_ENTRY void gnomonEncodeExr(const LinearPicture& picture, std::string& bytes);

}  // namespace gnomon
