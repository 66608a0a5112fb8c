// Times MSL shaders against the same shaders in GLSL, through one runtime on one device, and checks that their results
// agree. Prints a line of JSON for each. GNOMON_DEVICE chooses the device.
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <random>

#include "msl_device/program.h"

// Defines `name` as the bytes of a file in the source or build folder.
#define EMBED(name, file)                                                                        \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" file "\"\n" #name "End:\n.popsection"); \
  extern "C" const char name##Begin[], name##End[];                                              \
  const std::string_view name(name##Begin, name##End)

EMBED(kMsl, "shaders.metal");
EMBED(kBlur, "blur.comp.spv");
EMBED(kMatmul, "matmul.comp.spv");
EMBED(kParticles, "particles.comp.spv");
EMBED(kRaster, "raster.comp.spv");
EMBED(kShadeKernel, "shade.comp.spv");
EMBED(kShadeFragment, "shade.frag.spv");
EMBED(kShadeVertex, "shade.vert.spv");

namespace {

using namespace gnomon::testing;
using gnomon::metallib::Binding;
using gnomon::metallib::Stage;

Program glslProgram() {
  const auto uniform = [](uint32_t size) { return Binding{.kind = Binding::Kind::UniformBuffer, .size = size}; };
  const Binding input{.kind = Binding::Kind::StorageBuffer, .isPointer = true};
  const Binding output{.kind = Binding::Kind::StorageBuffer, .written = true, .isPointer = true};
  const Binding texture{.kind = Binding::Kind::SampledTexture};
  const Binding depth{.kind = Binding::Kind::SampledTexture, .isDepth = true};
  const Binding picture{.kind = Binding::Kind::StorageTexture, .written = true};
  const Binding sampler{.kind = Binding::Kind::Sampler};
  const Binding lighting = uniform(336);

  auto vertex = wrapSpirv("shadeVertex", Stage::Vertex, kShadeVertex, {});
  auto fragment =
      wrapSpirv("shadeFragment", Stage::Fragment, kShadeFragment, {lighting, texture, depth, sampler, sampler});
  vertex.outputs = fragment.inputs = {{.name = "uv", .type = {.components = 2}}};
  fragment.outputs = {{.name = "colour", .type = {.components = 4}}};
  return Program(gnomon::metallib::Library{
      {vertex, fragment,
       wrapSpirv("shadeKernel", Stage::Kernel, kShadeKernel, {lighting, texture, depth, sampler, sampler, picture}),
       wrapSpirv("blur", Stage::Kernel, kBlur, {texture, picture}),
       wrapSpirv("matmul", Stage::Kernel, kMatmul, {uniform(4), input, input, output}),
       wrapSpirv("particles", Stage::Kernel, kParticles, {input, input, output}),
       wrapSpirv("raster", Stage::Kernel, kRaster, {uniform(4), input, output})}});
}

void blit(const std::function<void(MTL::BlitCommandEncoder&)>& encode) {
  submit([&](MTL::CommandBuffer& commands) {
    MTL::BlitCommandEncoder* encoder = commands.blitCommandEncoder();
    encode(*encoder);
    encoder->endEncoding();
  });
}

Buffer copyOf(const Buffer& source, MTL::ResourceOptions options) {
  const size_t bytes = source.get()->length();
  Buffer copy(bytes, options);
  blit([&](auto& encoder) { encoder.copyFromBuffer(source.get(), 0, copy.get(), 0, bytes); });
  return copy;
}

// From 0 to 1.
Buffer randomFloats(size_t count) {
  static std::minstd_rand random(1);
  Buffer buffer(count * sizeof(float));
  for (float& value : buffer.as<float>()) value = static_cast<float>(random()) * 0x1p-31F;
  return buffer;
}

// Of four-byte texels, in the device's own memory.
Texture randomTexture(MTL::PixelFormat format, size_t side) {
  Texture texture = makeTexture(MTL::TextureType2D, format, {side, side, 1}, MTL::TextureUsageShaderRead);
  const Buffer texels = randomFloats(side * side);
  blit([&](MTL::BlitCommandEncoder& encoder) {
    encoder.copyFromBuffer(texels.get(), 0, side * 4, 0, {side, side, 1}, texture.get(), 0, 0, {0, 0, 0});
  });
  return texture;
}

NS::SharedPtr<MTL::SamplerState> linearSampler(MTL::CompareFunction compare) {
  const auto state = NS::TransferPtr(MTL::SamplerDescriptor::alloc()->init());
  state->setMinFilter(MTL::SamplerMinMagFilterLinear);
  state->setMagFilter(MTL::SamplerMinMagFilterLinear);
  state->setSAddressMode(MTL::SamplerAddressModeRepeat);
  state->setTAddressMode(MTL::SamplerAddressModeRepeat);
  state->setCompareFunction(compare);
  return NS::TransferPtr(device().newSamplerState(state.get()));
}

// The result is in `picture`, or else in the last buffer, as floats. With no threads, it is a draw.
struct Workload {
  const char* title;
  const char* function;
  Arguments arguments;
  MTL::Size threads{0, 0, 0};
  MTL::Size group{16, 16, 1};
  Texture picture{};

  // Returns the seconds that one run takes on the device.
  std::function<double()> prepare(const Program& program) const {
    if (threads.width > 0)
      return [this, kernel = program.kernel(function)] { return kernel.run(arguments, threads, group); };
    return [this, painter = program.painter("shadeVertex", function, picture)] { return painter.draw(arguments); };
  }

  // Sums the result and clears it, so that a shader cannot pass on what the other wrote.
  double takeSum() const {
    double sum = 0;
    if (!picture) {
      MTL::Buffer* result = arguments.buffers.back().get();
      const Buffer readable = copyOf(arguments.buffers.back(), MTL::ResourceStorageModeShared);
      for (const float value : readable.as<float>()) sum += value;
      blit([&](auto& encoder) { encoder.fillBuffer(result, NS::Range(0, result->length()), 0); });
      return sum;
    }
    const MTL::Region whole(0, 0, picture->width(), picture->height());
    std::vector<uint8_t> bytes(picture->width() * picture->height() * 4);
    picture->getBytes(bytes.data(), picture->width() * 4, whole, 0);
    for (uint8_t& value : bytes) sum += std::exchange(value, 0);
    picture->replaceRegion(whole, 0, bytes.data(), picture->width() * 4);
    return sum;
  }
};

// `scale` is the work along each of two axes.
std::vector<Workload> workloads(size_t scale) {
  const size_t side = 256 * scale;
  const size_t items = side * side;
  const Texture picture = makeTexture(MTL::TextureType2D, MTL::PixelFormatRGBA8Unorm, {side, side, 1},
                                      MTL::TextureUsageShaderWrite | MTL::TextureUsageRenderTarget);
  const Texture albedo = randomTexture(MTL::PixelFormatRGBA8Unorm, side);
  const Buffer lighting = randomFloats(84);
  lighting.as<uint32_t>()[80] = 8;
  const Arguments shading{{lighting},
                          {albedo, randomTexture(MTL::PixelFormatDepth32Float, 1024), picture},
                          {linearSampler(MTL::CompareFunctionNever), linearSampler(MTL::CompareFunctionLess)}};
  Arguments drawing = shading;
  drawing.textures.pop_back();
  const auto word = [](size_t value) { return Buffer(std::vector{static_cast<uint32_t>(value)}); };
  return {
      {"Shading, kernel", "shadeKernel", shading, {side, side, 1}, {16, 16, 1}, picture},
      {.title = "Shading, fragment", .function = "shadeFragment", .arguments = drawing, .picture = picture},
      {"Blur", "blur", {{}, {albedo, picture}}, {side, side, 1}, {16, 16, 1}, picture},
      {"Matrix product",
       "matmul",
       {{word(side / 2), randomFloats(items / 4), randomFloats(items / 4), Buffer(items)}},
       {side / 2, side / 2, 1}},
      {"Skinning",
       "particles",
       {{randomFloats(items * 4), randomFloats(256 * 16), Buffer(items * 16)}},
       {items / 2, 1, 1},
       {256, 1, 1}},
      {"Rasteriser",
       "raster",
       {{word(side), randomFloats(items * 4), Buffer(items * 4)}},
       {items / 2, 1, 1},
       {256, 1, 1}},
  };
}

// The two take turns, and each keeps its best time. On a CPU device that is processor time, which other work disturbs
// less.
void compare(const Workload& work, const Program& msl, const Program& glsl, bool isCpu) {
  constexpr int kRounds = 30;
  const std::array runs = {work.prepare(msl), work.prepare(glsl)};
  std::array<double, 2> sums{};
  for (size_t i = 0; i < 2; ++i) {
    work.takeSum();
    runs[i]();
    sums[i] = work.takeSum();
  }
  if (!(std::abs(sums[0] - sums[1]) < 1e-4 * sums[1])) {
    throw std::runtime_error(
        fmt::format("{}: the results sum to {} in MSL and {} in GLSL", work.title, sums[0], sums[1]));
  }
  std::array<double, 2> best = {INFINITY, INFINITY};
  for (size_t i = 0; i < 2 * kRounds; ++i) {
    const std::clock_t start = std::clock();
    const double seconds = runs[i % 2]();
    best[i % 2] = std::min(best[i % 2], isCpu ? static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC : seconds);
  }
  fmt::print("{{\"shader\": \"{}\", \"msl_ms\": {:.4f}, \"glsl_ms\": {:.4f}, \"ratio\": {:.3f}}}\n", work.title,
             1000 * best[0], 1000 * best[1], best[0] / best[1]);
}

}  // namespace

int main() try {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const bool isCpu = device().lowPower() && device().headless();
  const Program msl{std::string(kMsl)};
  const Program glsl = glslProgram();
  for (Workload& work : workloads(isCpu ? 2 : 12)) {
    // A GPU reads shared buffers across the bus, which would hide any difference.
    for (Buffer& buffer : work.arguments.buffers) buffer = copyOf(buffer, MTL::ResourceStorageModePrivate);
    compare(work, msl, glsl, isCpu);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "shader-bench: {}\n", error.what());
  return 1;
}
