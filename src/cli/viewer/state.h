// What the mouse, the keys and the panel change.
#pragma once

#include <algorithm>

#include "cli/viewer/navigation.h"
#include "gnomon/settings.h"

namespace gnomon::viewer {

struct Playback {
  std::vector<Clip> clips;
  size_t clip = 0;
  double time = 0;
  float speed = 1;
  bool playing = false;
};

// What must be done again before the next picture.
struct Changes {
  bool picture = false;
  bool lights = false;
  bool pose = false;

  bool any() const { return picture || lights || pose; }
};

struct State {
  Scene& scene;
  Navigation navigation;
  RenderSettings settings;
  Playback playback;
  Changes changed;
  bool sunMoved = false;
  bool showPanel = true;
  bool showMaps = false;
  bool showTimes = false;  // Draws without pause, so that there is something to time.

  // The first directional light, or null.
  Light* sun() {
    const auto light = std::ranges::find(scene.lights, LightType::Directional, &Light::type);
    return light == scene.lights.end() ? nullptr : &*light;
  }

  void aimSun(const Vector& direction) {
    sun()->direction = direction;
    sun()->anchor = -1;
    sunMoved = true;
    changed.lights = true;
  }
};

}  // namespace gnomon::viewer
