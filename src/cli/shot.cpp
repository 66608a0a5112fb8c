#include "cli/shot.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "cli/command_line.h"
#include "gnomon/error.h"

namespace gnomon::cli {
namespace {

Scene load(const Options& options, const std::filesystem::path& path) {
  if (path.empty()) return demoScene();
  LoadOptions load = options.load;
  if (!options.quiet) load.warn = [](const std::string& message) { report("warning: " + message); };
  return loadScene(path, load);
}

size_t findClip(const std::vector<Clip>& clips, const std::string& wanted) {
  if (wanted.empty()) return 0;
  std::string known;
  for (size_t i = 0; i < clips.size(); ++i) {
    if (clips[i].name == wanted) return i;
    known += fmt::format("{}{} '{}'", i ? ", " : "", i, clips[i].name);
  }
  for (size_t i = 0; i < clips.size(); ++i) {
    if (std::to_string(i) == wanted) return i;
  }
  throw Error(fmt::format("no animation '{}': the scene has {}", wanted, known.empty() ? "none" : known));
}

Vector centreOf(const Bounds& box) {
  if (box.min[0] > box.max[0]) return {};
  return {(box.min[0] + box.max[0]) / 2, (box.min[1] + box.max[1]) / 2, (box.min[2] + box.max[2]) / 2};
}

double distance(const Vector& a, const Vector& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

// The corners of the subject's bounds at moments all through a clip.
Scene sweep(Scene& scene, size_t clip, double duration) {
  constexpr int kMoments = 12;
  Scene swept{.materials = {{}}, .meshes = {{.topology = Topology::Points}}};
  for (uint32_t corner = 0; corner < 8; ++corner) {
    swept.meshes[0].indices.push_back(corner);
    swept.meshes[0].positions.push_back({float(corner & 1), float(corner >> 1 & 1), float(corner >> 2)});
  }
  for (int moment = 0; moment <= kMoments; ++moment) {
    pose(scene, duration * moment / kMoments, clip);
    const Bounds box = subjectBounds(scene);
    if (box.min[0] > box.max[0]) continue;
    Matrix& transform = swept.instances.emplace_back().transform;
    for (size_t axis = 0; axis < 3; ++axis) {
      transform[5 * axis] = box.max[axis] - box.min[axis];
      transform[12 + axis] = box.min[axis];
    }
  }
  return swept;
}

}  // namespace

Renderer startRenderer(const Options& options) {
  Renderer renderer(options.device);
  if (!options.lighting.environment.empty()) renderer.setEnvironment(readHdrImage(options.lighting.environment));
  return renderer;
}

Shot::Shot(const Options& options, const std::filesystem::path& path) : Shot(options, load(options, path)) {}

Shot::Shot(const Options& options, Scene loaded)
    : scene(std::move(loaded)),
      options_(options),
      hasOwnLights_(!scene.lights.empty() && options.lighting.lights.empty() && !options.lighting.place) {
  const std::vector<Clip> animations = clips(scene);
  clip_ = findClip(animations, options.motion.clip);
  if (!animations.empty()) duration_ = animations[clip_].duration;
  if (const auto index = options.camera.index; index && *index >= scene.cameras.size()) {
    throw Error(fmt::format("no camera {}: the scene has {}", *index, scene.cameras.size()));
  }

  const bool needsFraming = scene.cameras.empty() && !options.camera.eye;
  const Scene swept = duration_ > 0 && needsFraming ? sweep(scene, clip_, duration_) : Scene();
  if (scene.animation) pose(scene, 0, clip_);
  const Scene& subject = swept.instances.empty() ? scene : swept;
  if (!options.camera.target && (options.camera.eye || options.motion.turntable || needsFraming)) {
    centre_ = centreOf(subjectBounds(subject));
  }
  if (needsFraming) {
    Framing framing{.aspect = double(options.settings.width) / options.settings.height,
                    .turntable = options.motion.turntable > 0};
    framing.verticalFov = options.camera.verticalFov.value_or(framing.verticalFov);
    framing_ = framingCamera(subject, framing);
  }
  if (options.ground.value_or(!options.camera.eye)) addGround(scene, subjectBounds(swept));
  poseAt(options.motion.time);
  const LightOptions& lighting = options.lighting;
  if (lighting.place && lighting.minutesPerFrame == 0 && !options.quiet && scene.lights[0].intensity == 0) {
    report("warning: the sun is below the horizon at that --place and --date");
  }
}

void Shot::upload(Renderer& renderer) { renderer.setSceneReleasingImages(scene); }

void Shot::seek(int frame, Renderer& renderer) {
  const MotionOptions& motion = options_.motion;
  stage(motion.time + frame / motion.framesPerSecond, frame);
  if (scene.animation) {
    renderer.updateScene(scene);
  } else if (motion.turntable || options_.lighting.minutesPerFrame != 0) {
    renderer.setLights(scene.lights);
  }
}

void Shot::stage(double seconds, int frame) {
  const MotionOptions& motion = options_.motion;
  if (motion.loop && duration_ > 0) seconds -= duration_ * std::floor(seconds / duration_);
  if (scene.animation) pose(scene, seconds, clip_);
  camera = chooseCamera();
  const double turn = motion.turntable ? 2 * std::numbers::pi * (frame % motion.turntable) / motion.turntable : 0;
  placeLights(frame, turn);
  if (turn != 0) camera = orbit(camera, options_.camera.target.value_or(centre_), turn);
}

Camera Shot::chooseCamera() const {
  const CameraOptions& wanted = options_.camera;
  Camera chosen = scene.cameras.empty() ? framing_ : scene.cameras[wanted.index.value_or(0)];
  // Clipping planes and roll suit only the place that they were chosen for.
  if (wanted.eye) chosen = {.eye = *wanted.eye, .target = centre_, .verticalFov = chosen.verticalFov};
  chosen.target = wanted.target.value_or(chosen.target);
  if (wanted.eye || wanted.target) {
    const double length = distance(chosen.eye, chosen.target);
    if (length == 0) throw Error("the camera stands at its target: give both --eye and --target");
    const bool vertical =
        std::hypot(chosen.eye[0] - chosen.target[0], chosen.eye[2] - chosen.target[2]) < 1e-6 * length;
    chosen.up = vertical ? Vector{0, 0, -1} : Vector{0, 1, 0};
  }
  if (wanted.verticalFov) chosen.orthographicHeight = 0;
  chosen.verticalFov = wanted.verticalFov.value_or(chosen.verticalFov);
  chosen.orthographicHeight = wanted.orthographicHeight.value_or(chosen.orthographicHeight);
  chosen.nearPlane = wanted.nearPlane.value_or(chosen.nearPlane);
  chosen.farPlane = wanted.farPlane.value_or(chosen.farPlane);
  return chosen;
}

void Shot::placeLights(int frame, double turn) {
  const LightOptions& lighting = options_.lighting;
  if (!hasOwnLights_) {
    scene.lights = lighting.lights;
    if (lighting.place) {
      const std::chrono::seconds elapsed(std::llround(60 * lighting.minutesPerFrame * frame));
      scene.lights.insert(scene.lights.begin(), sunAt(*lighting.place, *lighting.date + elapsed));
    }
    if (scene.lights.empty()) {
      // It goes round with the camera, so that the subject seems to turn under a fixed light.
      Light& sun = scene.lights.emplace_back(defaultSun());
      sun.direction = orbit({.eye = sun.direction}, {}, turn).eye;
    }
  }
  for (Light& light : scene.lights) {
    const bool sun = light.type == LightType::Directional;
    light.size = (sun ? lighting.sunAngle : lighting.lampSize).value_or(light.size);
    if (!sun && !hasOwnLights_ && light.intensity == 0) {
      // As bright as the sun where the camera looks.
      const double reach = std::max(distance(light.position, camera.target), distance(camera.eye, camera.target) / 4);
      light.intensity = float(defaultSun().intensity * reach * reach);
    }
  }
}

}  // namespace gnomon::cli
