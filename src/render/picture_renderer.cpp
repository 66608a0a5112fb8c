#include "render/picture_renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gnomon/error.h"
#include "render/shaders/shared_maths.h"

namespace gnomon::render {
namespace {

constexpr uint32_t kLongestSide = 16384;
constexpr uint32_t kMostSamples = 1024;
constexpr float kMostExposureStops = 40;
// Temporal blending remembers about this many frames.
constexpr uint32_t kTemporalFrames = 10;
constexpr uint32_t kTemporalJitters = 8;

void check(const RenderSettings& settings) {
  if (std::min(settings.width, settings.height) == 0 || std::max(settings.width, settings.height) > kLongestSide) {
    throw Error(fmt::format("the picture is {}x{}, and each side must be from 1 to {}", settings.width, settings.height,
                            kLongestSide));
  }
  if (settings.samples == 0 || settings.samples > kMostSamples) {
    throw Error(fmt::format("the sample count is {}, and must be from 1 to {}", settings.samples, kMostSamples));
  }
  if (!(std::abs(settings.exposure) <= kMostExposureStops)) {
    throw Error(fmt::format("the exposure is {}, and must be within {} stops", settings.exposure, kMostExposureStops));
  }
  render::check(settings.shadows);
}

// Hammersley points, centred in the pixel.
simd_double2 jitterOf(uint32_t index, uint32_t count) {
  const auto mirrored = [](uint32_t value) { return std::ldexp(__builtin_bitreverse32(value), -32); };
  double mean = 0;
  for (uint32_t i = 0; i < count; ++i) mean += mirrored(i) / count;
  return {(index + 0.5) / count - 0.5, mirrored(index) - mean};
}

gpu::Resolve reprojection(const Lens& previous, const Lens& now) {
  const gpu::View view = previous.view();
  const simd_float3 moved = simd_float(now.eye - previous.eye);
  const simd_float2 centre = simd_float(previous.size) / 2;
  gpu::Resolve resolve{
      {view.rows[0] + centre.x * view.rows[3], view.rows[1] + centre.y * view.rows[3], view.rows[3]}, {}, 1};
  for (simd_float4& row : resolve.toPrevious) row.w += simd::dot(row.xyz, moved);
  return resolve;
}

MTL::Size sizeOf(simd_uint2 size) { return {size.x, size.y, 1}; }

FloatImage blankImage(const RenderSettings& settings, uint32_t channels) {
  return {settings.width, settings.height, channels,
          std::vector<float>(size_t{settings.width} * settings.height * channels)};
}

}  // namespace

PictureRenderer::PictureRenderer(const Gpu& gpu, Pipelines& pipelines)
    : gpu_(gpu), pipelines_(pipelines), targets_(gpu), samples_(gpu, pipelines, targets_) {}

void PictureRenderer::forEachTile(const World& world, const Camera& camera, const RenderSettings& settings,
                                  const std::function<void(const Tile&, Sample)>& visit) {
  const Geometry& geometry = world.scene->geometry;
  const simd_uint2 size = {settings.width, settings.height};
  const Lens lens(camera, size, geometry.bounds());
  const simd_uint2 tileSize = Targets::tileFor(size);
  targets_.resize(tileSize);
  stats = {};
  if (!settings.shadows.reuseMaps) samples_.forgetShadows();

  simd_float2 depthShown{};
  if (settings.show == Show::Depth) {
    const DepthRange depths = lens.visibleDepths(geometry.subjectBounds());
    depthShown = simd_float(simd_double2{depths.nearest, depths.farthest + 0.05 * (depths.farthest - depths.nearest)});
  }
  for (simd_uint2 corner{}; corner.y < size.y; corner.y += tileSize.y) {
    for (corner.x = 0; corner.x < size.x; corner.x += tileSize.x) {
      visit({corner, simd::min(tileSize, size - corner)}, {.world = world,
                                                           .settings = settings,
                                                           .lens = lens.cropped(simd_double(corner), tileSize),
                                                           .depthShown = depthShown});
    }
  }
}

void PictureRenderer::averageSamples(Sample sample, bool keepsLinear) {
  const uint32_t count = sample.settings.show == Show::Color ? sample.settings.samples : 1;
  sample.averaged = count > 1;
  previous_.reset();
  for (sample.index = 0; sample.index < count; ++sample.index) {
    sample.jitter = jitterOf(sample.index, count);
    if (sample.averaged || keepsLinear) sample.resolve = {.weight = 1.0F / static_cast<float>(sample.index + 1)};
    samples_.draw(sample, stats, profiling);
    targets_.swapHistories();
  }
}

void PictureRenderer::blendWithEarlierFrames(Sample sample) {
  const Show show = sample.settings.show;
  if (previous_ && (simd::any(previous_->lens.size != sample.lens.size) || previous_->show != show)) previous_.reset();
  sample.averaged = true;
  sample.index = previous_ ? previous_->count : 0;
  // A stride of 3 visits every point, and keeps consecutive ones apart.
  if (show == Show::Color) sample.jitter = jitterOf(3 * sample.index % kTemporalJitters, kTemporalJitters);
  sample.resolve = reprojection(previous_ ? previous_->lens : sample.lens, sample.lens);
  sample.resolve->jitter = simd_float(sample.jitter);
  sample.resolve->weight = 1.0F / static_cast<float>(std::min(sample.index + 1, kTemporalFrames));
  samples_.draw(sample, stats, profiling);
  targets_.swapHistories();
  previous_ = {sample.lens, show, sample.index + 1};
}

MTL::Texture* PictureRenderer::draw(const World& world, const Camera& camera, const RenderSettings& requested) {
  check(requested);
  RenderSettings settings = requested;
  const simd_uint2 size = {settings.width, settings.height};
  const bool tiled = simd::any(Targets::tileFor(size) != size);
  // Tiles share one history, so they average samples instead.
  settings.temporalAa &= !tiled;
  std::ranges::rotate(pictures_, pictures_.begin() + 1);
  MTL::Texture* picture = gpu_.provide(pictures_[0], {Targets::kPictureFormat, size.x, size.y, Targets::kShaderUse});
  forEachTile(world, camera, settings, [&](const Tile& tile, Sample sample) {
    sample.picture = tiled ? targets_.encodedTile() : picture;
    if (settings.temporalAa) {
      blendWithEarlierFrames(sample);
    } else {
      averageSamples(sample, false);
    }
    if (!tiled) return;
    Commands commands(gpu_, pipelines_);
    commands.blit()->copyFromTexture(sample.picture, 0, 0, MTL::Origin(0, 0, 0), sizeOf(tile.size), picture, 0, 0,
                                     MTL::Origin(tile.corner.x, tile.corner.y, 0));
    commands.finish();
  });
  return picture;
}

void PictureRenderer::readLinearTile(const Tile& tile, const Sample& sample, LinearPicture& picture) {
  constexpr size_t kPixelBytes = 8;
  const size_t bytes = targets_.paddedPixels() * kPixelBytes;
  const bool color = sample.settings.show == Show::Color;
  const Ref<MTL::Buffer> history = gpu_.newBuffer(bytes, Memory::Host, "a copy of the picture");
  const Ref<MTL::Buffer> receivers = gpu_.newBuffer(color ? 0 : bytes, Memory::Host, "a copy of the depths");
  Commands commands(gpu_, pipelines_);
  commands.blit()->copyFromTexture(targets_.history(), 0, 0, MTL::Origin(0, 0, 0), sizeOf(tile.size), history.get(), 0,
                                   targets_.stride() * kPixelBytes, 0);
  commands.copy(targets_.receivers(), receivers, color ? 0 : bytes);
  commands.finish();

  gpu::Frame frame{};
  sample.lens.describe(frame);
  const auto* halves = contentsOf<_Float16>(history);
  const auto* packed = contentsOf<simd_float2>(receivers);
  for (uint32_t y = 0; y < tile.size.y; ++y) {
    for (uint32_t x = 0; x < tile.size.x; ++x) {
      const size_t from = size_t{y} * targets_.stride() + x;
      const size_t to = size_t{tile.corner.y + y} * picture.color.width + tile.corner.x + x;
      simd_float4 value;
      for (int i = 0; i < 4; ++i) value[i] = static_cast<float>(halves[4 * from + i]);
      if (color) {
        std::memcpy(&picture.color.pixels[4 * to], &value, sizeof value);
        continue;
      }
      const float depth = packed[gpu::blockedIndex(targets_.stride(), {x, y})].y;
      picture.depth.pixels[to] = depth > 0 ? gpu::viewDepthOf(frame.depthToDistance, depth) : INFINITY;
      const simd_float3 normal = depth > 0 ? simd::normalize(value.xyz) : simd_float3{};
      std::memcpy(&picture.normal.pixels[3 * to], &normal, 3 * sizeof(float));
    }
  }
}

LinearPicture PictureRenderer::drawLinear(const World& world, const Camera& camera, const RenderSettings& requested) {
  check(requested);
  LinearPicture picture{blankImage(requested, 4), blankImage(requested, 1), blankImage(requested, 3)};
  RenderSettings settings = requested;
  settings.temporalAa = false;
  for (const Show show : {Show::Normal, Show::Color}) {
    settings.show = show;
    forEachTile(world, camera, settings, [&](const Tile& tile, Sample sample) {
      sample.toneMaps = false;
      sample.picture = targets_.encodedTile();
      averageSamples(sample, true);
      readLinearTile(tile, sample, picture);
    });
  }
  return picture;
}

std::future<Image> PictureRenderer::read(MTL::Texture* picture, uint32_t channels) {
  const size_t width = picture->width();
  const size_t height = picture->height();
  const size_t rowsPerStrip = std::min(height, gpu_.largestBuffer() / (4 * width));
  Commands commands(gpu_, pipelines_);
  std::vector<std::shared_ptr<Readback>> strips;
  for (size_t top = 0; top < height; top += rowsPerStrip) {
    const size_t rows = std::min(rowsPerStrip, height - top);
    strips.push_back(idleReadback(4 * width * rows));
    commands.blit()->copyFromTexture(picture, 0, 0, MTL::Origin(0, top, 0), MTL::Size(width, rows, 1),
                                     strips.back()->buffer.get(), 0, 4 * width, 0);
  }
  return std::async(std::launch::deferred, [=, copying = commands.submit()]() mutable {
    waitFor(copying.get());
    Image image{static_cast<uint32_t>(width), static_cast<uint32_t>(height), channels, {}};
    image.pixels.reserve(width * height * channels);
    for (size_t i = 0; i < strips.size(); ++i) {
      const std::span bytes(contentsOf<uint8_t>(strips[i]->buffer),
                            4 * width * std::min(rowsPerStrip, height - i * rowsPerStrip));
      if (channels == 4) image.pixels.insert(image.pixels.end(), bytes.begin(), bytes.end());
      for (size_t at = 0; channels == 1 && at < bytes.size(); at += 4) image.pixels.push_back(bytes[at]);
      strips[i]->idle = true;
    }
    return image;
  });
}

std::shared_ptr<PictureRenderer::Readback> PictureRenderer::idleReadback(size_t bytes) {
  // A future that was dropped unread never marks its buffer idle.
  std::erase_if(readbacks_, [](const auto& readback) { return readback.use_count() == 1 && !readback->idle; });
  auto found = std::ranges::find_if(readbacks_, [](const auto& readback) { return readback->idle.load(); });
  if (found == readbacks_.end()) found = readbacks_.insert(found, std::make_shared<Readback>());
  gpu_.reserve((*found)->buffer, bytes, Memory::Host, "a copy of the picture");
  (*found)->idle = false;
  return *found;
}

}  // namespace gnomon::render
