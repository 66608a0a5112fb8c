// How values reach a function: built-in arguments, function constants, argument buffers and interpolation.
#include <gtest/gtest.h>

#include "msl_device/evaluate.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

const Program& interfaces() {
  static const Program program(readSource("interfaces.inc"));
  return program;
}

Texture dot(float value) {
  Texture texture = makeTexture(MTL::TextureType2D, MTL::PixelFormatR32Float, {1, 1, 1},
                                MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite);
  texture->replaceRegion({0, 0, 1, 1}, 0, &value, sizeof(value));
  return texture;
}

TEST(Interface, ThreadsKnowTheirPlaceInAGridOfPartialThreadgroups) {
  using Triple = std::array<uint32_t, 3>;
  using Record = std::array<Triple, 7>;
  constexpr Triple kGrid = {11, 5, 3};
  constexpr Triple kGroup = {4, 3, 2};
  const Buffer records(kGrid[0] * kGrid[1] * kGrid[2] * sizeof(Record));
  interfaces().kernel("locate").run({{records}}, {kGrid[0], kGrid[1], kGrid[2]}, {kGroup[0], kGroup[1], kGroup[2]});
  for (uint32_t i = 0; const Record& found : records.as<Record>()) {
    const Triple position = {i % kGrid[0], i / kGrid[0] % kGrid[1], i / kGrid[0] / kGrid[1]};
    Record expected{};
    auto& [local, group, size, groups, nominal, grid, index] = expected;
    for (size_t axis = 0; axis < 3; ++axis) {
      local[axis] = position[axis] % kGroup[axis];
      group[axis] = position[axis] / kGroup[axis];
      size[axis] = std::min(kGroup[axis], kGrid[axis] - group[axis] * kGroup[axis]);
      groups[axis] = (kGrid[axis] + kGroup[axis] - 1) / kGroup[axis];
    }
    nominal = kGroup;
    grid = kGrid;
    index.fill((local[2] * size[1] + local[1]) * size[0] + local[0]);
    ASSERT_EQ(found, expected) << "in thread " << i;
    ++i;
  }
}

TEST(Interface, FunctionConstantsOfEveryWidth) {
  const auto constants = NS::TransferPtr(MTL::FunctionConstantValues::alloc()->init());
  const bool flag = true;
  const std::array<int8_t, 2> bytes = {-3, 100};
  const std::array<_Float16, 4> halves = {0.5, -2, 8};
  const int64_t wide = -(int64_t{5} << 40);
  constants->setConstantValue(&flag, MTL::DataTypeBool, NS::UInteger{0});
  constants->setConstantValue(bytes.data(), MTL::DataTypeChar2, 1);
  constants->setConstantValue(halves.data(), MTL::DataTypeHalf3, 2);
  constants->setConstantValue(&wide, MTL::DataTypeLong, 700);
  const Buffer values(7 * sizeof(float));
  interfaces().kernel("specialised", constants.get()).run({{values, Buffer(std::vector<float>{6})}});
  EXPECT_EQ(values.copy<float>(), (std::vector<float>{-3, 100, 8, -5, 197, 42, 6}));
}

TEST(Interface, ArgumentBuffersHoldPointers) {
  struct Node {
    uint64_t next;
    uint64_t values;
    int16_t count;
  };
  const Buffer values(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
  const Buffer nodes(3 * sizeof(Node));
  const uint64_t first = nodes.get()->gpuAddress();
  const uint64_t numbers = values.get()->gpuAddress();
  std::ranges::copy(
      std::array<Node, 3>{
          {{first + 2 * sizeof(Node), numbers, 2}, {0, numbers + 24, 2}, {first + sizeof(Node), numbers + 8, 3}}},
      nodes.as<Node>().begin());
  expectClaims(
      {{"float sum = 0; device Node* n = nodes; do sum = 10 * sum + n->values[n->count - 1]; while ((n = n->next)); "
        "return sum;",
        {258}},
       {"device Node* none = nodes[1].next; return none ? none->count : 7;", {7}},
       {"nodes->next->values - nodes->values", {2}},
       {"*(device float4*)(nodes[one].values - 2)", {5, 6, 7, 8}},
       {"(one ? nodes[2].values : direct)[1] + (zero ? nodes[2].values : direct)[0]", {5}},
       {"Node copy = nodes[2]; copy.values++; nodes[1] = copy; return nodes[1].values[0];", {4}},
       {"atomic_fetch_add_explicit((device atomic_uint*)nodes->values + 7, 1 << 23, memory_order_relaxed) >> 23",
        {130}}},
      {.declarations = "struct Node { device Node* next; device float* values; short count; };",
       .parameters = ", device Node* nodes [[buffer(1)]], device float* direct [[buffer(2)]]",
       .arguments = {{nodes, values}}});
  EXPECT_EQ(values.as<float>()[7], 16);
}

TEST(Interface, ArgumentBuffersHoldTexturesAndSamplers) {
  if (device().argumentBuffersSupport() != MTL::ArgumentBuffersTier2)
    GTEST_SKIP() << "the device cannot index descriptors";
  const auto state = NS::TransferPtr(MTL::SamplerDescriptor::alloc()->init());
  state->setSupportArgumentBuffers(true);
  state->setSAddressMode(MTL::SamplerAddressModeClampToZero);
  const auto sampler = NS::TransferPtr(device().newSamplerState(state.get()));
  const std::array textures = {dot(1), dot(2), dot(3)};
  const Buffer material(std::vector{textures[0]->gpuResourceID(), textures[1]->gpuResourceID(),
                                    sampler->gpuResourceID(), textures[2]->gpuResourceID(), MTL::ResourceID{}});
  expectClaims(
      {{"float2(m.maps[one].sample(m.edge, float2(0.5)).x, m.maps[0].sample(m.edge, float2(2, 0.5)).x)", {2, 0}},
       {"Material copy = m; float sum = 0; for (auto map : copy.maps) sum += map.read(uint2(0)).x; return sum;", {3}},
       {"(one ? bound : m.maps[1]).read(uint2(0)).x + (zero ? bound : m.maps[1]).read(uint2(0)).x", {12}},
       {"m.target.write(9, uint2(0)); return m.target.get_width();", {1}},
       {"bool2(is_null_texture(m.absent), is_null_texture(m.maps[0]))", {1, 0}}},
      {.declarations = "struct Material { array<texture2d<float>, 2> maps; sampler edge; "
                       "texture2d<float, access::write> target; texture2d<float> absent; };",
       .parameters = ", constant Material& m [[buffer(1)]], texture2d<float> bound",
       .arguments = {{material}, {dot(10)}}});
  float written = 0;
  textures[2]->getBytes(&written, sizeof(written), {0, 0, 1, 1}, 0);
  EXPECT_EQ(written, 9);
}

TEST(Interface, EachThreadChoosesItsOwnTexture) {
  if (lacks("choosing from an array", [] { interfaces().kernel("chooseTexture"); })) GTEST_SKIP();
  const Buffer values(6 * sizeof(float));
  interfaces()
      .kernel("chooseTexture")
      .run({{values}, {dot(1), dot(2), dot(3), dot(10), dot(20)}}, {6, 1, 1}, {6, 1, 1});
  EXPECT_EQ(values.copy<float>(), (std::vector<float>{11, 22, 13, 21, 12, 23}));
}

TEST(Interface, FragmentsHaveDerivativesAndQuads) {
  expectClaims({{"in.position", {2.5, 1.5, 0.25, 1}},
                {"float4(dfdx(in.uv), dfdy(in.uv))", {0.25, 0, 0, 0.25}, 1e-6},
                {"fwidth(half(in.uv.x - 2 * in.uv.y))", {0.75}, 1e-3},
                {"quad_shuffle_xor(in.position.xy, 1)", {3.5, 1.5}},
                {"quad_broadcast(in.position.xy, 1)", {3.5, 0.5}},
                {"quad_sum(in.position.xy)", {12, 4}},
                {"bool2(simd_is_helper_thread(), front)", {0, 1}},
                {"if (in.position.x > 3) discard_fragment(); return dfdx(in.uv.x);", {0.25}, 1e-6}},
               {.parameters = ", bool front [[front_facing]]", .inFragment = true});
}

TEST(Interface, VaryingsAreInterpolatedAsQualified) {
  const Texture target =
      makeTexture(MTL::TextureType2D, MTL::PixelFormatRGBA32Float, {4, 4, 1}, MTL::TextureUsageRenderTarget);
  // The pixel (1, 0) is 3/16 of the way to the second vertex, whose w is 4, and 1/16 of the way to the third.
  const auto perspective = [](float share) { return share / 4 / (share / 4 + 1 - share); };
  const std::pair<const char*, std::array<float, 4>> cases[] = {
      {"showQualifiers", {perspective(3.0 / 16), 3.0 / 16, 7, -300}},
      {"showInterpolants", {perspective(3.0 / 16), perspective(2.5 / 16), 3.0 / 16, 3.0 / 16}}};
  for (const auto& [fragment, expected] : cases) {
    interfaces().painter("slanted", fragment, target).draw({});
    std::array<float, 4> found{};
    target->getBytes(found.data(), sizeof(found), {1, 0, 1, 1}, 0);
    for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(found[i], expected[i], 2e-3) << fragment << ", component " << i;
  }
}

}  // namespace
}  // namespace gnomon::testing
