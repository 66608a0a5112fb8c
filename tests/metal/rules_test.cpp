// One case for each rule of src/metal/rules.def.
#include <sys/resource.h>

#include <fstream>

#include "metal/harness.h"
#include "metal/vulkan/base.h"

namespace gnomon::testing {
namespace {

const MTL::Size kOne{1, 1, 1};
const std::string kWhite = "WWWW WWWW WWWW WWWW";

constexpr const char* kShaders = R"(
  struct In { float4 position [[attribute(0)]]; };
  vertex Corner attributed(In in [[stage_in]]) { return {in.position, float4(1), float2(0)}; }
  vertex Corner clashing(In in [[stage_in]], constant float4& tint [[buffer(0)]]) { return {in.position, tint, float2(0)}; }
  struct Whole { int4 position [[attribute(0)]]; };
  vertex Corner whole(Whole in [[stage_in]]) { return {float4(in.position), float4(1), float2(0)}; }
  struct Other { float3 normal; };
  fragment float4 lit(Other in [[stage_in]]) { return in.normal.xyzz; }
  fragment float4 tinted(constant float3& tint [[buffer(2)]]) { return float4(tint, 1); }
  fragment float4 textured(texture2d<float> map, sampler filter) { return map.sample(filter, float2(0.5)) + 1; }
  constant bool fancy [[function_constant(4)]];
  kernel void optional(device uint& out) { out = fancy; }
  kernel void writer(texture2d<float, access::write> image) { image.write(float4(1), uint2(0)); }
  kernel void shared(device uint& out, threadgroup uint* memory) { memory[out] = 1; out = memory[0]; }
)";

class Rules : public MetalTest {
 protected:
  // The message ends with the name of the test, which is the rule's, and holds all of these parts.
  static void expectMessage(const std::string& message, std::vector<std::string> parts) {
    parts.push_back(std::string("[") + ::testing::UnitTest::GetInstance()->current_test_info()->name() + "]");
    for (const std::string& part : parts)
      EXPECT_NE(message.find(part), std::string::npos) << part << " in: " << message;
  }
  static void expectPrinted(const std::vector<std::string>& parts) {
    const std::string message = takeMessages();
    EXPECT_EQ(std::ranges::count(message, '\n'), 1) << message;
    expectMessage(message, parts);
  }
  static void expectFailed(const MTL::CommandBuffer* commands, const std::vector<std::string>& parts) {
    EXPECT_EQ(commands->status(), MTL::CommandBufferStatusError);
    expectMessage(textOf(commands->error()), parts);
    expectPrinted(parts);
  }
  void expectRefused(const NS::Object* result, const std::vector<std::string>& parts) {
    EXPECT_EQ(result, nullptr);
    expectMessage(textOf(error), parts);
  }
  void expectRefused(const MTL::RenderPipelineDescriptor* pipeline, const std::vector<std::string>& parts) {
    expectRefused(device->newRenderPipelineState(pipeline, &error), parts);
  }

  MTL::Library* shaders() { return library(kRectangleShaders + kShaders); }
  MTL::Function* named(const char* name) { return function(kRectangleShaders + kShaders, name); }
  MTL::ComputePipelineState* kernelNamed(const char* name) {
    return device->newComputePipelineState(named(name), &error)->autorelease();
  }
  MTL::RenderPipelineDescriptor* withAttribute(const char* vertex, size_t stride) {
    MTL::RenderPipelineDescriptor* pipeline = describePipeline(kShaders, vertex);
    pipeline->vertexDescriptor()->attributes()->object(0)->setFormat(MTL::VertexFormatFloat4);
    pipeline->vertexDescriptor()->layouts()->object(0)->setStride(stride);
    return pipeline;
  }
  MTL::CommandBuffer* renderPlain(const std::function<void(Render*)>& encode) {
    return render(pass(texture()), build(describePipeline()), encode);
  }
  std::string drawnTextured(MTL::Texture* map, bool hasSampler) {
    return drawn(describePipeline(kShaders, "rectangle", "textured"), [&](Render* encoder) {
      if (map) encoder->setFragmentTexture(map, 0);
      if (hasSampler) encoder->setFragmentSamplerState(nullptr, 0);
      draw(encoder, {});
    });
  }
  template <class Class>
  static Class* labelled(Class* object, const char* label) {
    object->setLabel(text(label));
    return object;
  }
};

TEST(RuleTable, EveryRuleHasATest) {
  const ::testing::UnitTest& all = *::testing::UnitTest::GetInstance();
  std::set<std::string> tested;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const ::testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t)
      tested.insert(suite.name() + std::string(suite.GetTestInfo(t)->name()));
  }
#define GNOMON_RULE(name, message) EXPECT_TRUE(tested.contains("Rules" #name));
#include "metal/rules.def"
#undef GNOMON_RULE
}

TEST_F(Rules, NullArgument) {
  expectFailed(render(nullptr, nullptr, [](Render* encoder) { draw(encoder, {}); }),
               {"renderCommandEncoder", "descriptor"});
}

TEST_F(Rules, BadEnumeration) {
  expectFailed(renderPlain([](Render* encoder) { encoder->setCullMode(MTL::CullMode{9}); }), {"setCullMode", "9"});
}

TEST_F(Rules, OverLimit) {
  expectFailed(renderPlain([&](Render* encoder) { encoder->setVertexBuffer(zeros(4), 0, 31); }), {"31", "30"});
  EXPECT_EQ(device->newBuffer(device->maxBufferLength() + 1, 0), nullptr);
  expectPrinted({"newBuffer"});
  EXPECT_EQ(device->newTexture(describeTexture(MTL::PixelFormatR8Unorm, SIZE_MAX, 1)), nullptr);
  expectPrinted({"width"});
  expectFailed(compute(kernelNamed("writer"), [](Compute* encoder) { encoder->dispatchThreads(kOne, {64, 64, 1}); }),
               {"4096"});
}

TEST_F(Rules, Misaligned) {
  expectFailed(renderPlain([&](Render* encoder) {
                 encoder->drawIndexedPrimitives(kTriangles, 3, MTL::IndexTypeUInt32, zeros(64), 6);
               }),
               {"index buffer is 6", "4"});
}

TEST_F(Rules, ZeroSize) {
  EXPECT_EQ(device->newBuffer(0, 0), nullptr);
  expectPrinted({"newBuffer", "length"});
}

TEST_F(Rules, Unsupported) {
  EXPECT_EQ(device->newTexture(describeTexture(MTL::PixelFormatPVRTC_RGB_2BPP)), nullptr);
  expectPrinted({"pixel format 160"});
}

TEST_F(Rules, OutOfMemory) {
  if (!isOnCpu()) GTEST_SKIP() << "needs the CPU device";
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{pages * sysconf(_SC_PAGESIZE) + (512 << 20), before.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  const MTL::Buffer* refused = device->newBuffer(1 << 30, MTL::ResourceStorageModePrivate);
  setrlimit(RLIMIT_AS, &before);
  EXPECT_EQ(refused, nullptr);
  expectPrinted({"newBuffer"});
}

// No call of the API can bring these two about, so they start from the driver's answer.
TEST_F(Rules, DeviceLost) {
  metal::guard({"commit"}, [] { metal::check(VK_ERROR_DEVICE_LOST, "vkQueueSubmit"); });
  expectPrinted({"commit", "vkQueueSubmit"});
}

TEST_F(Rules, DriverFailure) {
  metal::guard({"commit"}, [] { metal::check(VK_ERROR_UNKNOWN, "vkQueueSubmit"); });
  expectPrinted({"-13"});
}

TEST_F(Rules, NoCpuAccess) {
  MTL::TextureDescriptor* shape = describeTexture();
  shape->setStorageMode(MTL::StorageModePrivate);
  picture(labelled(texture(shape), "map"));
  expectPrinted({"getBytes on 'map'"});
}

TEST_F(Rules, BufferOverrun) {
  expectFailed(renderPlain([&](Render* encoder) {
                 labelled(encoder, "main")
                     ->drawIndexedPrimitives(kTriangles, 36, MTL::IndexTypeUInt32, labelled(zeros(72), "cube"), 0);
               }),
               {"drawIndexedPrimitives on 'main'", "144 bytes", "'cube' has 72"});
  expectFailed(blit([&](Blit* encoder) { encoder->fillBuffer(zeros(8), {4, SIZE_MAX}, 0); }), {"fillBuffer"});
}

TEST_F(Rules, TextureShape) {
  MTL::TextureDescriptor* shape = describeTexture();
  shape->setArrayLength(4);
  EXPECT_EQ(device->newTexture(shape), nullptr);
  expectPrinted({"2D", "arrayLength 4"});
}

TEST_F(Rules, TextureOverrun) {
  texture()->replaceRegion({2, 0, 3, 1}, 0, Words(3).data(), 12);
  expectPrinted({"replaceRegion", "columns 2 to 4"});
}

TEST_F(Rules, RowTooShort) {
  texture()->replaceRegion({0, 0, 4, 4}, 0, Words(16).data(), 4);
  expectPrinted({"bytesPerRow is 4", "16"});
}

TEST_F(Rules, TextureUsage) {
  MTL::Texture* readOnly =
      texture(MTL::TextureDescriptor::texture2DDescriptor(MTL::PixelFormatRGBA8Unorm, 4, 4, false));
  expectFailed(compute(kernelNamed("writer"),
                       [&](Compute* encoder) {
                         encoder->setTexture(readOnly, 0);
                         encoder->dispatchThreads(kOne, kOne);
                       }),
               {"TextureUsageShaderWrite"});
  render(pass(readOnly), build(describePipeline()), [](Render* encoder) { draw(encoder, {}); });
  expectPrinted({"warning", "TextureUsageRenderTarget"});
  EXPECT_EQ(picture(readOnly), kWhite);
}

TEST_F(Rules, IncompatibleTextures) {
  expectFailed(blit([&](Blit* encoder) {
                 encoder->copyFromTexture(texture(), texture(describeTexture(MTL::PixelFormatR8Unorm)));
               }),
               {"RGBA8Unorm", "R8Unorm"});
}

TEST_F(Rules, CopyOverlaps) {
  MTL::Buffer* both = labelled(zeros(16), "both");
  expectFailed(blit([&](Blit* encoder) { encoder->copyFromBuffer(both, 0, both, 4, 8); }), {"'both'"});
}

TEST_F(Rules, HeapMode) {
  MTL::HeapDescriptor* descriptor = MTL::HeapDescriptor::alloc()->init()->autorelease();
  descriptor->setSize(4096);
  EXPECT_EQ(device->newHeap(descriptor)->autorelease()->newBuffer(4, MTL::ResourceStorageModeShared), nullptr);
  expectPrinted({"mode 0", "2"});
}

TEST_F(Rules, WriteInFlight) {
  MTL::Buffer* uniforms = labelled(buffer(std::vector<Rectangle>(2)), "uniforms");
  MTL::SharedEvent* gate = device->newSharedEvent()->autorelease();
  MTL::CommandBuffer* commands = queue->commandBuffer();
  commands->encodeWait(gate, 1);
  Render* encoder = commands->renderCommandEncoder(pass(texture()));
  encoder->setRenderPipelineState(build(describePipeline()));
  encoder->setVertexBuffer(uniforms, 48, 0);
  encoder->drawPrimitives(kTriangles, kFirst, 3);
  encoder->endEncoding();
  commands->commit();
  static_cast<Rectangle*>(uniforms->contents())[1].color = kRed;
  gate->setSignaledValue(1);
  commands->waitUntilCompleted();
  expectPrinted({"48 to 95", "'uniforms'"});
}

TEST_F(Rules, FileNotFound) {
  expectRefused(device->newLibrary(text("/no/such.metallib"), &error), {"/no/such.metallib"});
  EXPECT_EQ(error->code(), NS::Integer{MTL::LibraryErrorFileNotFound});
}

TEST_F(Rules, BadLibrary) {
  dispatch_data_t data = dispatch_data_create("MTLB and so on", 14, nullptr, DISPATCH_DATA_DESTRUCTOR_DEFAULT);
  expectRefused(device->newLibrary(data, &error), {"Apple"});
  dispatch_release(data);
}

TEST_F(Rules, CompileFailure) {
  EXPECT_EQ(device->newLibrary(text("\nkernel void run() { oops; }"), nullptr, &error), nullptr);
  EXPECT_EQ(error->code(), NS::Integer{MTL::LibraryErrorCompileFailure});
  EXPECT_NE(textOf(error).find(":2:21: error"), std::string::npos) << textOf(error);
}

TEST_F(Rules, FunctionNotFound) {
  EXPECT_EQ(shaders()->newFunction(text("absent")), nullptr);
  expectRefused(shaders()->newFunction(text("absent"), nullptr, &error), {"'absent'"});
}

TEST_F(Rules, ConstantUnset) {
  expectRefused(device->newComputePipelineState(named("optional"), &error), {"'optional'", "'fancy'", "index 4"});
}

TEST_F(Rules, ConstantType) {
  MTL::FunctionConstantValues* values = MTL::FunctionConstantValues::alloc()->init()->autorelease();
  values->setConstantValue(kRed.data(), MTL::DataTypeFloat2, 4);
  expectRefused(shaders()->newFunction(text("optional"), values, &error), {"'fancy' is a bool", "float2"});
}

TEST_F(Rules, NoSuchArgument) {
  EXPECT_EQ(named("shared")->newArgumentEncoder(9), nullptr);
  expectPrinted({"'shared'", "buffer 9"});
}

TEST_F(Rules, WrongStage) { expectRefused(describePipeline("", "paint"), {"'paint'", "vertex"}); }

TEST_F(Rules, AttributeMissing) {
  expectRefused(labelled(describePipeline(kShaders, "attributed"), "mesh"), {"on 'mesh'", "'position'", "attribute 0"});
}

TEST_F(Rules, AttributeType) { expectRefused(withAttribute("whole", 16), {"Float4", "int4"}); }

TEST_F(Rules, AttributeOverrunsStride) { expectRefused(withAttribute("attributed", 12), {"byte 16", "stride 12"}); }

TEST_F(Rules, UniformsOnVertexBuffer) {
  build(withAttribute("clashing", 16));
  expectPrinted({"warning", "'tint'", "buffer 0"});
}

TEST_F(Rules, VaryingMismatch) {
  expectRefused(describePipeline(kShaders, "rectangle", "lit"), {"normal", "does not write"});
}

TEST_F(Rules, AttachmentKind) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline();
  pipeline->colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatR32Uint);
  expectRefused(pipeline, {"R32Uint", "float4"});
  expectFailed(render(pass(nullptr, texture()), nullptr, {}), {"depth attachment", "RGBA8Unorm"});
}

TEST_F(Rules, AlreadyCommitted) {
  MTL::CommandBuffer* commands = labelled(blit([](Blit*) {}), "frame");
  commands->commit();
  expectPrinted({"commit on 'frame'"});
  commands->blitCommandEncoder()->fillBuffer(zeros(4), {0, 4}, 1);
  expectPrinted({"blitCommandEncoder"});
}

TEST_F(Rules, NotCommitted) {
  queue->commandBuffer()->waitUntilCompleted();
  expectPrinted({"waitUntilCompleted"});
}

TEST_F(Rules, EncoderOpen) {
  Render* part = nullptr;
  expectFailed(submit([&](MTL::CommandBuffer* commands) {
                 MTL::ParallelRenderCommandEncoder* whole = commands->parallelRenderCommandEncoder(pass(texture()));
                 part = whole->renderCommandEncoder();
                 whole->endEncoding();
               }),
               {"endEncoding"});
  part->endEncoding();
  expectFailed(submit([](MTL::CommandBuffer* commands) {
                 Blit* first = commands->blitCommandEncoder();
                 commands->computeCommandEncoder()->endEncoding();
                 first->endEncoding();
               }),
               {"computeCommandEncoder"});
  expectFailed(submit([&](MTL::CommandBuffer* commands) { commands->renderCommandEncoder(pass(texture())); }),
               {"commit"});
  expectFailed(submit([&](MTL::CommandBuffer* commands) {
                 const auto inner = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
                 commands->renderCommandEncoder(pass(texture()));
               }),
               {"release"});
}

TEST_F(Rules, EncoderEnded) {
  expectFailed(blit([](Blit* encoder) { encoder->endEncoding(); }), {"endEncoding"});
}

TEST_F(Rules, BadRenderPass) { expectFailed(render(pass(nullptr), nullptr, {}), {"no texture"}); }

TEST_F(Rules, AttachmentMismatch) {
  MTL::RenderPipelineState* pipeline = build(labelled(describePipeline(), "opaque"));
  const auto drawRed = [](Render* encoder) { draw(encoder, {kLeftHalf, kRed}); };
  MTL::Texture* swapped = texture(describeTexture(MTL::PixelFormatBGRA8Unorm));
  render(pass(swapped), pipeline, drawRed);
  expectPrinted({"warning", "attachment 0 is RGBA8Unorm in pipeline 'opaque'", "BGRA8Unorm"});
  EXPECT_EQ(picture(swapped), "BB.. BB.. BB.. BB..");  // picture() takes the bytes as RGBA.

  MTL::Texture* target = texture();
  render(pass(target, texture(describeTexture(MTL::PixelFormatDepth32Float))), pipeline, drawRed);
  expectPrinted({"depth attachment is Invalid", "Depth32Float"});
  EXPECT_EQ(picture(target), "RR.. RR.. RR.. RR..");

  MTL::RenderPipelineDescriptor* multisampled = describePipeline();
  multisampled->setRasterSampleCount(4);
  EXPECT_EQ(drawn(multisampled, drawRed), "RR.. RR.. RR.. RR..");
  expectPrinted({"sample count is 4", "1 in the render pass"});
}

TEST_F(Rules, StoreActionUnknown) {
  renderPlain([](Render* encoder) { encoder->setColorStoreAction(MTL::StoreActionUnknown, 0); });
  expectPrinted({"warning", "colour attachment 0"});
}

TEST_F(Rules, ScissorOutside) {
  EXPECT_EQ(drawn(describePipeline(),
                  [](Render* encoder) {
                    encoder->setScissorRect({2, 3, 10, 10});
                    draw(encoder, {});
                  }),
            ".... .... .... ..WW");
  expectPrinted({"warning", "(12, 13)", "4x4"});
}

TEST_F(Rules, NoPipeline) {
  expectFailed(compute(nullptr, [](Compute* encoder) { encoder->dispatchThreads(kOne, kOne); }), {"dispatchThreads"});
}

TEST_F(Rules, BytesTooLong) {
  expectFailed(renderPlain([](Render* encoder) { encoder->setVertexBytes(Bytes(4097).data(), 4097, 0); }),
               {"setVertexBytes", "4097"});
}

TEST_F(Rules, MissingBuffer) {
  expectFailed(renderPlain([](Render* encoder) { encoder->drawPrimitives(kTriangles, kFirst, 3); }),
               {"'rectangle'", "'r'", "buffer 0"});
  expectFailed(render(pass(texture()), build(withAttribute("attributed", 16)),
                      [](Render* encoder) { encoder->drawPrimitives(kTriangles, kFirst, 3); }),
               {"'position'"});
}

TEST_F(Rules, MissingTexture) {
  EXPECT_EQ(drawnTextured(nullptr, true), kWhite);
  expectPrinted({"warning", "'map'", "texture 0"});
}

TEST_F(Rules, MissingSampler) {
  EXPECT_EQ(drawnTextured(texture(), false), kWhite);
  expectPrinted({"warning", "'filter'", "sampler 0"});
}

TEST_F(Rules, MissingThreadgroupMemory) {
  expectFailed(compute(kernelNamed("shared"),
                       [&](Compute* encoder) {
                         encoder->setBuffer(zeros(4), 0, 0);
                         encoder->dispatchThreads(kOne, kOne);
                       }),
               {"'shared'", "memory 0"});
}

TEST_F(Rules, BufferTooShort) {
  for (int frame = 0; frame < 2; ++frame) {
    EXPECT_EQ(drawn(describePipeline(kShaders, "rectangle", "tinted"),
                    [](Render* encoder) {
                      encoder->setFragmentBytes(kBlue.data(), 3 * sizeof(float), 2);
                      draw(encoder, {});
                    }),
              "BBBB BBBB BBBB BBBB");
  }
  expectPrinted({"warning", "'tint'", "16 bytes", "only 12"});
}

TEST_F(Rules, TextureMismatch) {
  drawnTextured(labelled(texture(describeTexture(MTL::PixelFormatR32Uint)), "ids"), true);
  expectPrinted({"error", "2D float", "'ids' is 2D R32Uint"});
}

TEST_F(Rules, VerticesOverrun) {
  EXPECT_EQ(drawn(withAttribute("attributed", 16),
                  [&](Render* encoder) {
                    encoder->setVertexBuffer(buffer(Floats{-1, 1, 0, 1, 3, 1, 0, 1, -1, -3, 0, 1}), 0, 0);
                    encoder->drawPrimitives(kTriangles, kFirst, 3000);
                  }),
            kWhite);
  expectPrinted({"warning", "3000 vertices", "48000 bytes", "has 48"});
}

TEST_F(Rules, NotStored) {
  MTL::Texture* map = labelled(texture(describeTexture(MTL::PixelFormatDepth32Float)), "shadow map");
  MTL::RenderPassDescriptor* shadowPass = MTL::RenderPassDescriptor::renderPassDescriptor();
  shadowPass->depthAttachment()->setTexture(map);
  render(shadowPass, nullptr, {});
  drawnTextured(map, true);
  expectPrinted({"warning", "'shadow map'", "StoreActionStore"});
  render(pass(nullptr, labelled(map, "stored map")), nullptr, {});
  drawnTextured(map, true);
}

}  // namespace
}  // namespace gnomon::testing
