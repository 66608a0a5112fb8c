// gnomon view: a scene in a window.
#include <fmt/format.h>
#include <imgui.h>

#include <MetalKit/MTKView.hpp>

#include "cli/command_line.h"
#include "cli/shot.h"
#include "cli/viewer/input.h"
#include "cli/viewer/overlay.h"
#include "cli/viewer/painter.h"
#include "cli/viewer/panel.h"
#include "gnomon/error.h"

namespace gnomon::viewer {
namespace {

// After this many seconds with no change, the picture is drawn once with all its samples.
constexpr double kRest = 0.3;
constexpr int kFramesToBlend = 32;  // With temporal anti-aliasing instead.
constexpr int kFramesToSettle = 3;  // ImGui lays a window out over several frames.

class Viewer : NS::ApplicationDelegate, MTK::ViewDelegate {
 public:
  Viewer(const cli::Options& options, cli::Shot& shot, Renderer& renderer)
      : options_(options),
        renderer_(renderer),
        deviceName_(renderer.deviceName()),
        overlay_(renderer.device()),
        state_{.scene = shot.scene, .navigation = Navigation(shot.camera), .settings = options.settings},
        start_(options.camera.target ? shot.camera : aimedAtDepthOf(shot.camera, subjectBounds(shot.scene))) {
    resetCamera();
    Playback& playback = state_.playback;
    playback = {.clips = clips(shot.scene), .clip = shot.clip(), .time = options.motion.time};
    playback.playing = !playback.clips.empty() && options.motion.time == 0;
    state_.changed = {};
  }

  void run() {
    const CGRect frame = CGRectMake(0, 0, state_.settings.width, state_.settings.height);
    const auto view = NS::TransferPtr(MTK::View::alloc()->init(frame, renderer_.device()));
    view->setClearColor({0.5, 0.5, 0.5, 1});
    view->setEnableSetNeedsDisplay(true);
    view->setDelegate(this);
    const auto window = NS::TransferPtr(NS::Window::alloc()->init(
        frame, NS::WindowStyleMaskTitled | NS::WindowStyleMaskClosable | NS::WindowStyleMaskResizable,
        NS::BackingStoreBuffered, false));
    const std::string title = options_.inputs.empty() ? "Gnomon" : options_.inputs[0].filename().string() + " - Gnomon";
    window->setTitle(NS::String::string(title.c_str(), NS::UTF8StringEncoding));
    window->setContentView(view.get());
    window->makeKeyAndOrderFront(nullptr);

    NS::Application* application = NS::Application::sharedApplication();
    const SEL quit = NS::MenuItem::registerActionCallback(
        "quit", [](void*, SEL, const NS::Object* sender) { NS::Application::sharedApplication()->terminate(sender); });
    application->setMainMenu(NS::Menu::alloc()->init()->autorelease());
    application->mainMenu()->addItem(MTLSTR("Quit"), quit, MTLSTR("q"));
    application->setDelegate(this);
    application->run();
  }

 private:
  bool applicationShouldTerminateAfterLastWindowClosed(NS::Application*) override { return true; }

  void applicationWillTerminate(NS::Notification*) override {
    if (painter_.busy()) takePicture();
  }

  void drawableSizeWillChange(MTK::View*, CGSize size) override {
    const uint32_t width = std::max(1.0, size.width), height = std::max(1.0, size.height);
    state_.changed.picture |= width != state_.settings.width || height != state_.settings.height;
    state_.settings.width = width;
    state_.settings.height = height;
  }

  void drawInMTKView(MTK::View* view) override {
    ImGuiIO& io = ImGui::GetIO();
    const double now = CACurrentMediaTime(), elapsed = now - std::exchange(lastFrame_, now);
    // Time spent idle moves nothing.
    io.DeltaTime = busy_ ? std::max(elapsed, 1e-6) : 1.0 / 60;
    io.DisplaySize = ImVec2(state_.settings.width, state_.settings.height);
    if (input_.pending()) framesToSettle_ = kFramesToSettle;
    input_.feed();
    ImGui::NewFrame();
    if (!io.WantCaptureMouse) followMouse();
    if (!io.WantTextInput && !io.KeyCtrl) followKeys();
    if (painter_.finished()) takePicture();
    if (state_.showPanel) showPanel(state_, deviceName_, picture_.stats);
    if (state_.showMaps) showMaps(state_, maps_.get());
    if (!failure_.empty()) showFailure(failure_);
    if (picture_.texture) play(io.DeltaTime);
    if (!painter_.busy()) orderPicture(view);
    if (!picture_.texture) takePicture();
    ImGui::GetBackgroundDrawList()->AddImage(picture_.texture.get(), {0, 0}, io.DisplaySize);
    overlay_.present(view->currentRenderPassDescriptor(), view->currentDrawable());

    framesToSettle_ = std::max(framesToSettle_ - 1, 0);
    // A busy painter asks for the next frame itself.
    const bool wantsPicture = !painter_.busy() && (refinements_ > 0 || state_.playback.playing);
    view->setNeedsDisplay(input_.pending() || framesToSettle_ > 0 || wantsPicture);
    busy_ = view->needsDisplay() || painter_.busy();
  }

  void resetCamera() {
    state_.navigation = Navigation(start_);
    ridesFileCamera_ = !state_.scene.cameras.empty() && !options_.camera.eye && !options_.camera.target;
    state_.changed.picture = true;
    state_.changed.pose |= ridesFileCamera_ && state_.scene.animation;
  }

  // The user takes the camera over. Clipping planes that were not asked for suit only the place where it stood.
  Navigation& steer() {
    Camera camera = state_.navigation.camera();
    camera.nearPlane = options_.camera.nearPlane.value_or(Camera().nearPlane);
    camera.farPlane = options_.camera.farPlane.value_or(Camera().farPlane);
    ridesFileCamera_ = false;
    state_.changed.picture = true;
    return state_.navigation = Navigation(camera);
  }

  void followMouse() {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.MouseWheel != 0) steer().zoom(io.MouseWheel);
    const simd::double2 drag = simd::double2{io.MouseDelta.x, io.MouseDelta.y} / double(io.DisplaySize.y);
    if (drag.x == 0 && drag.y == 0) return;
    const bool left = io.MouseDown[ImGuiMouseButton_Left];
    if (left && io.KeyCtrl) {
      if (state_.sun()) state_.aimSun(draggedSun(state_.sun()->direction, drag));
    } else if ((left && io.KeyShift) || io.MouseDown[ImGuiMouseButton_Middle]) {
      steer().pan(drag);
    } else if (left) {
      steer().orbit(drag);
    } else if (io.MouseDown[ImGuiMouseButton_Right]) {
      steer().look(drag);
    }
  }

  void followKeys() {
    const ImGuiIO& io = ImGui::GetIO();
    const auto axis = [&](Key more, Key less) { return double(io.KeysDown[more] - io.KeysDown[less]); };
    const simd::double3 way{axis(kKeyD, kKeyA), axis(kKeyE, kKeyQ), axis(kKeyW, kKeyS)};
    if (simd::length(way) > 0) steer().fly(way * std::min<double>(io.DeltaTime, 0.25) * (io.KeyShift ? 2 : 0.5));

    const auto pressed = [](Key key) { return ImGui::IsKeyPressed(key, false); };
    if (pressed(kKeyH)) state_.showPanel = !state_.showPanel;
    if (pressed(kKeySpace)) state_.playback.playing = !state_.playback.playing && !state_.playback.clips.empty();
    if (pressed(kKeyR)) resetCamera();
    if (pressed(kKeyP)) printView();
    if (pressed(kKeyF)) {
      Navigation& navigation = steer();
      navigation = Navigation(framingCamera(state_.scene, {.aspect = io.DisplaySize.x / io.DisplaySize.y}));
    }
  }

  void printView() {
    const Camera& camera = state_.navigation.camera();
    std::string line = fmt::format("--size {}x{} --eye {:.12g} --target {:.12g}", state_.settings.width,
                                   state_.settings.height, fmt::join(camera.eye, ","), fmt::join(camera.target, ","));
    line += camera.orthographicHeight > 0 ? fmt::format(" --ortho {:.9g}", camera.orthographicHeight)
                                          : fmt::format(" --fov {:.9g}", camera.verticalFov / kDegree);
    // --eye would turn the ground off.
    if (options_.ground.value_or(!options_.camera.eye)) line += " --ground";
    if (state_.sunMoved) line += fmt::format(" --sun {:.9g}", fmt::join(state_.sun()->direction, ","));
    if (!state_.playback.clips.empty())
      line += fmt::format(" --clip {} --time {:.9g}", state_.playback.clip, state_.playback.time);
    fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  void play(double seconds) {
    Playback& playback = state_.playback;
    if (!playback.playing) return;
    const double duration = playback.clips[playback.clip].duration;
    playback.time = duration > 0 ? std::fmod(playback.time + playback.speed * seconds, duration) : 0;
    state_.changed.pose = true;
  }

  void applyPose() {
    pose(state_.scene, state_.playback.time, state_.playback.clip);
    if (!ridesFileCamera_) return;
    const Camera& moved = state_.scene.cameras[options_.camera.index.value_or(0)];
    Camera camera = start_;
    const simd::double3 ahead = simd::normalize(toSimd(moved.target) - toSimd(moved.eye));
    camera.eye = moved.eye;
    camera.target = toVector(toSimd(moved.eye) + ahead * simd::distance(toSimd(start_.eye), toSimd(start_.target)));
    camera.up = moved.up;
    state_.navigation = Navigation(camera);
  }

  bool atRest() const { return lastFrame_ > lastChange_ + kRest && !ImGui::IsAnyMouseDown() && !input_.pending(); }

  // Draws quickly while things change, then well, then not at all.
  void orderPicture(MTK::View* view) {
    if (state_.changed.pose) {
      applyPose();
      renderer_.updateScene(state_.scene);
    } else if (state_.changed.lights) {
      renderer_.setLights(state_.scene.lights);
    }
    RenderSettings settings = state_.settings;
    if (std::exchange(state_.changed, {}).any() || state_.showTimes || !picture_.texture) {
      refinements_ = settings.temporalAa ? kFramesToBlend : settings.samples > 1;
      settings.samples = 1;
      lastChange_ = lastFrame_;
    } else if (refinements_ > 0 && (settings.temporalAa || atRest())) {
      --refinements_;
    } else {
      return;
    }
    painter_.start({state_.navigation.camera(), settings, state_.showTimes, state_.showMaps, overlay_.lastCommands()},
                   [view] { view->setNeedsDisplay(true); });
  }

  // Settings that the renderer refuses leave the last picture in place, so that the user can change them back.
  void takePicture() try {
    picture_ = painter_.take();
    maps_ = picture_.maps.pixels.empty() ? nullptr : overlay_.upload(picture_.maps);
    failure_.clear();
  } catch (const Error& error) {
    if (!picture_.texture) throw;
    if (std::exchange(failure_, error.what()) != error.what()) cli::report(failure_);
    refinements_ = 0;
    framesToSettle_ = kFramesToSettle;
  }

  const cli::Options& options_;
  Renderer& renderer_;
  std::string deviceName_;
  Overlay overlay_;
  Input input_;
  State state_;
  Camera start_;
  bool ridesFileCamera_ = false;

  Painter painter_{renderer_};
  Picture picture_;
  std::string failure_;
  NS::SharedPtr<MTL::Texture> maps_;
  double lastFrame_ = 0;
  double lastChange_ = 0;
  int refinements_ = 0;
  int framesToSettle_ = kFramesToSettle;
  bool busy_ = false;
};

void view(const cli::Options& options) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  Renderer renderer = cli::startRenderer(options);
  cli::Shot shot(options, options.inputs.empty() ? std::filesystem::path() : options.inputs[0]);
  shot.upload(renderer);
  Viewer(options, shot, renderer).run();
}

}  // namespace
}  // namespace gnomon::viewer

int main(int argc, char** argv) { return gnomon::cli::run(argc, argv, gnomon::viewer::view); }
