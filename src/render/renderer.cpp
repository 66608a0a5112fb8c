#include "gnomon/renderer.h"

#include <algorithm>

#include "gnomon/error.h"
#include "render/picture_renderer.h"

namespace gnomon {
namespace {

using namespace render;

bool castsTheSameShadow(const Light& a, const Light& b) {
  return a.type == b.type && a.position == b.position && a.direction == b.direction && a.outerCone == b.outerCone;
}

// Everything that needs the device.
struct Engine {
  explicit Engine(Ref<MTL::Device> device)
      : gpu(std::move(device)), pipelines(gpu.device()), pictures(gpu, pipelines) {}

  void setScene(const Scene& scene, const std::function<void(int)>& doneWith) {
    check(scene.lights);
    world.scene.reset();
    Commands commands(gpu, pipelines);
    world.scene = std::make_unique<DeviceScene>(gpu, commands, scene, doneWith);
    pictures.forgetShadows();
    pictures.forgetHistory();
    setLights(scene.lights);
  }

  void setLights(const std::vector<Light>& lights) {
    check(lights);
    if (!std::ranges::equal(lights, world.lights, castsTheSameShadow)) pictures.forgetShadows();
    world.lights = lights;
    if (world.scene) world.balance = balanceLights(lights, world.scene->geometry);
  }

  World& staged() {
    if (!world.scene) throw Error("the renderer has no scene: call setScene() first");
    return world;
  }

  Gpu gpu;
  Pipelines pipelines;
  PictureRenderer pictures;
  World world;
};

}  // namespace

class Renderer::Implementation {
 public:
  explicit Implementation(std::function<Ref<MTL::Device>()> open)
      : engine_(std::async(std::launch::async, [open = std::move(open)] {
          const AutoreleaseScope scope;
          return std::make_shared<Engine>(open());
        })) {}

  // Waits for the device, and runs the call inside an autorelease pool.
  template <class Call>
  decltype(auto) with(Call call) const {
    const AutoreleaseScope scope;
    return call(*engine_.get());
  }

 private:
  std::shared_future<std::shared_ptr<Engine>> engine_;
};

Renderer::Renderer(const std::string& device)
    : implementation_(std::make_unique<Implementation>([device] { return findDevice(device); })) {}

Renderer::Renderer(MTL::Device* device) {
  if (device == nullptr) throw Error("the renderer was given no device");
  implementation_ = std::make_unique<Implementation>([retained = NS::RetainPtr(device)] { return retained; });
}

Renderer::~Renderer() = default;
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;

void Renderer::setScene(const Scene& scene) {
  validate(scene);
  implementation_->with([&](Engine& engine) { engine.setScene(scene, [](int) {}); });
}

void Renderer::setSceneReleasingImages(Scene& scene) {
  validate(scene);
  // One texel stays, so that the scene is still valid.
  const auto release = [&](int image) { scene.images[image] = {1, 1, 4, {255, 255, 255, 255}}; };
  implementation_->with([&](Engine& engine) { engine.setScene(scene, release); });
}

void Renderer::updateScene(const Scene& scene) {
  implementation_->with([&](Engine& engine) {
    if (engine.staged().scene->geometry.update(scene)) engine.pictures.forgetShadows();
    engine.setLights(scene.lights);
  });
}

void Renderer::setLights(const std::vector<Light>& lights) {
  implementation_->with([&](Engine& engine) { engine.setLights(lights); });
}

void Renderer::setEnvironment(const FloatImage& radiance) {
  implementation_->with([&](Engine& engine) {
    Commands commands(engine.gpu, engine.pipelines);
    engine.world.surroundings = Surroundings(engine.gpu, commands, radiance);
  });
}

Image Renderer::render(const Camera& camera, const RenderSettings& settings) {
  return renderAsync(camera, settings).get();
}

std::future<Image> Renderer::renderAsync(const Camera& camera, const RenderSettings& settings) {
  MTL::Texture* picture = draw(camera, settings);
  const uint32_t channels = settings.show == Show::Shadow || settings.show == Show::Depth ? 1 : 4;
  return implementation_->with([&](Engine& engine) { return engine.pictures.read(picture, channels); });
}

LinearPicture Renderer::renderLinear(const Camera& camera, const RenderSettings& settings) {
  return implementation_->with(
      [&](Engine& engine) { return engine.pictures.drawLinear(engine.staged(), camera, settings); });
}

MTL::Texture* Renderer::draw(const Camera& camera, const RenderSettings& settings) {
  return implementation_->with([&](Engine& engine) { return engine.pictures.draw(engine.staged(), camera, settings); });
}

Image Renderer::shadowMaps() {
  return implementation_->with([](Engine& engine) { return engine.pictures.shadowMaps(); });
}

void Renderer::setProfiling(bool enabled) {
  implementation_->with([&](Engine& engine) { engine.pictures.profiling = enabled; });
}

const FrameStats& Renderer::stats() const {
  return implementation_->with([](Engine& engine) -> const FrameStats& { return engine.pictures.stats; });
}

MTL::Device* Renderer::device() {
  return implementation_->with([](Engine& engine) { return engine.gpu.device(); });
}

std::string Renderer::deviceName() {
  return implementation_->with([](Engine& engine) { return std::string(engine.gpu.device()->name()->utf8String()); });
}

}  // namespace gnomon
