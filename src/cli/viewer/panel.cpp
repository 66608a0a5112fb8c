#include "cli/viewer/panel.h"

#include <imgui.h>

#include <Metal/Metal.hpp>

namespace gnomon::viewer {
namespace {

constexpr float kMargin = 8;
constexpr float kPanelWidth = 300;
constexpr ImGuiSliderFlags kLinear = ImGuiSliderFlags_AlwaysClamp;
constexpr ImGuiSliderFlags kLogarithmic = kLinear | ImGuiSliderFlags_Logarithmic;

// Each widget returns whether it changed its value. The names are in the enum's order.
template <class Enum>
bool choice(const char* label, Enum& value, std::initializer_list<const char*> names) {
  int index = int(value);
  const bool changed = ImGui::Combo(label, &index, names.begin(), int(names.size()));
  value = Enum(index);
  return changed;
}

bool slider(const char* label, uint32_t& value, uint32_t least, uint32_t most, ImGuiSliderFlags flags = kLinear) {
  return ImGui::SliderScalar(label, ImGuiDataType_U32, &value, &least, &most, nullptr, flags);
}

template <class Real>
bool degrees(const char* label, Real& radians, float least, float most) {
  float value = radians / kDegree;
  if (!ImGui::SliderFloat(label, &value, least, most, "%.1f deg", kLinear)) return false;
  radians = value * kDegree;
  return true;
}

// Greys out the widgets that the other settings leave without effect.
class EnabledIf {
 public:
  explicit EnabledIf(bool enabled) { ImGui::BeginDisabled(!enabled); }
  ~EnabledIf() { ImGui::EndDisabled(); }
  EnabledIf(const EnabledIf&) = delete;
  EnabledIf& operator=(const EnabledIf&) = delete;
};

bool editPicture(RenderSettings& settings) {
  bool changed = choice("Show", settings.show, {"Colour", "Shadow", "Depth", "Normal", "Cascades"});
  changed |= choice("Raster", settings.raster, {"Auto", "Hardware", "Compute"});
  changed |= ImGui::SliderFloat("Exposure", &settings.exposure, -8, 8, "%+.1f stops");
  if (const EnabledIf still(!settings.temporalAa); slider("Samples at rest", settings.samples, 1, 64, kLogarithmic))
    changed = true;
  int occlusion = settings.ambientOcclusion ? 1 + *settings.ambientOcclusion : 0;
  if (choice("Occlusion", occlusion, {"Auto", "Off", "On"})) {
    settings.ambientOcclusion = occlusion ? std::optional(occlusion == 2) : std::nullopt;
    changed = true;
  }
  return ImGui::Checkbox("Temporal anti-aliasing", &settings.temporalAa) || changed;
}

bool editShadows(ShadowSettings& shadows) {
  bool changed = choice("Bias", shadows.bias, {"Auto", "None", "Constant", "Slope", "Back faces"});
  {
    const EnabledIf biased(shadows.bias >= ShadowBias::Constant);
    changed |= ImGui::SliderFloat("Constant bias", &shadows.constantBias, 0, 1, "%.5f", kLogarithmic);
    const EnabledIf sloped(shadows.bias >= ShadowBias::Slope);
    changed |= ImGui::SliderFloat("Slope bias", &shadows.slopeBias, 0, 1, "%.5f", kLogarithmic);
  }
  changed |= choice("Filter", shadows.filter, {"Hard", "Hardware", "PCF", "Poisson"});
  if (const EnabledIf wide(shadows.filter >= ShadowFilter::Pcf); slider("Filter size", shadows.filterSize, 1, 15))
    changed = true;
  changed |= choice("Splits", shadows.splits, {"Auto", "Uniform", "Logarithmic", "Practical"});
  {
    const EnabledIf manual(shadows.splits != CascadeSplits::Auto);
    changed |= slider("Cascades", shadows.cascadeCount, 1, 16);
    changed |= slider("Map size", shadows.mapSize, 64, 8192, kLogarithmic);
  }
  changed |= ImGui::SliderFloat("Blend band", &shadows.blendBand, 0, 1, "%.2f", kLinear);
  changed |= ImGui::Checkbox("Snap to texels", &shadows.snap);
  ImGui::SameLine();
  return ImGui::Checkbox("Reuse maps", &shadows.reuseMaps) || changed;
}

void editLights(State& state) {
  if (Light* sun = state.sun()) {
    Bearing bearing = Bearing::of(-toSimd(sun->direction));
    const bool turned = degrees("Sun azimuth", bearing.azimuth, -180, 180);
    if (degrees("Sun elevation", bearing.elevation, -10, 90) || turned) state.aimSun(toVector(-bearing.direction()));
    state.changed.lights |= degrees("Sun diameter", sun->size, 0, 20);
  }
  const auto isLamp = [](const Light& light) { return light.type != LightType::Directional; };
  const auto lamp = std::ranges::find_if(state.scene.lights, isLamp);
  if (lamp != state.scene.lights.end() &&
      ImGui::SliderFloat("Lamp diameter", &lamp->size, 0, 100, "%.3f", kLogarithmic)) {
    for (Light& light : state.scene.lights) light.size = isLamp(light) ? lamp->size : light.size;
    state.changed.lights = true;
  }
}

bool editPlayback(Playback& playback) {
  const auto name = [&](size_t clip) { return std::to_string(clip) + " " + playback.clips[clip].name; };
  bool changed = false;
  if (ImGui::BeginCombo("Clip", name(playback.clip).c_str())) {
    for (size_t clip = 0; clip < playback.clips.size(); ++clip) {
      if (!ImGui::Selectable(name(clip).c_str(), clip == playback.clip)) continue;
      playback.clip = clip;
      playback.time = 0;
      changed = true;
    }
    ImGui::EndCombo();
  }
  const double start = 0;
  changed |= ImGui::SliderScalar("Time", ImGuiDataType_Double, &playback.time, &start,
                                 &playback.clips[playback.clip].duration, "%.2f s", kLinear);
  ImGui::SliderFloat("Speed", &playback.speed, 0.1F, 10, "%.2f", kLogarithmic);
  ImGui::Checkbox("Play", &playback.playing);
  return changed;
}

void showTimes(const std::string& device, const FrameStats& stats) {
  ImGui::TextWrapped("%s, %s raster", device.c_str(), stats.raster == RasterPath::Compute ? "compute" : "hardware");
  double total = 0;
  for (const PassTime& pass : stats.passes) {
    ImGui::Text("%-24s %9.3f ms", pass.name.c_str(), pass.milliseconds);
    total += pass.milliseconds;
  }
  ImGui::Text("%-24s %9.3f ms", "all passes", total);
  ImGui::Text("%-24s %9.1f MiB", "shadow maps", stats.shadowMapBytes / 1048576.0);
  ImGui::Text("%-24s %9.2f M", "texels drawn", stats.shadowTexelsDrawn / 1e6);
}

constexpr char kHelp[] =
    "Drag          orbit\n"
    "Shift-drag    pan\n"
    "Wheel         zoom\n"
    "Right drag    look round\n"
    "W A S D Q E   fly, faster with Shift\n"
    "Ctrl-drag     move the sun\n"
    "F, R          frame all, reset view\n"
    "Space         play or pause\n"
    "P             print view as options\n"
    "H             hide this panel\n"
    "Ctrl-Q        quit";

}  // namespace

void showPanel(State& state, const std::string& device, const FrameStats& stats) {
  constexpr ImGuiTreeNodeFlags kOpen = ImGuiTreeNodeFlags_DefaultOpen;
  const float height = std::max(ImGui::GetIO().DisplaySize.y - 2 * kMargin, 0.F);
  ImGui::SetNextWindowPos({kMargin, kMargin}, ImGuiCond_FirstUseEver);
  ImGui::SetNextWindowSizeConstraints({kPanelWidth, 0}, {kPanelWidth, height});
  if (ImGui::Begin("Gnomon", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
    ImGui::PushItemWidth(kPanelWidth / 2);
    bool tinted = state.settings.show == Show::Cascades;
    if (ImGui::Checkbox("Tints", &tinted)) {
      state.settings.show = tinted ? Show::Cascades : Show::Color;
      state.changed.picture = true;
    }
    ImGui::SameLine();
    state.changed.picture |= ImGui::Checkbox("Maps", &state.showMaps);
    ImGui::SameLine();
    ImGui::Checkbox("Times", &state.showTimes);
    if (state.showTimes) showTimes(device, stats);
    if (ImGui::CollapsingHeader("Shadows", kOpen)) state.changed.picture |= editShadows(state.settings.shadows);
    if (ImGui::CollapsingHeader("Lights", kOpen)) editLights(state);
    if (!state.playback.clips.empty() && ImGui::CollapsingHeader("Animation", kOpen))
      state.changed.pose |= editPlayback(state.playback);
    if (ImGui::CollapsingHeader("Picture")) state.changed.picture |= editPicture(state.settings);
    if (ImGui::CollapsingHeader("Mouse and keys")) ImGui::TextUnformatted(kHelp);
    ImGui::PopItemWidth();
  }
  ImGui::End();
}

void showFailure(const std::string& cause) {
  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - kMargin, kMargin}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({kPanelWidth, 0});
  if (ImGui::Begin("Cannot draw", nullptr, ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing))
    ImGui::TextWrapped("%s", cause.c_str());
  ImGui::End();
}

void showMaps(State& state, MTL::Texture* maps) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({display.x - kMargin, display.y - kMargin}, ImGuiCond_Appearing, {1, 1});
  ImGui::SetNextWindowSize({display.x * 0.4F, display.y * 0.5F}, ImGuiCond_Appearing);
  if (ImGui::Begin("Shadow maps", &state.showMaps, ImGuiWindowFlags_NoScrollbar) && maps) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float scale = std::max(0.F, std::min(room.x / maps->width(), room.y / maps->height()));
    ImGui::Image(maps, {scale * maps->width(), scale * maps->height()});
  }
  ImGui::End();
}

}  // namespace gnomon::viewer
