// Draws a scene with shadows. Functions throw gnomon::Error. Use a renderer from one thread at a time.
#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "gnomon/image.h"
#include "gnomon/scene.h"
#include "gnomon/settings.h"

namespace MTL {
class Device;
class Texture;
}  // namespace MTL

namespace gnomon {

struct PassTime {
  std::string name;
  double milliseconds = 0;
};

struct FrameStats {
  RasterPath raster = RasterPath::Auto;  // The path that was taken.
  std::vector<PassTime> passes;          // Device times. Empty unless setProfiling(true).
  uint64_t shadowMapBytes = 0;           // In use.
  uint64_t shadowTexelsDrawn = 0;        // Zero when every map was reused.
};

class Renderer {
 public:
  // "cpu", "gpu", part of a device's name, or empty for the best one.
  // Returns at once and starts the device in the background, so load files next.
  explicit Renderer(const std::string& device = {});
  explicit Renderer(MTL::Device* device);
  ~Renderer();
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;

  // Copies the scene, with its lights, to the device.
  void setScene(const Scene& scene);
  // The same, but it shrinks each image to one texel once that is on the device, which lowers the peak of memory.
  void setSceneReleasingImages(Scene& scene);
  // Takes new instance transforms, deforming meshes and lights from the same scene, as after pose().
  void updateScene(const Scene& scene);
  void setLights(const std::vector<Light>& lights);
  // An equirectangular picture that replaces the sky, as ambient light and as the background.
  void setEnvironment(const FloatImage& radiance);

  // sRGB with straight alpha, or one linear channel for Show::Shadow and Show::Depth.
  Image render(const Camera& camera, const RenderSettings& settings = {});
  // The same, with the copy to memory left to whoever calls get(), so that the next frame can start.
  std::future<Image> renderAsync(const Camera& camera, const RenderSettings& settings = {});
  // Before tone mapping, with depth and normals.
  LinearPicture renderLinear(const Camera& camera, const RenderSettings& settings = {});
  // Draws a frame to completion and leaves it on the device, as sRGB values in an RGBA8Unorm texture.
  // The texture stays unchanged during the next two calls.
  MTL::Texture* draw(const Camera& camera, const RenderSettings& settings = {});

  // The last frame's shadow maps side by side, as one grey channel.
  Image shadowMaps();
  void setProfiling(bool enabled);
  const FrameStats& stats() const;
  MTL::Device* device();
  std::string deviceName();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace gnomon
