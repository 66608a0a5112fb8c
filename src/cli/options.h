// What a command line says, and the tables of options that fill it in.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gnomon/settings.h"
#include "gnomon/staging.h"

namespace gnomon::cli {

// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;
};

// What is set here replaces that part of the file's camera, or of the framing camera.
struct CameraOptions {
  std::optional<size_t> index;
  std::optional<Vector> eye;
  std::optional<Vector> target;
  std::optional<double> verticalFov;  // Radians.
  std::optional<double> orthographicHeight;
  std::optional<double> nearPlane;
  std::optional<double> farPlane;
};

struct LightOptions {
  std::vector<Light> lights;  // An intensity of zero is worked out from the distance to the subject.
  std::optional<Place> place;
  std::optional<std::chrono::sys_seconds> date;
  double minutesPerFrame = 0;
  std::optional<float> sunAngle;  // Radians.
  std::optional<float> lampSize;
  std::filesystem::path environment;
};

struct MotionOptions {
  double time = 0;
  double framesPerSecond = 24;
  std::string clip;
  bool loop = false;
  int turntable = 0;  // Frames in a full turn.
  std::optional<FrameRange> frames;
};

struct Options {
  std::vector<std::filesystem::path> inputs;
  std::string output;
  std::string device;
  bool quiet = false;
  std::optional<bool> ground;
  LoadOptions load;
  CameraOptions camera;
  LightOptions lighting;
  MotionOptions motion;
  RenderSettings settings;
};

struct Option {
  enum class Occurs : uint8_t { Optional, Required, Repeated };

  std::string names;
  std::string value;  // As the help shows it. Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> apply;  // Throws UsageError.
  Occurs occurs = Occurs::Optional;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

// The options of every command that draws: files, camera, lights, shadows and picture. They write to `options`.
std::vector<OptionGroup> drawingOptions(Options& options);
// Sampling and the choice of view, which a benchmark fixes.
OptionGroup qualityOptions(Options& options);
OptionGroup sequenceOptions(Options& options);

// Throws UsageError if options contradict each other.
void checkCombination(const Options& options);

}  // namespace gnomon::cli
