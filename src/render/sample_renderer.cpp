#include "render/sample_renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "gnomon/error.h"

namespace gnomon::render {
namespace {

constexpr double kMostCoarseness = 4096;
// Averaged samples filter textures too, so each can read a sharper level.
constexpr float kAveragedTextureSharpness = 0.6F;
constexpr float kPointShareOfHeight = 0.004F;
constexpr float kOcclusionShareOfHeight = 0.03F;

bool hasOverlay(const Sample& sample) {
  return sample.settings.show == Show::Color && sample.world.scene->geometry.hasOverlay();
}

std::span<const Light> lightsShown(const Sample& sample) {
  const std::span<const Light> lights = sample.world.lights;
  const Show show = sample.settings.show;
  const size_t most = show == Show::Color ? lights.size() : show == Show::Shadow || show == Show::Cascades ? 1 : 0;
  return lights.first(std::min(most, lights.size()));
}

uint32_t featuresOf(const Sample& sample) {
  static_assert(static_cast<int>(Show::Cascades) == gpu::kShowCascades);
  const RenderSettings& settings = sample.settings;
  const DeviceScene& scene = *sample.world.scene;
  uint32_t features = scene.features() | DeferredShading::features(scene.materials, settings.show) |
                      static_cast<uint32_t>(settings.show) << gpu::kFeatureShowShift;
  if (sample.world.surroundings.texture() != nullptr) features |= gpu::kFeatureEnvironment;
  if (settings.ambientOcclusion.value_or(sample.averaged)) features |= gpu::kFeatureAmbientOcclusion;
  if (settings.temporalAa) features |= gpu::kFeatureTemporal;
  if (sample.resolve) features |= gpu::kFeatureHistory;
  return features;
}

}  // namespace

SampleRenderer::SampleRenderer(const Gpu& gpu, Pipelines& pipelines, Targets& targets)
    : gpu_(gpu),
      pipelines_(pipelines),
      targets_(targets),
      pool_(gpu),
      compute_(gpu),
      deferred_(gpu),
      hardware_(gpu),
      frame_(gpu.newBuffer(sizeof(gpu::Frame), Memory::HostWrites, "the frame's constants")),
      lights_(gpu.newBuffer(sizeof(gpu::Lights), Memory::HostWrites, "the lights")) {}

void SampleRenderer::forgetShadows() {
  pool_.forget();
  coarseness_ = 1;
}

Image SampleRenderer::shadowMaps() {
  Commands commands(gpu_, pipelines_);
  return pool_.picture(commands);
}

RasterPath SampleRenderer::choosePath(const Sample& sample) const {
  const Geometry& geometry = sample.world.scene->geometry;
  const RasterPath wanted = sample.settings.raster;
  if (wanted == RasterPath::Compute && !geometry.hasTriangleIds()) {
    throw Error(
        fmt::format("on this device, the compute path draws at most {} instanced triangles: use the hardware path",
                    geometry.mostTriangleIds()));
  }
  if (wanted != RasterPath::Auto) return wanted;
  return geometry.hasTriangleIds() && pipelines_.supportsComputePath() ? RasterPath::Compute : RasterPath::Hardware;
}

void SampleRenderer::draw(const Sample& sample, FrameStats& stats, bool profile) {
  if (stats.raster == RasterPath::Auto) stats.raster = choosePath(sample);
  for (Outcome outcome = Outcome::Again; outcome != Outcome::Complete;) {
    const std::pair drawnWith(stats.raster, sample.settings.shadows.bias == ShadowBias::BackFaces);
    if (std::exchange(pagesDrawnWith_, drawnWith) != drawnWith) pool_.forget();
    outcome = attempt(sample, stats, profile);
    if (outcome != Outcome::NeedsHardware) continue;
    if (sample.settings.raster == RasterPath::Compute) {
      throw Error(
          "this view has more triangles than the compute path's lists hold on this device: use the hardware path");
    }
    stats.raster = RasterPath::Hardware;
  }
}

void SampleRenderer::bindFrame(Commands& commands, const Sample& sample, const ShadowLayout& layout) {
  const World& world = sample.world;
  gpu::Frame frame{};
  sample.lens.cropped(sample.jitter, sample.lens.size).describe(frame);
  world.surroundings.describe(frame, world.balance.sunStrength);
  frame.depthShown = sample.depthShown;
  frame.stride = targets_.stride();
  frame.instanceCount = static_cast<uint32_t>(world.scene->geometry.instances().size());
  frame.lightCount = static_cast<uint32_t>(layout.lights.size());
  frame.textureSharpness = sample.averaged ? kAveragedTextureSharpness : 1;
  frame.noiseOffset = static_cast<float>(std::fmod(sample.index * std::numbers::phi, 1));
  frame.occlusionRadius = kOcclusionShareOfHeight * static_cast<float>(sample.settings.height);
  frame.pointSize = std::max(kPointShareOfHeight * static_cast<float>(sample.settings.height), 2.0F);
  frame.exposure = std::exp2(sample.settings.exposure);
  frame.transparent = sample.settings.transparentBackground ? 1 : 0;
  frame.toneMaps = sample.toneMaps ? 1 : 0;
  frame.encodes = sample.resolve || hasOverlay(sample) ? 0 : 1;
  frame.capacity = compute_.capacities();
  frame.shadows = layout.tuning;
  *contentsOf<gpu::Frame>(frame_) = frame;

  std::ranges::transform(layout.lights, contentsOf<gpu::LightRecord>(lights_), [&](gpu::LightRecord light) {
    light.radiance *= world.balance.gain;
    return light;
  });
  gpu_.reserve(views_, roundUp(layout.views.size(), 64) * sizeof(gpu::View), Memory::HostWrites, "the views");
  std::ranges::copy(layout.views, contentsOf<gpu::View>(views_));

  world.scene->bind(commands);
  commands.bind(gpu::kSlotFrame, frame_);
  commands.bind(gpu::kSlotLights, lights_);
  commands.bind(gpu::kSlotViews, views_);
  commands.bind(gpu::kSlotReceivers, targets_.receivers());
  commands.bindTexture(gpu::kSlotEnvironment, world.surroundings.texture());
}

void SampleRenderer::drawShadows(const HardwareRaster::Job& job, const Sample& sample, bool compute) {
  Commands& commands = job.commands;
  commands.beginPass("shadow pages");
  if (hasOverlay(sample)) hardware_.requestBlendedPages(job);
  pool_.sumUpDemand(commands);

  const bool comparesInHardware = sample.settings.shadows.filter == ShadowFilter::Hardware;
  if (!compute || comparesInHardware) {
    pool_.readDemand(commands, !compute);
    commands.finish();
  }
  if (compute) {
    compute_.drawShadows(commands, pool_, job.scene.geometry.instances().size(), job.layout.views.size() - 1);
  } else if (!pool_.overflowed()) {
    hardware_.drawShadows(job, pool_);
  }
  if (comparesInHardware) pool_.copyToTexture(commands);
}

void SampleRenderer::drawLight(const HardwareRaster::Job& job, const Sample& sample, bool compute) {
  Commands& commands = job.commands;
  const bool resolves = !compute || sample.resolve || hasOverlay(sample);
  if (compute) {
    commands.beginPass("light");
    commands.bindTexture(gpu::kSlotTarget, resolves ? targets_.color() : sample.picture);
    commands.dispatchItems(Kernel::LightPixels, targets_.blockCount());
    commands.bindTexture(gpu::kSlotTarget, nullptr);
  } else {
    hardware_.drawColor(job);
  }
  if (hasOverlay(sample)) hardware_.drawOverlay(job);
  if (!resolves) return;

  commands.beginPass("resolve");
  commands.bindValue(gpu::kSlotPass, sample.resolve.value_or(gpu::Resolve{.weight = 1}));
  commands.bindTexture(gpu::kSlotSource, targets_.color());
  commands.bindTexture(gpu::kSlotHistory, sample.resolve ? targets_.history() : nullptr);
  commands.bindTexture(gpu::kSlotNextHistory, sample.resolve ? targets_.nextHistory() : nullptr);
  commands.bindTexture(gpu::kSlotTarget, sample.picture);
  commands.dispatchItems(Kernel::ResolvePixels, targets_.blockCount());
}

SampleRenderer::Outcome SampleRenderer::attempt(const Sample& sample, FrameStats& stats, bool profile) {
  const DeviceScene& scene = *sample.world.scene;
  const bool compute = stats.raster == RasterPath::Compute;
  ShadowLayout layout =
      layOutShadows({lightsShown(sample), sample.lens, scene.geometry.bounds(), sample.settings.shadows, coarseness_});
  layout.views[0] = sample.lens.cropped(sample.jitter, sample.lens.size).view();

  Commands commands(gpu_, pipelines_, profile ? &stats.passes : nullptr);
  commands.features = featuresOf(sample) | layout.features | gpu_.features();
  const HardwareRaster::Job job{commands, scene, layout, targets_};
  try {
    if (compute) pipelines_.prepareComputePath(commands.features);
  } catch (const Error&) {
    if (sample.settings.raster != RasterPath::Auto) throw;
    return Outcome::NeedsHardware;
  }
  commands.beginPass("clear");
  const bool wholePages = sample.settings.shadows.reuseMaps || (sample.averaged && !sample.settings.temporalAa);
  if (layout.hasMaps()) pool_.begin(commands, layout, size_t{targets_.size().x} * targets_.size().y, wholePages);
  if (compute) {
    compute_.begin(commands, targets_, pool_);
    deferred_.begin(commands, targets_, scene.materials);
  }
  bindFrame(commands, sample, layout);
  if (layout.hasMaps()) pool_.restoreKeptPages(commands);

  if (compute) {
    compute_.drawPicture(commands, targets_, scene.geometry.instances().size());
    // The device starts while the host encodes the rest.
    commands.submit();
    deferred_.evaluateSurfaces(commands, targets_, scene.materials);
  } else {
    hardware_.drawReceivers(job);
  }
  if (layout.hasMaps()) drawShadows(job, sample, compute);
  drawLight(job, sample, compute);
  if (layout.hasMaps()) pool_.readDemand(commands, false);
  if (compute) compute_.readCounters(commands);
  commands.finish();

  const size_t drawnPages = layout.hasMaps() ? pool_.endPage() - pool_.firstFreshPage() : 0;
  const ComputeRaster::Outcome lists = compute ? compute_.end(drawnPages) : ComputeRaster::Outcome::Complete;
  const bool overflowed = layout.hasMaps() && pool_.overflowed();
  const bool complete = !overflowed && lists == ComputeRaster::Outcome::Complete;
  if (overflowed) makeRoomForPages();
  if (layout.hasMaps()) {
    stats.shadowTexelsDrawn += drawnPages * gpu::kPageTexels;
    stats.shadowMapBytes = (pool_.endPage() - gpu::kReservedPages) * gpu::kPageTexels * sizeof(float);
    pool_.end(complete);
  }
  if (complete) return Outcome::Complete;
  return lists == ComputeRaster::Outcome::TooLarge && !overflowed ? Outcome::NeedsHardware : Outcome::Again;
}

void SampleRenderer::makeRoomForPages() {
  // Dropping the kept pages may be enough.
  if (pool_.keepsPages()) return;
  coarseness_ *= 1.1 * std::sqrt(static_cast<double>(pool_.wantedPages()) / static_cast<double>(pool_.capacity()));
  if (coarseness_ > kMostCoarseness) throw Error("the lights need more shadow maps than this device has room for");
}

}  // namespace gnomon::render
