// A wave of squares, with the three ways to pass uniforms: bytes, a buffer and a function constant.
#include <dispatch/dispatch.h>

#include "Example.h"

namespace {

constexpr int kColumns = 16;
constexpr int kRows = 4;
constexpr int kFramesInFlight = 3;
using Instances = Instance[kRows][kColumns];
static_assert(sizeof(Instances) > 4096, "anything smaller could go through setVertexBytes");

class ThreeUniforms : public Example {
 private:
  void encode(MTL::CommandBuffer* commands, MTK::View* view) override {
    // The device may still be reading earlier frames' instances, so wait until the oldest third is free.
    dispatch_semaphore_wait(free_, DISPATCH_TIME_FOREVER);
    commands->addCompletedHandler([free = free_](MTL::CommandBuffer*) { dispatch_semaphore_signal(free); });
    const int third = frame_ % kFramesInFlight;
    animate(static_cast<Instances*>(instances_->contents())[third]);
    ++frame_;

    MTL::RenderCommandEncoder* encoder = commands->renderCommandEncoder(view->currentRenderPassDescriptor());
    encoder->setVertexBuffer(instances_.get(), third * sizeof(Instances), BufferIndexInstances);
    for (const bool top : {true, false}) {
      // Small values are copied at the call, and need no buffer.
      const simd::float4x4 toClip =
          placed(simd::float3{-1, top ? 0.F : -1.F, 0}, simd::float3{2.F / kColumns, 1.F / kRows, 1});
      encoder->setVertexBytes(&toClip, sizeof toClip, BufferIndexUniforms);
      encoder->setRenderPipelineState(top ? tinted_.get() : white_.get());
      encoder->drawPrimitives(MTL::PrimitiveTypeTriangleStrip, 0, 4, kRows * kColumns);
    }
    encoder->endEncoding();
  }

  void animate(Instances& instances) const {
    for (int row = 0; row < kRows; ++row) {
      for (int column = 0; column < kColumns; ++column) {
        const float size = 0.6F + 0.3F * std::sin(0.1F * frame_ + 0.5F * (column + row));
        instances[row][column] = {placed(simd::float3{column + 0.5F, row + 0.5F, 0}, size),
                                  {column / (kColumns - 1.F), row / (kRows - 1.F), 1}};
      }
    }
  }

  // A function constant is fixed when the pipeline is made, which removes its branch from the shader.
  NS::SharedPtr<MTL::RenderPipelineState> specialised(bool tinted) {
    auto constants = own(MTL::FunctionConstantValues::alloc()->init());
    constants->setConstantValue(&tinted, MTL::DataTypeBool, NS::UInteger{ConstantIndexTinted});
    NS::Error* error = nullptr;
    auto vertex = own(library_->newFunction(text("square_vertex"), constants.get(), &error), error);
    return pipeline(vertex.get(), function("colored_fragment").get(), nullptr);
  }

  NS::SharedPtr<MTL::RenderPipelineState> tinted_ = specialised(true), white_ = specialised(false);
  NS::SharedPtr<MTL::Buffer> instances_ =
      own(device_->newBuffer(kFramesInFlight * sizeof(Instances), MTL::ResourceStorageModeShared));
  dispatch_semaphore_t free_ = dispatch_semaphore_create(kFramesInFlight);
  int frame_ = 0;
};

}  // namespace

int main() { ThreeUniforms().run("Uniforms"); }
