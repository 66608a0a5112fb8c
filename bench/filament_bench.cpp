// The peer of `gnomon bench`: Filament draws a glTF file under a sun with four 2048 x 2048 cascades.
// It takes the same view options and prints the same kind of JSON. With --frames 0 it only writes the picture.
#include <backend/PixelBufferDescriptor.h>
#include <filament/Camera.h>
#include <filament/Engine.h>
#include <filament/IndirectLight.h>
#include <filament/LightManager.h>
#include <filament/RenderableManager.h>
#include <filament/Renderer.h>
#include <filament/Scene.h>
#include <filament/SwapChain.h>
#include <filament/View.h>
#include <filament/Viewport.h>
#include <fmt/core.h>
#include <getopt.h>
#include <gltfio/AssetLoader.h>
#include <gltfio/ResourceLoader.h>
#include <stb/stb_image_write.h>
#include <utils/EntityManager.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>
#include <vector>

namespace {

using filament::math::float3;
using Clock = std::chrono::steady_clock;

constexpr float kNear = 0.1F;
constexpr float kFar = 50;  // Just beyond both scenes, which gives the cascades their best resolution.
constexpr uint8_t kCascades = 4;

struct Arguments {
  std::string scene;
  std::map<std::string, std::string> options{{"backend", "vulkan"}, {"size", "1920x1080"}, {"eye", "0,0,1"},
                                             {"target", "0,0,0"},   {"fov", "60"},         {"sun", "0,-1,0"},
                                             {"frames", "0"},       {"output", ""}};

  float3 vector(const std::string& name) const {
    float3 value;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count of fields is checked.
    if (std::sscanf(options.at(name).c_str(), "%f,%f,%f", &value.x, &value.y, &value.z) != 3) {
      throw std::runtime_error("--" + name + " is not X,Y,Z");
    }
    return value;
  }
};

Arguments parse(int argc, char** argv) {
  Arguments arguments;
  std::vector<option> table;
  table.reserve(arguments.options.size() + 1);
  for (const auto& entry : arguments.options) table.push_back({entry.first.c_str(), required_argument, nullptr, 0});
  table.push_back({});
  int which = 0;
  int outcome = 0;
  while ((outcome = getopt_long(argc, argv, "", table.data(), &which)) == 0) {
    arguments.options[table[which].name] = optarg;
  }
  if (outcome != -1 || optind + 1 != argc) {
    throw std::runtime_error(
        "usage: filament-bench SCENE [--backend vulkan|opengl] [--size WxH] [--eye X,Y,Z] [--target X,Y,Z] "
        "[--fov DEGREES] [--sun X,Y,Z] [--frames N] [--output OUT.png]");
  }
  arguments.scene = argv[optind];
  return arguments;
}

// Nothing is torn down: the process ends without it, so that the peer's time has none of that in it.
class Peer {
 public:
  explicit Peer(const Arguments& arguments) {
    using filament::Engine;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count of fields is checked.
    if (std::sscanf(arguments.options.at("size").c_str(), "%ux%u", &width_, &height_) != 2) {
      throw std::runtime_error("--size is not WxH");
    }
    pixels_.resize(size_t{width_} * height_ * 4);
    const bool openGl = arguments.options.at("backend") == "opengl";
    engine_ = Engine::create(openGl ? Engine::Backend::OPENGL : Engine::Backend::VULKAN);
    if (!engine_) throw std::runtime_error("Filament found no device");
    swapChain_ = engine_->createSwapChain(width_, height_, filament::SwapChain::CONFIG_READABLE);
    renderer_ = engine_->createRenderer();
    renderer_->setClearOptions({.clearColor = {0.4F, 0.6F, 0.9F, 1}, .clear = true});
    scene_ = engine_->createScene();
    makeView(arguments);
    load(arguments.scene);
    light(arguments.vector("sun"));
  }

  // Queues `count` frames, and returns when the last one is complete: that is, when one of its pixels has arrived.
  double millisecondsPerFrame(int count) {
    const auto start = Clock::now();
    for (int frame = 1; frame < count; ++frame) {
      renderer_->beginFrame(swapChain_);
      renderer_->render(view_);
      renderer_->endFrame();
    }
    drawAndRead(1, 1);
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count() / count;
  }

  void save(const std::string& path) {
    drawAndRead(width_, height_);
    for (size_t alpha = 3; alpha < pixels_.size(); alpha += 4) pixels_[alpha] = 255;
    if (!stbi_write_png(path.c_str(), int(width_), int(height_), 4, pixels_.data(), 0)) {
      throw std::runtime_error("cannot write " + path);
    }
  }

 private:
  void makeView(const Arguments& arguments) {
    filament::Camera* camera = engine_->createCamera(utils::EntityManager::get().create());
    camera->setProjection(std::stod(arguments.options.at("fov")), double(width_) / height_, kNear, kFar);
    camera->lookAt(arguments.vector("eye"), arguments.vector("target"), {0, 1, 0});
    view_ = engine_->createView();
    view_->setViewport({0, 0, width_, height_});
    view_->setCamera(camera);
    view_->setScene(scene_);
    view_->setAntiAliasing(filament::View::AntiAliasing::NONE);
    view_->setDithering(filament::View::Dithering::NONE);
  }

  // Takes the file's meshes and leaves its lights.
  void load(const std::string& path) {
    std::vector<uint8_t> bytes(std::filesystem::file_size(path));
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::streamsize(bytes.size()));
    auto* loader = gltfio::AssetLoader::create({engine_, gltfio::createMaterialGenerator(engine_)});
    gltfio::FilamentAsset* asset = std::filesystem::path(path).extension() == ".glb"
                                       ? loader->createAssetFromBinary(bytes.data(), bytes.size())
                                       : loader->createAssetFromJson(bytes.data(), bytes.size());
    gltfio::ResourceLoader resources({engine_, path.c_str(), true, false});
    if (!asset || !resources.loadResources(asset)) throw std::runtime_error("Filament cannot load " + path);
    filament::RenderableManager& renderables = engine_->getRenderableManager();
    for (size_t i = 0; i < asset->getEntityCount(); ++i) {
      const utils::Entity entity = asset->getEntities()[i];
      if (const auto renderable = renderables.getInstance(entity)) {
        renderables.setCastShadows(renderable, true);
        renderables.setReceiveShadows(renderable, true);
        scene_->addEntity(entity);
      }
    }
    asset->releaseSourceData();
    engine_->flushAndWait();
  }

  void light(const float3& direction) {
    using filament::LightManager;
    LightManager::ShadowOptions shadows{.mapSize = 2048, .shadowCascades = kCascades};
    LightManager::ShadowCascades::computePracticalSplits(shadows.cascadeSplitPositions, kCascades, kNear, kFar, 0.5F);
    const utils::Entity sun = utils::EntityManager::get().create();
    LightManager::Builder(LightManager::Type::DIRECTIONAL)
        .direction(normalize(direction))
        .intensity(110000)
        .castShadows(true)
        .shadowOptions(shadows)
        .build(*engine_, sun);
    scene_->addEntity(sun);
    const float3 evenSky(1);
    scene_->setIndirectLight(
        filament::IndirectLight::Builder().irradiance(1, &evenSky).intensity(8000).build(*engine_));
  }

  void drawAndRead(uint32_t width, uint32_t height) {
    namespace backend = filament::backend;
    std::atomic<bool> arrived = false;
    const auto notify = [](void*, size_t, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    renderer_->beginFrame(swapChain_);
    renderer_->render(view_);
    renderer_->readPixels(0, 0, width, height,
                          {pixels_.data(), size_t{width} * height * 4, backend::PixelDataFormat::RGBA,
                           backend::PixelDataType::UBYTE, notify, &arrived});
    renderer_->endFrame();
    const auto deadline = Clock::now() + std::chrono::minutes(5);
    for (engine_->flushAndWait(); !arrived; engine_->flushAndWait()) {
      if (Clock::now() > deadline) throw std::runtime_error("Filament's frame never arrived");
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  uint32_t width_ = 0;
  uint32_t height_ = 0;
  std::vector<uint8_t> pixels_;  // Always whole, since Filament writes past the end of a one-pixel buffer.
  filament::Engine* engine_ = nullptr;
  filament::SwapChain* swapChain_ = nullptr;
  filament::Renderer* renderer_ = nullptr;
  filament::Scene* scene_ = nullptr;
  filament::View* view_ = nullptr;
};

// The peer gets the better of two figures: frames timed one by one, as ours are, and frames queued back to back.
void time(Peer& peer, int frames) {
  peer.millisecondsPerFrame(2);
  std::vector<double> times(frames);
  for (double& time : times) time = peer.millisecondsPerFrame(1);
  std::sort(times.begin(), times.end());
  const double oneByOne = times[(times.size() - 1) / 2];
  const double queued = peer.millisecondsPerFrame(frames);
  fmt::print(R"({{"frame_ms":{:.3f},"one_by_one_ms":{:.3f},"queued_ms":{:.3f}}})"
             "\n",
             std::min(oneByOne, queued), oneByOne, queued);
}

}  // namespace

int main(int argc, char** argv) try {
  const Arguments arguments = parse(argc, argv);
  Peer peer(arguments);
  if (const int frames = std::stoi(arguments.options.at("frames")); frames > 0) time(peer, frames);
  if (const std::string& output = arguments.options.at("output"); !output.empty()) peer.save(output);
  std::fflush(stdout);
  std::_Exit(0);
} catch (const std::exception& error) {
  fmt::print(stderr, "filament-bench: {}\n", error.what());
  std::_Exit(1);
}
