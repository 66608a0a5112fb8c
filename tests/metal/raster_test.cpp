// Draws, fixed-function state and render passes.
#include <optional>
#include <thread>

#include "metal/harness.h"

namespace gnomon::testing {
namespace {

const std::string kEmpty = ".... .... .... ....";
const std::string kWhite = "WWWW WWWW WWWW WWWW";

class Raster : public MetalTest {
 protected:
  MTL::Texture* depthTexture(MTL::PixelFormat format = MTL::PixelFormatDepth32Float) {
    return texture(describeTexture(format));
  }

  // Through a pipeline with no fragment function.
  MTL::Texture* drawDepth(const std::function<void(Render*)>& encode) {
    MTL::RenderPipelineDescriptor* pipeline = describePipeline("", "rectangle", nullptr);
    pipeline->setDepthAttachmentPixelFormat(MTL::PixelFormatDepth32Float);
    MTL::Texture* depth = depthTexture();
    render(pass(nullptr, depth), build(pipeline), [&](Render* encoder) {
      encoder->setDepthStencilState(depthTest());
      encode(encoder);
    });
    return depth;
  }

  MTL::Texture* multisampled(MTL::PixelFormat format) {
    MTL::TextureDescriptor* descriptor = describeTexture(format);
    descriptor->setTextureType(MTL::TextureType2DMultisample);
    descriptor->setSampleCount(4);
    return texture(descriptor);
  }
};

TEST_F(Raster, ClockwiseIsTheFrontUnlessChanged) {
  const auto kept = [&](MTL::CullMode cull, std::optional<MTL::Winding> front) {
    return drawn(describePipeline(),
                 [&](Render* encoder) {
                   encoder->setCullMode(cull);
                   if (front) encoder->setFrontFacingWinding(*front);
                   draw(encoder, {kLeftHalf, kRed});
                   draw(encoder, {{1, 1, 0, -1}, kGreen});  // Mirrored, so anticlockwise.
                 })
        .substr(0, 4);
  };
  EXPECT_EQ(kept(MTL::CullModeNone, {}), "RRGG");
  EXPECT_EQ(kept(MTL::CullModeBack, {}), "RR..");
  EXPECT_EQ(kept(MTL::CullModeFront, {}), "..GG");
  EXPECT_EQ(kept(MTL::CullModeBack, MTL::WindingCounterClockwise), "..GG");
}

TEST_F(Raster, ADepthOnlyPassKeepsTheNearest) {
  const Floats depths = texelsOf<float>(drawDepth([](Render* encoder) {
    draw(encoder, {.edges = kLeftHalf, .depth = {0.25F, 0.25F}});
    draw(encoder, {.edges = {-1, 1, 0.5F, -1}, .depth = {0.5F, 0.5F}});
  }));
  EXPECT_EQ(Floats(depths.begin(), depths.begin() + 4), (Floats{0.25F, 0.25F, 0.5F, 1}));
}

TEST_F(Raster, DepthIsClippedToZeroAndOneOrClamped) {
  const auto clipped = [&](MTL::DepthClipMode mode) {
    return drawn(describePipeline(), [&](Render* encoder) {
      encoder->setDepthClipMode(mode);
      draw(encoder, {.depth = {-0.5F, 1.5F}});
    });
  };
  EXPECT_EQ(clipped(MTL::DepthClipModeClip), ".WW. .WW. .WW. .WW.");
  EXPECT_EQ(clipped(MTL::DepthClipModeClamp), kWhite);
}

TEST_F(Raster, DepthBiasIsConstantSlopedAndClamped) {
  const auto shift = [&](float bias, float slope, float clamp) {
    return texelsOf<float>(drawDepth([&](Render* encoder) {
             encoder->setDepthBias(bias, slope, clamp);
             draw(encoder, {.depth = {0.5F, 0.75F}});
           }))[0] -
           0.53125F;
  };
  EXPECT_NEAR(shift(0, 0, 0), 0, 1e-6);
  EXPECT_NEAR(shift(0, 2, 0), 2 * 0.25 / 4, 1e-6);
  EXPECT_NEAR(shift(0, 2, 0.01F), 0.01, 1e-6);
  EXPECT_NEAR(shift(1 << 16, 0, 0), std::ldexp(1, 16 - 24), 1e-6);  // A unit is the last bit of a float below 1.
}

TEST_F(Raster, AComparisonSamplerFiltersAShadowMap) {
  MTL::Texture* map = drawDepth([](Render* encoder) { draw(encoder, {.edges = kLeftHalf, .depth = {0.25F, 0.25F}}); });
  MTL::SamplerDescriptor* comparing = MTL::SamplerDescriptor::alloc()->init()->autorelease();
  comparing->setCompareFunction(MTL::CompareFunctionLessEqual);
  comparing->setMinFilter(MTL::SamplerMinMagFilterLinear);
  comparing->setMagFilter(MTL::SamplerMinMagFilterLinear);
  MTL::Buffer* out = zeros(20);
  compute(kernel(R"(
    kernel void run(depth2d<float> map, sampler bound, device float* out) {
      constexpr sampler greater(compare_func::greater);
      out[0] = map.sample_compare(bound, float2(0.1, 0.5), 0.5);
      out[1] = map.sample_compare(bound, float2(0.5, 0.5), 0.5);
      out[2] = map.sample_compare(bound, float2(0.9, 0.5), 0.5);
      out[3] = map.sample_compare(bound, float2(0.1, 0.5), 0.2);
      out[4] = map.sample_compare(greater, float2(0.1, 0.5), 0.5);
    })"),
          [&](Compute* encoder) {
            encoder->setTexture(map, 0);
            encoder->setSamplerState(device->newSamplerState(comparing)->autorelease(), 0);
            encoder->setBuffer(out, 0, 0);
            encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
          });
  EXPECT_EQ(valuesOf<float>(out), (Floats{0, 0.5F, 1, 1, 1}));
}

TEST_F(Raster, LoadActionsClearOrKeep) {
  MTL::Texture* target = texture();
  MTL::RenderPassDescriptor* descriptor = pass(target);
  descriptor->colorAttachments()->object(0)->setClearColor({0, 0, 1, 1});
  descriptor->colorAttachments()->object(0)->setResolveTexture(texture());  // Unused, under StoreActionStore.
  MTL::RenderPipelineState* pipeline = build(describePipeline());
  render(descriptor, pipeline, [](Render* encoder) { draw(encoder, {{-1, 1, 0, 0}, kRed}); });
  descriptor->colorAttachments()->object(0)->setLoadAction(MTL::LoadActionLoad);
  render(descriptor, pipeline, [](Render* encoder) { draw(encoder, {{0, 0, 1, -1}, kGreen}); });
  EXPECT_EQ(picture(target), "RRBB RRBB BBGG BBGG");
}

TEST_F(Raster, ViewportsAndScissorsCountFromTheTopLeft) {
  EXPECT_EQ(drawn(describePipeline(),
                  [](Render* encoder) {
                    encoder->setViewport({0, 0, 2, 2, 0, 1});
                    draw(encoder, {{-1, 1, 1, 0}, kRed});
                    encoder->setViewport({0, 0, 0, 4, 0, 1});
                    draw(encoder, {});
                    encoder->setViewport({0, 0, 4, 4, 0, 1});
                    encoder->setScissorRect({1, 3, 3, 1});
                    draw(encoder, {.color = kGreen});
                  }),
            "RR.. .... .... .GGG");
}

TEST_F(Raster, BlendingAndWriteMasks) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline();
  MTL::RenderPipelineColorAttachmentDescriptor* color = pipeline->colorAttachments()->object(0);
  color->setPixelFormat(MTL::PixelFormatRGBA32Float);
  color->setBlendingEnabled(true);
  color->setSourceRGBBlendFactor(MTL::BlendFactorSourceAlpha);
  color->setDestinationRGBBlendFactor(MTL::BlendFactorOneMinusSourceAlpha);
  color->setAlphaBlendOperation(MTL::BlendOperationReverseSubtract);
  color->setDestinationAlphaBlendFactor(MTL::BlendFactorBlendAlpha);
  color->setWriteMask(MTL::ColorWriteMaskAll & ~MTL::ColorWriteMaskBlue);
  MTL::Texture* target = texture(describeTexture(MTL::PixelFormatRGBA32Float, 1, 1));
  MTL::RenderPassDescriptor* descriptor = pass(target);
  descriptor->colorAttachments()->object(0)->setClearColor({0, 8, 3, 10});
  render(descriptor, build(pipeline), [](Render* encoder) {
    encoder->setBlendColor(0, 0, 0, 0.5F);
    draw(encoder, {.color = {4, 0, 100, 0.25F}});
  });
  EXPECT_EQ(texelsOf<float>(target, 4), (Floats{1, 6, 3, 4.75F}));
}

TEST_F(Raster, AStencilMasksLaterDraws) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline();
  pipeline->setDepthAttachmentPixelFormat(MTL::PixelFormatDepth32Float_Stencil8);
  pipeline->setStencilAttachmentPixelFormat(MTL::PixelFormatDepth32Float_Stencil8);
  MTL::Texture* target = texture();
  MTL::Texture* both = depthTexture(MTL::PixelFormatDepth32Float_Stencil8);
  MTL::RenderPassDescriptor* descriptor = pass(target, both);
  descriptor->stencilAttachment()->setTexture(both);
  descriptor->stencilAttachment()->setLoadAction(MTL::LoadActionClear);
  descriptor->stencilAttachment()->setStoreAction(MTL::StoreActionStore);
  descriptor->stencilAttachment()->setClearStencil(6);
  const auto stencil = [&](MTL::CompareFunction compare, MTL::StencilOperation onPass) {
    MTL::DepthStencilDescriptor* state = MTL::DepthStencilDescriptor::alloc()->init()->autorelease();
    state->frontFaceStencil()->setStencilCompareFunction(compare);
    state->frontFaceStencil()->setDepthStencilPassOperation(onPass);
    return device->newDepthStencilState(state)->autorelease();
  };
  render(descriptor, build(pipeline), [&](Render* encoder) {
    encoder->setDepthStencilState(stencil(MTL::CompareFunctionAlways, MTL::StencilOperationIncrementClamp));
    draw(encoder, {kLeftHalf, kRed});
    encoder->setDepthStencilState(stencil(MTL::CompareFunctionEqual, MTL::StencilOperationInvert));
    encoder->setStencilReferenceValue(7);
    draw(encoder, {{-1, 1, 1, 0}, kGreen});
  });
  EXPECT_EQ(picture(target), "GG.. GG.. RR.. RR..");
  MTL::Buffer* column = zeros(4);
  blit([&](Blit* encoder) {
    encoder->copyFromTexture(both, 0, 0, {1, 1, 0}, {2, 2, 1}, column, 0, 2, 0, MTL::BlitOptionStencilFromDepthStencil);
  });
  EXPECT_EQ(valuesOf<uint8_t>(column), (Bytes{248, 6, 7, 6}));
}

TEST_F(Raster, SeveralTargetsAndVaryingsJoinedByName) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline(R"(
    struct Reordered { float2 uv; float4 color; };
    struct Out { float4 color [[color(0)]]; uint2 cell [[color(2)]]; float4 unattached [[color(3)]]; };
    fragment Out split(Reordered in [[stage_in]]) { return {in.color, uint2(in.uv * 4) + 1, float4(1)}; })",
                                                             "rectangle", "split");
  pipeline->colorAttachments()->object(2)->setPixelFormat(MTL::PixelFormatRG8Uint);
  MTL::Texture* color = texture();
  MTL::Texture* cells = texture(describeTexture(MTL::PixelFormatRG8Uint));
  MTL::RenderPassDescriptor* descriptor = pass(color);
  descriptor->colorAttachments()->object(2)->setTexture(cells);
  descriptor->colorAttachments()->object(2)->setLoadAction(MTL::LoadActionClear);
  descriptor->colorAttachments()->object(2)->setClearColor({200, 100, 0, 0});
  render(descriptor, build(pipeline), [](Render* encoder) { draw(encoder, {{-1, 1, 1, 0}, kBlue}); });
  EXPECT_EQ(picture(color), "BBBB BBBB .... ....");
  const Bytes values = texelsOf<uint8_t>(cells, 2);
  EXPECT_EQ(values[4], 3);
  EXPECT_EQ(Bytes(values.end() - 2, values.end()), (Bytes{200, 100}));
}

TEST_F(Raster, SamplesAreResolvedWheneverTheActionIsChosen) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline();
  pipeline->setRasterSampleCount(4);
  pipeline->setDepthAttachmentPixelFormat(MTL::PixelFormatDepth32Float);
  for (const bool late : {false, true}) {
    MTL::Texture* resolved = texture();
    MTL::Texture* resolvedDepth = depthTexture();
    MTL::RenderPassDescriptor* descriptor =
        pass(multisampled(MTL::PixelFormatRGBA8Unorm), multisampled(MTL::PixelFormatDepth32Float));
    descriptor->colorAttachments()->object(0)->setResolveTexture(resolved);
    descriptor->colorAttachments()->object(0)->setStoreAction(late ? MTL::StoreActionUnknown
                                                                   : MTL::StoreActionMultisampleResolve);
    descriptor->depthAttachment()->setResolveTexture(resolvedDepth);
    descriptor->depthAttachment()->setStoreAction(MTL::StoreActionMultisampleResolve);
    render(descriptor, build(pipeline), [&](Render* encoder) {
      encoder->setDepthStencilState(depthTest());
      draw(encoder, {{-1, 1, -0.25F, -1}, kRed, {0.5F, 0.5F}});  // Ends in the middle of the second column.
      if (late) encoder->setColorStoreAction(MTL::StoreActionMultisampleResolve, 0);
    });
    const Bytes pixels = texelsOf<uint8_t>(resolved, 4);
    EXPECT_EQ(pixels[0], 255);
    EXPECT_NEAR(pixels[4], 127.5, 1);
    EXPECT_EQ(pixels[8], 0);
    EXPECT_EQ(texelsOf<float>(resolvedDepth)[0], 0.5F);
  }
}

// Vertex i is the centre of pixel i, and an instance moves it one row down.
constexpr const char* kPixelCentres = R"(
  vertex Corner centres(uint i [[vertex_id]], uint row [[instance_id]]) {
    return {float4((float2(i % 4, i / 4 + row) + 0.5) * float2(0.5, -0.5) + float2(-1, 1), 0, 1), float4(1), float2(0)};
  })";

TEST_F(Raster, DirectIndexedAndIndirectDrawsAgree) {
  constexpr MTL::PrimitiveType kPoints = MTL::PrimitiveTypePoint;
  MTL::Buffer* shorts = buffer(std::vector<uint16_t>{9, 9, 3, 4});
  MTL::Buffer* words = buffer(Words{9, 0, 1});
  MTL::Buffer* counts = buffer(Words{9, 2, 2, 1, 1, /* indexed: */ 2, 2, 1, 1, 1});
  const std::function<void(Render*)> draws[] = {
      [&](Render* encoder) { encoder->drawPrimitives(kPoints, 1, 2, 2, 1); },
      [&](Render* encoder) { encoder->drawIndexedPrimitives(kPoints, 2, MTL::IndexTypeUInt16, shorts, 4, 2, -2, 1); },
      [&](Render* encoder) { encoder->drawIndexedPrimitives(kPoints, 2, MTL::IndexTypeUInt32, words, 4, 2, 1, 1); },
      [&](Render* encoder) { encoder->drawPrimitives(kPoints, counts, 4); },
      [&](Render* encoder) { encoder->drawIndexedPrimitives(kPoints, MTL::IndexTypeUInt32, words, 0, counts, 20); }};
  for (const auto& one : draws)
    EXPECT_EQ(drawn(describePipeline(kPixelCentres, "centres"), one), ".... .WW. .WW. ....");
}

TEST_F(Raster, StripsRestartAtTheLargestIndex) {
  MTL::Buffer* indices = buffer(std::vector<uint16_t>{0, 3, 0xFFFF, 12, 15});
  const std::string lines = drawn(describePipeline(kPixelCentres, "centres"), [&](Render* encoder) {
    encoder->drawIndexedPrimitives(MTL::PrimitiveTypeLineStrip, 5, MTL::IndexTypeUInt16, indices, 0);
  });
  EXPECT_EQ(lines.substr(1, 2) + lines.substr(4, 11) + lines.substr(16, 2), "WW .... .... WW");
}

TEST_F(Raster, TrianglesCanBeOutlined) {
  MTL::Texture* target = texture(describeTexture(MTL::PixelFormatRGBA8Unorm, 16, 16));
  render(pass(target), build(describePipeline()), [](Render* encoder) {
    encoder->setTriangleFillMode(MTL::TriangleFillModeLines);
    draw(encoder, {{-15 / 16.0F, 15 / 16.0F, 15 / 16.0F, -15 / 16.0F}});
  });
  const std::string rows = picture(target);
  EXPECT_EQ(rows[5], 'W');
  EXPECT_EQ(rows[4 * 17 + 4], '.');
}

TEST_F(Raster, LayersLevelsAndPlanesAreTargets) {
  MTL::TextureDescriptor* shape = describeTexture();
  shape->setTextureType(MTL::TextureType2DArray);
  shape->setArrayLength(3);
  shape->setMipmapLevelCount(2);
  MTL::Texture* layers = texture(shape);
  MTL::RenderPassDescriptor* descriptor = pass(layers);
  descriptor->colorAttachments()->object(0)->setLevel(1);
  descriptor->colorAttachments()->object(0)->setSlice(1);
  descriptor->setRenderTargetArrayLength(2);
  MTL::RenderPipelineDescriptor* pipeline = describePipeline(R"(
    struct Layered { float4 position [[position]]; float4 color; float2 uv; uint layer [[render_target_array_index]]; };
    vertex Layered layered(uint i [[vertex_id]], uint layer [[instance_id]]) {
      Corner c = cornerOf({float4(-1, 1, layer, 0), float4(layer, 1, 0, 1), float4(0)}, i);
      return {c.position, c.color, c.uv, layer};
    })",
                                                             "layered");
  pipeline->setInputPrimitiveTopology(MTL::PrimitiveTopologyClassTriangle);
  render(descriptor, build(pipeline),
         [](Render* encoder) { encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, 0, 4, 2); });
  EXPECT_EQ(picture(layers, 1, 0) + "|" + picture(layers, 1, 1) + "|" + picture(layers, 1, 2), ".. ..|G. ..|YY ..");

  shape = describeTexture(MTL::PixelFormatRGBA8Unorm, 1, 1);
  shape->setTextureType(MTL::TextureType3D);
  shape->setDepth(3);
  MTL::Texture* volume = texture(shape);
  descriptor = pass(volume);
  descriptor->colorAttachments()->object(0)->setDepthPlane(1);
  render(descriptor, build(describePipeline()), [](Render* encoder) { draw(encoder, {}); });
  Words planes(3);
  volume->getBytes(planes.data(), 4, 4, {0, 0, 0, 1, 1, 3}, 0, 0);
  EXPECT_EQ(planes, (Words{0, 0xFFFFFFFF, 0}));
}

TEST_F(Raster, VisibilityResultsCountSamples) {
  MTL::Buffer* results = buffer(std::vector<uint64_t>{99, 99, 99});
  MTL::RenderPassDescriptor* descriptor = pass(texture());
  descriptor->setVisibilityResultBuffer(results);
  render(descriptor, build(describePipeline()), [](Render* encoder) {
    encoder->setVisibilityResultMode(MTL::VisibilityResultModeCounting, 0);
    draw(encoder, {kLeftHalf});
    encoder->setVisibilityResultMode(MTL::VisibilityResultModeBoolean, 16);
    draw(encoder, {{2, 1, 3, -1}});
    encoder->setVisibilityResultMode(MTL::VisibilityResultModeDisabled, 0);
    draw(encoder, {});
  });
  EXPECT_EQ(valuesOf<uint64_t>(results), (std::vector<uint64_t>{8, 99, 0}));
}

TEST_F(Raster, APassWithNoTargetsWritesBuffersAcrossABarrier) {
  MTL::RenderPipelineDescriptor* pipeline = describePipeline(R"(
    fragment void count(float4 at [[position]], device uint* cells) { cells[uint(at.x)] = cells[uint(at.x)] * 2 + 1; })",
                                                             "rectangle", "count");
  pipeline->colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatInvalid);
  MTL::RenderPassDescriptor* descriptor = pass(nullptr);
  descriptor->setRenderTargetWidth(4);
  descriptor->setRenderTargetHeight(1);
  MTL::Buffer* cells = zeros(16);
  render(descriptor, build(pipeline), [&](Render* encoder) {
    encoder->setFragmentBuffer(cells, 0, 0);
    draw(encoder, {});
    encoder->memoryBarrier(MTL::BarrierScopeBuffers, MTL::RenderStageFragment, MTL::RenderStageFragment);
    draw(encoder, {kLeftHalf});
  });
  EXPECT_EQ(valuesOf<uint32_t>(cells), (Words{3, 3, 1, 1}));
}

TEST_F(Raster, ArgumentsOutliveAChangeOfPipeline) {
  const char* source = R"(
    fragment float4 tinted(Corner in [[stage_in]], constant float4& tint [[buffer(7)]]) { return in.color * tint; })";
  MTL::RenderPipelineState* plain = build(describePipeline());
  MTL::RenderPipelineState* tinted = build(describePipeline(source, "rectangle", "tinted"));
  EXPECT_EQ(drawn(describePipeline(),
                  [&](Render* encoder) {
                    encoder->setFragmentBytes(kGreen.data(), sizeof kGreen, 7);
                    for (int row = 0; row < 4; ++row) {
                      encoder->setRenderPipelineState(row % 2 ? tinted : plain);
                      draw(encoder, {{-1, 1 - row * 0.5F, 1, 0.5F - row * 0.5F}});
                    }
                  }),
            "WWWW GGGG WWWW GGGG");
}

TEST_F(Raster, ThePartsOfAParallelPassRunInTheOrderMade) {
  MTL::RenderPipelineState* pipeline = build(describePipeline());
  MTL::Texture* target = texture();
  MTL::RenderPassDescriptor* descriptor = pass(target);
  descriptor->colorAttachments()->object(0)->setClearColor({0, 0, 1, 1});
  submit([&](MTL::CommandBuffer* commands) {
    MTL::ParallelRenderCommandEncoder* whole = commands->parallelRenderCommandEncoder(descriptor);
    Render* under = whole->renderCommandEncoder();
    Render* over = whole->renderCommandEncoder();
    const auto encode = [&](Render* part, const Rectangle& rectangle) {
      part->setRenderPipelineState(pipeline);
      draw(part, rectangle);
      part->endEncoding();
    };
    std::thread other(encode, over, Rectangle{{-1, 1, 1, 0}, kGreen});
    encode(under, {kLeftHalf, kRed});
    other.join();
    whole->endEncoding();
  });
  EXPECT_EQ(picture(target), "GGGG GGGG RRBB RRBB");
}

TEST_F(Raster, NothingIsDrawnForZeroCounts) {
  EXPECT_EQ(drawn(describePipeline(), [](Render* encoder) { encoder->drawPrimitives(kTriangles, 0, 3, 0); }), kEmpty);
}

}  // namespace
}  // namespace gnomon::testing
