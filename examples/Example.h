// What the examples share: a window that calls back for each frame, and a little set-up and maths.
#pragma once

#include <AppKit/AppKit.hpp>
#include <Metal/Metal.hpp>
#include <MetalKit/MetalKit.hpp>
#include <cstdio>
#include <cstdlib>

#include "Common.h"

inline NS::String* text(const char* characters) { return NS::String::string(characters, NS::UTF8StringEncoding); }

// Takes ownership of a new object, or exits with the reason why there is none.
template <class T>
NS::SharedPtr<T> own(T* object, NS::Error* const& error = nullptr) {
  if (object) return NS::TransferPtr(object);
  std::fprintf(stderr, "%s\n", error ? error->localizedDescription()->utf8String() : "Metal is not available");
  std::exit(1);
}

class Example : NS::ApplicationDelegate, MTK::ViewDelegate {
 public:
  void run(const char* title) {
    const CGRect frame{{100, 100}, {640, 320}};
    view_ = own(MTK::View::alloc()->init(frame, device_.get()));
    view_->setColorPixelFormat(kColorFormat);
    view_->setDepthStencilPixelFormat(kDepthFormat);
    view_->setDelegate(this);
    window_ = own(NS::Window::alloc()->init(
        frame, NS::WindowStyleMaskTitled | NS::WindowStyleMaskClosable | NS::WindowStyleMaskResizable,
        NS::BackingStoreBuffered, false));
    window_->setTitle(text(title));
    window_->setContentView(view_.get());
    window_->makeKeyAndOrderFront(nullptr);
    NS::Application::sharedApplication()->setDelegate(this);
    NS::Application::sharedApplication()->run();
  }

 protected:
  static constexpr MTL::PixelFormat kColorFormat = MTL::PixelFormatBGRA8Unorm_sRGB;
  static constexpr MTL::PixelFormat kDepthFormat = MTL::PixelFormatDepth32Float;

  virtual void encode(MTL::CommandBuffer* commands, MTK::View* view) = 0;

  NS::SharedPtr<MTL::Function> function(const char* name) { return own(library_->newFunction(text(name))); }

  // With no fragment function, the pipeline writes only depth.
  NS::SharedPtr<MTL::RenderPipelineState> pipeline(MTL::Function* vertex, MTL::Function* fragment,
                                                   MTL::VertexDescriptor* layout) {
    auto descriptor = own(MTL::RenderPipelineDescriptor::alloc()->init());
    descriptor->setVertexFunction(vertex);
    descriptor->setFragmentFunction(fragment);
    descriptor->setVertexDescriptor(layout);
    descriptor->setDepthAttachmentPixelFormat(kDepthFormat);
    if (fragment) descriptor->colorAttachments()->object(0)->setPixelFormat(kColorFormat);
    NS::Error* error = nullptr;
    return own(device_->newRenderPipelineState(descriptor.get(), &error), error);
  }

  NS::SharedPtr<MTL::DepthStencilState> depthTest() {
    auto descriptor = own(MTL::DepthStencilDescriptor::alloc()->init());
    descriptor->setDepthCompareFunction(MTL::CompareFunctionLess);
    descriptor->setDepthWriteEnabled(true);
    return own(device_->newDepthStencilState(descriptor.get()));
  }

  NS::SharedPtr<NS::AutoreleasePool> pool_ = own(NS::AutoreleasePool::alloc()->init());
  NS::SharedPtr<MTL::Device> device_ = own(MTL::CreateSystemDefaultDevice());
  NS::SharedPtr<MTL::Library> library_ = own(device_->newDefaultLibrary());

 private:
  bool applicationShouldTerminateAfterLastWindowClosed(NS::Application*) override { return true; }

  void drawInMTKView(MTK::View* view) override {
    MTL::CommandBuffer* commands = queue_->commandBuffer();
    encode(commands, view);
    commands->presentDrawable(view->currentDrawable());
    commands->commit();
  }

  NS::SharedPtr<MTL::CommandQueue> queue_ = own(device_->newCommandQueue());
  NS::SharedPtr<MTK::View> view_;
  NS::SharedPtr<NS::Window> window_;
};

inline void describe(MTL::VertexDescriptor* layout, Attributes index, size_t offset, BufferIndices buffer) {
  MTL::VertexAttributeDescriptor* attribute = layout->attributes()->object(index);
  attribute->setFormat(MTL::VertexFormatFloat3);
  attribute->setOffset(offset);
  attribute->setBufferIndex(buffer);
}

inline void draw(MTL::RenderCommandEncoder* encoder, MTK::Mesh* mesh, const Uniforms& uniforms) {
  encoder->setVertexBytes(&uniforms, sizeof uniforms, BufferIndexUniforms);
  const auto* vertices = mesh->vertexBuffers()->object<MTK::MeshBuffer>(0);
  encoder->setVertexBuffer(vertices->buffer(), vertices->offset(), BufferIndexVertices);
  for (NS::UInteger i = 0; i < mesh->submeshes()->count(); ++i) {
    const auto* part = mesh->submeshes()->object<MTK::Submesh>(i);
    encoder->drawIndexedPrimitives(part->primitiveType(), part->indexCount(), part->indexType(),
                                   part->indexBuffer()->buffer(), part->indexBuffer()->offset());
  }
}

inline simd::float4x4 placed(simd::float3 position, simd::float3 scale) {
  simd::float4x4 matrix(simd_make_float4(scale, 1));
  matrix.columns[3].xyz = position;
  return matrix;
}

inline float aspect(MTK::View* view) { return view->drawableSize().width / view->drawableSize().height; }

// An orthographic view from a unit direction. It sees `radius` around the origin, with Metal's depth of 0 to 1.
inline simd::float4x4 viewFrom(simd::float3 back, float radius, float aspect = 1) {
  const simd::float3 right = simd::normalize(simd::cross(simd::float3{0, 1, 0}, back));
  return simd_matrix_from_rows(simd_make_float4(right / (radius * aspect), 0),
                               simd_make_float4(simd::cross(back, right) / radius, 0),
                               simd_make_float4(-back / (4 * radius), 0.5F), simd::float4{0, 0, 0, 1});
}
