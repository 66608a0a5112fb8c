// Every texture type and method. A texel holds its own address, so a filtered sample says where it was taken.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>

#include "msl_device/evaluate.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

using Values = std::vector<double>;

constexpr double kDepthScale = 16384;
constexpr double kPoint = 27.0 / 64;  // Along each axis. It is on no texel's centre or edge, at any level.
constexpr uint32_t kLayer = 1;        // Of two.
constexpr uint32_t kFace = 4;         // +Z

struct Shape {
  std::string name;
  MTL::TextureType type;
  uint32_t axes;

  bool isDepth = name.starts_with("depth");
  bool isArray = name.ends_with("array");
  bool isCube = name.contains("cube");
  bool isMultisample = name.contains("_ms");
  uint32_t levels = axes == 1 || isMultisample ? 1 : 3;
  uint32_t slices = (isArray ? 2 : 1) * (isCube ? 6 : 1);
  uint32_t slice = (isArray ? kLayer * slices / 2 : 0) + (isCube ? kFace : 0);  // The one that claims look at.

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.name; }

  MTL::Size size(uint32_t level) const {
    return {16U >> level, axes == 1 ? 1 : (isCube ? 16U : 8U) >> level, axes == 3 ? 8U >> level : 1};
  }
  Texture make(MTL::PixelFormat format, MTL::TextureUsage usage) const {
    return makeTexture(type, format, size(0), usage, levels, isArray ? 2 : 1);
  }
  // z is the slice, but for a 3D texture. In a multisample texture, `level` is the sample.
  Values texel(double x, double y, double z, double level) const {
    return isDepth ? Values{x + 16 * y + 256 * z + 4096 * level} : Values{x, y, z, level};
  }
  // The bilinear sample at kPoint, moved by whole texels along x and back along y.
  Values sample(uint32_t level, int offset = 0) const {
    const MTL::Size extent = size(level);
    const auto along = [](size_t length) { return kPoint * static_cast<double>(length) - 0.5; };
    return texel(along(extent.width) + offset, axes == 1 ? 0 : along(extent.height) - offset,
                 axes == 3 ? along(extent.depth) : slice, level);
  }

  std::string vector(const char* scalar, const std::string& x, const std::string& y, const std::string& z) const {
    return fmt::format("{}{}({})", scalar, axes > 1 ? std::to_string(axes) : "",
                       fmt::join(std::span<const std::string>({x, y, z}).first(axes), ", "));
  }
  // The arguments that address kPoint. In a fragment function, x moves by two texels from one pixel to the next.
  std::string point(bool withLayer = true) const {
    const std::string k = fmt::format("{}", kPoint);
    return (isCube ? fmt::format("float3(2 * ({0} + SLOPE) - 1, 1 - 2 * {0}, 1)", k)
                   : vector("float", k + " + SLOPE", k, k)) +
           (isArray && withLayer ? ", one" : "");
  }
  // The arguments that address the texel (x, 1, 1).
  std::string place(const char* scalar, int x) const {
    return vector(scalar, std::to_string(x), "one", "1") + (isCube ? ", 4" : "") + (isArray ? ", one" : "");
  }
  Values texelAt(int x, int level) const { return texel(x, axes > 1, axes == 3 ? 1 : slice, level); }
  std::string call(const std::string& code) const { return fmt::format("t.{}{}", code, isDepth ? " * 16384" : ""); }
};

const Shape kShapes[] = {{"texture1d", MTL::TextureType1D, 1},
                         {"texture1d_array", MTL::TextureType1DArray, 1},
                         {"texture2d", MTL::TextureType2D, 2},
                         {"texture2d_array", MTL::TextureType2DArray, 2},
                         {"texture3d", MTL::TextureType3D, 3},
                         {"texturecube", MTL::TextureTypeCube, 2},
                         {"texturecube_array", MTL::TextureTypeCubeArray, 2},
                         {"depth2d", MTL::TextureType2D, 2},
                         {"depth2d_array", MTL::TextureType2DArray, 2},
                         {"depthcube", MTL::TextureTypeCube, 2},
                         {"depthcube_array", MTL::TextureTypeCubeArray, 2},
                         {"texture2d_ms", MTL::TextureType2DMultisample, 2},
                         {"texture2d_ms_array", MTL::TextureType2DMultisampleArray, 2},
                         {"depth2d_ms", MTL::TextureType2DMultisample, 2},
                         {"depth2d_ms_array", MTL::TextureType2DMultisampleArray, 2}};

Texture filled(const Shape& shape) {
  const MTL::PixelFormat format = shape.isDepth ? MTL::PixelFormatDepth32Float : MTL::PixelFormatRGBA32Float;
  if (shape.isMultisample) {
    Texture texture = shape.make(format, MTL::TextureUsageShaderRead | MTL::TextureUsageRenderTarget);
    Program(readSource("claims.inc") + readSource("samples.inc"))
        .painter("cover", shape.isDepth ? "paintDepth" : "paintColour", texture)
        .draw({});
    return texture;
  }
  Texture texture = shape.make(format, MTL::TextureUsageShaderRead);
  for (uint32_t plane = 0; plane < shape.levels * shape.slices; ++plane) {
    const uint32_t level = plane % shape.levels;
    const uint32_t slice = plane / shape.levels;
    const auto [width, height, depth] = shape.size(level);
    std::vector<float> texels;
    for (size_t i = 0; i < width * height * depth; ++i) {
      const std::array<size_t, 3> at = {i % width, i / width % height, i / width / height + slice};
      for (const double value : shape.texel(at[0], at[1], at[2], level))
        texels.push_back(value / (shape.isDepth ? kDepthScale : 1));
    }
    const size_t image = texels.size() * sizeof(float) / depth;
    texture->replaceRegion({0, 0, 0, width, height, depth}, level, slice, texels.data(), image / height, image);
  }
  return texture;
}

// The samplers, and SLOPE.
Setting settingFor(const Shape& shape, bool inFragment) {
  return {.declarations = fmt::format(R"(
#define SLOPE {}
constexpr sampler s(filter::linear, mip_filter::nearest);
constexpr sampler blend(filter::linear, mip_filter::linear);
constexpr sampler less(filter::linear, mip_filter::nearest, compare_func::less);)",
                                      inFragment ? "(in.uv.x - 0.625) / 2" : "zero"),
          .parameters = fmt::format(", {}<float> t", shape.name),
          .arguments = {.textures = {filled(shape)}},
          .inFragment = inFragment};
}

bool lacksLodClamp() {
  static const bool isAbsent = lacks("min_lod_clamp", [] {
    Program(
        "kernel void k(texture2d<float> t, device float4& out) { out = t.sample(sampler(), 0, gradient2d(0, 0), "
        "min_lod_clamp(1)); }")
        .kernel("k");
  });
  return isAbsent;
}

// Samples with these options, which choose this level.
void addSamples(const Shape& shape, const std::string& options, uint32_t level, std::vector<Claim>& claims) {
  if (options.contains("min_lod_clamp") && lacksLodClamp()) return;
  for (int offset = 0; offset <= (shape.isCube || shape.axes == 1 || level == 2 ? 0 : 1); ++offset) {
    const std::string rest = options + (offset ? ", " + shape.vector("int", "1", "-1", "0") : "");
    const Values expected = shape.sample(level, offset);
    claims.push_back({shape.call(fmt::format("sample(s, {}{})", shape.point(), rest)), expected, 0.02});
    if (!shape.isDepth) continue;
    // Only the first of the four texels is nearer than the reference.
    const MTL::Size extent = shape.size(level);
    double x = 0;
    double y = 0;
    const double weight =
        (1 - std::modf(kPoint * extent.width - 0.5, &x)) * (1 - std::modf(kPoint * extent.height - 0.5, &y));
    const double reference = (shape.texel(x + offset, y - offset, shape.slice, level)[0] + 0.5) / kDepthScale;
    claims.push_back(
        {fmt::format("t.sample_compare(less, {}, {}{})", shape.point(), reference, rest), {1 - weight}, 0.01});
  }
}

void addGathers(const Shape& shape, std::vector<Claim>& claims) {
  for (int offset = 0; offset <= (shape.isCube ? 0 : 1); ++offset) {
    const std::string rest = shape.isCube ? "" : fmt::format(", int2({}, -{})", offset, offset);
    const double x = std::floor(kPoint * 16 - 0.5) + offset;
    const double y = std::floor(kPoint * shape.size(0).height - 0.5) - offset;
    const auto corners = [&](size_t channel) {
      const auto at = [&](int dx, int dy) { return shape.texel(x + dx, y + dy, shape.slice, 0)[channel]; };
      return Values{at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
    };
    claims.push_back({shape.call(fmt::format("gather(s, {}{})", shape.point(), rest)), corners(0)});
    if (shape.isDepth) {
      claims.push_back(
          {fmt::format("t.gather_compare(less, {}, {}{})", shape.point(), (corners(0)[0] + 0.5) / kDepthScale, rest),
           {0, 1, 0, 0}});
      continue;
    }
    for (const size_t channel : {1, 2}) {
      claims.push_back(
          {fmt::format("t.gather(s, {}{}, component::{})", shape.point(), rest, "xyzw"[channel]), corners(channel)});
    }
  }
}

void addQueries(const Shape& shape, std::vector<Claim>& claims) {
  const char* const names[] = {"width", "height", "depth"};
  for (uint32_t axis = 0; axis < shape.axes; ++axis) {
    for (uint32_t level = 0; level < std::min(shape.levels, 2U); ++level) {
      const auto [width, height, depth] = shape.size(level);
      claims.push_back({fmt::format("t.get_{}({})", names[axis], level ? "one" : ""),
                        {static_cast<double>(std::array{width, height, depth}[axis])}});
    }
  }
  if (shape.isArray) claims.push_back({"t.get_array_size()", {2}});
  claims.push_back(shape.isMultisample ? Claim{"t.get_num_samples()", {4}}
                                       : Claim{"t.get_num_mip_levels()", {1.0 * shape.levels}});
  claims.push_back({"is_null_texture(t)", {0}});
}

class Textures : public ::testing::TestWithParam<Shape> {};

TEST_P(Textures, AreReadAndSampledInKernels) {
  const Shape& shape = GetParam();
  std::vector<Claim> claims;
  addQueries(shape, claims);
  for (const char* scalar : {"uint", "ushort"}) {
    if (!shape.isMultisample)
      claims.push_back({shape.call("read(" + shape.place(scalar, 5) + ")"), shape.texelAt(5, 0)});
    if (shape.axes > 1)
      claims.push_back({shape.call("read(" + shape.place(scalar, 3) + ", 2 * one)"), shape.texelAt(3, 2)});
  }
  if (!shape.isMultisample) addSamples(shape, "", 0, claims);
  if (shape.levels > 1) {
    addSamples(shape, ", level(one)", 1, claims);
    const std::string gradient =
        shape.isCube ? "gradientcube(float3(0.25, 0, 0), 0)"
                     : fmt::format("gradient{}d(0, {})", shape.axes, shape.vector("float", "0.125", "0", "0"));
    addSamples(shape, ", " + gradient, 1, claims);
    addSamples(shape, ", " + gradient + ", min_lod_clamp(2)", 2, claims);
    Values between = shape.sample(0);
    std::ranges::transform(between, shape.sample(1), between.begin(), [](double a, double b) { return (a + b) / 2; });
    claims.push_back({shape.call("sample(blend, " + shape.point() + ", level(0.5))"), between, 0.02});
    if (shape.axes == 2) addGathers(shape, claims);
  }
  expectClaims(claims, settingFor(shape, false));
}

class Mipmaps : public Textures {};

TEST_P(Mipmaps, AreChosenByDerivativesInFragments) {
  const Shape& shape = GetParam();
  std::vector<Claim> claims;
  addSamples(shape, "", 1, claims);
  addSamples(shape, ", bias(-one)", 0, claims);
  addSamples(shape, ", min_lod_clamp(2)", 2, claims);
  addSamples(shape, ", bias(-2), min_lod_clamp(one)", 1, claims);
  if (!shape.isCube || shape.isArray) {  // Mesa 22 gives the wrong level for a lone cube.
    claims.push_back({"t.calculate_clamped_lod(blend, " + shape.point(false) + ")", {1}, 0.1});
  }
  if (!shape.isCube) {
    claims.push_back({"t.calculate_clamped_lod(blend, 8 * " + shape.point(false) + ")", {2}, 0.1});
    claims.push_back({"t.calculate_unclamped_lod(blend, 8 * " + shape.point(false) + ")", {4}, 0.1});
  }
  expectClaims(claims, settingFor(shape, true));
}

class WritableTextures : public Textures {};

TEST_P(WritableTextures, AreWrittenAndUpdated) {
  const Shape& shape = GetParam();
  const MTL::TextureUsage usage = MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite;
  const Texture colours = shape.make(MTL::PixelFormatRGBA32Float, usage);
  const Texture counts = shape.make(MTL::PixelFormatR32Sint, usage | MTL::TextureUsageShaderAtomic);
  const std::string place = shape.place("uint", 2);
  std::vector<Claim> claims = {
      {fmt::format("w.write(half4(1, 2, 3, 4), {}); return w.get_width();", shape.place("ushort", 6)), {16}},
      {fmt::format("w.write(9, {}); return 0;", shape.place("uint", 22)), {0}},
      {fmt::format("u.write(-7, {0}); u.fence(); return u.read({0});", place), {-7, 0, 0, 1}}};
  if (shape.isArray) claims.push_back({"w.get_array_size()", {2}});
  const std::pair<const char*, double> updates[] = {{"exchange", 3},   {"fetch_add", -3}, {"fetch_sub", -9},
                                                    {"fetch_min", -6}, {"fetch_max", 3},  {"fetch_and", 2},
                                                    {"fetch_or", -5},  {"fetch_xor", -7}};
  for (const auto& [name, after] : updates) {
    claims.push_back(
        {fmt::format(
             "u.atomic_store({0}, -6); const int old = u.atomic_{1}({0}, 3).x; return int2(old, u.atomic_load({0}).x);",
             place, name),
         {-6, after}});
  }
  claims.push_back({fmt::format("int4 seen = 0; while (!u.atomic_compare_exchange_weak({0}, &seen, seen * 2)) {{}} "
                                "return u.atomic_load({0}).x;",
                                place),
                    {-14}});
  expectClaims(claims,
               {.parameters = fmt::format(", {0}<half, access::write> w, {0}<int, access::read_write> u", shape.name),
                .arguments = {.textures = {colours, counts}}});

  std::array<float, 8> found{};
  colours->getBytes(found.data(), sizeof(found), sizeof(found), {5, shape.axes > 1, shape.axes > 2, 2, 1, 1}, 0,
                    shape.slice);
  EXPECT_EQ(found, (std::array<float, 8>{0, 0, 0, 0, 1, 2, 3, 4}));
}

INSTANTIATE_TEST_SUITE_P(Library, Textures, ::testing::ValuesIn(kShapes), ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Library, Mipmaps, ::testing::ValuesIn(kShapes + 2, kShapes + 11),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Library, WritableTextures, ::testing::ValuesIn(kShapes, kShapes + 7),
                         ::testing::PrintToStringParamName());

TEST(Library, SamplerOptions) {
  const auto sample = [](const std::string& options, const std::string& where, const Values& expected) {
    return Claim{fmt::format("constexpr sampler own({}); return t.sample(own, {});", options, where), expected, 0.01};
  };
  const std::string outside = "float2(1.2, -0.2) * one";
  std::vector<Claim> claims = {
      sample("coord::normalized", outside, {15, 0, 0, 0}),
      sample("address::repeat", outside, {3, 6, 0, 0}),
      sample("address::mirrored_repeat", outside, {12, 1, 0, 0}),
      sample("s_address::repeat, t_address::mirrored_repeat", outside, {3, 1, 0, 0}),
      sample("address::clamp_to_zero", "float2(1.2, 0.7)", {0, 0, 0, 0}),
      sample("address::clamp_to_border, border_color::opaque_white", outside, {1, 1, 1, 1}),
      sample("address::clamp_to_border, border_color::opaque_black", outside, {0, 0, 0, 1}),
      sample("coord::pixel", "float2(5.9, 2.1)", {5, 2, 0, 0}),
      sample("coord::pixel, filter::linear", "float2(5.75, 2)", {5.25, 1.5, 0, 0}),
      sample("mag_filter::linear", "float2(0.5)", {7.5, 3.5, 0, 0}),
      sample("mag_filter::linear, mip_filter::nearest", "float2(0.55), level(1)", {4, 2, 0, 1}),
      sample("min_filter::linear, mip_filter::nearest", "float2(0.5), level(1)", {3.5, 1.5, 0, 1}),
      sample("mip_filter::none", "float2(0.55), level(2)", {8, 4, 0, 0}),
      sample("mip_filter::nearest, lod_clamp(0, 1)", "float2(0.55), level(2)", {4, 2, 0, 1}),
      sample("mip_filter::nearest, lod_clamp(2, 9)", "float2(0.55), level(0)", {2, 1, 0, 2}),
      sample("coord::pixel, filter::linear", "float2(5.75, 2), int2(2, 1)", {7.25, 2.5, 0, 0}),
      {"constexpr sampler own(coord::pixel); return t.gather(own, float2(5.75, 2));", {5, 6, 6, 5}},
      {"t.sample(s, float2(0.5), int2(2 * one, -one))", {9.5, 2.5, 0, 0}, 0.01},
      {"constexpr sampler other(address::repeat); return t.sample(one ? other : s, float2(1.2, -0.2));", {3, 6, 0, 0}},
      {"t.read(uint2(16 * one, 3)).xyz", {0, 0, 0}}};
  expectClaims(claims, settingFor(kShapes[2], false));
}

TEST(Library, TexelsOfEveryScalarType) {
  const auto single = [](MTL::PixelFormat format, std::array<int16_t, 4> texel) {
    Texture texture =
        makeTexture(MTL::TextureType2D, format, {1, 1, 1}, MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite);
    texture->replaceRegion({0, 0, 1, 1}, 0, texel.data(), sizeof(texel));
    return texture;
  };
  const Texture negative = single(MTL::PixelFormatRGBA16Sint, {-1, 2, -32768, 4});
  const Texture positive = single(MTL::PixelFormatRGBA16Uint, {-1, 2, -32768, 4});
  const Texture real = single(MTL::PixelFormatRG16Float, {0x3c00, 0x4100});
  expectClaims(
      {{"a.read(uint2(0))", {-1, 2, -32768, 4}},
       {"b.sample(sampler(), float2(0.5))", {-1, 2, -32768, 4}},
       {"c.read(uint2(0))", {65535, 2, 32768, 4}},
       {"d.gather(sampler(), float2(0.5), 0, component::z)", {32768, 32768, 32768, 32768}},
       {"e.sample(sampler(), float2(0.5))", {1, 2.5, 0, 1}},
       {"f.write(short4(-3, 0, 300, 1), uint2(0)); f.fence(); return f.read(uint2(0));", {-3, 0, 300, 1}},
       {"g.write(uint4(300, 7, 70000, 1), uint2(0)); g.fence(); return g.read(uint2(0));", {255, 7, 255, 1}},
       {"int2(is_null_texture(none), none.get_width())", {1, 0}},
       {"none.read(uint2(0)).xyz", {0, 0, 0}}},
      {.parameters = ", texture2d<int> a, texture2d<short> b, texture2d<uint, access::read> c, texture2d<ushort> d, "
                     "texture2d<half> e, texture2d<short, access::read_write> f, texture2d<uint, access::read_write> "
                     "g, texture2d<float> none",
       .arguments = {.textures = {negative,
                                  negative,
                                  positive,
                                  positive,
                                  real,
                                  single(MTL::PixelFormatRGBA16Sint, {}),
                                  single(MTL::PixelFormatRGBA8Uint, {}),
                                  {}}}});
}

}  // namespace
}  // namespace gnomon::testing
