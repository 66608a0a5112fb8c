#include "metal/harness.h"

#include <unistd.h>

#include <map>
#include <mutex>

namespace gnomon::testing {
namespace {

std::mutex messagesMutex;
std::string messages;

// Keeps the runtime's own messages, and lets everything else through.
ssize_t intercept(void*, const char* bytes, size_t size) {
  const std::string_view line(bytes, size);
  if (!line.starts_with("gnomon: error") && !line.starts_with("gnomon: warning")) {
    return write(STDERR_FILENO, bytes, size);
  }
  const std::lock_guard lock(messagesMutex);
  messages += line;
  return static_cast<ssize_t>(size);
}

[[gnu::constructor]] void prepareProcess() {
  stderr = fopencookie(nullptr, "w", {.write = intercept});
  setvbuf(stderr, nullptr, _IOLBF, 1 << 16);
  setenv("GNOMON_CHECK_WRITES", "1", 0);
}

template <class Class>
Class* made(Class* object, NS::Error* const& error) {
  if (!object) throw std::runtime_error("the object was not made: " + textOf(error));
  return object->autorelease();
}

}  // namespace

const std::string kRectangleShaders = R"(
  struct Rectangle { float4 edges; float4 color; float4 depth; };
  struct Corner { float4 position [[position]]; float4 color; float2 uv; };
  Corner cornerOf(Rectangle r, uint i) {
    float2 uv = float2(i & 1, i >> 1);
    return {float4(mix(r.edges.xy, r.edges.zw, uv), mix(r.depth.x, r.depth.y, uv.x), 1), r.color, uv};
  }
  vertex Corner rectangle(constant Rectangle& r [[buffer(0)]], uint i [[vertex_id]]) { return cornerOf(r, i); }
  fragment float4 paint(Corner in [[stage_in]]) { return in.color; }
)";

void draw(Render* encoder, const Rectangle& rectangle) {
  encoder->setVertexBytes(&rectangle, sizeof rectangle, 0);
  encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, kFirst, 4);
}

NS::String* text(const std::string& value) { return NS::String::string(value.c_str(), NS::UTF8StringEncoding); }

std::string textOf(const NS::Error* error) { return error ? error->localizedDescription()->utf8String() : ""; }

void MetalTest::SetUp() {
  pool = NS::AutoreleasePool::alloc()->init();
  device = made(MTL::CreateSystemDefaultDevice(), error);
  queue = made(device->newCommandQueue(), error);
}

void MetalTest::TearDown() {
  pool->release();
  EXPECT_EQ(takeMessages(), "");
}

std::string MetalTest::takeMessages() {
  const std::lock_guard lock(messagesMutex);
  return std::exchange(messages, "");
}

MTL::Library* MetalTest::library(const std::string& source) {
  static auto& compiled = *new std::map<std::string, MTL::Library*>;
  MTL::Library*& found = compiled[source];
  const NS::String* whole = text("#include <metal_stdlib>\nusing namespace metal;\n" + source);
  if (!found) found = made(device->newLibrary(whole, nullptr, &error), error)->retain();
  return found;
}

MTL::Function* MetalTest::function(const std::string& source, const char* name) {
  return made(library(source)->newFunction(text(name)), error);
}

MTL::ComputePipelineState* MetalTest::kernel(const std::string& source) {
  return made(device->newComputePipelineState(function(source, "run"), &error), error);
}

MTL::RenderPipelineDescriptor* MetalTest::describePipeline(const std::string& source, const char* vertex,
                                                           const char* fragment) {
  MTL::RenderPipelineDescriptor* descriptor = MTL::RenderPipelineDescriptor::alloc()->init()->autorelease();
  descriptor->setVertexFunction(function(kRectangleShaders + source, vertex));
  if (fragment) descriptor->setFragmentFunction(function(kRectangleShaders + source, fragment));
  if (fragment) descriptor->colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatRGBA8Unorm);
  return descriptor;
}

MTL::RenderPipelineState* MetalTest::build(const MTL::RenderPipelineDescriptor* descriptor) {
  return made(device->newRenderPipelineState(descriptor, &error), error);
}

MTL::DepthStencilState* MetalTest::depthTest(MTL::CompareFunction compare) {
  MTL::DepthStencilDescriptor* descriptor = MTL::DepthStencilDescriptor::alloc()->init()->autorelease();
  descriptor->setDepthCompareFunction(compare);
  descriptor->setDepthWriteEnabled(true);
  return made(device->newDepthStencilState(descriptor), error);
}

MTL::Buffer* MetalTest::zeros(size_t bytes, MTL::ResourceOptions options) {
  return made(device->newBuffer(bytes, options), error);
}

MTL::TextureDescriptor* MetalTest::describeTexture(MTL::PixelFormat format, size_t width, size_t height) {
  MTL::TextureDescriptor* descriptor = MTL::TextureDescriptor::texture2DDescriptor(format, width, height, false);
  descriptor->setUsage(MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite | MTL::TextureUsageRenderTarget);
  return descriptor;
}

MTL::Texture* MetalTest::texture(const MTL::TextureDescriptor* descriptor) {
  return made(device->newTexture(descriptor), error);
}

MTL::RenderPassDescriptor* MetalTest::pass(MTL::Texture* color, MTL::Texture* depth) {
  MTL::RenderPassDescriptor* descriptor = MTL::RenderPassDescriptor::renderPassDescriptor();
  descriptor->colorAttachments()->object(0)->setTexture(color);
  descriptor->colorAttachments()->object(0)->setLoadAction(MTL::LoadActionClear);
  descriptor->depthAttachment()->setTexture(depth);
  descriptor->depthAttachment()->setStoreAction(MTL::StoreActionStore);
  return descriptor;
}

MTL::CommandBuffer* MetalTest::submit(const std::function<void(MTL::CommandBuffer*)>& encode) {
  MTL::CommandBuffer* commands = queue->commandBuffer();
  encode(commands);
  commands->commit();
  commands->waitUntilCompleted();
  return commands;
}

MTL::CommandBuffer* MetalTest::compute(MTL::ComputePipelineState* pipeline,
                                       const std::function<void(Compute*)>& encode) {
  return submit([&](MTL::CommandBuffer* commands) {
    Compute* encoder = commands->computeCommandEncoder();
    if (pipeline) encoder->setComputePipelineState(pipeline);
    encode(encoder);
    encoder->endEncoding();
  });
}

MTL::CommandBuffer* MetalTest::blit(const std::function<void(Blit*)>& encode) {
  return submit([&](MTL::CommandBuffer* commands) {
    Blit* encoder = commands->blitCommandEncoder();
    encode(encoder);
    encoder->endEncoding();
  });
}

MTL::CommandBuffer* MetalTest::render(const MTL::RenderPassDescriptor* descriptor, MTL::RenderPipelineState* pipeline,
                                      const std::function<void(Render*)>& encode) {
  return submit([&](MTL::CommandBuffer* commands) {
    Render* encoder = commands->renderCommandEncoder(descriptor);
    if (pipeline) encoder->setRenderPipelineState(pipeline);
    if (encode) encode(encoder);
    encoder->endEncoding();
  });
}

std::string MetalTest::drawn(const MTL::RenderPipelineDescriptor* pipeline,
                             const std::function<void(Render*)>& encode) {
  MTL::Texture* target = texture();
  render(pass(target), build(pipeline), encode);
  return picture(target);
}

std::string MetalTest::picture(MTL::Texture* source, size_t level, size_t slice) {
  const std::map<uint32_t, char> letters = {{0, '.'},      {0xFF, 'R'},     {0xFF00, 'G'},   {0xFF0000, 'B'},
                                            {0xFFFF, 'Y'}, {0xFF00FF, 'M'}, {0xFFFF00, 'C'}, {0xFFFFFF, 'W'}};
  const size_t width = std::max<size_t>(source->width() >> level, 1);
  std::string rows;
  size_t count = 0;
  for (const uint32_t texel : texelsOf<uint32_t>(source, 1, level, slice)) {
    if (count++ % width == 0 && !rows.empty()) rows += ' ';
    const auto found = letters.find(texel & 0xFFFFFF);
    rows += found == letters.end() ? '?' : found->second;
  }
  return rows;
}

}  // namespace gnomon::testing
