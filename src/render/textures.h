// Moves a scene's images to the device, with mipmaps, in the smallest format that each use allows.
#pragma once

#include <functional>
#include <map>

#include "render/commands.h"

namespace gnomon::render {

// Joined is one image's RedGreen, then its partner's GreenBlue.
enum class TexelLayout : uint8_t { Color, RedGreen, GreenBlue, Red, Joined };

// An image's index, and what is read from it.
struct TextureKey {
  int image;
  TexelLayout layout;
  int partner = image;  // Of the same size.

  auto operator<=>(const TextureKey&) const = default;
};
using Textures = std::map<TextureKey, Ref<MTL::Texture>>;

// Fills in the texture of each key. Calls `doneWith` for each image once it will not be read again.
void uploadTextures(const Gpu& gpu, Commands& commands, const std::vector<Image>& images, Textures& textures,
                    const std::function<void(int image)>& doneWith);

}  // namespace gnomon::render
