#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <thread>
#include <utility>

#include "cli/commands.h"
#include "cli/output_names.h"
#include "cli/progress.h"
#include "cli/shot.h"
#include "gnomon/error.h"

namespace gnomon::cli {
namespace {

std::optional<FrameRange> sequenceOf(const MotionOptions& motion) {
  if (motion.frames || !motion.turntable) return motion.frames;
  return FrameRange{0, motion.turntable - 1};
}

// Enough to keep every core encoding, as long as the waiting pictures fit in a gigabyte.
size_t mostWriters(const RenderSettings& settings, bool exr) {
  const size_t pictureBytes = size_t{settings.width} * settings.height * (exr ? 64 : 12);
  return std::clamp<size_t>((size_t{1} << 30) / pictureBytes, 1, std::max(std::thread::hardware_concurrency(), 2U));
}

void renderInput(const Options& options, Shot shot, const OutputNames& names, size_t index, Renderer& renderer) {
  shot.upload(renderer);
  const std::optional<FrameRange> sequence = sequenceOf(options.motion);
  const auto [first, last] = sequence.value_or(FrameRange());

  // Temporal anti-aliasing needs a history, wherever the range starts.
  constexpr int kLeadIn = 16;
  for (int frame = first - kLeadIn; options.settings.temporalAa && frame < first; ++frame) {
    if (sequence) shot.seek(frame, renderer);
    renderer.draw(shot.camera, options.settings);
  }

  std::optional<Progress> progress;
  if (sequence && !options.quiet) {
    progress.emplace(options.inputs.size() > 1 ? fmt::format("{} of {} ", index + 1, options.inputs.size()) : "",
                     last - first + 1);
  }
  std::deque<std::future<void>> writers;
  const auto finishUntil = [&](size_t left) {
    while (!writers.empty() &&
           (writers.size() > left || writers.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
      writers.front().get();
      writers.pop_front();
      if (progress) progress->advance();
    }
  };
  for (int frame = first; frame <= last; ++frame) {
    if (sequence) shot.seek(frame, renderer);
    writers.push_back(drawToFile(renderer, shot.camera, options.settings, names.path(index, frame), names.exr()));
    finishUntil(mostWriters(options.settings, names.exr()));
  }
  finishUntil(0);
  progress.reset();
  if (options.quiet) return;
  fmt::print("Wrote {}{}\n", names.path(index, first).string(),
             last > first ? " to " + names.path(index, last).string() : "");
}

int render(Options& options) {
  if (options.inputs.empty()) options.inputs.emplace_back();
  const bool sequence = sequenceOf(options.motion).has_value();
  // Maps kept from another frame were rounded from its eye, and would make this one depend on it. A still has
  // no use for them either.
  options.settings.shadows.reuseMaps = false;
  const OutputNames names(options.output, options.inputs, sequence);
  Renderer renderer = startRenderer(options);
  int outcome = kExitDone;
  // Each file after the first loads while the one before it is drawn.
  const auto load = [&](size_t index) { return Shot(options, options.inputs[index]); };
  std::future<Shot> next = std::async(std::launch::deferred, load, 0);
  for (size_t index = 0; index < options.inputs.size(); ++index) {
    std::future<Shot> shot = std::exchange(next, {});
    shot.wait();
    if (index + 1 < options.inputs.size()) next = std::async(std::launch::async, load, index + 1);
    try {
      renderInput(options, shot.get(), names, index, renderer);
    } catch (const Error& error) {
      // One bad file does not stop the others, but the lack of a device does.
      if (index + 1 < options.inputs.size()) renderer.device();
      outcome = reportFailure(error);
    }
  }
  return outcome;
}

}  // namespace

std::future<void> drawToFile(Renderer& renderer, const Camera& camera, const RenderSettings& settings,
                             const std::filesystem::path& path, bool exr) {
  if (exr) {
    return std::async(std::launch::async,
                      [path, picture = renderer.renderLinear(camera, settings)] { writeExr(path, picture); });
  }
  return std::async(std::launch::async, [path, image = renderer.renderAsync(camera, settings)]() mutable {
    writeImage(path, image.get());
  });
}

Command renderCommand(Options& options) {
  Command command{"render", "Draw scenes to picture files", Command::Inputs::Many, drawingOptions(options),
                  [&options] { return render(options); }};
  const Option output{"-o,--output", "FILE",
                      "A .png, .jpg or .exr file, or a folder; {name} is the scene's, #### the frame [render.png]",
                      [&options](const std::string& text) { options.output = text; }};
  command.groups.insert(command.groups.begin(), {{"Picture", {output}}, qualityOptions(options)});
  command.groups.push_back(sequenceOptions(options));
  return command;
}

}  // namespace gnomon::cli
