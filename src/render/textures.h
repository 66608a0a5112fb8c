// Moves a scene's images to the device, with mipmaps, in the smallest format that each use allows.
#pragma once

#include <functional>
#include <map>

#include "render/commands.h"

namespace gnomon::render {

enum class TexelLayout : uint8_t { Color, RedGreen, GreenBlue, Red };

// An image's index, and what is read from it.
using TextureKey = std::pair<int, TexelLayout>;
using Textures = std::map<TextureKey, Ref<MTL::Texture>>;

// Fills in the texture of each key. Calls `doneWith` for each image once it will not be read again.
void uploadTextures(const Gpu& gpu, Commands& commands, const std::vector<Image>& images, Textures& textures,
                    const std::function<void(int image)>& doneWith);

}  // namespace gnomon::render
