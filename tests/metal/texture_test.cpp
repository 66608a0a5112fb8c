// Texture types, formats, views, samplers and copies.
#include <numeric>

#include "metal/harness.h"

namespace gnomon::testing {
namespace {

class Textures : public MetalTest {
 protected:
  // Evaluates a float4 expression of the texture `t` and the sampler `s`.
  Floats evaluate(const std::string& type, const std::string& expression, MTL::Texture* source,
                  const MTL::SamplerDescriptor* sampler = nullptr) {
    MTL::Buffer* out = zeros(16);
    compute(
        kernel("kernel void run(" + type + " t, sampler s, device float4* out) { *out = float4(" + expression + "); }"),
        [&](Compute* encoder) {
          encoder->setTexture(source, 0);
          encoder->setSamplerState(sampler ? device->newSamplerState(sampler)->autorelease() : nullptr, 0);
          encoder->setBuffer(out, 0, 0);
          encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
        });
    return valuesOf<float>(out);
  }

  // Each texel is 1000 * level + 100 * slice + its own index.
  MTL::Texture* numbered(MTL::TextureType type, MTL::Size size, size_t arrayLength = 1, size_t levels = 1) {
    MTL::TextureDescriptor* shape = describeTexture(MTL::PixelFormatR32Float, size.width, size.height);
    shape->setUsage(MTL::TextureUsageShaderRead | MTL::TextureUsagePixelFormatView);
    shape->setTextureType(type);
    shape->setDepth(size.depth);
    shape->setArrayLength(arrayLength);
    shape->setMipmapLevelCount(levels);
    MTL::Texture* made = texture(shape);
    const size_t faces = type == MTL::TextureTypeCube || type == MTL::TextureTypeCubeArray ? 6 : 1;
    for (size_t level = 0; level < levels; ++level) {
      const MTL::Region region(0, 0, 0, size.width >> level, size.height >> level, size.depth);
      for (size_t slice = 0; slice < arrayLength * faces; ++slice) {
        Floats texels(size.width * size.height * size.depth);
        std::iota(texels.begin(), texels.end(), 1000 * level + 100 * slice);
        const size_t row = region.size.width * 4;
        made->replaceRegion(region, level, slice, texels.data(), row, row * region.size.height);
      }
    }
    return made;
  }

  static MTL::SamplerDescriptor* describeSampler() { return MTL::SamplerDescriptor::alloc()->init()->autorelease(); }
};

TEST_F(Textures, EveryTypeIsAddressedAsInMetal) {
  const auto red = [&](const char* type, const char* expression, MTL::Texture* source) {
    return evaluate(std::string(type) + "<float>", expression, source)[0];
  };
  EXPECT_EQ(red("texture1d", "t.read(2u)", numbered(MTL::TextureType1D, {4, 1, 1})), 2);
  EXPECT_EQ(red("texture1d_array", "t.read(3u, 1u)", numbered(MTL::TextureType1DArray, {4, 1, 1}, 2)), 103);
  EXPECT_EQ(red("texture2d", "t.read(uint2(1, 1), 1)", numbered(MTL::TextureType2D, {4, 4, 1}, 1, 3)), 1003);
  EXPECT_EQ(red("texture2d_array", "t.sample(s, float2(0.3, 0.6), 2)", numbered(MTL::TextureType2DArray, {4, 4, 1}, 3)),
            209);
  EXPECT_EQ(red("texture3d", "t.read(uint3(1, 0, 2))", numbered(MTL::TextureType3D, {2, 2, 3})), 9);
  // Towards -y, +x is to the right and +z is up.
  EXPECT_EQ(red("texturecube", "t.sample(s, float3(0.5, -1, 0.5))", numbered(MTL::TextureTypeCube, {2, 2, 1})), 301);
  EXPECT_EQ(
      red("texturecube_array", "t.sample(s, float3(0, 0, 1), 1)", numbered(MTL::TextureTypeCubeArray, {1, 1, 1}, 2)),
      1000);
}

TEST_F(Textures, FormatsDecodeAsMetalDefinesThem) {
  const struct {
    MTL::PixelFormat format;
    Words bits;
    Floats expected;
    const char* scalar = "float";
  } cases[] = {{MTL::PixelFormatA8Unorm, {0x33}, {0, 0, 0, 0.2F}},
               {MTL::PixelFormatR8Snorm, {0x81}, {-1, 0, 0, 1}},
               {MTL::PixelFormatRG8Unorm, {0xFF33}, {0.2F, 1, 0, 1}},
               {MTL::PixelFormatRGBA8Unorm_sRGB, {0x33FF00BC}, {0.5029F, 0, 1, 0.2F}},
               {MTL::PixelFormatBGRA8Unorm, {0xFF000033}, {0, 0, 0.2F, 1}},
               {MTL::PixelFormatB5G6R5Unorm, {0x001F}, {0, 0, 1, 1}},
               {MTL::PixelFormatBGR5A1Unorm, {0x7C00}, {1, 0, 0, 0}},
               {MTL::PixelFormatRGB10A2Unorm, {0xC00003FF}, {1, 0, 0, 1}},
               {MTL::PixelFormatBGR10A2Unorm, {0x000003FF}, {0, 0, 1, 0}},
               {MTL::PixelFormatRG11B10Float, {16 << 6}, {2, 0, 0, 1}},
               {MTL::PixelFormatRGB9E5Float, {24U << 27 | 5 << 9}, {0, 5, 0, 1}},
               {MTL::PixelFormatRG16Unorm, {0xFFFF3333}, {0.2F, 1, 0, 1}},
               {MTL::PixelFormatRGBA16Float, {0xC0003800, 0x44004200}, {0.5F, -2, 3, 4}},
               {MTL::PixelFormatRG32Float, {0x40400000, 0xBF800000}, {3, -1, 0, 1}},
               {MTL::PixelFormatRGBA8Uint, {0xFF030201}, {1, 2, 3, 255}, "uint"},
               {MTL::PixelFormatRG16Sint, {0xFFFE0001}, {1, -2, 0, 1}, "int"},
               {MTL::PixelFormatDepth16Unorm, {0x3333}, {0.2F}},
               {MTL::PixelFormatBC1_RGBA, {0x001FF800, 0x55555555}, {0, 0, 1, 1}},
               {MTL::PixelFormatBC4_RUnorm, {0x33, 0}, {0.2F, 0, 0, 1}}};
  for (const auto& one : cases) {
    MTL::Texture* source = texture(describeTexture(one.format, 1, 1));
    source->replaceRegion({0, 0, 1, 1}, 0, one.bits.data(), 8);
    const Floats texel = evaluate(std::string("texture2d<") + one.scalar + ">", "t.read(uint2(0))", source);
    for (size_t i = 0; i < one.expected.size(); ++i)
      EXPECT_NEAR(texel[i], one.expected[i], 2e-3) << "format " << one.format;
  }
}

TEST_F(Textures, SamplersWrapAndClamp) {
  MTL::Texture* ramp = numbered(MTL::TextureType2DArray, {4, 1, 1}, 2);
  const std::pair<MTL::SamplerAddressMode, Floats> cases[] = {
      {MTL::SamplerAddressModeClampToEdge, {100, 103}}, {MTL::SamplerAddressModeMirrorClampToEdge, {101, 103}},
      {MTL::SamplerAddressModeRepeat, {102, 101}},      {MTL::SamplerAddressModeMirrorRepeat, {101, 102}},
      {MTL::SamplerAddressModeClampToZero, {0, 0}},     {MTL::SamplerAddressModeClampToBorderColor, {1, 1}}};
  for (const auto& [mode, expected] : cases) {
    MTL::SamplerDescriptor* sampler = describeSampler();
    sampler->setSAddressMode(mode);
    sampler->setBorderColor(MTL::SamplerBorderColorOpaqueWhite);
    Floats values =
        evaluate("texture2d_array<float>",
                 "t.sample(s, float2(-0.4, 0.5), 1).x, t.sample(s, float2(1.4, 0.5), 1).x, 0, 0", ramp, sampler);
    values.resize(2);
    EXPECT_EQ(values, expected) << "mode " << mode;
  }
}

TEST_F(Textures, SamplersFilterLevelsOnlyWhenAsked) {
  MTL::Texture* pyramid = numbered(MTL::TextureType2D, {4, 4, 1}, 1, 3);
  MTL::SamplerDescriptor* sampler = describeSampler();
  const auto sampled = [&] {
    return evaluate("texture2d<float>", "t.sample(s, float2(0), level(1.25))", pyramid, sampler)[0];
  };
  EXPECT_EQ(sampled(), 0);
  sampler->setMipFilter(MTL::SamplerMipFilterNearest);
  EXPECT_EQ(sampled(), 1000);
  sampler->setMipFilter(MTL::SamplerMipFilterLinear);
  EXPECT_NEAR(sampled(), 1250, 50);
  sampler->setLodMinClamp(2);
  EXPECT_EQ(sampled(), 2000);

  sampler = describeSampler();
  sampler->setNormalizedCoordinates(false);
  sampler->setMinFilter(MTL::SamplerMinMagFilterLinear);
  sampler->setMagFilter(MTL::SamplerMinMagFilterLinear);
  EXPECT_EQ(
      evaluate("texture2d<float>", "t.sample(s, float2(2, 1.5))", numbered(MTL::TextureType2D, {4, 4, 1}), sampler)[0],
      5.5F);
}

TEST_F(Textures, ViewsPickLevelsSlicesFormatsAndChannels) {
  MTL::Texture* layers = numbered(MTL::TextureType2DArray, {4, 4, 1}, 7, 2);
  MTL::Texture* one =
      layers->newTextureView(MTL::PixelFormatR32Float, MTL::TextureType2D, {1, 1}, {2, 1})->autorelease();
  EXPECT_EQ(texelsOf<float>(one), (Floats{1200, 1201, 1202, 1203}));
  EXPECT_EQ(one->parentTexture(), layers);
  EXPECT_EQ(one->parentRelativeSlice(), 2U);
  EXPECT_EQ(evaluate("texture2d<uint>", "as_type<float>(t.read(uint2(1, 0)).x)",
                     one->newTextureView(MTL::PixelFormatR32Uint)->autorelease())[0],
            1201);
  const MTL::TextureSwizzleChannels swizzle{MTL::TextureSwizzleOne, MTL::TextureSwizzleZero, MTL::TextureSwizzleRed,
                                            MTL::TextureSwizzleRed};
  MTL::Texture* cube = layers->newTextureView(MTL::PixelFormatR32Float, MTL::TextureTypeCube, {1, 1}, {1, 6}, swizzle);
  EXPECT_EQ(evaluate("texturecube<float>", "t.sample(s, float3(1, 0.5, 0.5))", cube->autorelease()),
            (Floats{1, 0, 1100, 1100}));
}

TEST_F(Textures, AnUnboundOneIsNull) {
  EXPECT_EQ(evaluate("texture2d<float>", "is_null_texture(t)", nullptr)[0], 1);
  EXPECT_EQ(evaluate("texture2d<float>", "is_null_texture(t)", texture())[0], 0);
}

TEST_F(Textures, MipmapsAverageInLinearLight) {
  MTL::TextureDescriptor* shape =
      MTL::TextureDescriptor::textureCubeDescriptor(MTL::PixelFormatRGBA8Unorm_sRGB, 4, true);
  MTL::Texture* cube = texture(shape);
  ASSERT_EQ(cube->mipmapLevelCount(), 3U);
  const Words white(8, 0xFFFFFFFF);
  cube->replaceRegion({0, 0, 4, 2}, 0, 5, white.data(), 16, 0);
  blit([&](Blit* encoder) { encoder->generateMipmaps(cube); });
  EXPECT_EQ(picture(cube, 1, 5), "WW ..");
  EXPECT_NEAR(texelsOf<uint8_t>(cube, 4, 2, 5)[0], 188, 1);
}

TEST_F(Textures, BlitsCarryRegionsThroughPrivateStorage) {
  MTL::TextureDescriptor* shape = describeTexture(MTL::PixelFormatR8Uint);
  shape->setStorageMode(MTL::StorageModePrivate);
  MTL::Texture* first = texture(shape);
  MTL::Texture* second = texture(shape);
  MTL::Texture* third = texture(describeTexture(MTL::PixelFormatR8Uint));
  MTL::Buffer* out = buffer(Bytes(7, 9));
  blit([&](Blit* encoder) {
    encoder->copyFromBuffer(buffer(Bytes{0, 1, 2, 0, 3, 4}), 1, 3, 0, {2, 2, 1}, first, 0, 0, {0, 0, 0});
    encoder->copyFromTexture(first, 0, 0, {0, 0, 0}, {2, 2, 1}, second, 0, 0, {2, 1, 0});
    encoder->copyFromTexture(second, third);
    encoder->copyFromTexture(third, 0, 0, {2, 1, 0}, {2, 2, 1}, out, 1, 4, 0);
  });
  EXPECT_EQ(texelsOf<uint8_t>(third), (Bytes{0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0, 0, 0, 0}));
  EXPECT_EQ(valuesOf<uint8_t>(out), (Bytes{9, 1, 2, 9, 9, 3, 4}));
}

TEST_F(Textures, AKernelWritesWhatAPassThenSamples) {
  MTL::ComputePipelineState* fill = kernel(R"(
    kernel void run(texture2d<half, access::write> out, uint2 at [[thread_position_in_grid]]) {
      out.write(half4(at.x < 2, at.y < 2, 0, 1), at);
    })");
  MTL::RenderPipelineState* show = build(describePipeline(R"(
    fragment float4 show(Corner in [[stage_in]], texture2d<float> image) {
      constexpr sampler nearest;
      return image.sample(nearest, in.uv);
    })",
                                                          "rectangle", "show"));
  MTL::Texture* image = texture();
  MTL::Texture* target = texture();
  submit([&](MTL::CommandBuffer* commands) {
    Compute* writer = commands->computeCommandEncoder();
    writer->setComputePipelineState(fill);
    writer->setTexture(image, 0);
    writer->dispatchThreads({4, 4, 1}, {8, 8, 1});
    writer->endEncoding();
    Render* reader = commands->renderCommandEncoder(pass(target));
    reader->setRenderPipelineState(show);
    reader->setFragmentTexture(image, 0);
    draw(reader, {});
    reader->endEncoding();
  });
  EXPECT_EQ(picture(target), "YYGG YYGG RR.. RR..");
}

TEST_F(Textures, AKernelReadsAndWritesOne) {
  MTL::Texture* image = texture(describeTexture(MTL::PixelFormatR32Float, 2, 1));
  compute(kernel(R"(
    kernel void run(texture2d<float, access::read_write> image, uint2 at [[thread_position_in_grid]]) {
      image.write(image.read(at) * 2 + at.x + 1, at);
    })"),
          [&](Compute* encoder) {
            encoder->setTexture(image, 0);
            for (int i = 0; i < 3; ++i) encoder->dispatchThreads({2, 1, 1}, {2, 1, 1});
          });
  EXPECT_EQ(texelsOf<float>(image), (Floats{7, 14}));
}

}  // namespace
}  // namespace gnomon::testing
