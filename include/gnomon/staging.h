// What a bare model needs before it makes a good picture: a camera, a sun and a ground. Functions throw gnomon::Error.
#pragma once

#include <chrono>
#include <string_view>

#include "gnomon/scene.h"

namespace gnomon {

// A sundial in a garden, with a camera and a sun. It is generated, so it needs no files.
Scene demoScene();

// The bounds of everything but shadow catchers.
Bounds subjectBounds(const Scene& scene);

// Looks at the subject from the front right and a little above, so that it fills a picture of this width / height.
// `turn` orbits anticlockwise about y, in radians. With `turntable`, the distance is the same at every angle.
struct Framing {
  double aspect = 16.0 / 9;
  double verticalFov = 0.610865;  // Radians.
  double turn = 0;
  bool turntable = false;
};
Camera framingCamera(const Scene& scene, const Framing& framing = {});

// Turns a camera about the vertical through `pivot`, anticlockwise as seen from above.
Camera orbit(const Camera& camera, const Vector& pivot, double radians);

// A warm sun from the front left, whose shadows the framing camera sees.
Light defaultSun();

// Puts a shadow catcher under a lone object and returns true. Leaves alone a scene that has a camera, a floor of its
// own or nothing that casts a shadow. The ground stays through pose(). For an object that will fall, `motion` holds
// the bounds of all its poses.
bool addGround(Scene& scene, const Bounds& motion = {});

// Degrees north and east.
struct Place {
  double latitude = 0;
  double longitude = 0;
};

// Degrees: clockwise from north, and above the horizon, with the atmosphere's refraction.
struct SolarPosition {
  double azimuth = 0;
  double elevation = 0;
};

SolarPosition solarPosition(const Place& place, std::chrono::sys_seconds time);

// The sun there and then, with north along -z and east along +x. It reddens near the horizon, and has no intensity
// below it.
Light sunAt(const Place& place, std::chrono::sys_seconds time);

// ISO 8601 with a zone, such as 2026-06-21T15:30Z or 2026-06-21 17:30:00+02:00.
std::chrono::sys_seconds parseTime(std::string_view text);

}  // namespace gnomon
