#include "support/score.h"

#include <algorithm>

#include "gnomon/error.h"
#include "image/parallel.h"

namespace gnomon::testing {
namespace {

constexpr double kLeastFacing = 0.05;
constexpr double kTolerance = 0.25;

// Evenly spread over the unit disk, on Vogel's spiral.
Vec2 diskSample(uint32_t index, uint32_t count) {
  if (count == 1) return {0, 0};
  const double angle = index * kPi * (3 - std::sqrt(5.0));
  return std::sqrt((index + 0.5) / count) * Vec2(std::cos(angle), std::sin(angle));
}

// A light is a disk that faces the point which it lights.
void traceLight(const Tracer& tracer, const Light& light, const Vec3& eye, uint32_t samples, TruthPixel& pixel) {
  const bool distant = light.type == LightType::Directional;
  const Vec3 axis = glm::normalize(toVec(light.direction));
  const Vec3 toCentre = distant ? -axis : toVec(light.position) - eye - pixel.hit->point;
  const Vec3 toLight = glm::normalize(toCentre);
  pixel.facesLight = glm::dot(pixel.hit->normal, toLight) >= kLeastFacing &&
                     (light.type != LightType::Spot || glm::dot(-toLight, axis) > std::cos(light.outerCone));
  if (!pixel.facesLight) return;

  const double radius = distant ? std::tan(light.size / 2) : light.size / 2;
  const Vec3 u = perpendicular(toLight) * radius;
  const Vec3 v = glm::cross(toLight, u);
  uint32_t seen = 0;
  for (uint32_t i = 0; i < samples; ++i) {
    const Vec2 offset = diskSample(i, samples);
    seen += !tracer.blocked({pixel.hit->point, toCentre + u * offset.x + v * offset.y, 0, distant ? Bounds::kFar : 1});
  }
  pixel.visibility = float(seen) / float(samples);
}

enum class Surroundings : uint8_t { Unscored, Even, Edge };

Surroundings surroundings(const Truth& truth, uint32_t x, uint32_t y) {
  if (x == 0 || y == 0 || x + 1 >= truth.width || y + 1 >= truth.height) return Surroundings::Unscored;
  bool even = true;
  for (uint32_t j = y - 1; j <= y + 1; ++j) {
    for (uint32_t i = x - 1; i <= x + 1; ++i) {
      if (!truth.at(i, j)->facesLight) return Surroundings::Unscored;
      even = even && truth.at(i, j)->visibility == truth.at(x, y)->visibility;
    }
  }
  return even ? Surroundings::Even : Surroundings::Edge;
}

double level(const Image& visibility, uint32_t x, uint32_t y) { return *visibility.at(x, y) / 255.0; }

void requireSameSize(const Truth& truth, const Image& visibility) {
  if (truth.width != visibility.width || truth.height != visibility.height) {
    throw Error("the picture and its truth differ in size");
  }
}

struct Frame {
  Camera camera;
  Image visibility;
  Truth truth;
};

void compareFixedPoints(const Frame& from, const Frame& to, MeanError& change) {
  constexpr double kSamePoint = 0.02;  // Pixels.
  const Lens lens(to.camera, to.truth.width, to.truth.height);
  for (uint32_t y = 0; y < from.truth.height; ++y) {
    for (uint32_t x = 0; x < from.truth.width; ++x) {
      if (surroundings(from.truth, x, y) != Surroundings::Edge) continue;
      const Vec3 point = from.truth.at(x, y)->hit->point + (toVec(from.camera.eye) - toVec(to.camera.eye));
      const Vec2 at = lens.project(point);
      const Vec2 pixel = glm::round(at);
      if (glm::distance(at, pixel) > kSamePoint || pixel.x < 0 || pixel.y < 0) continue;
      const auto i = uint32_t(pixel.x);
      const auto j = uint32_t(pixel.y);
      if (surroundings(to.truth, i, j) == Surroundings::Unscored) continue;
      const bool hidden = glm::distance(to.truth.at(i, j)->hit->point, point) > 1e-3 * glm::length(point);
      if (hidden) continue;
      change.sum += std::abs(level(from.visibility, x, y) - level(to.visibility, i, j));
      ++change.count;
    }
  }
}

}  // namespace

Truth traceTruth(const Scene& scene, const Camera& camera, const Light& light, uint32_t width, uint32_t height,
                 uint32_t lightSamples) {
  const Vec3 eye = toVec(camera.eye);
  const Tracer tracer(scene, eye);
  const Lens lens(camera, width, height);
  Truth truth{width, height, 1, std::vector<TruthPixel>(size_t{width} * height)};
  forEachIndex(height, 4, [&](size_t y) {
    for (uint32_t x = 0; x < width; ++x) {
      TruthPixel& pixel = truth.pixels[size_t{y} * width + x];
      pixel.hit = tracer.firstHit(lens.ray(x, y));
      if (pixel.hit) traceLight(tracer, light, eye, lightSamples, pixel);
    }
  });
  return truth;
}

Score scoreShadows(const Truth& truth, const Image& visibility) {
  requireSameSize(truth, visibility);
  using Colour = std::array<uint8_t, 4>;
  Score score{.marks = {truth.width, truth.height, 4, {}}};
  for (uint32_t y = 0; y < truth.height; ++y) {
    for (uint32_t x = 0; x < truth.width; ++x) {
      const auto grey = uint8_t(40 + *visibility.at(x, y) / 2);
      Colour mark{grey, grey, grey, 255};
      if (surroundings(truth, x, y) == Surroundings::Even) {
        const float expected = truth.at(x, y)->visibility;
        const bool lit = expected > 0.5F;
        const bool wrong = std::abs(level(visibility, x, y) - expected) > kTolerance;
        ++(lit ? score.lit : score.shadowed);
        (lit ? score.litWrong : score.shadowedWrong) += wrong;
        if (wrong) mark = {255, uint8_t(lit ? 0 : 255), 0, 255};
      } else {
        mark[2] += 50;
      }
      score.marks.pixels.insert(score.marks.pixels.end(), mark.begin(), mark.end());
    }
  }
  return score;
}

MeanError penumbraError(const Truth& truth, const Image& visibility) {
  requireSameSize(truth, visibility);
  MeanError error;
  for (uint32_t y = 0; y < truth.height; ++y) {
    for (uint32_t x = 0; x < truth.width; ++x) {
      const float expected = truth.at(x, y)->visibility;
      if (expected == 0 || expected == 1 || surroundings(truth, x, y) == Surroundings::Unscored) continue;
      error.sum += std::abs(level(visibility, x, y) - expected);
      ++error.count;
    }
  }
  return error;
}

MeanError swimming(const Scene& scene, const Camera& start, const Light& light,
                   const std::function<Image(const Camera&)>& draw) {
  constexpr int kFrames = 8;
  constexpr double kSlide = 0.0011;  // Each frame, as a share of the distance to what is in view.
  constexpr double kTurn = radians(0.23);

  std::vector<Frame> frames;
  MeanError change;
  Camera camera = start;
  double distance = 0;
  for (int step = 0; step < kFrames; ++step) {
    Frame frame{camera, draw(camera), {}};
    frame.truth = traceTruth(scene, camera, light, frame.visibility.width, frame.visibility.height);
    for (const Frame& earlier : frames) compareFixedPoints(earlier, frame, change);
    if (frames.empty()) {
      MeanError nearness;
      for (const TruthPixel& pixel : frame.truth.pixels) {
        if (pixel.hit) nearness = {nearness.sum + 1 / glm::length(pixel.hit->point), nearness.count + 1};
      }
      if (nearness.count == 0) break;
      distance = 1 / nearness.mean();
    }
    frames.push_back(std::move(frame));

    const Vec3 forward = glm::normalize(toVec(camera.target) - toVec(camera.eye));
    const Vec3 right = glm::normalize(glm::cross(forward, toVec(camera.up)));
    const Vec3 up = glm::cross(right, forward);
    const Vec3 eye = toVec(camera.eye) + (right + 0.3 * up + 0.4 * forward) * (kSlide * distance);
    camera.eye = toVector(eye);
    camera.target = toVector(eye + (forward + (right + 0.2 * up) * kTurn) * distance);
  }
  return change;
}

}  // namespace gnomon::testing
