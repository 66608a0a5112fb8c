#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <MetalKit/MetalKit.hpp>
#include <numbers>
#include <ranges>
#include <span>

#include "support/files.h"
#include "support/glb_writer.h"
#include "support/scene_builder.h"

namespace gnomon::testing {
namespace {

using Floats = std::vector<float>;
using Bytes = std::vector<uint8_t>;
using simd::float3;

constexpr char kTwoSquares[] = R"(mtllib squares.mtl
v 0 0 0
v 2 0 0
v 2 1 0
v 0 1 0
v 0 0 -3
v 0 1 -3
vt 0 0
vt 1 0
vt 1 0.25
vt 0 0.25
usemtl front
f 1/1 2/2 3/3 4/4
usemtl side
f 5/1 1/2 4/3 6/4
)";

NS::String* text(const std::string& characters) {
  return NS::String::string(characters.c_str(), NS::UTF8StringEncoding);
}

template <class Class>
Class* autoreleased(Class* objectOrNull) {
  return objectOrNull ? objectOrNull->autorelease() : nullptr;
}

struct Attribute {
  NS::String* name;
  MDL::VertexFormat format;
  size_t buffer = 0;
};

MDL::VertexDescriptor* layout(std::initializer_list<Attribute> attributes) {
  MDL::VertexDescriptor* descriptor = MDL::VertexDescriptor::alloc()->init()->autorelease();
  for (const Attribute& one : attributes) {
    descriptor->addOrReplaceAttribute(
        MDL::VertexAttribute::alloc()->init(one.name, one.format, 0, one.buffer)->autorelease());
  }
  descriptor->setPackedOffsets();
  descriptor->setPackedStrides();
  return descriptor;
}

template <class Element>
std::vector<Element> contents(NS::Object* object) {
  auto* buffer = static_cast<MDL::MeshBuffer*>(object);
  const auto* first = static_cast<const Element*>(buffer->map()->bytes());
  return {std::from_range, std::span(first, buffer->length() / sizeof(Element))};
}

// Reads the buffers directly, as a vertex function would.
float3 fetch(const MDL::Mesh* mesh, NS::String* name, size_t vertex) {
  const MDL::VertexAttribute* attribute = mesh->vertexDescriptor()->attributeNamed(name);
  const size_t stride =
      mesh->vertexDescriptor()->layouts()->object<MDL::VertexBufferLayout>(attribute->bufferIndex())->stride();
  auto* bytes =
      static_cast<char*>(mesh->vertexBuffers()->object<MDL::MeshBuffer>(attribute->bufferIndex())->map()->bytes());
  float3 value = 0;
  std::memcpy(&value, bytes + vertex * stride + attribute->offset(), 4 * std::min<size_t>(attribute->format() & 7, 3));
  return value;
}

std::vector<uint32_t> indicesOf(const MDL::Mesh* mesh, size_t submesh = 0) {
  return contents<uint32_t>(mesh->submeshes()->object<MDL::Submesh>(submesh)->indexBuffer());
}

MDL::Mesh* meshOf(const Floats& values, MDL::VertexDescriptor* descriptor, size_t vertices,
                  MDL::Submesh* submesh = nullptr) {
  auto* buffer = MDL::MeshBufferDataAllocator::alloc()->autorelease()->newBuffer(values.data(), 4 * values.size(),
                                                                                 MDL::MeshBufferTypeVertex);
  return autoreleased(MDL::Mesh::alloc()->init(buffer->autorelease(), vertices, descriptor,
                                               submesh ? NS::Array::array(submesh) : nullptr));
}

#define EXPECT_CLOSE(actual, ...) EXPECT_LT(simd::distance(actual, __VA_ARGS__), 1e-5)

class ModelIO : public ::testing::Test {
 protected:
  ModelIO() {
    writeText(folder / "squares.obj", kTwoSquares);
    writeText(folder / "squares.mtl", "newmtl front\nKd 1 0 1\nnewmtl side\nKd 1 1 1\nmap_Kd two.png\n");
    writeImage(folder / "two.png", {1, 2, 4, {200, 0, 0, 255, 0, 0, 100, 255}});
  }

  NS::URL* url(const std::string& name) const { return NS::URL::fileURLWithPath(text(folder / name)); }
  MDL::Asset* load(const std::string& name, MDL::VertexDescriptor* descriptor) {
    return autoreleased(MDL::Asset::alloc()->init(url(name), descriptor, allocator, false, &error));
  }
  void expectError(const void* result, const std::string& cause) {
    EXPECT_EQ(result, nullptr);
    ASSERT_NE(error, nullptr) << cause;
    const std::string message = std::exchange(error, nullptr)->localizedDescription()->utf8String();
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
  MTL::Texture* texture(const std::string& name, const std::map<NS::Object*, NS::Object*>& options) {
    std::vector<NS::Object*> keys, values;
    for (const auto& [key, value] : options) keys.push_back(key), values.push_back(value);
    return autoreleased(
        loader->newTexture(url(name), NS::Dictionary::dictionary(values.data(), keys.data(), keys.size()), &error));
  }
  static Bytes texels(MTL::Texture* texture, size_t level = 0, size_t slice = 0, size_t texelBytes = 4) {
    const size_t width = std::max<size_t>(texture->width() >> level, 1), height = texture->height() >> level;
    Bytes bytes(texelBytes * width * height);
    texture->getBytes(bytes.data(), texelBytes * width, 0, {0, 0, width, height}, level, slice);
    return bytes;
  }

  NS::SharedPtr<NS::AutoreleasePool> pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  MTL::Device* device = MTL::CreateSystemDefaultDevice()->autorelease();
  MTK::MeshBufferAllocator* allocator = MTK::MeshBufferAllocator::alloc()->init(device)->autorelease();
  MTK::TextureLoader* loader = MTK::TextureLoader::alloc()->init(device)->autorelease();
  NS::Error* error = nullptr;
  ScratchFolder folder;
  NS::String *position = MDL::VertexAttributePosition, *normal = MDL::VertexAttributeNormal,
             *uv = MDL::VertexAttributeTextureCoordinate;
  NS::String *tangent = MDL::VertexAttributeTangent, *bitangent = MDL::VertexAttributeBitangent;
};

TEST_F(ModelIO, BuffersFollowTheDescriptorInterleavedOrPlanar) {
  for (const size_t step : {0, 1}) {
    const MDL::Asset* asset = load("squares.obj", layout({{uv, MDL::VertexFormatFloat2, 0},
                                                          {position, MDL::VertexFormatFloat4, step},
                                                          {normal, MDL::VertexFormatFloat3, 2 * step},
                                                          {tangent, MDL::VertexFormatFloat3, 4 * step}}));
    ASSERT_EQ(asset->count(), 1);
    const auto* mesh = asset->object<MDL::Mesh>(0);
    EXPECT_EQ(mesh->vertexBuffers()->count(), 1 + 4 * step);
    ASSERT_EQ(mesh->submeshes()->count(), 2);
    for (const bool side : {false, true}) {
      EXPECT_EQ(indicesOf(mesh, side).size(), 6);
      for (const uint32_t vertex : indicesOf(mesh, side)) {
        const float3 point = fetch(mesh, position, vertex);
        EXPECT_CLOSE(fetch(mesh, uv, vertex), float3{side ? 1 + point.z / 3 : point.x / 2, point.y / 4, 0});
        EXPECT_CLOSE(fetch(mesh, normal, vertex), side ? float3{-1, 0, 0} : float3{0, 0, 1});
        EXPECT_CLOSE(fetch(mesh, tangent, vertex), side ? float3{0, 0, 1} : float3{1, 0, 0});
      }
    }
    EXPECT_CLOSE(asset->boundingBox().minBounds, float3{0, 0, -3});
    EXPECT_CLOSE(asset->boundingBox().maxBounds, float3{2, 1, 0});
  }
}

TEST_F(ModelIO, SubmeshesHaveTheFilesMaterials) {
  NS::Array* submeshes = load("squares.obj", nullptr)->object<MDL::Mesh>(0)->submeshes();
  const MDL::Material *front = submeshes->object<MDL::Submesh>(0)->material(),
                      *side = submeshes->object<MDL::Submesh>(1)->material();
  EXPECT_STREQ(front->name()->utf8String(), "front");
  EXPECT_CLOSE(front->propertyWithSemantic(MDL::MaterialSemanticBaseColor)->float3Value(), float3{1, 0, 1});
  EXPECT_EQ(front->propertyWithSemantic(MDL::MaterialSemanticTangentSpaceNormal), nullptr);
  const MDL::MaterialProperty* colour = side->propertyNamed(text("baseColor"));
  ASSERT_EQ(colour->type(), MDL::MaterialPropertyTypeTexture);
  EXPECT_EQ(texels(loader->newTexture(colour->textureSamplerValue()->texture(), nullptr, &error)->autorelease()),
            (Bytes{200, 0, 0, 255, 0, 0, 100, 255}));
}

TEST_F(ModelIO, PackedMapsBecomeGreyTextures) {
  SceneBuilder builder;
  builder.box(Vec3(0), Vec3(1));
  builder.scene.images = {{1, 1, 4, {10, 20, 30, 255}}};
  builder.scene.materials[0].baseColorTexture.image = 0;
  GlbWriter writer(builder.scene);
  nlohmann::json& entry = writer.document["materials"][0];
  entry["occlusionTexture"] = entry["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
      entry["pbrMetallicRoughness"]["baseColorTexture"];
  writer.save(folder / "packed.glb");
  const MDL::Material* material =
      load("packed.glb", nullptr)->object<MDL::Mesh>(0)->submeshes()->object<MDL::Submesh>(0)->material();
  const auto map = [&](MDL::MaterialSemantic semantic, size_t texelBytes) {
    const MDL::Texture* source = material->propertyWithSemantic(semantic)->textureSamplerValue()->texture();
    return texels(loader->newTexture(source, nullptr, &error)->autorelease(), 0, 0, texelBytes);
  };
  EXPECT_EQ(map(MDL::MaterialSemanticAmbientOcclusion, 1), Bytes{10});
  EXPECT_EQ(map(MDL::MaterialSemanticRoughness, 1), Bytes{20});
  EXPECT_EQ(map(MDL::MaterialSemanticMetallic, 1), Bytes{30});
  EXPECT_EQ(map(MDL::MaterialSemanticBaseColor, 4), (Bytes{10, 20, 30, 255}));
}

TEST_F(ModelIO, InstancesShareBuffersAndKeepTheirTransforms) {
  SceneBuilder builder;
  builder.box({5, 0, 0}, Vec3(2));
  builder.box({0, -7, 0}, Vec3(4));
  GlbWriter(builder.scene).save(folder / "boxes.glb");
  const MDL::Asset* asset = load("boxes.glb", nullptr);
  NS::Array* sources = nullptr;
  NS::Array* meshes = MTK::Mesh::newMeshes(asset, device, &sources, &error)->autorelease();
  ASSERT_EQ(meshes->count(), 2);
  EXPECT_CLOSE(sources->object<MDL::Mesh>(1)->transform()->translation(), float3{0, -7, 0});
  const auto buffer = [&](size_t i) {
    return meshes->object<MTK::Mesh>(i)->vertexBuffers()->object<MTK::MeshBuffer>(0)->buffer();
  };
  EXPECT_EQ(buffer(0), buffer(1));
  EXPECT_EQ(meshes->object<MTK::Mesh>(0)->submeshes()->object<MTK::Submesh>(0)->indexCount(), 36);
  EXPECT_CLOSE(asset->boundingBox().minBounds, float3{-2, -9, -2});
  EXPECT_CLOSE(asset->boundingBox().maxBounds, float3{6, 1, 2});
}

TEST_F(ModelIO, ValuesAreRoundedAndClampedToTheirFormat) {
  const std::pair<MDL::VertexFormat, Bytes> kCases[] = {
      {MDL::VertexFormatUChar4Normalized, {64, 0, 255, 255}},
      {MDL::VertexFormatChar4Normalized, {32, 0x81, 127, 127}},
      {MDL::VertexFormatChar3, {0, 0xFF, 127, 0}},
      {MDL::VertexFormatUShort3, {0, 0, 0, 0, 0x2C, 1, 0, 0}},
      {MDL::VertexFormatShort2Normalized, {0, 0x20, 1, 0x80}},
      {MDL::VertexFormatHalf2, {0, 0x34, 0, 0xBC}},
      {MDL::VertexFormatInt2, {0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF}},
      {MDL::VertexFormatUInt1010102Normalized, {0, 1, 0xF0, 0xFF}},
      {MDL::VertexFormatInt1010102Normalized, {0x80, 4, 0xF8, 0x5F}},
  };
  for (const auto& [format, bytes] : kCases) {
    MDL::Mesh* mesh = meshOf({0.25, -1, 300}, layout({{position, MDL::VertexFormatFloat3}}), 1);
    mesh->setVertexDescriptor(layout({{position, format}}));
    EXPECT_EQ(contents<uint8_t>(mesh->vertexBuffers()->object(0)), bytes) << std::hex << format;
  }
}

RC_GTEST_FIXTURE_PROP(ModelIO, EveryFormatSurvivesARoundTripThroughFloats, ()) {
  const auto metal = MTL::VertexFormat(*rc::gen::inRange(1, 54));
  const MDL::VertexFormat format = MTK::ModelIOVertexFormatFromMetal(metal);
  RC_PRE(metal < 42 || metal > 44);
  RC_ASSERT(MTK::MetalVertexFormatFromModelIO(format) == metal);
  Floats values(4);
  for (float& value : values) value = *rc::gen::inRange(-2000, 2000) / *rc::gen::element(1.F, 1000.F);
  MDL::Mesh* mesh = meshOf(values, layout({{position, MDL::VertexFormatFloat4}}), 1);
  mesh->setVertexDescriptor(layout({{position, format}}));
  const Bytes once = contents<uint8_t>(mesh->vertexBuffers()->object(0));
  mesh->setVertexDescriptor(layout({{position, MDL::VertexFormatFloat4}}));
  mesh->setVertexDescriptor(layout({{position, format}}));
  RC_ASSERT(contents<uint8_t>(mesh->vertexBuffers()->object(0)) == once);
}

TEST_F(ModelIO, DescriptorsConvertBothWays) {
  MTL::VertexDescriptor* metal = MTK::MetalVertexDescriptorFromModelIO(
      layout({{position, MDL::VertexFormatHalf3, 2}, {uv, MDL::VertexFormatUShort2Normalized, 2}}));
  EXPECT_EQ(metal->attributes()->object(0)->format(), MTL::VertexFormatHalf3);
  EXPECT_EQ(metal->attributes()->object(1)->format(), MTL::VertexFormatUShort2Normalized);
  EXPECT_EQ(metal->layouts()->object(2)->stride(), 12);
  const auto* back = MTK::ModelIOVertexDescriptorFromMetal(metal)->attributes()->object<MDL::VertexAttribute>(1);
  EXPECT_EQ(std::tuple(back->format(), back->offset(), back->bufferIndex()),
            std::tuple(MDL::VertexFormatUShort2Normalized, 8, 2));

  ::testing::internal::CaptureStderr();
  load("squares.obj", MTK::ModelIOVertexDescriptorFromMetal(metal));
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("attribute 1 has no name"), std::string::npos);
  metal->attributes()->object(3)->setFormat(MTL::VertexFormatFloatRG11B10);
  expectError(MTK::ModelIOVertexDescriptorFromMetal(metal, &error), "attribute 3 has format 54");
}

TEST_F(ModelIO, ShapesEncloseTheirVolumeAndFaceTheirNormals) {
  constexpr auto kTriangles = MDL::GeometryTypeTriangles;
  constexpr double kPi = std::numbers::pi;
  const float3 size{1, 2, 3};
  const std::pair<MDL::Mesh*, double> shapes[] = {
      {MDL::Mesh::newBox(size, simd::uint3{1, 2, 3}, kTriangles, false, nullptr), 6},
      {MDL::Mesh::newBox(size, 1, kTriangles, true, nullptr), -6},
      {MDL::Mesh::newEllipsoid(size, 64, 32, kTriangles, false, false, nullptr), 8 * kPi},
      {MDL::Mesh::newEllipsoid(size, 64, 16, kTriangles, false, true, nullptr), 4 * kPi},
      {MDL::Mesh::newCylinder(5, size.yz, 64, 2, kTriangles, false, nullptr), 30 * kPi},
      {MDL::Mesh::newEllipticalCone(5, size.yz, 64, 2, kTriangles, false, nullptr), 10 * kPi},
      {MDL::Mesh::newPlane(size.xy, 2, kTriangles, nullptr), 0},
  };
  for (const auto& [mesh, expected] : shapes) {
    const std::vector<uint32_t> indices = indicesOf(mesh->autorelease());
    double volume = 0;
    for (size_t i = 0; i < indices.size(); i += 3) {
      const float3 a = fetch(mesh, position, indices[i]), b = fetch(mesh, position, indices[i + 1]),
                   c = fetch(mesh, position, indices[i + 2]);
      const float3 area = simd::cross(b - a, c - a);
      volume += simd::dot(a, area) / 6;
      ASSERT_GE(simd::dot(area, fetch(mesh, normal, indices[i])), 0.95 * simd::length(area) - 1e-6) << expected;
    }
    EXPECT_NEAR(volume, expected, 0.01 * std::abs(expected));
  }
  EXPECT_EQ(indicesOf(MDL::Mesh::newPlane(1, simd::uint2{2, 3}, MDL::GeometryTypeLines, nullptr)->autorelease()).size(),
            2 * 17);
}

TEST_F(ModelIO, NormalsAreSmoothedUpToTheCreaseThreshold) {
  MDL::Mesh* box = MDL::Mesh::newBox(2, 1, MDL::GeometryTypeQuads, false, allocator)->autorelease();
  box->setVertexDescriptor(layout({{position, MDL::VertexFormatFloat3}}));
  box->addNormals(normal, -0.1F);
  for (const uint32_t i : indicesOf(box)) EXPECT_CLOSE(fetch(box, normal, i), simd::normalize(fetch(box, position, i)));
  box->addNormals(normal, 0.1F);
  for (const uint32_t i : indicesOf(box)) EXPECT_FLOAT_EQ(simd::dot(fetch(box, normal, i), fetch(box, position, i)), 1);
  EXPECT_EQ(indicesOf(box).size(), 36);
}

TEST_F(ModelIO, TangentsFollowTheTextureCoordinates) {
  MDL::Mesh* plane = MDL::Mesh::newPlane(2, 1, MDL::GeometryTypeTriangles, allocator)->autorelease();
  for (const float sign : {-1, 1}) {
    plane->addTangentBasis(uv, tangent, bitangent);
    EXPECT_CLOSE(fetch(plane, tangent, 0), float3{1, 0, 0});
    EXPECT_CLOSE(fetch(plane, bitangent, 0), float3{0, 0, sign});
    plane->flipTextureCoordinates(uv);
  }
  const MDL::VertexAttributeData* data = plane->vertexAttributeData(normal);
  EXPECT_EQ(static_cast<const float*>(data->dataStart())[data->stride() / 4 + 1], 1);
}

TEST_F(ModelIO, BadInputNamesItsCause) {
  expectError(load("absent.obj", nullptr), "absent.obj");
  MDL::VertexDescriptor* descriptor = layout({{position, MDL::VertexFormatFloat3}, {normal, MDL::VertexFormatFloat3}});
  descriptor->attributeNamed(normal)->setOffset(16);
  expectError(load("squares.obj", descriptor),
              "'normal' takes 12 bytes at offset 16, past the stride of buffer 0, which is 24");
  descriptor->attributeNamed(normal)->setOffset(8);
  expectError(load("squares.obj", descriptor), "overlaps attribute 0 'position'");
  const auto upload = [&](MDL::Mesh* mesh) { return MTK::Mesh::alloc()->init(mesh->autorelease(), device, &error); };
  expectError(upload(MDL::Mesh::newPlane(1, 1, MDL::GeometryTypeTriangles, nullptr)), "MTK::MeshBufferAllocator");
  expectError(upload(MDL::Mesh::newPlane(1, 1, MDL::GeometryTypeQuads, allocator)), "quads");

  ::testing::internal::CaptureStderr();
  EXPECT_EQ(MDL::Mesh::newPlane(1, 1 << 30, MDL::GeometryTypeTriangles, allocator), nullptr);
  EXPECT_EQ(meshOf({1, 2, 3}, layout({{position, MDL::VertexFormatFloat3}}), 2), nullptr);
  const uint16_t indices[] = {0, 0, 7};
  MDL::MeshBuffer* buffer = allocator->newBuffer(indices, sizeof indices, MDL::MeshBufferTypeIndex)->autorelease();
  auto* submesh = MDL::Submesh::alloc()->init(buffer, 3, MDL::IndexBitDepthUInt16, MDL::GeometryTypeTriangles, nullptr);
  meshOf({1, 2, 3}, layout({{position, MDL::VertexFormatFloat3}}), 1, submesh->autorelease())->addNormals(normal, 0);
  const std::string messages = ::testing::internal::GetCapturedStderr();
  for (const char* cause : {"segments", "12 bytes, too few for 2 vertices", "index 2 is 7"})
    EXPECT_NE(messages.find(cause), std::string::npos) << messages;
}

TEST_F(ModelIO, TextureLoaderFollowsItsOptions) {
  NS::Number *yes = NS::Number::number(true), *no = NS::Number::number(false);
  EXPECT_EQ(texture("two.png", {})->pixelFormat(), MTL::PixelFormatRGBA8Unorm_sRGB);
  MTL::Texture* flipped = texture("two.png", {{MTK::TextureLoaderOptionOrigin, MTK::TextureLoaderOriginBottomLeft},
                                              {MTK::TextureLoaderOptionSRGB, no},
                                              {MTK::TextureLoaderOptionGenerateMipmaps, yes}});
  EXPECT_EQ(flipped->pixelFormat(), MTL::PixelFormatRGBA8Unorm);
  EXPECT_EQ(texels(flipped), (Bytes{0, 0, 100, 255, 200, 0, 0, 255}));
  EXPECT_EQ(texels(flipped, 1), (Bytes{100, 0, 50, 255}));
  EXPECT_EQ(texture("two.png", {{MTK::TextureLoaderOptionTextureStorageMode, NS::Number::number(2)}})->storageMode(),
            MTL::StorageModePrivate);

  writeImage(folder / "cube.png", {1, 6, 1, {10, 20, 30, 40, 50, 60}});
  MTL::Texture* cube =
      texture("cube.png", {{MTK::TextureLoaderOptionCubeLayout, MTK::TextureLoaderCubeLayoutVertical}});
  EXPECT_EQ(cube->textureType(), MTL::TextureTypeCube);
  EXPECT_EQ(texels(cube, 0, 4), (Bytes{50, 50, 50, 255}));

  writeExr(folder / "bright.EXR", {.color = {1, 1, 4, {2, 0.5, 1024, 1}}});
  EXPECT_EQ(texels(texture("bright.EXR", {}), 0, 0, 8), (Bytes{0, 0x40, 0, 0x38, 0, 0x64, 0, 0x3C}));

  expectError(texture("squares.obj", {}), "squares.obj");
  expectError(texture("two.png", {{MTK::TextureLoaderOptionCubeLayout, MTK::TextureLoaderCubeLayoutVertical}}),
              "1x2 is not six");
  expectError(texture("two.png", {{MTK::TextureLoaderOptionSRGB, text("NO")}}), "takes an NS::Number");
  expectError(texture("two.png", {{MTK::TextureLoaderOptionOrigin, text("up")}}), "cannot be 'up'");
}

TEST_F(ModelIO, ALayerHandsOutThreeDrawablesAtATime) {
  CA::MetalLayer* layer = CA::MetalLayer::layer();
  layer->setDrawableSize({4, 4});
  EXPECT_EQ(layer->nextDrawable(), nullptr);
  layer->setDevice(device);
  CA::MetalDrawable* first = layer->nextDrawable();
  EXPECT_NE(layer->nextDrawable()->texture(), first->texture());
  EXPECT_NE(layer->nextDrawable()->texture(), first->texture());
  EXPECT_EQ(layer->nextDrawable(), nullptr);
  first->present();
  EXPECT_EQ(layer->nextDrawable()->texture(), first->texture());
}

}  // namespace
}  // namespace gnomon::testing
