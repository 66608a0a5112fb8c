// gnomon-score: draws the shadows of scenes and scores them against ray tracing.
#include <fmt/core.h>

#include "cli/command_line.h"
#include "cli/shot.h"
#include "cli/values.h"
#include "support/glb_writer.h"
#include "support/score.h"
#include "support/traps.h"

namespace {

using namespace gnomon;
using namespace gnomon::testing;
namespace fs = std::filesystem;

constexpr double kMostFalseShadow = 0.1;
constexpr double kMostLeak = 2;
constexpr uint32_t kAreaSamples = 256;

struct ScoreOptions {
  fs::path diffFolder;
  fs::path saveFolder;
  int seeds = 1;
  bool swimming = false;
};

struct Subject {
  std::string label;
  std::function<cli::Shot()> make;
};

// Files, traps as NAME or NAME:SEED, or with no inputs every trap.
std::vector<Subject> subjects(const cli::Options& options, int seeds) {
  const std::vector<std::string> traps = trapNames();
  std::vector<std::string> inputs(options.inputs.begin(), options.inputs.end());
  std::vector<Subject> found;
  for (const std::string& input : inputs.empty() ? traps : inputs) {
    const size_t colon = input.find(':');
    const std::string name = input.substr(0, colon);
    if (std::find(traps.begin(), traps.end(), name) == traps.end()) {
      found.push_back({fs::path(input).filename(), [&options, input] { return cli::Shot(options, fs::path(input)); }});
      continue;
    }
    const bool seeded = colon != std::string::npos;
    const int first = seeded ? cli::parseInteger(input.substr(colon + 1), 1, 1000000) : 1;
    for (int seed = first; seed <= (seeded ? first : seeds); ++seed) {
      found.push_back({seed == 1 ? name : fmt::format("{}:{}", name, seed),
                       [&options, name, seed] { return cli::Shot(options, *makeTrap(name, seed)); }});
    }
  }
  return found;
}

// Prints one row, and returns whether it is within the limits.
bool scoreSubject(const Subject& subject, const RenderSettings& settings, const ScoreOptions& own, Renderer& renderer) {
  const cli::Shot shot = subject.make();
  const Light& light = shot.scene.lights.front();
  renderer.setScene(shot.scene);
  const Image picture = renderer.render(shot.camera, settings);
  const double mapMebibytes = renderer.stats().shadowMapBytes / 0x1p20;
  const auto trace = [&](uint32_t samples) {
    return traceTruth(shot.scene, shot.camera, light, settings.width, settings.height, samples);
  };
  const Score score = scoreShadows(trace(1), picture);
  if (!own.diffFolder.empty()) writeImage(own.diffFolder / (subject.label + ".png"), score.marks);

  const auto cell = [](const MeanError& error) { return fmt::format(" {:.4f} of {} |", error.mean(), error.count); };
  const bool soft = light.size > 0;
  const bool good = soft || (score.falseShadowPercent() <= kMostFalseShadow && score.leakPercent() <= kMostLeak);
  std::string row =
      fmt::format("| {:<22} | {:>14.3f} | {:>7.3f} | {:>7} | {:>8} | {:>8.1f} |", subject.label,
                  score.falseShadowPercent(), score.leakPercent(), score.lit, score.shadowed, mapMebibytes);
  if (soft) row += " penumbra error" + cell(penumbraError(trace(kAreaSamples), picture));
  if (own.swimming) {
    const auto draw = [&](const Camera& camera) { return renderer.render(camera, settings); };
    row += " swimming" + cell(swimming(shot.scene, shot.camera, light, draw));
  }
  fmt::print("{}{}\n", row, good ? "" : " over the limit");
  std::fflush(stdout);
  return good;
}

int run(cli::Options& options, const ScoreOptions& own) {
  const std::vector<Subject> all = subjects(options, own.seeds);
  if (!own.saveFolder.empty()) {
    fs::create_directories(own.saveFolder);
    for (const Subject& subject : all) GlbWriter(subject.make().scene).save(own.saveFolder / (subject.label + ".glb"));
    return cli::kExitDone;
  }
  if (!own.diffFolder.empty()) fs::create_directories(own.diffFolder);
  options.settings.show = Show::Shadow;
  Renderer renderer = cli::startRenderer(options);
  fmt::print("| Scene                  | False shadow % |  Leak % |     Lit | Shadowed | Maps MiB |\n");
  fmt::print("| ---------------------- | -------------: | ------: | ------: | -------: | -------: |\n");
  bool good = true;
  for (const Subject& subject : all) good = scoreSubject(subject, options.settings, own, renderer) && good;
  return good ? cli::kExitDone : cli::kExitFailure;
}

}  // namespace

int main(int argc, char** argv) {
  using Text = const std::string&;
  cli::Options options;
  ScoreOptions own;
  std::string description =
      "Scores shadows against ray tracing, and fails above 0.1 % false shadow or 2 % leak. A light with a size gets "
      "its mean error inside the penumbra instead.\nSCENE is a file, or a generated scene as NAME or NAME:SEED. With "
      "none, all of these are scored:";
  for (const std::string& name : trapNames()) description += " " + name;
  cli::Command program{"gnomon-score", description, cli::Command::Inputs::Many, cli::drawingOptions(options),
                       [&] { return run(options, own); }};
  program.groups.push_back(
      {"Scoring",
       {{"--diff", "DIR", "Write pictures with false shadow in red, leaks in yellow and unscored pixels in blue",
         [&](Text text) { own.diffFolder = text; }},
        {"--seeds", "N", "Score this many scenes of each generated kind [1]",
         [&](Text text) { own.seeds = cli::parseInteger(text, 1, 1000); }},
        {"--swimming", "", "Also measure the change at shadow edges while the camera moves",
         [&](Text) { own.swimming = true; }},
        {"--save", "DIR", "Write the generated scenes as .glb files, and score nothing",
         [&](Text text) { own.saveFolder = text; }}}});
  return cli::runProgram(program, {}, options, argc, argv);
}
