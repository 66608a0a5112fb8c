// How vertices and uniforms reach a vertex function.
#include <fmt/core.h>

#include <numeric>
#include <random>
#include <spirv-tools/optimizer.hpp>

#include "metal/Common.h"
#include "metal/harness.h"
#include "metallib/library.h"
#include "support/files.h"

// lit.metal as the build compiled it, inside the program so that the tests can be taken to another machine.
asm(".pushsection .rodata\nlitStart: .incbin \"" LIT_LIBRARY "\"\nlitEnd:\n.popsection");
extern "C" const char litStart[], litEnd[];

namespace gnomon::testing {
namespace {

void setAttribute(MTL::RenderPipelineDescriptor* pipeline, size_t index, MTL::VertexFormat format, size_t offset,
                  size_t bufferIndex, size_t stride) {
  MTL::VertexAttributeDescriptor* attribute = pipeline->vertexDescriptor()->attributes()->object(index);
  attribute->setFormat(format);
  attribute->setOffset(offset);
  attribute->setBufferIndex(bufferIndex);
  pipeline->vertexDescriptor()->layouts()->object(bufferIndex)->setStride(stride);
}

// One triangle that covers the target, lit by lit.metal.
class Lit : public MetalTest {
 protected:
  MTL::RenderPipelineDescriptor* describeLit(bool showsUv, bool planar) {
    const ScratchFolder folder;
    writeText(folder / "default.metallib", {litStart, litEnd});
    MTL::Library* shaders = device->newDefaultLibrary(NS::Bundle::bundle(text(folder.path())), &error);
    if (!shaders) throw std::runtime_error(textOf(error));
    shaders->autorelease();
    MTL::FunctionConstantValues* constants = MTL::FunctionConstantValues::alloc()->init()->autorelease();
    constants->setConstantValue(&showsUv, MTL::DataTypeBool, kFirst);
    MTL::RenderPipelineDescriptor* pipeline = MTL::RenderPipelineDescriptor::alloc()->init()->autorelease();
    pipeline->setVertexFunction(shaders->newFunction(text("transform"))->autorelease());
    pipeline->setFragmentFunction(shaders->newFunction(text("shade"), constants, &error)->autorelease());
    pipeline->colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatRGBA32Float);
    if (planar) {
      setAttribute(pipeline, AttributePosition, MTL::VertexFormatFloat3, 0, 3, 12);
      setAttribute(pipeline, AttributeNormal, MTL::VertexFormatFloat3, 0, 1, 12);
      setAttribute(pipeline, AttributeUv, MTL::VertexFormatFloat2, 0, 30, 8);
    } else {
      setAttribute(pipeline, AttributePosition, MTL::VertexFormatFloat3, offsetof(Vertex, position), 0, sizeof(Vertex));
      setAttribute(pipeline, AttributeNormal, MTL::VertexFormatFloat3, offsetof(Vertex, normal), 0, sizeof(Vertex));
      setAttribute(pipeline, AttributeUv, MTL::VertexFormatFloat2, offsetof(Vertex, uv), 0, sizeof(Vertex));
    }
    return pipeline;
  }

  Floats shaded(bool showsUv, bool planar) {
    MTL::Texture* target = texture(describeTexture(MTL::PixelFormatRGBA32Float));
    render(pass(target), build(describeLit(showsUv, planar)), [&](Render* encoder) {
      if (planar) {
        encoder->setVertexBuffer(buffer(Floats{9, -1, 1, 0, 3, 1, 0, -1, -3, 0}), 4, 3);
        encoder->setVertexBuffer(buffer(Floats{1, 1, 0, 1, 1, 0, 1, 1, 0}), 0, 1);
        encoder->setVertexBuffer(buffer(Floats{0, 0, 2, 0, 0, 2}), 0, 30);
      } else {
        const std::vector<Vertex> vertices = {
            {{-1, 1, 0}, {1, 1, 0}, {0, 0}}, {{3, 1, 0}, {1, 1, 0}, {2, 0}}, {{-1, -3, 0}, {1, 1, 0}, {0, 2}}};
        encoder->setVertexBuffer(buffer(vertices), 0, BufferIndexVertices);
      }
      encoder->setVertexBytes(&uniforms, sizeof uniforms, BufferIndexUniforms);
      encoder->setFragmentBytes(&uniforms, sizeof uniforms, BufferIndexUniforms);
      encoder->drawPrimitives(kTriangles, kFirst, 3);
    });
    return texelsOf<float>(target, 4);
  }

  Uniforms uniforms{matrix_identity_float4x4, matrix_identity_float3x3, 1, {0, 0, 0}};
};

TEST_F(Lit, TheOriginIsAtTheTopLeft) {
  const Floats pixels = shaded(true, false);
  for (size_t y = 0; y < 4; ++y) {
    for (size_t x = 0; x < 4; ++x) {
      EXPECT_NEAR(pixels[(y * 4 + x) * 4], (x + 0.5) / 4, 1e-5);
      EXPECT_NEAR(pixels[(y * 4 + x) * 4 + 1], (y + 0.5) / 4, 1e-5);
    }
  }
}

TEST_F(Lit, InterleavedAndPlanarLayoutsGiveTheSamePicture) {
  for (const bool showsUv : {false, true}) EXPECT_EQ(shaded(showsUv, false), shaded(showsUv, true));
}

TEST_F(Lit, AFloat3ReadAsFloat4HasWOfOne) { EXPECT_FLOAT_EQ(shaded(false, false)[3], 1); }

TEST_F(Lit, TheSharedStructHasOneLayout) {
  uniforms.gain = 0;
  uniforms.tint = simd_make_float3(3, 5, 7);
  const Floats pixels = shaded(false, false);
  EXPECT_EQ(Floats(pixels.begin(), pixels.begin() + 3), (Floats{3, 5, 7}));
}

// Stretching the plane x + y = 0 by (4, 3, 1) gives x/4 + y/3 = 0, whose unit normal is (3, 4, 0) / 5.
TEST_F(Lit, NormalsFollowTheInverseTranspose) {
  uniforms.modelMatrix = simd_diagonal_matrix(simd_make_float4(4, 3, 1, 1));
  uniforms.normalMatrix = simd_transpose(simd_inverse(simd_diagonal_matrix(simd_make_float3(4, 3, 1))));
  const Floats pixels = shaded(false, false);
  EXPECT_NEAR(pixels[0], 0.6, 1e-5);
  EXPECT_NEAR(pixels[1], 0.8, 1e-5);
}

// Specialises the code as a driver does, with the words that the runtime gives the driver.
TEST_F(Lit, AFunctionConstantRemovesItsBranch) {
  const std::string bytes(litStart, litEnd);
  const metallib::Library code = metallib::deserialise(std::as_bytes(std::span(bytes)));
  const metallib::Function& shade = *std::ranges::find(code.functions, "shade", &metallib::Function::name);
  for (const bool showsUv : {false, true}) {
    std::unordered_map<uint32_t, Words> values;
    for (const auto [id, word] : metallib::specialisationWords(shade, {{0, {std::byte{showsUv}}}})) values[id] = {word};
    spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_3);
    optimiser.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass())
        .RegisterPerformancePasses();
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    Words specialised;
    ASSERT_TRUE(optimiser.Run(shade.spirv.data(), shade.spirv.size(), &specialised, options));
    std::string listing;
    ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(specialised, &listing));
    EXPECT_EQ(listing.find("OpBranchConditional"), std::string::npos);
    EXPECT_EQ(!listing.contains("Normalize"), showsUv);
  }
}

// A vertex function that writes its attribute to buffer 1, once for each vertex of each instance.
class Attributes : public MetalTest {
 protected:
  MTL::RenderPipelineDescriptor* describeEcho(const char* type, MTL::VertexFormat format, size_t stride) {
    const std::string source = fmt::format(R"(
      struct In {{ {} value [[attribute(5)]]; }};
      vertex void echo(In in [[stage_in]], device float4* out [[buffer(1)]], uint v [[vertex_id]], uint i [[instance_id]]) {{
        out[i * 2 + v] = float4(in.value);
      }})",
                                           type);
    MTL::RenderPipelineDescriptor* pipeline = describePipeline(source, "echo");
    pipeline->setRasterizationEnabled(false);
    setAttribute(pipeline, 5, format, 0, 0, stride);
    return pipeline;
  }

  Floats echoed(MTL::RenderPipelineDescriptor* pipeline, MTL::Buffer* source, size_t instances, size_t first = 0) {
    MTL::Buffer* out = zeros((first + instances) * 32);
    render(pass(texture()), build(pipeline), [&](Render* encoder) {
      encoder->setVertexBuffer(source, 0, 0);
      encoder->setVertexBuffer(out, 0, 1);
      encoder->drawPrimitives(MTL::PrimitiveTypePoint, 0, 2, instances, first);
    });
    return valuesOf<float>(out);
  }
};

TEST_F(Attributes, FormatsAreConverted) {
  const struct {
    MTL::VertexFormat format;
    const char* type;
    Words bits;
    Floats expected;
  } cases[] = {{MTL::VertexFormatUChar4Normalized, "float4", {0xFF330000}, {0, 0, 0.2F, 1}},
               {MTL::VertexFormatUChar4Normalized_BGRA, "float4", {0xFF330000}, {0.2F, 0, 0, 1}},
               {MTL::VertexFormatChar2Normalized, "float4", {0x7F81}, {-1, 1, 0, 1}},
               {MTL::VertexFormatUChar3, "float4", {0x09030201}, {1, 2, 3, 1}},
               {MTL::VertexFormatUChar4, "uint4", {0xFF030201}, {1, 2, 3, 255}},
               {MTL::VertexFormatChar4, "int4", {0xFF030201}, {1, 2, 3, -1}},
               {MTL::VertexFormatUShort4, "ushort4", {0xFFFF0001, 0x00040003}, {1, 65535, 3, 4}},
               {MTL::VertexFormatShort2, "float4", {0xFFFE0001}, {1, -2, 0, 1}},
               {MTL::VertexFormatUShort2Normalized, "float4", {0xFFFF3333}, {0.2F, 1, 0, 1}},
               {MTL::VertexFormatShortNormalized, "float4", {0x8001}, {-1, 0, 0, 1}},
               {MTL::VertexFormatHalf2, "half4", {0xC0003800}, {0.5F, -2, 0, 1}},
               {MTL::VertexFormatFloat, "float4", {0x40400000}, {3, 0, 0, 1}},
               {MTL::VertexFormatInt2, "int4", {0xFFFFFFF9, 8}, {-7, 8, 0, 1}},
               {MTL::VertexFormatUInt1010102Normalized, "float4", {0xC00003FF}, {1, 0, 0, 1}},
               {MTL::VertexFormatInt1010102Normalized, "float4", {0x4007FE01}, {-1, 1, 0, 1}}};
  for (const auto& one : cases) {
    Words bits = one.bits;
    bits.resize(4);
    const Floats values = echoed(describeEcho(one.type, one.format, 8), buffer(bits), 1);
    for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(values[i], one.expected[i], 1e-6) << "format " << one.format;
  }
}

TEST_F(Attributes, StepFunctionsChooseTheElement) {
  const auto stepped = [&](MTL::VertexStepFunction step, size_t rate, size_t firstInstance) {
    MTL::RenderPipelineDescriptor* pipeline = describeEcho("float4", MTL::VertexFormatFloat, 4);
    pipeline->vertexDescriptor()->layouts()->object(0)->setStepFunction(step);
    pipeline->vertexDescriptor()->layouts()->object(0)->setStepRate(rate);
    const Floats values = echoed(pipeline, buffer(Floats{1, 2, 3, 4}), 3, firstInstance);
    std::string digits;
    for (size_t i = 0; i < values.size(); i += 4) digits += fmt::format("{}", values[i]);
    return digits;
  };
  EXPECT_EQ(stepped(MTL::VertexStepFunctionPerVertex, 1, 0), "121212");
  EXPECT_EQ(stepped(MTL::VertexStepFunctionPerInstance, 1, 0), "112233");
  EXPECT_EQ(stepped(MTL::VertexStepFunctionPerInstance, 1, 1), "00223344");
  EXPECT_EQ(stepped(MTL::VertexStepFunctionPerInstance, 2, 0), "111122");
  EXPECT_EQ(stepped(MTL::VertexStepFunctionConstant, 0, 0), "111111");
}

TEST_F(Attributes, IndicesOutsideTheBuffersHarmNothing) {
  MTL::Buffer* out = zeros(16);
  MTL::Buffer* indices = buffer(Words{0, 1000, 1 << 24, 0x7FFFFFFF});
  render(pass(texture()), build(describeEcho("float4", MTL::VertexFormatFloat, 4)), [&](Render* encoder) {
    encoder->setVertexBuffer(buffer(Floats{7}), 0, 0);
    encoder->setVertexBuffer(out, 0, 1);
    encoder->drawIndexedPrimitives(MTL::PrimitiveTypePoint, 4, MTL::IndexTypeUInt32, indices, 0);
    encoder->drawIndexedPrimitives(MTL::PrimitiveTypePoint, MTL::IndexTypeUInt32, indices, 0,
                                   buffer(Words{100'000, 1, 1 << 28, 0, 0}), 0);
  });
  EXPECT_EQ(valuesOf<float>(out)[0], 7);
}

TEST_F(Attributes, AFunctionConstantLeavesOneOut) {
  const std::string source = kRectangleShaders + R"(
    constant bool hasColor [[function_constant(3)]];
    struct In { float4 color [[attribute(2), function_constant(hasColor)]]; };
    vertex Corner tinted(In in [[stage_in]], constant Rectangle& r [[buffer(0)]], uint i [[vertex_id]]) {
      Corner corner = cornerOf(r, i);
      if (hasColor) corner.color = in.color;
      return corner;
    })";
  for (const bool hasColor : {false, true}) {
    MTL::FunctionConstantValues* constants = MTL::FunctionConstantValues::alloc()->init()->autorelease();
    constants->setConstantValue(&hasColor, MTL::DataTypeBool, text("hasColor"));
    MTL::RenderPipelineDescriptor* pipeline = describePipeline();
    pipeline->setVertexFunction(library(source)->newFunction(text("tinted"), constants, &error)->autorelease());
    if (hasColor) setAttribute(pipeline, 2, MTL::VertexFormatUChar4Normalized, 0, 1, 4);
    const std::string result = drawn(pipeline, [&](Render* encoder) {
      if (hasColor) encoder->setVertexBuffer(buffer(Words(4, 0xFF00FF00)), 0, 1);
      draw(encoder, {.color = kRed});
    });
    EXPECT_EQ(result, hasColor ? "GGGG GGGG GGGG GGGG" : "RRRR RRRR RRRR RRRR");
  }
}

using UniformRoutes = MetalTest;

TEST_F(UniformRoutes, BytesAreCopiedAtTheCall) {
  EXPECT_EQ(drawn(describePipeline(),
                  [](Render* encoder) {
                    struct {
                      Rectangle rectangle{kLeftHalf, kRed};
                      char rest[4096 - sizeof(Rectangle)] = {};
                    } bytes;
                    encoder->setVertexBytes(&bytes, sizeof bytes, 0);
                    bytes.rectangle = {kRightHalf, kGreen};
                    encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, kFirst, 4);
                    draw(encoder, bytes.rectangle);
                    bytes.rectangle = {};
                  }),
            "RRGG RRGG RRGG RRGG");
}

TEST_F(UniformRoutes, ThousandsOfDrawsKeepTheirOwnBytes) {
  MTL::Texture* target = texture(describeTexture(MTL::PixelFormatR32Float, 128, 64));
  MTL::RenderPipelineDescriptor* pipeline = describePipeline();
  pipeline->colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatR32Float);
  render(pass(target), build(pipeline), [](Render* encoder) {
    for (int i = 0; i < 128 * 64; ++i) {
      const int row = i / 128;
      const float x = i % 128 / 64.0F - 1;
      const float y = 1 - row / 32.0F;
      draw(encoder, {{x, y, x + 1 / 64.0F, y - 1 / 32.0F}, {static_cast<float>(i)}});
    }
  });
  const Floats pixels = texelsOf<float>(target);
  for (size_t i = 0; i < pixels.size(); ++i) ASSERT_NEAR(pixels[i], i, 0.01);
}

// Draws that repeat the one before take a short cut, so this mixes them with every change that must end it.
TEST_F(UniformRoutes, RandomChangesBetweenDrawsAllTakeEffect) {
  const char* source = R"(
    struct In { float value [[attribute(0)]]; };
    vertex void sum(In in [[stage_in]], constant float& a [[buffer(1)]], device const float* b [[buffer(2)]],
                    device float* out [[buffer(3)]], uint i [[vertex_id]]) { out[i] = in.value + a + *b; }
    vertex void difference(In in [[stage_in]], constant float& a [[buffer(2)]], device const float* b [[buffer(1)]],
                           device float* out [[buffer(3)]], uint i [[vertex_id]]) { out[i] = in.value + *b - a; })";
  std::vector<MTL::RenderPipelineState*> pipelines;
  for (const char* name : {"sum", "difference"}) {
    MTL::RenderPipelineDescriptor* pipeline = describePipeline(source, name);
    pipeline->setRasterizationEnabled(false);
    setAttribute(pipeline, 0, MTL::VertexFormatFloat, 0, 0, 4);
    pipeline->vertexDescriptor()->layouts()->object(0)->setStepFunction(MTL::VertexStepFunctionConstant);
    pipelines.push_back(build(pipeline));
  }
  constexpr size_t kDraws = 3000;
  Floats counting(100);
  std::iota(counting.begin(), counting.end(), 0);
  MTL::Buffer* numbers = buffer(counting);
  MTL::Buffer* out = zeros(kDraws * 4);
  Floats expected;
  std::mt19937 random(3);
  render(pass(texture()), pipelines[0], [&](Render* encoder) {
    float slots[3] = {};
    size_t pipeline = 0;
    encoder->setVertexBuffer(out, 0, 3);
    for (size_t slot = 0; slot < 3; ++slot) encoder->setVertexBuffer(numbers, 0, slot);
    for (size_t i = kDraws; i-- > 0;) {
      if (random() % 16 == 0) encoder->setRenderPipelineState(pipelines[pipeline = random() % 2]);
      for (size_t slot = 0; slot < 3; ++slot) {
        if (random() % (slot == 1 ? 1 : 8) != 0) continue;
        const size_t value = random() % 98;
        const size_t route = random() % 16;
        slots[slot] = counting[value + (route == 2)];
        if (route == 0) encoder->setVertexBuffer(numbers, value * 4, slot);
        if (route > 0) encoder->setVertexBytes(&counting[value], route <= 2 ? 8 : 4, slot);
        if (route == 2) encoder->setVertexBufferOffset(4, slot);
      }
      encoder->drawPrimitives(MTL::PrimitiveTypePoint, i, 1);
      expected.insert(expected.begin(), slots[0] + slots[1] + (pipeline == 0 ? slots[2] : -slots[2]));
    }
  });
  EXPECT_EQ(valuesOf<float>(out), expected);
}

// Vulkan cannot bind the offsets that are not multiples of 16, or on some GPUs of 64.
TEST_F(UniformRoutes, BuffersAreReadAtAnyOffset) {
  const char* source = R"(
    vertex Corner listed(device const packed_float4* r [[buffer(0)]], uint i [[vertex_id]]) {
      return cornerOf({r[0], r[1], r[2]}, i);
    })";
  const Rectangle rectangles[] = {{kLeftHalf, kRed}, {kRightHalf, kBlue}};
  for (const char* vertex : {"rectangle", "listed"}) {
    for (const size_t offset : {0, 4, 16, 40, 256}) {
      MTL::Buffer* uniforms = zeros(offset + sizeof rectangles);
      std::memcpy(static_cast<char*>(uniforms->contents()) + offset, rectangles, sizeof rectangles);
      EXPECT_EQ(drawn(describePipeline(source, vertex),
                      [&](Render* encoder) {
                        encoder->setVertexBuffer(uniforms, offset, 0);
                        encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, kFirst, 4);
                        encoder->setVertexBufferOffset(offset + sizeof(Rectangle), 0);
                        encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, kFirst, 4);
                      }),
                "RRBB RRBB RRBB RRBB")
          << vertex << " at " << offset;
    }
  }
}

TEST_F(UniformRoutes, ThreeBuffersRotateUnderASemaphore) {
  constexpr int kFrames = 60;
  MTL::RenderPipelineState* pipeline = build(describePipeline());
  MTL::Buffer* ring = zeros(3 * 256);
  MTL::Texture* target = texture(describeTexture(MTL::PixelFormatRGBA8Unorm, kFrames, 1));
  MTL::RenderPassDescriptor* keeping = pass(target);
  keeping->colorAttachments()->object(0)->setLoadAction(MTL::LoadActionLoad);
  dispatch_semaphore_t free = dispatch_semaphore_create(3);
  __block int completed = 0;
  MTL::CommandBuffer* commands = nullptr;
  for (int frame = 0; frame < kFrames; ++frame) {
    dispatch_semaphore_wait(free, DISPATCH_TIME_FOREVER);
    const float x = 2.0F * frame / kFrames - 1;
    const size_t offset = frame % 3 * 256;
    new (static_cast<char*>(ring->contents()) + offset) Rectangle{{x, 1, x + 2.0F / kFrames, -1}, {frame / 255.0F}};
    commands = queue->commandBuffer();
    Render* encoder = commands->renderCommandEncoder(keeping);
    encoder->setRenderPipelineState(pipeline);
    encoder->setVertexBuffer(ring, offset, 0);
    encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, kFirst, 4);
    encoder->endEncoding();
    commands->addCompletedHandler(^(MTL::CommandBuffer*) {
      EXPECT_EQ(completed++, frame);
      dispatch_semaphore_signal(free);
    });
    commands->commit();
  }
  commands->waitUntilCompleted();
  dispatch_release(free);
  EXPECT_EQ(completed, kFrames);
  const Words pixels = texelsOf<uint32_t>(target);
  for (uint32_t frame = 0; frame < kFrames; ++frame) EXPECT_EQ(pixels[frame], frame);
}

}  // namespace
}  // namespace gnomon::testing
