// A scene with the camera, lights and ground that the options ask for.
#pragma once

#include "cli/options.h"
#include "gnomon/renderer.h"

namespace gnomon::cli {

// On the device and with the environment that the options ask for. Call it first: the device starts while files load.
Renderer startRenderer(const Options& options);

// Staging does not depend on the time or the frame, and a pose does not depend on earlier poses.
class Shot {
 public:
  // An empty path gives the demo scene. Refers to `options`.
  Shot(const Options& options, const std::filesystem::path& path);
  Shot(const Options& options, Scene loaded);

  // Hands the scene to the renderer, and frees the scene's images.
  void upload(Renderer& renderer);
  // Moves the scene, the camera and the lights to a time in the animation.
  void poseAt(double seconds) { stage(seconds, 0); }
  // The same for a frame of a sequence, which the renderer is then ready to draw.
  void seek(int frame, Renderer& renderer);
  size_t clip() const { return clip_; }

  Scene scene;
  Camera camera;

 private:
  void stage(double seconds, int frame);
  Camera chooseCamera() const;
  void placeLights(int frame, double turn);

  const Options& options_;
  size_t clip_ = 0;
  double duration_ = 0;
  Vector centre_{};
  Camera framing_;
  bool hasOwnLights_ = false;
};

}  // namespace gnomon::cli
