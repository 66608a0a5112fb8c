// A fixture that gives a test a device, short ways to make things on it, and what the runtime printed.
#pragma once

#include <gtest/gtest.h>

#include <Metal/Metal.hpp>
#include <array>
#include <ranges>
#include <span>
#include <string>
#include <vector>

namespace gnomon::testing {

using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;
using Bytes = std::vector<uint8_t>;
using Render = MTL::RenderCommandEncoder;
using Compute = MTL::ComputeCommandEncoder;
using Blit = MTL::BlitCommandEncoder;

constexpr MTL::PrimitiveType kTriangles = MTL::PrimitiveTypeTriangle;
constexpr NS::UInteger kFirst = 0;  // A literal 0 would also match the overloads that take a buffer.

// `rectangle` draws a Rectangle at vertex buffer 0 as a strip of four vertices, clockwise. `paint` gives its colour.
extern const std::string kRectangleShaders;
struct Rectangle {
  std::array<float, 4> edges{-1, 1, 1, -1};  // Left, top, right and bottom in clip space.
  std::array<float, 4> color{1, 1, 1, 1};
  std::array<float, 4> depth{};  // At the left and at the right.
};
constexpr std::array<float, 4> kRed{1, 0, 0, 1};
constexpr std::array<float, 4> kGreen{0, 1, 0, 1};
constexpr std::array<float, 4> kBlue{0, 0, 1, 1};
constexpr std::array<float, 4> kLeftHalf{-1, 1, 0, -1};
constexpr std::array<float, 4> kRightHalf{0, 1, 1, -1};
void draw(Render* encoder, const Rectangle& rectangle);

NS::String* text(const std::string& value);
std::string textOf(const NS::Error* error);

template <class Value>
std::vector<Value> valuesOf(MTL::Buffer* buffer) {
  const auto* first = static_cast<const Value*>(buffer->contents());
  return {std::from_range, std::span(first, buffer->length() / sizeof(Value))};
}

// Everything that it returns is autoreleased. A message from the runtime that the test does not take fails the test.
class MetalTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // What the runtime has printed since the last call.
  static std::string takeMessages();

  // The source needs no #include or `using`.
  MTL::Library* library(const std::string& source);
  MTL::Function* function(const std::string& source, const char* name);
  // Of the function `run`.
  MTL::ComputePipelineState* kernel(const std::string& source);
  // With one RGBA8Unorm attachment. The source may use kRectangleShaders.
  MTL::RenderPipelineDescriptor* describePipeline(const std::string& source = "", const char* vertex = "rectangle",
                                                  const char* fragment = "paint");
  MTL::RenderPipelineState* build(const MTL::RenderPipelineDescriptor* descriptor);
  MTL::DepthStencilState* depthTest(MTL::CompareFunction compare = MTL::CompareFunctionLess);

  MTL::Buffer* zeros(size_t bytes, MTL::ResourceOptions options = MTL::ResourceStorageModeShared);
  template <class Value>
  MTL::Buffer* buffer(const std::vector<Value>& values) {
    return device->newBuffer(values.data(), values.size() * sizeof(Value), MTL::ResourceStorageModeShared)
        ->autorelease();
  }
  // For every usage.
  static MTL::TextureDescriptor* describeTexture(MTL::PixelFormat format = MTL::PixelFormatRGBA8Unorm, size_t width = 4,
                                                 size_t height = 4);
  MTL::Texture* texture(const MTL::TextureDescriptor* descriptor = describeTexture());
  // Clears and stores both. Either may be null.
  static MTL::RenderPassDescriptor* pass(MTL::Texture* color, MTL::Texture* depth = nullptr);

  // Each commits one command buffer, waits, and returns it.
  MTL::CommandBuffer* submit(const std::function<void(MTL::CommandBuffer*)>& encode);
  MTL::CommandBuffer* compute(MTL::ComputePipelineState* pipeline, const std::function<void(Compute*)>& encode);
  MTL::CommandBuffer* blit(const std::function<void(Blit*)>& encode);
  MTL::CommandBuffer* render(const MTL::RenderPassDescriptor* descriptor, MTL::RenderPipelineState* pipeline,
                             const std::function<void(Render*)>& encode);
  // Draws into a 4x4 target, and returns its picture().
  std::string drawn(const MTL::RenderPipelineDescriptor* pipeline, const std::function<void(Render*)>& encode);

  template <class Value>
  static std::vector<Value> texelsOf(MTL::Texture* source, size_t valuesPerTexel = 1, size_t level = 0,
                                     size_t slice = 0) {
    const size_t width = std::max<size_t>(source->width() >> level, 1);
    const size_t height = std::max<size_t>(source->height() >> level, 1);
    std::vector<Value> values(width * height * valuesPerTexel);
    source->getBytes(values.data(), width * valuesPerTexel * sizeof(Value), 0, {0, 0, width, height}, level, slice);
    return values;
  }
  // The rows of an RGBA8 texture, top first, with a letter for each colour: "RG.. W..?". Black is a dot.
  static std::string picture(MTL::Texture* source, size_t level = 0, size_t slice = 0);
  bool isOnCpu() const { return std::string_view(device->name()->utf8String()).starts_with("llvmpipe"); }

  NS::AutoreleasePool* pool = nullptr;
  MTL::Device* device = nullptr;
  MTL::CommandQueue* queue = nullptr;
  NS::Error* error = nullptr;
};

}  // namespace gnomon::testing
