#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/output_names.h"
#include "cli/shot.h"
#include "cli/values.h"

namespace gnomon::cli {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double milliseconds) { return std::round(milliseconds * 1e4) / 1e4; }

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Timing the passes keeps them from overlapping, so it has frames of its own.
Json profilePasses(Renderer& renderer, const std::function<double()>& drawFrame, int frames) {
  Json passes = Json::object();
  renderer.setProfiling(true);
  for (int frame = 0; frame < frames; ++frame) {
    drawFrame();
    for (const PassTime& pass : renderer.stats().passes) {
      Json& times = passes[pass.name];
      if (times.is_null()) times = std::vector<double>(frames);
      times[frame] = times[frame].get<double>() + pass.milliseconds;
    }
  }
  renderer.setProfiling(false);
  for (Json& times : passes) times = rounded(median(times));
  return passes;
}

int bench(Options& options, int frames) {
  RenderSettings& settings = options.settings;
  settings.samples = 1;
  settings.shadows.reuseMaps = false;
  if (options.inputs.empty()) options.inputs.emplace_back();
  std::optional<OutputNames> names;
  if (!options.output.empty()) names.emplace(options.output, options.inputs, false);

  Renderer renderer = startRenderer(options);
  Shot shot(options, options.inputs.front());
  shot.upload(renderer);
  const auto drawFrame = [&] {
    const auto start = std::chrono::steady_clock::now();
    renderer.draw(shot.camera, settings);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };

  // The first frame builds pipelines, and a GPU takes a moment longer to raise its clocks.
  constexpr double kWarmUpMilliseconds = 100;
  const double firstFrame = drawFrame();
  for (double spent = 0; spent < kWarmUpMilliseconds;) spent += drawFrame();
  std::vector<double> times(frames);
  std::generate(times.begin(), times.end(), drawFrame);

  const FrameStats stats = renderer.stats();
  const Json result{{"frame_ms", rounded(median(times))},
                    {"min_ms", rounded(*std::min_element(times.begin(), times.end()))},
                    {"max_ms", rounded(*std::max_element(times.begin(), times.end()))},
                    {"first_frame_ms", rounded(firstFrame)},
                    {"frames", frames},
                    {"device", renderer.deviceName()},
                    {"raster", stats.raster == RasterPath::Compute ? "compute" : "hardware"},
                    {"width", settings.width},
                    {"height", settings.height},
                    {"shadow_map_bytes", stats.shadowMapBytes},
                    {"shadow_texels_drawn", stats.shadowTexelsDrawn},
                    {"passes_ms", profilePasses(renderer, drawFrame, std::min(frames, 5))}};
  if (names) drawToFile(renderer, shot.camera, settings, names->path(0, 0), names->exr()).get();
  fmt::print("{}\n", result.dump(-1, ' ', false, Json::error_handler_t::replace));
  return kExitDone;
}

}  // namespace

Command benchCommand(Options& options) {
  const auto frames = std::make_shared<int>();
  Command command{"bench", "Time frames of one sample that reuse nothing, and print JSON", Command::Inputs::One,
                  drawingOptions(options), [&options, frames] { return bench(options, *frames); }};
  const OptionGroup own{
      "Benchmark",
      {{"--frames", "N", "How many frames to time",
        [frames](const std::string& text) { *frames = parseInteger(text, 1, 1000000); }, Option::Occurs::Required},
       {"-o,--output", "FILE", "Write the last frame",
        [&options](const std::string& text) { options.output = text; }}}};
  command.groups.insert(command.groups.begin(), own);
  return command;
}

}  // namespace gnomon::cli
