#include "cli/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/values.h"

namespace gnomon::cli {
namespace {

using Text = const std::string&;
constexpr auto kRepeated = Option::Occurs::Repeated;
constexpr int kLargestSide = 16384;
constexpr int kLastFrame = 999999;

// `choices` names the enumerators in their order.
template <class Enum>
Option choice(Text name, Text choices, Text help, Enum& target) {
  const auto fallback = splitFields(choices, '|', 1, choices.size())[size_t(target)];
  return {name, choices, fmt::format("{} [{}]", help, fallback),
          [&target, choices](Text text) { target = Enum(parseChoice(text, choices)); }};
}

template <class Number>
Option number(Text name, Text value, Text help, Number& target, double least, double most) {
  return {name, value, fmt::format("{} [{}]", help, target), [&target, least, most](Text text) {
            target =
                Number(std::is_integral_v<Number> ? parseInteger(text, least, most) : parseNumber(text, least, most));
          }};
}

template <class Target>
Option flag(Text name, Text help, Target& target, bool value = true) {
  return {name, "", help, [&target, value](Text) { target = value; }};
}

Vector unit(const Vector& v) {
  const double length = std::hypot(v[0], v[1], v[2]);
  if (length == 0) throw UsageError("the light has no direction");
  return {v[0] / length, v[1] / length, v[2] / length};
}

Light parseSun(Text text) {
  Light sun = defaultSun();
  sun.direction = unit(parseVector(text));
  return sun;
}

Light parsePoint(Text text) {
  const auto fields = splitFields(text, ',', 3, 4);
  return {.type = LightType::Point,
          .position = parseVector(fields),
          .intensity = fields.size() == 4 ? float(parsePositive(fields[3])) : 0};
}

Light parseSpot(Text text) {
  const auto fields = splitFields(text, ',', 7, 8);
  const auto halfAngle = float(parseDegrees(fields[6], 0.01, 180) / 2);
  return {.type = LightType::Spot,
          .position = parseVector(fields),
          .direction = unit(parseVector(fields, 3)),
          .intensity = fields.size() == 8 ? float(parsePositive(fields[7])) : 0,
          .innerCone = 0.8F * halfAngle,
          .outerCone = halfAngle};
}

Place parsePlace(Text text) {
  const auto fields = splitFields(text, ',', 2, 2);
  return {parseNumber(fields[0], -90, 90), parseNumber(fields[1], -180, 180)};
}

FrameRange parseFrames(Text text) {
  const auto fields = splitFields(text, ':', 1, 2);
  const int first = parseInteger(fields.front(), 0, kLastFrame);
  return {first, parseInteger(fields.back(), first, kLastFrame)};
}

OptionGroup pictureOptions(Options& options) {
  RenderSettings& settings = options.settings;
  return {
      "Picture",
      {{"--size", "WxH", fmt::format("In pixels [{}x{}]", settings.width, settings.height),
        [&](Text text) {
          const std::string lower = lowerCase(text);
          const auto fields = splitFields(lower, 'x', 2, 2);
          settings.width = parseInteger(fields[0], 1, kLargestSide);
          settings.height = parseInteger(fields[1], 1, kLargestSide);
        }},
       number("--exposure", "STOPS", "Relative to the automatic exposure", settings.exposure, -40, 40),
       flag("--transparent", "No background; the added ground keeps only its shadows", settings.transparentBackground),
       flag("--ao", "Ambient occlusion [on when samples or frames are averaged]", settings.ambientOcclusion),
       flag("--no-ao", "No ambient occlusion", settings.ambientOcclusion, false),
       {"--device", "cpu|gpu|NAME", "NAME is part of a name from `gnomon devices` [the best one]",
        [&](Text text) { options.device = text; }},
       choice("--raster", "auto|hardware|compute", "What draws the triangles", settings.raster)}};
}

OptionGroup sceneOptions(Options& options) {
  return {"Scene",
          {choice("--up", "y|z", "The file's up axis, which is turned to y", options.load.up),
           {"--asset-root", "DIR", "A further folder that the file may refer to",
            [&](Text text) { options.load.assetRoots.emplace_back(text); }, kRepeated},
           flag("--ground", "Put a ground under a lone object even with --eye", options.ground),
           flag("--no-ground", "Never add a ground", options.ground, false),
           number("--time", "SECONDS", "The moment in the animation", options.motion.time, -1e9, 1e9),
           {"--clip", "NAME|INDEX", "Which animation [the first]", [&](Text text) { options.motion.clip = text; }},
           flag("--loop", "Repeat the animation after its end", options.motion.loop),
           flag("-q,--quiet", "Print errors only", options.quiet)}};
}

OptionGroup cameraOptions(CameraOptions& camera) {
  return {"Camera (by default the file's first, or one that frames the scene)",
          {{"--eye", "X,Y,Z", "Where the camera stands", [&](Text text) { camera.eye = parseVector(text); }},
           {"--target", "X,Y,Z", "What it looks at", [&](Text text) { camera.target = parseVector(text); }},
           {"--fov", "DEGREES", "Vertical field of view",
            [&](Text text) { camera.verticalFov = parseDegrees(text, 0.001, 179); }},
           {"--ortho", "HEIGHT", "An orthographic camera that sees this height",
            [&](Text text) { camera.orthographicHeight = parsePositive(text); }},
           {"--near", "DISTANCE", "Near plane", [&](Text text) { camera.nearPlane = parsePositive(text); }},
           {"--far", "DISTANCE", "Far plane", [&](Text text) { camera.farPlane = parsePositive(text); }},
           {"--camera", "INDEX", "Which of the file's cameras, from 0",
            [&](Text text) { camera.index = parseInteger(text, 0, kLastFrame); }}}};
}

OptionGroup lightOptions(LightOptions& lighting) {
  const auto adds = [&](Light (*parse)(Text)) {
    return [&, parse](Text text) { lighting.lights.push_back(parse(text)); };
  };
  return {"Lights (any that you give replace the file's)",
          {{"--sun", "X,Y,Z", "A sun whose light travels in this direction", adds(parseSun), kRepeated},
           {"--spot", "X,Y,Z,DX,DY,DZ,DEGREES[,CANDELA]",
            "A spot light: position, direction and the whole cone's angle", adds(parseSpot), kRepeated},
           {"--point", "X,Y,Z[,CANDELA]", "A point light", adds(parsePoint), kRepeated},
           {"--place", "LAT,LON", "The real sun, at degrees north and east; north is -z",
            [&](Text text) { lighting.place = parsePlace(text); }},
           {"--date", "ISO8601", "Its date, time and zone, such as 2026-06-21T15:30+02:00",
            [&](Text text) { lighting.date = parseTime(text); }},
           {"--sun-angle", "DEGREES", "The sun's angular diameter, for soft shadows; the real one has 0.53",
            [&](Text text) { lighting.sunAngle = float(parseDegrees(text, 0, 90)); }},
           {"--lamp-size", "DIAMETER", "The size of spot and point lights, for soft shadows",
            [&](Text text) { lighting.lampSize = float(parseNumber(text, 0)); }},
           {"--environment", "FILE", "An equirectangular .hdr or .exr in place of the sky",
            [&](Text text) { lighting.environment = text; }}}};
}

OptionGroup shadowOptions(ShadowSettings& shadows) {
  return {"Shadows (the defaults need no tuning)",
          {choice("--bias", "auto|none|constant|slope|back-faces", "What keeps a surface from shadowing itself",
                  shadows.bias),
           number("--constant-bias", "SHARE", "Of the light's depth range", shadows.constantBias, 0, 1),
           number("--slope-bias", "SHARE", "The same, times 1 - n.l", shadows.slopeBias, 0, 1),
           choice("--filter", "hard|hardware|pcf|poisson", "How the map is sampled", shadows.filter),
           number("--filter-size", "N", "N x N comparisons, or a Poisson disk N + 2 texels wide", shadows.filterSize, 1,
                  15),
           choice("--splits", "auto|uniform|logarithmic|practical", "How cascades divide the view", shadows.splits),
           number("--cascades", "N", "With splits other than auto", shadows.cascadeCount, 1, 16),
           number("--map-size", "TEXELS", "With splits other than auto", shadows.mapSize, 64, 8192),
           number("--blend-band", "SHARE", "Of a cascade, that fades into the next", shadows.blendBand, 0, 1),
           flag("--no-snap", "Let the texel grid follow the camera", shadows.snap, false),
           flag("--no-reuse-maps", "Redraw every map in every frame", shadows.reuseMaps, false)}};
}

}  // namespace

std::vector<OptionGroup> drawingOptions(Options& options) {
  return {pictureOptions(options), sceneOptions(options), cameraOptions(options.camera), lightOptions(options.lighting),
          shadowOptions(options.settings.shadows)};
}

OptionGroup qualityOptions(Options& options) {
  RenderSettings& settings = options.settings;
  return {"Picture",
          {number("--samples", "N", "Per pixel", settings.samples, 1, 4096),
           flag("--taa", "One sample a frame, blended with earlier frames", settings.temporalAa),
           choice("--show", "color|shadow|depth|normal|cascades", "What the picture shows", settings.show)}};
}

OptionGroup sequenceOptions(Options& options) {
  MotionOptions& motion = options.motion;
  return {"Sequences",
          {{"--frames", "A:B", "Write numbered frames from A to B, both included",
            [&](Text text) { motion.frames = parseFrames(text); }},
           number("--fps", "RATE", "Frames in a second of animation", motion.framesPerSecond, 0.001, 1e6),
           {"--turntable", "N", "Go round the subject once in N frames, and write them all unless --frames is given",
            [&](Text text) { motion.turntable = parseInteger(text, 1, kLastFrame); }},
           number("--date-step", "MINUTES", "Added to --date with each frame", options.lighting.minutesPerFrame, -1e6,
                  1e6)}};
}

void checkCombination(const Options& options) {
  const CameraOptions& camera = options.camera;
  const LightOptions& lighting = options.lighting;
  const ShadowSettings& shadows = options.settings.shadows;
  const ShadowSettings defaults;
  const std::pair<bool, const char*> faults[] = {
      {std::ranges::any_of(options.inputs, &std::filesystem::path::empty), "a scene's name is empty"},
      {camera.eye && camera.eye == camera.target, "--eye and --target are the same point"},
      {camera.verticalFov && camera.orthographicHeight, "--fov and --ortho exclude each other"},
      {camera.nearPlane && camera.farPlane && camera.nearPlane >= camera.farPlane, "--near is not nearer than --far"},
      {lighting.place.has_value() != lighting.date.has_value(), "--place and --date need each other"},
      {lighting.minutesPerFrame != 0 && !lighting.date, "--date-step needs --place and --date"},
      {shadows.splits == CascadeSplits::Auto &&
           (shadows.cascadeCount != defaults.cascadeCount || shadows.mapSize != defaults.mapSize),
       "--cascades and --map-size need --splits uniform, logarithmic or practical"},
      {(shadows.bias == ShadowBias::Auto || shadows.bias == ShadowBias::None) &&
           (shadows.constantBias != defaults.constantBias || shadows.slopeBias != defaults.slopeBias),
       "--constant-bias and --slope-bias need --bias constant, slope or back-faces"},
      {(shadows.filter == ShadowFilter::Hard || shadows.filter == ShadowFilter::Hardware) && shadows.filterSize != 1,
       "--filter-size needs --filter pcf or poisson"},
  };
  for (const auto& [found, message] : faults) {
    if (found) throw UsageError(message);
  }
}

}  // namespace gnomon::cli
